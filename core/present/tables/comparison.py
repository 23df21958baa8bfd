"""A pinned model and the current one, side by side."""

import math

from core.model.result import Result
from core.model.selection.comparison import Comparison
from core.present.equation import equation_text
from core.present.tables.base import Cell, Heading, Line, PValue, ReportTable
from core.present.tables.results import TERM, any_holds, error_heading, fit_lines
from core.wording import count, number

_PINNED = Heading("Pinned", "The pinned model, fitted exactly to the table as it is now.")
_CURRENT = Heading("Current", "The current model.")


def comparison_tables(comparison: Comparison) -> list[ReportTable]:
    """Show `comparison.warnings` with them."""
    return [_fits(comparison), _coefficients(comparison)]


def _fits(comparison: Comparison) -> ReportTable:
    pinned, current = comparison.pinned, comparison.current
    lines = [
        # Where only one R² is uncentred, a warning says so.
        Line(min(old.label, new.label, key=len), old.cells + new.cells, new.tip)
        for old, new in zip(fit_lines(pinned), fit_lines(current), strict=True)
    ]
    held_out = (math.nan if (mse := r.validation_mse) is None else mse for r in (pinned, current))
    lines.append(Line("Validation MSE", tuple(held_out), "The MSE on rows that were held out."))
    notes = [
        "Both models are fitted to the table as it is now, so an edit or an excluded row changes "
        "the pinned one too.",
        f"{_PINNED.text}: {equation_text(pinned, most_terms=6)}",
    ]
    for heading, result in ((_PINNED, pinned), (_CURRENT, current)):
        if why := result.why_no_inference:
            notes.append(f"{heading.text}: {why}")
    if test := comparison.nested_test:
        tip = "The chance that the larger model's extra terms would gain this much by luck."
        cells: tuple[Cell, ...] = (None, PValue(test.p_value))
        step = 1 if len(current.terms) > len(pinned.terms) else -1
        lines.append(Line("p of the extra terms", cells[::step], tip))
        extra = count(test.degrees, "extra term")
        notes.append(f"One model contains the other: F = {number(test.f_statistic)} for {extra}.")
    shown = tuple(line for line in lines if any_holds(line.cells))
    headings = (Heading("Measure"), _PINNED, _CURRENT)
    return ReportTable("Pinned and current fit", headings, shown, tuple(notes))


def _coefficients(comparison: Comparison) -> ReportTable:
    pinned, current = comparison.pinned, comparison.current
    old, new = _by_term(pinned), _by_term(current)
    absent = (None, None)
    lines = (Line(term, old.get(term, absent) + new.get(term, absent)) for term in old | new)
    headings = (TERM, _PINNED, error_heading(pinned), _CURRENT, error_heading(current))
    return ReportTable("Pinned and current coefficients", headings, tuple(lines))


def _by_term(result: Result) -> dict[str, tuple[Cell, ...]]:
    pairs = zip(result.coefficients.tolist(), result.std_errors.tolist(), strict=True)
    return dict(zip(result.terms, pairs, strict=True))
