"""When a descent counts as converged."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Mask
from core.caching import cached_property
from core.model.algebra.triangles import lengths
from core.model.result import Result
from core.solvers.space import Space

# The loss must exceed its minimum by less than this share of the minimum,
TOLERANCE = 1e-3
# plus this share of the target's variance, so that noise-free data converges too.
_VARIANCE_FLOOR = 1e-10
# Where standard errors exist, each coefficient must also be within this many of the minimum.
STD_ERRORS_ALLOWED = 0.5
# With a penalty, the loss alone must also lie within this share of the exact fit's.
_UNPENALISED_TOLERANCE = 0.008
# A zero of the lasso must be reached exactly if its gradient is below this share of its threshold.
# Nearer than that, a change of λ that small would free it.
_CLEAR_ZERO = 0.98
# Batch descent goes on past convergence until the coefficients agree to this relative error.
_SETTLED = 5e-7
# Round-off error can hide a change in the loss of this share.
_RESOLUTION = 1e-13


@dataclass(frozen=True, eq=False)
class Convergence:
    """The methods take a stack of weights, and how far the objective is above its minimum there."""

    space: Space

    def _loss_at(self, square: float) -> float:
        """The loss of one residual, given its square."""
        if self.space.is_quadratic or self.space.loss.is_binary:
            # Log loss is no function of the residual, but its small excesses are squares too.
            return square
        return float(self.space.loss.value(np.sqrt([square]), np.zeros(1))[0])

    @cached_property
    def least(self) -> float:
        """The minimum of the loss plus the penalty."""
        return self.space.problem.objective.best_loss + self._least_penalty

    @cached_property
    def _least_penalty(self) -> float:
        problem = self.space.problem
        return float(problem.penalty.value(problem.minimum.coef))

    @cached_property
    def baseline_loss(self) -> float:
        """About the loss of predicting the mean, or the scale of a constant target."""
        problem = self.space.problem
        variance = 0.0 if problem.target_is_constant else problem.target_variance
        return self._loss_at(variance or problem.target_mean_square or 1.0)

    @cached_property
    def _usual_loss(self) -> float:
        """`baseline_loss` without the part of any wild values that the loss ignores."""
        variance = self.space.problem.target_scales[0]
        is_wild = variance < self.space.problem.target_variance
        return self._loss_at(variance) if is_wild else self.baseline_loss

    def _resolved(self, weights: Floats, excess: Floats) -> Floats:
        """Where a wild value's loss drowns the excess, an estimate from the change in z."""
        space = self.space
        if space.is_quadratic or _RESOLUTION * self.least <= self.tolerance:
            return excess
        return self._excess_by_distance(weights)

    def _excess_by_distance(self, weights: Floats) -> Floats:
        """The excess that the loss's usual curvature gives at this distance from the minimum."""
        with np.errstate(over="ignore", invalid="ignore"):
            gaps = (weights - self.space.minimum) @ self.space.curvature.root.T
            return np.asarray(np.square(gaps).sum(axis=-1))

    def is_far_at_corner(self, weights: Floats) -> Mask:
        """Between two corners a loss can be almost flat, so a low one may still be far off."""
        if self.space.loss.is_smooth or self.space.problem.has_flat_minimum:
            return np.zeros(weights.shape[:-1], bool)
        return np.asarray(self._excess_by_distance(weights) > self.tolerance)

    @property
    def zero_loss(self) -> float:
        """About the loss with every weight at 0."""
        if self.space.loss.is_binary:
            return float(self.space.loss.value(np.zeros(1), np.zeros(1))[0])
        return self._loss_at(self.space.problem.target_mean_square)

    @cached_property
    def _rounding_floor(self) -> float:
        """An excess loss that rounding alone explains."""
        return self._loss_at(1e-26 * self.space.problem.target_scales[1])

    @cached_property
    def _noise(self) -> float:
        """For squared loss, the minimum. That of a robust loss would grow with the outliers."""
        curvature = self.space.curvature
        usual = (
            curvature.mean_square_psi if self.space.loss.is_smooth else curvature.typical_residual
        )
        return min(usual, self.space.problem.objective.best_loss)

    @cached_property
    def _floor(self) -> float:
        floor = _VARIANCE_FLOOR * self._usual_loss + self._rounding_floor
        if self.space.loss.is_smooth:
            return floor
        # At a corner the loss falls only in proportion to the distance, and not to its square.
        variance = self.space.curvature.fitted_variance or self.zero_loss**2
        return floor + self._loss_at(_VARIANCE_FLOOR * variance)

    @cached_property
    def tolerance(self) -> float:
        """The largest excess loss of a converged run."""
        return TOLERANCE * self._noise + self._floor

    def is_off_balance(self, weights: Floats) -> Mask:
        """Whether the loss alone differs from the exact fit's, and the penalty makes up for it."""
        problem = self.space.problem
        if not problem.penalty:
            return np.zeros(weights.shape[:-1], bool)
        with np.errstate(over="ignore", invalid="ignore"):
            gaps = problem.penalty.value(self.space.coef(weights)) - self._least_penalty
        return np.asarray(np.abs(gaps) > _UNPENALISED_TOLERANCE * self._noise + self._floor)

    @cached_property
    def _exact(self) -> Result:
        return Result(self.space.problem, "qr", self.space.problem.minimum)

    @cached_property
    def _classical_errors(self) -> Floats | None:
        """The exact fit's classical standard errors, if it has any."""
        exact = self._exact
        if exact.why_no_inference or exact.why_nothing_to_test:
            return None
        return np.asarray(lengths(exact.problem.coef_covariance_root.T) * exact.error_scale)

    @property
    def goal(self) -> float:
        """The excess loss that a default decay aims at.

        On a nearly perfect fit, the tolerance's floor lies many standard errors from the minimum.
        """
        problem = self.space.problem
        if self._least_penalty:
            # The loss alone is not at its lowest here: it is off by up to 2·√(penalty · excess).
            balanced = (_UNPENALISED_TOLERANCE * self._noise) ** 2 / (4 * self._least_penalty)
            return min(self.tolerance, balanced + self._floor)
        share = max(2 * TOLERANCE, len(problem.terms) / problem.qr.rows)
        if self._classical_errors is None or self.tolerance <= share * problem.objective.best_loss:
            return self.tolerance
        return TOLERANCE * problem.objective.best_loss + self._rounding_floor

    @property
    def is_bound_by_std_errors(self) -> bool:
        """Whether the tolerance alone would typically leave coefficients too far away."""
        problem = self.space.problem
        # Each coefficient that is one standard error away adds about MSE / rows to the loss.
        squares = TOLERANCE * problem.qr.rows / len(problem.terms)
        return squares > 2 * STD_ERRORS_ALLOWED**2 and self._classical_errors is not None

    @cached_property
    def _std_errors(self) -> Floats | None:
        """Those that the exact fit reports, with classical ones where robust ones are missing."""
        if self._classical_errors is None or not self.space.problem.spec.robust_errors:
            return self._classical_errors
        return np.where(self._exact.std_errors > 0, self._exact.std_errors, self._classical_errors)

    def std_errors_away(self, weights: Floats) -> Floats:
        """The distance of each coefficient from the minimum; 0 without standard errors."""
        if self._std_errors is None:
            return np.zeros(weights.shape)
        problem = self.space.problem
        with np.errstate(all="ignore"):
            gaps = (self.space.shifted(weights) - problem.minimum.shifted) @ problem.terms.to_coef.T
            return np.asarray(np.abs(gaps) / self._std_errors)

    @cached_property
    def _clear_zeros(self) -> Mask:
        space = self.space
        margin = _CLEAR_ZERO * space.thresholds - np.abs(space.gradient_at_minimum)
        return np.asarray((space.minimum == 0) & (margin > 0))

    def missing_zeros(self, weights: Floats) -> Mask:
        """Which weights are not yet exactly 0, though the lasso puts them there."""
        return np.asarray((weights != 0) & self._clear_zeros)

    def has_converged(self, weights: Floats, excess: Floats) -> Mask:
        excess = self._resolved(weights, excess)
        is_low = (excess <= self.tolerance) & ~self.missing_zeros(weights).any(axis=-1)
        is_low &= ~self.is_far_at_corner(weights)
        is_low &= ~self.is_off_balance(weights) & (self.space.problem.separation is None)
        # Robust errors take a pass over the rows, so they wait until they matter.
        if not is_low.any():
            return np.asarray(is_low)
        is_near = self.std_errors_away(weights).max(axis=-1) <= STD_ERRORS_ALLOWED
        return np.asarray(is_low & (is_near | (excess <= self._rounding_floor)))

    def has_settled(self, weights: Floats, excess: Floats) -> Mask:
        """Whether the coefficients agree with the exact fit's to about six digits."""
        problem = self.space.problem
        best, excess = problem.minimum.coef, self._resolved(weights, excess)
        with np.errstate(invalid="ignore"):
            agrees = (np.abs(self.space.coef(weights) - best) <= _SETTLED * np.abs(best)).all(-1)
        # On a nearly perfect fit, six digits can still be many standard errors away.
        per_row = 1e-5 * problem.objective.best_loss / problem.qr.rows
        agrees &= excess <= per_row + 1e-15 * self._usual_loss
        # A coefficient that is zero, or not unique, never agrees relatively; the loss tells then.
        floor = (1e-22 if problem.is_unique else 1e-16) * self._usual_loss
        return np.asarray(agrees | (excess <= floor + self._rounding_floor))
