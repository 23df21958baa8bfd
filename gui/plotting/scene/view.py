"""The canvas that shows a scene, and the mouse and keys that turn it."""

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
from gui.plotting.scene.mesh import WALL, Mesh
from gui.plotting.scene.things import Dots, Lines, Surface
from gui.widgets.look import Look

_DEGREES_PER_PIXEL = 0.45
# Turn, tilt and zoom.
_KEYS: dict[int, tuple[float, float, float]] = {
    Qt.Key.Key_Left: (6, 0, 1),
    Qt.Key.Key_Right: (-6, 0, 1),
    Qt.Key.Key_Up: (0, -6, 1),
    Qt.Key.Key_Down: (0, 6, 1),
    Qt.Key.Key_Plus: (0, 0, 1.15),
    Qt.Key.Key_Equal: (0, 0, 1.15),
    Qt.Key.Key_Minus: (0, 0, 1 / 1.15),
}
# A line that is only partly behind the surface is judged in pieces.
_PIECE_LENGTH = 0.05
_MOST_PIECES = 1500


class Scene(Canvas):
    """Call `set_scales` and `display`. Later things paint over earlier ones on their side."""

    # The user turned, zoomed or reset the camera.
    camera_changed = Signal()

    def __init__(self, look: Look, name: str, home: Camera | None = None) -> None:
        super().__init__(look, name)
        self.home = self.camera = home or Camera()
        self.scales: tuple[Scale, ...] = (Scale("", 0, 1),) * 3
        self.surface: Surface | None = None
        self.things: Sequence[Dots | Lines] = ()
        self._mesh: Mesh | None = None
        self._frame: tuple[object, Box] | None = None
        self._held_at: QPointF | None = None
        self._layer = _Picture(self)
        self.box.setMouseEnabled(False, False)
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self.setAccessibleDescription("Drag or use the arrow keys to turn; + and − zoom.")
        self.restyle()

    def restyle(self) -> None:
        self.setBackground(self.look.theme.card)
        self.set_margins(0, 0, 0, 0)
        for side in self.axes:
            self.getPlotItem().hideAxis(side)

    def _show_titles(self) -> None:
        """The box writes its own."""

    def set_scales(self, x: Scale, y: Scale, z: Scale) -> None:
        if (x, y, z) != self.scales:
            self.scales, self._mesh = (x, y, z), None
            self._layer.update()

    def display(self, surface: Surface | None, things: Sequence[Dots | Lines] = ()) -> None:
        if surface is not self.surface:
            self._mesh = None
        self.surface, self.things = surface, things
        self._layer.update()

    def set_camera(self, camera: Camera) -> None:
        self.camera = camera
        self._layer.update()

    def go_home(self) -> None:
        self._move(self.home)

    @property
    def snapshot(self) -> Box:
        area = QRectF(self.box.rect())
        key = (self.scales, self.camera, self.look.zoom, area)
        if self._frame is None or self._frame[0] != key:
            self._frame = key, Box(self.scales, self.camera, self.look, area)
        return self._frame[1]

    def project(self, points: Floats) -> Floats:
        """Where points appear, in the widget's coordinates."""
        origin = self.box.scenePos()
        return np.add(self.snapshot.project(self._in_cube(points)), (origin.x(), origin.y()))

    def hidden(self, points: Floats) -> Mask:
        """Which points lie behind the surface."""
        return self._behind(self._in_cube(points))

    def paint_scene(self, painter: QPainter) -> None:
        snapshot, mesh = self.snapshot, self._current_mesh()
        self._layer.draw_steady(painter, snapshot, snapshot.draw_walls)
        things = [
            each
            for each in self.things
            if len(each.points if isinstance(each, Dots) else each.starts)
        ]
        parts = [self._split(thing) for thing in things]
        for behind in (True, False):
            for thing, (places, hidden) in zip(things, parts, strict=True):
                shown = snapshot.project(places[hidden == behind])
                if isinstance(thing, Dots):
                    thing.marker.draw(painter, shown)
                else:
                    draw_segments(painter, thing.pen, shown[:, 0], shown[:, 1])
            if behind and mesh:
                mesh.draw(painter, self.look, snapshot.project)
        snapshot.draw_labels(painter)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._held_at = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._held_at is not None:
            shift = (event.position() - self._held_at) * _DEGREES_PER_PIXEL
            self._held_at = event.position()
            self._move(self.camera.moved(-shift.x(), shift.y()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._held_at = None

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._move(self.camera.moved(zoom=1.001 ** event.angleDelta().y()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _KEYS:
            self._move(self.camera.moved(*_KEYS[event.key()]))
        elif event.key() == Qt.Key.Key_Home:
            self.go_home()
        else:
            event.ignore()

    def _move(self, camera: Camera) -> None:
        self.set_camera(camera)
        self.camera_changed.emit()

    def _in_cube(self, points: Floats) -> Floats:
        low, high = np.array([(scale.low, scale.high) for scale in self.scales]).T
        with np.errstate(all="ignore"):
            return np.asarray(np.clip(2 * (points - low) / (high - low) - 1, -1e9, 1e9))

    def _current_mesh(self) -> Mesh | None:
        if self._mesh is None and (surface := self.surface):
            x, y = np.meshgrid(surface.x, surface.y, indexing="ij")
            self._mesh = Mesh(surface, self._in_cube(np.stack([x, y, surface.z], axis=-1)))
        return self._mesh

    def _behind(self, places: Floats) -> Mask:
        mesh = self._current_mesh()
        return mesh.hides(places, self.snapshot.project) if mesh else np.zeros(len(places), bool)

    def _split(self, thing: Dots | Lines) -> tuple[Floats, Mask]:
        """A thing's points or segments inside the cube, and which are behind the surface."""
        if isinstance(thing, Dots):
            places = self._in_cube(thing.points)
            places = places[(np.abs(places) <= WALL).all(axis=1)]
            places = places[np.argsort(self.snapshot.project.nearness(places))]
            return places, self._behind(places)
        starts, ends = self._in_cube(thing.starts), self._in_cube(thing.ends)
        starts, ends = clip_segments(starts, ends, -WALL, WALL)
        run = ends - starts
        first, middle, last = (self._behind(starts + share * run) for share in (0.02, 0.5, 0.98))
        if (mixed := (first != middle) | (middle != last)).any():
            starts, ends = _in_pieces(starts, ends, mixed)
            middle = self._behind((starts + ends) / 2)
        return np.stack([starts, ends], axis=1), middle


def _in_pieces(starts: Floats, ends: Floats, wanted: Mask) -> tuple[Floats, Floats]:
    lengths = np.linalg.norm(ends - starts, axis=1) * wanted
    pieces = 1 + (lengths / max(_PIECE_LENGTH, lengths.sum() / _MOST_PIECES)).astype(np.intp)
    owner = np.repeat(np.arange(len(starts)), pieces)
    order = np.arange(len(owner)) - (np.cumsum(pieces) - pieces)[owner]
    step = ((ends - starts) / pieces[:, None])[owner]
    firsts = starts[owner] + order[:, None] * step
    return firsts, firsts + step


class _Picture(Layer):
    def __init__(self, scene: Scene) -> None:
        super().__init__(scene)
        self._owner = scene

    def draw(self, painter: QPainter) -> None:
        self._owner.paint_scene(painter)
