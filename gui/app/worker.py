"""Schedules fits, file operations and exports. On each channel the newest request wins."""

import time
from collections.abc import Callable, Generator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any, TypeVar
from uuid import uuid4

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from core.errors import SpringlineError
from core.progress import Cancelled, watching
from gui.app.garbage import GuiThreadCollector

Answer = TypeVar("Answer")
# A job that must run on the GUI thread because it uses widgets. Each `yield` returns control to
# the event loop, and may give the fraction that is done.
Steps = Generator[float | None, None, Answer]
_STEP_INTERVAL_MILLISECONDS = 2


@dataclass(eq=False)
class Request:
    id: int
    channel: str
    job: Callable[[], Any] | Steps[Any]
    on_done: Callable[[Any], object]
    on_error: Callable[[SpringlineError], object] | None
    # What the progress strip calls it; None keeps it out of the strip and of its Cancel button.
    task: str | None
    fraction: float | None = None
    started: float = 0.0
    cancelled: bool = False
    # Set once the job has been given to a thread.
    future: Future[Any] | None = None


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
        self._collector = GuiThreadCollector(self)
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def submit(
        self,
        channel: str,
        job: Callable[[], Answer] | Steps[Answer],
        on_done: Callable[[Answer], object],
        on_error: Callable[[SpringlineError], object] | None = None,
        *,
        task: str | None = "Working",
        quick: bool = False,
        patient: bool = False,
    ) -> None:
        """Run `job`, then call `on_done` or `on_error` on the GUI thread.

        A function runs on a worker thread or, if it is `quick` and the channel is free, at once on
        this thread. A generator runs on the GUI thread, one step at a time.

        An earlier request on `channel` is cancelled and its result dropped, unless this one is
        `patient`. Continuous changes such as a drag need that, or no request would ever finish.
        """
        if self._closed:
            return
        request = Request(next(self._ids), channel, job, on_done, on_error, task)
        if running := self._running.get(channel):
            running.cancelled |= not patient
            self._waiting[channel] = request
        elif quick and callable(job):
            self._answer(request, *self._attempt(request, job))
        else:
            self._start(request)

    def own_channel(self, owner: QObject) -> str:
        """A new channel, whose answers are dropped once `owner` is gone."""
        channel = uuid4().hex
        owner.destroyed.connect(lambda: self.cancel(channel))
        return channel

    def is_busy(self, channel: str | None = None) -> bool:
        return bool(self._running) if channel is None else channel in self._running

    def progress(self, channel: str) -> float | None:
        """The fraction done that the job on `channel` last reported, if any."""
        request = self._running.get(channel)
        return request.fraction if request else None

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
        futures = {each.future: each for each in self._running.values() if each.future}
        for request in self._running.values():
            if isinstance(request.job, Generator):
                request.job.close()
        wait([future for future, request in futures.items() if not request.task])
        if wait(futures, patience).not_done:
            return
        self._pool.shutdown()
        self._running.clear()
        self._collector.set_active(False)

    def _start(self, request: Request) -> None:
        request.started, job = time.monotonic(), request.job
        self._running[request.channel] = request
        if isinstance(job, Generator):
            self._advance(request, job)
        else:
            self._collector.set_active(True)
            request.future = self._pool.submit(
                lambda: self._finished.emit(request, *self._attempt(request, job))
            )
        self.activity_changed.emit()

    def _advance(self, request: Request, steps: Steps[Any]) -> None:
        if request.cancelled:
            steps.close()
        try:
            fraction = next(steps)
        except StopIteration as stop:
            self._finished.emit(request, stop.value, None)
        except Exception as error:
            self._finished.emit(request, None, error)
        else:
            if fraction is not None:
                request.fraction = fraction
                self.activity_changed.emit()
            next_step = partial(self._advance, request, steps)
            QTimer.singleShot(_STEP_INTERVAL_MILLISECONDS, self, next_step)

    @staticmethod
    def _attempt(request: Request, job: Callable[[], Any]) -> tuple[Any, Exception | None]:
        def listen(task: str, fraction: float | None) -> None:
            if request.cancelled:
                raise Cancelled
            request.task, request.fraction = request.task and task, fraction

        try:
            with watching(listen):
                return job(), None
        except MemoryError:
            return None, SpringlineError("There is not enough memory for this.")
        except Exception as error:
            return None, error

    def _deliver(self, request: Request, answer: Any, error: Exception | None) -> None:
        if self._closed:
            return
        del self._running[request.channel]
        self._collector.set_active(any(each.future for each in self._running.values()))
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


class ScopedWorker(Worker):
    """Forwards jobs to `worker` on private channels, which `close` cancels without waiting."""

    def __init__(self, worker: Worker, parent: QObject) -> None:
        super().__init__(parent)
        self._worker, self._prefix = worker, uuid4().hex
        self._channels: set[str] = set()
        worker.activity_changed.connect(self.activity_changed)

    def submit(self, channel: str, *job: Any, **options: Any) -> None:
        if not self._closed:
            self._channels.add(channel)
            options["task"] = None
            self._worker.submit(self._prefix + channel, *job, **options)

    def is_busy(self, channel: str | None = None) -> bool:
        channels = self._channels if channel is None else [channel]
        return any(self._worker.is_busy(self._prefix + each) for each in channels)

    def cancel(self, channel: str) -> None:
        self._worker.cancel(self._prefix + channel)

    def close(self, patience: float | None = None) -> None:
        self._closed = True
        for channel in self._channels:
            self.cancel(channel)
