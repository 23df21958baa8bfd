"""The loss landscape from above: contours, paths, the downhill arrow and the minimum."""

from itertools import pairwise
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPen, QPolygonF, QTransform

from core.arrays import Floats
from gui.look import Look
from gui.plots.canvas import Canvas
from gui.plots.curves import moves
from gui.plots.runs import rival_pen
from gui.plots.terrain import Terrain, depth_colour

_MOST_DOTS = 60
_ARROW_KEYS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, 1),
    Qt.Key.Key_Down: (0, -1),
}


class _Map(pg.GraphicsObject):  # type: ignore[misc]
    """Paints in screen pixels, where a contour of any size or slimness is still exact."""

    def __init__(self, look: Look) -> None:
        super().__init__()
        self.look = look
        self.terrain: Terrain | None = None

    def boundingRect(self) -> QRectF:
        box = self.parentItem()
        return QRectF() if box is None else QRectF(box.rect())

    def paint(self, painter: QPainter, *_: Any) -> None:
        terrain, look, area = self.terrain, self.look, self.boundingRect()
        if terrain is None or area.isEmpty():
            return
        landscape, theme = terrain.landscape, look.theme
        low, high = np.array(self.parentItem().viewRange()).T
        scale = np.array([area.width(), -area.height()]) / (high - low)

        def on_screen(points: Floats) -> Floats:
            if points.shape[-1] == 1:
                points = np.column_stack([points, landscape.floor + landscape.excess(points)])
            with np.errstate(over="ignore"):
                pixels = (points - [low[0], high[1]]) * scale
                # Far points are drawn nearer along their own direction: Qt cannot reach them.
                pixels = np.clip(pixels, -1e300, 1e300)
                return np.asarray(pixels / np.maximum(1, np.abs(pixels).max(axis=1) / 2e4)[:, None])

        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setClipRect(area, Qt.ClipOperation.IntersectClip)
        if len(landscape.axes) == 1:
            painter.setPen(look.pen(theme.data, 2))
            painter.drawPolyline(_polygon(on_screen(np.linspace(low[:1], high[:1], 80))))
        else:
            corners = np.array([low, high, [low[0], high[1]], [high[0], low[1]]])
            rim = float(landscape.excess(corners).max())
            reach = 12 * float(np.abs(corners - landscape.minimum).max())
            painter.fillRect(area, depth_colour(theme, 0))
            levels = landscape.levels(rim, float((high - low).min()) / 2)
            for index, level in enumerate(levels, 1):
                painter.setBrush(depth_colour(theme, index / len(levels)))
                painter.setPen(look.pen(depth_colour(theme, index / len(levels) + 0.45), 1))
                painter.drawPolygon(_polygon(on_screen(landscape.contour(level, reach))))
        for index, path in enumerate(terrain.rivals):
            self._draw_path(painter, on_screen(path), rival_pen(look, index), dots=False)
        bottom = on_screen(landscape.minimum[None])[0]
        if terrain.shows_minimum:
            self._draw_star(painter, bottom)
        if terrain.path is not None:
            pixels = on_screen(terrain.path)
            self._draw_path(painter, pixels, look.pen(theme.fit, 1.8), dots=True)
            room = float(np.hypot(*(pixels[-1] - bottom))) / look.zoom - 8
            if terrain.downhill is not None and terrain.downhill.any() and room > 14:
                heading = np.append(terrain.downhill, 0)[:2] / np.abs(terrain.downhill).max()
                self._draw_arrow(painter, pixels[-1], heading * np.sign(scale), min(room, 36))
        painter.setFont(look.font(bold=True))
        for index, path in enumerate(terrain.rivals):
            # Runs end in the same place, so each number stands at a different stage of its path.
            pixels = on_screen(path)
            walked = np.cumsum(np.hypot(*np.diff(pixels[:200], axis=0, prepend=pixels[:1]).T))
            spot = pixels[np.searchsorted(walked, walked[-1] * (0.2 + 0.15 * index))]
            painter.setPen(theme.rival(index))
            painter.drawText(QPointF(spot[0] - look.px(12), spot[1] - look.px(5)), str(index + 1))

    def _draw_path(self, painter: QPainter, pixels: Floats, pen: QPen, *, dots: bool) -> None:
        points = [QPointF(x, y) for x, y in moves(pixels, 1.0)]
        painter.setPen(pen)
        painter.drawLines([end for pair in pairwise(points) for end in pair])
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(pen.color())
        for point in points[: _MOST_DOTS if dots else 1]:
            painter.drawEllipse(point, 2.3 * self.look.zoom, 2.3 * self.look.zoom)
        painter.setPen(self.look.pen(self.look.theme.card, 1.2))
        radius = (4.5 if dots else 3.5) * self.look.zoom
        painter.drawEllipse(points[-1], radius, radius)

    def _draw_star(self, painter: QPainter, centre: Floats) -> None:
        angles = np.arange(10) * np.pi / 5
        radii = self.look.px(9.5) * np.where(np.arange(10) % 2, 0.42, 1.0)
        painter.setPen(self.look.pen(self.look.theme.card, 1))
        painter.setBrush(QColor(self.look.theme.exact))
        outline = np.column_stack([np.sin(angles), -np.cos(angles)]) * radii[:, None]
        painter.drawPolygon(_polygon(centre + outline))

    def _draw_arrow(self, painter: QPainter, tail: Floats, heading: Floats, tip: float) -> None:
        look = self.look
        placed = QTransform().translate(*tail).rotateRadians(float(np.arctan2(*heading[::-1])))
        placed.scale(look.zoom, look.zoom)
        side = [(6, 0.9), (tip - 8, 0.9), (tip - 9, 4.2)]
        shape = [*side, (tip, 0), *((x, -y) for x, y in reversed(side))]
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(look.theme.text))
        painter.drawPolygon(placed.map(_polygon(np.array(shape))))


