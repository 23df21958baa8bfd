"""The rows and the fit, with a forecast or with the x that is read from each sample."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from core.arrays import Floats
from core.model.design.rows import RowState
from core.present.plots.asked import CurvePicture
from core.present.tables.predictions import level_text
from gui.app.context import Context
from gui.plotting.canvas import Canvas
from gui.plotting.cloud import Cloud
from gui.plotting.legend import Entry, Legend
from gui.plotting.painting import Layer, Marker, Shape, polygon, stroke
from gui.plotting.rows import row_marker
from gui.plotting.scales import Scale
from gui.widgets.basics import column
from gui.widgets.look import Look, translucent

# With more periods, markers would hide the forecast's line.
_MOST_MARKED = 40
_WIDEST_LABEL = 140


def _fit_pen(look: Look) -> QPen:
    return stroke(look, look.theme.fit, 2)


def _answer_pen(look: Look, width: float = 2, *, dashed: bool = False) -> QPen:
    return stroke(look, look.theme.exact, width, dashed=dashed)


def _answer_marker(look: Look) -> Marker:
    return Marker(Shape.SQUARE, look.theme.exact, look.px(3.5), look.theme.card)


def _band_colour(look: Look, picture: CurvePicture) -> QColor:
    return translucent(look.theme.exact if picture.ahead.size else look.theme.fit, 0.2)


class _Marks(Layer):
    picture: CurvePicture | None = None

    def draw(self, painter: QPainter) -> None:
        if (picture := self.picture) is None:
            return
        self._draw_band(painter, picture)
        self._join(painter, _fit_pen(self.look), picture.curve)
        if picture.ahead.size:
            line = np.column_stack([picture.curve[:, -1], picture.ahead])
            self._join(painter, _answer_pen(self.look, dashed=True), line)
            if picture.ahead.shape[1] <= _MOST_MARKED:
                self._mark(painter, *picture.ahead)
        self._draw_readings(painter, picture.readings)
        self._draw_labels(painter, picture)

    def _draw_labels(self, painter: QPainter, picture: CurvePicture) -> None:
        """Each name goes beside its marker, off the curve, unless it would cover another."""
        font, gap = self.look.font(11), self.look.px(6)
        metrics, frame, taken = QFontMetricsF(font), QRectF(0, 0, *self.extent), list[QRectF]()
        painter.setFont(font)
        painter.setPen(QColor(self.look.theme.text))
        rises = picture.curve[1, -1] > picture.curve[1, 0]
        for name, (x, y) in zip(picture.labels, self.pixels(*picture.readings[:2]), strict=True):
            text = metrics.elidedText(
                name, Qt.TextElideMode.ElideRight, self.look.px(_WIDEST_LABEL)
            )
            width, height = metrics.horizontalAdvance(text) + 1, metrics.height()
            above, below = y - height - 1, y + 1
            corners = (
                (x - gap - width, above if rises else below),
                (x + gap, below if rises else above),
            )
            for box in (QRectF(*corner, width, height) for corner in corners):
                if np.isfinite(x) and frame.contains(box) and not any(map(box.intersects, taken)):
                    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
                    taken.append(box)
                    break

    def _draw_band(self, painter: QPainter, picture: CurvePicture) -> None:
        x, low, high = picture.band[:, np.isfinite(picture.band).all(axis=0)]
        edges = np.vstack([self.pixels(x, low), self.pixels(x, high)[::-1]])
        if len(x) == 1:
            edges = edges[[0, 0, 1, 1]] + np.outer([-1, 1, 1, -1], [self.look.px(6), 0])
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(_band_colour(self.look, picture))
        painter.drawPolygon(polygon(edges.clip(-self.extent, 2 * self.extent)))

    def _draw_readings(self, painter: QPainter, readings: Floats) -> None:
        x, y, low, high = readings[:, np.isfinite(readings[0])]
        corners, guide = self.pixels(x, y), _answer_pen(self.look, 1, dashed=True)
        self.draw_lines(painter, guide, corners * [0, 1], corners)
        self.draw_lines(painter, guide, corners, corners * [1, 0] + [0, self.extent[1]])
        has_ends = ~np.isnan(low)
        ends = [self.pixels(end[has_ends], y[has_ends]) for end in (low, high)]
        self.draw_lines(painter, _answer_pen(self.look, 3), *ends)
        self._mark(painter, x, y)

    def _join(self, painter: QPainter, pen: QPen, line: Floats) -> None:
        points = self.pixels(*line)
        is_whole = ~np.isnan(points[:-1] + points[1:]).any(axis=1)
        self.draw_lines(painter, pen, points[:-1][is_whole], points[1:][is_whole])

    def _mark(self, painter: QPainter, x: Floats, y: Floats) -> None:
        points = self.pixels(x, y)
        _answer_marker(self.look).draw(painter, points[self.in_view(points, 0)])


class CurvePlot(QWidget):
    def __init__(self, context: Context, name: str) -> None:
        super().__init__()
        self._look, self._session = context.look, context.session
        self.canvas, self.legend = Canvas(context.look, name), Legend(context.look)
        self.canvas.box.setMouseEnabled(False, False)
        self.cloud, self.marks = Cloud(self.canvas, context.session), _Marks(self.canvas, 1.5)
        self._scales = Scale("", 0, 1), Scale("", 0, 1)
        self._level = 0.0
        self.canvas.box.sigResized.connect(self._set_ticks)
        context.look.changed.connect(self._restyle)
        if not context.bare:
            self.setMinimumHeight(context.look.px(200))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setLayout(column((self.canvas, 1), self.legend, spacing=2))

    def show_picture(self, picture: CurvePicture, level: float) -> None:
        self.marks.picture, self._level = picture, level
        (across, up), figure = picture.extent, self._session.document.figure
        self._scales = (
            Scale(picture.names[0], *across, dates=picture.are_dates[0]),
            Scale(picture.names[1], *up, dates=picture.are_dates[1]),
        )
        self.canvas.set_titles(*(figure[name].label or name for name in picture.names))
        self.canvas.box.setRange(xRange=across, yRange=up, padding=0)
        self.cloud.set_points(picture.points[0], picture.points[1], picture.rows, picture.states)
        self._restyle()

    def _restyle(self) -> None:
        if (picture := self.marks.picture) is None:
            return
        look = self._look
        names = {RowState.TRAINING: "data", RowState.VALIDATION: "held out"}
        names[RowState.EXCLUDED] = "excluded"
        entries = [
            Entry(name, replace(row_marker(look, state), radius=look.px(4)))
            for state, name in names.items()
            if (picture.states == int(state)).any()
        ]
        entries.append(Entry("fit", _fit_pen(look)))
        if picture.ahead.size:
            entries.append(Entry("forecast", _answer_pen(look, dashed=True)))
        if picture.band_kind:
            text = f"{level_text(self._level)} {picture.band_kind} interval"
            entries.append(Entry(text, _band_colour(look, picture)))
        if picture.readings.size:
            entries.append(Entry("sample", _answer_marker(look)))
        if picture.held:
            entries.append(Entry(f"where {picture.held}"))
        self.legend.set_entries(entries)
        self._set_ticks()
        self.marks.update()

    def _set_ticks(self) -> None:
        (across, up), box, px = self._scales, self.canvas.box, self._look.px
        self.canvas.axes["bottom"].setTicks([across.ticks(box.width() / px(90))])
        self.canvas.axes["left"].setTicks([up.ticks(box.height() / px(44))])
