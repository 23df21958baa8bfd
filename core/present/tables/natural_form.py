"""The numbers of a log fit's natural form, with their intervals."""

import math

import numpy as np

from core.model.design.stated import Stated
from core.model.result import Result
from core.model.statistics.uncertainty import CONFIDENCE, Uncertainty
from core.present.natural_form import Factor, factors_of, logged_target, natural_form, time_name
from core.present.tables.base import Cell, Heading, Line, ReportTable
from core.wording import percent, quoted

_UNBOUNDED = "unbounded"
# Past this, the exponential of a logarithm overflows.
_LARGEST_EXPONENT = 700


def natural_form_table(result: Result) -> ReportTable | None:
    """None unless the target is a logarithm. The first note is the equation."""
    target, equation, factors = logged_target(result), natural_form(result), factors_of(result)
    if target is None or equation is None:
        return None
    terms, tests = result.problem.terms, Uncertainty.of(result, stated=True)
    columns = np.vstack([tests.coefficients, tests.intervals])
    has_intervals = bool(np.isfinite(tests.intervals).any())
    columns = columns if has_intervals else columns[:1]
    lines, notes = [], [str(equation)]
    if terms.intercept and abs((start := target.scale * columns[:, 0])[0]) < _LARGEST_EXPONENT:
        is_power = bool(factors) and all(factor.is_power for factor in factors)
        clocks = Stated.of(result.problem.design).clocks.values()
        where = "".join(f" Dates are counted from {clock.start}." for clock in clocks)
        tip = f"The predicted {quoted(target.of)} where every term is 0.{where}"
        with np.errstate(over="ignore"):
            lines.append(Line("Factor a" if is_power else "Factor A", tuple(np.exp(start)), tip))
    for factor in factors:
        values = (factor.scale * columns[:, factor.term]).tolist()
        of = f" of {factor.column}" * (len(factors) > 1)
        if factor.is_power:
            tip = f"Doubling {quoted(factor.column)} multiplies the prediction by 2 to this power."
            lines.append(Line(f"Exponent b{of}", tuple(values), tip))
            continue
        unit = f" (per {factor.clock.unit})" if factor.clock else ""
        tip = f"The change in ln({target.of}) for each unit of {quoted(factor.column)}."
        lines.append(Line(f"Rate k{of}{unit}", tuple(values), tip))
        if values[0]:
            lines.append(_time_line(factor, values))
    if any(_UNBOUNDED in line.cells for line in lines):
        notes.append("The rate's interval includes 0, so the direction of the change is uncertain.")
    notes.append(
        "The curve was fitted to logarithms, so it predicts the median, which is below the mean."
    )
    ends = [Heading(f"{percent(CONFIDENCE)} {end}") for end in ("from", "to")] * has_intervals
    headings = (Heading("Quantity"), Heading("Estimate"), *ends)
    return ReportTable("Natural form", headings, tuple(lines), tuple(notes))


def _time_line(factor: Factor, rates: list[float]) -> Line:
    """ln 2 / k, at the estimate and at each end of its interval."""
    sign = math.copysign(1, rates[0])
    sizes = [abs(rates[0]), *sorted((sign * rate for rate in rates[1:]), reverse=True)]
    cells: list[Cell] = [_UNBOUNDED if size <= 0 else math.log(2) / size for size in sizes]
    unit = factor.unit or f"in {factor.column}"
    change = "halve" if sign < 0 else "double"
    tip = f"How far {quoted(factor.column)} must rise for the prediction to {change}: ln 2 / |k|."
    name = f"{time_name(rates[0])} ({unit})"
    return Line(
        name if factor.is_time else f"Rise in {factor.column} to {change}", tuple(cells), tip
    )
