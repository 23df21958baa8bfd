"""Gram matrices, and their Cholesky factors."""

import numpy as np

from core.arrays import Floats
from core.model.design.matrix import PANEL_ROWS

# BLAS multiplies small matrices without copying them first, which doubles its speed on few lines.
# It has no such shortcut for the product of a matrix with itself.
_STRIP_LINES, _MOST_LINES_IN_STRIPS = 8, 64
_FEWEST_PANELS = 4


def gram_matrix(lines: Floats) -> Floats:
    """lines·linesᵀ."""
    size, panels = len(lines), lines.shape[1] // PANEL_ROWS
    if size > _MOST_LINES_IN_STRIPS or panels < _FEWEST_PANELS or not size:
        # Unlike `@`, `dot` releases the GIL even when the product is small.
        return np.asarray(np.dot(lines, lines.T))
    whole, rest = lines[:, : panels * PANEL_ROWS], lines[:, panels * PANEL_ROWS :]
    stack, lower = whole.reshape(size, panels, -1).swapaxes(0, 1), np.dot(rest, rest.T)
    lower[0, 0] += np.dot(whole[0], whole[0])
    for first in range(1, size, _STRIP_LINES):
        last = first + _STRIP_LINES
        lower[first:last, :last] += (stack[:, first:last] @ stack[:, :last].mT).sum(axis=0)
    return np.asarray(np.where(np.tri(size, dtype=bool), lower, lower.T))


def cholesky(gram: Floats) -> Floats | None:
    """The triangular factor of a Gram matrix, or None if rounding leaves it without one."""
    if not (np.isfinite(gram).all() and gram.diagonal().min() > 1e-250):
        return None
    try:
        return np.asarray(np.linalg.cholesky(gram, upper=True), dtype=np.float64)
    except np.linalg.LinAlgError:
        return None
