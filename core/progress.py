"""How long work reports where it is, and how it is stopped.

Long loops call `report`. Whoever started the work listens with `watching`, and cancels by
raising from the listener. Nothing has to be passed down through the calls in between.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[str, float | None], None]

_listener: ContextVar[Listener | None] = ContextVar("progress_listener", default=None)


class Cancelled(Exception):
    """Raised by a listener to stop the work that it watches."""


def report(task: str, fraction: float | None = None) -> None:
    """Say that `task` ("Reading") is `fraction` done, or just under way."""
    if listener := _listener.get():
        listener(task, fraction)


@contextmanager
def watching(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
