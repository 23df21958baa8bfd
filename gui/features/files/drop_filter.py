"""Receives files that are dropped on the window or opened from the macOS Finder."""

import sys
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt, Signal
from PySide6.QtGui import QDropEvent, QFileOpenEvent
from PySide6.QtWidgets import QWidget


class FileDropFilter(QObject):
    file_received = Signal(Path)

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        window.setAcceptDrops(True)
        window.installEventFilter(self)

    def handle_file_open_events(self) -> None:
        # An application-wide event filter slows every event, so only macOS gets one.
        if sys.platform == "darwin" and (application := QCoreApplication.instance()):
            application.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            self.file_received.emit(Path(event.file()))
            return True
        if isinstance(event, QDropEvent):
            return self._handle_drop(event)
        if event.type() is QEvent.Type.Show and watched is self._window:
            # The QWindow receives a drag before a text field or plot can accept it.
            self._window.windowHandle().installEventFilter(self)
        return False

    def _handle_drop(self, event: QDropEvent) -> bool:
        """Handle a drop, drag-enter or drag-move event."""
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if not paths:
            return False
        # After a move, the file manager would delete the original.
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        if event.type() is QEvent.Type.Drop:
            self.file_received.emit(paths[0])
        return True
