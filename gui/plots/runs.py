"""How runs are told apart on the loss curve and the landscape."""

from PySide6.QtCore import QPointF, QSize, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from gui.look import Look


def rival_pen(look: Look, index: int) -> QPen:
    """Besides its colour, each pinned run has a number, written where the run ends."""
    return look.pen(look.theme.rival(index), 1.6)


class RunLegend(QWidget):
    """One line for each curve: a sample of its pen, and its name."""

    def __init__(self, look: Look) -> None:
        super().__init__()
        self._look = look
        self.entries: list[tuple[QPen, str]] = []
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def set_entries(self, entries: list[tuple[QPen, str]]) -> None:
        if entries != self.entries:
            self.entries = entries
            self.setAccessibleName("Legend: " + "; ".join(text for _, text in entries))
            self.updateGeometry()
            self.update()

    def sizeHint(self) -> QSize:
        return QSize(0, len(self.entries) * self._look.px(16))

    def paintEvent(self, event: QPaintEvent) -> None:
        look = self._look
        line, indent, metrics = look.px(16), look.px(24), QFontMetrics(look.font())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(look.font())
            for index, (pen, text) in enumerate(self.entries):
                middle = (index + 0.5) * line
                painter.setPen(pen)
                painter.drawLine(QPointF(2, middle), QPointF(indent - look.px(6), middle))
                painter.setPen(look.theme.text)
                shown = metrics.elidedText(text, Qt.TextElideMode.ElideRight, self.width() - indent)
                baseline = middle + (metrics.ascent() - metrics.descent()) / 2
                painter.drawText(QPointF(indent, baseline), shown)
