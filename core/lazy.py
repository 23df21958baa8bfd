"""pandas, imported when it is first used. The window's first screen does not need it."""

from typing import TYPE_CHECKING

__all__ = ["pd"]

if TYPE_CHECKING:
    import pandas as pd
else:
    # `importlib.util.LazyLoader` is not safe between threads before Python 3.12.
    class _Pandas:
        def __getattr__(self, name: str) -> object:
            import pandas

            value = vars(self)[name] = getattr(pandas, name)
            return value

    pd = _Pandas()
