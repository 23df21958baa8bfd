"""The table of coefficients and, for a yes/no target, that of the odds ratios."""

import math
from collections.abc import Sequence

import numpy as np

from core.arrays import Floats
from core.model.design.stated import Stated
from core.model.result import Result
from core.model.statistics.meanings import curved_terms, dropped_terms, meanings, outcome, ratio
from core.model.statistics.uncertainty import CONFIDENCE, Uncertainty, stated_coefficients
from core.present.round_off import display_coef
from core.present.tables.base import Cell, Heading, Interval, Line, PValue, ReportTable, Rounded
from core.present.tables.digits import decimals_for, with_decimals
from core.wording import NO_VALUE, count, percent

TERM = Heading("Term", "The term that the coefficient multiplies.")
_LEVEL = percent(CONFIDENCE)
_INTERVAL_TIP = f"Intervals made this way contain the true value in {_LEVEL} of samples."
_SEPARATED = "Separated classes have no standard errors, tests or odds ratios."
_SELECTED = (
    "The inputs were chosen from these same rows, with “Which inputs matter?”, so the p-values "
    "and intervals are optimistic."
)


def error_heading(result: Result, optional: int = 0) -> Heading:
    if result.problem.spec.robust_errors:
        return Heading("Robust SE", "The HC3 standard error, which allows for unequal spread.")
    tip = "How much the coefficient would vary from sample to sample."
    return Heading("Std. error", tip, optional)


def _without_round_off(result: Result) -> Floats:
    scales = Stated.of(result.problem.design).scales
    values = stated_coefficients(result)
    return np.where(display_coef(values / scales, result.problem) == 0, 0.0, values)


def estimate_cells(result: Result, decimals: list[int]) -> list[Rounded]:
    shown = with_decimals(_without_round_off(result), decimals)
    return [
        Rounded(value, "0 (dropped)" if is_dropped else cell.text)
        for value, cell, is_dropped in zip(
            stated_coefficients(result).tolist(), shown, dropped_terms(result), strict=True
        )
    ]


def coefficient_table(result: Result) -> ReportTable:
    """Each line's tip says what its coefficient means. Columns with nothing to show are absent."""
    tests, is_binary = Uncertainty.of(result, stated=True), bool(result.problem.terms.classes)
    stated, shown = Stated.of(result.problem.design), _without_round_off(result)
    standardised = result.standardised(stated=True)
    decimals = decimals_for(shown, tests.std_errors)
    units = "as a change in the log odds" if is_binary else "in the data's own units"
    columns: dict[Heading, Sequence[Cell]] = {
        Heading("Estimate", f"The coefficient, {units}."): estimate_cells(result, decimals)
    }
    if np.isfinite(tests.std_errors).any():
        columns[error_heading(result)] = with_decimals(tests.std_errors, decimals)
    if is_tested := bool(np.isfinite(tests.t_values).any()):
        (low, high), name = tests.intervals, tests.statistic
        t_tip = "The estimate divided by its standard error."
        p_tip = f"The chance of a {name} this far from 0 if the true coefficient were 0."
        columns |= {
            Heading(name, t_tip, 4): with_decimals(tests.t_values, 2),
            Heading("p", p_tip): list(map(PValue, tests.p_values)),
            Heading(f"{_LEVEL} from", _INTERVAL_TIP, 3): with_decimals(low, decimals),
            Heading(f"{_LEVEL} to", _INTERVAL_TIP, 3): with_decimals(high, decimals),
        }
    plot = None
    if np.isfinite(standardised).any():
        change = "the log odds" if is_binary else "the target, in standard deviations,"
        tip = f"The standardised coefficient: the change in {change} when the term is one "
        tip += "standard deviation higher. Use it to compare terms with different units."
        columns[Heading("Std. coef.", tip, 1)] = with_decimals(standardised, 3)
        tip = (
            f", with their {_LEVEL} intervals. A hollow dot means that the interval includes 0"
            * is_tested
        )
        plot = Heading("Plot", f"The standardised coefficients{tip}.", 2)
    cells = zip(*columns.values(), strict=True)
    lines = map(Line, stated.names, cells, meanings(result, shown), _intervals(standardised, tests))
    reasons = (_SEPARATED,) if result.problem.separation else tests.notes
    notes = (*stated.notes, *reasons, *_notes(result, is_tested=is_tested))
    return ReportTable("Coefficients", (TERM, *columns), tuple(lines), notes, plot)


def _intervals(centres: Floats, tests: Uncertainty) -> list[Interval | None]:
    """Each coefficient's interval, on the scale of its standardised value."""
    with np.errstate(all="ignore"):
        low, high = tests.intervals * (centres / tests.coefficients)
    found = map(Interval, centres.tolist(), low.tolist(), high.tolist())
    return [each if math.isfinite(each.centre) else None for each in found]


def _notes(result: Result, *, is_tested: bool) -> list[str]:
    problem, notes = result.problem, []
    if is_tested and problem.spec.robust_errors:
        name = result.uncertainty.statistic
        notes.append(f"Standard errors, {name}, p and intervals are robust (HC3).")
    if is_tested and problem.spec.has_selected_inputs:
        notes.append(_SELECTED)
    if dropped := int(dropped_terms(result).sum()):
        terms = count(len(problem.terms.monomials) - 1, "term")
        notes.append(f"The {problem.penalty.description} drops {dropped:,} of the {terms}.")
    return notes


def odds_ratio_table(result: Result) -> ReportTable | None:
    """The exponentials of the coefficients, for the terms where they are odds ratios."""
    terms = result.problem.terms
    if terms.classes is None or result.problem.separation:
        return None
    headings = [
        TERM,
        Heading("Odds ratio", "The factor by which the odds change. 1 means no change."),
    ]
    tests, names = Uncertainty.of(result, stated=True), Stated.of(result.problem.design).names
    columns, notes = [tests.coefficients], [f"These multiply the odds that {outcome(terms)}."]
    if np.isfinite(ends := tests.intervals).any():
        headings += [Heading(f"{_LEVEL} {end}", _INTERVAL_TIP) for end in ("from", "to")]
        columns += list(ends)
        notes[0] += " The intervals are Wald intervals, as in R's confint.default."
    curved, monomials = curved_terms(result), terms.monomials[terms.active]
    # Without an intercept, the first category's levels give odds rather than odds ratios.
    is_base = [not monomial for monomial in monomials]
    if terms.levels and not terms.intercept:
        is_base = [source == next(iter(terms.levels)) for source in terms.sources]
    skipped = curved | is_base | dropped_terms(result)
    lines = tuple(
        Line(name, tuple(map(_exponential, values)), tip)
        for name, tip, is_skipped, *values in zip(
            names, meanings(result), skipped, *columns, strict=True
        )
        if not is_skipped
    )
    if curved.any():
        notes.append("An input with powers has no single odds ratio: it changes along the curve.")
    if any(len(monomial) > 1 for monomial in monomials):
        notes.append(
            "An interaction's value is a ratio of two odds ratios. For an input in an "
            "interaction, the odds ratio applies when the other input is 0 or at its baseline."
        )
    if any(variable.log for variable in terms.variables):
        notes.append(
            "For a log input, the odds ratio is the effect of multiplying the input by 2.718."
        )
    if not (lines or curved.any()):
        return None
    return ReportTable("Odds ratios", tuple(headings), lines, tuple(notes))


def _exponential(log_ratio: float) -> Rounded:
    with np.errstate(over="ignore"):
        value = float(np.exp(log_ratio))
    return Rounded(value, ratio(log_ratio, steady=True) if math.isfinite(log_ratio) else NO_VALUE)
