"""A pinned model and the current one, side by side."""

import math

import numpy as np

from core.model.design.stated import Stated
from core.model.diagnostics import not_maximum_likelihood
from core.model.equation import equation_of
from core.model.result import Result
from core.model.selection.comparison import Comparison
from core.model.statistics.uncertainty import Uncertainty
from core.present.tables.base import Cell, Heading, Line, PValue, ReportTable, holds
from core.present.tables.coefficients import TERM, error_heading, estimate_cells
from core.present.tables.digits import decimals_for, with_decimals
from core.present.tables.fit import loss_label, measure_lines, penalty_label
from core.wording import count, number

_PINNED = Heading("Pinned", "The pinned model, fitted exactly to the table as it is now.")
_CURRENT = Heading("Current", "The current model.")
_MOST_TERMS_WRITTEN = 6


def comparison_tables(comparison: Comparison) -> list[ReportTable]:
    """Show `comparison.warnings` with them. They omit whatever cannot be compared."""
    if comparison.why_outcomes_differ:
        return [_fits(comparison)]
    return [_fits(comparison), _coefficients(comparison)]


def _fits(comparison: Comparison) -> ReportTable:
    both = pinned, current = comparison.pinned, comparison.current
    lines = [
        Line("Loss", tuple(map(loss_label, both)), "The quantity that the fit minimises."),
        Line("Penalty", tuple(map(penalty_label, both)), "The penalty that is added to the loss."),
        Line("Rows used", tuple(each.problem.qr.rows for each in both)),
    ]
    described = len(lines)
    notes = [
        "Both models are fitted to the table as it is now, so an edit or an excluded row changes "
        "the pinned one too."
    ]
    if len(pinned.terms) <= _MOST_TERMS_WRITTEN:
        notes.append(f"{_PINNED.text}: {equation_of(pinned)}")
    if not comparison.obstacles:
        lines += _shared_measures(pinned, current)
        notes += _about_measures(pinned, current)
    if comparison.shares_validation:
        lines.append(_validation_line(pinned, current))
    if test := comparison.nested_test:
        tip = (
            "The chance that the larger model's extra terms would improve the fit this much if "
            "they had no real effect."
        )
        is_larger = [each.df_resid < other.df_resid for each, other in (both, both[::-1])]
        cells = tuple(PValue(test.p_value) if each else None for each in is_larger)
        lines.insert(described, Line("p of the extra terms", cells, tip))
        found = f"The F test gives F = {number(test.f_statistic)}"
        if test.lr_statistic is not None:
            found = f"The likelihood-ratio test gives χ² = {number(test.lr_statistic)}"
        extra = count(test.degrees, "extra term")
        notes.append(f"One model contains the other. {found} for {extra}.")
        if any(each.problem.spec.has_selected_inputs for each in both):
            notes.append("Inputs were chosen from these rows, so this p-value is optimistic.")
    elif why := comparison.why_no_test:
        notes.append(f"One model contains the other, but its extra terms are not tested. {why}")
    title = "Pinned and current fit"
    return ReportTable(title, (Heading("Measure"), _PINNED, _CURRENT), tuple(lines), tuple(notes))


def _shared_measures(pinned: Result, current: Result) -> list[Line]:
    """Those that hold for both. A label includes what else they depend on, such as δ."""
    old = {line.label: line.cells for line in measure_lines(pinned) if holds(line.cells[0])}
    return [
        Line(line.label, old[line.label] + line.cells, line.tip)
        for line in measure_lines(current)
        if line.label in old and holds(line.cells[0])
    ]


def _about_measures(pinned: Result, current: Result) -> list[str]:
    notes = []
    if len({(loss_label(each), penalty_label(each)) for each in (pinned, current)}) > 1:
        notes.append(
            "The two models minimise different things, so each looks better by its own measure. "
            "Compare them on held-out rows."
        )
    for heading, result in ((_PINNED, pinned), (_CURRENT, current)):
        if not math.isfinite(result.goodness.aic):
            cause = not_maximum_likelihood(result)
            why = f"They are not valid with {cause}." if cause else result.why_nothing_to_test
            notes.append(f"{heading.text} has no AIC or BIC. {why or ''}".strip())
    return notes


def _validation_line(pinned: Result, current: Result) -> Line:
    loss = current.problem.objective.loss
    name = loss.mean_name if loss.is_binary else "MSE"
    cells = (r.validation_loss if loss.is_binary else r.validation_mse for r in (pinned, current))
    return Line(f"Validation {name}", tuple(cells), f"The {name} on rows that were held out.")


def _coefficients(comparison: Comparison) -> ReportTable:
    both = comparison.pinned, comparison.current
    tests = [Uncertainty.of(each, stated=True) for each in both]
    stated = [Stated.of(each.problem.design) for each in both]
    estimates = np.concatenate([each.coefficients for each in tests])
    decimals = decimals_for(estimates, np.concatenate([each.std_errors for each in tests]))
    split = len(comparison.pinned.terms)
    columns: list[tuple[Heading, dict[str, Cell]]] = []
    for result, test, own, heading, places in zip(
        both, tests, stated, (_PINNED, _CURRENT), (decimals[:split], decimals[split:]), strict=True
    ):
        found = [(heading, estimate_cells(result, places))]
        if np.isfinite(test.std_errors).any():
            found.append((error_heading(result), with_decimals(test.std_errors, places)))
        columns += [(head, dict(zip(own.names, cells, strict=True))) for head, cells in found]
    terms = dict.fromkeys(term for each in stated for term in each.names)
    lines = (Line(term, tuple(cells.get(term) for _, cells in columns)) for term in terms)
    headings = (TERM, *(heading for heading, _ in columns))
    notes = stated[1].notes
    if stated[0].notes != notes:
        sides = zip((_PINNED, _CURRENT), stated, strict=True)
        notes = tuple(f"{side.text}: {note}" for side, each in sides for note in each.notes)
    return ReportTable("Pinned and current coefficients", headings, tuple(lines), notes)


def common_rows_note(comparison: Comparison) -> str:
    """For a comparison that `on_common_rows` made."""
    return (
        "Both models are compared on their common rows, without the "
        f"{count(comparison.rows_left_out, 'row')} that only one of them can use."
    )
