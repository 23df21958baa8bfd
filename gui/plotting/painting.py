"""Paints markers and lines in clipped pixel coordinates, since large ones overflow in QPainter."""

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
from gui.plotting.canvas import Canvas
from gui.plotting.paint_cache import PaintCache
from gui.widgets.look import Look

# From this many markers on, raster output copies one cached pixmap.
_MIN_PIXMAP_MARKERS = 150
# The limit on pixel coordinates: far off screen, but safe to subtract and multiply.
FAR = 1e12
_THIN_PEN_WIDTH = 2.0
# In pixels, and in radians.
_CURVE_TOLERANCE, _CORNER = 0.03, 0.05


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
    # The width of the edge, as a share of the radius.
    rim: float = 0.2

    def draw(self, painter: QPainter, centres: Floats) -> None:
        if not len(centres):
            return
        is_raster = painter.paintEngine().type() == QPaintEngine.Type.Raster
        if is_raster and len(centres) >= _MIN_PIXMAP_MARKERS:
            pixmap = _marker_pixmap(self, painter.deviceTransform().m11())
            side, scale = pixmap.width(), 1 / pixmap.devicePixelRatio()
            # PrimitiveArray is internal to pyqtgraph, but PySide has no call that takes an array.
            # For 3,000 markers it takes 1.4 ms, against 4.8 ms for a loop over drawPixmap.
            fragments = PrimitiveArray(QPainter.PixmapFragment, 10)
            fragments.resize(len(centres))
            # The fields of a PixmapFragment: centre, source rectangle, scales, rotation, opacity.
            fragments.ndarray()[:, :2] = centres
            fragments.ndarray()[:, 2:] = 0, 0, side, side, scale, scale, 0, 1
            first, amount = fragments.drawargs()
            painter.drawPixmapFragments(first, amount, pixmap)
            return
        colour = QColor(self.colour)
        colour.setAlphaF(self.opacity)
        if self.shape is Shape.RING:
            painter.setPen(QPen(colour, 0.9 + self.radius / 9))
            painter.setBrush(Qt.BrushStyle.NoBrush)
        else:
            edge = (
                QPen(QColor(self.edge), self.radius * self.rim) if self.edge else Qt.PenStyle.NoPen
            )
            painter.setPen(edge)
            painter.setBrush(colour)
        for centre in centres:
            if self.shape in _VERTICES:
                painter.drawPolygon(polygon(centre + self.radius * _VERTICES[self.shape]))
            else:
                painter.drawEllipse(QPointF(*centre), self.radius, self.radius)


_STAR_ANGLES = np.arange(10) * np.pi / 5
_CROSS_ARM = np.array([1.2 - 0.42j, 1.2 + 0.42j, 0.42 + 0.42j])
_VERTICES = {
    Shape.DIAMOND: 1.25 * np.array([[0, -1], [1, 0], [0, 1], [-1, 0]]),
    Shape.SQUARE: 0.88 * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]),
    Shape.TRIANGLE: np.array([[0, -1.3], [1.2, 0.85], [-1.2, 0.85]]),
    Shape.WEDGE: np.array([[0, 1.3], [1.2, -0.85], [-1.2, -0.85]]),
    Shape.CROSS: np.array(
        [(z.real, z.imag) for turn in range(4) for z in _CROSS_ARM * 1j**turn],
    ),
    Shape.STAR: (np.array([np.sin(_STAR_ANGLES), -np.cos(_STAR_ANGLES)]) * np.tile([1, 0.45], 5)).T,
}


