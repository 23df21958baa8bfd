"""What a 2-D plot draws besides its points: shading, grid, bands, residuals and named curves."""

from dataclasses import dataclass, field

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QImage, QPainter, QPen

from core.arrays import Floats, Mask
from core.present.plots.error_bars import ErrorBars
from gui.plotting.canvas import Canvas
from gui.plotting.painting import (
    Layer,
    Marker,
    Shape,
    capped_bars,
    clip_segments,
    polygon,
    simplified,
    stroke,
)
from gui.plotting.rows import group_marker
from gui.views.fit.pens import forecast_marker
from gui.views.fit.residuals import draw_residuals
from gui.widgets.look import blend, translucent

HANDLE_RADIUS = 10
# Of the shade where a class is certain.
SHADE_OPACITY = 0.3


@dataclass(frozen=True, eq=False)
class Curve:
    """NaN breaks it into parts."""

    x: Floats
    y: Floats
    pen: QPen
    name: str = ""


@dataclass(frozen=True, eq=False)
class Band:
    name: str
    x: Floats
    # A line of lower ends and a line of upper ends.
    ends: Floats
    colour: QColor


@dataclass(eq=False)
class Marks:
    curves: list[Curve] = field(default_factory=list)
    bands: list[Band] = field(default_factory=list)
    error_bars: ErrorBars | None = None
    # Lines of x, of the points' y, and of the fitted y.
    residuals: Floats = field(default_factory=lambda: np.empty((3, 0)))
    residual_style: str = "none"
    # Which of the residuals belong to down-weighted rows.
    down_weighted: Mask = field(default_factory=lambda: np.empty(0, bool))
    # The positive class's probability on an even grid over the view, indexed by x and then y.
    probabilities: Floats | None = None
    # Lines of x and y: the predicted point, then the ends of its interval if it has one.
    forecast: Floats | None = None
    handles: Floats = field(default_factory=lambda: np.empty((2, 0)))
    focused_handle: int | None = None
    # Text shown in the plot when the fit is missing or out of view.
    message: str = ""


class Underlay(Layer):
    """Beneath the points, and beneath their density image."""

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas, -2)
        self.marks = Marks()
        self.grid: tuple[Floats, Floats] = np.empty(0), np.empty(0)

    def draw(self, painter: QPainter) -> None:
        theme, (x, y) = self.look.theme, self.grid
        width, height = self.extent
        if self.marks.probabilities is not None:
            self._shade(painter, self.marks.probabilities)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setPen(stroke(self.look, blend(theme.card, theme.grid, 0.5)))
        for across in self.pixels(x, x)[:, 0]:
            painter.drawLine(QPointF(across, 0), QPointF(across, height))
        for down in self.pixels(y, y)[:, 1]:
            painter.drawLine(QPointF(0, down), QPointF(width, down))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        for band in self.marks.bands:
            lower, upper = (self.pixels(band.x, ends) for ends in band.ends)
            outline = np.vstack([lower, upper[::-1]])
            painter.setBrush(band.colour)
            painter.drawPolygon(polygon(outline[~np.isnan(outline[:, 1])].clip(-1e4, 1e4)))

    def _shade(self, painter: QPainter, probabilities: Floats) -> None:
        """Each class's colour, stronger where it is more probable."""
        theme, lead = self.look.theme, np.nan_to_num(2 * probabilities.T[::-1] - 1)
        colours = np.array([QColor(theme.group(side)).rgb() & 0xFFFFFF for side in (0, 1)])
        alpha = np.round(255 * SHADE_OPACITY * np.abs(lead)).astype(np.uint32)
        argb = np.ascontiguousarray(alpha << 24 | colours[(lead > 0).astype(int)], np.uint32)
        rows, columns = argb.shape
        image = QImage(argb.data, columns, rows, QImage.Format.Format_ARGB32).copy()
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        # The outer values belong on the plot's edges, not half a cell inside them.
        painter.drawImage(self.boundingRect(), image, QRectF(0.5, 0.5, columns - 1, rows - 1))


class Midlay(Layer):
    """Beneath the points, but above their density image."""

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas, 0.5)
        self.marks = Marks()

    def draw(self, painter: QPainter) -> None:
        x, y, anchor = self.marks.residuals
        points, anchors = self.pixels(x, y), self.pixels(x, anchor)
        draw_residuals(
            painter, self, self.marks.residual_style, points, anchors, self.marks.down_weighted
        )
        if bars := self.marks.error_bars:
            cap = self.look.px(4)
            for group in np.unique(bars.groups):
                own = bars.groups == group
                lower, upper = (self.pixels(bars.x[own], ends) for ends in bars.y[1:, own])
                pen = stroke(self.look, self.look.theme.group(group), 1.3)
                self.draw_lines(painter, pen, *capped_bars(lower, upper, (cap, 0)))
                if bars.x_ends is not None:
                    left, right = (self.pixels(x, bars.y[0, own]) for x in bars.x_ends[:, own])
                    self.draw_lines(painter, pen, *capped_bars(left, right, (0, cap)))
        for curve in self.marks.curves:
            places = simplified(self.pixels(curve.x, curve.y))
            self.draw_lines(painter, curve.pen, places[:-1], places[1:])


