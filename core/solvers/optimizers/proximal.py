"""The lasso's proximal step, which follows the update of any optimizer.

    u = w − η·d + c,   T ← T + s·t,   w ← sign(u)·max(|u| − T, 0),   c ← u − w

t is the penalty's threshold, and s the optimizer's step size. T and c, what the thresholds have
taken off so far, return to 0 after each epoch. So batch descent takes the textbook step, and in
noisy descent the rows' noise cancels over the epoch instead of pushing weights off zero.

The training loop takes this step itself. Here is the same for the working and for scripts.
"""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.solvers.optimizers.base import Optimizer

# The state's last two rows hold c and T.
STATE_SIZE = 2


@dataclass(frozen=True, eq=False)
class ProximalStep:
    """The numbers of one step, with an entry for each weight."""

    # w − η·d, where the optimizer alone leads.
    moved: Floats
    # c and T before the step. Both are 0 at the start of an epoch.
    carried: Floats
    earlier_threshold: Floats
    step_sizes: Floats
    # T for this step.
    threshold: Floats

    @classmethod
    def of(
        cls,
        optimizer: Optimizer,
        state: Floats,
        gradient: Floats,
        thresholds: Floats,
        rate: float,
        step: int,
    ) -> "ProximalStep":
        """Step number `step` (from 1), from the `state` before it."""
        after = state.copy()
        optimizer.update(after, gradient, rate, step)
        sizes = np.array([optimizer.step_size(after, j, rate, step) for j in range(len(gradient))])
        return cls(after[0], state[-2], state[-1], sizes, state[-1] + sizes * thresholds)


def numpy_step(optimizer: Optimizer, *, is_noisy: bool) -> tuple[str, ...]:
    """The lines that follow `numpy_update`. They see `thresholds` too."""
    threshold = f"{optimizer.numpy_step_size} * thresholds"
    if not is_noisy:
        return (f"w = np.sign(w) * np.maximum(np.abs(w) - {threshold}, 0)",)
    return (
        f"moved, threshold = w + removed, threshold + {threshold}",
        "removed = np.clip(moved, -threshold, threshold)",
        "w = moved - removed",
    )


# Before the first step of each epoch of a noisy descent.
NUMPY_EPOCH_SETUP = ("removed = threshold = 0",)
