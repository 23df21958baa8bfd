"""Each training row's leverage and residual, a block of rows at a time."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.model.algebra.qr_factor import lengths
from core.model.problem import Problem


@dataclass(frozen=True, eq=False)
class LeverageBlock:
    # Among the training rows.
    positions: slice
    # The rows, one in each column, in coordinates in which XᵀWX is the identity.
    orthonormal: Floats
    # Exactly 1 for a row that the fit must pass through.
    leverage: Floats
    # Of the best fit, times the root of the row's weight.
    residuals: Floats


def leverage_blocks(problem: Problem) -> Iterator[LeverageBlock]:
    design, root, best = problem.design, problem.covariance_root, problem.minimum.shifted
    # Rounding moves a leverage by about the condition number's worth of last digits.
    condition = np.linalg.norm(root * lengths(problem.factor[:, :-1])[:, None])
    nearly_one = 1 - max(1e-11, 2e-15 * float(condition))
    for positions, block in design.blocks(design.training):
        inputs = block[problem.terms.active]
        orthonormal = root.T @ inputs
        leverage = np.einsum("ij,ij->j", orthonormal, orthonormal)
        leverage[leverage > nearly_one] = 1.0
        yield LeverageBlock(positions, orthonormal, leverage, block[-1] - best @ inputs)
