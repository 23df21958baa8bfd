"""The penalty that is added to the loss."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats


@dataclass(frozen=True, eq=False)
class RidgePenalty:
    """λ·‖w‖², on the coefficients of standardised terms. It is false where λ is 0."""

    strength: float
    # What standardises each coefficient; 0 for the intercept, which is free.
    scales: Floats

    name = "ridge penalty"

    def __bool__(self) -> bool:
        return bool(self.strength)

    def value(self, coef: Floats) -> Floats:
        """For one vector of coefficients, or for each in a stack."""
        if not self:
            return np.zeros(coef.shape[:-1])
        return np.asarray(self.strength * np.square(self.scales * coef).sum(axis=-1))

    def curvatures(self, *, standardised: bool) -> Floats:
        """Half the gradient is these times the weights."""
        if not self:
            return np.zeros_like(self.scales)
        return self.strength * (np.sign(self.scales) if standardised else self.scales**2)

    def rows(self, to_coef: Floats, total_weight: float) -> Floats:
        """Rows [X y] whose squared errors add up to the penalty times `total_weight`."""
        roots = np.sqrt(self.strength * total_weight) * self.scales
        return np.pad(roots[:, None] * to_coef, ((0, 0), (0, 1)))
