"""Shows uncaught exceptions in a dialog, and keeps the application running."""

import platform
import sys
import traceback
from types import TracebackType

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMessageBox, QWidget

from core.errors import SpringlineError
from core.version import __version__
from gui.widgets.dialogs import message_box, show_error


class ExceptionReporter(QObject):
    """Install `report` as `sys.excepthook`."""

    # Emitted just before the dialog opens.
    reported = Signal()
    # Queued, because an exception can come from a paint event or another thread.
    _caught = Signal(object)

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._seen: set[str] = set()
        self._is_showing = False
        self._caught.connect(self._show, Qt.ConnectionType.QueuedConnection)

    def report(
        self, kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        self._caught.emit(error.with_traceback(trace))

    def _show(self, error: BaseException) -> None:
        if isinstance(error, SpringlineError):
            show_error(self._window, str(error))
            return
        trace = "".join(traceback.format_exception(error))
        if sys.stderr:
            sys.stderr.write(trace)
        # An exception in painting recurs on every repaint, so each traceback is shown once.
        if self._is_showing or trace in self._seen:
            return
        self._seen.add(trace)
        self.reported.emit()
        details = (
            f"Springline {__version__}, Python {sys.version}, {platform.platform()}\n\n{trace}"
        )
        box = message_box(
            self._window,
            "Something went wrong inside Springline, and the last action may not have "
            "finished.\n\nYour table is still here: you can continue, or save it.",
        )
        box.setDetailedText(details)
        box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Close))
        copy = box.addButton("Copy details", QMessageBox.ButtonRole.ActionRole)
        copy.clicked.connect(lambda: QGuiApplication.clipboard().setText(details))
        box.finished.connect(self._closed)
        self._is_showing = True
        box.open()

    def _closed(self) -> None:
        self._is_showing = False
