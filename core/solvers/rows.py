"""Training rows as descent sees them."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.model.losses.base import Loss


@dataclass(frozen=True, eq=False)
class Rows:
    """The methods take z = Xw for these rows, or a stack of such vectors."""

    loss: Loss
    cells: Floats

    @property
    def inputs(self) -> Floats:
        return self.cells[:, :-1]

    def losses(self, z: Floats) -> Floats:
        return self.loss.values(z - self.cells[:, -1])

    def psi(self, z: Floats) -> Floats:
        residuals = z - self.cells[:, -1]
        return self.loss.weights(residuals) * residuals

    def gradient(self, weights: Floats) -> Floats:
        """The mean of ψ × input."""
        return np.asarray(self.psi(self.inputs @ weights) @ self.inputs / len(self.cells))
