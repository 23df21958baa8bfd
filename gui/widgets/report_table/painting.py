"""The plot of a table's intervals, and a header with that plot's axis and the sort arrow."""

import math

from PySide6.QtCore import QLineF, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPolygonF
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from core.wording import number
from gui.widgets.look import Look
from gui.widgets.report_table.model import Index, ReportModel

_LEFT_MARGIN, _RIGHT_MARGIN = 20, 12


def _pixel(model: ReportModel, look: Look, rect: QRect, value: float) -> float:
    low, high = model.plot_range
    share = min(max((value - low) / (high - low), 0), 1)
    width = rect.width() - look.px(_LEFT_MARGIN + _RIGHT_MARGIN)
    return rect.left() + look.px(_LEFT_MARGIN) + share * width


class IntervalDelegate(QStyledItemDelegate):
    """Draws a bar for the interval and a dot, which is hollow if the interval holds zero."""

    def __init__(self, model: ReportModel, look: Look, parent: QWidget) -> None:
        super().__init__(parent)
        self._model, self._look = model, look

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        model, look, theme, rect = self._model, self._look, self._look.theme, option.rect
        painter.save()
        zero, middle = round(_pixel(model, look, rect, 0)), QRectF(rect).center().y()
        painter.setPen(look.pen(theme.disabled))
        painter.drawLine(zero, rect.top(), zero, rect.bottom())
        interval = model.table.lines[index.row()].interval
        if interval and math.isfinite(interval.centre):
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            is_clear = interval.excludes_zero
            colour = theme.data if is_clear else theme.muted
            if interval.low < interval.high:
                low, high = (_pixel(model, look, rect, x) for x in (interval.low, interval.high))
                painter.setPen(look.pen(colour, 2))
                painter.drawLine(QLineF(low, middle, high, middle))
            painter.setPen(look.pen(colour, 1.4))
            painter.setBrush(QColor(colour if is_clear else theme.card))
            centre, radius = _pixel(model, look, rect, interval.centre), 2.8 * look.zoom
            painter.drawEllipse(QPointF(centre, middle), radius, radius)
        painter.restore()


class ReportHeader(QHeaderView):
    def __init__(self, model: ReportModel, look: Look, parent: QWidget) -> None:
        super().__init__(Qt.Orientation.Horizontal, parent)
        self._model, self._look = model, look

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        painter.save()
        if section == self._model.plot_column:
            self._paint_axis(painter, rect)
        else:
            super().paintSection(painter, rect, section)
        painter.restore()
        if section == self._model.sorted_column:
            self._paint_arrow(painter, rect, section)

    def _paint_axis(self, painter: QPainter, rect: QRect) -> None:
        model, look = self._model, self._look
        painter.fillRect(rect, QColor(look.theme.card))
        painter.setPen(QColor(look.theme.grid))
        painter.drawLine(rect.bottomLeft(), rect.bottomRight())
        painter.setPen(QColor(look.theme.muted))
        painter.setFont(look.font(11))
        low, high = model.plot_range
        room = rect.width() - look.px(_LEFT_MARGIN + _RIGHT_MARGIN)
        least = (high - low) * look.px(34) / max(room, 1)
        power = 10.0 ** math.floor(math.log10(least))
        step = next(power * factor for factor in (1, 2, 5, 10, 20) if power * factor >= least)
        for multiple in range(math.ceil(low / step), math.floor(high / step) + 1):
            x = round(_pixel(model, look, rect, multiple * step))
            painter.drawLine(x, rect.bottom() - look.px(3), x, rect.bottom())
            box = QRect(x - look.px(30), rect.top(), look.px(60), rect.height() - look.px(2))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, number(multiple * step, 3))

    def _paint_arrow(self, painter: QPainter, rect: QRect, section: int) -> None:
        look, order = self._look, self._model.order
        width = self.fontMetrics().horizontalAdvance(self._model.table.headings[section].text)
        offset = min(width + look.px(11), rect.width() - look.px(3))
        x = rect.right() - offset if section else rect.left() + offset
        y, size = QRectF(rect).center().y(), 3.2 * look.zoom
        tip = size * 0.7 * (1 if order and order[1] else -1)
        corners = [QPointF(x - size, y - tip), QPointF(x + size, y - tip), QPointF(x, y + tip)]
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(look.theme.accent))
        painter.drawPolygon(QPolygonF(corners))
        painter.restore()
