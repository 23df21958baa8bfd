"""A selection rectangle that the keyboard moves over a plot."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QKeyEvent

from gui.widgets.keys import ARROWS

BAND_KEYS = "Shift+arrows select rows in a box, and Ctrl+Shift+arrows resize it."
# The box moves on a grid of this many steps each way.
_STEPS = 12
_MODIFIER = Qt.KeyboardModifier


class KeyBand:
    def __init__(self) -> None:
        # The lower left corner and the size, in steps.
        self._corner, self._size = np.full(2, _STEPS // 3), np.full(2, _STEPS // 3)

    def follow(self, event: QKeyEvent) -> bool:
        """Move or resize the box. False if the key does neither."""
        way, modifiers = ARROWS.get(event.key()), event.modifiers()
        if way is None or not modifiers & _MODIFIER.ShiftModifier:
            return False
        if modifiers & _MODIFIER.ControlModifier:
            self._size = np.clip(self._size + way, 1, _STEPS)
        else:
            self._corner = self._corner + way
        self._corner = np.clip(self._corner, 0, _STEPS - self._size)
        return True

    def within(self, area: QRectF) -> QRectF:
        step = np.array([area.width(), area.height()]) / _STEPS
        (left, bottom), (width, height) = self._corner * step, self._size * step
        return QRectF(area.left() + left, area.bottom() - bottom - height, width, height)
