"""The fitted equation as text, with as many digits as it takes to reproduce the fit.

Worked out from the text, each row's fitted value is right to a twentieth of the residual spread.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from operator import mul, truediv
from weakref import WeakKeyDictionary

import numpy as np

from core.arrays import Floats
from core.caching import cached_property
from core.model.algebra.qr_factor import QRFactor, lengths
from core.model.design.stated import Clock, Stated, label_of
from core.model.design.terms import Monomial, Terms
from core.model.estimate import Estimate
from core.model.problem import Problem
from core.wording import MINUS, number, subscript, superscript

_SHARE_OF_SPREAD = 1 / 20
# The number of significant digits: at least, at most on a calculator, and at most in a float.
_FEWEST_DIGITS, _CALCULATOR_DIGITS, _MOST_DIGITS = 4, 12, 17
# A perfect fit has no spread, and is reproduced to this share of the target's deviation.
_PERFECT_SHARE = 1e-10
_EPSILON = float(np.finfo(float).eps)
# This error in the log-odds moves a probability by 0.001 at most.
_LOG_ODDS_TOLERANCE = 0.004
_SPREAD_ROWS = 1000
# Beyond the first, a power of e is hard to read, and beyond the second it overflows.
_FAR_EXPONENT, _LARGEST_EXPONENT = 40, 700
_DEVIATIONS_PER_MEDIAN = 1.4826
# Problems that differ only in their loss or penalty share their rows, and so their QR factor.
_known_ranges: WeakKeyDictionary[QRFactor, Floats] = WeakKeyDictionary()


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
    tolerance, round_off = _tolerances(estimate)
    ranges = _ranges(estimate.problem)

    def written(coef: Floats, origins: Floats) -> tuple[float, Equation]:
        values = _substituted(terms, coef, levels or {})
        sizes = _sizes(list(values), (ranges - origins) / stated.units)
        digits, texts = _rounded(
            list(values.values()), sizes, tolerance, round_off, steady=bool(estimate.steps)
        )
        pairs = zip(texts, _labels(_measured_from(stated, origins), list(values)), strict=True)
        is_sparse = estimate.problem.penalty and not (estimate.steps or estimate.is_guess)
        kept = tuple(pair for pair in pairs if not (is_sparse and pair[0] == "0"))
        return digits, Equation(*_ends(estimate.problem), kept)

    coef = stated.coefficients(estimate.coefficients, estimate.solution.shifted)
    digits, equation = written(coef, stated.origins)
    if _conversion_error(estimate, stated, ranges) > tolerance / 2:
        digits = math.inf
    if digits > _CALCULATOR_DIGITS and terms.intercept:
        origins = _round_origins(stated, ranges)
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
    tolerance, round_off = (scale * each for each in _tolerances(estimate))
    ranges, origins = _ranges(estimate.problem), stated.origins
    coef = stated.coefficients(estimate.coefficients, estimate.solution.shifted)
    is_far = abs(scale * coef[0]) > _FAR_EXPONENT
    if terms.intercept and (is_far or _conversion_error(estimate, stated, ranges) > tolerance / 2):
        # As with a year for x: A would have dozens of zeros.
        origins = np.where(logs > 0, 0.0, _round_origins(stated, ranges))
        coef = _coef_at(estimate, stated, origins)
    values = _substituted(terms, scale * coef, levels)
    constant = values.pop((), 0.0)
    bases: dict[Monomial, float] = {
        m: logs[m[0][0]] for m in values if len(m) == 1 and m[0][1] == 1 and logs[m[0][0]]
    }
    sizes = _sizes(list(values), (ranges - origins) / stated.units)
    effects = [abs(value) * size for value, size in zip(values.values(), sizes, strict=True)]
    if not abs(constant) + sum(effects) * bool(bases) < _LARGEST_EXPONENT:
        return None
    divisors = [float(bases.get(monomial, 1.0)) for monomial in values]
    # An error in the factor, as a share of it, is an error in the logarithm.
    _, (factor, *texts) = _rounded(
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
        exact = next(t for d in range(1, 18) if _value_of(t := number(size, d)) == size)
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


def _rounded(
    values: list[float], sizes: list[float], tolerance: float, round_off: float, *, steady: bool
) -> tuple[float, list[str]]:
    """The most digits used, and the values as text. `sizes` bound the terms' magnitudes.

    The term with the largest error gains a digit until the errors add up to `tolerance` at most.
    The digits are infinite if no number of them will do.
    """
    effects = [abs(value) * size for value, size in zip(values, sizes, strict=True)]
    is_zero = [
        effect < round_off / len(values) and size > 0
        for effect, size in zip(effects, sizes, strict=True)
    ]
    digits, texts = [_FEWEST_DIGITS] * len(values), ["0"] * len(values)

    def error(index: int) -> float:
        value = values[index]
        if is_zero[index] or not value:
            return effects[index]
        texts[index] = number(value, digits[index], steady=steady)
        if steady:
            # The largest possible error, so that the digits do not change from step to step.
            return (
                0.5
                * 10.0 ** (math.floor(math.log10(abs(value))) + 1 - digits[index])
                * sizes[index]
            )
        return abs(_value_of(texts[index]) - value) * sizes[index]

    # Whoever works out the equation also rounds each term.
    allowed = tolerance - 4 * _EPSILON * sum(effects)
    errors = np.array([error(index) for index in range(len(values))])
    can_gain = ~np.array(is_zero, dtype=bool)
    enough = max(allowed, _EPSILON * sum(effects))
    while can_gain.any() and errors.sum() > enough:
        index = int(np.where(can_gain, errors, -1).argmax())
        digits[index] += 1
        errors[index], can_gain[index] = error(index), digits[index] < _MOST_DIGITS
    return max(digits, default=0) if allowed > 0 else math.inf, texts


def _value_of(text: str) -> float:
    return float(text.replace(MINUS, "-"))


def _sizes(monomials: Sequence[Monomial], ranges: Floats) -> list[float]:
    """A bound on each monomial's magnitude. Unlike `**`, a product overflows to infinity."""
    reaches = np.abs(ranges).max(axis=0).tolist()
    return [math.prod(reaches[i] for i, power in m for _ in range(power)) for m in monomials]


