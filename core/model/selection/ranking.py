"""Rank a table's columns by the order in which they enter the lasso's fit as λ falls."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats, Indices
from core.data.table import Table
from core.model.algebra.qr_factor import QRFactor
from core.model.algebra.rank import judge_rank
from core.model.algebra.triangles import triangular
from core.model.design.spec import Input, ModelSpec
from core.model.losses import loss_of
from core.model.losses.huber import DELTA_PER_MEDIAN
from core.model.objective.minimum import typical_size
from core.model.problem import Problem
from core.model.selection.candidates import with_candidates
from core.model.selection.cross_validation import all_but_each, reported_as
from core.model.selection.fold_errors import FoldErrors
from core.model.selection.fold_factors import Folds, merged
from core.model.selection.fold_fits import standardised_quadratic
from core.model.selection.penalty_path import PenaltyPath, penalty_path
from core.parallel import map_items
from core.wording import count, number

TASK = "Ranking the inputs"
# Under squared loss, the order is read from a path with this many more steps.
_FINER = 10
# Beyond this many terms or numbers, a robust loss's own exact method takes minutes for a path.
_MANY_TERMS, _MANY_CELLS = 50, 200_000


@dataclass(frozen=True, eq=False)
class Ranking(FoldErrors):
    """Its models have the first few inputs."""

    # Every candidate, the first to enter first.
    inputs: tuple[Input, ...]
    # The number of inputs of each model, from 0 up.
    sizes: tuple[int, ...]
    # Whether the errors are of fits without a penalty. Otherwise they are the lasso's own.
    is_refitted: bool
    path: PenaltyPath
    # How many inputs have entered at each λ of `path`, and the term with which each one does.
    entered: Indices
    main_terms: tuple[int, ...]
    notes: tuple[str, ...]

    @property
    def best_size(self) -> int:
        return self.sizes[self.best]

    @property
    def fewest(self) -> int:
        """By the one-standard-error rule."""
        return self.sizes[self.one_standard_error]

    def error_with(self, size: int) -> float | None:
        """The error of the smallest model with the first `size` inputs, if there is one."""
        place = int(np.searchsorted(self.sizes, size))
        return float(self.errors[place]) if place < len(self.sizes) else None

    def first(self, size: int) -> tuple[str, ...]:
        return tuple(item.name for item in self.inputs[:size])

    def point_of(self, size: int) -> int:
        """The index of the smallest λ at which no more than `size` inputs have entered."""
        return max(int(np.searchsorted(self.entered, size, side="right")) - 1, 0)

    def applied_to(self, spec: ModelSpec, names: Collection[str]) -> ModelSpec:
        """`spec` with these inputs in ranked order, and the products that are left among them."""
        inputs = tuple(item for item in self.inputs if item.name in names)
        products = tuple(pair for pair in spec.interactions if {*pair} <= {*names})
        selected = tuple(item.name for item in inputs)
        return replace(spec, inputs=inputs, interactions=products, selected=selected)


def ranking_basis(table: Table, spec: ModelSpec) -> ModelSpec:
    """All of `spec` that a ranking depends on, so that applying its choice leaves it as it is."""
    inputs = (i for i in spec.inputs if i != Input(i.name) or len(table[i.name].unusable))
    return replace(
        spec.unpenalised,
        inputs=tuple(sorted(inputs, key=lambda item: item.name)),
        interactions=(),
        robust_errors=False,
        selected=(),
    )


@reported_as(TASK)
def rank_inputs(
    table: Table,
    spec: ModelSpec,
    build: Callable[[Table, ModelSpec], Problem] = Problem.of,
    barred: Mapping[str, str] | None = None,
) -> Ranking:
    """Held-out rows take no part.

    `build` makes the problem of a table. `barred` gives columns to leave out, with the reasons.
    """
    spec, notes = with_candidates(table, ranking_basis(table, spec), barred or {})
    problem = build(table, spec)
    terms = problem.terms
    if skipped := problem.rows_skipped:
        rows = count(problem.qr.rows, "row")
        notes += (f"The ranking uses {rows}, and skips {skipped:,} with a missing value.",)
    loss = loss_of(spec)
    is_large = len(terms) > _MANY_TERMS or len(terms) * problem.qr.rows > _MANY_CELLS
    if loss.is_robust and spec.huber_delta is None and is_large:
        delta = _target_spread(problem)
        problem = problem.with_spec(replace(spec, loss="huber", huber_delta=delta))
        notes += (f"For speed, the ranking uses Huber loss with δ = {number(delta)}.",)
    path = penalty_path(problem, "lasso", spec.validation.seed)

    columns = {name: index for index, name in enumerate(spec.features)}
    sources = np.array([columns[terms.variables[m[0][0]].column] for m in terms.monomials[1:]])
    weights = _fine_weights(problem, path) if loss.is_quadratic else path.weights
    main_terms = _main_terms(weights, sources)
    order = sources[main_terms]
    is_active = np.logical_or.accumulate(path.weights != 0)
    entered = np.where(is_active, np.argsort(order)[sources] + 1, 0).max(axis=1)
    if loss.is_quadratic:
        errors = _refitted_errors(problem, path, sources)
        sizes = np.arange(errors.shape[1])
    else:
        sizes = np.unique(entered)
        points = (np.flatnonzero(entered == size) for size in sizes)
        errors = path.fold_errors[:, [own[path.errors[own].argmin()] for own in points]]
    return Ranking(
        fold_errors=errors,
        fold_weights=path.fold_weights,
        error_name=path.error_name,
        is_paired=path.is_paired,
        inputs=tuple(spec.inputs[index] for index in order),
        sizes=tuple(sizes.tolist()),
        is_refitted=loss.is_quadratic,
        path=path,
        entered=entered,
        main_terms=tuple(main_terms.tolist()),
        notes=notes,
    )


def _target_spread(problem: Problem) -> float:
    """The δ of the fit without inputs, to three digits."""
    design = problem.design
    target = problem.terms.target.read(design.table, design.training.part())
    return float(f"{DELTA_PER_MEDIAN * typical_size(target - np.median(target)):.3g}")


def _fine_weights(problem: Problem, path: PenaltyPath) -> Floats:
    strengths = np.geomspace(path.strengths[0], path.strengths[-1], _FINER * len(path.strengths))
    return standardised_quadratic(problem).path("lasso", strengths)


def _main_terms(weights: Floats, sources: Indices) -> Indices:
    """The first term of each input to leave zero, in that order. Within one step, by size."""
    steps = np.where(weights.any(axis=0), (weights != 0).argmax(axis=0), len(weights) - 1)
    order = np.lexsort((-np.abs(weights[steps, np.arange(len(steps))]), steps))
    return np.asarray(order[np.sort(np.unique(sources[order], return_index=True)[1])])


def _refitted_errors(problem: Problem, path: PenaltyPath, sources: Indices) -> Floats:
    """Each fold's MSE under least squares on the first 0, 1, 2, … inputs.

    The lasso's own errors would favour too many inputs, since a λ that keeps the useless ones out
    also shrinks the useful ones.
    """
    factors = Folds.drawn(problem.qr.rows, path.folds, path.seed).factors(problem, TASK)

    def errors_of(fold: tuple[QRFactor, QRFactor]) -> Floats:
        own, others = fold
        weights = _fine_weights(Problem(problem.design, others, None, 0), path)
        places = np.argsort(sources[_main_terms(weights, sources)])[sources]
        return _nested_errors(own, others, places, intercept=problem.terms.intercept)

    folds = list(zip(factors, all_but_each(factors, merged), strict=True))
    errors = map_items(errors_of, folds, problem.qr.lines.size)
    return np.array([each[: min(map(len, errors))] for each in errors])


def _nested_errors(own: QRFactor, others: QRFactor, places: Indices, *, intercept: bool) -> Floats:
    """One QR factorisation gives the fits to every leading set of columns.

    `places` gives the rank of each term's input. The sets stop short of a perfect fit.
    """
    ends = np.cumsum(np.bincount(places)) + intercept
    ends = np.append(int(intercept), ends[ends < others.rows])
    lines = np.append(0, 1 + np.argsort(places, kind="stable"))[int(not intercept) :][: ends[-1]]
    if not len(lines):
        return own.mse(np.zeros((1, len(places))))
    rank = judge_rank(triangular(others.factor[:, [*lines, -1]]), intercept=intercept)
    orthonormal = np.linalg.solve(rank.factor[:-1, :-1].T, own.factor[:, lines[rank.kept]].T)
    gains = np.zeros((len(lines) + 1, len(own.factor)))
    gains[rank.kept + 1] = orthonormal * rank.factor[:-1, -1:]
    residuals = gains.cumsum(axis=0)[ends] - own.factor[:, -1]
    return np.asarray(np.square(residuals).sum(axis=1) / own.weight)
