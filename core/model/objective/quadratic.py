"""Squared loss, which the QR factor of the rows answers for."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.caching import cached_property
from core.model.algebra.qr_factor import QRFactor
from core.model.objective.base import Objective


@dataclass(frozen=True, eq=False)
class QuadraticObjective(Objective):
    """Its cost does not depend on the number of rows."""

    training: QRFactor
    validation: QRFactor | None
    # The triangular factor of [X y] with the ridge penalty's rows.
    penalised_factor: Floats
    best_mse: float

    @cached_property
    def best_loss(self) -> float:
        return self.best_mse

    def training_loss(self, shifted: Floats) -> Floats:
        return self.training.mse(shifted)

    def validation_loss(self, shifted: Floats) -> Floats | None:
        return self.validation.mse(shifted) if self.validation else None

    def excess(self, shifted: Floats, losses: Floats | None = None) -> Floats:
        # Subtracting two losses would cancel most digits near the minimum.
        with np.errstate(over="ignore", invalid="ignore"):
            moves = shifted - self.best
            rise = np.square(moves @ self._root.T).sum(axis=-1)
            return np.asarray(rise + self._lasso_excess(moves))

    def gradient(self, shifted: Floats) -> Floats:
        return np.asarray(self._root.T @ (self._root @ (shifted - self.best)) + self._best_gradient)

    @cached_property
    def _root(self) -> Floats:
        return np.asarray(self.penalised_factor[:-1, :-1] / np.sqrt(self.training.weight))

    @cached_property
    def _best_gradient(self) -> Floats:
        """Zero, unless a lasso penalty balances it."""
        if self.penalty.is_smooth:
            return np.zeros_like(self.best)
        errors = self.penalised_factor @ np.append(self.best, -1.0)
        return np.asarray(errors @ self.penalised_factor[:, :-1] / self.training.weight)

    def _lasso_excess(self, moves: Floats) -> Floats | float:
        """What the lasso adds to the quadratic part of the excess. It is never negative."""
        if self.penalty.is_smooth:
            return 0.0
        terms, penalty = self.design.terms, self.penalty
        best, changes = penalty.coef(self.best, terms), moves @ terms.to_coef.T
        growth = (np.abs(best + changes) - np.abs(best)) @ penalty.scales
        return np.asarray(np.maximum(penalty.lasso * growth + 2 * moves @ self._best_gradient, 0))
