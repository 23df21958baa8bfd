"""Rank a table's columns by the order in which they enter the lasso's fit as λ falls."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats, Indices
from core.data.table import Table
from core.model.design.spec import Input, ModelSpec
from core.model.losses import loss_of
from core.model.losses.huber import DELTA_PER_MEDIAN
from core.model.objective.minimum import typical_size
from core.model.problem import Problem
from core.model.selection.candidates import with_candidates
from core.model.selection.fold_fits import standardised_quadratic
from core.model.selection.penalty_path import PenaltyPath, penalty_path
from core.wording import count, number

# Under squared loss, the order is read from a path with this many more steps.
_FINER = 10
# Beyond this many terms or numbers, a robust loss's own exact method takes minutes for a path.
_MANY_TERMS, _MANY_CELLS = 50, 200_000


@dataclass(frozen=True, eq=False)
class Ranking:
    # Every candidate, the first to enter first.
    inputs: tuple[Input, ...]
    # A line for each λ of `path`: each input's standardised coefficient. Of an input with several
    # terms, such as a category, it is the largest.
    weights: Floats
    path: PenaltyPath
    # For each input, the term of `path` with which it enters.
    main_terms: tuple[int, ...]
    notes: tuple[str, ...]

    @property
    def advised(self) -> int:
        """The index of the one-standard-error λ or, if that keeps no input, of the best."""
        path = self.path
        return path.one_standard_error if self.weights[path.one_standard_error].any() else path.best

    def chosen(self, index: int) -> tuple[str, ...]:
        """The inputs that the lasso keeps at one λ."""
        return tuple(self.inputs[place].name for place in np.flatnonzero(self.weights[index]))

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
        notes += (f"The ranking uses {rows}; {skipped:,} more lack a value in a ranked column.",)
    loss = loss_of(spec)
    is_large = len(terms) > _MANY_TERMS or len(terms) * problem.qr.rows > _MANY_CELLS
    if loss.is_robust and spec.huber_delta is None and is_large:
        delta = _target_spread(problem)
        problem = problem.with_spec(replace(spec, loss="huber", huber_delta=delta))
        notes += (f"For speed, the ranking uses Huber loss with δ = {number(delta)}.",)
    path = penalty_path(problem, "lasso", spec.validation.seed)

    columns = {name: index for index, name in enumerate(spec.features)}
    sources = np.array([columns[terms.variables[m[0][0]].column] for m in terms.monomials[1:]])
    entering = _order(_fine_weights(problem, path))
    main_terms = entering[np.sort(np.unique(sources[entering], return_index=True)[1])]
    order = sources[main_terms]
    inputs = tuple(spec.inputs[index] for index in order)
    weights = _largest(path.weights, sources)[:, order]
    return Ranking(inputs, weights, path, tuple(main_terms.tolist()), notes)


def _target_spread(problem: Problem) -> float:
    """The δ of the fit without inputs, to three digits."""
    design = problem.design
    target = problem.terms.target.read(design.table, design.training.part())
    return float(f"{DELTA_PER_MEDIAN * typical_size(target - np.median(target)):.3g}")


def _fine_weights(problem: Problem, path: PenaltyPath) -> Floats:
    if not loss_of(problem.spec).is_quadratic:
        return path.weights
    strengths = np.geomspace(path.strengths[0], path.strengths[-1], _FINER * len(path.strengths))
    return standardised_quadratic(problem).path("lasso", strengths)


def _largest(weights: Floats, sources: Indices) -> Floats:
    """For each input, the weight of its terms that is furthest from zero. Those are adjacent."""
    firsts = np.flatnonzero(np.diff(sources, prepend=-1))
    high, low = (extreme.reduceat(weights, firsts, axis=1) for extreme in (np.maximum, np.minimum))
    return np.where(high >= -low, high, low)


def _order(weights: Floats) -> Indices:
    """By the first line that is not zero and, within one line, by size."""
    firsts = np.where(weights.any(axis=0), (weights != 0).argmax(axis=0), len(weights) - 1)
    return np.lexsort((-np.abs(weights[firsts, np.arange(len(firsts))]), firsts))
