"""The descent loop and the update rules, written once.

This is plain Python that Numba can compile. Short runs are interpreted, so that nobody waits for a
compiler; long ones are compiled. Without fast-math both give the same bits. It all stays in one
file because Numba's cache watches only the file of the function that it compiles.
"""

import math
from collections.abc import Callable
from functools import cache

import numpy as np

from core.arrays import Floats, Indices

PLAIN, MOMENTUM, ADAM = range(3)
MOMENTUM_DECAY = 0.9
ADAM_MEAN_DECAY, ADAM_SQUARE_DECAY, ADAM_EPSILON = 0.9, 0.999, 1e-8
# A state has three lines: the weights, then the running means that momentum and Adam keep.
STATE_LINES = 3

Loop = Callable[..., None]


def plain_update(state: Floats, j: int, gradient: float, rate: float) -> None:
    state[0, j] -= rate * gradient


def momentum_update(state: Floats, j: int, gradient: float, rate: float) -> None:
    """Polyak's heavy ball."""
    state[1, j] = MOMENTUM_DECAY * state[1, j] + gradient
    state[0, j] -= rate * state[1, j]


def adam_update(state: Floats, j: int, gradient: float, rate: float, step: int) -> None:
    """Kingma and Ba (2015), algorithm 1."""
    state[1, j] = ADAM_MEAN_DECAY * state[1, j] + (1 - ADAM_MEAN_DECAY) * gradient
    state[2, j] = ADAM_SQUARE_DECAY * state[2, j] + (1 - ADAM_SQUARE_DECAY) * gradient * gradient
    mean = state[1, j] / (1 - math.pow(ADAM_MEAN_DECAY, float(step)))
    square = state[2, j] / (1 - math.pow(ADAM_SQUARE_DECAY, float(step)))
    state[0, j] -= rate * mean / (math.sqrt(square) + ADAM_EPSILON)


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
) -> None:
    """Take `state` from `step` to the last of `stops`, copying it to `snapshots` at each.

    `rows` is [X y]. `order` lists whole epochs of row numbers; it is read from `position` on,
    and from its start again when it runs out.
    """
    row_count, size = rows.shape[0], rows.shape[1] - 1
    total = np.zeros(size)
    epoch_end = position - position % row_count + row_count
    for stop in range(len(stops)):
        while step < stops[stop]:
            end = min(position + batch_size, epoch_end)
            for place in range(position, end):
                row = order[place]
                error = -rows[row, size]
                for j in range(size):
                    error += rows[row, j] * state[0, j]
                for j in range(size):
                    total[j] += error * rows[row, j]
            share = 1.0 / (end - position)
            rate = first_rate / (1.0 + step / decay_steps)
            step += 1
            for j in range(size):
                gradient = total[j] * share + penalty[j] * state[0, j]
                total[j] = 0.0
                if rule == PLAIN:
                    plain_update(state, j, gradient, rate)
                elif rule == MOMENTUM:
                    momentum_update(state, j, gradient, rate)
                else:
                    adam_update(state, j, gradient, rate, step)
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

    for update in (plain_update, momentum_update, adam_update):
        register_jitable(update)
    loop: Loop = numba.njit(cache=True, nogil=True, error_model="numpy")(descend)
    return loop


def is_compiled() -> bool:
    return compiled.cache_info().currsize > 0
