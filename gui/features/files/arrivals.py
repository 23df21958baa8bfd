"""Files that the desktop hands over: dropped on the window, or opened from the Finder."""

import sys
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt, Signal
from PySide6.QtGui import QDropEvent, QFileOpenEvent
from PySide6.QtWidgets import QWidget


class Arrivals(QObject):
    arrived = Signal(Path)

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        window.setAcceptDrops(True)
        window.installEventFilter(self)

    def listen_to_the_finder(self) -> None:
        # A filter on the application sees every event, which is too slow to do for nothing.
        if sys.platform == "darwin" and (application := QCoreApplication.instance()):
            application.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            self.arrived.emit(Path(event.file()))
            return True
        if isinstance(event, QDropEvent):
            return self._take(event)
        if event.type() is QEvent.Type.Show and watched is self._window:
            # The native window sees a drag before any text field or plot can claim it.
            self._window.windowHandle().installEventFilter(self)
        return False

    def _take(self, event: QDropEvent) -> bool:
        """Also answers the drag's entering and moving."""
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if not paths:
            return False
        # After a move, the file manager would delete the original.
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        if event.type() is QEvent.Type.Drop:
            self.arrived.emit(paths[0])
        return True
