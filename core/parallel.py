"""Run passes over many rows on two threads, with BLAS limited to one thread.

BLAS threads busy-wait. On small blocks they gain little, and when another program is using the CPU
they are tens of times slower.
"""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from functools import cache
from typing import Any, TypeVar

Item = TypeVar("Item")
Answer = TypeVar("Answer")
# A fixed thread count, so that sums round identically on every machine.
SHARES = 2
_MIN_PARALLEL_SIZE = 500_000
# Each parser thread holds tens of megabytes. With more, streaming would exceed 500 MB.
_READING_THREADS = 2

_lock = threading.Lock()
_holders: list[Any] = []


@cache
def _libraries() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Limit BLAS to one thread. The limit is process-wide, so it is reference-counted."""
    with _lock:
        _holders.append(_holders[0] if _holders else _libraries().limit(limits=1, user_api="blas"))
    try:
        yield
    finally:
        with _lock:
            limit = _holders.pop()
            if not _holders:
                limit.restore_original_limits()


def map_slices(work: Callable[[slice], Answer], numbers: int) -> list[Answer]:
    """Call `work` with interleaved slices, in parallel if `numbers` (the workload) is large."""
    if numbers < _MIN_PARALLEL_SIZE:
        return [work(slice(None))]
    first, *others = (slice(share, None, SHARES) for share in range(SHARES))
    with one_blas_thread(), ThreadPoolExecutor(len(others)) as pool:
        # Copy the context so that the progress listener can cancel the other thread.
        pending = [pool.submit(copy_context().run, work, share) for share in others]
        return [work(first), *(future.result() for future in pending)]


def map_items(work: Callable[[Item], Answer], items: Sequence[Item], numbers: int) -> list[Answer]:
    """Map `work` over `items`, in parallel if `numbers` (the workload of each) is large."""
    shares = map_slices(lambda share: list(map(work, items[share])), numbers)
    return [shares[at % len(shares)][at // len(shares)] for at in range(len(items))]


def map_ordered(work: Callable[[Item], Answer], items: Iterable[Item]) -> Iterator[Answer]:
    """Map `work` over `items` in parallel and in order, with bounded read-ahead."""
    waiting: deque[Future[Answer]] = deque()
    with ThreadPoolExecutor(_READING_THREADS, "reading") as pool:
        for item in items:
            waiting.append(pool.submit(work, item))
            if len(waiting) > _READING_THREADS:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
