"""What a solver minimises: a loss over the training rows, plus a penalty.

Coefficients are in the shifted basis. Each method takes one vector or a stack of them.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Indices
from core.caching import cached_property
from core.errors import FitError
from core.model.algebra.qr_factor import QRFactor, triangular
from core.model.design.matrix import Design
from core.model.design.rows import RowSet
from core.model.losses.base import Loss
from core.model.penalty import RidgePenalty
from core.progress import report

# Reweighting ends when a round moves the fitted values by less than this share of the residuals.
_SETTLED = 1e-11
_MOST_ROUNDS = 2000
# The most residuals that are held at once when a stack of coefficients is scored.
_RESIDUALS_AT_ONCE = 1 << 18
# A section is drawn from at most this many rows, so that its contours take a few milliseconds.
_SECTION_ROWS = 1000

# From offsets along some directions, on the last axis, to the excess loss there.
Section = Callable[[Floats], Floats]


@dataclass(frozen=True, eq=False)
class Objective(ABC):
    design: Design
    loss: Loss
    penalty: RidgePenalty
    # The coefficients at the minimum.
    best: Floats

    @property
    def is_quadratic(self) -> bool:
        """Whether the QR factor stands for the rows, so that nothing needs to read them again."""
        return self.loss.is_quadratic

    @abstractmethod
    def training_loss(self, shifted: Floats) -> Floats:
        """The mean loss of the training rows, without the penalty."""

    @abstractmethod
    def validation_loss(self, shifted: Floats) -> Floats | None:
        """The mean loss of the held-out rows, or None if there are none."""

    @abstractmethod
    def excess(self, shifted: Floats) -> Floats:
        """How far the loss plus the penalty lies above its minimum."""

    @abstractmethod
    def gradient(self, shifted: Floats) -> Floats:
        """Half the gradient of the loss plus the penalty, for one vector."""

    @abstractmethod
    def section(self, directions: Floats) -> Section:
        """The excess, for drawing, on the plane through the minimum along these directions."""

    @cached_property
    def best_loss(self) -> float:
        """The training loss at the minimum, without the penalty."""
        return float(self.training_loss(self.best))

    def value(self, shifted: Floats) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            return self.training_loss(shifted) + self.penalty.value(self.design.terms.coef(shifted))


@dataclass(frozen=True, eq=False)
class QuadraticObjective(Objective):
    """Least squares. Its cost does not depend on the number of rows."""

    training: QRFactor
    validation: QRFactor | None
    # R with the penalty's rows, and without the target.
    root_curvature: Floats
    best_mse: float

    @cached_property
    def best_loss(self) -> float:
        return self.best_mse

    def training_loss(self, shifted: Floats) -> Floats:
        return self.training.mse(shifted)

    def validation_loss(self, shifted: Floats) -> Floats | None:
        return self.validation.mse(shifted) if self.validation else None

    def excess(self, shifted: Floats) -> Floats:
        # Subtracting two losses would cancel most digits near the minimum.
        with np.errstate(over="ignore", invalid="ignore"):
            errors = (shifted - self.best) @ self.root_curvature.T
            return np.asarray(np.square(errors).sum(axis=-1) / self.training.weight)

    def gradient(self, shifted: Floats) -> Floats:
        root = self.root_curvature
        return np.asarray(root.T @ (root @ (shifted - self.best)) / self.training.weight)

    def section(self, directions: Floats) -> Section:
        root = self.root_curvature @ directions.T / np.sqrt(self.training.weight)
        reduced = triangular(root).T
        return lambda offsets: np.asarray(np.square(offsets @ reduced).sum(axis=-1))


@dataclass(frozen=True, eq=False)
class RowObjective(Objective):
    """Any other loss. Each value takes a pass over the rows."""

    @classmethod
    def minimised(
        cls, design: Design, loss: Loss, penalty: RidgePenalty, start: Floats, free: Indices
    ) -> "RowObjective":
        """Iteratively reweighted least squares from `start`, changing only the `free` terms."""
        rows, terms, shifted = design.training, design.terms, start.copy()
        weights = design.weights(rows)
        roots = 1.0 if weights is None else np.sqrt(weights / weights.mean())
        penalty_rows = penalty.rows(terms.to_coef, len(rows))
        residuals = -roots * design.residuals(shifted, rows)
        rounding = 1e-14 * np.linalg.norm(roots * design.residuals(np.zeros_like(start), rows))
        for _ in range(_MOST_ROUNDS):
            report("Reweighting")
            tuned = loss.tuned(residuals)
            row_roots = np.sqrt(tuned.weights(residuals))
            # Each round solves for the change, so that its rounding errors do not add up.
            penalty_rows[:, -1] = -penalty_rows[:, :-1] @ shifted
            factor = penalty_rows[:, [*free, -1]]
            for positions, block in design.blocks(rows, weighted=False):
                inputs = block[terms.active][free] * (row_roots * roots)[positions]
                target = -row_roots[positions] * residuals[positions]
                factor = triangular(np.vstack([factor, np.vstack([inputs, target]).T]))
            shifted[free] += np.linalg.solve(factor[:-1, :-1], factor[:-1, -1])
            earlier, residuals = residuals, -roots * design.residuals(shifted, rows)
            if np.linalg.norm(residuals - earlier) <= _SETTLED * abs(factor[-1, -1]) + rounding:
                return cls(design, tuned, penalty, shifted)
        raise FitError(
            f"The {loss.mean_name} has no clear minimum on these rows: reweighting has not "
            f"settled after {_MOST_ROUNDS:,} rounds. Add rows, or use fewer terms."
        )

    def training_loss(self, shifted: Floats) -> Floats:
        return self._mean_loss(shifted, self.design.training)

    def validation_loss(self, shifted: Floats) -> Floats | None:
        rows = self.design.validation
        return self._mean_loss(shifted, rows) if rows else None

    def excess(self, shifted: Floats) -> Floats:
        return np.maximum(self.value(shifted) - self._least_value, 0.0)

    def gradient(self, shifted: Floats) -> Floats:
        design, rows, terms = self.design, self.design.training, self.design.terms
        total, scale = np.zeros(len(shifted)), self._weight_scale(rows)
        for _, block in design.blocks(rows):
            residuals = scale * (shifted @ block[terms.active] - block[-1])
            total += scale * block[terms.active] @ (self.loss.weights(residuals) * residuals)
        pull = self.penalty.curvatures(standardised=False) * terms.coef(shifted)
        return np.asarray(total / len(rows) + pull @ terms.to_coef)

    def section(self, directions: Floats) -> Section:
        design, rows, terms = self.design, self.design.training, self.design.terms
        scale = self._weight_scale(rows)
        if len(rows) > _SECTION_ROWS:
            chosen = np.random.default_rng(0).choice(len(rows), _SECTION_ROWS, replace=False)
            rows = rows.subset(np.sort(chosen))
        block = scale * np.hstack([block.copy() for _, block in design.blocks(rows)])
        residuals = self.best @ block[terms.active] - block[-1]
        least, slopes = self.loss.values(residuals), 2 * self.loss.weights(residuals) * residuals
        changes, coef_changes = directions @ block[terms.active], directions @ terms.to_coef.T

        def excess(offsets: Floats) -> Floats:
            # The slopes cancel over all rows. Taking them off keeps a sample's minimum in place.
            moves = offsets @ changes
            rises = self.loss.values(residuals + moves) - least - slopes * moves
            penalty = self.penalty.value(offsets @ coef_changes)
            return np.asarray(np.maximum(rises.mean(axis=-1), 0) + penalty)

        return excess

    @cached_property
    def _least_value(self) -> float:
        return float(self.value(self.best))

    def _weight_scale(self, rows: RowSet) -> float:
        weights = self.design.weights(rows)
        return 1.0 if weights is None else float(weights.mean()) ** -0.5

    def _mean_loss(self, shifted: Floats, rows: RowSet) -> Floats:
        stack, active = shifted.reshape(-1, shifted.shape[-1]), self.design.terms.active
        totals, scale = np.zeros(len(stack)), self._weight_scale(rows)
        with np.errstate(over="ignore", invalid="ignore"):
            for _, block in self.design.blocks(rows):
                some = max(1, _RESIDUALS_AT_ONCE // block.shape[1])
                for first in range(0, len(stack), some):
                    residuals = scale * (stack[first : first + some] @ block[active] - block[-1])
                    totals[first : first + some] += self.loss.values(residuals).sum(axis=1)
        return (totals / len(rows)).reshape(shifted.shape[:-1])
