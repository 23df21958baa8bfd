"""Predictions for new rows, with intervals and warnings such as extrapolation."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Mask, Texts
from core.data.table import Kind, Table, spell
from core.errors import FitError, SpringlineError
from core.model.design.levels import CodedTerms, LinearMap
from core.model.design.matching import matched_columns, unseen_levels
from core.model.design.rows import RowSet
from core.model.estimate import Status
from core.model.prediction.coverage import Coverage
from core.model.prediction.intervals import (
    check_level,
    intervals_around,
    is_determined,
    response,
)
from core.model.prediction.noise import has_uncertainty_weights
from core.model.prediction.points import rows_at
from core.model.result import Result
from core.progress import report
from core.wording import count, listed, number, quoted

NUMBERS = ("prediction", "confidence_low", "confidence_high", "prediction_low", "prediction_high")
_BLOCK_CELLS = 1 << 19
# A tolerance, so that round-off does not flag a training row as an extrapolation.
_LEVERAGE_MARGIN = 1 + 1e-6


@dataclass(frozen=True)
class Caveat:
    """Why the predictions are not those of the best fit."""

    sentence: str
    # A short form, repeated in every row of an exported file.
    brief: str


@dataclass(frozen=True, eq=False)
class Forecast:
    target: str
    # Dates are predicted as days since 1970-01-01.
    kind: Kind
    level: float
    # One array for each of `NUMBERS`, in the target's units; NaN where there is none.
    numbers: Mapping[str, Floats]
    # Those of "confidence" and "prediction" that hold.
    intervals: tuple[str, ...]
    # Why a row has no prediction or an unreliable one, or None.
    row_notes: Texts
    extrapolates: Mask
    caveat: Caveat | None
    # Other notes that apply to all rows.
    remarks: tuple[str, ...]
    # For a yes/no target, the class whose probability is predicted.
    positive: str | None = None

    @property
    def name(self) -> str:
        return self.target if self.positive is None else f"P({self.target} = {self.positive})"

    @property
    def notes(self) -> tuple[str, ...]:
        return (self.caveat.sentence, *self.remarks) if self.caveat else self.remarks

    @property
    def rows_failed(self) -> int:
        return int(np.count_nonzero(np.isnan(self.numbers["prediction"])))


class _RowNotes:
    """One note per row. The first note added to a row is kept."""

    def __init__(self, rows: int) -> None:
        self.texts: Texts = np.full(rows, None)
        self.noted: Mask = np.zeros(rows, dtype=bool)

    def add(self, rows: Mask, text: str) -> None:
        self.texts[rows & ~self.noted] = text
        self.noted |= rows


def forecast(
    result: Result, table: Table, level: float = 0.95, coverage: Coverage | None = None
) -> Forecast:
    """Predict each row of `table`, whose columns are matched to the inputs by name."""
    check_level(level)
    problem, terms = result.problem, result.problem.terms
    try:
        inputs = matched_columns(table, problem.design.table, problem.spec.features)
    except SpringlineError as error:
        raise FitError(f"The new rows need the model's inputs. {error}") from error
    coverage = coverage or Coverage.of(problem)
    notes = _RowNotes(inputs.row_count)
    _note_unusable(result, inputs, notes)
    usable = ~notes.noted
    numbers = np.full((len(NUMBERS), len(usable)), np.nan)
    unusual, undetermined = np.zeros((2, len(usable)), dtype=bool)
    rows = RowSet(inputs, None if usable.all() else usable)
    coded, shifted = CodedTerms.of(terms), result.solution.shifted
    fit = LinearMap(coded, shifted[None])
    leverage_of = LinearMap(coded, problem.design_covariance_root.T).squared_lengths
    # The variance of the fit is the leverage, unless the loss weights the rows.
    variance_of = None
    if not result.why_no_inference and result.loss.is_binary:
        variance_of = LinearMap(coded, problem.covariance_root.T).squared_lengths
    lines = len(coded.others) if problem.is_unique else len(terms)
    for positions, part in rows.blocks(max(256, _BLOCK_CELLS // lines)):
        report("Predicting", positions.start / len(rows))
        block = coded.read(inputs, part, positions.stop - positions.start)
        z, leverage = fit(block)[0] + terms.target.shift, leverage_of(block)
        numbers[0, part] = response(problem, z)
        if not result.why_no_inference:
            variance = variance_of(block) if variance_of else leverage
            intervals = intervals_around(result, z, variance, level)
            numbers[1:3, part] = intervals.confidence
            numbers[3:, part] = np.nan if intervals.prediction is None else intervals.prediction
        unusual[part] = leverage > _LEVERAGE_MARGIN * coverage.most_leverage
        if not problem.is_unique:
            undetermined[part] = ~is_determined(problem, terms.basis(terms.read(inputs, part)))
    numbers[~np.isfinite(numbers)] = np.nan
    numbers[1:, undetermined] = np.nan
    notes.add(np.isnan(numbers[0]), "The prediction is too large to compute.")
    failed = notes.noted.copy()
    notes.add(
        undetermined,
        "The prediction is not unique: the inputs are dependent in every training row, but not "
        "in this row.",
    )
    for name in filter(inputs.__contains__, coverage.ranges):
        column, (low, high) = inputs[name], coverage.ranges[name]
        span = range_text(low, high, column.kind)
        outside = (column.values < low) | (column.values > high)
        notes.add(outside, f"Extrapolates: {quoted(name)} is outside its training range, {span}.")
    notes.add(
        unusual,
        "Extrapolates: each input is within its range, but this combination is far from the "
        "training rows.",
    )
    reasons = {
        "confidence": result.why_no_inference,
        "prediction": result.why_no_prediction_interval,
    }
    return Forecast(
        terms.target.column,
        Kind.NUMBER if terms.classes else problem.design.table[terms.target.column].kind,
        level,
        dict(zip(NUMBERS, numbers, strict=True)),
        tuple(kind for kind, why_not in reasons.items() if not why_not),
        notes.texts,
        notes.noted & ~failed,
        caveat_of(result),
        _remarks(result),
        terms.classes.positive if terms.classes else None,
    )


def forecast_one(
    result: Result, point: Mapping[str, float | str], level: float, coverage: Coverage
) -> Forecast:
    """Like `forecast`, for one point given as {column: number or level}."""
    return forecast(result, rows_at(result.problem, point), level, coverage)


def range_text(low: float, high: float, kind: Kind, digits: int = 6) -> str:
    """Format a range such as "0 to 4", with enough digits to distinguish its ends."""
    if kind is not Kind.DATE:
        digits = digits_between(low, high, digits)
    return f"{value_text(low, kind, digits)} to {value_text(high, kind, digits)}"


def value_text(value: float, kind: Kind, digits: int = 4) -> str:
    """Format a number, or a date to the minute."""
    return spell(value, kind)[:16] if kind is Kind.DATE else number(value, digits)


def digits_between(low: float, high: float, least: int = 6) -> int:
    """Return the significant digits needed to show two digits of `high - low`."""
    ratio = max(abs(low), abs(high)) / (high - low) if low < high else 1.0
    return int(np.clip(3 + np.log10(max(1.0, ratio)), least, 12))


def _note_unusable(result: Result, inputs: Table, notes: _RowNotes) -> None:
    terms = result.problem.terms
    for item in result.problem.spec.inputs:
        column, name = inputs[item.name], quoted(item.name)
        if column.kind is Kind.TEXT:
            notes.add(column.missing, f"No value for {name}.")
            unseen = unseen_levels(inputs, terms, item.name) & ~notes.noted
            codes, levels = column.categories
            known = listed(terms.levels[item.name])
            for_level = np.full(len(levels), None)
            for code in np.unique(codes[unseen]):
                for_level[code] = (
                    f"No training row has {quoted(levels[code])} in {name}, only {known}."
                )
            notes.texts[unseen] = for_level[codes[unseen]]
            notes.noted |= unseen
            continue
        if not column.is_finite:
            notes.add(~np.isfinite(column.values), f"No usable {column.kind} for {name}.")
        if item.log:
            notes.add(column.values <= 0, f"{name} must be above 0 to have a logarithm.")


def caveat_of(result: Result) -> Caveat | None:
    if result.status is Status.DIVERGED:
        sentence = "The descent has diverged, so its predictions mean nothing."
        return Caveat(sentence, "Meaningless: the descent diverged.")
    if result.is_guess:
        sentence = "These predictions come from coefficients placed by hand."
        return Caveat(sentence, "From a guess, not a fit.")
    if result.status is Status.STOPPED:
        steps = count(result.steps, "step")
        sentence = f"The descent is unfinished: these predictions use its weights after {steps}."
        return Caveat(sentence, f"From an unfinished descent (step {result.steps}).")
    if result.status is Status.SEPARATED:
        sentence = (
            "The classes are separated, so these probabilities are too near 0 and 1. Add a ridge "
            "penalty to get usable probabilities."
        )
        return Caveat(sentence, "Overconfident: the classes are separated.")
    return None


def _remarks(result: Result) -> tuple[str, ...]:
    spec, notes = result.problem.spec, []
    if result.status is Status.SEPARATED:
        notes.append("No intervals. With separated classes, there are no standard errors.")
    elif result.why_no_inference:
        notes.append(f"No intervals. {result.why_no_inference}")
    elif result.why_no_prediction_interval:
        notes.append(result.why_no_prediction_interval)
    elif has_uncertainty_weights(result.problem):
        notes.append(
            "The prediction interval assumes that a new row has the same σ as the nearest rows."
        )
    elif spec.weights:
        notes.append("The prediction interval is for a new row of weight 1.")
    if spec.robust_errors and not result.why_no_inference:
        assumed = (
            "that the model is right" if result.loss.is_binary else "the same spread everywhere"
        )
        notes.append(f"The intervals are classical: they assume {assumed}.")
    if spec.log_target:
        notes.append(
            f"The model fits the logarithm of {quoted(spec.target or '')}. Transformed back, the "
            "prediction is a median (a geometric mean), which lies below the mean."
        )
    return tuple(notes)
