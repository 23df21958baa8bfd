"""The numbers of one descent step. The weights after it come from the run's own loop."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Indices
from core.caching import cached_property
from core.solvers.descent import TrainingState
from core.solvers.optimizers.proximal import ProximalStep
from core.solvers.plan import Plan
from core.solvers.stepper import Stepper


@dataclass(frozen=True, eq=False)
class Update:
    plan: Plan
    step: int
    # States: the weights, then whatever else the optimizer keeps.
    before: Floats
    after: Floats
    # Positions among the training rows; None for all of them.
    batch: Indices | None

    @classmethod
    def of(cls, training_state: TrainingState) -> "Update":
        """The update that led to `training_state` or, at step 0, the next one."""
        plan, (recorded, state) = training_state.plan, training_state.checkpoint
        if not training_state.step:
            stepper = Stepper(plan)
            after = stepper.advance(state, 0, np.array([1]))[0]
            return cls(plan, 1, state, after, stepper.batch_after(0))
        if recorded < training_state.step - 1:
            state = Stepper(plan).advance(state, recorded, np.array([training_state.step - 1]))[0]
        return cls(plan, training_state.step, state, training_state.state, training_state.batch)

    @property
    def rate(self) -> float:
        return self.plan.rate_after(self.step - 1)

    @property
    def size(self) -> int:
        return self.plan.problem.qr.rows if self.batch is None else len(self.batch)

    @cached_property
    def loss_gradient(self) -> Floats:
        """The mean over the batch of ψ × input: the gradient without the penalty."""
        return self.plan.space.loss_gradient(self.before[0], self.batch)

    @property
    def penalty_gradient(self) -> Floats:
        return np.asarray(self.plan.space.penalty * self.before[0])

    @property
    def gradient(self) -> Floats:
        return self.loss_gradient + self.penalty_gradient

    @cached_property
    def proximal(self) -> ProximalStep | None:
        """The lasso's part of the step, if there is one."""
        plan = self.plan
        if not plan.has_lasso:
            return None
        parts = self.before, self.gradient, plan.space.thresholds, self.rate, self.step
        return ProximalStep.of(plan.optimizer, *parts)

    @property
    def moved(self) -> Floats:
        """The weights after the optimizer's update, before any lasso acts on them."""
        return np.asarray(self.after[0]) if self.proximal is None else self.proximal.moved
