"""Huber loss, which limits the pull of outliers."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from core.arrays import Floats
from core.errors import FitError
from core.model.design.spec import ModelSpec
from core.model.losses.base import Loss
from core.wording import number

# As in R's MASS::rlm: δ is 1.345 robust deviations, and one of those is median(|r|) / 0.6745.
_DELTA_PER_MEDIAN = 1.345 / 0.6745


@dataclass(frozen=True)
class HuberLoss(Loss):
    """r² where |r| ≤ δ, and 2δ·|r| − δ² elsewhere."""

    key = "huber"
    label = "Huber"
    mean_name, sum_name = "Huber loss", "Total Huber loss"
    explanation = "Squares the small misses, but grows only in proportion with those beyond δ."
    formula = r"r^2 \text{ if } |r| \leq \delta, \text{ else } 2\delta|r| - \delta^2"
    psi_formula = r"\min(\max(r, {-\delta}), \delta)"
    code = "np.where(np.abs(r) <= huber_delta, r**2, huber_delta * (2 * np.abs(r) - huber_delta))"
    psi_code = "np.clip(r, -huber_delta, huber_delta)"
    parameter_name, parameter_symbol = "huber_delta", r"\delta"

    is_delta_given: bool = False

    @classmethod
    def of(cls, spec: ModelSpec) -> Self:
        if spec.huber_delta is None:
            return cls()
        if not 0 < spec.huber_delta < math.inf:
            raise FitError("The Huber δ must be a positive number.")
        return cls(float(spec.huber_delta), is_delta_given=True)

    def tuned(self, residuals: Floats) -> Self:
        if self.is_delta_given:
            return self
        sizes = np.abs(residuals)
        # If most rows are fitted exactly, the median is 0, and so would be every row's loss.
        smallest = 1e-12 * float(sizes.max()) or 1.0
        return replace(self, parameter=max(_DELTA_PER_MEDIAN * float(np.median(sizes)), smallest))

    def values(self, residuals: Floats) -> Floats:
        sizes = np.abs(residuals)
        clipped = np.minimum(sizes, self.parameter)
        return np.asarray(clipped * (2 * sizes - clipped))

    def weights(self, residuals: Floats) -> Floats:
        return np.asarray(self.parameter / np.maximum(np.abs(residuals), self.parameter))

    @staticmethod
    def psi(residual: float, parameter: float) -> float:
        return min(max(residual, -parameter), parameter)

    @property
    def description(self) -> str:
        return f"Huber loss with δ = {number(self.parameter)}"
