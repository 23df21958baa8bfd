"""The descent loop, written once for every optimizer and loss.

It is plain Python that Numba can compile. Short runs are interpreted, so that nobody waits for the
compiler; long ones are compiled. Without fast-math both give the same bits.
"""

from collections.abc import Callable

from core.arrays import Floats, Indices

_ROWS_AHEAD, _CELLS_PER_CACHE_LINE = 12, 8

Loop = Callable[..., None]
Update = Callable[[Floats, Floats, float, int], None]
StepSize = Callable[[Floats, int, float, int], float]
Psi = Callable[[float, float, float, float], float]


def prefetch(rows: Floats, row: int, column: int) -> None:
    """Compiled, this starts loading a cell; shuffled rows would otherwise each wait for memory."""


def make_loop(
    update: Update,
    step_size: StepSize,
    psi: Psi,
    is_weighted: bool = False,
    has_lasso: bool = False,
) -> Loop:
    """The loop for an optimizer's `update` and `step_size`, and a loss's `scalar_gradient`.

    The flags are fixed here, so that the compiler drops the branches that a run does not take.
    """

    def descend(
        rows: Floats,
        order: Indices,
        position: int,
        batch_size: int,
        steps_per_epoch: int,
        loss_parameter: float,
        penalty: Floats,
        thresholds: Floats,
        first_rate: float,
        decay_steps: float,
        state: Floats,
        step: int,
        stops: Indices,
        snapshots: Floats,
        gradient: Floats,
    ) -> None:
        """Take `state` from `step` to the last of `stops`, copying it to `snapshots` at each.

        `rows` are the cells of `Rows`. `order` lists whole epochs of row numbers; it is read from
        `position` on, and from its start again when it runs out. `gradient` is scratch space.
        """
        row_count, size = rows.shape[0], state.shape[1]
        epoch_end = position - position % row_count + row_count
        for stop in range(len(stops)):
            while step < stops[stop]:
                end = min(position + batch_size, epoch_end)
                share = 1.0 / (end - position)
                for j in range(size):
                    gradient[j] = penalty[j] * state[0, j]
                for place in range(position, end):
                    coming = order[min(place + _ROWS_AHEAD, len(order) - 1)]
                    for j in range(0, size + _CELLS_PER_CACHE_LINE, _CELLS_PER_CACHE_LINE):
                        prefetch(rows, coming, j)
                    row = rows[order[place]]
                    z = 0.0
                    for j in range(size):
                        z += row[j] * state[0, j]
                    weight = row[size + 1] if is_weighted else 1.0
                    slope = psi(z, row[size], weight, loss_parameter) * share
                    for j in range(size):
                        gradient[j] += slope * row[j]
                rate = first_rate / (1.0 + step / decay_steps)
                step += 1
                update(state, gradient, rate, step)
                if has_lasso:
                    # The step that optimizers/proximal.py describes.
                    goes_on = 1.0 if step % steps_per_epoch else 0.0
                    for j in range(size):
                        moved = state[0, j] + state[-2, j]
                        limit = state[-1, j] + step_size(state, j, rate, step) * thresholds[j]
                        removed = min(max(moved, -limit), limit)
                        state[0, j] = moved - removed
                        state[-2, j] = removed * goes_on
                        state[-1, j] = limit * goes_on
                position = end if end < len(order) else 0
                if end == epoch_end:
                    epoch_end = position + row_count
            for line in range(len(state)):
                for j in range(size):
                    snapshots[stop, line, j] = state[line, j]

    return descend
