"""A smooth curve through a cloud of points, to guide the eye."""

import numpy as np

from core.arrays import Floats

_SPAN = 2 / 3
_PLACES = 41
_FEWEST_POINTS, _MOST_POINTS = 10, 5000


def trend(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Local straight-line fits with tricube weights (LOWESS). Empty if the points are too few."""
    if len(x) > _MOST_POINTS:
        # A random sample: every nth row could match a period in the data.
        chosen = np.random.default_rng(0).integers(len(x), size=_MOST_POINTS)
        x, y = x[chosen], y[chosen]
    known = np.isfinite(x) & np.isfinite(y)
    x, y = x[known], y[known]
    if len(x) < _FEWEST_POINTS or x.min() == x.max():
        return np.empty(0), np.empty(0)
    places = np.unique(np.quantile(x, np.linspace(0, 1, _PLACES), method="nearest"))
    offsets = (x - places[:, None]) / np.ptp(x)
    neighbour = int(_SPAN * len(x)) - 1
    bandwidth = np.partition(np.abs(offsets), neighbour, axis=1)[:, [neighbour]]
    offsets /= np.maximum(bandwidth, 1e-12)
    weights = (1 - np.minimum(np.abs(offsets), 1) ** 3) ** 3
    weights /= weights.sum(axis=1, keepdims=True)
    centres = (weights * offsets).sum(axis=1)
    offsets -= centres[:, None]
    # Where the neighbours share one x, the floor makes the line level.
    slopes = (weights * offsets) @ y / np.maximum((weights * offsets**2).sum(axis=1), 1e-9)
    return places, weights @ y - slopes * centres
