"""Progress reporting and cancellation.

Long loops call `report`. The caller installs a listener with `watching`, and cancels by raising
from it. The listener is a context variable, so it is not passed as an argument.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[str, float | None], None]

_listener: ContextVar[Listener | None] = ContextVar("progress_listener", default=None)


class Cancelled(Exception):
    """Raised by a listener to cancel the work."""


def report(task: str, fraction: float | None = None) -> None:
    """Report that `task`, such as "Reading", is `fraction` done. None means unknown."""
    if listener := _listener.get():
        listener(task, fraction)


@contextmanager
def watching(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def portion(task: str, start: float, end: float) -> Iterator[None]:
    """Report the steps inside as the stretch of `task` between these two fractions."""
    outer = _listener.get()

    def listener(_: str, fraction: float | None) -> None:
        if outer:
            outer(task, start + (end - start) * (fraction or 0))

    with watching(listener):
        yield


@contextmanager
def within(task: str, fraction: float) -> Iterator[None]:
    """Report this, and report it again in place of whatever the steps inside report."""
    report(task, fraction)
    outer = _listener.get()
    with watching(lambda *_: outer(task, fraction) if outer else None):
        yield
