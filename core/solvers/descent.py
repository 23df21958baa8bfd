"""A descent run: resumable, replayable to any step, and honest about where it stands."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Indices, Mask
from core.errors import FitError
from core.model.estimate import Status
from core.model.problem import Problem, Solution
from core.model.result import Result
from core.solvers.exact import not_unique
from core.solvers.history import History, recorded_steps
from core.solvers.kernel import STATE_LINES
from core.solvers.plan import Plan
from core.solvers.remarks import leapt, stopped, why_diverged, why_unfinished
from core.solvers.settings import Rule, Settings
from core.solvers.space import Space
from core.solvers.stepper import Stepper

# Loss as a multiple of the worst that a sane run meets: plainly diverged, and not worth going on.
_DIVERGED, _ABANDONED = 1e2, 1e6
# Batch descent goes on past convergence until the coefficients agree to this relative error.
_SETTLED = 5e-7


@dataclass(frozen=True, eq=False)
class TrainingState:
    """A run as it stands after some step. Immutable, so views can hold it."""

    plan: Plan
    result: Result
    # The recorded steps up to this one, and this one.
    history: History
    # The weights, and the running means of momentum or Adam.
    state: Floats
    # Positions among the training rows of the batch that led here; None for all rows or none.
    batch: Indices | None
    is_last: bool
    # The last recorded step before this one (0 at the start) and its state, to replay from.
    checkpoint: tuple[int, Floats]

    @property
    def step(self) -> int:
        return self.result.steps

    @property
    def weights(self) -> Floats:
        return np.asarray(self.state[0])


class Run:
    """Not safe to share between threads; the `TrainingState`s that it hands out are."""

    def __init__(self, problem: Problem, settings: Settings, space: Space | None = None) -> None:
        """Runs on one problem can share a `space`, and with it one copy of the scaled rows."""
        self.problem = problem
        self.plan = plan = Plan(space or Space(problem, settings.scale), settings)
        self.stepper = Stepper(plan)
        size = len(problem.terms)
        self._steps = recorded_steps(plan.last_walked, plan.last_step, size)
        self._states = np.zeros((len(self._steps), STATE_LINES, size))
        self._losses = np.empty((2 if problem.objective.is_quadratic else 4, len(self._steps)))
        self._states[0, 0] = plan.start
        first_loss = float(problem.summary.mse(plan.space.shifted(plan.start)))
        if not first_loss < 1e300:
            raise FitError("The starting weights are too large to compute with.")
        self._sane_loss = max(first_loss, problem.target_mean_square, plan.tolerance)
        self._recorded = 0
        self._overflowed = False
        # The step at which the run ends, once that is known.
        self.end: int | None = None
        self._record(self._states[:1])

    def finish(self) -> TrainingState:
        return self.at(self.plan.last_step)

    def is_quick(self, step: int) -> bool:
        """Whether `at(step)` takes only a few milliseconds."""
        step = step if self.end is None else min(step, self.end)
        return self.stepper.is_quick(step - int(self._steps[self._record_before(step)]))

    def at(self, step: int) -> TrainingState:
        """The run after `step`, or at its end if that comes first."""
        while self.end is None and self._steps[self._recorded] <= step:
            done = self._recorded
            # Short legs at first: a run is often over long before its cap.
            reach = min(
                done + min(done + 16, 256), int(np.searchsorted(self._steps, step, "right"))
            )
            last = int(self._steps[done - 1])
            self._record(
                self.stepper.advance(self._states[done - 1], last, self._steps[done:reach])
            )
        step = step if self.end is None else min(step, self.end)
        record = self._record_before(step)
        steps, states = self._steps[: record + 1], self._states[: record + 1]
        state, weights, losses = states[-1], states[:, 0], self._losses[:, : record + 1]
        if steps[-1] < step:
            replayed = self.stepper.advance(state, int(steps[-1]), np.array([step]))
            between = self._losses_at(replayed[:, 0])
            if np.isfinite(between).all():
                state, steps = replayed[0], np.append(steps, step)
                weights, losses = np.vstack([weights, state[:1]]), np.hstack([losses, between])
        step = int(steps[-1])
        held_out = self.problem.validation is not None
        pairs = [
            (pair[0], pair[1] if held_out else None) for pair in losses.reshape(-1, 2, len(steps))
        ]
        history = History(steps, weights, *pairs[0], pairs[1] if pairs[1:] else None)
        batch = self.stepper.batch_after(step - 1) if step else None
        earlier = self._record_before(max(step - 1, 0))
        checkpoint = int(self._steps[earlier]), self._states[earlier]
        result = self._result(history)
        return TrainingState(self.plan, result, history, state, batch, step == self.end, checkpoint)

    def _record_before(self, step: int) -> int:
        return int(np.searchsorted(self._steps[: self._recorded], step, side="right")) - 1

    def _losses_at(self, weights: Floats) -> Floats:
        shifted, problem = self.plan.space.shifted(weights), self.problem
        training = problem.summary.mse(shifted)
        lines = [training, problem.validation.mse(shifted) if problem.validation else training]
        if not problem.objective.is_quadratic:
            loss = problem.objective.training_loss(shifted)
            held_out = problem.objective.validation_loss(shifted)
            lines += [loss, loss if held_out is None else held_out]
        return np.stack(lines)

    def _record(self, states: Floats) -> None:
        losses = self._losses_at(states[:, 0])
        ends = ~(losses[0] <= _ABANDONED * self._sane_loss)
        if self.plan.settings.epochs is None:
            ends |= self._arrived(states[:, 0])
        kept = int(ends.argmax()) + 1 if ends.any() else len(states)
        if not losses[:, kept - 1].max() < 1e305 and self._recorded:
            kept, self._overflowed = kept - 1, True
        start, self._recorded = self._recorded, self._recorded + kept
        self._states[start : self._recorded] = states[:kept]
        self._losses[:, start : self._recorded] = losses[:, :kept]
        if ends.any() or self._overflowed or self._recorded == len(self._steps):
            self.end = int(self._steps[self._recorded - 1])

    def _arrived(self, weights: Floats) -> Mask:
        plan, problem = self.plan, self.problem
        excess = problem.objective.excess(plan.space.shifted(weights))
        converged = excess <= plan.tolerance
        if plan.is_noisy or plan.settings.rule == Rule.ADAM or not converged.any():
            return converged
        # A coefficient that is zero, or not unique, never agrees relatively; the loss tells then.
        floor = (1e-22 if problem.is_unique else 1e-16) * problem.target_variance
        best = problem.minimum.coef
        with np.errstate(invalid="ignore"):
            agrees = (np.abs(plan.space.coef(weights) - best) <= _SETTLED * np.abs(best)).all(
                axis=1
            )
        # On a nearly perfect fit, six digits can still be many standard errors away.
        agrees &= (
            excess
            <= 1e-5 * problem.minimum.mse / problem.summary.rows + 1e-15 * problem.target_variance
        )
        return converged & (agrees | (excess <= floor + plan.rounding_floor))

    def _result(self, history: History) -> Result:
        plan, problem = self.plan, self.problem
        step, weights, mse = int(history.steps[-1]), history.weights[-1], float(history.mse[-1])
        shifted = plan.space.shifted(weights)
        excess = float(problem.objective.excess(shifted))
        if self._has_diverged(history, excess):
            status, remarks = Status.DIVERGED, [why_diverged(plan, step)]
        elif excess <= plan.tolerance:
            status, remarks = Status.CONVERGED, []
        else:
            status, remarks = Status.STOPPED, [stopped(plan, step, excess)]
            if step == plan.last_step and plan.settings.epochs is None:
                remarks.append(why_unfinished(plan))
        if step > plan.last_walked:
            remarks.append(leapt(plan))
        if not problem.is_unique:
            remarks.append(not_unique(problem))
        solution = Solution(shifted, plan.space.coef(weights), mse)
        return Result(problem, plan.settings.solver, solution, status, step, tuple(remarks))

    def _has_diverged(self, history: History, excess: float) -> bool:
        plan, step = self.plan, int(history.steps[-1])
        if (self._overflowed and step == self.end) or history.mse[-1] > _DIVERGED * self._sane_loss:
            return True
        limit = None if plan.is_noisy else plan.stable_limit
        if not step or limit is None or plan.rate_after(step - 1) <= limit:
            return False
        # Past the exact limit, a loss that has begun to rise never comes down again.
        earlier = float(self.problem.objective.excess(plan.space.shifted(history.weights[-2])))
        return excess > max(plan.tolerance, earlier)
