"""The loss curves of a fit, in the units that the user chose to see."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.model.result import Result
from core.present.measures import Measure
from core.present.plots.guessing import level_fit
from core.present.round_off import without_rounding
from core.solvers.descent import TrainingState
from core.solvers.space import Space

FEWEST_STEPS = 30
_FEWEST_EPOCHS = 10


@dataclass(frozen=True, eq=False)
class LossChart:
    """A line is an array of two rows: steps or epochs, and heights (losses or their logarithms).

    All but the validation loss include the penalty.
    """

    training: Floats | None
    validation: Floats | None
    comparison_runs: tuple[Floats, ...]
    # The least loss, unless it is hidden, and its height.
    minimum: float | None
    floor: float
    # The axes reach at least this far, so that the first steps do not keep rescaling them.
    least_width: float
    least_top: float
    is_log: bool
    # False for separated classes, whose loss only approaches `minimum`.
    is_reached: bool = True

    @property
    def lines(self) -> list[Floats]:
        return [
            line
            for line in (self.training, self.validation, *self.comparison_runs)
            if line is not None
        ]

    @property
    def width(self) -> float:
        return max([self.least_width, *(float(line[0, -1]) for line in self.lines)])

    @property
    def heights(self) -> tuple[float, float]:
        # A logarithmic axis that ended at a hidden minimum would give it away.
        low = self.least_top - 1 if self.minimum is None else self.floor
        values = np.concatenate([[low, self.least_top], *(line[1] for line in self.lines)])
        return float(values.min()) if self.is_log else 0.0, float(values.max())


def loss_chart(
    result: Result,
    space: Space,
    training_state: TrainingState | None,
    comparisons: Sequence[TrainingState],
    measure: Measure,
    is_log: bool,
    by_epoch: bool,
    furthest_step: int,
    *,
    hidden: bool = False,
) -> LossChart:
    problem, objective = result.problem, result.problem.objective
    factor = measure.factor(problem.qr)
    # A perfect fit has no logarithm; this far below the target's size, all is rounding anyway.
    lowest = 1e-16 * problem.target_variance or 1e-16

    def height(loss: Floats | float) -> Floats:
        scaled = factor * np.clip(loss, lowest * is_log, 1e290)
        return np.asarray(np.log10(scaled) if is_log else scaled)

    def unit(run: TrainingState) -> int:
        return run.plan.steps_per_epoch if by_epoch else 1

    def line(run: TrainingState, loss: Floats) -> Floats:
        return np.stack([run.history.steps / unit(run), height(loss)])

    def penalised(loss: float, coef: Floats) -> float:
        return loss + float(problem.penalty.value(coef))

    best = objective.best_loss
    if not objective.loss.is_binary:
        best = without_rounding(best, problem)
    elif problem.separation and problem.separation.is_complete:
        best = 0.0
    best = penalised(best, problem.minimum.coef)
    training = validation = None
    width = float(_FEWEST_EPOCHS if by_epoch else FEWEST_STEPS)
    if training_state is not None:
        history = training_state.history
        losses = history.penalised_loss(space)
        training = line(training_state, losses)
        validation = (
            None
            if history.validation_loss is None
            else line(training_state, history.validation_loss)
        )
        steps = min(FEWEST_STEPS, width * unit(training_state), training_state.plan.last_step or 1)
        width, start = max(steps, furthest_step) / unit(training_state), float(losses[0])
    else:
        # The loss at which a descent from zero would begin.
        shifted = -problem.terms.target_offset
        if result.is_guess:
            training = np.stack(
                [[0.0], [height(penalised(result.training_loss, result.solution.coef))]]
            )
            if not problem.target_is_constant:
                # The loss of the level line, which holds still while the guess moves.
                shifted = level_fit(problem)
        start = space.estimated_loss(shifted)
    comparison_runs = tuple(
        line(run, run.history.penalised_loss(run.plan.space)) for run in comparisons
    )
    top = start or 1.0
    if not hidden:
        top = max(top, (3 if is_log else 1.3) * max(best, lowest))
    minimum = None if hidden else factor * best
    floor, least_top = float(height(best)), float(height(top))
    return LossChart(
        training,
        validation,
        comparison_runs,
        minimum,
        floor,
        width,
        least_top,
        is_log,
        not problem.separation,
    )
