"""Predicted against actual: the picture of a fit with any number of inputs."""

from dataclasses import replace

import numpy as np

from gui.app.context import Context
from gui.plotting.legend import Entry
from gui.plotting.painting import stroke
from gui.plotting.rows import OUTLIER_GROUP, spread
from gui.views.fit.flat import KEYS, FlatPlot
from gui.views.fit.marks import Curve, Marks
from gui.views.fit.showing import FitDisplay


class PredictedPlot(FlatPlot):
    keys = KEYS

    def __init__(self, context: Context) -> None:
        super().__init__(context, "Predicted against actual")
        self.session.selection_changed.connect(self._place_points)

    def hint(self, showing: FitDisplay) -> str:
        return "The closer to the diagonal, the better · Click a point to find its row"

    def present(self, showing: FitDisplay) -> None:
        self.showing = showing
        self._place_points()
        self.cloud.set_highlight(showing.batch)
        scale = showing.target_scale()
        self.set_home(
            *(replace(scale, title=f"{s} {scale.title}") for s in ("Actual", "Predicted"))
        )
        self.redraw()

    def entries(self, showing: FitDisplay) -> list[Entry]:
        tip = "A point on this line is predicted exactly."
        perfect = Entry("perfect prediction", stroke(self.look, self.look.theme.muted, 1.5), tip)
        return [perfect, *showing.point_entries(self.look), *showing.sample_entries(self.look)]

    def current_marks(self, showing: FitDisplay) -> Marks:
        scatter, ends = showing.scatter, np.array(self.box.viewRange()[0])
        diagonal = Curve(ends, ends, stroke(self.look, self.look.theme.muted, 1.5))
        marks = Marks([diagonal], residual_style=showing.residual_style)
        if showing.result is None:
            marks.message = "The predictions are hidden" if showing.snapshot.result else ""
            return marks
        points = showing.pulling
        actual = scatter.target.values[points]
        predicted = scatter.fitted(showing.result.solution.shifted, points)
        marks.residuals = np.array([actual, predicted, actual])
        bottom, top = self.box.viewRange()[1]
        if not ((self.cloud.ys >= bottom) & (self.cloud.ys <= top)).any():
            marks.message = "The predictions lie outside the plot"
        if typed := showing.forecast:
            x = np.append(typed.value, () if typed.interval is None else typed.interval)
            marks.forecast = np.array([x, np.full(len(x), typed.value)])
        return marks

    def _place_points(self) -> None:
        if (showing := self.showing) is None:
            return
        scatter, result = showing.scatter, showing.result
        wanted = scatter.drawn(np.append(spread(self.session.selection), showing.batch))
        points = scatter.sample_with(wanted) if result else np.arange(0)
        predicted = scatter.fitted(result.solution.shifted, points) if result else np.empty(0)
        actual = scatter.target.values[points]
        shapes = (
            OUTLIER_GROUP * np.isin(points, scatter.outliers) if len(scatter.outliers) else None
        )
        self.cloud.set_points(
            actual, predicted, scatter.rows[points], scatter.states[points], shapes
        )
        self.cloud.describe = lambda position: showing.describe(points[position])
