"""Each training row's leverage and residual, a block of rows at a time."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.model.algebra.triangles import lengths
from core.model.design.matrix import Design
from core.model.problem import Problem

_LARGEST_LOG_ODDS = 600


@dataclass(frozen=True, eq=False)
class LeverageBlock:
    # Among the training rows.
    positions: slice
    # The rows, one in each column, in coordinates in which XᵀWX is the identity.
    orthonormal: Floats
    # Exactly 1 for a row that the fit must pass through.
    leverage: Floats
    # Of the best fit, times the root of the row's weight. For a yes/no target, Pearson residuals.
    residuals: Floats


@dataclass(frozen=True, eq=False)
class HatMatrix:
    """What leverages and residuals need from a fit. It is small enough to send to a worker."""

    covariance_root: Floats
    best: Floats
    # Leverages above this are 1 up to rounding error.
    nearly_one: float

    @classmethod
    def of(cls, problem: Problem) -> "HatMatrix":
        root = problem.covariance_root
        # The rounding error of a leverage grows with the condition number.
        condition = np.linalg.norm(root * lengths(problem.factor[:, :-1])[:, None])
        return cls(root, problem.minimum.shifted, 1 - max(1e-11, 2e-15 * float(condition)))

    def blocks(self, design: Design) -> Iterator[LeverageBlock]:
        for positions, block in design.blocks(design.training):
            inputs = block[design.terms.active]
            orthonormal, fitted = self.covariance_root.T @ inputs, self.best @ inputs
            residuals = block[-1] - fitted
            if design.terms.classes:
                # The first line holds the roots of the row weights.
                roots, signs = block[0], np.where(block[-1] > 0, 1.0, -1.0)
                halves = np.clip(fitted / roots, -_LARGEST_LOG_ODDS, _LARGEST_LOG_ODDS) / 2
                # These equal √(p(1 − p)) and (y − p) / √(p(1 − p)), and never divide by 0.
                orthonormal /= 2 * np.cosh(halves)
                residuals = roots * signs * np.exp(-signs * halves)
            leverage = np.einsum("ij,ij->j", orthonormal, orthonormal)
            leverage[leverage > self.nearly_one] = 1.0
            yield LeverageBlock(positions, orthonormal, leverage, residuals)


def leverage_blocks(problem: Problem) -> Iterator[LeverageBlock]:
    """The blocks of the training rows that are in memory."""
    return HatMatrix.of(problem).blocks(problem.design)
