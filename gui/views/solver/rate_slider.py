"""A logarithmic slider for the learning rate, which shows where the rate turns unstable."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter, QPaintEvent

from gui.widgets.look import Look
from gui.widgets.sliders import LogSlider

_DECADES_BELOW, _DECADES_ABOVE = 3.5, 0.6


class RateSlider(LogSlider):
    def __init__(self, look: Look) -> None:
        super().__init__()
        self._look = look
        self.limit: float | None = None

    def show_rate(self, rate: float, limit: float | None, suggested: float) -> None:
        self.limit, anchor = limit, limit or 20 * suggested
        low = min(anchor / 10**_DECADES_BELOW, suggested)
        self.show_value(rate, low, anchor * 10**_DECADES_ABOVE)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.limit is None or not self.isEnabled():
            return
        look, handle = self._look, self.handle_area()
        x = handle.width() / 2 + self.share_of(self.limit) * (self.width() - handle.width())
        y = handle.toRectF().center().y()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setClipRegion(self.visibleRegion().subtracted(handle))
            # Dotted as well as coloured, so that colour is not the only cue.
            painter.setPen(look.pen(look.theme.error, 2, Qt.PenStyle.DotLine))
            painter.drawLine(QPointF(x, y), QPointF(self.width() - 1, y))
            painter.setPen(look.pen(look.theme.error, 2))
            painter.drawLine(QPointF(x, y - look.px(6)), QPointF(x, y + look.px(6)))
