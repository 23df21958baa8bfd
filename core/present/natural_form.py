"""A fit to a logarithm, written for the quantity itself: A·e^(kx), or a·x^b."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from core.data.formulas.syntax import Call, Name, parse
from core.data.table import Column, Table
from core.model.design.stated import Clock, Stated
from core.model.design.terms import Variable
from core.model.equation import Equation, Piece, exponential_terms
from core.model.estimate import Estimate, Status
from core.model.statistics.uncertainty import stated_coefficients
from core.wording import MINUS, number, quoted

# A unit of time or, for a column without a unit, a name for time. A capital T is a temperature.
_TIME = re.compile(
    r"^(?:[mµμnp]?s|[hdyat]|sec|min)$|^t[ _]"
    r"|(?i:(?<![^\W_])(?<!/)(?<!per )(?:time|zeit|temps|tiempo|elapsed|age|jahr"
    r"|(?:second|minute|hour|hr|day|week|month|year|yr)s?)(?![^\W_]))"
)


@dataclass(frozen=True)
class Logarithm:
    """A variable that is the logarithm of the column `of`, to the base e^`scale`."""

    of: str
    scale: float = 1.0


@dataclass(frozen=True)
class Factor:
    """An input that is in one term alone, as e^(k·x) or as x^b."""

    # The index of its term, and what turns that coefficient into k or b.
    term: int
    scale: float
    column: str
    is_power: bool
    clock: Clock | None
    # Of the column, if it is known: "years", "min".
    unit: str = ""
    # Only then is there a half-life or a doubling time.
    is_time: bool = False


def logarithm_in(table: Table, variable: Variable) -> Logarithm | None:
    """Whether by the model's own option or by a formula column."""
    if variable.log or variable.level is not None:
        return Logarithm(variable.column) if variable.log else None
    formula = table[variable.column].formula
    match formula and parse(formula):
        case Call(function="ln" | "log10" as function, operands=(Name(name=name),)):
            return Logarithm(name, 1.0 if function == "ln" else math.log(10))
    return None


def logged_target(estimate: Estimate) -> Logarithm | None:
    """None unless the fit has a natural form."""
    terms = estimate.problem.terms
    if terms.classes or estimate.status is Status.DIVERGED:
        return None
    return logarithm_in(estimate.problem.design.table, terms.target)


def factors_of(estimate: Estimate) -> list[Factor]:
    """The numeric inputs that have one rate or one exponent."""
    design, target = estimate.problem.design, logged_target(estimate)
    monomials = design.terms.monomials[design.terms.active]
    mixed = {index for m in monomials if sum(p for _, p in m) > 1 for index, _ in m}
    clocks, values, factors = Stated.of(design).clocks, stated_coefficients(estimate), []
    for term, monomial in enumerate(monomials):
        if target and monomial and monomial[0][0] not in mixed and math.isfinite(values[term]):
            variable = design.terms.variables[index := monomial[0][0]]
            if log := logarithm_in(design.table, variable):
                factors.append(Factor(term, target.scale / log.scale, log.of, True, None))
            elif variable.level is None:
                clock, column = clocks.get(index), design.table[variable.column]
                unit = f"{clock.unit}s" if clock else _unit_of(column)
                is_time = bool(clock) or column.is_time or bool(_TIME.search(unit or column.name))
                factors.append(Factor(term, target.scale, column.name, False, clock, unit, is_time))
    return factors


def _unit_of(column: Column) -> str:
    """That of its cells, or one in brackets at the end of its name."""
    bracketed = re.search(r"[(\[]([^()\[\]]{1,12})[)\]]$", column.name)
    return column.unit or (bracketed[1] if bracketed and not column.formula else "")


def natural_form(estimate: Estimate, levels: Mapping[str, str] | None = None) -> Equation | None:
    """As accurate as `equation_of`. None unless the target is a logarithm."""
    if (target := logged_target(estimate)) is None:
        return None
    design = estimate.problem.design
    logs = [logarithm_in(design.table, variable) for variable in design.terms.variables]
    scales = np.array([log.scale if log else 0.0 for log in logs])
    if (found := exponential_terms(estimate, target.scale, scales, levels or {})) is None:
        return None
    factor, powers, exponent = found
    pieces = []
    for index, value in powers.items():
        log = logs[index]
        assert log is not None
        pieces += _power(log.of, [Piece(value, True)])
    if exponent:
        pieces += _power("e", Equation("", "", exponent).pieces)
    return Equation(f"{target.of} ≈ ", "", ((factor, ""),), tuple(pieces))


def _power(base: str, exponent: list[Piece]) -> list[Piece]:
    raised = [replace(piece, is_raised=True) for piece in exponent]
    is_simple = len(exponent) == 1 and MINUS not in exponent[0].text
    opening, closing = ("^", "") if is_simple else ("^(", ")")
    return [
        Piece(f" · {base}"),
        Piece(opening, is_markup=True),
        *raised,
        Piece(closing, is_markup=True),
    ]


def time_name(rate: float) -> str:
    return "Half-life" if rate < 0 else "Doubling time"


def time_caption(estimate: Estimate) -> str:
    """ "Half-life 5.27 years", if one input has a rate and is a time. Otherwise ""."""
    factors = factors_of(estimate)
    factors = [each for each in factors if each.clock] or factors
    if len(factors) != 1 or not (factor := factors[0]).is_time:
        return ""
    if not (rate := factor.scale * float(stated_coefficients(estimate)[factor.term])):
        return ""
    unit = f" {factor.unit}" if factor.unit else f", in the units of {quoted(factor.column)}"
    return f"{time_name(rate)} {number(math.log(2) / abs(rate))}{unit}"
