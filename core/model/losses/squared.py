"""Least squares."""

import numpy as np

from core.arrays import Floats
from core.model.losses.base import Loss, Weights, weighted


class SquaredLoss(Loss):
    """r²."""

    key = "squared"
    label = "Squared error"
    name = "squared loss"
    mean_name, sum_name = "MSE", "Sum of squares"
    explanation = "Mean squared error: the average of the squared residuals."
    exact_method = "least squares"
    formula, psi_formula = "r^2", "r"
    code, psi_code = "r**2", "r"
    is_quadratic = True

    def value(self, z: Floats, y: Floats | float, weights: Weights = 1.0) -> Floats:
        return weighted(np.square(z - y), weights)

    def gradient(self, z: Floats, y: Floats | float, weights: Weights = 1.0) -> Floats:
        return weighted(z - y, weights)

    def curvature(self, z: Floats, y: Floats | float, weights: Weights = 1.0) -> Floats:
        return weighted(np.ones_like(z - y), weights)

    @staticmethod
    def scalar_gradient(z: float, y: float, weight: float, parameter: float) -> float:
        return weight * (z - y)
