"""The fits to all training rows and to all but each fold, at each λ of a path."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from core.arrays import Floats
from core.caching import cached_property
from core.errors import FitError
from core.model.algebra.gram import gram_matrix
from core.model.algebra.qr_factor import QRFactor
from core.model.algebra.triangles import solve_transposed, triangular
from core.model.losses.base import Loss, Weights
from core.model.objective.by_rows import minimise
from core.model.objective.huber import FEW_ROWS
from core.model.objective.minimum import Minimisation, Minimum
from core.model.objective.passes import RowBlock
from core.model.penalty import Penalty, StandardisedQuadratic
from core.model.problem import Problem
from core.model.selection.cross_validation import all_but_each
from core.model.selection.fold_factors import Folds, in_memory, merged
from core.parallel import map_items
from core.progress import report

TASK = "Cross-validating λ"
# From this many rows, and this many for each term, a fold's fit is so near the fit to all the rows
# that one Newton step reaches it.
_MANY_ROWS, _MANY_ROWS_PER_TERM = 20_000, 20
# A last Newton step changes z by less than this share of the loss's unit, which leaves an error of
# about its square. The larger share saves passes over many rows.
_SETTLED, _SETTLED_ON_MANY_ROWS = 1e-3, 1e-2
_MOST_STEPS, _MOST_HALVINGS = 100, 30
# A row with little curvature asks for a move of at most this many times its residual.
_REACH = 100.0
# This share of its diagonal keeps a Gram matrix positive definite. It does not move the minimum.
_DAMPING = 1e-10


@dataclass(frozen=True, eq=False)
class FoldFits:
    """Each fit is in the shifted basis, with a line for each λ."""

    problem: Problem
    folds: Folds
    # "ridge" or "lasso".
    name: str
    strengths: Floats

    @cached_property
    def factors(self) -> list[QRFactor]:
        return self.folds.factors(self.problem, TASK)

    def of_quadratic(self) -> Iterator[Floats]:
        """For all the rows, and then without each fold. So are the other methods."""
        problems = list(self._problems())
        return iter(map_items(self._least_squares, problems, self.problem.qr.lines.size))

    def _least_squares(self, problem: Problem) -> Floats:
        quadratic = standardised_quadratic(problem)
        return quadratic.shifted(quadratic.path(self.name, self.strengths))

    def of_rows(self) -> Iterator[Floats]:
        """For any other loss."""
        problem, loss = self.problem, self.problem.minimisation.loss
        has_many = problem.qr.rows >= max(_MANY_ROWS, _MANY_ROWS_PER_TERM * len(problem.terms))
        if has_many and loss.is_smooth:
            yield from self._by_one_step()
            return
        design = in_memory(problem)
        labels = self.folds.labels(0, len(design.training))
        whole = None
        for fold, each in enumerate(self._problems(), -1):
            rows = replace(design, training=design.training.subset(labels != fold))
            factor = QRFactor(triangular(each.qr.factor), each.qr.rows)
            task = Problem(rows, factor, None, 0).with_spec(each.spec).minimisation
            if self._is_parameter_open and each.qr.rows <= FEW_ROWS:
                # Few rows can have several solutions, so each fit starts where a single fit does.
                fits = (found.shifted for found in self._minima(task, self._least_squares(each)))
            elif not loss.is_smooth:
                fits = (found.shifted for found in self._minima(task, whole))
            elif self._is_parameter_open:
                fits = (found.shifted for found in self._minima(task))
            else:
                expand, losses = partial(_expand_in_memory, task), [loss] * len(self.strengths)
                fits = (fit for fit, _ in self._followed(task, expand, losses, _SETTLED))
            path = np.array(list(fits))
            whole = path if whole is None else whole
            yield path

    @property
    def _is_parameter_open(self) -> bool:
        """Whether each fit chooses the loss's parameter from its own residuals."""
        loss = self.problem.minimisation.loss
        return bool(loss.parameter_name) and not loss.parameter

    def _problems(self) -> Iterator[Problem]:
        """Each has a QR factor of its own, so that its penalty is scaled by its own rows."""
        problem = self.problem
        problem = problem.with_spec(problem.spec.with_strength(self.name, self.strengths[0]))
        yield problem
        for fold, others in enumerate(all_but_each(self.factors, merged), 1):
            report(TASK, fold / (self.folds.count + 1))
            if problem.terms.classes and others.deviations[-1] < 0.1 / others.rows:
                raise FitError(
                    "One class is too rare to choose λ by cross-validation: a single fold holds "
                    "all its rows. Give λ as a number."
                )
            yield Problem(problem.design, others, None, 0)

    def _minima(self, task: Minimisation, starts: Floats | None = None) -> Iterator[Minimum]:
        """Without `starts`, each fit starts from the one before."""
        shifted = np.zeros(len(task.terms))
        for index, strength in enumerate(self.strengths):
            shifted = shifted if starts is None else starts[index]
            penalty = task.penalty.with_strength(self.name, strength)
            near = None if starts is None or task.loss.is_smooth else shifted
            found = minimise(replace(task, penalty=penalty, near=near), shifted)
            shifted = found.shifted
            yield found

    def _by_one_step(self) -> Iterator[Floats]:
        whole, *others = self._problems()
        task = whole.minimisation
        losses = [task.loss] * len(self.strengths)
        if self._is_parameter_open:
            # Two digits of it need only a sample.
            minima = self._minima(replace(task, rows=task.rows.sample(_MANY_ROWS), is_rough=True))
            losses = [replace(m.loss, parameter=float(f"{m.loss.parameter:.2g}")) for m in minima]

        def expand(loss: Loss, shifted: Floats) -> _Expansion:
            work = partial(_fold_moments, loss, shifted, task.rows.mean_weight)
            by_fold = self.folds.sums(whole, work, TASK)
            total = by_fold.sum(axis=0)
            return _Expansion(shifted, total[-1, -1], _factor(total, shifted), by_fold)

        fits = []
        for strength, (shifted, here) in zip(
            self.strengths, self._followed(task, expand, losses, _SETTLED_ON_MANY_ROWS), strict=True
        ):
            fits.append([shifted])
            for fold, problem in enumerate(others):
                factor = _factor(np.delete(here.by_fold, fold, axis=0).sum(axis=0), here.centre)
                weight = problem.qr.weight / task.rows.mean_weight
                penalty = problem.penalty.with_strength(self.name, strength)
                fits[-1].append(self._step(factor, weight, penalty, shifted))
        return iter(np.swapaxes(fits, 0, 1))

    def _followed(
        self,
        task: Minimisation,
        expand: Callable[[Loss, Floats], "_Expansion"],
        losses: Sequence[Loss],
        settled: float,
    ) -> Iterator[tuple[Floats, "_Expansion"]]:
        """Newton's method along the path. An expansion serves for as long as the fit stays near."""
        terms, rows, loss = task.terms, task.rows.count, losses[0]
        # The mean does not depend on how the rows are read, as the shift of the target does.
        start = np.zeros(len(terms))
        if terms.intercept:
            mean = float(self.problem.qr.means[-1])
            start[0] = np.log(mean / (1 - mean)) if loss.is_binary else mean
        here = expand(loss, start)

        def value(at: _Expansion) -> float:
            return at.total_loss / rows + float(penalty.value(terms.coef(at.centre)))

        for strength, wanted in zip(self.strengths, losses, strict=True):
            penalty = task.penalty.with_strength(self.name, strength)
            if wanted != loss:
                loss, here = wanted, expand(wanted, here.centre)
            for _ in range(_MOST_STEPS):
                report(TASK)
                goal = self._step(here.factor, rows, penalty, here.centre)
                if np.linalg.norm(task.metric @ (goal - here.centre)) <= settled * loss.unit:
                    break
                for halvings in range(_MOST_HALVINGS):
                    there = expand(loss, here.centre + (goal - here.centre) / 2**halvings)
                    if value(there) <= value(here):
                        break
                else:
                    # Only round-off error is left to gain.
                    goal = here.centre
                    break
                here = there
            yield goal, here

    def _step(self, factor: Floats, weight: float, penalty: Penalty, near: Floats) -> Floats:
        terms, strength = self.problem.terms, np.array([penalty.strengths[self.name]])
        quadratic = StandardisedQuadratic(factor, terms, weight, penalty)
        weights = quadratic.path(self.name, strength, penalty.weights(near, terms))
        return quadratic.shifted(weights[0])


