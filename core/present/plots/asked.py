"""The pictures of a forecast and of a calibration: the rows, the fit, and what is read from it."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats, Indices
from core.data.table import Kind
from core.model.design.rows import RowState
from core.model.design.terms import Variable
from core.model.prediction.calibration import Calibration
from core.model.prediction.intervals import intervals_at, predict_at
from core.model.prediction.noise import has_uncertainty_weights
from core.model.prediction.periods import Periods
from core.model.prediction.points import Point, held_text, values_along
from core.model.result import Result

# Of a long series, the latest periods are shown: this many, or so many for each that is forecast.
_FEWEST_PAST, _PAST_PER_PERIOD, _MOST_PAST = 120, 12, 3000
_CURVE_POINTS = 300


@dataclass(frozen=True, eq=False)
class CurvePicture:
    # The column along the horizontal axis, and the one along the vertical.
    names: tuple[str, str]
    are_dates: tuple[bool, bool]
    # The table's rows that are drawn, their states, and their x and y.
    rows: Indices
    states: NDArray[np.uint8]
    points: Floats
    # x and y of the fit.
    curve: Floats
    # x, lower and upper y of an interval, which is named by `band_kind`.
    band: Floats = field(default_factory=lambda: np.empty((3, 0)))
    band_kind: str = ""
    # The values of the other inputs, in words.
    held: str = ""
    # x and y of the forecast.
    ahead: Floats = field(default_factory=lambda: np.empty((2, 0)))
    # For each sample: x, y, and the ends of the interval of x.
    readings: Floats = field(default_factory=lambda: np.empty((4, 0)))
    # The sample's name, for each of `readings`.
    labels: tuple[str, ...] = ()

    @property
    def extent(self) -> tuple[tuple[float, float], tuple[float, float]]:
        """The range of x and that of y."""
        heights = self.points[1][self.points[0] >= self.curve[0].min()]
        ends = [heights.min(), heights.max()] if len(heights) else []
        xs = np.concatenate([self.curve[0], self.ahead[0], self.readings[0]])
        parts = (ends, self.curve[1], self.ahead[1], self.readings[1], *self.band[1:])
        return _range(xs), _range(np.concatenate(parts))


def _range(values: Floats) -> tuple[float, float]:
    values = values[np.abs(values) < 1e300]
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
    margin = 0.04 * (high - low) or 0.04 * abs(high) or 1.0
    return low - margin, high + margin


def forecast_picture(result: Result, periods: Periods) -> CurvePicture:
    rows, states, points = _rows(result, periods.time, periods.held)
    shown = min(max(_FEWEST_PAST, _PAST_PER_PERIOD * len(periods.times)), _MOST_PAST)
    times = result.problem.design.table[periods.time].values
    past = np.unique(times[times < periods.times[0]])[-shown:]
    fitted = predict_at(result, values_along(result.problem, periods.time, past, periods.held))
    numbers, kind = periods.found.numbers, "".join(periods.found.intervals[-1:])
    band = [periods.times, numbers[f"{kind}_low"], numbers[f"{kind}_high"]] if kind else []
    return CurvePicture(
        (periods.time, periods.found.name),
        _are_dates(result, periods.time),
        *(rows, states, points),
        np.array([past, fitted]),
        np.array(band).reshape(3, -1 if kind else 0),
        kind,
        held_text(result.problem, periods.held),
        ahead=np.array([periods.times, numbers["prediction"]]),
    )


def calibration_picture(result: Result, found: Calibration) -> CurvePicture:
    rows, states, points = _rows(result, found.input, found.held)
    readings = np.array(
        [
            (x, each.mean, *((each.low, each.high) if x == each.estimate else (np.nan, np.nan)))
            for each in found.readings
            for x in (each.estimate, *each.others)
        ]
    ).reshape(-1, 4)
    design = result.problem.design
    standards = design.table[found.input].values[design.training.part()]
    places = np.linspace(*_range(np.append(standards, readings[:, 0])), _CURVE_POINTS)
    values = values_along(result.problem, found.input, places, found.held)
    band, kind = np.empty((3, 0)), ""
    # Readings are not taken to have weight 1, as the band of any other weighted fit is.
    is_apt = not design.spec.weights or has_uncertainty_weights(result.problem)
    if intervals := intervals_at(result, values, found.level):
        ends = intervals.prediction if is_apt else None
        kind = "confidence" if ends is None else "prediction"
        band = np.vstack([places, intervals.confidence if ends is None else ends])
    return CurvePicture(
        (found.input, found.target),
        _are_dates(result, found.input),
        *(rows, states, points),
        np.array([places, predict_at(result, values)]),
        band,
        kind,
        held_text(result.problem, found.held),
        readings=readings.T,
        labels=tuple(each.name for each in found.readings for _ in (each.estimate, *each.others)),
    )


def _rows(result: Result, name: str, held: Point) -> tuple[Indices, NDArray[np.uint8], Floats]:
    """Those with the levels that are held."""
    design, target = result.problem.design, result.problem.terms.target
    table, is_shown = design.table, design.states != int(RowState.SKIPPED)
    is_shown[table.not_data] = False
    for other, value in held.items():
        if isinstance(value, str):
            is_shown &= Variable(other, level=value).read(table, slice(None)) == 1
    rows = np.flatnonzero(is_shown)
    y = target.read(table, rows) if design.terms.classes else table[target.column].values[rows]
    return rows, design.states[rows], np.array([table[name].values[rows], y])


def _are_dates(result: Result, name: str) -> tuple[bool, bool]:
    table = result.problem.design.table
    return table[name].kind is Kind.DATE, table[
        result.problem.terms.target.column
    ].kind is Kind.DATE
