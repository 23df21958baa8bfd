"""Validation results as a table and as sentences."""

import math

from core.model.design.spec import ModelSpec
from core.model.design.terms import Terms
from core.model.losses.base import Loss
from core.model.selection.cross_validation import LEAVE_ONE_OUT, CrossValidation, folds_name
from core.model.selection.degrees import DegreeCurve
from core.model.statistics.scores import Score, Scores
from core.present.tables.base import Cell, Heading, Line, ReportTable, Rounded
from core.wording import listed, number

_INPUTS_NAMED = 4
# Errors further apart than this ratio do not look equal, even where chance explains it.
_CLOSE = 1.25
_MEASURES = (
    ("rows", "Rows", "How many rows were scored."),
    ("mse", "MSE", "Mean squared error: the average of the squared residuals."),
    (
        "rmse",
        "RMSE",
        "The square root of the MSE: the typical size of a residual, in the target's units.",
    ),
    ("mae", "MAE", "Mean absolute error: the average size of the residuals, ignoring their signs."),
    (
        "r2",
        "R²",
        "The share of the target's variation that the model explains. A value below 0 means that "
        "the mean predicts better.",
    ),
)
_BRIER = (
    "mse",
    "Brier score",
    "The mean squared difference between the predicted probability and the outcome (0 or 1).",
)


def score_table(
    terms: Terms, scores: Scores, crossed: CrossValidation | None, loss: Loss
) -> ReportTable:
    """Training, validation and cross-validation side by side, as far as there are any."""
    columns: list[tuple[Heading, Score]] = [
        (Heading("Training", "The rows that the model was fitted to."), scores.training)
    ]
    if scores.validation:
        tip = "The held-out rows, which were not used in training."
        columns.append((Heading("Validation", tip), scores.validation))
    notes = list(crossed.notes if crossed else ())
    if crossed:
        part = "row" if crossed.folds == LEAVE_ONE_OUT else "fold of rows"
        tip = f"Cross-validation: each {part} is predicted by a fit to the other training rows."
        columns.append((Heading(folds_name(crossed.folds).capitalize(), tip), crossed.score))
    if terms.target.log:
        notes.append(f"Errors are measured in {terms.target.name}.")
    lines = []
    for field, name, tip in _measures(loss):
        values = (getattr(score, field) for _, score in columns)
        label = f"{name} (uncentred)" if field == "r2" and not terms.intercept else name
        lines.append(Line(label, tuple(map(_cell, values)), tip))
    headings = (Heading(""), *(heading for heading, _ in columns))
    return ReportTable("Scores", headings, tuple(lines), tuple(notes))


def _cell(value: float | None) -> Cell:
    """Trailing zeros stay, so that the scores of a column have equal digits."""
    if value is None or isinstance(value, int):
        return math.nan if value is None else value
    return Rounded(value, number(value, steady=True))


def _measures(loss: Loss) -> list[tuple[str, str, str]]:
    rows, *errors = _MEASURES
    own = ("loss", loss.title(), loss.explanation)
    if loss.is_binary:
        return [rows, own, _BRIER]
    # Without a parameter, the mean loss is the MSE or the MAE.
    return [rows, own, *errors] if loss.parameter_name else [rows, *errors]


def transposed(table: ReportTable) -> ReportTable:
    """With a line for each column, which takes less height."""
    corner, *columns = table.headings
    lines = (
        Line(heading.text, tuple(line.cells[place] for line in table.lines), heading.tip)
        for place, heading in enumerate(columns)
    )
    headings = (corner, *(Heading(line.label, line.tip) for line in table.lines))
    return ReportTable(table.title, headings, tuple(lines), table.notes)


def curve_source(curve: DegreeCurve) -> str:
    """Where the validation errors come from, for a narrow legend."""
    return f"Validation, {'held out' if curve.folds is None else folds_name(curve.folds)}"


def degree_title(curve: DegreeCurve) -> str:
    return "Degree of each input" if len(curve.inputs) > 1 else "Degree"


def curve_verdict(curve: DegreeCurve, degree: int | None) -> str:
    """What the curve says about a model of `degree`; None where its inputs' degrees differ."""
    sentences = [_advice(curve, degree)]
    if degree in curve.degrees and degree not in curve.about_equal:
        assert degree is not None
        if degree < curve.recommended:
            sentences.append(f"Degree {degree} underfits: it is too simple to follow the pattern.")
        else:
            sentences.append(f"Degree {degree} overfits: it follows the noise.")
    inputs = listed(curve.inputs, _INPUTS_NAMED)
    if degree is None:
        sentences.append(
            f"Your model is not on this plot, because the plot uses one degree for {inputs}. To "
            "set one input’s degree, use its menu above."
        )
    elif len(curve.inputs) > 1:
        sentences.append(f"The degree applies to {inputs}.")
    if curve.loss.parameter_name:
        sentences.append(f"Every degree is scored by the {curve.loss.description}.")
    return " ".join(sentences)


def _advice(curve: DegreeCurve, degree: int | None) -> str:
    simplest = curve.recommended
    other = degree if degree != simplest and degree in curve.about_equal else curve.best
    assert other is not None
    if other == simplest:
        return f"Degree {other} predicts unseen rows best{', and is in use' * (degree == other)}."
    low, high = sorted(curve.validation[each - 1] for each in (simplest, other))
    is_close = high <= _CLOSE * low + curve.rounding
    how = "are about equal" if is_close else "differ by no more than chance"
    verb = "keep" if degree == simplest else "prefer"
    return f"On unseen rows, degrees {simplest} and {other} {how}: {verb} the lower degree."


def degree_change(curve: DegreeCurve, old: ModelSpec, degree: int) -> str:
    """Which inputs change when all take `degree`."""
    able = [name for name in curve.inputs if curve.limits[name] >= degree]
    names = [each.name for each in old.inputs if each.name in able and each.degree != degree]
    sentences = [f"Set {listed(names or able)} to degree {degree}."] * bool(able)
    if others := [name for name in curve.inputs if name not in able]:
        sentences.append(f"There are too few different values in {listed(others)} for that degree.")
    return " ".join(sentences)
