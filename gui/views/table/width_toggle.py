"""Widens the table by hiding the loss plots."""

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtWidgets import QSplitter

from gui.widgets.look import Look

# The minimum usable width of the centre tabs.
_CENTRE_WIDTH = 490


class WidthToggle(QObject):
    changed = Signal()

    def __init__(self, splitter: QSplitter, look: Look) -> None:
        """`splitter` holds the table, the centre tabs and the loss plots."""
        super().__init__(splitter)
        self._splitter, self._look = splitter, look
        self._normal_sizes: list[int] = []

    @property
    def is_wide(self) -> bool:
        return bool(self._normal_sizes)

    def toggle(self) -> None:
        if self.is_wide:
            self.narrow()
            return
        self._normal_sizes = left, middle, right = self._splitter.sizes()
        centre = min(middle, self._look.px(_CENTRE_WIDTH))
        self._splitter.window().installEventFilter(self)
        self._arrange([left + middle + right - centre, centre, 0])

    def narrow(self) -> None:
        if self.is_wide:
            sizes, self._normal_sizes = self._normal_sizes, []
            self._splitter.window().removeEventFilter(self)
            self._arrange(sizes)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Restore the normal sizes before the window saves its layout."""
        if event.type() is QEvent.Type.Close:
            self.narrow()
        return False

    def _arrange(self, sizes: list[int]) -> None:
        if plots := self._splitter.widget(2):
            plots.setVisible(not self.is_wide)
        self._splitter.setSizes(sizes)
        self.changed.emit()
