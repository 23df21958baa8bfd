"""What the solvers and the plots ask of an objective.

Coefficients are in the shifted basis. Each method takes one vector or a stack of them.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.caching import cached_property
from core.model.design.matrix import Design
from core.model.losses.base import Loss
from core.model.penalty import Penalty


@dataclass(frozen=True, eq=False)
class Objective(ABC):
    design: Design
    loss: Loss
    penalty: Penalty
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
    def excess(self, shifted: Floats, losses: Floats | None = None) -> Floats:
        """How far `value` lies above its minimum. Known training `losses` may save a pass."""

    @abstractmethod
    def gradient(self, shifted: Floats) -> Floats:
        """The mean of ψ·x plus the ridge penalty's part, for one vector. The lasso has none."""

    @cached_property
    def best_loss(self) -> float:
        """The training loss at the minimum, without the penalty."""
        return float(self.training_loss(self.best))

    def value(self, shifted: Floats) -> Floats:
        """The training loss plus the penalty."""
        with np.errstate(over="ignore", invalid="ignore"):
            return self.training_loss(shifted) + self.penalty.value(self.design.terms.coef(shifted))
