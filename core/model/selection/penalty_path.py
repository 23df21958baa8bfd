"""The fit and its cross-validated error at each λ of a ridge or lasso penalty."""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from core.arrays import Floats
from core.errors import FitError
from core.model.algebra.qr_factor import QRFactor
from core.model.design.spec import ModelSpec, PenaltyChoice
from core.model.losses import loss_of
from core.model.losses.absolute import AbsoluteLoss
from core.model.losses.base import Loss, Weights
from core.model.objective.by_rows import block_gradient, minimise
from core.model.objective.minimum import Minimisation, typical_size
from core.model.objective.passes import Passes
from core.model.penalty import Penalty
from core.model.problem import Problem
from core.model.selection.cross_validation import reported_as
from core.model.selection.fold_errors import FoldErrors
from core.model.selection.fold_factors import Folds
from core.model.selection.fold_fits import TASK, FoldFits, standardised_quadratic
from core.wording import count, quoted

FOLDS = 10
_FEWEST_ROWS = 3
_SAMPLE_ROWS = 1000
# Values of λ to a decade: for squared loss, and for losses whose every fit reads the rows.
_FINE_STEPS, _COARSE_STEPS = 25, 10
# A path goes this many decades below `strength_range` if the error is still falling there.
_FURTHER_DECADES = 5
# A gain of less than this share of one row's error is not worth a longer path.
_NEGLIGIBLE = 0.01


@dataclass(frozen=True, eq=False)
class PenaltyPath(FoldErrors):
    # "ridge" or "lasso". The other λ stays as the model has it.
    penalty: str
    # Falling. Each has three digits, so that the λ that is shown gives the same fit again.
    strengths: Floats
    # The terms, without the intercept, and a line of their standardised coefficients for each λ.
    terms: tuple[str, ...]
    weights: Floats
    seed: int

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
    """From a λ that hardly changes the fit to one that flattens it. It reads few rows, if any."""
    return _range(problem, penalty, is_exact=False)


@reported_as(TASK)
def penalty_path(problem: Problem, penalty: str, seed: int = 0) -> PenaltyPath:
    """By 10-fold cross-validation, or leave-one-out on fewer rows. Held-out rows take no part."""
    rows, terms, loss = problem.qr.rows, problem.terms, loss_of(problem.spec)
    if rows < _FEWEST_ROWS:
        raise FitError(
            f"Choosing λ by cross-validation needs at least {_FEWEST_ROWS} training rows, and "
            f"this model has {count(rows, 'row')}."
        )
    if problem.target_is_constant and terms.intercept:
        raise FitError(f"{quoted(terms.target.name)} is constant, so every λ gives the same fit.")
    folds = Folds.drawn(rows, min(FOLDS, rows), seed)
    low, high = _range(problem, penalty, is_exact=True)
    if loss.is_quadratic:
        further = _FURTHER_DECADES if rows > len(terms) else 1
        fits = FoldFits(problem, folds, penalty, _grid(low / 10**further, high, _FINE_STEPS))
        whole, *others = fits.of_quadratic()
        errors = np.array(list(map(QRFactor.mse, fits.factors, others)))
    else:
        # The more rows there are, the less of a ridge penalty helps.
        low *= min(1.0, 100 / rows) if penalty == "ridge" else 1.0
        fits = FoldFits(problem, folds, penalty, _grid(low, high, _COARSE_STEPS))
        whole, *others = fits.of_rows()
        # Huber loss cannot compare fits whose δ differ.
        loss = AbsoluteLoss() if loss.is_robust else loss
        errors = folds.sums(problem, partial(_total_losses, loss, np.array(others)), TASK)
        errors /= [[own.weight] for own in fits.factors]
    scaled = Penalty(0.0, problem.penalised_scales, float(penalty == "lasso" or problem.spec.lasso))
    path = PenaltyPath(
        fold_errors=errors,
        fold_weights=np.array([own.weight for own in fits.factors]),
        error_name=loss.mean_name,
        is_paired=loss.is_robust,
        penalty=penalty,
        strengths=fits.strengths,
        terms=terms.names[int(terms.intercept) :],
        weights=scaled.weights(whole, terms),
        seed=seed,
    )
    enough = int(np.argmax(path.errors <= path.errors.min() * (1 + _NEGLIGIBLE / rows)))
    return path.first(max(int(np.sum(path.strengths >= low)), enough + _FINE_STEPS // 2))


def _total_losses(loss: Loss, fits: Floats, fold: int, block: Floats, weights: Weights) -> Floats:
    z = fits[fold] @ block[-1 - fits.shape[-1] : -1]
    return np.asarray(loss.value(z, block[-1], weights).sum(axis=1))


def _range(problem: Problem, penalty: str, *, is_exact: bool) -> tuple[float, float]:
    loss, quadratic = loss_of(problem.spec), standardised_quadratic(problem)
    if penalty == "ridge":
        # Ridge halves a weight where its curvature equals that of the loss.
        middle = problem.target_variance / 2 if loss.is_binary else 1.0
        if not loss.is_smooth:
            middle = 0.25 / typical_size(_sample(problem).per_row(lambda block: block.target))
        flattening = 100 * math.sqrt(len(problem.terms)) * max(quadratic.largest_curvature, 1.0)
        return 1e-3 * middle, flattening * middle
    if loss.is_quadratic or (loss.is_binary and problem.terms.intercept):
        largest = quadratic.largest_lasso
    else:
        largest = _largest_lasso(problem, is_exact=is_exact)
    if (problem.target_is_constant and problem.terms.intercept) or not largest:
        largest = 1.0
    return largest * (1e-4 if problem.qr.rows > len(problem.terms) else 1e-2), largest


def _largest_lasso(problem: Problem, *, is_exact: bool) -> float:
    """The steepest slope of the loss along a standardised term, at the fit without any."""
    terms, first = problem.terms, int(problem.terms.intercept)
    rows = problem.minimisation.rows if is_exact else _sample(problem)
    penalty, metric = replace(problem.penalty, ridge=0.0, lasso=0.0), np.eye(len(terms))
    task = Minimisation(rows, loss_of(problem.spec), penalty, np.arange(first), metric)
    if not first and task.loss.parameter_name:
        # With no free term, the loss's parameter would not be chosen.
        task = replace(task, penalty=replace(penalty, lasso=1e100), free=np.arange(len(terms)))
    found = minimise(task, np.zeros(len(terms)))
    gradient = rows.mean(partial(block_gradient, found.loss, found.shifted))
    if first:
        gradient -= gradient[0] * problem.qr.means[:-1]
    slopes = (gradient @ terms.from_coef)[first:] / problem.penalised_scales[first:]
    return float(np.abs(slopes).max() / task.loss.gradient_share)


def _sample(problem: Problem) -> Passes:
    return Passes.of(problem.design, problem.design.training).sample(_SAMPLE_ROWS)


def _grid(low: float, high: float, steps: int) -> Floats:
    """Fixed values, `steps` to a decade, so that round-off error in the ends changes nothing."""
    # Rounding to three digits must not take the first below `high`.
    first, last = math.ceil(steps * math.log10(1.005 * high)), math.floor(steps * math.log10(low))
    return np.array([float(f"{10 ** (k / steps):.3g}") for k in range(first, last - 1, -1)])
