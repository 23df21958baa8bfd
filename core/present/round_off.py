"""Show round-off error as zero."""

import numpy as np

from core.arrays import Floats
from core.model.problem import Problem

# A number this small, relative to those that it was computed from, is round-off error.
_ROUNDING = 1e-14


def zero_round_off(values: Floats, sizes: Floats | float) -> Floats:
    """Zero in place of the round-off error of a difference between numbers of these `sizes`."""
    return np.where(np.abs(values) < _ROUNDING * sizes, 0.0, values)


def display_coef(coef: Floats, problem: Problem, outcome: float | None = None) -> Floats:
    """Zero for a coefficient whose effect is only round-off error in the target or `outcome`."""
    sizes = np.where(problem.term_sizes > 0, problem.term_sizes, np.inf)
    with np.errstate(over="ignore"):
        return zero_round_off(coef, (outcome or np.sqrt(problem.target_scales[1])) / sizes)


def without_rounding(mse: float, problem: Problem) -> float:
    """An MSE to show: 0 where a perfect fit has left nothing but rounding."""
    if problem.terms.classes:
        return mse
    round_off = max(4 * problem.minimum.mse, 1e-26 * problem.target_variance)
    return 0.0 if mse <= round_off and problem.fits_perfectly else mse
