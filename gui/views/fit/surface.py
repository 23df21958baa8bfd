"""The target over two inputs: points in a box, and the fitted plane or curved surface."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent

from core.arrays import Floats, Indices
from core.model.design.rows import RowState
from core.model.problem import Problem
from core.present.plots.dimensions import Dimension
from core.present.plots.slices import heights, is_straight
from gui.app.context import Context
from gui.plotting.legend import Entry
from gui.plotting.painting import Marker, Shape, nearest, stroke
from gui.plotting.rows import (
    DRAWN_STATES,
    Picker,
    group_marker,
    highlight_marker,
    hollow_marker,
    outlier_marker,
    point_radius,
    row_marker,
    selection_marker,
    spread,
    step_selection,
)
from gui.plotting.scales import Scale
from gui.plotting.scene import Camera, Dots, Lines, Scene, Surface
from gui.views.fit.content import FitContent
from gui.views.fit.entries import (
    fit_entries,
    point_entries,
    sample_entries,
)
from gui.views.fit.keys import CAMERA_KEY
from gui.views.fit.loss_shape import LossShapeInset
from gui.views.fit.pens import exact_pen, forecast_marker, least_squares_pen, truth_pen
from gui.views.fit.row_actions import RowActions

_CURVED_GRID = 19


class SurfacePlot(Scene):
    # Emitted when `is_moved` changes, as by the 2-D plots.
    changed = Signal()
    keys = (
        "The arrows rotate the plot, + and − zoom, and Home resets the view. Shift+Left and "
        "Shift+Right select a point; Delete removes it and X excludes it. F2 edits the title and "
        "the axes."
    )

    def __init__(self, context: Context) -> None:
        super().__init__(context.look, "Fitted surface")
        self.session = context.session
        self.content: FitContent | None = None
        # The points that are drawn.
        self.points: Indices = np.arange(0)
        self.hollow: Indices = np.arange(0)
        self.inset = LossShapeInset(self)
        Picker(self.viewport(), self.session, self.row_at, self._tip_at)
        self.row_actions = RowActions(self, context, self.row_at)
        self.session.selection_changed.connect(self._arrange)
        self.session.view_changed.connect(self._recall_camera)
        self.camera_changed.connect(self._remember_camera)

    @property
    def is_moved(self) -> bool:
        return self.camera != self.home

    def hint(self, content: FitContent) -> str:
        return "Drag to rotate · Scroll to zoom · Click a point to find its row"

    def entries(self, content: FitContent) -> list[Entry]:
        look = self.look
        return (
            fit_entries(content, look)
            + point_entries(content, look, self.hollow)
            + sample_entries(content, look)
        )

    def present(self, content: FitContent) -> None:
        before, self.content, problem = self.content, content, content.scatter.problem
        x, y = content.input_scale(0), content.input_scale(1)
        self.set_scales(x, y, self.scales[2])
        best = self._grid(problem, problem.minimum.shifted)[2] if problem else np.zeros(0)
        self.set_scales(x, y, content.target_scale(best.ravel().tolist()))
        # Only when the axes change: the camera must not move during edits and runs.
        if before is None or _axes(before) != _axes(content):
            self.home = self._home_for(best)
        self.inset.display(content.loss_shape)
        self._recall_camera()
        self._arrange()

    def _home_for(self, best: Floats) -> Camera:
        # On a log axis, or after an overflow, parts of the surface have no place.
        if not (best.size and np.isfinite(best).all()):
            return Camera()
        rises = np.array([np.mean(best[-1] - best[0]), np.mean(best[:, -1] - best[:, 0])])
        return Camera().facing(rises / (self.scales[2].high - self.scales[2].low))

    def axis_areas(self) -> dict[int, QRectF]:
        """Where the label of each axis is."""
        titles = (label.area for label in self.axes_box.labels if label.is_title)
        return dict(zip((2, 0, 1), titles, strict=True)) if self.content else {}

    def axis(self, index: int) -> tuple[Dimension, Scale]:
        """The column along an axis, and the range in view."""
        assert self.content is not None
        return self.content.dimensions[index], self.scales[index]

    def places(self, points: Indices) -> Floats:
        assert self.content is not None
        scatter = self.content.scatter
        return np.column_stack([axis.values[points] for axis in (*scatter.inputs, scatter.target)])

    def row_at(self, place: QPointF) -> int | None:
        point = self._point_at(place)
        if point is None or self.content is None or self.content.scatter.rows[point] < 0:
            return None
        return point

    def keyPressEvent(self, event: QKeyEvent) -> None:
        way = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(Qt.Key(event.key()))
        if way and self.content and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            step_selection(self.session, self.content.scatter.drawn(self.points)[::way])
        else:
            super().keyPressEvent(event)

    def forget(self) -> None:
        self.content = None
        self.display(None)

    def _recall_camera(self) -> None:
        camera = Camera.remembered(self.session.view(CAMERA_KEY, []), self.home)
        if camera != self.camera:
            self.set_camera(camera)
            self.changed.emit()

    def _remember_camera(self) -> None:
        self.session.set_view(CAMERA_KEY, self.camera.as_list())
        self.changed.emit()

    def _point_at(self, place: QPointF) -> int | None:
        if self.content is None:
            return None
        reach = point_radius(self.look, len(self.points)) + self.look.px(4)
        found = nearest(self.project(self.places(self.points)), place, reach)
        return None if found is None else int(self.points[found])

    def _tip_at(self, place: QPointF) -> str:
        point = self._point_at(place)
        return self.content.describe(point) if self.content and point is not None else ""

    def _grid(self, problem: Problem, shifted: Floats) -> tuple[Floats, Floats, Floats]:
        assert self.content is not None
        axes, target = self.content.scatter.inputs, self.content.scatter.target
        is_flat = is_straight(problem, tuple(axis.name for axis in axes))
        count = 2 if is_flat and not any(axis.is_log for axis in (*axes, target)) else _CURVED_GRID
        # The margin around the data may reach where a logarithm does not exist.
        x, y = (
            np.linspace(axis.low if axis.logged else scale.low, scale.high, count)
            for axis, scale in zip(axes, self.scales, strict=False)
        )
        return x, y, target.place(heights(problem, shifted, self.content.scatter.grid(x, y)))

    def _arrange(self) -> None:
        if (content := self.content) is None:
            return
        look, scatter, result = self.look, content.scatter, content.result
        chosen, batch = scatter.drawn(spread(self.session.selection)), content.batch
        self.points = points = scatter.sample_with(np.append(chosen, batch))
        crowd, surface = len(scatter.sample), None
        things: list[Dots | Lines] = []
        for other, pen in (
            (content.least_squares, least_squares_pen(look)),
            (content.exact, exact_pen(look)),
        ):
            if scatter.problem and other is not None:
                things.append(Lines.through(_outline(*self._grid(scatter.problem, other)), pen))
        if truth := content.truth:
            x, y = (np.linspace(scale.low, scale.high, _CURVED_GRID) for scale in self.scales[:2])
            z = scatter.target.place(truth.at({**content.held_means, **scatter.grid(x, y)}))
            things.append(Lines.through(_outline(x, y, z), truth_pen(look)))
        if result:
            shifted = result.solution.shifted
            surface = Surface(*self._grid(result.problem, shifted), look.theme.fit, 0.26)
            tops = self.places(content.residual_points)
            feet = np.column_stack([tops[:, :2], scatter.on_fit(shifted, content.residual_points)])
            width = 1.5 if crowd < 100 else 1
            things.append(Lines(tops, feet, stroke(look, look.theme.residual, width)))
            if len(feet) <= 100:
                things.append(Dots(feet, Marker(Shape.DISC, look.theme.fit, look.px(2))))
        stands_out = np.isin(points, scatter.outliers) & (
            scatter.states[points] == RowState.TRAINING
        )
        things.append(Dots(self.places(points[stands_out]), outlier_marker(look, crowd)))
        for state in DRAWN_STATES:
            alike = points[(scatter.states[points] == state) & ~stands_out]
            if scatter.groups is None or state is not RowState.TRAINING:
                things.append(Dots(self.places(alike), row_marker(look, state, crowd)))
                continue
            for group in range(len(scatter.group_names)):
                places = self.places(alike[scatter.groups[alike] == group])
                things.append(Dots(places, group_marker(look, group, crowd)))
        self.hollow = points[content.is_down_weighted(points)]
        things.append(Dots(self.places(self.hollow), hollow_marker(look, crowd)))
        things.append(Dots(self.places(batch), highlight_marker(look, crowd)))
        if scatter.groups is None:
            things.append(Dots(self.places(batch), row_marker(look, RowState.TRAINING, crowd)))
        things.append(Dots(self.places(chosen), selection_marker(look, crowd)))
        self.display(surface, things + self._forecast(content))

    def _forecast(self, content: FitContent) -> list[Dots | Lines]:
        if content.forecast is None:
            return []
        look, place = self.look, (content.forecast_place(0), content.forecast_place(1))
        places = np.array([(*place, z) for z in content.forecast_heights])
        return [
            Lines.through(places[1:], stroke(look, look.theme.text, 2)),
            Dots(places[:1], forecast_marker(look)),
        ]


def _axes(content: FitContent) -> tuple[object, ...]:
    scatter = content.scatter
    return scatter.picture.inputs, scatter.target.name, scatter.problem is None


def _outline(x: Floats, y: Floats, z: Floats) -> Floats:
    grid = np.stack([*np.meshgrid(x, y, indexing="ij"), z], axis=-1)
    return np.vstack([grid[:, 0], grid[-1, 1:], grid[-2::-1, -1], grid[0, -2::-1]])
