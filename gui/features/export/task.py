"""Waits for an export that the worker is running: behind a progress dialog, or blocking."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from PySide6.QtCore import QCoreApplication, QEventLoop, Qt
from PySide6.QtWidgets import QProgressDialog, QWidget

from gui.app.context import Context
from gui.app.worker import Steps, Worker

Value = TypeVar("Value")
_DIALOG_DELAY_MILLISECONDS = 300
_PROGRESS_MAXIMUM = 100


class _ProgressDialog(QProgressDialog):
    """Shows the progress of its own worker channel, and deletes itself when that is idle."""

    def __init__(self, worker: Worker, window: QWidget, text: str) -> None:
        super().__init__(text, "Cancel", 0, 0, window)
        self._worker, self.channel = worker, worker.own_channel(self)
        self.setWindowTitle("Springline")
        self.setAutoClose(False)
        self.setAutoReset(False)
        self.setWindowModality(Qt.WindowModality.WindowModal)
        self.setMinimumDuration(_DIALOG_DELAY_MILLISECONDS)
        self.setValue(0)
        self.canceled.connect(self._cancel_job)
        # Queued, because `setValue` on a modal dialog processes events.
        worker.activity_changed.connect(self._update, Qt.ConnectionType.QueuedConnection)

    def _cancel_job(self) -> None:
        self._worker.cancel(self.channel)

    def _update(self) -> None:
        if not self._worker.is_busy(self.channel):
            self.deleteLater()
        elif (fraction := self._worker.progress(self.channel)) and not self.wasCanceled():
            self.setMaximum(_PROGRESS_MAXIMUM)
            self.setValue(round(fraction * _PROGRESS_MAXIMUM))


def with_progress(
    context: Context,
    window: QWidget,
    text: str,
    steps: Steps[Value],
    on_done: Callable[[Value], object],
) -> None:
    """Run `steps` behind a progress dialog with a Cancel button.

    The first step runs before this returns, so it copies the session as the user sees it now.
    """
    worker = context.session.worker
    worker.submit(_ProgressDialog(worker, window, text).channel, steps, on_done, task=None)


def finish(steps: Steps[Value]) -> Value:
    """Run `steps` and return the result, for callers that have no event loop running."""
    worker, outcome = Worker(), Future[Value]()

    def capture() -> Steps[None]:
        try:
            outcome.set_result((yield from steps))
        except Exception as error:
            outcome.set_exception(error)

    worker.submit("finish", capture(), lambda _: None, task=None)
    try:
        while not outcome.done():
            QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    finally:
        worker.close()
    return outcome.result()
