"""Validation results as a table and as sentences."""

import math

from core.explain.tables.base import Heading, Line, ReportTable
from core.model.design.terms import Terms
from core.model.selection.cross_validation import LEAVE_ONE_OUT, CrossValidation, folds_name
from core.model.selection.degrees import DegreeCurve
from core.model.statistics.scores import Score, Scores

_MEASURES = (
    ("rows", "Rows", "How many rows were scored."),
    ("mse", "MSE", "Mean squared error: the average of the squared misses."),
    ("rmse", "RMSE", "The root of the MSE: a typical miss, in the target's units."),
    ("mae", "MAE", "Mean absolute error: the average miss, whatever its sign."),
    (
        "r2",
        "R²",
        "The share of the target's spread that is explained; below 0, the mean does better.",
    ),
)


def score_table(terms: Terms, scores: Scores, crossed: CrossValidation | None) -> ReportTable:
    """Training, validation and cross-validation side by side, as far as there are any."""
    columns: list[tuple[Heading, Score]] = [
        (Heading("Training", "The rows that the model was fitted to."), scores.training)
    ]
    if scores.validation:
        tip = "The held-out rows, which training never saw."
        columns.append((Heading("Validation", tip), scores.validation))
    notes = list(crossed.notes if crossed else ())
    if crossed:
        part = "row" if crossed.folds == LEAVE_ONE_OUT else "fold of rows"
        tip = f"Cross-validation: each {part} is predicted by a fit to the other training rows."
        columns.append((Heading(folds_name(crossed.folds).capitalize(), tip), crossed.score))
    if terms.target.log:
        notes.append(f"Errors are those of {terms.target.name}.")
    lines = []
    for field, name, tip in _MEASURES:
        values = (getattr(score, field) for _, score in columns)
        label = f"{name} (uncentred)" if field == "r2" and not terms.intercept else name
        lines.append(Line(label, tuple(math.nan if v is None else v for v in values), tip))
    headings = (Heading(""), *(heading for heading, _ in columns))
    return ReportTable("Scores", headings, tuple(lines), tuple(notes))


def curve_source(curve: DegreeCurve) -> str:
    """Where the validation errors come from, for a legend."""
    if curve.folds is None:
        return "Validation, on the held-out rows"
    return f"Validation, by {folds_name(curve.folds)} cross-validation"


def curve_verdict(curve: DegreeCurve, degree: int | None) -> str:
    """What the curve says about a model of `degree`."""
    best = f"Degree {curve.best} predicts unseen rows best"
    if degree is None or degree not in curve.degrees:
        return f"{best}."
    if degree == curve.best:
        return f"{best}, and is in use."
    if curve.validation[degree - 1] < 1.1 * curve.validation[curve.best - 1]:
        return f"{best}, but degree {degree} is within 10% of it."
    if degree < curve.best:
        return f"{best}. Degree {degree} underfits: it is too stiff to follow the pattern."
    return f"{best}. Degree {degree} overfits: it follows the noise in the training rows."
