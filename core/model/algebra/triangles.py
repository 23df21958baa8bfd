"""Make, solve and invert upper triangular matrices.

NumPy's routines treat every matrix as full. Large ones are therefore handled in blocks, which
skips their zeros. SciPy has such routines, but importing it takes longer than most fits.
"""

import math

import numpy as np

from core.arrays import Floats, Indices

_BLOCK = 64
# From this many columns on, skipping zeros saves more than the blocks cost.
_STEPPED_FROM = 350
_POWER_STEPS = 12


def triangular(matrix: Floats) -> Floats:
    """The square upper triangular R with RᵀR = matrixᵀ·matrix."""
    size = matrix.shape[1]
    factor = np.zeros((size, size))
    is_stepped = False
    if size > 2 * _BLOCK and len(matrix) <= 3 * size:
        # Factors are often stacked. That of a table with fewer rows than terms is mostly zeros.
        is_filled = matrix != 0
        used = np.flatnonzero(is_filled.any(axis=1))
        matrix, starts = matrix[used], is_filled.argmax(axis=1)[used]
        is_stepped = size > _STEPPED_FROM and starts.sum() > matrix.size / 3
    lines = _reduced(matrix, starts) if is_stepped else np.linalg.qr(matrix, mode="r")
    factor[: len(lines)] = lines
    return factor


def _reduced(matrix: Floats, starts: Indices) -> Floats:
    """Householder QR, in which each line takes part only after its leading zeros, `starts`."""
    order, size = np.argsort(starts, kind="stable"), matrix.shape[1]
    lines, starts = matrix[order], starts[order]
    for first in range(0, min(lines.shape), _BLOCK):
        last = min(first + _BLOCK, size)
        part = lines[first : max(last, int(np.searchsorted(starts, last))), first:]
        panel, rest = part[:, : last - first], part[:, last - first :]
        packed, scales = np.linalg.qr(panel, mode="raw")
        panel[: len(scales)] = np.triu(packed.T[: len(scales)])
        # The reflections together are I − V·T·Vᵀ (Schreiber and Van Loan, 1989).
        normals = np.triu(packed[: len(scales)], 1)
        np.fill_diagonal(normals, scales != 0)
        coupling = np.triu(normals @ normals.T, 1) + np.diag(1 / np.where(scales, scales, 1.0))
        rest -= normals.T @ (np.linalg.inv(coupling).T @ (normals @ rest))
    return np.triu(lines[:size])


def solve(factor: Floats, right: Floats) -> Floats:
    """factor⁻¹·right."""
    if len(factor) <= _BLOCK:
        return np.asarray(np.linalg.solve(factor, right), dtype=np.float64)
    half = len(factor) // 2
    lower = solve(factor[half:, half:], right[half:])
    upper = solve(factor[:half, :half], right[:half] - factor[:half, half:] @ lower)
    return np.concatenate([upper, lower])


def solve_transposed(factor: Floats, right: Floats) -> Floats:
    """factor⁻ᵀ·right."""
    # Reversed, the transpose is upper triangular, so no pivoting can cancel its small entries.
    return solve(np.ascontiguousarray(factor[::-1, ::-1]).T, right[::-1])[::-1]


def inverse(factor: Floats) -> Floats:
    if len(factor) <= _BLOCK:
        return np.asarray(np.linalg.inv(factor), dtype=np.float64)
    half, found = len(factor) // 2, np.zeros(factor.shape)
    found[:half, :half] = inverse(factor[:half, :half])
    found[half:, half:] = inverse(factor[half:, half:])
    found[:half, half:] = solve(factor[:half, :half], -factor[:half, half:] @ found[half:, half:])
    return found


@np.errstate(all="ignore")
def condition_number(factor: Floats) -> float:
    """Once every column has unit length, which is what costs digits.

    That of a large matrix is an estimate, which may be a tenth too low.
    """
    unit = factor / lengths(factor)
    if len(unit) <= _BLOCK:
        return float(np.linalg.cond(unit))
    if not unit.diagonal().all():
        return math.inf
    estimate = _norm_estimate(unit) * _norm_estimate(inverse(unit))
    return math.inf if math.isnan(estimate) else estimate


def _norm_estimate(matrix: Floats) -> float:
    """The largest singular value, by the power method."""
    vector = np.random.default_rng(0).normal(size=len(matrix))
    for _ in range(_POWER_STEPS):
        vector = matrix @ (vector / np.linalg.norm(vector)) @ matrix
    return math.sqrt(np.linalg.norm(vector))


def lengths(matrix: Floats) -> Floats:
    """Each column's length, without the overflow or underflow of squaring."""
    if matrix.ndim != 2 or matrix.size <= _BLOCK**2:
        return np.asarray(np.hypot.reduce(matrix, axis=0, initial=0.0))
    found = np.sqrt(np.einsum("ij,ij->j", matrix, matrix))
    is_extreme = ~((found > 1e-140) & (found < 1e140))
    found[is_extreme] = np.hypot.reduce(matrix[:, is_extreme], axis=0, initial=0.0)
    return np.asarray(found)
