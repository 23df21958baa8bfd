"""A value that a view keeps up to date on the worker."""

from collections.abc import Callable
from functools import partial
from typing import Generic, TypeVar

from PySide6.QtCore import QObject, Signal

from core.errors import SpringlineError
from gui.app.worker import Worker

Value = TypeVar("Value")


class Latest(QObject, Generic[Value]):
    """Holds the latest value or error, and the key that it was requested with."""

    # An answer came, or the user cancelled the work.
    changed = Signal()

    def __init__(self, owner: QObject, worker: Worker, task: str | None) -> None:
        super().__init__(owner)
        self._worker, self._task, self._channel = worker, task, worker.own_channel(self)
        self.value: Value | None = None
        self.error = ""
        self.key: object = None
        self.is_stopped = False
        self._wanted: object = None
        self._is_asking = False
        worker.activity_changed.connect(self._notice_stop)

    @property
    def is_current(self) -> bool:
        return self.key is not None and self.key == self._wanted

    def want(
        self,
        key: object,
        job: Callable[[], Value],
        *,
        quick: bool = False,
        keep_running: bool = False,
        since: float = 0.0,
    ) -> None:
        """Run `job` unless `key` equals the last one. A quick answer is there on return."""
        if key == self._wanted:
            return
        self._wanted, self.is_stopped, self._is_asking = key, False, True
        try:
            self._worker.submit(
                self._channel,
                job,
                partial(self._take, key),
                partial(self._take_error, key),
                task=self._task,
                quick=quick,
                keep_running=keep_running,
                since=since,
            )
        finally:
            self._is_asking = False

    def give_up(self) -> None:
        """Drop unfinished work. The next `want` asks for it again."""
        self._worker.cancel(self._channel)
        self._wanted, self.is_stopped = self.key, False

    def clear(self) -> None:
        self.value, self.error, self.key = None, "", None
        self.give_up()

    def _take(self, key: object, value: Value | None, error: str = "") -> None:
        self.key, self.value, self.error = key, value, error
        if not self._is_asking:
            self.changed.emit()

    def _take_error(self, key: object, error: SpringlineError) -> None:
        self._take(key, None, str(error))

    def _notice_stop(self) -> None:
        if self._is_asking or self.is_stopped or self._worker.is_busy(self._channel):
            return
        if self.key != self._wanted:
            self.is_stopped = True
            self.changed.emit()
