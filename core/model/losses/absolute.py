"""Least absolute deviations, which fits the median."""

import math

import numpy as np

from core.arrays import Floats
from core.model.losses.base import Loss, Weights, weighted
from core.model.losses.huber import DELTA_PER_MEDIAN


class AbsoluteLoss(Loss):
    """|r|."""

    key = "absolute"
    label = "Absolute error"
    name = "absolute loss"
    mean_name, sum_name = "MAE", "Sum of absolute errors"
    explanation = "Mean absolute error: the average size of the residuals. It fits the median."
    exact_method = "linear programming"
    formula, psi_formula = "|r|", r"\mathrm{sign}(r)"
    code, psi_code = "np.abs(r)", "np.sign(r)"
    gradient_share, curvature_bound = 1.0, math.inf
    weights_scale_residual = False
    is_robust, is_smooth = True, False

    def value(self, z: Floats, y: Floats | float, weights: Weights = 1.0) -> Floats:
        return weighted(np.abs(z - y), weights)

    def gradient(self, z: Floats, y: Floats | float, weights: Weights = 1.0) -> Floats:
        return weighted(np.sign(z - y), weights)

    def curvature(self, z: Floats, y: Floats | float, weights: Weights = 1.0) -> Floats:
        return np.zeros_like(z - y)

    @staticmethod
    def scalar_gradient(z: float, y: float, weight: float, parameter: float) -> float:
        return weight if z > y else -weight if z < y else 0.0

    def row_weights(self, z: Floats, y: Floats | float, weights: Weights = 1.0) -> Floats:
        """Every row pulls alike, so 1 / |r| has no scale. Huber's δ supplies one."""
        sizes = np.abs(z - y)
        # The fit passes through some rows, and their residuals say nothing about the spread.
        misses = sizes[sizes > 1e-12 * (np.abs(z) + np.abs(y))]
        typical = DELTA_PER_MEDIAN * float(np.median(misses)) if len(misses) else 1.0
        return np.asarray(typical / np.maximum(sizes, typical))

    @property
    def why_not_streamed(self) -> str:
        return "Absolute loss needs all the rows in memory"
