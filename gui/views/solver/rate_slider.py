"""A logarithmic slider for the learning rate, which shows where the rate turns unstable."""

import math

from PySide6.QtCore import QPointF, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent

from gui.widgets.look import Look
from gui.widgets.sliders import Slider

_NOTCHES_PER_DECADE = 20
_DECADES_BELOW, _DECADES_ABOVE = 3.5, 0.6


class RateSlider(Slider):
    rate_chosen = Signal(float)

    def __init__(self, look: Look) -> None:
        super().__init__()
        self._look = look
        self.limit: float | None = None
        self.setPageStep(_NOTCHES_PER_DECADE // 2)
        self.valueChanged.connect(self._moved)

    def show_rate(self, rate: float, limit: float | None, suggested: float) -> None:
        self.limit = limit
        if not self.isSliderDown():
            anchor = math.log10(limit or 20 * suggested)
            low = min(_notch(10 ** (anchor - _DECADES_BELOW)), _notch(suggested))
            with QSignalBlocker(self):
                self.setRange(low, _notch(10 ** (anchor + _DECADES_ABOVE)))
                self.setValue(_notch(rate))
        self.update()

    def _moved(self, notch: int) -> None:
        self.rate_chosen.emit(float(f"{10 ** (notch / _NOTCHES_PER_DECADE):.2g}"))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.limit is None or not self.isEnabled():
            return
        look, handle = self._look, self.handle_area()
        share = (math.log10(self.limit) * _NOTCHES_PER_DECADE - self.minimum()) / max(
            self.maximum() - self.minimum(), 1
        )
        x = handle.width() / 2 + share * (self.width() - handle.width())
        y = handle.toRectF().center().y()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setClipRegion(self.visibleRegion().subtracted(handle))
            # Dotted as well as coloured, so that colour is not the only cue.
            painter.setPen(look.pen(look.theme.error, 2, Qt.PenStyle.DotLine))
            painter.drawLine(QPointF(x, y), QPointF(self.width() - 1, y))
            painter.setPen(look.pen(look.theme.error, 2))
            painter.drawLine(QPointF(x, y - look.px(6)), QPointF(x, y + look.px(6)))


def _notch(rate: float) -> int:
    return round(math.log10(rate) * _NOTCHES_PER_DECADE)
