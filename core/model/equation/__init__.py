"""The fitted equation as text, with as many digits as it takes to reproduce the fit.

Worked out from the text, each row's fitted value is right to a twentieth of the residual spread.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from operator import mul, truediv

import numpy as np

from core.arrays import Floats
from core.caching import cached_property
from core.model.design.stated import Stated, label_of
from core.model.design.terms import Monomial, Terms
from core.model.equation.digits import (
    conversion_error,
    round_origins,
    rounded_terms,
    term_sizes,
    tolerances,
    value_of,
    variable_ranges,
)
from core.model.estimate import Estimate
from core.model.problem import Problem
from core.wording import MINUS, number, subscript, superscript

# The significant digits that a calculator holds.
_CALCULATOR_DIGITS = 12
# Beyond the first, a power of e is hard to read, and beyond the second it overflows.
_FAR_EXPONENT, _LARGEST_EXPONENT = 40, 700


@dataclass(frozen=True)
class Piece:
    text: str
    is_coefficient: bool = False
    # In an exponent.
    is_raised: bool = False
    # It only marks an exponent in plain text, as "^(" does.
    is_markup: bool = False


@dataclass(frozen=True)
class Equation:
    """`str` gives it in full: "Price ≈ 0.41 + 0.32 · Floor"."""

    # What stands before the first term and after the last.
    opening: str
    closing: str
    # Each term's signed coefficient and its label, which is empty for the intercept.
    terms: tuple[tuple[str, str], ...]
    # Powers that multiply the last term.
    powers: tuple[Piece, ...] = ()

    def __str__(self) -> str:
        return "".join(piece.text for piece in self.pieces)

    @property
    def pieces(self) -> list[Piece]:
        return [piece for run in self.runs for piece in run]

    @cached_property
    def runs(self) -> list[list[Piece]]:
        """The pieces of each term. A line may break between two of them."""
        runs = []
        for index, (value, label) in enumerate(self.terms or [("0", "")]):
            lead = f" {MINUS if value.startswith(MINUS) else '+'} " if index else self.opening
            size = value.removeprefix(MINUS) if index else value
            runs.append([Piece(lead), Piece(size, True), Piece(label and f" · {label}")])
        runs[-1] += [*self.powers, Piece(self.closing)]
        return runs


def equation_of(estimate: Estimate, levels: Mapping[str, str] | None = None) -> Equation:
    """With `levels`, the equation of the rows that have those levels in those categories.

    Terms that were left out, or that a penalty has set to zero, do not appear. Powers of an input
    far from zero cancel in most digits; where a calculator would have too few, the input is
    measured from a round number, as in "(year − 1990)³". A date is counted as `Stated` has it.
    """
    terms, stated = estimate.problem.terms, Stated.of(estimate.problem.design)
    tolerance, round_off = tolerances(estimate)
    ranges = variable_ranges(estimate.problem)

    def written(coef: Floats, origins: Floats) -> tuple[float, Equation]:
        values = _substituted(terms, coef, levels or {})
        sizes = term_sizes(list(values), (ranges - origins) / stated.units)
        digits, texts = rounded_terms(
            list(values.values()), sizes, tolerance, round_off, steady=bool(estimate.steps)
        )
        pairs = zip(texts, _labels(_measured_from(stated, origins), list(values)), strict=True)
        is_sparse = estimate.problem.penalty and not (estimate.steps or estimate.is_guess)
        kept = tuple(pair for pair in pairs if not (is_sparse and pair[0] == "0"))
        return digits, Equation(*_ends(estimate.problem), kept)

    coef = stated.coefficients(estimate.coefficients, estimate.solution.shifted)
    digits, equation = written(coef, stated.origins)
    if conversion_error(estimate, stated, ranges) > tolerance / 2:
        digits = math.inf
    if digits > _CALCULATOR_DIGITS and terms.intercept:
        origins = round_origins(stated, ranges)
        fewer, centred = written(_coef_at(estimate, stated, origins), origins)
        if fewer < digits - 1:
            return centred
    return equation


def exponential_terms(
    estimate: Estimate, scale: float, logs: Floats, levels: Mapping[str, str]
) -> tuple[str, dict[int, str], tuple[tuple[str, str], ...]] | None:
    """e to the power of `scale` times the fit, as text with the accuracy of `equation_of`.

    `logs` has ln(base) for each variable that is a logarithm, and 0 for the others. Returns the
    leading factor, the exponent of each such variable's column, and the terms that stay in the
    exponent of e. None if a factor may be beyond the range of numbers.
    """
    terms, stated = estimate.problem.terms, Stated.of(estimate.problem.design)
    tolerance, round_off = (scale * each for each in tolerances(estimate))
    ranges, origins = variable_ranges(estimate.problem), stated.origins
    coef = stated.coefficients(estimate.coefficients, estimate.solution.shifted)
    is_far = abs(scale * coef[0]) > _FAR_EXPONENT
    if terms.intercept and (is_far or conversion_error(estimate, stated, ranges) > tolerance / 2):
        # As with a year for x: A would have dozens of zeros.
        origins = np.where(logs > 0, 0.0, round_origins(stated, ranges))
        coef = _coef_at(estimate, stated, origins)
    values = _substituted(terms, scale * coef, levels)
    constant = values.pop((), 0.0)
    bases: dict[Monomial, float] = {
        m: logs[m[0][0]] for m in values if len(m) == 1 and m[0][1] == 1 and logs[m[0][0]]
    }
    sizes = term_sizes(list(values), (ranges - origins) / stated.units)
    effects = [abs(value) * size for value, size in zip(values.values(), sizes, strict=True)]
    if not abs(constant) + sum(effects) * bool(bases) < _LARGEST_EXPONENT:
        return None
    divisors = [float(bases.get(monomial, 1.0)) for monomial in values]
    # An error in the factor, as a share of it, is an error in the logarithm.
    _, (factor, *texts) = rounded_terms(
        [math.exp(constant), *map(truediv, values.values(), divisors)],
        [math.exp(-constant), *map(mul, sizes, divisors)],
        tolerance,
        min(round_off, 1e-9),
        steady=bool(estimate.steps),
    )
    written = {m: text for m, text in zip(values, texts, strict=True) if text != "0"}
    rest = [monomial for monomial in written if monomial not in bases]
    labels = _labels(_measured_from(stated, origins), rest)
    powers = {m[0][0]: text for m, text in written.items() if m in bases}
    return factor, powers, tuple(zip(map(written.__getitem__, rest), labels, strict=True))


def _coef_at(estimate: Estimate, stated: Stated, origins: Floats) -> Floats:
    coef = stated.matrix_at(origins) @ estimate.solution.shifted + stated.terms.target_offset
    coef[np.isnan(estimate.coefficients) & (coef == 0)] = np.nan
    return coef


def unknown_equation(problem: Problem, levels: Mapping[str, str] | None = None) -> Equation:
    """The form of the equation, with a question mark for each coefficient."""
    terms = problem.terms
    monomials = list(_substituted(terms, np.ones(len(terms)), levels or {}))
    labels = _labels(Stated.of(problem.design).labels, monomials)
    return Equation(*_ends(problem), tuple(("?", label) for label in labels))


def term_labels(terms: Terms) -> list[str]:
    """The terms' names with powers raised and products dotted: "x²", "a · b"."""
    return _labels([variable.name for variable in terms.variables], terms.monomials[terms.active])


