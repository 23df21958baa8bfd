"""Any loss but squared. Each value takes a pass over the rows."""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from core.arrays import Floats
from core.caching import cached_property
from core.model.losses.absolute import AbsoluteLoss
from core.model.losses.base import Loss
from core.model.losses.huber import HuberLoss
from core.model.objective.absolute import minimise_absolute
from core.model.objective.base import Objective
from core.model.objective.huber import minimise_huber
from core.model.objective.logistic import minimise_log_loss
from core.model.objective.minimum import Minimisation, Minimum
from core.model.objective.newton import newton
from core.model.objective.passes import Passes, RowBlock


def minimise(task: Minimisation, start: Floats) -> Minimum:
    """The exact minimum, by the method that suits the loss. A `start` near it saves steps."""
    if not len(task.free):
        return Minimum(np.zeros_like(start), replace(task.loss, parameter=task.loss.parameter or 1))
    if task.loss.is_binary:
        return minimise_log_loss(task, start)
    if isinstance(task.loss, AbsoluteLoss):
        return minimise_absolute(task)
    if isinstance(task.loss, HuberLoss):
        return minimise_huber(task, start)
    return newton(task, start)


@dataclass(frozen=True, eq=False)
class RowObjective(Objective):
    training: Passes
    validation: Passes | None
    minimum: Minimum

    @cached_property
    def best_loss(self) -> float:
        known = self.minimum.training_loss
        return float(self.training_loss(self.best)) if known is None else known

    def training_loss(self, shifted: Floats) -> Floats:
        return self.training.mean_loss(self.loss, shifted)

    def validation_loss(self, shifted: Floats) -> Floats | None:
        return self.validation.mean_loss(self.loss, shifted) if self.validation else None

    def excess(self, shifted: Floats, losses: Floats | None = None) -> Floats:
        losses = self.training_loss(shifted) if losses is None else losses
        penalty, coef = self.penalty.value, self.design.terms.coef
        with np.errstate(over="ignore", invalid="ignore"):
            more_penalty = penalty(coef(shifted)) - penalty(coef(self.best))
            return np.asarray(np.maximum(losses - self.best_loss + more_penalty, 0.0))

    def gradient(self, shifted: Floats) -> Floats:
        terms = self.design.terms
        pull = self.penalty.curvatures(standardised=False) * terms.coef(shifted)
        return (
            self.training.mean(partial(block_gradient, self.loss, shifted)) + pull @ terms.to_coef
        )

    def m_estimator_scale(self, df_resid: int) -> float:
        """What takes the place of the residual standard error, as in R's summary.rlm.

        It is Huber's estimate with his small-sample correction. NaN if the rows do not give it.
        """
        mean_square_psi, mean_slope, mean_square_slope = self._moments
        rows = self.training.count
        if self.minimum.is_degenerate or df_resid < 1 or not mean_slope:
            return math.nan
        variance = (mean_square_slope - mean_slope**2) * rows / (rows - 1)
        correction = 1 + (rows - df_resid) * variance / (rows * mean_slope**2)
        squares = mean_square_psi * rows * self.training.mean_weight
        return float(math.sqrt(squares / df_resid) * correction / mean_slope)

    @cached_property
    def _moments(self) -> Floats:
        return self.training.mean(partial(_moments, self.loss, self.best), "Computing residuals")


def _moments(loss: Loss, shifted: Floats, block: RowBlock) -> Floats:
    """The sums of ψ², ψ′ and ψ′², as functions of the residual times the root of its weight."""
    parts = np.dot(shifted, block.inputs), block.target, block.weights
    psi, slopes = loss.gradient(*parts), loss.curvature(*parts) / block.weights
    return np.array([psi @ (psi / block.weights), slopes.sum(), slopes @ slopes])


def block_gradient(loss: Loss, shifted: Floats, block: RowBlock) -> Floats:
    return block.inputs @ loss.gradient(shifted @ block.inputs, block.target, block.weights)
