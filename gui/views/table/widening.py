"""Lends the table the room of the loss plots, so that more of its columns are in sight."""

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtWidgets import QSplitter

from gui.widgets.look import Look

# The least at which the centre tabs can be read.
_CENTRE_WIDTH = 490


class Widening(QObject):
    changed = Signal()

    def __init__(self, splitter: QSplitter, look: Look) -> None:
        """`splitter` holds the table, the centre tabs and the loss plots."""
        super().__init__(splitter)
        self._splitter, self._look = splitter, look
        self._usual_sizes: list[int] = []

    @property
    def is_wide(self) -> bool:
        return bool(self._usual_sizes)

    def toggle(self) -> None:
        if self.is_wide:
            self.narrow()
            return
        self._usual_sizes = left, middle, right = self._splitter.sizes()
        centre = min(middle, self._look.px(_CENTRE_WIDTH))
        self._splitter.window().installEventFilter(self)
        self._arrange([left + middle + right - centre, centre, 0])

    def narrow(self) -> None:
        if self.is_wide:
            sizes, self._usual_sizes = self._usual_sizes, []
            self._splitter.window().removeEventFilter(self)
            self._arrange(sizes)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """The layout that the window remembers is the usual one."""
        if event.type() is QEvent.Type.Close:
            self.narrow()
        return False

    def _arrange(self, sizes: list[int]) -> None:
        if plots := self._splitter.widget(2):
            plots.setVisible(not self.is_wide)
        self._splitter.setSizes(sizes)
        self.changed.emit()
