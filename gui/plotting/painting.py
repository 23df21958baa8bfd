"""Markers and lines painted in pixels, so that no size of number can upset Qt's rasteriser."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

import numpy as np
import pyqtgraph as pg
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QImage,
    QPaintEngine,
    QPainter,
    QPainterPath,
    QPen,
    QPixmap,
    QPolygonF,
)

from core.arrays import Floats, Mask
from gui.plotting.backdrop import Backdrop
from gui.plotting.canvas import Canvas
from gui.widgets.look import Look

# From this many markers on, a screen gets copies of one small image.
_STAMP_FROM = 150
# Far outside any screen, yet safe to subtract and multiply.
FAR = 1e12
_THIN = 2.0


class Shape(Enum):
    DISC = auto()
    DIAMOND = auto()
    RING = auto()
    STAR = auto()
    SQUARE = auto()
    TRIANGLE = auto()
    WEDGE = auto()
    CROSS = auto()


@dataclass(frozen=True)
class Marker:
    """Sizes are in pixels. `edge` is a thin outline that keeps touching markers apart."""

    shape: Shape
    colour: str
    radius: float
    edge: str | None = None
    opacity: float = 1.0

    def draw(self, painter: QPainter, centres: Floats) -> None:
        if not len(centres):
            return
        on_screen = painter.paintEngine().type() == QPaintEngine.Type.Raster
        if on_screen and len(centres) >= _STAMP_FROM:
            stamp = _stamp(self, painter.deviceTransform().m11())
            side, scale = stamp.width(), 1 / stamp.devicePixelRatio()
            # PrimitiveArray is internal to pyqtgraph, but PySide has no call that takes an array.
            # For 3,000 markers it takes 1.4 ms, against 4.8 ms for a loop over drawPixmap.
            copies = PrimitiveArray(QPainter.PixmapFragment, 10)
            copies.resize(len(centres))
            # The centre; the source's corner and size; two scales, a rotation and the opacity.
            copies.ndarray()[:, :2] = centres
            copies.ndarray()[:, 2:] = 0, 0, side, side, scale, scale, 0, 1
            first, amount = copies.drawargs()
            painter.drawPixmapFragments(first, amount, stamp)
            return
        colour = QColor(self.colour)
        colour.setAlphaF(self.opacity)
        if self.shape is Shape.RING:
            painter.setPen(QPen(colour, 0.9 + self.radius / 9))
            painter.setBrush(Qt.BrushStyle.NoBrush)
        else:
            edge = QPen(QColor(self.edge), self.radius / 5) if self.edge else Qt.PenStyle.NoPen
            painter.setPen(edge)
            painter.setBrush(colour)
        for centre in centres:
            if self.shape in _CORNERS:
                painter.drawPolygon(polygon(centre + self.radius * _CORNERS[self.shape]))
            else:
                painter.drawEllipse(QPointF(*centre), self.radius, self.radius)


_TURNS = np.arange(10) * np.pi / 5
_ARM = np.array([1.2 - 0.42j, 1.2 + 0.42j, 0.42 + 0.42j])
_CORNERS = {
    Shape.DIAMOND: 1.25 * np.array([[0, -1], [1, 0], [0, 1], [-1, 0]]),
    Shape.SQUARE: 0.88 * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]),
    Shape.TRIANGLE: np.array([[0, -1.3], [1.2, 0.85], [-1.2, 0.85]]),
    Shape.WEDGE: np.array([[0, 1.3], [1.2, -0.85], [-1.2, -0.85]]),
    Shape.CROSS: np.array(
        [(z.real, z.imag) for turn in range(4) for z in _ARM * 1j**turn],
    ),
    Shape.STAR: (np.array([np.sin(_TURNS), -np.cos(_TURNS)]) * np.tile([1, 0.45], 5)).T,
}


@lru_cache(maxsize=64)
def _stamp(marker: Marker, scale: float) -> QPixmap:
    side = 2 * int((1.3 * marker.radius + 2) * scale)
    image = QImage(side, side, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(scale)
    image.fill(0)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        marker.draw(painter, np.full((1, 2), side / scale / 2))
    return QPixmap.fromImage(image)


def stroke(look: Look, colour: str | QColor, width: float = 1.0, *, dashed: bool = False) -> QPen:
    """A pen that, unlike `Look.pen`, grows with the picture when an export is scaled up."""
    pen = look.pen(colour, width, Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine)
    pen.setCosmetic(False)
    pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
    return pen


def polygon(points: Floats) -> QPolygonF:
    # These two functions are undocumented. For 200 points they take 8 µs, against 34 µs through
    # arrayToQPath and 170 µs for a list of QPointF.
    made: QPolygonF = pg.functions.create_qpolygonf(len(points))
    pg.functions.ndarray_from_qpolygonf(made)[:] = points
    return made


def clip_segments(
    starts: Floats, ends: Floats, low: Floats | float, high: Floats | float
) -> tuple[Floats, Floats]:
    """The parts of the segments inside a box, in any number of dimensions."""
    with np.errstate(all="ignore"):
        run = ends - starts
        still = run == 0
        a, b = (low - starts) / run, (high - starts) / run
        enter = np.where(still, 0, np.minimum(a, b)).max(axis=1, initial=0)
        leave = np.where(still, 1, np.maximum(a, b)).min(axis=1, initial=1)
        kept = (enter < leave) & ~(still & ((starts < low) | (starts > high))).any(axis=1)
    starts, run = starts[kept], run[kept]
    return starts + enter[kept, None] * run, starts + leave[kept, None] * run


def draw_segments(painter: QPainter, pen: QPen, starts: Floats, ends: Floats) -> None:
    if not len(starts):
        return
    if pen.style() == Qt.PenStyle.SolidLine and pen.widthF() <= _THIN:
        # Round ends take Qt several times as long, and on a thin line nobody can tell.
        pen = QPen(pen)
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)
    painter.setPen(pen)
    if pen.style() == Qt.PenStyle.SolidLine:
        # PrimitiveArray is internal to pyqtgraph. For 1,000 thin segments it takes 0.6 ms, against
        # 0.9 ms for arrayToQPath and 1.6 ms for a list of QLineF.
        lines = PrimitiveArray(QLineF, 4)
        lines.resize(len(starts))
        np.concatenate([starts, ends], axis=1, out=lines.ndarray())
        painter.drawLines(*lines.drawargs())
        return
    # Dashes have to run on from one segment to the next.
    path = QPainterPath()
    breaks = np.append(True, np.abs(starts[1:] - ends[:-1]).max(axis=1) > 0.01)
    for start, end, is_break in zip(starts.tolist(), ends.tolist(), breaks, strict=True):
        if is_break:
            path.moveTo(*start)
        path.lineTo(*end)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawPath(path)


def nearest(centres: Floats, position: QPointF, reach: float) -> int | None:
    """Which of `centres` is closest to `position`, if any is within `reach`."""
    distances = np.hypot(centres[:, 0] - position.x(), centres[:, 1] - position.y())
    close = np.flatnonzero(distances <= reach)
    return int(close[distances[close].argmin()]) if len(close) else None


class Layer(pg.GraphicsObject):  # type: ignore[misc]
    """An item that covers a canvas's plotting area and paints in that area's pixels."""

    def __init__(self, canvas: Canvas, z: float = 1) -> None:
        super().__init__()
        self.look, self.box = canvas.look, canvas.box
        self._backdrop = Backdrop()
        self.setParentItem(self.box)
        self.setZValue(z)
        self.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        self.box.sigResized.connect(self.reframe)
        self.box.sigRangeChanged.connect(self.reframe)

    def draw(self, painter: QPainter) -> None:
        raise NotImplementedError

    def draw_steady(
        self, painter: QPainter, key: object, paint: Callable[[QPainter], None]
    ) -> None:
        """Draw the one part that changes only with `key`, the view's range and the look."""
        key = (key, self.box.viewRect(), self.look.theme.name, self.look.zoom)
        self._backdrop.draw(painter, self.boundingRect(), key, paint)

    def reframe(self) -> None:
        self.prepareGeometryChange()
        self.update()

    def boundingRect(self) -> QRectF:
        return QRectF(self.box.rect())

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.draw(painter)

    @property
    def extent(self) -> Floats:
        return np.array([self.box.width(), self.box.height()])

    def pixels(self, x: Floats | float, y: Floats | float) -> Floats:
        """Where data values lie, as one (x, y) pair a line."""
        (left, right), (bottom, top) = self.box.viewRange()
        with np.errstate(all="ignore"):
            shares = np.array([(x - left) / (right - left), (top - y) / (top - bottom)])
            return np.asarray((shares.reshape(2, -1).T * self.extent).clip(-FAR, FAR))

    def values(self, position: QPointF) -> tuple[float, float]:
        (left, right), (bottom, top) = self.box.viewRange()
        across, down = np.array([position.x(), position.y()]) / self.extent
        return left + across * (right - left), top - down * (top - bottom)

    def from_widget(self, position: QPointF) -> QPointF:
        return QPointF(position - self.box.scenePos())

    def in_sight(self, centres: Floats, margin: float = 20) -> Mask:
        return np.asarray(((centres >= -margin) & (centres <= self.extent + margin)).all(axis=1))

    def draw_lines(self, painter: QPainter, pen: QPen, starts: Floats, ends: Floats) -> None:
        draw_segments(painter, pen, *clip_segments(starts, ends, -20, self.extent + 20))