@lru_cache(maxsize=64)
def _marker_pixmap(marker: Marker, scale: float) -> QPixmap:
    side = 2 * int((1.3 * marker.radius + 2) * scale)
    image = QImage(side, side, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(scale)
    image.fill(0)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        marker.draw(painter, np.full((1, 2), side / scale / 2))
    return QPixmap.fromImage(image)


def stroke(look: Look, colour: str | QColor, width: float = 1.0, *, dashed: bool = False) -> QPen:
    """A non-cosmetic pen which, unlike `Look.pen`, scales with an export."""
    pen = look.pen(colour, width, Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine)
    pen.setCosmetic(False)
    pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
    return pen


def polygon(points: Floats) -> QPolygonF:
    if not len(points):
        return QPolygonF()
    # These two functions are undocumented. For 200 points they take 8 µs, against 34 µs through
    # arrayToQPath and 170 µs for a list of QPointF.
    result: QPolygonF = pg.functions.create_qpolygonf(len(points))
    pg.functions.ndarray_from_qpolygonf(result)[:] = points
    return result


def clip_segments(
    starts: Floats, ends: Floats, low: Floats | float, high: Floats | float
) -> tuple[Floats, Floats]:
    """The parts of the segments inside a box, in any number of dimensions."""
    with np.errstate(all="ignore"):
        delta = ends - starts
        parallel = delta == 0
        a, b = (low - starts) / delta, (high - starts) / delta
        enter = np.where(parallel, 0, np.minimum(a, b)).max(axis=1, initial=0)
        leave = np.where(parallel, 1, np.maximum(a, b)).min(axis=1, initial=1)
        kept = (enter < leave) & ~(parallel & ((starts < low) | (starts > high))).any(axis=1)
    starts, delta = starts[kept], delta[kept]
    return starts + enter[kept, None] * delta, starts + leave[kept, None] * delta


def simplified(points: Floats) -> Floats:
    """A curve in pixels, less the points that hardly bend it. Wide lines are slow to paint."""
    if len(points) < 3:
        return points
    steps = np.diff(points[:, 0] + 1j * points[:, 1])
    turns = np.abs(np.diff(np.unwrap(np.nan_to_num(np.angle(steps)))))
    # A chord misses an arc by about an eighth of its length times its turn.
    bends = np.sqrt(np.abs(steps[1:]) * turns / (8 * _CURVE_TOLERANCE))
    bends = np.where(np.isnan(bends + steps[:-1].real), 1, np.minimum(bends, 1))
    is_kept = (np.diff(np.floor(np.cumsum(np.append(0, bends)))) > 0) | (turns > _CORNER)
    return np.asarray(points[np.concatenate([[True], is_kept, [True]])])


def capped_bars(
    lower: Floats, upper: Floats, aside: Floats | tuple[int, int]
) -> tuple[Floats, Floats]:
    """The starts and ends of the segments of bars whose caps reach `aside` both ways."""
    ends = np.vstack([lower, upper])
    return np.vstack([lower, ends - aside]), np.vstack([upper, ends + aside])


def draw_segments(painter: QPainter, pen: QPen, starts: Floats, ends: Floats) -> None:
    if not len(starts):
        return
    if pen.style() == Qt.PenStyle.SolidLine and pen.widthF() <= _THIN_PEN_WIDTH:
        # Round caps are several times slower, and look the same on a thin line.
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
    # One path, so that the dash pattern continues from one segment to the next.
    path = QPainterPath()
    breaks = np.append(True, np.abs(starts[1:] - ends[:-1]).max(axis=1) > 0.01)
    for start, end, is_break in zip(starts.tolist(), ends.tolist(), breaks, strict=True):
        if is_break:
            path.moveTo(*start)
        path.lineTo(*end)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawPath(path)


def nearest(centres: Floats, position: QPointF, radius: float) -> int | None:
    """The index of the centre nearest to `position`, or None if none is within `radius`."""
    distances = np.hypot(centres[:, 0] - position.x(), centres[:, 1] - position.y())
    close = np.flatnonzero(distances <= radius)
    return int(close[distances[close].argmin()]) if len(close) else None


class Layer(pg.GraphicsObject):  # type: ignore[misc]
    """An item that covers a canvas's plotting area and paints in that area's pixels."""

    def __init__(self, canvas: Canvas, z: float = 1) -> None:
        super().__init__()
        self.look, self.box = canvas.look, canvas.box
        self._cache = PaintCache()
        self.setParentItem(self.box)
        self.setZValue(z)
        self.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        self.box.sigResized.connect(self.reframe)
        self.box.sigRangeChanged.connect(self.reframe)

    def draw(self, painter: QPainter) -> None:
        raise NotImplementedError

    def draw_cached(
        self, painter: QPainter, key: object, paint: Callable[[QPainter], None]
    ) -> None:
        """Draw the layer's static part, cached until `key`, the view range or the look changes."""
        key = (key, self.box.viewRect(), self.look.theme.name, self.look.zoom)
        self._cache.draw(painter, self.boundingRect(), key, paint)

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
        """Map data values to pixel coordinates, as an array of shape (n, 2)."""
        (left, right), (bottom, top) = self.box.viewRange()
        with np.errstate(all="ignore"):
            fractions = np.array([(x - left) / (right - left), (top - y) / (top - bottom)])
            return np.asarray((fractions.reshape(2, -1).T * self.extent).clip(-FAR, FAR))

    def values(self, position: QPointF) -> tuple[float, float]:
        (left, right), (bottom, top) = self.box.viewRange()
        x, y = np.array([position.x(), position.y()]) / self.extent
        return left + x * (right - left), top - y * (top - bottom)

    def from_widget(self, position: QPointF) -> QPointF:
        return QPointF(position - self.box.scenePos())

    def in_view(self, centres: Floats, margin: float = 20) -> Mask:
        return np.asarray(((centres >= -margin) & (centres <= self.extent + margin)).all(axis=1))

    def draw_lines(self, painter: QPainter, pen: QPen, starts: Floats, ends: Floats) -> None:
        draw_segments(painter, pen, *clip_segments(starts, ends, -20, self.extent + 20))
