"""Least squares."""

import numpy as np

from core.arrays import Floats
from core.model.losses.base import Loss


class SquaredLoss(Loss):
    """r²."""

    key = "squared"
    label = "Squared error"
    mean_name, sum_name = "MSE", "Sum of squares"
    explanation = "Mean squared error: the average of the squared misses."
    formula, psi_formula = "r^2", "r"
    code, psi_code = "r**2", "r"
    is_quadratic = True

    def values(self, residuals: Floats) -> Floats:
        return np.square(residuals)

    def weights(self, residuals: Floats) -> Floats:
        return np.ones_like(residuals)

    @staticmethod
    def psi(residual: float, parameter: float) -> float:
        return residual
