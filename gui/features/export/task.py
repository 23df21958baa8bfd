"""Runs an export slice by slice, so that the window stays alive."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QCoreApplication, QObject, Qt, QTimer
from PySide6.QtWidgets import QProgressDialog, QWidget

from core.errors import SpringlineError
from gui.features.export.studio import Slices
from gui.widgets.dialogs import show_refusal

Value = TypeVar("Value")
_PAUSE_MILLISECONDS = 2
_PATIENCE_MILLISECONDS = 300
_PROGRESS_STEPS = 100


class Task(QObject):
    """Deletes itself once it has ended."""

    def __init__(
        self,
        owner: QObject,
        slices: Slices[Value],
        on_done: Callable[[Value], object],
        on_error: Callable[[str], object],
        on_progress: Callable[[float], object] | None = None,
    ) -> None:
        super().__init__(owner)
        self._slices: Slices[Any] = slices
        self._on_done, self._on_error, self._on_progress = on_done, on_error, on_progress
        self._is_stopped = False
        self._timer = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self._timer.timeout.connect(self.advance)
        self._timer.start()

    def stop(self) -> None:
        self._is_stopped = True
        self._timer.stop()
        self._slices.close()
        self.deleteLater()

    def advance(self) -> None:
        self._timer.stop()
        try:
            share = next(self._slices)
        except StopIteration as end:
            self.stop()
            self._on_done(end.value)
        except SpringlineError as error:
            self.stop()
            self._on_error(str(error))
        except Exception:
            self.stop()
            raise
        else:
            # A modal progress bar handles events as it moves, among them its own Cancel.
            if share is not None and self._on_progress:
                self._on_progress(share)
            if not self._is_stopped:
                self._timer.start()


def with_progress(
    window: QWidget, text: str, slices: Slices[Value], on_done: Callable[[Value], object]
) -> None:
    """Run `slices` behind a progress bar with a Cancel button."""
    bar = QProgressDialog(text, "Cancel", 0, 0, window)
    bar.setWindowTitle("Springline")
    bar.setAutoClose(False)
    bar.setAutoReset(False)

    def show_share(share: float) -> None:
        bar.setMaximum(_PROGRESS_STEPS)
        bar.setValue(round(share * _PROGRESS_STEPS))

    task = Task(window, slices, on_done, partial(show_refusal, window), show_share)
    task.destroyed.connect(bar.deleteLater)
    bar.canceled.connect(task.stop)
    bar.setWindowModality(Qt.WindowModality.WindowModal)
    bar.setMinimumDuration(_PATIENCE_MILLISECONDS)
    bar.setValue(0)
    # The first slice copies the session, which must be the one that the user asked about.
    task.advance()


def finish(slices: Slices[Value]) -> Value:
    """Run `slices` to their end, where no event loop is running."""
    try:
        while True:
            next(slices)
            time.sleep(_PAUSE_MILLISECONDS / 1000)
            QCoreApplication.processEvents()
    except StopIteration as end:
        answer: Value = end.value
        return answer
    finally:
        slices.close()
