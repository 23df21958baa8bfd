"""Each training row's leverage and residual, a block of rows at a time."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.caching import cached_property
from core.model.algebra.triangles import lengths
from core.model.design.levels import CodedRows, CodedTerms, LinearMap
from core.model.design.matrix import Design
from core.model.problem import Problem

_LARGEST_LOG_ODDS = 600


@dataclass(frozen=True, eq=False)
class LeverageBlock:
    # Among the training rows.
    positions: slice
    # Times the roots of W, and the map to coordinates in which XᵀWX is the identity.
    rows: CodedRows
    whitening: LinearMap
    # Of the best fit, times the root of the row's weight. For a yes/no target, Pearson residuals.
    residuals: Floats
    # Leverages above this are 1 up to rounding error.
    nearly_one: float

    @cached_property
    def orthonormal(self) -> Floats:
        """The rows in those coordinates, one in each column."""
        return self.whitening(self.rows)

    @cached_property
    def leverage(self) -> Floats:
        """Exactly 1 for a row that the fit must pass through."""
        leverage = self.whitening.squared_lengths(self.rows)
        leverage[leverage > self.nearly_one] = 1.0
        return leverage


@dataclass(frozen=True, eq=False)
class HatMatrix:
    """What leverages and residuals need from a fit. It is small enough to send to a worker."""

    covariance_root: Floats
    best: Floats
    nearly_one: float

    @classmethod
    def of(cls, problem: Problem) -> "HatMatrix":
        root = problem.covariance_root
        # The rounding error of a leverage grows with the condition number.
        condition = np.linalg.norm(root * lengths(problem.factor[:, :-1])[:, None])
        return cls(root, problem.minimum.shifted, 1 - max(1e-11, 2e-15 * float(condition)))

    def blocks(self, design: Design) -> Iterator[LeverageBlock]:
        """Each block reuses the memory of the one before."""
        coded = CodedTerms.of(design.terms)
        whitening, fit = LinearMap(coded, self.covariance_root.T), LinearMap(coded, self.best[None])
        for positions, rows, target in coded.blocks(design, design.training):
            fitted = fit(rows)[0]
            residuals = target - fitted
            if design.terms.classes:
                roots, signs = rows.dense[0], np.where(target > 0, 1.0, -1.0)
                halves = np.clip(fitted / roots, -_LARGEST_LOG_ODDS, _LARGEST_LOG_ODDS) / 2
                # These equal √(p(1 − p)) and (y − p) / √(p(1 − p)), and never divide by 0.
                rows = rows.scaled(0.5 / np.cosh(halves))
                residuals = roots * signs * np.exp(-signs * halves)
            yield LeverageBlock(positions, rows, whitening, residuals, self.nearly_one)


def leverage_blocks(problem: Problem) -> Iterator[LeverageBlock]:
    """The blocks of the training rows that are in memory."""
    return HatMatrix.of(problem).blocks(problem.design)
