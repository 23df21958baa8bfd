"""Chunks worked on by a Dask cluster. Only the command line imports this module."""

import logging
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from core.data.reading.sources import Bookmark
from core.errors import SpringlineError
from core.progress import report
from core.streaming.files import Answer, FileChunk, Files
from core.version import __version__
from core.wording import quoted

LOCAL = "local"
CONNECT_SECONDS = 10.0
# How long a cluster may be without workers, as while a lost one is started again.
WORKER_SECONDS = 60.0
_POLL_SECONDS = 5.0
_CHUNKS_PER_TASK = 8
_TASKS_PER_THREAD = 3
_LOOPBACK = "127.0.0.1"


@contextmanager
def connected(scheduler: str, workers: int | None = None) -> Iterator["Cluster"]:
    try:
        import dask
        import distributed
    except ImportError as error:
        raise SpringlineError(
            "--scheduler needs Dask. Install Springline with its “cluster” extra, "
            "or leave the option out to fit on this machine."
        ) from error
    untyped: Any = distributed
    with ExitStack() as stack:
        # Dask logs a traceback for each failure that is put into words here.
        logging.disable(logging.ERROR)
        stack.callback(logging.disable, logging.NOTSET)
        address = scheduler
        if scheduler == LOCAL:
            report("Starting workers")
            stack.enter_context(dask.config.set({"distributed.scheduler.http.routes": []}))
            address = stack.enter_context(
                untyped.LocalCluster(
                    n_workers=workers or os.cpu_count(),
                    threads_per_worker=1,
                    host=_LOOPBACK,
                    dashboard_address=None,
                    # Even without a dashboard the scheduler serves HTTP, on every interface.
                    scheduler_kwargs={"dashboard": False, "dashboard_address": f"{_LOOPBACK}:0"},
                    silence_logs=logging.CRITICAL,
                )
            )
        try:
            if scheduler != LOCAL:
                # A client that is given a malformed address hangs as it closes.
                untyped.comm.get_address_host_port(scheduler, strict=True)
            client = untyped.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, RuntimeError, TypeError) as error:
            raise SpringlineError(
                f"No Dask scheduler answers at {quoted(scheduler)}. Check that it is running, and "
                "that the address looks like tcp://HOST:8786."
            ) from error
        stack.callback(client.close)
        cluster = Cluster(client)
        stack.callback(cluster.release)
        yield cluster


class Cluster:
    """Sends out bookmarks and gathers answers. Dask repeats the tasks of a worker that is lost."""

    def __init__(self, client: Any) -> None:
        self.client = client
        self._files: list[Files] = []

    def take_on(self, files: Files) -> None:
        """From now on, the workers read `files`."""
        for path, scan in zip(files.paths, files.scans, strict=True):
            if scan.source.encoding is None:
                raise SpringlineError(
                    f"{quoted(path.name)} is not a text file, so workers cannot read it in parts. "
                    "Save it as CSV, or leave --scheduler out."
                )
        self.check({str(path): path.stat().st_size for path in files.paths})
        files.cluster = self
        self._files.append(files)

    def release(self) -> None:
        """A result computes statistics on demand. From now on, this machine reads their rows."""
        for files in self._files:
            files.cluster = None

    def check(self, sizes: dict[str, int]) -> None:
        """Refuses workers without this version of Springline, or without files of these sizes."""
        with _failures():
            version, found = self.client.run_on_scheduler(_inspector(), [])
            if fault := _fault(version, found, {}):
                raise SpringlineError(f"The scheduler {fault}")
            self._await_workers()
            for worker, (version, found) in self.client.run(_inspector(), list(sizes)).items():
                if fault := _fault(version, found, sizes):
                    raise SpringlineError(f"The worker at {worker} {fault}")

    def __call__(
        self, work: Callable[[FileChunk], Answer], chunks: Iterable[FileChunk], /
    ) -> Iterator[Answer]:
        waiting: deque[Any] = deque()
        left = iter(chunks)
        with _failures():
            ahead = _TASKS_PER_THREAD * self._await_workers()
            while batch := tuple(islice(left, _CHUNKS_PER_TASK)):
                assert all(isinstance(chunk.block, Bookmark) for chunk in batch)
                waiting.append(self.client.submit(_Task(work, batch), pure=False))
                if len(waiting) > ahead:
                    yield from self._answers(waiting.popleft())
            while waiting:
                yield from self._answers(waiting.popleft())

    def _answers(self, future: Any) -> Any:
        while True:
            try:
                return future.result(timeout=_POLL_SECONDS)
            except TimeoutError:
                self._await_workers()

    def _await_workers(self) -> int:
        """How many threads they have."""
        try:
            self.client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError as error:
            raise SpringlineError(
                "The scheduler has no workers. Start some with “dask worker ADDRESS”."
            ) from error
        return max(1, sum(self.client.nthreads().values()))


class _Task:
    """An object of its own, so that Dask does not search the chunks for references to tasks."""

    def __init__(self, work: Callable[[FileChunk], object], chunks: tuple[FileChunk, ...]) -> None:
        self._work, self._chunks = work, chunks

    def __call__(self) -> list[object]:
        return [self._work(chunk) for chunk in self._chunks]


@contextmanager
def _failures() -> Iterator[None]:
    from concurrent.futures import CancelledError

    from distributed import KilledWorker

    try:
        yield
    except KilledWorker as error:
        raise SpringlineError(
            "Workers failed repeatedly on one part of the file. See their logs; they may need "
            "more memory."
        ) from error
    except (OSError, CancelledError) as error:
        raise SpringlineError(
            "The cluster dropped the work. Check that the scheduler is still running."
        ) from error


def _inspector() -> Callable[[list[str]], tuple[str | None, dict[str, int]]]:
    # A nested function travels as code, so it also runs where Springline is not installed.
    def inspect(names: list[str]) -> tuple[str | None, dict[str, int]]:
        try:
            from core.version import __version__ as version
        except ImportError:
            return None, {}
        return version, {name: Path(name).stat().st_size for name in names if Path(name).is_file()}

    return inspect


def _fault(version: str | None, found: dict[str, int], sizes: dict[str, int]) -> str | None:
    if version != __version__:
        has = f"Springline {version}" if version else "no Springline"
        return f"has {has}. Install Springline {__version__} on the scheduler and every worker."
    for name, size in sizes.items():
        if found.get(name) != size:
            sees = "has a different" if name in found else "cannot see"
            return f"{sees} {quoted(name)}. Every worker needs the same file at the same path."
    return None
