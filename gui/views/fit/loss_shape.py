"""A small chart of a robust loss, in the emptiest corner of a plot."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from core.arrays import Floats
from core.present.plots.loss_shape import LossShape
from gui.plotting.canvas import Canvas
from gui.plotting.painting import Layer, clip_segments, draw_segments, stroke
from gui.views.fit.pens import least_squares_pen
from gui.widgets.look import translucent

_SIZE = np.array([128.0, 92.0])
_MARGIN, _TEXT_HEIGHT = 7, 17
# It is left out of a plot where it would take more than this share of the width or the height.
_LARGEST_SHARE = 0.55


class LossShapeInset(Layer):
    def __init__(self, canvas: Canvas) -> None:
        # Behind the points and the fit, which must stay visible if no corner is empty.
        super().__init__(canvas, -1.5)
        self.loss_shape: LossShape | None = None
        # The places, in the data's coordinates, of the points that it should not cover.
        self._points: Floats = np.empty((2, 0))

    def display(self, shape: LossShape | None, points: Floats | None = None) -> None:
        self.loss_shape = shape
        self._points = np.empty((2, 0)) if points is None else points
        self.update()

    def draw(self, painter: QPainter) -> None:
        look, shape, size = self.look, self.loss_shape, _SIZE * self.look.zoom
        if shape is None or (size > _LARGEST_SHARE * self.extent).any():
            return
        theme, corner = look.theme, self._corner(size)
        area = QRectF(*corner, *size)
        painter.setPen(stroke(look, theme.border))
        painter.setBrush(translucent(theme.card, 0.9))
        painter.drawRoundedRect(area, look.px(5), look.px(5))
        inset = np.array([look.px(_MARGIN), look.px(_TEXT_HEIGHT + 2)])
        low, high = corner + inset, corner + size - inset

        def trace(x: Floats, y: Floats) -> tuple[Floats, Floats]:
            places = low + np.column_stack([(x + 1) / 2, 1 - y]) * (high - low)
            return clip_segments(places[:-1], places[1:], low - 1, high + 1)

        draw_segments(painter, stroke(look, theme.muted), *trace(np.array([-1, 1]), np.zeros(2)))
        for x in (-shape.bend, shape.bend) if shape.bend else ():
            draw_segments(painter, stroke(look, theme.grid), *trace(np.full(2, x), np.arange(2.0)))
        draw_segments(painter, least_squares_pen(look), *trace(shape.residuals, shape.squared))
        draw_segments(painter, stroke(look, theme.fit, 2.2), *trace(shape.residuals, shape.loss))
        painter.setFont(look.font())
        align = Qt.AlignmentFlag
        for text, colour, edge in (
            (shape.title, theme.text, align.AlignTop),
            ("residual, with ±δ" if shape.bend else "residual", theme.muted, align.AlignBottom),
        ):
            painter.setPen(QColor(colour))
            painter.drawText(area.adjusted(0, 2, 0, -2), edge | align.AlignHCenter, text)

    def _corner(self, size: Floats) -> Floats:
        near, centres = self.look.px(_MARGIN), self.pixels(*self._points)
        right, bottom = self.extent - size - near
        corners = np.array([(right, near), (near, near), (right, bottom), (near, bottom)])
        covered = [
            ((centres > corner - near) & (centres < corner + size + near)).all(axis=1).sum()
            for corner in corners
        ]
        return np.asarray(corners[np.argmin(covered)])
