"""Compiles the descent loop with Numba, once for each kind of run."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from types import CodeType, FunctionType, ModuleType
from typing import Any, cast

from core.solvers import kernel
from core.solvers.kernel import Loop, Psi, StepSize, Update

# The loops that this process has compiled, or loaded from Numba's disk cache.
LOOPS: dict[tuple[object, ...], Loop] = {}


def compiled(update: Update, step_size: StepSize, psi: Psi, *flags: bool) -> Loop:
    """Takes the arguments of `kernel.make_loop`."""
    if (parts := (update, step_size, psi, *flags)) not in LOOPS:
        LOOPS[parts] = _compile(update, step_size, psi, *flags)
    return LOOPS[parts]


def _compile(update: Update, step_size: StepSize, psi: Psi, *flags: bool) -> Loop:
    import numba

    from core.solvers.prefetch import prefetch_code

    for part in (update, step_size, psi):
        _register(part)
    source = kernel.make_loop(update, step_size, psi, *flags)
    # Numba notices changes only in the loop's own file, but it names cache files and machine code
    # after the function. With this name, other code can never be loaded in place of this.
    digest = fingerprint(source, update, step_size, psi, prefetch_code)
    source.__qualname__ = "_".join(["descend", digest, *map(str, flags)])
    loop = numba.njit(nogil=True, error_model="numpy")(source)
    # Raised where no folder is writable; the loop is then compiled once for each start.
    with suppress(RuntimeError):
        loop.enable_caching()
    return cast(Loop, loop)


@cache
def _register(function: Callable[..., Any]) -> None:
    from numba.extending import register_jitable

    register_jitable(function)


def fingerprint(*functions: Callable[..., Any]) -> str:
    """A digest of the functions' bytecode and the globals that they read.

    It needs no source files, which the self-contained application lacks.
    """
    parts = [list(_described(each, {})) for each in functions]
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def _described(value: object, scope: dict[str, Any]) -> Iterator[object]:
    if isinstance(value, FunctionType):
        yield from _described(value.__code__, value.__globals__)
    elif isinstance(value, CodeType):
        yield value.co_code, value.co_names
        for each in (*value.co_consts, *(scope.get(name) for name in value.co_names)):
            yield from _described(each, scope)
    else:
        yield value.__name__ if isinstance(value, ModuleType) else value
