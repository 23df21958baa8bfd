"""The recorded course of a descent, within a fixed amount of memory."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Indices
from core.solvers.space import Space

HISTORY_BYTES = 64 * 2**20
_MOST_CLOSED_FORM_RECORDS = 512
# Where a loss takes a pass over the rows, the first records get about this many multiplications.
_SCORING_WORK = 20_000_000


@dataclass(frozen=True, eq=False)
class History:
    """Recorded steps, ascending from 0, with the weights and losses after each."""

    steps: Indices
    weights: Floats
    mse: Floats
    validation_mse: Floats | None
    # The training and validation loss, where they are not the MSE.
    other_losses: tuple[Floats, Floats | None] | None = None

    @classmethod
    def of(
        cls, space: Space, steps: Indices, weights: Floats, losses: Floats | None = None
    ) -> "History":
        """`losses` are those of `losses_at`, if they are known already."""
        losses = losses_at(space, weights) if losses is None else losses
        pairs = [
            (training, validation if space.problem.validation else None)
            for training, validation in losses.reshape(-1, 2, len(steps))
        ]
        return cls(steps, weights, *pairs[-1], pairs[0] if len(pairs) > 1 else None)

    @property
    def loss(self) -> Floats:
        """The objective's training loss, without the penalty."""
        return self.other_losses[0] if self.other_losses else self.mse

    @property
    def validation_loss(self) -> Floats | None:
        return self.other_losses[1] if self.other_losses else self.validation_mse

    def penalised_loss(self, space: Space) -> Floats:
        """What the descent lowers: the training loss plus the penalty."""
        if not space.problem.penalty:
            return self.loss
        with np.errstate(over="ignore", invalid="ignore"):
            return self.loss + space.problem.penalty.value(space.coef(self.weights))


def losses_at(space: Space, weights: Floats) -> Floats:
    """Rows of training and validation loss, then the same for the MSE if that is another loss.

    Without held-out rows, the validation row repeats the training row.
    """
    problem, shifted = space.problem, space.shifted(weights)
    objective, held_out = problem.objective, problem.validation
    pairs = [(objective.training_loss(shifted), objective.validation_loss(shifted))]
    if not objective.is_quadratic:
        pairs.append((problem.qr.mse(shifted), held_out.mse(shifted) if held_out else None))
    return np.vstack([(first, first if second is None else second) for first, second in pairs])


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
