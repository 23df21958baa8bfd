"""The penalty, the rank of the terms, and the fit that one QR factor gives."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from core.arrays import Floats
from core.caching import cached_property
from core.errors import FitError
from core.model.algebra.collinearity import Collinearity, measure_collinearity
from core.model.algebra.rank import RANK_TOLERANCE, Rank, judge_rank
from core.model.algebra.refine import Refined, refine, worth_refining
from core.model.algebra.triangles import inverse, lengths, solve, triangular
from core.model.losses import loss_of
from core.model.losses.base import Loss
from core.model.penalty import Penalty
from core.model.problem.factored import FactoredDesign
from core.wording import count, listed, quoted

_LARGEST_COEFFICIENT = 1e300


@dataclass(frozen=True, eq=False)
class Solution:
    """A coefficient vector in both bases, with its training error."""

    shifted: Floats
    coef: Floats
    # NaN for a yes/no target.
    mse: float


@dataclass(frozen=True, eq=False)
class LeastSquaresProblem(FactoredDesign):
    # False where the last digits of the coefficients are not needed.
    refines: bool = field(default=True, kw_only=True)

    @cached_property
    def _loss(self) -> Loss:
        """Before any parameter is chosen from the rows; `objective.loss` has it."""
        return loss_of(self.spec)

    @cached_property
    def penalty(self) -> Penalty:
        spec, loss = self.spec, self._loss
        is_needed = spec.ridge or spec.lasso or not loss.is_quadratic
        scales = self.penalised_scales if is_needed else np.zeros(len(self.terms))
        return Penalty(spec.ridge, scales, spec.lasso, loss.gradient_share)

    @property
    def unpenalised(self) -> Self:
        return self._unpenalised if self.penalty else self

    @cached_property
    def _unpenalised(self) -> Self:
        return self.with_spec(replace(self.spec, ridge=0.0, lasso=0.0))

    @cached_property
    def penalised_factor(self) -> Floats:
        """`factor` with the ridge penalty folded in, as rows that pull weights towards zero."""
        if not self.spec.ridge:
            return self.factor
        rows = self.penalty.rows(self.terms.to_coef, self.qr.weight)
        return triangular(np.vstack([self.factor, rows]))

    @cached_property
    def rank(self) -> Rank:
        # Such a ridge penalty alone makes the standardised terms independent, well within
        # tolerance. A lasso penalty chooses among dependent terms by itself.
        if self.spec.ridge > 100 * RANK_TOLERANCE**2 or self.spec.lasso:
            return Rank.full(self.penalised_factor)
        return judge_rank(self.penalised_factor, intercept=self.terms.intercept)

    @property
    def is_unique(self) -> bool:
        return not len(self.rank.dropped)

    @cached_property
    def coef_null_space(self) -> Floats:
        """For each dropped term, the coefficient change that adds 1 to it and keeps the fit."""
        to_coef, space = self.terms.to_coef, self._null_space
        coef = to_coef @ space
        # Round-off error from cancelling large shifts would affect the minimum-norm solution.
        coef[np.abs(coef) <= 4e-15 * (np.abs(to_coef) @ np.abs(space))] = 0
        coef[self.rank.dropped] = np.eye(len(self.rank.dropped))
        return coef

    @cached_property
    def _null_space(self) -> Floats:
        space = self.rank.null_space
        return np.asarray(space @ np.linalg.inv((self.terms.to_coef @ space)[self.rank.dropped]))

    def moved(self, solution: Solution, amounts: Floats) -> Solution:
        """`solution` with `amounts` added to the dropped terms, the others making up for it."""
        step = self._null_space @ amounts
        # Far from zero, the rounding of a long step would spoil fitted values that must not change.
        inputs, target = self.factor[:, :-1], np.abs(self.factor[:, -1]).max()
        rounding = np.finfo(float).eps * (np.abs(inputs) @ np.abs(step)).max()
        is_free = rounding <= 1e-9 * target and np.abs(inputs @ step).max() <= 1e-6 * target
        shifted = solution.shifted + step if is_free else solution.shifted
        return Solution(shifted, solution.coef + self.coef_null_space @ amounts, solution.mse)

    @cached_property
    def least_squares(self) -> Solution:
        """The best fit under squared loss and the penalty, with dependent terms at zero."""
        shifted = self._unrefined_least_squares()
        best = self.solution(shifted)
        if self.refines and not self.penalty and (refined := self._refined(shifted)):
            mse = refined.squared_errors / self.qr.weight
            best = Solution(refined.shifted, refined.coef, mse)
        return self._without_dependent(best)

    def _unrefined_least_squares(self) -> Floats:
        if not self.penalty.is_smooth:
            return self.penalty.minimum(self.factor, self.terms, self.qr.weight)
        rank, shifted = self.rank, np.zeros(len(self.terms))
        shifted[rank.kept] = solve(rank.factor[:-1, :-1], rank.factor[:-1, -1])
        return shifted

    def _without_dependent(self, best: Solution) -> Solution:
        return best if self.is_unique else self.moved(best, -best.coef[self.rank.dropped])

    def _refined(self, shifted: Floats) -> Refined | None:
        rows = self.training_rows
        if rows is None or not worth_refining(self.terms, self.rank, shifted, self.qr.rows):
            return None
        return refine(self.terms, self.rank, shifted, rows)

    def solution(self, shifted: Floats) -> Solution:
        with np.errstate(over="ignore", invalid="ignore"):
            coef = self.penalty.coef(shifted, self.terms)
        if not np.abs(coef).max() < _LARGEST_COEFFICIENT:
            raise FitError(
                "The coefficients are too large to compute with (beyond about 1e300). "
                "Express the target in larger units, or lower the degree."
            )
        mse = np.nan if self.terms.classes else float(self.qr.mse(shifted))
        return Solution(shifted, coef, mse)

    @cached_property
    def design_covariance_root(self) -> Floats:
        """`covariance_root` with only the row weights in W, whatever the loss."""
        if self.spec.lasso:
            return self.with_spec(replace(self.spec, lasso=0.0)).design_covariance_root
        return self._inverse(self.rank.factor[:-1, :-1])

    def _inverse(self, factor: Floats) -> Floats:
        root = np.zeros((len(self.terms), len(self.rank.kept)))
        root[self.rank.kept] = inverse(factor)
        return root

    def _unshifted(self, root: Floats) -> Floats:
        coef = self.terms.to_coef @ root
        return coef - self.coef_null_space @ coef[self.rank.dropped]

    @cached_property
    def collinearity(self) -> Collinearity:
        """Of the terms themselves, which neither the loss nor a penalty changes."""
        if self.penalty:
            return self.unpenalised.collinearity
        factor, root = self.unshifted_factor[:-1, :-1], self._unshifted(self.design_covariance_root)
        return measure_collinearity(factor, root, self.rank, intercept=self.terms.intercept)

    @cached_property
    def fits_perfectly(self) -> bool:
        """Whether the best fit has residuals no larger than round-off error."""
        if self.terms.classes:
            return False
        best, rounding = self.least_squares, np.finfo(float).eps
        columns = self.factor[:, :-1] / np.sqrt(self.qr.weight)
        arithmetic = 100 * rounding * (np.abs(best.shifted) @ lengths(columns))
        in_target = rounding * np.sqrt(self.target_mean_square)
        in_inputs = rounding * (np.abs(best.coef) @ self.term_sizes)
        # Inputs far from zero may be exact whole numbers, so their rounding explains only so much.
        in_inputs = min(in_inputs, 1e-10 * self.qr.deviations[-1])
        return bool(np.sqrt(best.mse) <= arithmetic + in_target + in_inputs)

    @cached_property
    def dependencies(self) -> str:
        """Why the solution is not unique, in words."""
        names, rank = self.terms.names, self.rank
        if self.qr.rows < len(names):
            return f"There are {len(names):,} coefficients but only {count(self.qr.rows, 'row')}"
        sizes = lengths(self.factor[int(self.terms.intercept) :, :-1])
        reasons = []
        for term, combination in zip(rank.dropped[:3], rank.null_space.T, strict=False):
            parts = np.abs(combination) * sizes > RANK_TOLERANCE * sizes[term]
            others = [names[i] for i in rank.kept if parts[i]]
            what = f"can be computed from {listed(others)}" if others else "is constant"
            reasons.append(f"{quoted(names[term])} {what}")
        if rest := [names[term] for term in rank.dropped[3:]]:
            reasons.append(f"the same applies to {listed(rest)}")
        return "; ".join(reasons)
