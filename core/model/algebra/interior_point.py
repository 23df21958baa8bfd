"""Least absolute deviations, by a primal-dual interior-point method (Frisch–Newton)."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Mask
from core.model.algebra.gram import cholesky, gram_matrix
from core.model.algebra.qr_factor import householder
from core.model.algebra.triangles import inverse, triangular
from core.progress import report

_MOST_STEPS = 200
# The mean duality gap at the end, as a share of a typical residual.
_GAP = 1e-11
# The share of the way to the boundary that a step goes.
_REACH = 0.9995
# Below this many numbers, Householder QR is as quick as the Gram matrix.
_SMALL = 5000
_BLOCK_ROWS = 1 << 14


@dataclass(frozen=True, eq=False)
class AbsoluteFit:
    coef: Floats
    # The rows that every best fit passes through.
    is_fitted_exactly: Mask
    is_unique: bool


def least_absolute(inputs: Floats, target: Floats, ridge: Floats, scale: float) -> AbsoluteFit:
    """Minimise ‖b·inputs − target‖₁ + ½‖ridge·b‖². `inputs` is overwritten.

    `scale` is the size of a typical target. Of several best fits, this gives a central one.
    """
    root = triangular(ridge)
    to_coef = inverse(_factor(root, inputs, np.ones(len(target))))
    # In orthonormal terms, only the weights of the steps can make them ill-conditioned.
    for rows in _blocks(len(target)):
        inputs[:, rows] = to_coef.T @ inputs[:, rows]
    target, ridge = target / scale, root @ to_coef * np.sqrt(scale)
    coef, is_exact = _central_path(inputs, target, ridge)
    coef, rank = _polished(inputs, target, ridge, coef, is_exact)
    return AbsoluteFit(scale * to_coef @ coef, is_exact, rank == len(coef) or bool(ridge.any()))


def _central_path(inputs: Floats, target: Floats, ridge: Floats) -> tuple[Floats, Mask]:
    """Mehrotra's predictor-corrector steps.

    A residual is parts[0] − parts[1], and its dual u in (−1, 1) has the slacks 1 − u and 1 + u.
    """
    signs = np.array([[1.0], [-1.0]])
    coef = inputs @ target
    residuals = coef @ inputs - target
    parts = np.maximum(signs * residuals, 0) + (np.abs(residuals).mean() or 1.0)
    slacks, hessian = np.ones_like(parts), ridge.T @ ridge
    for _ in range(_MOST_STEPS):
        report("Fitting")
        gap = np.vdot(parts, slacks) / parts.size
        if gap <= _GAP:
            typical = min(max(float(np.median(np.abs(residuals))), 1e-3), 1.0)
            if gap <= _GAP * typical:
                break
        ratios = parts / slacks
        weights = 1 / (ratios[0] + ratios[1])
        spread = inverse(_weighted_factor(inputs, weights, ridge, hessian))
        imbalance = inputs @ (slacks[1] - slacks[0]) / 2 + hessian @ coef
        # The predictor aims at a gap of 0, and the corrector at what the predictor could reach.
        aims, errors = np.zeros((2, 1)), -residuals
        for is_corrector in (False, True):
            change = spread @ ((inputs @ (weights * errors) - imbalance) @ spread)
            slack_changes = -signs * (weights * (change @ inputs - errors))
            part_changes = aims - parts
            part_changes -= ratios * slack_changes
            steepest = -min((part_changes / parts).min(), (slack_changes / slacks).min())
            share = _REACH / max(steepest, _REACH)
            if not is_corrector:
                reached = np.vdot(parts + share * part_changes, slacks + share * slack_changes)
                centre = gap * (reached / parts.size / gap) ** 3
                aims = (centre - part_changes * slack_changes) / slacks
                errors = aims[0] - aims[1] - residuals
        coef = coef + share * change
        parts += share * part_changes
        slacks += share * slack_changes
        residuals = coef @ inputs - target
    else:
        raise ArithmeticError("no convergence")
    return coef, parts.max(axis=0) < typical * slacks.min(axis=0)


def _blocks(rows: int) -> list[slice]:
    """Working on a block at a time avoids copies of all the rows."""
    return [slice(first, first + _BLOCK_ROWS) for first in range(0, rows, _BLOCK_ROWS)]


def _factor(factor: Floats, inputs: Floats, weights: Floats) -> Floats:
    for rows in _blocks(len(weights)):
        factor = householder(factor, inputs[:, rows] * np.sqrt(weights[rows]))
    return factor


def _weighted_factor(inputs: Floats, weights: Floats, ridge: Floats, hessian: Floats) -> Floats:
    if inputs.size > _SMALL:
        blocks = (inputs[:, rows] * np.sqrt(weights[rows]) for rows in _blocks(len(weights)))
        root = cholesky(sum(map(gram_matrix, blocks), hessian))
        if root is not None and root.diagonal().min() > 1e-5 * root.diagonal().max():
            return root
    return _factor(ridge, inputs, weights)


def _polished(
    inputs: Floats, target: Floats, ridge: Floats, coef: Floats, is_exact: Mask
) -> tuple[Floats, int]:
    """Move to the nearest fit that passes through the rows exactly. Also gives their rank."""
    residuals, factor = coef @ inputs - target, np.zeros((len(coef) + 1,) * 2)
    for rows in _blocks(len(target)):
        block = np.vstack([inputs[:, rows], -residuals[rows]])[:, is_exact[rows]]
        sizes = np.linalg.norm(block[:-1], axis=0)
        factor = householder(factor, block / np.where(sizes, sizes, 1.0))
    change, _, rank, _ = np.linalg.lstsq(factor[:, :-1], factor[:, -1], 1e-10)
    moves, sizes = change @ inputs, np.abs(residuals)
    # Beside a wild residual a move would round away, so it is counted by its sign.
    rises = np.sign(residuals) * moves
    np.copyto(rises, np.abs(residuals + moves) - sizes, where=np.abs(moves) >= sizes)
    rise = rises.sum() + (ridge @ change) @ (ridge @ (coef + change / 2))
    return (coef + change if rise <= 1e-14 * len(target) else coef), int(rank)
