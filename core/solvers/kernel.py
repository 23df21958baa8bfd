"""The descent loop and the update rules, written once.

This is plain Python that Numba can compile. Short runs are interpreted, so that nobody waits for a
compiler; long ones are compiled. Without fast-math both give the same bits. It all stays in one
file because Numba's cache watches only the file of the function that it compiles.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, cast

from core.arrays import Floats, Indices

PLAIN, MOMENTUM, ADAM = range(3)
MOMENTUM_DECAY = 0.9
ADAM_MEAN_DECAY, ADAM_SQUARE_DECAY, ADAM_EPSILON = 0.9, 0.999, 1e-8
# A state has three lines: the weights, then the running means that momentum and Adam keep.
STATE_LINES = 3
_ROWS_AHEAD, _CELLS_PER_LINE = 12, 8

Loop = Callable[..., None]


def plain_update(state: Floats, gradient: Floats, rate: float) -> None:
    for j in range(len(gradient)):
        state[0, j] -= rate * gradient[j]


def momentum_update(state: Floats, gradient: Floats, rate: float) -> None:
    """Polyak's heavy ball."""
    for j in range(len(gradient)):
        state[1, j] = MOMENTUM_DECAY * state[1, j] + gradient[j]
        state[0, j] -= rate * state[1, j]


def adam_update(state: Floats, gradient: Floats, rate: float, step: int) -> None:
    """Kingma and Ba (2015), algorithm 1."""
    mean_share = 1 - math.pow(ADAM_MEAN_DECAY, float(step))
    square_share = 1 - math.pow(ADAM_SQUARE_DECAY, float(step))
    for j in range(len(gradient)):
        slope = gradient[j]
        state[1, j] = ADAM_MEAN_DECAY * state[1, j] + (1 - ADAM_MEAN_DECAY) * slope
        state[2, j] = ADAM_SQUARE_DECAY * state[2, j] + (1 - ADAM_SQUARE_DECAY) * slope * slope
        spread = math.sqrt(state[2, j] / square_share) + ADAM_EPSILON
        state[0, j] -= rate * (state[1, j] / mean_share) / spread


def prefetch(rows: Floats, row: int, column: int) -> None:
    """Compiled, this starts loading a cell; shuffled rows would otherwise each wait for memory."""


def descend(
    rows: Floats,
    order: Indices,
    position: int,
    batch_size: int,
    penalty: Floats,
    rule: int,
    first_rate: float,
    decay_steps: float,
    state: Floats,
    step: int,
    stops: Indices,
    snapshots: Floats,
    gradient: Floats,
) -> None:
    """Take `state` from `step` to the last of `stops`, copying it to `snapshots` at each.

    `rows` is [X y]. `order` lists whole epochs of row numbers; it is read from `position` on,
    and from its start again when it runs out. `gradient` is scratch space.
    """
    row_count, size = rows.shape[0], rows.shape[1] - 1
    epoch_end = position - position % row_count + row_count
    for stop in range(len(stops)):
        while step < stops[stop]:
            end = min(position + batch_size, epoch_end)
            share = 1.0 / (end - position)
            for j in range(size):
                gradient[j] = penalty[j] * state[0, j]
            for place in range(position, end):
                coming = order[min(place + _ROWS_AHEAD, len(order) - 1)]
                for j in range(0, size + _CELLS_PER_LINE, _CELLS_PER_LINE):
                    prefetch(rows, coming, j)
                row = rows[order[place]]
                error = -row[size]
                for j in range(size):
                    error += row[j] * state[0, j]
                error *= share
                for j in range(size):
                    gradient[j] += error * row[j]
            rate = first_rate / (1.0 + step / decay_steps)
            step += 1
            if rule == PLAIN:
                plain_update(state, gradient, rate)
            elif rule == MOMENTUM:
                momentum_update(state, gradient, rate)
            else:
                adam_update(state, gradient, rate, step)
            position = end if end < len(order) else 0
            if end == epoch_end:
                epoch_end = position + row_count
        for line in range(STATE_LINES):
            for j in range(size):
                snapshots[stop, line, j] = state[line, j]


@cache
def compiled() -> Loop:
    import numba
    from numba.extending import register_jitable

    from core.solvers.prefetch import compile_as_prefetch

    compile_as_prefetch(prefetch)
    for update in (plain_update, momentum_update, adam_update):
        register_jitable(update)
    # The loop allocates nothing, so it needs no reference counting, which would double its time.
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "_nrt": False}
    loop = numba.njit(**options)(descend)
    # Raised where no folder is writable; the loop is then compiled once for each start.
    with suppress(RuntimeError):
        loop.enable_caching()
    return cast(Loop, loop)


def is_compiled() -> bool:
    return compiled.cache_info().currsize > 0
