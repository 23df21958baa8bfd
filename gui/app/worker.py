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

Result = TypeVar("Result")
# A job that must run on the GUI thread because it uses widgets. Each `yield` returns control to
# the event loop, and may give the fraction that is done.
Steps = Generator[float | None, None, Result]
_STEP_INTERVAL_MILLISECONDS = 2


@dataclass(eq=False)
class Request:
    id: int
    channel: str
    job: Callable[[], Any] | Steps[Any]
    on_done: Callable[[Any], object]
    on_error: Callable[[SpringlineError], object] | None
    # The name shown in the status line. With None, the job is not shown and the user cannot cancel
    # it there.
    task: str | None
    fraction: float | None = None
    started: float = 0.0
    cancelled: bool = False
    # Set once the job has been given to a thread.
    future: Future[Any] | None = None


class Worker(QObject):
    """Requests on one channel run in sequence; different channels run concurrently."""

    activity_changed = Signal()
    # A job that has no `on_error` raised a `SpringlineError`.
    refused = Signal(str)
    _finished = Signal(object, object, object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._pool = ThreadPoolExecutor(max_workers=8, thread_name_prefix="springline")
        self._ids = count()
        self._running: dict[str, Request] = {}
        self._pending: dict[str, Request] = {}
        self._closed = False
        self._collector = GuiThreadCollector(self)
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def submit(
        self,
        channel: str,
        job: Callable[[], Result] | Steps[Result],
        on_done: Callable[[Result], object],
        on_error: Callable[[SpringlineError], object] | None = None,
        *,
        task: str | None = "Working",
        quick: bool = False,
        keep_running: bool = False,
        since: float = 0.0,
    ) -> None:
        """Run `job`, then call `on_done` or `on_error` on the GUI thread.

        A function runs on a worker thread or, if it is `quick` and the channel is free, at once on
        this thread. A generator runs on the GUI thread, one step at a time.

        An earlier request on `channel` is cancelled and its result dropped, unless
        `keep_running` is set. A drag needs that, or no request would ever finish.

        A job that continues longer work gives `since`, the monotonic time at which that began.
        """
        if self._closed:
            return
        request = Request(next(self._ids), channel, job, on_done, on_error, task, started=since)
        if running := self._running.get(channel):
            running.cancelled |= not keep_running
            self._pending[channel] = request
        elif quick and callable(job):
            self._dispatch(request, *self._run(request, job))
        else:
            self._start(request)

    def own_channel(self, owner: QObject) -> str:
        """A new channel, which is cancelled when `owner` is destroyed."""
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
        """The oldest running request that has a `task` name."""
        shown = (request for request in self._running.values() if request.task)
        return min(shown, key=lambda request: request.id, default=None)

    def cancel(self, channel: str) -> None:
        self._pending.pop(channel, None)
        if running := self._running.get(channel):
            running.cancelled = True

    def close(self, timeout: float | None = None) -> None:
        """Cancel all jobs and wait for the threads to end.

        A job with a `task` is waited for at most `timeout` seconds, since some, such as compiling,
        cannot be interrupted. The worker then stays busy.
        """
        self._closed = True
        for channel in self._running:
            self.cancel(channel)
        futures = {each.future: each for each in self._running.values() if each.future}
        for request in self._running.values():
            if isinstance(request.job, Generator):
                request.job.close()
        wait([future for future, request in futures.items() if not request.task])
        if wait(futures, timeout).not_done:
            return
        self._pool.shutdown()
        self._running.clear()
        self._collector.set_active(False)

    def _start(self, request: Request) -> None:
        request.started, job = request.started or time.monotonic(), request.job
        self._running[request.channel] = request
        if isinstance(job, Generator):
            self._advance(request, job)
        else:
            self._collector.set_active(True)
            request.future = self._pool.submit(
                lambda: self._finished.emit(request, *self._run(request, job))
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
    def _run(request: Request, job: Callable[[], Any]) -> tuple[Any, Exception | None]:
        def on_progress(task: str, fraction: float | None) -> None:
            if request.cancelled:
                raise Cancelled
            request.task, request.fraction = request.task and task, fraction

        try:
            with watching(on_progress):
                return job(), None
        except MemoryError:
            return None, SpringlineError("There is not enough memory for this.")
        except Exception as error:
            return None, error

    def _deliver(self, request: Request, result: Any, error: Exception | None) -> None:
        if self._closed:
            return
        del self._running[request.channel]
        self._collector.set_active(any(each.future for each in self._running.values()))
        if pending := self._pending.pop(request.channel, None):
            self._start(pending)
        try:
            if not request.cancelled:
                self._dispatch(request, result, error)
        finally:
            self.activity_changed.emit()

    def _dispatch(self, request: Request, result: Any, error: Exception | None) -> None:
        if error is None:
            request.on_done(result)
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

    def close(self, timeout: float | None = None) -> None:
        self._closed = True
        for channel in self._channels:
            self.cancel(channel)
