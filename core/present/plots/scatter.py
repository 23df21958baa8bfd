"""A table's rows as the points of a picture."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats, Indices
from core.caching import cached_property
from core.data.table import Kind, Table
from core.model.design.rows import RowState
from core.model.design.spec import ModelSpec
from core.model.design.uncertainties import uncertainty_behind, uncertainty_column
from core.model.prediction.intervals import response
from core.model.problem import Problem
from core.present.plots.dimensions import Dimension, jitter, only
from core.present.plots.error_bars import MOST_BARS, Bars, ErrorBars, Replicates
from core.present.plots.pictures import Form, Picture
from core.progress import report

# A picture whose points all move from frame to frame shows this many at most.
MOST_MOVING = 1600
_WORST_FITTED = 150
# In median absolute residuals; about five deviations of normal noise.
_FAR_OUT = 7.5
# Above this many rows, those of a class are jittered by this much, so that they do not pile up.
_MOST_UNJITTERED, _CLASS_FAN = 60, 0.03
_BLOCK_CELLS = 1 << 19


@dataclass(frozen=True, eq=False)
class Scatter:
    """The table's rows come first, in order; the rows of a validation file follow.

    Where the picture holds inputs at their means, the target's places are partial residuals: the
    fit with those inputs at their means, plus the row's own residual.
    """

    table: Table
    spec: ModelSpec
    problem: Problem | None
    picture: Picture
    inputs: tuple[Dimension, ...]
    target: Dimension
    # Each point's target as measured; 0 or 1 for a class.
    actual: Floats
    # What colours the points: each one's level in the picture's `group`, or else its class.
    groups: Indices | None
    group_names: tuple[str, ...]
    # Each point's row, or −1, and its `RowState`: skipped wherever it cannot be drawn.
    rows: Indices
    states: NDArray[np.uint8]
    # How many points are in each state.
    counts: tuple[int, ...]
    # All the points that can be drawn or, of too many, a random sample and the outliers.
    sample: Indices
    # Those in `sample` only because they stand out. They get their own marker, to avoid bias.
    outliers: Indices
    # For each level with a line of its own, its first and last place along the input.
    group_ranges: Mapping[int, tuple[float, float]]
    # Beside a robust fit, the shifted coefficients of ordinary least squares.
    least_squares: Floats | None
    # Of the training rows, in a line picture of measured values. If the model logs the target,
    # the means and deviations are those of the logarithms.
    replicates: Replicates | None = None
    # For the columns along the axes, those that hold their rows' standard uncertainties.
    uncertainties: Mapping[str, str] = field(default_factory=dict)
    # The places at which a curve with a season is worked out: those of the rows.
    curve_places: Floats | None = None
    # The terms of `sample`, with the picture's held inputs at their means. Every redraw needs them.
    sample_basis: Floats | None = None

    @property
    def size(self) -> int:
        return len(self.rows) - self.counts[RowState.SKIPPED]

    @property
    def is_partial(self) -> bool:
        return bool(self.picture.held and self.problem)

    @cached_property
    def best_range(self) -> tuple[float, ...]:
        """The lowest and the highest place of the best fit, if there is one."""
        if self.problem is None or not len(self.sample):
            return ()
        best = self.on_fit(self.problem.minimum.shifted, self.sample)
        return float(np.fmin.reduce(best)), float(np.fmax.reduce(best))

    @property
    def offered_bars(self) -> list[Bars]:
        """The error bars that can be drawn. The first suits the data best."""
        means = [Bars.SD, Bars.SE] * bool(self.replicates)
        is_planned = self.replicates and self.replicates.look_planned and not self.inputs[0].levels
        rest = [*means, Bars.NONE] if is_planned else [Bars.NONE, *means]
        stated = [Bars.UNCERTAINTY] * bool(self.uncertainties)
        return stated + rest if self.size <= MOST_BARS else rest + stated

    def error_bars(self, bars: Bars) -> ErrorBars | None:
        if bars is Bars.UNCERTAINTY and self.uncertainties:
            return self._uncertainty_bars()
        if bars not in (Bars.SD, Bars.SE) or not (sets := self.replicates):
            return None
        y, name = _around(sets.means, sets.margins(bars)), f"mean ± {bars.upper()}"
        if self.target.logged:
            with np.errstate(over="ignore"):
                y, name = np.exp(y), f"{name} of the logarithms"
        fewest, most = sets.counts.min(), sets.counts.max()
        name += f" (n = {fewest:,}" + f" to {most:,}" * int(most > fewest) + ")"
        return ErrorBars(sets.x, self.target.place_ends(y), sets.groups, name, are_means=True)

    def _uncertainty_bars(self) -> ErrorBars:
        rows = self.drawn(self.sample)
        rows = rows[:: max(1, -(-len(rows) // MOST_BARS))]

        def ends(axis: Dimension) -> Floats:
            name = self.uncertainties.get(axis.name)
            margins = self.table[name].values[rows] if name else np.full(len(rows), np.nan)
            return axis.place_ends(_around(self.table[axis.name].values[rows], margins))

        (across,), name = self.inputs, ", ".join(f"± {n}" for n in self.uncertainties.values())
        if len(rows) < self.size - np.count_nonzero(self.rows < 0):
            name += f" ({len(rows):,} rows)"
        groups = np.zeros(len(rows), np.intp) if self.groups is None else self.groups[rows]
        x_ends = ends(across)[1:] if across.name in self.uncertainties else None
        return ErrorBars(across.values[rows], ends(self.target), groups, name, False, x_ends)

    def grid(self, x: Floats, y: Floats) -> dict[str, Floats]:
        """The two inputs' values at every pair of these places, indexed by x and then y."""
        first, second = self.inputs
        return {first.name: first.value_at(x)[:, None], second.name: second.value_at(y)[None]}

    def drawn(self, rows: Indices) -> Indices:
        """Those of the table's `rows` that are points."""
        rows = rows[rows < self.table.row_count]
        return np.asarray(rows[self.states[rows] != RowState.SKIPPED])

    def sample_with(self, points: Indices) -> Indices:
        return np.union1d(self.sample, points) if len(points) else self.sample

    def outputs(self, shifted: Floats, points: Indices) -> Floats:
        """The weighted sum z of some points, before any activation or exponential."""
        return self._outputs(shifted, points, ())

    def _outputs(self, shifted: Floats, points: Indices, held: tuple[str, ...]) -> Floats:
        assert self.problem is not None
        if self.sample_basis is not None and held == self.picture.held:
            places = np.searchsorted(self.sample[:-1], points)
            if np.array_equal(self.sample[places], points):
                return self.problem.terms.evaluate(shifted, self.sample_basis)[places]
        return _outputs(self.problem, shifted, points, held)

    def fitted(self, shifted: Floats, points: Indices) -> Floats:
        """What the model with these coefficients predicts for some points."""
        assert self.problem is not None
        return response(self.problem, self.outputs(shifted, points))

    def on_fit(self, shifted: Floats, points: Indices) -> Floats:
        """The place of the drawn line or surface straight above or below some points."""
        assert self.problem is not None
        outputs = self._outputs(shifted, points, self.picture.held)
        return self.target.place(response(self.problem, outputs))

    def row_weights(self, shifted: Floats, points: Indices) -> Floats:
        """The weight, from 0 to 1, that a robust loss gives each of these training points."""
        assert self.problem is not None
        loss, design = self.problem.objective.loss, self.problem.design
        if not (loss.is_robust and len(points)):
            return np.ones(len(points))
        # Absolute loss judges a residual by the others, so the sample is weighed too.
        rows = np.union1d(self.sample[self.states[self.sample] == int(RowState.TRAINING)], points)
        weights: Floats | float = 1.0
        if self.spec.weights:
            mean = self.problem.qr.weight / self.problem.qr.rows
            weights = self.table[self.spec.weights].values[rows] / mean
        actual = design.terms.target.read(self.table, rows)
        with np.errstate(all="ignore"):
            pulls = loss.row_weights(self.outputs(shifted, rows), actual, weights)
        return np.asarray(pulls[np.searchsorted(rows, points)])


