"""Two classes over two inputs: their points, the probability as shading, and the boundary."""

import numpy as np

from core.arrays import Floats
from core.model.prediction.intervals import response
from core.model.problem import Problem
from core.present.plots.boundary import zero_contour
from core.present.plots.scatter import Scatter
from core.present.plots.slices import outputs_along
from gui.app.context import Context
from gui.plotting.legend import Entry
from gui.plotting.scales import Scale
from gui.views.fit.content import FitContent
from gui.views.fit.editing import EditablePlot, NewRow
from gui.views.fit.entries import (
    point_entries,
    reference_entries,
)
from gui.views.fit.marks import SHADE_OPACITY, Curve, Marks
from gui.views.fit.pens import exact_pen, fit_pen, truth_pen
from gui.widgets.look import translucent

_GRID = 72


class ClassesPlot(EditablePlot):
    def __init__(self, context: Context) -> None:
        super().__init__(context, "Classes and their boundary")

    def scales_for(self, content: FitContent) -> tuple[Scale, Scale]:
        return content.input_scale(0), content.input_scale(1)

    def entries(self, content: FitContent) -> list[Entry]:
        look, target = self.look, content.scatter.target
        entries = point_entries(content, look)
        if content.result:
            tip = f"Where {target.title()} is 0.5."
            entries.append(Entry(f"boundary of the {content.fit_noun}", fit_pen(look), tip))
        entries += reference_entries(content, look)
        if content.result and not content.is_guess:
            tip = "The stronger the shade, the more probable its class."
            entries += [
                Entry(f"{name} is likely", translucent(look.theme.group(i), SHADE_OPACITY), tip)
                for i, name in enumerate(target.classes)
            ]
        return entries + self.density_entries()

    def current_marks(self, content: FitContent) -> Marks:
        marks, problem = super().current_marks(content), content.scatter.problem
        x, y = (np.linspace(low, high, _GRID) for low, high in self.box.viewRange())
        if problem and content.exact is not None:
            across, up = zero_contour(x, y, self._outputs(problem, content.exact, x, y))
            marks.curves.append(Curve(across, up, exact_pen(self.look)))
        if truth := content.truth:
            across, up = zero_contour(x, y, truth.at(content.scatter.grid(x, y)) - 0.5)
            marks.curves.append(Curve(across, up, truth_pen(self.look)))
        if result := content.result:
            outputs = self._outputs(result.problem, result.solution.shifted, x, y)
            across, up = zero_contour(x, y, outputs)
            marks.curves.append(Curve(across, up, fit_pen(self.look)))
            marks.probabilities = response(result.problem, outputs)
            if not len(across):
                marks.message = f"The {content.fit_noun} has no boundary in view"
        if content.forecast:
            marks.forecast = np.array([[content.forecast_place(0)], [content.forecast_place(1)]])
        return marks

    def rest_of_row(self, scatter: Scatter, values: NewRow) -> NewRow:
        """A new point has the class of the point nearest to it."""
        places = [axis.place(np.array(values[axis.name])) for axis in scatter.inputs]
        offsets = self.cloud.centres(scatter.sample) - self.cloud.pixels(*places)
        return {scatter.target.name: scatter.actual[scatter.sample[np.hypot(*offsets.T).argmin()]]}

    def _outputs(self, problem: Problem, shifted: Floats, x: Floats, y: Floats) -> Floats:
        assert self.content is not None
        return outputs_along(problem, shifted, self.content.scatter.grid(x, y))
