"""Least absolute deviations for many small samples at once (Barrodale and Roberts, 1973).

A best fit passes through as many rows as it has terms. Each step exchanges one of those rows.
"""

import numpy as np

from core.arrays import Floats, Mask
from core.sampling.batch import Batch, times

_STEPS_PER_TERM = 10
# Slopes below this share of the total weight count as flat, so the minimum may not be unique.
_FLAT = 1e-9
# The terms are orthonormal. Rows with a smaller determinant, or a larger inverse, cost digits.
_LEAST_DETERMINANT, _LARGEST_INVERSE = 1e-12, 1e4


def least_absolute_fits(batch: Batch, shares: Floats, start: Floats) -> tuple[Floats, Mask]:
    """The fits, and which of them are proved to be the only minimum."""
    samples, terms = start.shape
    each = np.arange(samples)
    inputs = np.broadcast_to(batch.inputs, (samples, terms, batch.target.shape[-1])).mT
    target = np.broadcast_to(batch.target, inputs.shape[:2])
    if batch.rows < terms:
        return start, np.zeros(samples, bool)
    shares = np.broadcast_to(shares, target.shape)
    through = each[:, None], np.abs(batch.outputs(start) - target).argsort(axis=1)[:, :terms]
    for _ in range(_STEPS_PER_TERM * terms):
        matrices = inputs[through]
        is_regular = np.abs(np.linalg.det(matrices)) > _LEAST_DETERMINANT
        matrices[~is_regular] = np.eye(terms)
        inverses = np.asarray(np.linalg.inv(matrices), dtype=np.float64)
        fit = times(inverses, target[through])
        residuals = batch.outputs(fit) - target
        residuals[through] = 0
        # How fast the loss falls as the fit leaves each of its rows, in the better direction.
        pulls = times(inverses.mT, batch.totals(shares * np.sign(residuals)))
        falls = np.abs(pulls) - shares[through]
        leaving, fall = falls.argmax(axis=1), falls.max(axis=1)
        moving = np.flatnonzero(is_regular & (fall > _FLAT))
        if not len(moving):
            break
        directions = -np.sign(pulls[each, leaving])[:, None] * inverses[each, :, leaving]
        moves, residuals = batch.outputs(directions)[moving], residuals[moving]
        # Each row that the fit crosses slows the fall. The one that ends it takes the free place.
        is_crossed = residuals * moves < 0
        order = np.where(is_crossed, -residuals / moves, np.inf).argsort(axis=1)
        slowing = np.take_along_axis(2 * shares[moving] * np.abs(moves) * is_crossed, order, 1)
        last = (slowing.cumsum(axis=1) >= fall[moving, None]).argmax(axis=1)
        through[1][moving, leaving[moving]] = order[np.arange(len(moving)), last]
    is_accurate = is_regular & (np.abs(inverses).max(axis=(1, 2)) < _LARGEST_INVERSE)
    return fit, is_accurate & (fall < -_FLAT)
