"""Huber loss, which limits the pull of outliers."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from core.arrays import Floats
from core.errors import FitError
from core.model.design.spec import ModelSpec
from core.model.losses.base import Loss, Weights, weighted
from core.wording import number

# As in R's MASS::rlm: δ is 1.345 robust deviations, and one of those is median(|r|) / 0.6745.
DELTA_PER_MEDIAN = 1.345 / 0.6745


@dataclass(frozen=True)
class HuberLoss(Loss):
    """r² where |r| ≤ δ, and 2δ·|r| − δ² elsewhere."""

    key = "huber"
    label = "Huber"
    name = "Huber loss"
    mean_name, sum_name = "Huber loss", "Total Huber loss"
    explanation = "Squared error for residuals up to δ, and linear for larger ones."
    exact_method = "reweighted least squares"
    formula = r"r^2 \text{ if } |r| \leq \delta, \text{ else } 2\delta|r| - \delta^2"
    psi_formula = r"\min(\max(r, {-\delta}), \delta)"
    code = "np.where(np.abs(r) <= huber_delta, r**2, huber_delta * (2 * np.abs(r) - huber_delta))"
    psi_code = "np.clip(r, -huber_delta, huber_delta)"
    parameter_name, parameter_symbol = "huber_delta", r"\delta"
    is_robust = True

    is_delta_given: bool = False

    @classmethod
    def of(cls, spec: ModelSpec) -> Self:
        if spec.huber_delta is None:
            return cls()
        if not 0 < spec.huber_delta < math.inf:
            raise FitError("The Huber δ must be a positive number.")
        return cls(float(spec.huber_delta), is_delta_given=True)

    def value(self, z: Floats, y: Floats | float, weights: Weights = 1.0) -> Floats:
        sizes = _sizes(z, y, weights)
        clipped = np.minimum(sizes, self.parameter)
        return np.asarray(clipped * (2 * sizes - clipped))

    def gradient(self, z: Floats, y: Floats | float, weights: Weights = 1.0) -> Floats:
        limit = self.parameter * weights**0.5
        return np.asarray(np.minimum(np.maximum(weighted(z - y, weights), -limit), limit))

    def curvature(self, z: Floats, y: Floats | float, weights: Weights = 1.0) -> Floats:
        return np.asarray((_sizes(z, y, weights) <= self.parameter) * weights)

    @staticmethod
    def scalar_gradient(z: float, y: float, weight: float, parameter: float) -> float:
        limit = parameter * math.sqrt(weight)
        return min(max(weight * (z - y), -limit), limit)

    def row_weights(self, z: Floats, y: Floats | float, weights: Weights = 1.0) -> Floats:
        return np.asarray(self.parameter / np.maximum(_sizes(z, y, weights), self.parameter))

    @property
    def unit(self) -> float:
        return self.parameter

    @property
    def why_not_streamed(self) -> str | None:
        if self.is_delta_given:
            return None
        return "Without a given δ, Huber loss needs all the rows in memory"

    @property
    def description(self) -> str:
        return f"Huber loss with δ = {number(self.parameter)}"


def _sizes(z: Floats, y: Floats | float, weights: Weights) -> Floats:
    return weighted(np.abs(z - y), weights**0.5)
