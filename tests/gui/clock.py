"""A simulated clock for timers and background jobs, so that a run does not depend on timing."""

import heapq
import time
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import count

from PySide6.QtCore import QEvent, QEventLoop, QTimer
from PySide6.QtWidgets import QApplication, QProgressDialog
from shiboken6 import isValid

# Typing pauses and the like are shorter than this. Autosave and the status line's remarks are not.
_SOON_MILLISECONDS = 600
_MOST_EVENTS = 20_000


class Clock:
    """Time passes only in `advance` and `settle`. Jobs run on this thread, `latency()` ms late."""

    def __init__(self, app, monkeypatch, latency=lambda: 0):
        self._worker, self._latency = app.session.worker, latency
        self.now, self._ids, self._queue, self._timers = 0, count(), [], {}
        self._process_events = QApplication.processEvents
        running = [timer for timer in app.window.findChildren(QTimer) if timer.isActive()]
        for timer in running:
            timer.stop()
        submit, set_duration = ThreadPoolExecutor.submit, QProgressDialog.setMinimumDuration

        def submit_job(pool, *job, **options):
            is_workers = pool is self._worker._pool
            return self._submit(*job) if is_workers else submit(pool, *job, **options)

        for owner, name, replacement in (
            (time, "monotonic", lambda: 1e6 + self.now / 1000),
            (QTimer, "start", lambda timer, *interval: self._start(timer, *interval)),
            (QTimer, "stop", lambda timer: self._timers.pop(timer, None) and None),
            (QTimer, "isActive", lambda timer: timer in self._timers),
            (QTimer, "singleShot", self._single_shot),
            (QApplication, "processEvents", self._process),
            (ThreadPoolExecutor, "submit", submit_job),
            # It would appear by the real clock.
            (QProgressDialog, "setMinimumDuration", lambda box, _: set_duration(box, 10**9)),
            (app, "settle", self.settle),
        ):
            monkeypatch.setattr(owner, name, replacement)
        for timer in running:
            timer.start()

    def advance(self, milliseconds):
        end = self.now + milliseconds
        self._flush()
        while self._queue and self._queue[0][0] <= end:
            self._run_next()
        self.now = max(self.now, end)
        self._flush()

    def settle(self):
        """Go on until no job is left, and nothing but playback is about to happen."""
        for _ in range(_MOST_EVENTS):
            self._flush()
            soon = self.now + _SOON_MILLISECONDS
            is_due = any(due <= soon and is_once for due, _, is_once, _ in self._queue)
            if not (is_due or self._worker.is_busy()):
                return
            self._run_next()
        raise AssertionError("The window never comes to rest.")

    def _flush(self):
        # Each round delivers the layout requests that the last one posted.
        for _ in range(3):
            self._process_events()
        QApplication.sendPostedEvents(None, QEvent.DeferredDelete)

    def _process(self, flags=QEventLoop.AllEvents):
        if flags & QEventLoop.WaitForMoreEvents and self._queue:
            self._run_next()
        self._process_events()

    def _run_next(self):
        due, _, _, run = heapq.heappop(self._queue)
        self.now = max(self.now, due)
        run()
        QApplication.sendPostedEvents(None, QEvent.MetaCall)

    def _after(self, milliseconds, run, is_once=True):
        heapq.heappush(self._queue, (self.now + milliseconds, next(self._ids), is_once, run))

    def _submit(self, job):
        self._after(self._latency(), job)
        # The worker takes the answer from a signal, and must not wait for this as it closes.
        done = Future()
        done.set_result(None)
        return done

    def _single_shot(self, milliseconds, owner, run):
        self._after(milliseconds, lambda: isValid(owner) and run())

    def _start(self, timer, interval=None):
        if interval is not None:
            timer.setInterval(interval)
        self._timers[timer] = started = object()

        def fire():
            if self._timers.get(timer) is started and isValid(timer):
                del self._timers[timer]
                if not timer.isSingleShot():
                    self._start(timer)
                timer.timeout.emit()

        self._after(timer.interval(), fire, timer.isSingleShot())
