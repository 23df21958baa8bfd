"""The recorded course of a descent, within a fixed amount of memory."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Indices
from core.solvers.kernel import STATE_LINES

HISTORY_BYTES = 64 * 2**20
_MOST_LEAPS = 512


@dataclass(frozen=True, eq=False)
class History:
    """Recorded steps, ascending from 0, with the weights and losses after each."""

    steps: Indices
    weights: Floats
    mse: Floats
    validation_mse: Floats | None
    # The training and validation loss, where they are not the MSE.
    other_losses: tuple[Floats, Floats | None] | None = None

    @property
    def loss(self) -> Floats:
        """The objective's training loss, without the penalty."""
        return self.other_losses[0] if self.other_losses else self.mse

    @property
    def validation_loss(self) -> Floats | None:
        return self.other_losses[1] if self.other_losses else self.validation_mse


def recorded_steps(last_walked: int, last_step: int, size: int) -> Indices:
    """Every step at first, then at gaps that double with the step count, and always the last.

    The steps in between are replayed from the record before them when somebody asks.
    """
    affordable = HISTORY_BYTES // (8 * (STATE_LINES * size + 3))
    dense = 1024
    while dense > 2 and dense + dense // 2 * (last_walked // dense).bit_length() >= affordable:
        dense //= 2
    parts = [np.arange(min(dense, last_walked))]
    for doubling in range((last_walked // dense).bit_length()):
        start = dense << doubling
        parts.append(np.arange(start, min(2 * start, last_walked), 2 << doubling))
    walked = np.concatenate([*parts, [last_walked]]).astype(np.intp)
    if last_step == last_walked:
        return walked
    leaps = int(np.clip(affordable - len(walked), 1, _MOST_LEAPS))
    return np.append(walked, np.geomspace(last_walked, last_step, leaps + 1)[1:].astype(np.intp))