def standardised_quadratic(problem: Problem) -> StandardisedQuadratic:
    """Of least squares on the problem's rows, whether or not it has a penalty."""
    penalty = replace(problem.penalty, scales=problem.penalised_scales)
    factor = problem.qr.factor[:, problem.terms.active.start :]
    return StandardisedQuadratic(factor, problem.terms, problem.qr.weight, penalty)


@dataclass(frozen=True, eq=False)
class _Expansion:
    """The loss to second order around `centre`."""

    centre: Floats
    total_loss: float
    # The lines [A y] of the least-squares problem whose solution is the Newton step's end.
    factor: Floats
    # The `_moments` of each fold, if the pass kept them apart.
    by_fold: Floats = field(default_factory=lambda: np.zeros(0))


def _expand_in_memory(task: Minimisation, loss: Loss, shifted: Floats) -> _Expansion:
    if task.rows.count > len(shifted):
        total = task.rows.count * task.rows.mean(lambda b: _moments(loss, shifted, *b[1:]))
        return _Expansion(shifted, total[-1, -1], _factor(total, shifted))

    def weigh(blocks: Iterable[RowBlock]) -> list[tuple[float, Floats]]:
        return [_weighted_rows(loss, shifted, *block[1:]) for block in blocks]

    # A wide table's own rows are fewer than the lines of its Gram matrix.
    totals, parts = zip(*(part for parts in task.rows.each(weigh) for part in parts), strict=True)
    lines = np.hstack(parts).T
    lines[:, -1] += lines[:, :-1] @ shifted
    # Only the intercept's column needs to be triangular, which takes one reflection.
    normal = lines[:, 0].copy()
    normal[0] += np.copysign(np.linalg.norm(normal), normal[0])
    if task.terms.intercept:
        lines -= np.outer(normal, 2 * (normal @ lines) / (normal @ normal))
    return _Expansion(shifted, sum(totals), lines)