class Overlay(Layer):
    """Above the points."""

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas, 2)
        self.marks = Marks()

    def handle_centres(self) -> Floats:
        """A handle whose line has left the plot is drawn at the edge, so that it can be dragged."""
        margin = self.look.px(HANDLE_RADIUS)
        return np.asarray(self.pixels(*self.marks.handles).clip(margin, self.extent - margin))

    def draw(self, painter: QPainter) -> None:
        look, marks = self.look, self.marks
        self._draw_names(painter)
        if (bars := marks.error_bars) and bars.are_means:
            for group in np.unique(bars.groups):
                centres = self.pixels(bars.x, bars.y[0])[bars.groups == group]
                marker = group_marker(look, group, min(max(len(bars.x), 50), 100))
                marker.draw(painter, centres[self.in_view(centres)])
        if marks.forecast is not None:
            places = self.pixels(*marks.forecast)
            if len(ends := places[1:]):
                cap = look.px(5) * (np.abs(ends[0] - ends[1]) > 0)[::-1]
                bar = capped_bars(ends[:1], ends[1:], cap)
                self.draw_lines(painter, stroke(look, look.theme.text, 1.6), *bar)
            forecast_marker(look).draw(painter, places[:1][self.in_view(places[:1])])
        for index, centre in enumerate(self.handle_centres()):
            self._draw_handle(painter, centre, focused=index == marks.focused_handle)
        if marks.message:
            place = self._text_area(marks.message)
            if place.width() > self.extent[0]:
                place = QRectF(0, 0, self.extent[0], 2 * place.height())
            lowest = self.extent[1] - place.height() - look.px(9)
            top = lowest if marks.message.startswith("↓") else look.px(9)
            place.moveTo((self.extent[0] - place.width()) / 2, top)
            self._write(painter, place, marks.message, translucent(look.theme.selection, 0.88))

    def _draw_handle(self, painter: QPainter, centre: Floats, *, focused: bool) -> None:
        theme, radius = self.look.theme, self.look.px(HANDLE_RADIUS)
        if focused:
            Marker(Shape.RING, theme.text, 1.35 * radius).draw(painter, centre[None])
        Marker(Shape.DISC, theme.fit, radius, theme.card).draw(painter, centre[None])
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(theme.card))
        for way in (radius, -radius):
            arrow = np.array([(0, 0.62), (-0.36, 0.16), (0.36, 0.16)]) * way
            painter.drawPolygon(polygon(centre + arrow))

    def _draw_names(self, painter: QPainter) -> None:
        """Names stand at the right ends of their curves, pushed down where they collide."""
        named, (width, height) = [], self.extent
        for curve in self.marks.curves:
            places = self.pixels(curve.x, curve.y)
            ends = clip_segments(places[:-1], places[1:], 0, self.extent)[1]
            if curve.name and len(ends):
                named.append((ends[-1], curve))
        taken: list[QRectF] = []
        for (x, y), curve in sorted(named, key=lambda pair: pair[0][1]):
            name = QFontMetricsF(self.look.font()).elidedText(
                curve.name, Qt.TextElideMode.ElideRight, width / 3
            )
            place = self._text_area(name).adjusted(3, 1, -3, -1)
            # Where there is no room beyond the end, the name stands above it.
            fits = x + 3 + place.width() <= width
            top = y - place.height() * (0.5 if fits else 1.25)
            place.moveTo(
                min(x + 3, width - place.width()), min(max(top, 0), height - place.height())
            )
            for other in sorted(taken, key=QRectF.top):
                if place.intersects(other):
                    place.moveTop(other.bottom())
            taken.append(place)
            self._write(painter, place, name, translucent(self.look.theme.card, 0.45))

    def _text_area(self, text: str) -> QRectF:
        size = QFontMetricsF(self.look.font()).size(0, text)
        return QRectF(0, 0, size.width() + self.look.px(12), size.height() + self.look.px(4))

    def _write(self, painter: QPainter, place: QRectF, text: str, ground: QColor) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(ground)
        painter.drawRoundedRect(place, self.look.px(5), self.look.px(5))
        painter.setFont(self.look.font())
        painter.setPen(QColor(self.look.theme.text))
        flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
        painter.drawText(place, flags, text)
