"""A cached property that takes no lock.

Before Python 3.12, `functools.cached_property` holds one lock for all instances of a class, so a
long fit in one thread makes every other fit wait. Without it, two threads may compute the same
value twice, which is harmless on immutable objects.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

__all__ = ["cached_property"]

if TYPE_CHECKING:
    from functools import cached_property
else:

    class cached_property:
        def __init__(self, compute: Callable[[Any], Any]) -> None:
            self.compute, self.__doc__ = compute, compute.__doc__

        def __get__(self, instance: Any, owner: type | None = None) -> Any:
            if instance is None:
                return self
            value = instance.__dict__[self.compute.__name__] = self.compute(instance)
            return value