class ContourPlot(Canvas):
    # A point of the landscape, as an array, from which to start.
    picked = Signal(object)
    # The user panned or zoomed, or the view went back to following the runs.
    reframed = Signal()

    def __init__(self, look: Look) -> None:
        super().__init__(look, "Loss landscape")
        self.setAccessibleDescription(
            "Click, or press the arrow keys, to choose where descent starts."
        )
        self.map = _Map(look)
        self.map.setParentItem(self.box)
        self.is_moved = False
        self._frame: tuple[Floats, float] | None = None
        self.box.setCursor(Qt.CursorShape.CrossCursor)
        self.box.sigRangeChangedManually.connect(self._moved)
        self.box.sigResized.connect(self._apply_frame)
        self.scene().sigMouseClicked.connect(self._clicked)

    def show_terrain(self, terrain: Terrain | None) -> None:
        self.map.terrain = terrain
        self.map.update()
        if terrain is None:
            self.set_titles("", "")
            return
        bottom, left = [*terrain.landscape.titles, "MSE"][:2]
        self.set_titles(bottom, left)
        centre, half = terrain.frame()
        # The view holds still through small changes, so that it is the valley that is seen to move.
        if self._frame is not None and len(centre) == len(self._frame[0]):
            old_centre, old_half = self._frame
            if half > old_half / 2 and (np.abs(centre - old_centre) + 0.8 * half < old_half).all():
                return
        self._frame = centre, half
        self._apply_frame()

    def reframe(self) -> None:
        self._frame, self.is_moved = None, False
        self.show_terrain(self.map.terrain)
        self.reframed.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        terrain = self.map.terrain
        if terrain is not None and event.key() in _ARROW_KEYS:
            start = terrain.landscape.minimum if terrain.path is None else terrain.path[0]
            stride = np.array(_ARROW_KEYS[event.key()]) * self.box.viewRect().width() / 20
            self.picked.emit(start + stride[: len(start)])
        else:
            event.ignore()

    def _apply_frame(self) -> None:
        terrain = self.map.terrain
        self.map.prepareGeometryChange()
        if self._frame is None or terrain is None or self.is_moved:
            return
        centre, half = self._frame
        if len(centre) == 1:
            top = terrain.landscape.floor + float(
                terrain.landscape.excess(np.array([centre + half, centre - half])).max()
            )
            self.box.setRange(
                xRange=(centre[0] - half, centre[0] + half), yRange=(0, top or 1), padding=0.04
            )
            return
        # Equal units on both axes: only then is a round valley round, and downhill perpendicular.
        size = np.maximum([self.box.width(), self.box.height()], 1)
        x, y = centre[:, None] + np.outer(half * size / size.min(), [-1, 1])
        self.box.setRange(xRange=x, yRange=y, padding=0)

    def _moved(self) -> None:
        self.is_moved = True
        self.map.update()
        self.reframed.emit()

    def _clicked(self, event: Any) -> None:
        inside = self.box.sceneBoundingRect().contains(event.scenePos())
        if self.map.terrain and inside and event.button() == Qt.MouseButton.LeftButton:
            point = self.box.mapSceneToView(event.scenePos())
            self.picked.emit(
                np.array([point.x(), point.y()])[: len(self.map.terrain.landscape.axes)]
            )


def _polygon(pixels: Floats) -> QPolygonF:
    return QPolygonF([QPointF(x, y) for x, y in pixels.tolist()])
