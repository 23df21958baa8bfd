"""The target along one input: points, and a line, a curve or a line for each level."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from PySide6.QtGui import QPen

from core.arrays import Floats
from core.model.design.rows import RowState
from core.model.prediction.intervals import intervals_at
from core.model.problem import Problem
from core.model.result import Result
from core.present.plots.guessing import handle_count
from core.present.plots.scatter import FAN
from core.present.plots.slices import Setting, heights, is_straight, values_along
from core.present.tables.predictions import level_text
from core.wording import quoted
from gui.app.context import Context
from gui.app.view_keys import BANDS
from gui.plotting.legend import Entry
from gui.plotting.painting import stroke
from gui.plotting.rows import level_shape, row_marker
from gui.views.fit.flat import KEYS, FlatPlot
from gui.views.fit.marks import Band, Curve, Marks
from gui.views.fit.showing import FitDisplay
from gui.widgets.look import translucent

_CURVE_POINTS = 180
_MOST_BARS = 300
# Lines for several levels stop short of the right edge, to leave room for their names.
_NAME_ROOM = 0.22
_HANDLE_SHARES = np.array([0.8, 0.2])
_BANDS = {
    "prediction": (0.1, "Where {} of new rows should fall."),
    "confidence": (0.22, "Where the true line lies, with {} confidence."),
}


class LinePlot(FlatPlot):
    keys = KEYS

    def __init__(self, context: Context) -> None:
        super().__init__(context, "Fit plot")

    @property
    def keeps_still(self) -> bool:
        """Whether the axes stay as they are when the table changes."""
        return False

    def present(self, showing: FitDisplay) -> None:
        scatter, before, self.showing = showing.scatter, self.showing, showing
        (across,) = scatter.inputs
        if before is None or before.scatter is not scatter:
            x, y = across.values, scatter.target.values
            self.cloud.set_points(x, y, scatter.rows, scatter.states, scatter.groups)
        self.cloud.describe = showing.describe
        self.cloud.set_highlight(showing.batch)
        x_scale = showing.input_scale(0)
        if scatter.picture.group:
            x_scale = replace(
                x_scale, high=x_scale.high + _NAME_ROOM * (x_scale.high - x_scale.low)
            )
        is_edited = before is not None and before.scatter.table is not scatter.table
        self.set_home(x_scale, showing.target_scale(), keep_still=is_edited and self.keeps_still)
        self.redraw()

    def entries(self, showing: FitDisplay) -> list[Entry]:
        look = self.look
        entries = showing.fit_entries(look) + showing.point_entries(look)
        if group := showing.scatter.picture.group:
            entries.append(Entry(f"a shape and a line for each {quoted(group)}"))
        if self.marks.bands:
            level = level_text(showing.level)
            entries += [
                Entry(
                    f"{level} {name}", translucent(look.theme.fit, 1.5 * opacity), tip.format(level)
                )
                for name, (opacity, tip) in _BANDS.items()
            ]
        if self.cloud.note:
            entries.append(Entry(self.cloud.note, tip="The fit uses every row."))
        return entries

    def current_marks(self, showing: FitDisplay) -> Marks:
        look, scatter, result = self.look, showing.scatter, showing.result
        marks = Marks(residual_style=showing.residual_style)
        if showing.exact is not None and scatter.problem:
            pen = stroke(look, look.theme.exact, 2, dashed=True)
            marks.curves += self._curves(scatter.problem, showing.exact, pen, named=False)
        if result is None:
            return marks
        problem, shifted = result.problem, result.solution.shifted
        current = self._curves(problem, shifted, stroke(look, look.theme.fit, 3), named=True)
        marks.curves += current
        marks.message = self._whereabouts(current)
        points = showing.pulling
        x, y = scatter.inputs[0].values[points], scatter.target.values[points]
        marks.residuals = np.array([x, y, scatter.fitted(shifted, points)])
        if showing.has_intervals and self.session.view(BANDS, False):
            marks.bands = list(self._bands(result, showing.level))
        if typed := showing.forecast:
            y = np.append(typed.value, () if typed.interval is None else typed.interval)
            marks.forecast = np.array([np.full(len(y), showing.forecast_place(0)), y])
        if showing.is_guess and (handles := handle_count(problem)):
            low, high = self.box.viewRange()[0]
            low = max(low, 0) if scatter.inputs[0].logged else low
            x = low + (high - low) * _HANDLE_SHARES[:handles][::-1]
            marks.handles = np.array([x, heights(problem, shifted, {scatter.inputs[0].name: x})])
        return marks

    def _segments(self, problem: Problem, *, bent: bool) -> Iterator[tuple[int, Floats, Setting]]:
        """Each piece of the fit: its group, its x, and the inputs' values along it."""
        assert self.showing is not None
        scatter, known = self.showing.scatter, problem.terms.levels
        (across,), group = scatter.inputs, scatter.picture.group
        groups: dict[int, dict[str, str]] = {0: {}}
        if group:
            levels = enumerate(scatter.table.levels(group))
            groups = {place: {group: level} for place, level in levels if level in known[group]}
        low, high = self.box.viewRange()[0]
        if group:
            high = low + (high - low) / (1 + _NAME_ROOM)
        for index, fixed in groups.items():
            if not across.levels:
                x = np.linspace(low, high, _CURVE_POINTS if bent else 2)
                yield index, x, {across.name: x, **fixed}
                continue
            for place, level in enumerate(across.levels[:_MOST_BARS]):
                if low - 1 < place < high + 2 and level in known[across.name]:
                    x = place + np.array([-1.4, 1.4]) * FAN
                    yield index, x, {across.name: level, **fixed}

    def _curves(self, problem: Problem, shifted: Floats, pen: QPen, *, named: bool) -> list[Curve]:
        assert self.showing is not None
        picture = self.showing.scatter.picture
        # A name needs a point of the curve that is in view, so named lines get many.
        bent = bool(picture.group) or not is_straight(problem, picture.inputs)
        parts: dict[int, list[Floats]] = {}
        for group, x, setting in self._segments(problem, bent=bent):
            y = np.broadcast_to(heights(problem, shifted, setting), x.shape)
            parts.setdefault(group, []).extend([np.array([x, y]), np.full((2, 1), np.nan)])
        curves = []
        for group, pieces in parts.items():
            x, y = np.hstack(pieces[:-1])
            curve = Curve(x, y, pen)
            if named and picture.group:
                name = self.showing.scatter.table.levels(picture.group)[group]
                sign = replace(row_marker(self.look, RowState.TRAINING), shape=level_shape(group))
                curve = replace(curve, name=name, sign=sign)
            curves.append(curve)
        return curves

    def _bands(self, result: Result, level: float) -> Iterator[Band]:
        for _, x, setting in self._segments(result.problem, bent=True):
            if intervals := intervals_at(result, values_along(result.problem, setting), level):
                for name, (opacity, _) in _BANDS.items():
                    ends = np.broadcast_to(getattr(intervals, name), (2, len(x)))
                    yield Band(x, ends, translucent(self.look.theme.fit, opacity))

    def _whereabouts(self, curves: list[Curve]) -> str:
        y = np.concatenate([np.empty(0), *(curve.y for curve in curves)])
        y, (bottom, top) = y[~np.isnan(y)], self.box.viewRange()[1]
        if len(y) and y.min() > top:
            return "↑ The line is above the plot"
        return "↓ The line is below the plot" if len(y) and y.max() < bottom else ""
