"""A table's rows as the points of a picture."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats, Indices
from core.caching import cached_property
from core.data.table import Kind, Table
from core.model.design.rows import RowState
from core.model.design.spec import ModelSpec
from core.model.prediction.intervals import predict_at
from core.model.problem import Problem
from core.present.plots.pictures import Form, Picture

# A picture whose points all move from frame to frame shows this many at most.
MOST_MOVING = 1600
_WORST_FITTED = 150
# In median absolute residuals; about five deviations of normal noise.
_FAR_OUT = 7.5
# Points of one level are jittered this far to either side, so that they do not pile up.
FAN = 0.22
_GOLDEN = (5**0.5 - 1) / 2


@dataclass(frozen=True, eq=False)
class Dimension:
    """A column along an axis. Levels stand at 0, 1, 2 …"""

    name: str
    values: Floats
    # The range of the points, less excluded ones that are far off; NaN if there are none.
    low: float
    high: float
    dates: bool = False
    levels: tuple[str, ...] = ()
    # The model takes its logarithm, so only values above zero make sense.
    logged: bool = False


@dataclass(frozen=True, eq=False)
class Scatter:
    """The table's rows come first, in order; the rows of a validation file follow."""

    table: Table
    spec: ModelSpec
    problem: Problem | None
    picture: Picture
    inputs: tuple[Dimension, ...]
    target: Dimension
    # Each point's level in the picture's `group`.
    groups: Indices | None
    # Each point's row, or −1, and its `RowState`: skipped wherever it cannot be drawn.
    rows: Indices
    states: NDArray[np.uint8]
    # How many points are in each state.
    counts: tuple[int, ...]
    # All the points that can be drawn or, of too many, a random sample and the outliers.
    sample: Indices
    # Those in `sample` only because they stand out. They get their own marker, to avoid bias.
    outliers: Indices

    @property
    def size(self) -> int:
        return len(self.rows) - self.counts[RowState.SKIPPED]

    @cached_property
    def best_range(self) -> tuple[float, ...]:
        """The lowest and the highest prediction of the best fit, if there is one."""
        if self.problem is None or not len(self.sample):
            return ()
        best = self.fitted(self.problem.minimum.shifted, self.sample)
        return float(np.fmin.reduce(best)), float(np.fmax.reduce(best))

    def drawn(self, rows: Indices) -> Indices:
        """Those of the table's `rows` that are points."""
        rows = rows[rows < self.table.row_count]
        return np.asarray(rows[self.states[rows] != RowState.SKIPPED])

    def sample_with(self, points: Indices) -> Indices:
        return np.union1d(self.sample, points) if len(points) else self.sample

    def fitted(self, shifted: Floats, points: Indices) -> Floats:
        """What the model with these coefficients predicts for some points."""
        assert self.problem is not None
        terms, out = self.problem.terms, np.empty(len(points))
        if not len(points):
            return out
        own = points < self.table.row_count
        out[own] = predict_at(terms, shifted, terms.read(self.table, points[own]))
        if not own.all() and (second := self.problem.design.validation):
            rows = second.indices[points[~own] - self.table.row_count]
            out[~own] = predict_at(terms, shifted, terms.read(second.table, rows))
        return out