def scatter_of(
    table: Table,
    spec: ModelSpec,
    problem: Problem | None,
    picture: Picture,
    axis_kinds: Mapping[str, object] | None = None,
    shifted: Floats | None = None,
) -> Scatter:
    """Partial residuals are those of the fit `shifted`, which is the best one unless given."""
    assert spec.target is not None
    rows = np.arange(table.row_count)
    marks = np.zeros(len(rows), np.uint8) if table.marks is None else table.marks
    states = (problem.design.states if problem else marks).copy()
    # Totals and notes are not observations, so they are not drawn.
    states[table.not_data] = RowState.SKIPPED
    names = (*picture.inputs, spec.target, *filter(None, [picture.group]))
    columns = {name: _read(table, table, name, problem) for name in names}
    second = problem.design.validation if problem else None
    if second and second.table is not table:
        rows = np.append(rows, np.full(len(second), -1))
        states = np.append(states, np.full(len(second), RowState.VALIDATION, np.uint8))
        for name, values in columns.items():
            more = _read(second.table, table, name, problem)[second.indices]
            columns[name] = np.append(values, more)
    actual = columns[spec.target]
    if problem and picture.held:
        shifted = problem.minimum.shifted if shifted is None else shifted
        columns[spec.target] = _partial_residuals(problem, shifted, actual, picture.held)
    drawn, used = _drawable(states, list(columns.values()))
    axes = [
        _dimension(table, spec, problem, picture, name, columns[name]).with_kind(
            (axis_kinds or {}).get(name), used
        )
        for name in (*picture.inputs, spec.target)
    ]
    if len(used) < len(drawn):
        # An excluded row may have no logarithm.
        drawn, used = _drawable(states, [axis.values for axis in axes])
    *inputs, target = axes = [axis.with_range(drawn, used) for axis in axes]
    groups, group_names, ranges = None, target.classes, {}
    if picture.group:
        groups = np.nan_to_num(columns[picture.group]).astype(np.intp)
        group_names = table.levels(picture.group)
        if picture.form is Form.LINE:
            ranges = _group_ranges(only(inputs[0].values, used), groups[used], len(group_names))
    elif target.classes:
        groups = (actual == 1).astype(np.intp)
    sample, outliers = drawn, np.arange(0)
    if len(drawn) > MOST_MOVING:
        lots = np.random.default_rng(0).choice(len(drawn), MOST_MOVING - _WORST_FITTED, False)
        fair = drawn[lots]
        if problem and picture.form in (Form.SURFACE, Form.PREDICTED) and not target.classes:
            outliers = np.setdiff1d(_outliers(drawn, axes, problem), fair)
        sample = np.union1d(fair, outliers)
    replicates, uncertainties, curve_places = None, {}, None
    if picture.derived and inputs[0].dates:
        curve_places = np.unique(only(inputs[0].values, drawn))
    if picture.form is Form.LINE and inputs and not (picture.held or target.classes):
        for axis in axes:
            if not axis.levels and (errors := uncertainty_column(table, axis.name)) is not None:
                uncertainties[axis.name] = errors.name
        if chosen := uncertainty_behind(table, spec.weights, spec.target):
            uncertainties[spec.target] = chosen[0]
        training = np.flatnonzero(states == int(RowState.TRAINING))
        x, y = only(inputs[0].values, training), only(actual, training)
        with np.errstate(all="ignore"):
            replicates = Replicates.of(
                np.round(x) if inputs[0].levels else x,
                np.log(y) if target.logged else y,
                np.zeros(len(x), np.intp) if groups is None else groups[training],
            )
    return Scatter(
        table,
        spec,
        problem,
        picture,
        tuple(inputs),
        target,
        actual,
        groups,
        group_names,
        rows,
        states,
        tuple(int(np.count_nonzero(states == int(state))) for state in sorted(RowState)),
        sample,
        outliers,
        ranges,
        problem.ordinary.minimum.shifted if problem and problem.objective.loss.is_robust else None,
        replicates,
        uncertainties,
        curve_places,
        _basis(problem, sample, picture.held) if problem and len(sample) else None,
    )


