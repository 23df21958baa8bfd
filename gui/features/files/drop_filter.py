"""Receives files that are dropped on the window or opened from the macOS Finder."""

import os
import sys
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QDropEvent, QFileOpenEvent
from PySide6.QtWidgets import QWidget

# Cocoa repeats the command line as the event loop starts. A later event is the user's own.
_LAUNCH_MILLISECONDS = 5000


class FileDropFilter(QObject):
    file_received = Signal(Path)

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._arguments: set[str] = set()
        window.setAcceptDrops(True)
        window.installEventFilter(self)

    def handle_file_open_events(self, arguments: Iterable[str | Path]) -> None:
        """Cocoa sends the command line's `arguments` as files to open too. Those are ignored."""
        # An application-wide event filter slows every event, so only macOS gets one.
        if sys.platform == "darwin" and (application := QCoreApplication.instance()):
            self._arguments = set(map(_canonical, arguments))
            QTimer.singleShot(_LAUNCH_MILLISECONDS, self, self._arguments.clear)
            application.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            if (name := _canonical(event.file())) in self._arguments:
                self._arguments.remove(name)
            else:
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


def _canonical(path: str | Path) -> str:
    """One spelling for each file. macOS writes an accent as a character of its own."""
    return unicodedata.normalize("NFC", os.path.realpath(path))
