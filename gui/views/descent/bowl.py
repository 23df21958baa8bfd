"""The loss landscape as a bowl that can be turned."""

import numpy as np

from core.arrays import Floats, Mask
from core.present.plots.landscape import Landscape
from core.solvers.remarks import minimised_name
from gui.plotting.painting import Marker, Shape, stroke
from gui.plotting.scales import Scale
from gui.plotting.scene import Camera, Dots, Lines, Scene, Surface
from gui.views.descent.contours import constraint_pen
from gui.views.descent.curves import moves
from gui.views.descent.terrain import LandscapeRuns
from gui.widgets.look import Look

_GRID = 21
_MOST_DOTS = 40


class BowlPlot(Scene):
    def __init__(self, look: Look) -> None:
        super().__init__(look, "Loss bowl", Camera(-25, 38))
        self._made_for: tuple[object, ...] = ()

    def show_terrain(self, terrain: LandscapeRuns) -> None:
        look, theme, landscape = self.look, self.look.theme, terrain.landscape
        # Centred on the minimum, so that the bowl has a rim on every side.
        half = 1.08 * float(np.abs(terrain.starts() - landscape.minimum).max()) or 1.0
        surface = self.surface
        if self._made_for != (subject := (landscape, half, theme.name)):
            self._made_for, surface = subject, self._surface(landscape, half)
        lift = 0.012 * (self.scales[2].high - self.scales[2].low)

        def on_surface(points: Floats) -> Floats:
            heights = landscape.floor + lift + landscape.excess(points)
            return np.column_stack([points * landscape.units, heights])

        star = Marker(Shape.STAR, theme.exact, look.px(9))
        things: list[Dots | Lines] = []
        if landscape.has_minimum:
            things.append(Dots(on_surface(landscape.minimum[None]), star))
        corners = landscape.minimum + half * np.array([[-1], [1]])
        if (edge := landscape.constraint(corners)) is not None:
            on_floor = np.column_stack([edge * landscape.units, np.zeros(len(edge))])
            things.append(Lines.through(on_floor, constraint_pen(look)))
        for index, path in enumerate(terrain.paths):
            is_own = path is terrain.path
            colour, width = (theme.fit, 2.2) if is_own else (theme.comparison(index), 1.6)
            points = on_surface(moves(path, half / 150, 300))
            step = Marker(Shape.DISC, colour, 2.4 * look.zoom)
            things += [
                Lines.through(points, stroke(look, colour, width)),
                Dots(points[: _MOST_DOTS if is_own else 1], step),
                Dots(points[-1:], Marker(Shape.DISC, colour, look.px(2.2 * width), theme.card)),
            ]
        self.display(surface, things)

    def _behind(self, places: Floats) -> Mask:
        """The paths are never dimmed by the surface in front of them."""
        return np.zeros(len(places), bool)

    def _surface(self, landscape: Landscape, half: float) -> Surface:
        x, y = landscape.minimum[:, None] + np.linspace(-half, half, _GRID)
        z = landscape.floor + landscape.excess(np.stack(np.meshgrid(x, y, indexing="ij"), axis=-1))
        x, y = landscape.units[:, None] * (x, y)
        across, along = landscape.short_titles
        self.set_scales(
            Scale(across, x[0], x[-1]),
            Scale(along, y[0], y[-1]),
            Scale(minimised_name(landscape.objective, brief=True), 0, float(z.max()) or 1),
        )
        return Surface(x, y, z, self.look.theme.data, opacity=0.14, strips=10, outline_width=1.2)
