"""Iterative refinement of a least-squares solution, with residuals in double-double precision."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

import numpy as np

from core.arrays import Floats
from core.model.algebra.rank import Rank
from core.model.algebra.triangles import condition_number, solve, solve_transposed
from core.model.algebra.wide import Wide
from core.model.design.chunks import SingleChunk, TrainingChunks
from core.model.design.matrix import Design
from core.model.design.terms import Terms
from core.progress import report

# Refinement costs a millisecond or two up to this many numbers.
_CHEAP = 20_000
# Past this condition number, one pass can leave fewer than half the digits.
_NEEDED = 1e6
# Up to this many it takes tenths of a second, which is worth it where powers cancel this much.
_AFFORDABLE, _CANCELLATION = 2_000_000, 1e2
_MOST_PASSES = 4
# Below this condition number, one pass is enough.
_BENIGN = 1e2


@dataclass(frozen=True, eq=False)
class Refined:
    shifted: Floats
    coef: Floats
    squared_errors: float


def worth_refining(terms: Terms, rank: Rank, shifted: Floats, rows: int) -> bool:
    if not len(rank.kept):
        return False
    numbers = rows * len(terms)
    if numbers <= _CHEAP:
        return True
    if numbers <= _AFFORDABLE and any(terms.factors):
        parts = np.abs(terms.to_coef) @ np.abs(shifted)
        if (parts > _CANCELLATION * np.abs(terms.coef(shifted))).any():
            return True
    return condition_number(rank.factor[:-1, :-1]) > _NEEDED


def refine(
    terms: Terms, rank: Rank, shifted: Floats, rows: SingleChunk | TrainingChunks
) -> Refined | None:
    """Improve a least-squares solution. Gives None where the numbers are too extreme for it."""
    factor = rank.factor[:-1, :-1]
    solution, last_size = Wide.of(shifted), np.inf
    with np.errstate(all="ignore"):
        for attempt in range(_MOST_PASSES):
            work = partial(_gradient, solution=solution)
            totals, squares = zip(*rows.each(work, "Refining"), strict=True)
            gradient, squared_errors = sum(totals[1:], totals[0]).high, sum(squares)
            if not np.isfinite(gradient).all():
                return None
            step = solve_transposed(factor, gradient[rank.kept])
            size = np.abs(step).max()
            if size > last_size:
                break
            correction = np.zeros_like(shifted)
            correction[rank.kept] = solve(factor, step)
            solution, last_size = solution + Wide.of(correction), size
            if attempt and size <= 1e-20 * np.abs(rank.factor[:, -1]).max():
                break
            # The correction is then good to 12 digits, and too small to change the squared errors.
            if size**2 < 1e-20 * squared_errors and condition_number(factor) < _BENIGN:
                break
    return Refined(solution.high, _coefficients(terms, solution), squared_errors)


@np.errstate(all="ignore")
def _gradient(design: Design, solution: Wide) -> tuple[Wide, float]:
    """Xᵀ·W·(y − Xw), and the weighted sum of squared errors."""
    active, weights = design.terms.active, design.weights(design.training)
    total, squared_errors = Wide.of(np.zeros(len(design.terms))), 0.0
    negated = Wide(-solution.high[:, None], -solution.low[:, None])
    for positions, block in _wide_blocks(design):
        errors = block[-1] + (block[active] * negated).sum(axis=0)
        weighted = errors if weights is None else errors * Wide.of(weights[positions])
        total += (block[active] * weighted).sum(axis=1)
        squared_errors += float(errors.high @ weighted.high)
    return total, squared_errors


def _wide_blocks(design: Design) -> Iterator[tuple[slice, Wide]]:
    terms, rows = design.terms, design.training
    lines = len(terms.monomials) + 1
    for positions, part in rows.blocks(max(64, _CHEAP // lines)):
        report("Refining", positions.start / len(rows))
        values = np.zeros((lines, positions.stop - positions.start))
        shifts = np.zeros((lines, 1))
        values[0] = 1.0
        places = (*map(terms.line_of, range(len(terms.variables))), -1)
        for line, variable in zip(places, (*terms.variables, terms.target), strict=True):
            values[line], shifts[line] = variable.read(rows.table, part), variable.shift
        block = Wide.exact_sum(values, -shifts)
        for line, factors in enumerate(terms.factors):
            if factors:
                product = block[factors[0]] * block[factors[1]]
                block.high[line], block.low[line] = product.high, product.low
        yield positions, block


def _coefficients(terms: Terms, solution: Wide) -> Floats:
    """Undo the shifts in exact arithmetic: unshifted powers cancel heavily."""
    if not terms.intercept:
        return solution.high
    exact = [Fraction(a) + Fraction(b) for a, b in zip(solution.high, solution.low, strict=True)]
    coef = [exact[0] + Fraction(terms.target.shift), *exact[1:]]
    for lower, line, amount in terms.expansion([Fraction(-shift) for shift in terms.shifts]):
        if lower != line:
            coef[lower] += amount * exact[line]
    return np.array([float(value) for value in coef])
