"""The recorded course of a descent, within a fixed amount of memory."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Indices
from core.solvers.space import Space

HISTORY_BYTES = 64 * 2**20
_MOST_CLOSED_FORM_RECORDS = 512
_EARLY_EPOCHS = 32
# Where a loss takes a pass over the rows, the first records get about this many multiplications.
_SCORING_WORK = 20_000_000


@dataclass(frozen=True, eq=False)
class History:
    """Recorded steps, ascending from 0, with the weights and losses after each."""

    steps: Indices
    weights: Floats
    # The model's own loss, without the penalty.
    loss: Floats
    validation_loss: Floats | None

    @classmethod
    def of(
        cls, space: Space, steps: Indices, weights: Floats, losses: Floats | None = None
    ) -> "History":
        """`losses` are those of `losses_at`, if they are known already."""
        training, validation = losses_at(space, weights) if losses is None else losses
        return cls(steps, weights, training, validation if space.problem.validation else None)

    def penalised_loss(self, space: Space) -> Floats:
        """What the descent lowers: the training loss plus the penalty."""
        if not space.problem.penalty:
            return self.loss
        with np.errstate(over="ignore", invalid="ignore"):
            return self.loss + space.problem.penalty.value(space.coef(self.weights))


def losses_at(space: Space, weights: Floats) -> Floats:
    """Rows of training and validation loss. Without held-out rows, the second repeats the first."""
    objective, shifted = space.problem.objective, space.shifted(weights)
    training, validation = objective.training_loss(shifted), objective.validation_loss(shifted)
    return np.vstack([training, training if validation is None else validation])


def at_epoch_ends(steps: Indices, steps_per_epoch: int) -> Indices:
    """Recorded `steps` that suit a noisy lasso, whose zeros are surest at the end of an epoch."""
    early = _EARLY_EPOCHS * steps_per_epoch
    ends = np.append(
        np.arange(0, early, steps_per_epoch), -(-steps // steps_per_epoch) * steps_per_epoch
    )
    return np.union1d(steps[steps < early], np.minimum(ends, steps[-1]))


def recorded_steps(
    last_iterated: int, last_step: int, cells: int, scoring_cost: int = 0
) -> Indices:
    """Every step at first, then at gaps that double with the step count, and always the last.

    The steps in between are replayed on demand from the record before them. A record holds
    `cells` numbers, and its loss costs `scoring_cost` multiplications.
    """
    affordable = HISTORY_BYTES // (8 * cells)
    dense = 1024
    while dense > 16 and dense * scoring_cost > _SCORING_WORK:
        dense //= 2
    while dense > 2 and dense + dense // 2 * (last_iterated // dense).bit_length() >= affordable:
        dense //= 2
    parts = [np.arange(min(dense, last_iterated))]
    for doubling in range((last_iterated // dense).bit_length()):
        start = dense << doubling
        parts.append(np.arange(start, min(2 * start, last_iterated), 2 << doubling))
    iterated = np.concatenate([*parts, [last_iterated]]).astype(np.intp)
    if last_step == last_iterated:
        return iterated
    more = int(np.clip(affordable - len(iterated), 1, _MOST_CLOSED_FORM_RECORDS))
    return np.append(iterated, np.geomspace(last_iterated, last_step, more + 1)[1:].astype(np.intp))
