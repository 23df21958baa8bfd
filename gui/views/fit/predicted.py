"""The picture of a fit with any number of inputs.

For a numeric target, predicted against actual. For a yes/no one, each row's class against its
log-odds z, with the S-curve σ(z).
"""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QRectF

from core.arrays import Floats, Indices
from core.model.prediction.intervals import response
from core.present.plots.dimensions import Dimension
from gui.app.context import Context
from gui.plotting.legend import Entry
from gui.plotting.painting import stroke
from gui.plotting.rows import OUTLIER_GROUP, spread
from gui.plotting.scales import Scale
from gui.views.fit.axes import scale_of
from gui.views.fit.content import FitContent
from gui.views.fit.entries import (
    point_entries,
    sample_entries,
)
from gui.views.fit.flat import KEYS, FlatPlot
from gui.views.fit.marks import Curve, Marks
from gui.views.fit.pens import fit_pen

_CURVE_POINTS = 180
# The log-odds in view: at least those that show the S, and at most those short of certainty.
_LEAST_REACH, _MOST_REACH = 4.0, 40.0


class PredictedPlot(FlatPlot):
    keys = KEYS

    def __init__(self, context: Context) -> None:
        super().__init__(context, "Predicted against actual")
        self.session.selection_changed.connect(self._place_points)

    def hint(self, content: FitContent) -> str:
        aim = "The closer to the diagonal"
        if content.scatter.target.classes:
            aim = "The further apart the classes are"
        return f"{aim}, the better · Click a point to find its row"

    def axis_areas(self) -> dict[int, QRectF]:
        areas = super().axis_areas()
        # The log-odds are not a column.
        return {1: areas[1]} if self.content and self.content.scatter.target.classes else areas

    def present(self, content: FitContent) -> None:
        self.content = content
        self._place_points()
        self.cloud.set_highlight(content.batch)
        scale = content.target_scale()
        if content.scatter.target.classes:
            self.set_home(self._log_odds_scale(content), scale)
        else:
            titles = (f"{word} {scale.title}" for word in ("Actual", "Predicted"))
            self.set_home(*(replace(scale, title=title) for title in titles))
        self.redraw()

    def entries(self, content: FitContent) -> list[Entry]:
        look = self.look
        tip = "A point on this line is predicted exactly."
        line = Entry("perfect prediction", stroke(look, look.theme.muted, 1.5), tip)
        if content.scatter.target.classes:
            tip = "The probability that the model gives a row with these log-odds."
            line = Entry("σ(z)", fit_pen(look), tip)
        points = point_entries(content, look, self.cloud.hollow)
        return [line, *points, *sample_entries(content, look)]

    def current_marks(self, content: FitContent) -> Marks:
        scatter, result = content.scatter, content.result
        (left, right), (bottom, top) = self.box.viewRange()
        marks, ends = Marks(residual_style=content.residual_style), np.array([left, right])
        if scatter.problem and scatter.target.classes:
            z = np.linspace(left, right, _CURVE_POINTS)
            marks.curves = [Curve(z, response(scatter.problem, z), fit_pen(self.look))]
        else:
            marks.curves = [Curve(ends, ends, stroke(self.look, self.look.theme.muted, 1.5))]
        if result is None:
            marks.message = "The predictions are hidden" if content.snapshot.result else ""
            return marks
        x, y = self._places(content, content.residual_points)
        anchors = response(result.problem, x) if scatter.target.classes else x
        marks.residuals, marks.down_weighted = (
            np.array([x, y, anchors]),
            content.is_down_weighted(content.residual_points),
        )
        xs, ys = self.cloud.xs, self.cloud.ys
        if not ((xs >= left) & (xs <= right) & (ys >= bottom) & (ys <= top)).any():
            marks.message = "The predictions lie outside the plot"
        if typed := content.forecast:
            places = content.forecast_heights
            steady = np.full(len(places), typed.output if scatter.target.classes else places[0])
            marks.forecast = np.array(
                [steady, places] if scatter.target.classes else [places, steady]
            )
        return marks

    def _log_odds_scale(self, content: FitContent) -> Scale:
        """It suits the best fit, so that it keeps still while the points move."""
        scatter = content.scatter
        assert scatter.problem is not None
        best = scatter.outputs(scatter.problem.minimum.shifted, scatter.sample)
        low, high = np.clip([np.nanmin(best), np.nanmax(best)], -_MOST_REACH, _MOST_REACH)
        name = f"z, the log-odds of {scatter.target.classes[1]} predicted from the inputs"
        return scale_of(Dimension(name, best, min(low, -_LEAST_REACH), max(high, _LEAST_REACH)))

    def _places(self, content: FitContent, points: Indices) -> tuple[Floats, Floats]:
        scatter, result = content.scatter, content.result
        if result is None:
            return np.empty(0), np.empty(0)
        actual, shifted = scatter.target.values[points], result.solution.shifted
        if scatter.target.classes:
            # Rows beyond the axis, which the model is certain of, stand at its ends.
            return scatter.outputs(shifted, points).clip(-_MOST_REACH, _MOST_REACH), actual
        return actual, scatter.on_fit(shifted, points)

    def _place_points(self) -> None:
        if (content := self.content) is None:
            return
        scatter = content.scatter
        wanted = scatter.drawn(np.append(spread(self.session.selection), content.batch))
        points = scatter.sample_with(wanted) if content.result else np.arange(0)
        groups = None if scatter.groups is None else scatter.groups[points]
        if len(scatter.outliers):
            own = 0 if groups is None else groups
            groups = np.where(np.isin(points, scatter.outliers), OUTLIER_GROUP, own)
        x, y = self._places(content, points)
        self.cloud.set_points(x, y, scatter.rows[points], scatter.states[points], groups)
        self.cloud.set_hollow(np.flatnonzero(content.is_down_weighted(points)))
        self.cloud.describe = lambda position: content.describe(points[position])
