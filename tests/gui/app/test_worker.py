import gc
import threading
import weakref

import pytest

from core.errors import SpringlineError
from gui.app.worker import Worker


@pytest.fixture
def worker():
    worker = Worker()
    yield worker
    worker.close()


class Cycle:
    def __init__(self):
        self.itself = self


def test_garbage_is_collected_during_a_job_and_only_on_the_gui_thread(worker, qtbot):
    threads, collected, results = set(), threading.Event(), []

    def finalise():
        threads.add(threading.current_thread())
        collected.set()

    def job():
        for _ in range(10 * gc.get_threshold()[0]):
            weakref.finalize(Cycle(), finalise)
        return collected.wait(30)

    worker.submit("job", job, results.append)
    qtbot.waitUntil(lambda: bool(results), timeout=60_000)
    assert results == [True]
    assert threads == {threading.main_thread()}
    assert gc.isenabled()


def test_automatic_collection_stays_off_until_every_worker_is_idle(worker, qtbot):
    gate, other = threading.Event(), Worker()
    worker.submit("long", lambda: gate.wait(30), bool)
    other.submit("short", int, bool)
    qtbot.waitUntil(lambda: not other.is_busy())
    other.close()
    assert not gc.isenabled()
    gate.set()


def test_a_generator_reports_progress_and_is_closed_by_a_newer_request(worker, qtbot):
    events = []

    def first():
        try:
            while True:
                yield 0.25
        finally:
            events.append("closed")

    def second():
        yield None
        return threading.current_thread()

    worker.submit("export", first(), events.append)
    assert worker.progress("export") == 0.25
    worker.submit("export", second(), events.append)
    qtbot.waitUntil(lambda: not worker.is_busy())
    assert events == ["closed", threading.main_thread()]


def test_an_error_in_a_generator_reaches_on_error(worker, qtbot):
    error, errors = SpringlineError("No."), []

    def steps():
        yield None
        raise error

    worker.submit("export", steps(), print, errors.append)
    qtbot.waitUntil(lambda: not worker.is_busy())
    assert errors == [error]