def scatter_of(table: Table, spec: ModelSpec, problem: Problem | None, picture: Picture) -> Scatter:
    assert spec.target is not None
    rows = np.arange(table.row_count)
    marks = np.zeros(len(rows), np.uint8) if table.marks is None else table.marks
    states = (problem.design.states if problem else marks).copy()
    # Totals and notes are not observations, so they are not drawn.
    states[table.not_data] = RowState.SKIPPED
    names = (*picture.inputs, spec.target, *filter(None, [picture.group]))
    columns = {name: _places(table, table, name) for name in names}
    second = problem.design.validation if problem else None
    if second and second.table is not table:
        rows = np.append(rows, np.full(len(second), -1))
        states = np.append(states, np.full(len(second), RowState.VALIDATION, np.uint8))
        for name, values in columns.items():
            columns[name] = np.append(values, _places(second.table, table, name)[second.indices])
    for values in columns.values():
        states[~np.isfinite(values)] = RowState.SKIPPED
    is_drawn = states != int(RowState.SKIPPED)
    drawn = rows if is_drawn.all() and len(rows) == table.row_count else np.flatnonzero(is_drawn)
    counts = tuple(int(np.count_nonzero(states == int(state))) for state in sorted(RowState))
    used = drawn[states[drawn] != int(RowState.EXCLUDED)] if counts[RowState.EXCLUDED] else drawn
    *inputs, target = (
        _dimension(table, spec, name, columns[name], drawn, used)
        for name in (*picture.inputs, spec.target)
    )
    groups = np.nan_to_num(columns[picture.group]).astype(np.intp) if picture.group else None
    sample, outliers = drawn, np.arange(0)
    if len(drawn) > MOST_MOVING:
        lots = np.random.default_rng(0).choice(len(drawn), MOST_MOVING - _WORST_FITTED, False)
        fair = drawn[lots]
        if problem and picture.form is not Form.LINE:
            outliers = np.setdiff1d(_outliers(drawn, [*inputs, target], problem), fair)
        sample = np.union1d(fair, outliers)
    return Scatter(
        table,
        spec,
        problem,
        picture,
        tuple(inputs),
        target,
        groups,
        rows,
        states,
        counts,
        sample,
        outliers,
    )


def _places(table: Table, like: Table, name: str) -> Floats:
    """A column's numbers or, for a category, each level's place among those of `like`."""
    if table[name].kind is not Kind.TEXT:
        return table[name].values
    codes, levels = table[name].categories
    places = {level: place for place, level in enumerate(like.levels(name))}
    return np.array([*(places.get(level, np.nan) for level in levels), np.nan])[codes]


def _dimension(
    table: Table, spec: ModelSpec, name: str, values: Floats, drawn: Indices, used: Indices
) -> Dimension:
    if table[name].kind is Kind.TEXT:
        levels = table.levels(name)
        fan = FAN * (2 * ((0.5 + np.arange(len(values)) * _GOLDEN) % 1) - 1)
        return Dimension(name, values + fan, -0.4, max(len(levels), 1) - 0.6, levels=levels)
    seen = _drawn_only(values, drawn)
    if 1 < len(used) < len(drawn):
        # An excluded row stays in view, unless it lies far outside the range of the others.
        low, high = values[used].min(), values[used].max()
        with np.errstate(over="ignore"):
            seen = seen[(seen >= low - (high - low)) & (seen <= high + (high - low))]
    low, high = (seen.min(), seen.max()) if len(seen) else (np.nan, np.nan)
    logged = {item.name: item.log for item in spec.inputs}.get(name, spec.log_target)
    return Dimension(
        name, values, float(low), float(high), table[name].kind is Kind.DATE, (), logged
    )


def _drawn_only(values: Floats, drawn: Indices) -> Floats:
    return values if len(drawn) == len(values) else values[drawn]


def _outliers(drawn: Indices, dimensions: list[Dimension], problem: Problem) -> Indices:
    """The worst fitted rows, if they are far worse than is usual, and each axis's two ends."""
    training = problem.design.training
    residuals = problem.design.residuals(problem.minimum.shifted, training)
    np.abs(residuals, out=residuals)
    poor = np.flatnonzero(
        residuals > _FAR_OUT * np.median(residuals[:: 1 + len(residuals) // 10_000])
    )
    if len(poor) > _WORST_FITTED:
        poor = poor[np.argpartition(residuals[poor], -_WORST_FITTED)[-_WORST_FITTED:]]
    parts = [training.at(poor)]
    for dimension in dimensions:
        values = _drawn_only(dimension.values, drawn)
        parts.append(drawn[[values.argmin(), values.argmax()]])
    return np.concatenate(parts)
