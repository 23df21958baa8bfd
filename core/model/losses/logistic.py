"""Logistic regression, for a yes/no target."""

import math

import numpy as np

from core.arrays import Floats
from core.model.losses.base import Loss, Weights, weighted


class LogisticLoss(Loss):
    """−y·ln ŷ − (1 − y)·ln(1 − ŷ), with ŷ = 1 / (1 + e⁻ᶻ) and y either 0 or 1.

    Everything is computed from e^−|z|, which cannot overflow and keeps the digits of a
    probability near 0 or 1.
    """

    key = "logistic"
    label = "Logistic"
    name = "logistic loss"
    mean_name, sum_name = "log loss", "Total log loss"
    explanation = "The average of −ln of the probability given to each row's true class."
    exact_method = "Newton's method"
    formula, psi_formula = r"-y \ln \hat{y} - (1 - y) \ln(1 - \hat{y})", "r"
    code, psi_code = "np.logaddexp(0, z) - y * z", "r"
    activation_name = "sigmoid"
    activation_formula = r"\frac{1}{1 + e^{-z}}"
    activation_code = "np.exp(-np.logaddexp(0, -z))"
    gradient_share, curvature_bound = 1.0, 0.25
    weights_scale_residual = False
    is_binary = True

    def activation(self, z: Floats) -> Floats:
        odds = np.exp(-np.abs(z))
        return np.asarray(np.where(z >= 0, 1.0, odds) / (1 + odds))

    def value(self, z: Floats, y: Floats | float, weights: Weights = 1.0) -> Floats:
        return weighted(np.log1p(np.exp(-np.abs(z))) + np.maximum((1 - 2 * y) * z, 0), weights)

    def gradient(self, z: Floats, y: Floats | float, weights: Weights = 1.0) -> Floats:
        signs = 1 - 2 * y
        return weighted(signs * self.activation(signs * z), weights)

    def curvature(self, z: Floats, y: Floats | float, weights: Weights = 1.0) -> Floats:
        odds = np.exp(-np.abs(z))
        return weighted(odds / np.square(1 + odds), weights)

    def derivatives(
        self, z: Floats, y: Floats, weights: Weights = 1.0
    ) -> tuple[Floats, Floats, Floats]:
        signs, odds = 1 - 2 * y, np.exp(-np.abs(z))
        wrongness, larger = signs * z, 1 / (1 + odds)
        value = np.log1p(odds) + np.maximum(wrongness, 0)
        gradient = np.maximum(odds, wrongness >= 0) * larger * signs
        curvature = odds * larger * larger
        return weighted(value, weights), weighted(gradient, weights), weighted(curvature, weights)

    @staticmethod
    def scalar_gradient(z: float, y: float, weight: float, parameter: float) -> float:
        odds = math.exp(-abs(z))
        smaller = odds / (1.0 + odds)
        return weight * ((1.0 - y) - smaller if z >= 0 else smaller - y)
