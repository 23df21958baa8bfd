"""One sample's points, and the fitted lines of many, along one input."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.caching import cached_property
from core.data.table import Kind
from core.model.design.rows import RowSet
from core.model.prediction.intervals import in_target_units, response
from core.model.problem import Problem
from core.present.plots.dimensions import FAN, Dimension, jitter
from core.present.plots.slices import heights, is_straight, values_along
from core.sampling.experiment import Draws
from core.sampling.truth import Truth

_MOST_POINTS = 1500
_MOST_LINES, _MOST_CURVES, _CURVE_POINTS = 200, 80, 61
_NOTHING = np.zeros((2, 0))


@dataclass(frozen=True, eq=False)
class Fan:
    """Points have a line of places across and a line of heights."""

    across: Dimension
    up: Dimension
    points: Floats
    # Rows of the table that the resample lacks.
    left_out: Floats
    # Where the lines are worked out.
    places: Floats
    # A line for each of the latest samples.
    lines: Floats
    latest: Floats | None
    # The truth, or the fit to the table.
    reference: Floats
    average: Floats | None


@dataclass(frozen=True, eq=False)
class Slice:
    """The model along `column`. Other inputs are at their means, and so are the points."""

    problem: Problem
    column: str
    truth: Truth | None
    # Shuffled targets keep their whole spread, which the other inputs no longer explain.
    is_shuffled: bool = False

    @cached_property
    def others(self) -> tuple[str, ...]:
        return tuple(name for name in self.problem.spec.features if name != self.column)

    def fan(self, draws: Draws, rows: RowSet | None, *, with_average: bool = False) -> Fan:
        """`rows` are those of the latest sample. Before the first, the table's are shown."""
        problem, training = self.problem, self.problem.design.training
        is_whole = draws.determine_function(problem)
        fits = draws.shifted[is_whole]
        lines = self._heights(fits[-(_MOST_LINES if len(self._places) == 2 else _MOST_CURVES) :])
        has_latest = bool(len(draws) and is_whole[-1])
        left_out = _NOTHING
        if rows is not None and rows.table is training.table and len(training) <= _MOST_POINTS:
            unseen = np.setdiff1d(training.indices, rows.indices)
            left_out = self._points(RowSet(rows.table, picked=unseen))
        # The points are adjusted by the fit that they are drawn with.
        is_own = has_latest and rows is not None and rows.table is not training.table
        points = self._points(training if rows is None else rows, fits[-1] if is_own else None)
        average = None
        if with_average and len(fits) > 1:
            average = self._heights(fits[:10_000]).mean(axis=0)
        latest = lines[-1] if has_latest else None
        curves = lines, latest, self._reference, average
        return Fan(*self._axes, points, left_out, self._places, *curves)

    @property
    def _levels(self) -> tuple[str, ...]:
        return self.problem.terms.levels.get(self.column, ())

    @cached_property
    def _table_points(self) -> Floats:
        return self._points(self.problem.design.training)

    @cached_property
    def _places(self) -> Floats:
        if self._levels:
            return np.arange(float(len(self._levels)))
        low, high = self._table_points[0].min(), self._table_points[0].max()
        if self.truth:
            true = self.truth.inputs[self.truth.names.index(self.column)]
            reach = (true.high - true.low) / 4 * true.is_normal
            low, high = true.low - reach, true.high + reach
        is_line = is_straight(self.problem, (self.column,)) and not self._is_truth_curved
        return np.linspace(low, high, 2 if is_line else _CURVE_POINTS)

    @property
    def _is_truth_curved(self) -> bool:
        return bool(self.truth and any(any(each.coefficients[1:]) for each in self.truth.inputs))

    def _heights(self, shifted: Floats) -> Floats:
        if not self._levels:
            return heights(self.problem, shifted, {self.column: self._places})
        each = [heights(self.problem, shifted, {self.column: level}) for level in self._levels]
        return np.concatenate(each, axis=-1)

    @cached_property
    def _reference(self) -> Floats:
        if self.truth is None:
            return self._heights(self.problem.minimum.shifted)
        pairs = zip(self.problem.terms.variables, self.problem.variable_means, strict=True)
        held = {each.column: np.exp(mean) if each.log else mean for each, mean in pairs}
        return self.truth.at(held | {self.column: self._places})

    @cached_property
    def _axes(self) -> tuple[Dimension, Dimension]:
        """They do not depend on the samples, so the picture stays still."""
        table, terms, none = self.problem.design.table, self.problem.terms, np.zeros(0)
        low, high = (self._places[0] - 0.4, self._places[-1] + 0.4)
        if not self._levels:
            low, high = self._places[[0, -1]]
        is_date = table[self.column].kind is Kind.DATE
        across = Dimension(self.column, none, low, high, is_date, self._levels)
        if classes := terms.classes:
            names = classes.negative, classes.positive
            return across, Dimension(classes.column, none, 0.0, 1.0, classes=names)
        reach = 2 * self.truth.noise_variance**0.5 if self.truth else 0.0
        seen = self._table_points[1]
        if self.is_shuffled:
            seen = table[terms.target.column].values[self.problem.design.training.part()]
        ends = np.concatenate([seen, self._reference - reach, self._reference + reach])
        ends, name = ends[np.isfinite(ends)], terms.target.column
        return across, Dimension(name, none, ends.min(), ends.max(), table[name].kind is Kind.DATE)

    def _points(self, rows: RowSet, shifted: Floats | None = None) -> Floats:
        problem, terms = self.problem, self.problem.terms
        if not len(rows):
            return _NOTHING
        spread = np.linspace(0, len(rows) - 1, min(len(rows), _MOST_POINTS)).astype(np.intp)
        table, picked = rows.table, rows.at(spread)
        places, target = table[self.column].values[picked], terms.target.read(table, picked)
        if self._levels:
            codes, labels = table[self.column].categories
            known = {level: place for place, level in enumerate(self._levels)}
            places = np.array([known.get(label, np.nan) for label in labels])[codes[picked]]
            places = places + FAN * jitter(table.row_count)[picked]
        if terms.classes or not self.others:
            return np.array([places, in_target_units(terms, target)])
        shifted = problem.minimum.shifted if shifted is None else shifted
        own = terms.read(table, picked)
        pairs = zip(terms.variables, own, values_along(problem, {}), strict=True)
        held = [x if variable.column == self.column else mean for variable, x, mean in pairs]
        outputs = target + shifted @ (terms.basis(held) - terms.basis(own))
        return np.array([places, response(problem, outputs)])
