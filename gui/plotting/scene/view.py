"""The canvas that shows a 3-D scene, with mouse and keyboard control of the camera."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QWheelEvent

from core.arrays import Floats, Mask
from gui.plotting.canvas import Canvas
from gui.plotting.painting import Layer, clip_segments, draw_segments
from gui.plotting.scales import Scale
from gui.plotting.scene.box import Box
from gui.plotting.scene.camera import Camera
from gui.plotting.scene.items import Dots, Lines, Surface
from gui.plotting.scene.mesh import CUBE_BOUND, Mesh
from gui.widgets.look import Look

_DEGREES_PER_PIXEL = 0.45
# The change of azimuth and elevation, and the zoom factor.
_KEYS: dict[int, tuple[float, float, float]] = {
    Qt.Key.Key_Left: (6, 0, 1),
    Qt.Key.Key_Right: (-6, 0, 1),
    Qt.Key.Key_Up: (0, -6, 1),
    Qt.Key.Key_Down: (0, 6, 1),
    Qt.Key.Key_Plus: (0, 0, 1.15),
    Qt.Key.Key_Equal: (0, 0, 1.15),
    Qt.Key.Key_Minus: (0, 0, 1 / 1.15),
}
# A partly occluded segment is subdivided, and each piece is tested separately.
_PIECE_LENGTH = 0.05
_MAX_PIECES = 1500


class Scene(Canvas):
    """Call `set_scales` and `display`. On each side of the surface, items are painted in order."""

    # The user rotated, zoomed or reset the camera.
    camera_changed = Signal()

    def __init__(self, look: Look, name: str, home: Camera | None = None) -> None:
        super().__init__(look, name)
        self.home = self.camera = home or Camera()
        self.scales: tuple[Scale, ...] = (Scale("", 0, 1),) * 3
        self.surface: Surface | None = None
        self.scene_items: Sequence[Dots | Lines] = ()
        self._mesh: Mesh | None = None
        self._cached_axes: tuple[object, Box] | None = None
        self._drag_position: QPointF | None = None
        self._layer = _SceneLayer(self)
        self.box.setMouseEnabled(False, False)
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self.setAccessibleDescription("Drag or use the arrow keys to rotate; + and − zoom.")
        self.restyle()

    def restyle(self) -> None:
        self.setBackground(self.look.theme.card)
        self.set_margins(0, 0, 0, 0)
        for side in self.axes:
            self.getPlotItem().hideAxis(side)

    def _show_titles(self) -> None:
        """The 3-D box draws its own axis labels."""

    def set_scales(self, x: Scale, y: Scale, z: Scale) -> None:
        if (x, y, z) != self.scales:
            self.scales, self._mesh = (x, y, z), None
            self._layer.update()

    def display(self, surface: Surface | None, items: Sequence[Dots | Lines] = ()) -> None:
        if surface is not self.surface:
            self._mesh = None
        self.surface, self.scene_items = surface, items
        self._layer.update()

    def set_camera(self, camera: Camera) -> None:
        self.camera = camera
        self._layer.update()

    def reset_view(self) -> None:
        self._move(self.home)

    @property
    def axes_box(self) -> Box:
        area = QRectF(self.box.rect())
        key = (self.scales, self.camera, self.look.zoom, area)
        if self._cached_axes is None or self._cached_axes[0] != key:
            self._cached_axes = key, Box(self.scales, self.camera, self.look, area)
        return self._cached_axes[1]

    def project(self, points: Floats) -> Floats:
        """Map data points to widget coordinates."""
        origin = self.box.scenePos()
        return np.add(self.axes_box.project(self._to_cube(points)), (origin.x(), origin.y()))

    def hidden(self, points: Floats) -> Mask:
        """Which points lie behind the surface."""
        return self._behind(self._to_cube(points))

    def paint_scene(self, painter: QPainter) -> None:
        axes_box, mesh = self.axes_box, self._current_mesh()
        self._layer.draw_cached(painter, axes_box, axes_box.draw_panes)
        items = [
            each
            for each in self.scene_items
            if len(each.points if isinstance(each, Dots) else each.starts)
        ]
        parts = [self._split(item) for item in items]
        for behind in (True, False):
            for item, (coordinates, hidden) in zip(items, parts, strict=True):
                shown = axes_box.project(coordinates[hidden == behind])
                if isinstance(item, Dots):
                    item.marker.draw(painter, shown)
                else:
                    draw_segments(painter, item.pen, shown[:, 0], shown[:, 1])
            if behind and mesh:
                mesh.draw(painter, self.look, axes_box.project)
        axes_box.draw_labels(painter)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._drag_position = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drag_position is not None:
            shift = (event.position() - self._drag_position) * _DEGREES_PER_PIXEL
            self._drag_position = event.position()
            self._move(self.camera.moved(-shift.x(), shift.y()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._drag_position = None

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._move(self.camera.moved(zoom=1.001 ** event.angleDelta().y()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _KEYS:
            self._move(self.camera.moved(*_KEYS[event.key()]))
        elif event.key() == Qt.Key.Key_Home:
            self.reset_view()
        else:
            event.ignore()

    def _move(self, camera: Camera) -> None:
        self.set_camera(camera)
        self.camera_changed.emit()

    def _to_cube(self, points: Floats) -> Floats:
        low, high = np.array([(scale.low, scale.high) for scale in self.scales]).T
        with np.errstate(all="ignore"):
            return np.asarray(np.clip(2 * (points - low) / (high - low) - 1, -1e9, 1e9))

    def _current_mesh(self) -> Mesh | None:
        if self._mesh is None and (surface := self.surface):
            x, y = np.meshgrid(surface.x, surface.y, indexing="ij")
            self._mesh = Mesh(surface, self._to_cube(np.stack([x, y, surface.z], axis=-1)))
        return self._mesh

    def _behind(self, coordinates: Floats) -> Mask:
        mesh = self._current_mesh()
        return (
            mesh.hides(coordinates, self.axes_box.project)
            if mesh
            else np.zeros(len(coordinates), bool)
        )

    def _split(self, item: Dots | Lines) -> tuple[Floats, Mask]:
        """An item's points or segments inside the cube, and which are behind the surface."""
        if isinstance(item, Dots):
            coordinates = self._to_cube(item.points)
            coordinates = coordinates[(np.abs(coordinates) <= CUBE_BOUND).all(axis=1)]
            coordinates = coordinates[np.argsort(self.axes_box.project.closeness(coordinates))]
            return coordinates, self._behind(coordinates)
        starts, ends = self._to_cube(item.starts), self._to_cube(item.ends)
        starts, ends = clip_segments(starts, ends, -CUBE_BOUND, CUBE_BOUND)
        delta = ends - starts
        first, middle, last = (
            self._behind(starts + fraction * delta) for fraction in (0.02, 0.5, 0.98)
        )
        if (mixed := (first != middle) | (middle != last)).any():
            starts, ends = _subdivide(starts, ends, mixed)
            middle = self._behind((starts + ends) / 2)
        return np.stack([starts, ends], axis=1), middle


def _subdivide(starts: Floats, ends: Floats, mask: Mask) -> tuple[Floats, Floats]:
    lengths = np.linalg.norm(ends - starts, axis=1) * mask
    pieces = 1 + (lengths / max(_PIECE_LENGTH, lengths.sum() / _MAX_PIECES)).astype(np.intp)
    owner = np.repeat(np.arange(len(starts)), pieces)
    order = np.arange(len(owner)) - (np.cumsum(pieces) - pieces)[owner]
    step = ((ends - starts) / pieces[:, None])[owner]
    firsts = starts[owner] + order[:, None] * step
    return firsts, firsts + step


class _SceneLayer(Layer):
    def __init__(self, scene: Scene) -> None:
        super().__init__(scene)
        self._owner = scene

    def draw(self, painter: QPainter) -> None:
        self._owner.paint_scene(painter)
