"""The ROC curve and the calibration plot."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from core.arrays import Floats
from core.model.selection.classification import Classification, Confusion
from core.present.tables.classification import AUC_TIP
from core.wording import number
from gui.plotting.canvas import Canvas
from gui.plotting.painting import Layer, Marker, Shape, polygon, stroke
from gui.widgets.basics import described
from gui.widgets.look import Look, translucent

_MARGIN = 0.04


class _Layer(Layer):
    def __init__(self, plot: "_UnitPlot") -> None:
        super().__init__(plot)
        self._plot = plot

    def draw(self, painter: QPainter) -> None:
        look, plot = self.look, self._plot
        ends = self.pixels(np.array([0.0, 1]), np.array([0.0, 1]))
        self.draw_lines(
            painter, stroke(look, look.theme.residual, 1, dashed=True), ends[:1], ends[1:]
        )
        if plot.found:
            plot.draw_contents(painter, self, plot.found)

    def draw_caption(self, painter: QPainter, text: str, corner: Qt.AlignmentFlag) -> None:
        margin, corners = self.look.px(6), self.pixels(np.array([0.0, 1]), np.array([1.0, 0]))
        painter.setFont(self.look.font(bold=True))
        painter.setPen(QColor(self.look.theme.text))
        area = QRectF(QPointF(*corners[0]), QPointF(*corners[1])).adjusted(0, 0, -margin, -margin)
        painter.drawText(area, corner, text)


class _UnitPlot(Canvas):
    """Both axes run from 0 to 1, with the diagonal dashed."""

    def __init__(self, look: Look, name: str, tip: str) -> None:
        super().__init__(look, name)
        described(self, name, tip)
        self.found: Classification | None = None
        self.layer = _Layer(self)
        self.box.setMouseEnabled(False, False)
        span = (-_MARGIN, 1 + _MARGIN)
        self.box.setRange(xRange=span, yRange=span, padding=0)

    def draw_contents(self, painter: QPainter, layer: _Layer, found: Classification) -> None:
        raise NotImplementedError


class RocPlot(_UnitPlot):
    def __init__(self, look: Look) -> None:
        tip = (
            "Each point on the curve is a threshold. The dot marks the current threshold. "
            f"{AUC_TIP}"
        )
        super().__init__(look, "ROC curve", tip)
        self.set_titles("False positive rate", "True positive rate")
        self.point: Floats = np.full(2, np.nan)

    def show_curve(self, found: Classification, confusion: Confusion) -> None:
        self.found, self.point = found, np.array([1 - confusion.specificity, confusion.sensitivity])
        self.layer.update()

    def draw_contents(self, painter: QPainter, layer: _Layer, found: Classification) -> None:
        look, theme = self.look, self.look.theme
        if not found.roc.size:
            return
        points = layer.pixels(*found.roc)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(translucent(theme.data, 0.12))
        painter.drawPolygon(polygon(np.vstack([points, layer.pixels(1.0, 0.0)])))
        painter.setPen(stroke(look, theme.data, 2))
        painter.drawPolyline(polygon(points))
        Marker(Shape.DISC, theme.fit, look.px(6), theme.card).draw(
            painter, layer.pixels(*self.point)
        )
        corner = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom
        layer.draw_caption(painter, f"ROC curve\nAUC {number(found.auc, 3)}", corner)


class CalibrationPlot(_UnitPlot):
    def __init__(self, look: Look) -> None:
        tip = (
            "Rows are grouped by their probability. On the dashed line, a probability of 0.8 comes "
            "true for 80% of the rows. The bars are 95% intervals."
        )
        super().__init__(look, "Calibration", tip)
        self.set_titles("Predicted probability", "Observed share")

    def show_bins(self, found: Classification) -> None:
        self.found = found
        self.layer.update()

    def draw_contents(self, painter: QPainter, layer: _Layer, found: Classification) -> None:
        look, theme, bins = self.look, self.look.theme, found.calibration
        low, points, high = (
            layer.pixels(bins.predicted, y) for y in (bins.low, bins.observed, bins.high)
        )
        layer.draw_lines(painter, stroke(look, translucent(theme.data, 0.5), 1.5), low, high)
        Marker(Shape.DISC, theme.data, look.px(4.5), theme.card).draw(painter, points)
        corner = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop
        layer.draw_caption(painter, "Calibration", corner)
