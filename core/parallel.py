"""Two threads of our own for a pass over many rows, and none of the linear algebra library's.

Its threads wait for one another by spinning. On small blocks that gains little, and beside any
other busy program it is tens of times slower.
"""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from functools import cache
from typing import Any, TypeVar

Item = TypeVar("Item")
Answer = TypeVar("Answer")
# Fixed, so that sums are rounded alike on every machine.
SHARES = 2
_WORTH_A_THREAD = 500_000
# Each thread's parser keeps tens of megabytes; with more, a streamed descent would pass 500 MB.
_READING_THREADS = 2

_lock = threading.Lock()
_holders: list[Any] = []


@cache
def _libraries() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit is process-wide: the first thread to come sets it, and the last one lifts it."""
    with _lock:
        _holders.append(_holders[0] if _holders else _libraries().limit(limits=1, user_api="blas"))
    try:
        yield
    finally:
        with _lock:
            limit = _holders.pop()
            if not _holders:
                limit.restore_original_limits()


def in_shares(work: Callable[[slice], Answer], numbers: int) -> list[Answer]:
    """Call `work` with slices that divide any sequence between them, side by side if it pays."""
    if numbers < _WORTH_A_THREAD:
        return [work(slice(None))]
    first, *others = (slice(share, None, SHARES) for share in range(SHARES))
    with one_blas_thread(), ThreadPoolExecutor(len(others)) as pool:
        # The copied context carries the progress listener, through which work is cancelled.
        pending = [pool.submit(copy_context().run, work, share) for share in others]
        return [work(first), *(future.result() for future in pending)]


def in_order(work: Callable[[Item], Answer], items: Iterable[Item]) -> Iterator[Answer]:
    """Work on several blocks at once, without reading further ahead than that takes."""
    waiting: deque[Future[Answer]] = deque()
    with ThreadPoolExecutor(_READING_THREADS, "reading") as pool:
        for item in items:
            waiting.append(pool.submit(work, item))
            if len(waiting) > _READING_THREADS:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