def weight_symbols(terms: Terms) -> list[str]:
    """ "b", "w₁", "w₂" …"""
    return ["b", *(f"w{subscript(j)}" for j in range(1, len(terms.monomials)))][terms.active]


def _ends(problem: Problem) -> tuple[str, str]:
    if classes := problem.terms.classes:
        return f"P({classes.name} = {classes.positive}) = σ(", ")"
    return f"{label_of(problem.terms.target)} ≈ ", ""


def _measured_from(stated: Stated, origins: Floats) -> list[str]:
    """The variables' names, each less its origin."""
    clocks = {i: replace(clock, origin=float(origins[i])) for i, clock in stated.clocks.items()}
    names = replace(stated, clocks=clocks).labels
    for index in set(np.flatnonzero(origins).tolist()) - clocks.keys():
        sign, size = MINUS if origins[index] > 0 else "+", abs(float(origins[index]))
        exact = next(t for d in range(1, 18) if value_of(t := number(size, d)) == size)
        names[index] = f"({names[index]} {sign} {exact})"
    return names


def _labels(names: Sequence[str], monomials: Sequence[Monomial]) -> list[str]:
    return [
        " · ".join(names[i] + superscript(power) * (power > 1) for i, power in m) for m in monomials
    ]


def _substituted(terms: Terms, coef: Floats, levels: Mapping[str, str]) -> dict[Monomial, float]:
    """The coefficient of each monomial that remains once `levels` are put in."""
    fixed = {
        i: v.level == levels[v.column] for i, v in enumerate(terms.variables) if v.column in levels
    }
    values: dict[Monomial, float] = {}
    for monomial, value in zip(terms.monomials[terms.active], coef.tolist(), strict=True):
        if math.isfinite(value) and all(fixed.get(index, True) for index, _ in monomial):
            rest = tuple(factor for factor in monomial if factor[0] not in fixed)
            values[rest] = values.get(rest, 0.0) + value
    return dict(sorted(values.items(), key=lambda item: bool(item[0])))
