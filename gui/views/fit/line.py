"""The target along one input: points, and a line, a curve or a line for each level."""

from collections.abc import Iterator

import numpy as np
from PySide6.QtGui import QPen

from core.arrays import Floats
from core.model.prediction.intervals import intervals_at
from core.model.problem import Problem
from core.model.result import Result
from core.present.plots.dimensions import FAN
from core.present.plots.guessing import handle_count
from core.present.plots.scatter import Scatter
from core.present.plots.slices import Setting, heights, is_straight, values_along, with_derived
from core.present.tables.predictions import level_text
from gui.app.context import Context
from gui.app.view_keys import BANDS
from gui.plotting.legend import Entry
from gui.plotting.rows import spread
from gui.plotting.scales import Scale
from gui.views.fit.content import FitContent
from gui.views.fit.editing import EditablePlot, NewRow
from gui.views.fit.entries import (
    fit_entries,
    point_entries,
)
from gui.views.fit.marks import Band, Curve, Marks
from gui.views.fit.pens import exact_pen, fit_pen, least_squares_pen, truth_pen
from gui.widgets.look import translucent

_CURVE_POINTS = 180
_MOST_BARS = 300
_MOST_SEASONAL_POINTS = 2000
# Where the handles stand across the plot. An S-curve is too flat near the edges to be set there.
_HANDLE_SHARES, _S_CURVE_SHARES = np.array([0.8, 0.2]), np.array([0.65, 0.35])
_BANDS = {
    "prediction": (0.1, "Where {} of new rows should fall."),
    "confidence": (0.22, "The range that contains the true line, with {} confidence."),
}