def _conversion_error(estimate: Estimate, stated: Stated, ranges: Floats) -> float:
    """How far the coefficients in the user's units may be from the fit, before any rounding."""
    terms, shifted = estimate.problem.terms, estimate.solution.shifted
    if not any(terms.factors):
        return 0.0
    with np.errstate(all="ignore"):
        errors = _EPSILON * (np.abs(stated.from_shifted) @ np.abs(shifted))
        if not stated.clocks:
            errors += np.abs(terms.coef(shifted) - estimate.solution.coef)
        counted = (ranges - stated.origins) / stated.units
        return float(errors @ _sizes(terms.monomials[terms.active], counted))


def _tolerances(estimate: Estimate) -> tuple[float, float]:
    """The error allowed in a fitted value, and the size below which a term is round-off error."""
    problem = estimate.problem
    round_off = 16 * _EPSILON * math.sqrt(problem.target_mean_square)
    if problem.terms.classes:
        return _LOG_ODDS_TOLERANCE, round_off
    if problem.fits_perfectly:
        round_off = max(round_off, _PERFECT_SHARE / 2 * math.sqrt(problem.target_variance))
    spread = math.sqrt(estimate.mse)
    if problem.objective.loss.is_robust and problem.design.training:
        # Outliers must not cost the other rows their precision.
        rows = problem.design.training
        some = rows.subset(np.arange(0, len(rows), 1 + len(rows) // _SPREAD_ROWS))
        with np.errstate(all="ignore"):
            typical = np.median(np.abs(problem.design.residuals(estimate.solution.shifted, some)))
        spread = min(spread, max(_DEVIATIONS_PER_MEDIAN * float(typical), 1e-6 * spread))
    return max(
        _SHARE_OF_SPREAD * spread if spread < math.inf else math.inf, 2 * round_off
    ), round_off


def _ranges(problem: Problem) -> Floats:
    """A line of each variable's lowest value and a line of its highest, held-out rows included."""
    if (known := _known_ranges.get(problem.qr)) is not None:
        return known
    design, terms = problem.design, problem.terms
    ranges = np.repeat([[0.0], [1.0]], len(terms.variables), axis=1)
    parts = [rows for rows in (design.training, design.validation) if rows]
    for index, variable in enumerate(terms.variables):
        if variable.level is not None:
            continue
        columns = (variable.read(rows.table, rows.part()) for rows in parts)
        ends = [end for values in columns for end in (values.min(), values.max())]
        if not problem.has_all_rows:
            reach = _furthest_possible(problem, index)
            ends += [variable.shift - reach, variable.shift + reach]
        ranges[:, index] = min(ends), max(ends)
    _known_ranges[problem.qr] = ranges
    return ranges


def _furthest_possible(problem: Problem, variable: int) -> float:
    """How far a row can lie from a variable's shift: no entry exceeds its column's length."""
    qr, monomials = problem.qr, problem.terms.monomials
    power = max(m[0][1] for m in monomials if len(m) == 1 and m[0][0] == variable)
    length = lengths(qr.factor[:, monomials.index(((variable, power),))])
    return float((length * math.sqrt(qr.rows / qr.weight)) ** (1 / power))


def _round_origins(stated: Stated, ranges: Floats) -> Floats:
    """For each variable, a round number near the middle of its values; 0 for a level."""
    terms, origins = stated.terms, stated.origins.copy()
    for index, (variable, width) in enumerate(
        zip(terms.variables, np.ptp(ranges, axis=0), strict=True)
    ):
        if index in stated.clocks:
            origins[index] = Clock.at(stated.clocks[index].unit, variable.shift).origin
        elif variable.level is None and width > 0:
            origins[index] = round(variable.shift, -math.floor(math.log10(width / 5)))
    return origins