def _weighted_rows(
    loss: Loss, shifted: Floats, inputs: Floats, target: Floats, weights: Weights
) -> tuple[float, Floats]:
    """The total loss, and the transposed rows [X y] of the Newton step's least-squares problem."""
    z = shifted @ inputs
    values, psi, curvatures = loss.derivatives(z, target, weights)
    least = np.abs(psi) / (_REACH * (np.abs(z - target) + loss.unit)) + 1e-300
    roots, lines = np.sqrt(np.maximum(curvatures, least)), np.empty((len(inputs) + 1, len(z)))
    np.multiply(inputs, roots, out=lines[:-1])
    lines[-1] = -psi / roots
    return float(values.sum()), lines


def _moments(
    loss: Loss, shifted: Floats, inputs: Floats, target: Floats, weights: Weights
) -> Floats:
    """The Gram matrix of `_weighted_rows`. Its last entry, which no step needs, holds the loss."""
    total, lines = _weighted_rows(loss, shifted, inputs, target, weights)
    gram = gram_matrix(lines)
    gram[-1, -1] = total
    return gram


def _fold_moments(
    loss: Loss, shifted: Floats, mean_weight: float, _: int, block: Floats, weights: Weights
) -> Floats:
    return _moments(loss, shifted, block[-1 - len(shifted) : -1], block[-1], weights / mean_weight)


def _factor(moments: Floats, centre: Floats) -> Floats:
    gram = moments[:-1, :-1]
    damping = np.where(gram.diagonal() > 1e-250, _DAMPING * gram.diagonal(), 1.0)
    root = np.linalg.cholesky(gram + np.diag(damping), upper=True)
    return np.column_stack([root, solve_transposed(root, moments[:-1, -1]) + root @ centre])
