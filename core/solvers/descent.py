"""A descent run: it can be paused, resumed and replayed to any step."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Indices, Mask
from core.errors import FitError
from core.model.estimate import Status
from core.model.problem import Problem, Solution
from core.model.result import Result
from core.solvers.exact import not_unique
from core.solvers.history import History, at_epoch_ends, losses_at, recorded_steps
from core.solvers.plan import Plan
from core.solvers.remarks import closed_form_used, stopped, why_diverged, why_unfinished
from core.solvers.settings import Settings
from core.solvers.space import Space
from core.solvers.stepper import Stepper
from core.wording import count

# Loss as a multiple of the worst that a stable run meets: plainly diverged, and not worth going on.
_DIVERGED, _ABANDONED = 1e2, 1e6


@dataclass(frozen=True, eq=False)
class TrainingState:
    """A run as it stands after some step. Immutable, so views can hold it."""

    plan: Plan
    result: Result
    # The recorded steps up to this one, and this one.
    history: History
    # The weights, whatever else the optimizer keeps and, with a lasso, what `proximal` keeps.
    state: Floats
    # Positions among the training rows of the batch that led here; None for all rows or none.
    batch: Indices | None
    is_last: bool
    # The last recorded step before this one (0 at the start) and its state, to replay from.
    checkpoint: tuple[int, Floats]
    # How far the loss plus the penalty lies above its minimum.
    excess: float
    # How many times weaker the gradient is here than near the minimum, as a robust loss caps it.
    slowdown: float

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
        first_losses = losses_at(plan.space, plan.start[None])
        if not first_losses[0, 0] < 1e300:
            raise FitError("The starting weights are too large to compute with.")
        # At least three rows are budgeted, so that most optimizers record the same steps.
        cells = max(plan.state_size, 3) * size + len(first_losses) + 1
        self._steps = recorded_steps(plan.last_iterated, plan.last_step, cells, plan.scoring_cost)
        if plan.has_lasso and plan.is_noisy:
            self._steps = at_epoch_ends(self._steps, plan.steps_per_epoch)
        self._states = np.zeros((len(self._steps), plan.state_size, size))
        self._losses = np.empty((len(first_losses), len(self._steps)))
        self._states[0, 0] = plan.start
        self._worst_stable_loss = max(
            float(first_losses[0, 0]), plan.convergence.zero_loss, plan.convergence.tolerance
        )
        if not plan.is_quadratic:
            # The window's thread reads these, and a pass over the rows would stall it.
            _ = plan.space.curvature.at_minimum, plan.suggested_rate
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
            last = int(self._steps[done - 1])
            # Go only a little further each time: a run is often over long before its cap.
            target = max(min(step, last + last // 2 + 32), int(self._steps[done]))
            stops = self._steps[done : np.searchsorted(self._steps, target, "right")]
            self._record(self.stepper.advance(self._states[done - 1], last, stops))
        step = step if self.end is None else min(step, self.end)
        record = self._record_before(step)
        steps, states = self._steps[: record + 1], self._states[: record + 1]
        state, weights, losses = states[-1], states[:, 0], self._losses[:, : record + 1]
        if steps[-1] < step:
            replayed = self.stepper.advance(state, int(steps[-1]), np.array([step]))
            between = losses_at(self.plan.space, replayed[:, 0])
            if np.isfinite(between).all():
                state, steps = replayed[0], np.append(steps, step)
                weights, losses = np.vstack([weights, state[:1]]), np.hstack([losses, between])
        step = int(steps[-1])
        history = History.of(self.plan.space, steps, weights, losses)
        batch = self.stepper.batch_after(step - 1) if step else None
        earlier = self._record_before(max(step - 1, 0))
        checkpoint = int(self._steps[earlier]), self._states[earlier]
        excess = float(self.plan.space.excess(weights[-1], losses[0, -1]))
        slowdown = self.plan.space.curvature.slowdown(weights[-1], estimate=True)
        result, is_last = self._result(history, excess, slowdown), step == self.end
        return TrainingState(
            self.plan, result, history, state, batch, is_last, checkpoint, excess, slowdown
        )

    def _record_before(self, step: int) -> int:
        return int(np.searchsorted(self._steps[: self._recorded], step, side="right")) - 1

    def _record(self, states: Floats) -> None:
        losses = losses_at(self.plan.space, states[:, 0])
        ends = ~(losses[0] <= _ABANDONED * self._worst_stable_loss)
        if self.plan.settings.epochs is None:
            ends |= self._is_finished(states[:, 0], losses[0])
        kept = int(ends.argmax()) + 1 if ends.any() else len(states)
        if not losses[:, kept - 1].max() < 1e305 and self._recorded:
            kept, self._overflowed = kept - 1, True
        start, self._recorded = self._recorded, self._recorded + kept
        self._states[start : self._recorded] = states[:kept]
        self._losses[:, start : self._recorded] = losses[:, :kept]
        if ends.any() or self._overflowed or self._recorded == len(self._steps):
            self.end = int(self._steps[self._recorded - 1])

    def _is_finished(self, weights: Floats, losses: Floats) -> Mask:
        plan, excess = self.plan, self.plan.space.excess(weights, losses)
        converged = plan.convergence.has_converged(weights, excess)
        # Only steps that shrink with an exact gradient gain further digits quickly.
        if plan.is_noisy or plan.optimizer.is_adaptive or not plan.is_smooth or not converged.any():
            return converged
        return converged & plan.convergence.has_settled(weights, excess)

    def _result(self, history: History, excess: float, slowdown: float) -> Result:
        plan, problem = self.plan, self.problem
        step, weights = int(history.steps[-1]), history.weights[-1]
        shifted = plan.space.shifted(weights)
        if self._has_diverged(history, excess):
            status, remarks = Status.DIVERGED, [why_diverged(plan, step)]
        elif problem.separation:
            status = Status.SEPARATED if step == self.end else Status.STOPPED
            remarks = [f"Stopped after {count(step, 'step')}: the loss has no minimum to reach."]
        elif plan.convergence.has_converged(weights, np.array(excess)):
            status, remarks = Status.CONVERGED, []
        else:
            status, remarks = Status.STOPPED, [stopped(plan, step, weights, excess)]
            if step == plan.last_step and plan.settings.epochs is None:
                remarks.append(why_unfinished(plan, slowdown))
        if step > plan.last_iterated:
            remarks.append(closed_form_used(plan))
        if not problem.is_unique:
            remarks.append(not_unique(problem))
        mse = np.nan if plan.space.loss.is_binary else float(problem.qr.mse(shifted))
        solution = Solution(shifted, plan.space.coef(weights), mse)
        return Result(problem, plan.settings.solver, solution, status, step, tuple(remarks))

    def _has_diverged(self, history: History, excess: float) -> bool:
        plan, step = self.plan, int(history.steps[-1])
        if (self._overflowed and step == self.end) or history.loss[
            -1
        ] > _DIVERGED * self._worst_stable_loss:
            return True
        limit = plan.stable_limit if plan.is_linear else None
        if not step or limit is None or plan.rate_after(step - 1) <= limit:
            return False
        # Past the exact limit, a loss that has begun to rise never comes down again.
        earlier = float(self.problem.objective.excess(plan.space.shifted(history.weights[-2])))
        return excess > max(plan.convergence.tolerance, earlier)