class LinePlot(EditablePlot):
    def __init__(self, context: Context) -> None:
        super().__init__(context, "Fit plot")

    def scales_for(self, content: FitContent) -> tuple[Scale, Scale]:
        return content.input_scale(0), content.target_scale()

    def entries(self, content: FitContent) -> list[Entry]:
        look, level = self.look, level_text(content.level)
        entries = fit_entries(content, look) + point_entries(content, look, self.cloud.hollow)
        colour = look.theme.muted if content.scatter.picture.group else look.theme.fit
        entries += [
            Entry(f"{level} {name}", translucent(colour, 1.5 * opacity), tip.format(level))
            for name, (opacity, tip) in _BANDS.items()
            if any(band.name == name for band in self.marks.bands)
        ]
        return entries + self.density_entries()

    def current_marks(self, content: FitContent) -> Marks:
        look, scatter, result = self.look, content.scatter, content.result
        marks = super().current_marks(content)
        marks.error_bars = content.error_bars
        for shifted, pen in (
            (content.least_squares, least_squares_pen(look)),
            (content.exact, exact_pen(look)),
        ):
            if shifted is not None and scatter.problem:
                marks.curves += self._curves(scatter.problem, shifted, pen)
        if truth := content.truth:
            left, right = self.box.viewRange()[0]
            x = np.linspace(left, right, _CURVE_POINTS)
            y = truth.at(
                {**content.held_means, scatter.inputs[0].name: scatter.inputs[0].value_at(x)}
            )
            marks.curves.append(Curve(x, scatter.target.place(y), truth_pen(look)))
        if result is None:
            return marks
        problem, shifted, (across,) = result.problem, result.solution.shifted, scatter.inputs
        current = self._curves(problem, shifted, fit_pen(look), is_current=True)
        marks.curves += current
        marks.message = marks.message or self._out_of_view_message(current)
        points = content.residual_points
        x, y = across.values[points], scatter.target.values[points]
        marks.residuals = np.array([x, y, scatter.on_fit(shifted, points)])
        marks.down_weighted = content.is_down_weighted(points)
        if content.has_intervals and self.session.view(BANDS, False):
            marks.bands = list(self._bands(result, content.level))
        if len(y := content.forecast_heights):
            marks.forecast = np.array([np.full(len(y), content.forecast_place(0)), y])
        if content.is_guess and (handles := handle_count(problem)):
            low, high = self.box.viewRange()[0]
            low = max(low, 0) if across.logged and not across.is_log else low
            shares = _S_CURVE_SHARES if scatter.target.classes else _HANDLE_SHARES
            x = low + (high - low) * shares[:handles][::-1]
            y = heights(problem, shifted, {across.name: across.value_at(x)})
            marks.handles = np.array([x, scatter.target.place(y)])
        return marks

    def rest_of_row(self, scatter: Scatter, values: NewRow) -> NewRow:
        """A new point joins the group whose line is closest."""
        group, result = scatter.picture.group, self.content and self.content.result
        if not group:
            return {}
        if not result:
            return {group: next(iter(scatter.group_names), "")}
        x, y = values[scatter.inputs[0].name], values[scatter.target.name]
        name, derived = scatter.inputs[0].name, scatter.picture.derived
        at = (
            {name: x}
            if isinstance(x, str)
            else with_derived(result.problem, name, np.array([x]), derived)
        )
        problem, shifted = result.problem, result.solution.shifted
        distances = {
            level: abs(heights(problem, shifted, {**at, group: level})[0] - y)
            for level in problem.terms.levels[group]
        }
        return {group: min(distances, key=distances.__getitem__)}

    def _segments(self, problem: Problem, *, bent: bool) -> Iterator[tuple[int, Floats, Setting]]:
        """Each piece of the fit: its group, its x, and the inputs' values along it."""
        assert self.content is not None
        scatter, known = self.content.scatter, problem.terms.levels
        (across,), group = scatter.inputs, scatter.picture.group
        left, right = self.box.viewRange()[0]
        for index, (first, last) in (scatter.group_ranges if group else {0: (left, right)}).items():
            fixed = {group: scatter.group_names[index]} if group else {}
            if group and fixed[group] not in known[group]:
                continue
            if across.levels:
                for place, level in enumerate(across.levels[:_MOST_BARS]):
                    is_near = max(left - 1, first - 0.5) < place < min(right + 1, last + 0.5)
                    if is_near and level in known[across.name]:
                        x = place + np.array([-1.4, 1.4]) * FAN
                        yield index, x, {across.name: level, **fixed}
                continue
            # A level with a single value of the input gets a short dash.
            margin = (right - left) / 100 * (first == last)
            if (low := max(left, first - margin)) < (high := min(right, last + margin)):
                x = np.linspace(low, high, _CURVE_POINTS if bent else 2)
                if (places := scatter.curve_places) is not None:
                    start, stop = np.searchsorted(places, [low, high])
                    x = spread(
                        places[max(start - (not group), 0) : stop + 1], _MOST_SEASONAL_POINTS
                    )
                along = with_derived(
                    problem, across.name, across.value_at(x), scatter.picture.derived
                )
                yield index, x, {**along, **fixed}

    def _curves(
        self, problem: Problem, shifted: Floats, pen: QPen, *, is_current: bool = False
    ) -> list[Curve]:
        assert self.content is not None
        scatter = self.content.scatter
        bent = any(axis.is_log for axis in (*scatter.inputs, scatter.target))
        bent = (
            bent
            or bool(scatter.picture.derived)
            or not is_straight(problem, scatter.picture.inputs)
        )
        parts: dict[int, list[Floats]] = {}
        for group, x, setting in self._segments(problem, bent=bent):
            y = np.broadcast_to(scatter.target.place(heights(problem, shifted, setting)), x.shape)
            parts.setdefault(group, []).extend([np.array([x, y]), np.full((2, 1), np.nan)])
        curves = []
        for group, pieces in parts.items():
            (x, y), own, name = np.hstack(pieces[:-1]), QPen(pen), ""
            if scatter.picture.group:
                own.setColor(self.look.theme.group(group))
                name = scatter.group_names[group] * (
                    is_current and not self.content.groups_are_named
                )
            curves.append(Curve(x, y, own, name))
        return curves

    def _bands(self, result: Result, level: float) -> Iterator[Band]:
        assert self.content is not None
        scatter, theme = self.content.scatter, self.look.theme
        for group, x, setting in self._segments(result.problem, bent=True):
            intervals = intervals_at(result, values_along(result.problem, setting), level)
            colour = theme.group(group) if scatter.picture.group else theme.fit
            for name, (opacity, _) in _BANDS.items():
                if intervals and (ends := getattr(intervals, name)) is not None:
                    places = np.broadcast_to(scatter.target.place_ends(ends), (2, len(x)))
                    yield Band(name, x, places, translucent(colour, opacity))

    def _out_of_view_message(self, curves: list[Curve]) -> str:
        y = np.concatenate([np.empty(0), *(curve.y for curve in curves)])
        y, (bottom, top) = y[~np.isnan(y)], self.box.viewRange()[1]
        if len(y) and y.min() > top:
            return "↑ The line is above the plot"
        return "↓ The line is below the plot" if len(y) and y.max() < bottom else ""
