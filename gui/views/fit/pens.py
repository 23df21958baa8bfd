"""The lines and markers that mean the same in every picture of a fit."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPen

from gui.plotting.painting import Marker, Shape, stroke
from gui.widgets.look import Look


def fit_pen(look: Look) -> QPen:
    return stroke(look, look.theme.fit, 3)


def exact_pen(look: Look) -> QPen:
    return stroke(look, look.theme.exact, 2, dashed=True)


def least_squares_pen(look: Look) -> QPen:
    pen = stroke(look, look.theme.muted, 1.8, dashed=True)
    pen.setStyle(Qt.PenStyle.DotLine)
    return pen


def truth_pen(look: Look) -> QPen:
    pen = stroke(look, look.theme.text, 1.6, dashed=True)
    pen.setStyle(Qt.PenStyle.DashDotLine)
    return pen


def forecast_marker(look: Look, radius: float = 10) -> Marker:
    return Marker(Shape.STAR, look.theme.text, look.px(radius))
