"""The fit and its cross-validated error at each λ of a ridge or lasso penalty."""

import math
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats
from core.caching import cached_property
from core.errors import FitError
from core.model.design.spec import ModelSpec, PenaltyChoice
from core.model.losses import loss_of
from core.model.penalty import Penalty, StandardisedQuadratic
from core.model.problem import Problem
from core.model.selection.cross_validation import reported_as
from core.model.selection.fold_factors import Folds, all_but_each
from core.wording import count, quoted

FOLDS = 10
TASK = "Cross-validating λ"
_FEWEST_ROWS = 3
_STEPS_PER_DECADE = 25
# A path goes this many decades below `strength_range` if the error is still falling there.
_FURTHER_DECADES = 5
# A gain of less than this share of one row's error is not worth a longer path.
_NEGLIGIBLE = 0.01


@dataclass(frozen=True, eq=False)
class PenaltyPath:
    # "ridge" or "lasso". The other λ stays as the model has it.
    penalty: str
    # Falling. Each has three digits, so that the λ that is shown gives the same fit again.
    strengths: Floats
    # The terms, without the intercept, and a line of their standardised coefficients for each λ.
    terms: tuple[str, ...]
    weights: Floats
    # A line for each fold: the mean error of its rows under the fits to the other folds.
    fold_errors: Floats
    # The sum of the row weights of each fold.
    fold_weights: Floats
    error_name: str
    seed: int

    @property
    def folds(self) -> int:
        return len(self.fold_errors)

    @cached_property
    def errors(self) -> Floats:
        return np.asarray(np.average(self.fold_errors, axis=0, weights=self.fold_weights))

    @cached_property
    def standard_errors(self) -> Floats:
        """Of `errors`, from the spread of the folds, as in glmnet."""
        # Relative, because the square of an MSE can overflow.
        unit = np.where(self.errors > 0, self.errors, 1.0)
        squares = np.square((self.fold_errors - self.errors) / unit)
        variances = np.average(squares, axis=0, weights=self.fold_weights) / (self.folds - 1)
        return np.asarray(unit * np.sqrt(variances))

    @property
    def best(self) -> int:
        """The index of the λ with the least error; of equals, the largest."""
        return int(np.argmax(self.errors <= self.errors.min() * (1 + 1e-10)))

    @property
    def one_standard_error(self) -> int:
        """The index of the largest λ whose error is within a standard error of the least."""
        limit = self.errors[self.best] + self.standard_errors[self.best]
        return int(np.argmax(self.errors <= limit))

    def applied_to(self, spec: ModelSpec, index: int) -> ModelSpec:
        """`spec` with one of these λ, and a record of the choice if it is the best."""
        strength = float(self.strengths[index])
        choice = PenaltyChoice(self.penalty, strength, self.folds, self.seed)
        spec = spec.with_strength(self.penalty, strength)
        return replace(spec, penalty_choice=choice if index == self.best else None)

    def first(self, points: int) -> "PenaltyPath":
        return replace(
            self,
            strengths=self.strengths[:points],
            weights=self.weights[:points],
            fold_errors=self.fold_errors[:, :points],
        )


def strength_range(problem: Problem, penalty: str) -> tuple[float, float]:
    """From a λ that hardly changes the fit to one that flattens it. It reads no rows."""
    size = len(problem.terms)
    quadratic = _quadratic(problem)
    if penalty == "ridge":
        return 1e-3, 100 * math.sqrt(size) * max(quadratic.largest_curvature, 1.0)
    largest = quadratic.largest_lasso
    if not largest > 1e-12 * math.sqrt(problem.target_variance) or problem.target_is_constant:
        largest = 1.0
    return largest * (1e-4 if problem.qr.rows > size else 1e-3), largest


@reported_as(TASK)
def penalty_path(problem: Problem, penalty: str, seed: int = 0) -> PenaltyPath:
    """By 10-fold cross-validation, or leave-one-out on fewer rows. Held-out rows take no part."""
    rows, terms = problem.qr.rows, problem.terms
    if rows < _FEWEST_ROWS:
        raise FitError(
            f"Choosing λ by cross-validation needs at least {_FEWEST_ROWS} training rows, and "
            f"this model has {count(rows, 'row')}."
        )
    if problem.target_is_constant and terms.intercept:
        raise FitError(f"{quoted(terms.target.name)} is constant, so every λ gives the same fit.")
    folds = Folds.drawn(rows, min(FOLDS, rows), seed)
    low, high = strength_range(problem, penalty)
    further = _FURTHER_DECADES if rows > len(terms) else 0
    strengths = _grid(low / 10**further, high, _STEPS_PER_DECADE)
    factors, errors = folds.factors(problem, TASK), []
    for own, others in zip(factors, all_but_each(factors), strict=True):
        # A problem of its own, so that the penalty is scaled by these rows alone.
        quadratic = _quadratic(Problem(problem.design, others, None, 0))
        errors.append(own.mse(quadratic.shifted(quadratic.path(penalty, strengths))))
    path = PenaltyPath(
        penalty,
        strengths,
        terms.names[int(terms.intercept) :],
        _quadratic(problem).path(penalty, strengths),
        np.array(errors),
        np.array([own.weight for own in factors]),
        loss_of(problem.spec).mean_name,
        seed,
    )
    enough = int(np.argmax(path.errors <= path.errors.min() * (1 + _NEGLIGIBLE / rows)))
    return path.first(max(int(np.sum(strengths >= low)), enough + _STEPS_PER_DECADE // 2))


def _quadratic(problem: Problem) -> StandardisedQuadratic:
    penalty = Penalty(problem.spec.ridge, problem.penalised_scales, problem.spec.lasso)
    return StandardisedQuadratic(problem.factor, problem.terms, problem.qr.weight, penalty)


def _grid(low: float, high: float, steps: int) -> Floats:
    """Fixed values, `steps` to a decade, so that round-off error in the ends changes nothing."""
    # Rounding to three digits must not take the first below `high`.
    first, last = math.ceil(steps * math.log10(1.005 * high)), math.floor(steps * math.log10(low))
    return np.array([float(f"{10 ** (k / steps):.3g}") for k in range(first, last - 1, -1)])
