"""Least absolute deviations, by a primal-dual interior-point method (Frisch–Newton)."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Mask
from core.model.algebra.qr_factor import cholesky, householder
from core.progress import report

_MOST_STEPS = 200
# The mean duality gap at the end, as a share of a typical residual.
_GAP = 1e-11
# The share of the way to the boundary that a step goes.
_REACH = 0.9995
# Below this many numbers, Householder QR is as quick as the Gram matrix.
_SMALL = 5000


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
    size = len(inputs)
    root = householder(np.zeros((size, size)), ridge.T) if len(ridge) else np.zeros((size, size))
    to_coef = np.linalg.inv(householder(root, inputs))
    # In orthonormal terms, only the weights of the steps can make them ill-conditioned.
    for first in range(0, len(target), 1 << 14):
        part = inputs[:, first : first + (1 << 14)]
        part[:] = to_coef.T @ part
    target, ridge = target / scale, root @ to_coef * np.sqrt(scale)
    coef, is_exact = _central_path(inputs, target, ridge)
    coef, rank = _polished(inputs, target, ridge, coef, is_exact)
    return AbsoluteFit(scale * to_coef @ coef, is_exact, rank == size or bool(ridge.any()))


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
        inverse = np.linalg.inv(_weighted_factor(inputs, weights, ridge, hessian))
        imbalance = inputs @ (slacks[1] - slacks[0]) / 2 + hessian @ coef
        # The predictor aims at a gap of 0, and the corrector at what the predictor could reach.
        aims, errors = np.zeros((2, 1)), -residuals
        for is_corrector in (False, True):
            change = inverse @ ((inputs @ (weights * errors) - imbalance) @ inverse)
            slack_changes = -signs * (weights * (change @ inputs - errors))
            part_changes = aims - parts - ratios * slack_changes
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


def _weighted_factor(inputs: Floats, weights: Floats, ridge: Floats, hessian: Floats) -> Floats:
    rows = inputs * np.sqrt(weights)
    root = cholesky(np.dot(rows, rows.T) + hessian) if rows.size > _SMALL else None
    if root is not None and root.diagonal().min() > 1e-5 * root.diagonal().max():
        return root
    return householder(ridge, rows)


def _polished(
    inputs: Floats, target: Floats, ridge: Floats, coef: Floats, is_exact: Mask
) -> tuple[Floats, int]:
    """Move to the nearest fit that passes through the rows exactly. Also gives their rank."""
    residuals = coef @ inputs - target
    rows = inputs[:, is_exact]
    sizes = np.linalg.norm(rows, axis=0)
    sizes[sizes == 0] = 1.0
    change, _, rank, _ = np.linalg.lstsq((rows / sizes).T, -residuals[is_exact] / sizes, 1e-10)
    moves = change @ inputs
    crosses = np.abs(moves) >= np.abs(residuals)
    rises = np.where(
        crosses, np.abs(residuals + moves) - np.abs(residuals), np.sign(residuals) * moves
    )
    rise = rises.sum() + (ridge @ change) @ (ridge @ (coef + change / 2))
    return (coef + change if rise <= 1e-14 * len(target) else coef), int(rank)
