"""The distributions behind the Shapiro-Wilk and Durbin-Watson tests.

`scipy.stats` has the first, but importing it takes longer than a whole `springline fit`.
"""

import math

import numpy as np
from numpy.polynomial.polynomial import polyval

from core.arrays import Floats

# Royston (1995), Remark AS R94: corrections to the two largest weights, in powers of 1/√n.
_END_CORRECTIONS = (
    (0.0, 0.221157, -0.147981, -2.07119, 4.434685, -2.706056),
    (0.0, 0.042981, -0.293762, -1.752461, 5.682633, -3.582633),
)
_STEP, _REACH = 0.05, 40


def shapiro_wilk(values: Floats) -> tuple[float, float]:
    """W and its p-value, by Royston's approximation, for 3 to 5,000 values that vary."""
    from scipy.special import ndtr

    n, centred = len(values), np.sort(values) - values.mean()
    w = min(float((_shapiro_weights(n) @ centred) ** 2 / (centred @ centred)), 1.0)
    if n == 3:
        return w, max(6 / math.pi * math.asin(math.sqrt(w)) - 2, 0.0)
    if w == 1:
        return w, 1.0
    score = math.log1p(-w)
    if n <= 11:
        score = -math.log(max(0.459 * n - 2.273 - score, 1e-300))
        mean = polyval(n, (0.544, -0.39978, 0.025054, -6.714e-4))
        log_sd = polyval(n, (1.3822, -0.77857, 0.062767, -0.0020322))
    else:
        mean = polyval(math.log(n), (-1.5861, -0.31082, -0.083751, 0.0038915))
        log_sd = polyval(math.log(n), (-0.4803, -0.082676, 0.0030302))
    return w, float(ndtr((mean - score) / math.exp(log_sd)))


def _shapiro_weights(n: int) -> Floats:
    from scipy.special import ndtri

    weights: Floats = ndtri((np.arange(1, n + 1) - 3 / 8) / (n + 1 / 4))
    weights /= np.linalg.norm(weights)
    ends = 0 if n == 3 else 1 if n <= 5 else 2
    for place, correction in enumerate(_END_CORRECTIONS[:ends]):
        weights[-1 - place] += polyval(n**-0.5, correction)
        weights[place] = -weights[-1 - place]
    middle = weights[ends : n - ends]
    middle *= math.sqrt((1 - 2 * weights[:ends] @ weights[:ends]) / (middle @ middle))
    return weights


def chance_negative(factors: Floats) -> float:
    """P(Σ factorᵢ·zᵢ² < 0) for independent standard normal z.

    This inverts the moment generating function M(s) along the vertical line through the saddle
    point of M(s)/s, which keeps the digits of a tiny probability.
    """
    if factors.min() >= 0 or factors.max() <= 0:
        return float(factors.min() < 0)
    if factors.sum() < 0:
        return 1 - chance_negative(-factors)
    # This puts the nearest singularity of M at s = −1.
    factors = factors / -factors.min()

    def log_integrand(s: np.ndarray) -> np.ndarray:
        return np.asarray(-np.log(1 - np.outer(s, factors)).sum(axis=1) / 2 - np.log(-s))

    candidates = -np.linspace(0.01, 0.99, 50)
    saddle = candidates[log_integrand(candidates).argmin()]
    # With t = scale·sinh(u), the trapezoid rule converges geometrically.
    scale, u = min(-saddle, 1 + saddle), np.arange(_STEP / 2, _REACH, _STEP)
    heights = np.exp(log_integrand(saddle + 1j * scale * np.sinh(u))).real * np.cosh(u)
    return float(np.clip(heights.sum() * scale * _STEP / math.pi, 0, 1))
