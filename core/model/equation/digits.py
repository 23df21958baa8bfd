"""How many digits an equation's coefficients need to reproduce the fit."""

import math
from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from core.arrays import Floats
from core.model.algebra.qr_factor import QRFactor
from core.model.algebra.triangles import lengths
from core.model.design.stated import Clock, Stated
from core.model.design.terms import Monomial
from core.model.estimate import Estimate
from core.model.problem import Problem
from core.wording import MINUS, number

_SHARE_OF_SPREAD = 1 / 20
# The number of significant digits: at least, and at most in a float.
_FEWEST_DIGITS, _MOST_DIGITS = 4, 17
# A perfect fit has no spread, and is reproduced to this share of the target's deviation.
_PERFECT_SHARE = 1e-10
_EPSILON = float(np.finfo(float).eps)
# This error in the log-odds moves a probability by 0.001 at most.
_LOG_ODDS_TOLERANCE = 0.004
_SPREAD_ROWS = 1000
_DEVIATIONS_PER_MEDIAN = 1.4826
# Problems that differ only in their loss or penalty share their rows, and so their QR factor.
_known_ranges: WeakKeyDictionary[QRFactor, Floats] = WeakKeyDictionary()


def rounded_terms(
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
        return abs(value_of(texts[index]) - value) * sizes[index]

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


def value_of(text: str) -> float:
    return float(text.replace(MINUS, "-"))


def term_sizes(monomials: Sequence[Monomial], ranges: Floats) -> list[float]:
    """A bound on each monomial's magnitude. Unlike `**`, a product overflows to infinity."""
    reaches = np.abs(ranges).max(axis=0).tolist()
    return [math.prod(reaches[i] for i, power in m for _ in range(power)) for m in monomials]


def conversion_error(estimate: Estimate, stated: Stated, ranges: Floats) -> float:
    """How far the coefficients in the user's units may be from the fit, before any rounding."""
    terms, shifted = estimate.problem.terms, estimate.solution.shifted
    if not any(terms.factors):
        return 0.0
    with np.errstate(all="ignore"):
        errors = _EPSILON * (np.abs(stated.from_shifted) @ np.abs(shifted))
        if not stated.clocks:
            errors += np.abs(terms.coef(shifted) - estimate.solution.coef)
        counted = (ranges - stated.origins) / stated.units
        return float(errors @ term_sizes(terms.monomials[terms.active], counted))


def tolerances(estimate: Estimate) -> tuple[float, float]:
    """The error allowed in a fitted value, and the size below which a term is round-off error."""
    problem = estimate.problem
    deviation, size = map(math.sqrt, problem.target_scales)
    round_off = 16 * _EPSILON * size
    if problem.terms.classes:
        return _LOG_ODDS_TOLERANCE, round_off
    if problem.fits_perfectly:
        round_off = max(round_off, _PERFECT_SHARE / 2 * deviation)
    spread = math.sqrt(estimate.mse)
    if problem.objective.loss.is_robust and problem.design.training:
        # Outliers must not cost the other rows their precision.
        rows = problem.design.training
        some = rows.subset(np.arange(0, len(rows), 1 + len(rows) // _SPREAD_ROWS))
        with np.errstate(all="ignore"):
            typical = np.median(np.abs(problem.design.residuals(estimate.solution.shifted, some)))
        least = 1e-6 * min(spread, deviation)
        spread = min(spread, max(_DEVIATIONS_PER_MEDIAN * float(typical), least))
    return max(
        _SHARE_OF_SPREAD * spread if spread < math.inf else math.inf, 2 * round_off
    ), round_off


def variable_ranges(problem: Problem) -> Floats:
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


def round_origins(stated: Stated, ranges: Floats) -> Floats:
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