def _around(centres: Floats, margins: Floats) -> Floats:
    with np.errstate(all="ignore"):
        return np.array([centres, centres - margins, centres + margins])


def _read(table: Table, like: Table, name: str, problem: Problem | None) -> Floats:
    """A column's numbers, its classes as 0 and 1, or each level's place among those of `like`."""
    if problem and problem.terms.classes and name == problem.spec.target:
        return np.where(table[name].missing, np.nan, problem.terms.target.read(table, slice(None)))
    if table[name].kind is not Kind.TEXT:
        return table[name].values
    codes, levels = table[name].categories
    places = {level: place for place, level in enumerate(like.levels(name))}
    return np.array([*(places.get(level, np.nan) for level in levels), np.nan])[codes]


def _drawable(states: NDArray[np.uint8], columns: list[Floats]) -> tuple[Indices, Indices]:
    """Skip the points that lack a number. Returns the others, and those of them not excluded."""
    for values in columns:
        states[~np.isfinite(values)] = RowState.SKIPPED
    drawn = np.flatnonzero(states != int(RowState.SKIPPED))
    excluded = states == int(RowState.EXCLUDED)
    return drawn, drawn[~excluded[drawn]] if excluded.any() else drawn


def _dimension(
    table: Table,
    spec: ModelSpec,
    problem: Problem | None,
    picture: Picture,
    name: str,
    values: Floats,
) -> Dimension:
    is_target = name == spec.target
    if is_target and problem and (classes := problem.terms.classes):
        if len(values) > _MOST_UNJITTERED and picture.form is not Form.SURFACE and not picture.held:
            values = values + _CLASS_FAN * jitter(len(values))
        return Dimension(name, values, classes=(classes.negative, classes.positive))
    if table[name].kind is Kind.TEXT:
        return Dimension.of_levels(name, values, table.levels(name))
    logged = spec.log_target if is_target else any(i.log for i in spec.inputs if i.name == name)
    axis = Dimension(name, values, dates=table[name].kind is Kind.DATE, logged=logged)
    # There the points are predictions, and a log axis would hide the negative ones.
    return replace(axis, can_be_log=logged or picture.form is not Form.PREDICTED)


