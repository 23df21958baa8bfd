"""Horizontal sliders whose handle jumps to a click."""

import math

from PySide6.QtCore import QRect, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QSlider, QStyle, QStyleOptionSlider

_NOTCHES_PER_DECADE = 20


class Slider(QSlider):
    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)

    def handle_area(self) -> QRect:
        option = QStyleOptionSlider()
        self.initStyleOption(option)
        control, part = QStyle.ComplexControl.CC_Slider, QStyle.SubControl.SC_SliderHandle
        return self.style().subControlRect(control, option, part, self)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        handle, x = self.handle_area(), event.position().toPoint().x()
        if event.button() == Qt.MouseButton.LeftButton and not handle.left() <= x <= handle.right():
            span, offset = self.width() - handle.width(), x - handle.width() // 2
            self.setValue(
                QStyle.sliderValueFromPosition(self.minimum(), self.maximum(), offset, span)
            )
        super().mousePressEvent(event)


class LogSlider(Slider):
    """Chooses a positive number, to two digits, on a logarithmic scale."""

    chosen = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        self.setPageStep(_NOTCHES_PER_DECADE // 2)
        self.valueChanged.connect(self._moved)

    def show_value(self, value: float, low: float, high: float) -> None:
        """Does nothing during a drag, which would move the scale under the pointer."""
        if not self.isSliderDown():
            with QSignalBlocker(self):
                self.setRange(_notch(low), _notch(high))
                self.setValue(_notch(value))

    def share_of(self, value: float) -> float:
        """Where `value` lies along the slider, from 0 to 1."""
        notch = math.log10(value) * _NOTCHES_PER_DECADE
        return (notch - self.minimum()) / max(self.maximum() - self.minimum(), 1)

    def _moved(self, notch: int) -> None:
        self.chosen.emit(float(f"{10 ** (notch / _NOTCHES_PER_DECADE):.2g}"))


def _notch(value: float) -> int:
    return round(math.log10(min(max(value, 1e-300), 1e300)) * _NOTCHES_PER_DECADE)
