"""Background work. Jobs get immutable snapshots, and on each channel the newest request wins."""

import gc
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from itertools import count
from typing import Any, TypeVar
from uuid import uuid4

from PySide6.QtCore import QObject, Qt, Signal

from core.errors import SpringlineError
from core.progress import Cancelled, watching

Answer = TypeVar("Answer")


@dataclass(eq=False)
class Request:
    id: int
    channel: str
    job: Callable[[], Any]
    on_done: Callable[[Any], object]
    on_error: Callable[[SpringlineError], object] | None
    # What the progress strip calls it; None keeps it out of the strip and of its Cancel button.
    task: str | None
    fraction: float | None = None
    started: float = 0.0
    cancelled: bool = False
    future: Future[Any] = field(default_factory=Future)


class Worker(QObject):
    """Requests on one channel run one after another; channels run side by side."""

    activity_changed = Signal()
    # A job without an `on_error` refused its input.
    refused = Signal(str)
    _finished = Signal(object, object, object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._pool = ThreadPoolExecutor(max_workers=8, thread_name_prefix="springline")
        self._ids = count()
        self._running: dict[str, Request] = {}
        self._waiting: dict[str, Request] = {}
        self._closed = False
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def submit(
        self,
        channel: str,
        job: Callable[[], Answer],
        on_done: Callable[[Answer], object],
        on_error: Callable[[SpringlineError], object] | None = None,
        *,
        task: str | None = "Working",
        quick: bool = False,
        patient: bool = False,
    ) -> None:
        """Run `job`, then call `on_done` or `on_error` on the GUI thread.

        An earlier request on `channel` is cancelled and its answer dropped, unless this one is
        `patient`: a stream of changes, such as a drag, would otherwise never see an answer.
        A `quick` job runs at once on this thread if the channel is free.
        """
        if self._closed:
            return
        request = Request(next(self._ids), channel, job, on_done, on_error, task)
        if running := self._running.get(channel):
            running.cancelled |= not patient
            self._waiting[channel] = request
        elif quick:
            self._answer(request, *self._attempt(request))
        else:
            self._start(request)

    def own_channel(self, owner: QObject) -> str:
        """A new channel, whose answers are dropped once `owner` is gone."""
        channel = uuid4().hex
        owner.destroyed.connect(lambda: self.cancel(channel))
        return channel

    def is_busy(self, channel: str | None = None) -> bool:
        return bool(self._running) if channel is None else channel in self._running

    def longest_running(self) -> Request | None:
        """The oldest request that the user may want to hear about."""
        shown = (request for request in self._running.values() if request.task)
        return min(shown, key=lambda request: request.id, default=None)

    def cancel(self, channel: str) -> None:
        self._waiting.pop(channel, None)
        if running := self._running.get(channel):
            running.cancelled = True

    def close(self, patience: float | None = None) -> None:
        """Cancel everything and wait for the threads to end.

        A job with a `task` is waited for only `patience` seconds, since some, such as compiling,
        cannot be stopped. The worker then stays busy.
        """
        self._closed = True
        for channel in self._running:
            self.cancel(channel)
        requests = self._running.values()
        wait([request.future for request in requests if not request.task])
        if wait([request.future for request in requests], patience).not_done:
            return
        self._pool.shutdown()
        self._running.clear()
        gc.enable()

    def _start(self, request: Request) -> None:
        # A collection that starts on another thread could destroy Qt objects there, and crash.
        gc.disable()
        request.started = time.monotonic()
        self._running[request.channel] = request
        request.future = self._pool.submit(
            lambda: self._finished.emit(request, *self._attempt(request))
        )
        self.activity_changed.emit()

    @staticmethod
    def _attempt(request: Request) -> tuple[Any, Exception | None]:
        def listen(task: str, fraction: float | None) -> None:
            if request.cancelled:
                raise Cancelled
            request.task, request.fraction = request.task and task, fraction

        try:
            with watching(listen):
                return request.job(), None
        except MemoryError:
            return None, SpringlineError("There is not enough memory for this.")
        except Exception as error:
            return None, error

    def _deliver(self, request: Request, answer: Any, error: Exception | None) -> None:
        if self._closed:
            return
        del self._running[request.channel]
        if not self._running:
            gc.enable()
        if following := self._waiting.pop(request.channel, None):
            self._start(following)
        try:
            if not request.cancelled:
                self._answer(request, answer, error)
        finally:
            self.activity_changed.emit()

    def _answer(self, request: Request, answer: Any, error: Exception | None) -> None:
        if error is None:
            request.on_done(answer)
        elif not isinstance(error, SpringlineError):
            raise error
        elif request.on_error:
            request.on_error(error)
        else:
            self.refused.emit(str(error))