def _outputs(
    problem: Problem, shifted: Floats, points: Indices, held: tuple[str, ...] = ()
) -> Floats:
    """z for each point, with the `held` inputs at their means."""
    return problem.terms.evaluate(shifted, _basis(problem, points, held))


def _basis(problem: Problem, points: Indices, held: tuple[str, ...]) -> Floats:
    terms, table, bases = problem.terms, problem.design.table, []
    own, second = points < table.row_count, problem.design.validation
    parts = [(table, points[own])]
    if second and not own.all():
        parts.append((second.table, second.indices[points[~own] - table.row_count]))
    for source, rows in parts:
        values: list[Floats | float] = [
            problem.variable_means[i] if each.column in held else each.read(source, rows)
            for i, each in enumerate(terms.variables)
        ]
        bases.append(np.broadcast_to(terms.basis(values), (len(terms), len(rows))))
    if len(bases) == 1:
        return bases[0]
    # The table's rows were read first.
    return np.hstack(bases)[:, np.argsort(np.argsort(~own, kind="stable"))]


def _partial_residuals(
    problem: Problem, shifted: Floats, actual: Floats, held: tuple[str, ...]
) -> Floats:
    out, size = np.empty(len(actual)), max(_BLOCK_CELLS // len(problem.terms), 1000)
    for start in range(0, len(actual), size):
        report("Drawing", start / len(actual))
        points = np.arange(start, min(start + size, len(actual)))
        whole, part = (_outputs(problem, shifted, points, fixed) for fixed in ((), held))
        with np.errstate(all="ignore"):
            if problem.terms.target.log:
                out[points] = actual[points] * np.exp(part - whole)
            else:
                out[points] = response(problem, part) + (actual[points] - response(problem, whole))
    return out


def _group_ranges(places: Floats, groups: Indices, count: int) -> dict[int, tuple[float, float]]:
    members = ((group, places[groups == group]) for group in range(count))
    return {group: (float(own.min()), float(own.max())) for group, own in members if len(own)}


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
        values = only(dimension.values, drawn)
        parts.append(drawn[[values.argmin(), values.argmax()]])
    return np.concatenate(parts)
