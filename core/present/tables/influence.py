"""The rows that stand out in a fit, as tables and in words."""

from collections.abc import Mapping, Sequence

import numpy as np

from core.arrays import Floats, Indices
from core.model.design.stated import Stated
from core.model.diagnostics import Diagnostics, most_extreme
from core.model.result import Result
from core.present.row_runs import row_runs
from core.present.tables.base import Cell, Heading, Line, ReportTable
from core.present.tables.digits import with_decimals
from core.wording import count, number, quoted

_STANDARDISED_TIP = "A residual divided by its standard error. Values beyond ±3 are rare."
LEVERAGE_TIP = (
    "How unusual a row's inputs are, from 0 to 1. A row with high leverage can strongly affect "
    "the fit."
)
COOKS_TIP = "How much the fit would change without this row. Check rows above 0.5."
DEVIANCE_TIP = "The square root of twice a row's log loss, with the sign of its residual."
WEIGHT_TIP = "How much a row counts in the fit, compared with least squares."
_FITTED = Heading("Fitted", "The model's value for this row.")
_RESIDUAL = Heading("Residual", "The actual value minus the fitted value.")
_MOST_ROWS, _MOST_RUNS, _MANY_OUTLIERS = 10, 6, 12


def influence_table(checks: Diagnostics, amount: int = 5) -> ReportTable:
    """The rows of the largest Cook's distance or, where that does not hold, largest residuals."""
    columns, sizes = {_FITTED: checks.fitted, _RESIDUAL: checks.residuals}, checks.residuals
    if checks.deviance_residuals is not None:
        sizes = checks.deviance_residuals
        columns = {
            Heading("Probability", "The model's probability for this row."): checks.fitted,
            Heading("Deviance residual", DEVIANCE_TIP): sizes,
        }
    title = "Largest residuals"
    if not checks.why_no_leverage:
        title, sizes = "Most influential rows", checks.cooks_distance
        name = "Standardised" if checks.log_odds is None else "Std. Pearson"
        columns |= {
            Heading(name, _STANDARDISED_TIP): checks.standardised,
            Heading("Leverage", LEVERAGE_TIP): checks.leverage,
            Heading("Cook's distance", COOKS_TIP): sizes,
        }
    places = np.arange(0) if checks.why_no_residuals else most_extreme(sizes, amount)
    cells = {heading: _evenly(values[places]) for heading, values in columns.items()}
    notes = filter(None, [checks.why_no_residuals or checks.why_no_leverage, *checks.notes])
    return _row_table(title, checks.rows[places], cells, tuple(notes))


def outlier_table(checks: Diagnostics) -> ReportTable | None:
    if not len(outliers := checks.outliers):
        return None
    places = outliers.positions[:_MOST_ROWS]
    tip = "The row's residual from the robust fit, divided by its standard error."
    cells = {
        Heading("Actual"): _evenly(checks.fitted[places] + checks.residuals[places]),
        _FITTED: _evenly(checks.fitted[places]),
        Heading("Robust distance", tip): with_decimals(outliers.distances[:_MOST_ROWS], 1),
    }
    return _row_table("Outliers", checks.rows[places], cells, (outlier_summary(checks),))


def outlier_summary(checks: Diagnostics) -> str:
    """Which rows are outliers, what they do to the fit and what to do. Empty if there are none."""
    if not (amount := len(outliers := checks.outliers)):
        return ""
    result, them = checks.result, "it" if amount == 1 else "them"
    rows = row_runs(np.sort(checks.rows[outliers.positions]), _MOST_RUNS)
    lie = count(amount, "row lies", "rows lie")
    sentences = [f"{lie} far from a robust fit to the other rows: {rows}."]
    if outliers.effect and not result.why_not_least_squares:
        term, before, after = outliers.effect
        stated = Stated.of(result.problem.design)
        before, after = before * stated.scales[term], after * stated.scales[term]
        # With a date's powers, the stated coefficient is a mix of several fitted ones.
        is_stated = np.count_nonzero(stated.from_coef[term]) == 1
        if is_stated and number(before, 3) != number(after, 3):
            sentences.append(
                f"Without {them}, the coefficient of {quoted(stated.names[term])} is "
                f"{number(after)}, not {number(before)}."
            )
    their = "its" if amount == 1 else "their"
    if outliers.have_leverage:
        sentences.append(
            f"{their.capitalize()} inputs are unusual too, so even a robust loss may follow {them}."
        )
    elif result.loss.is_robust:
        sentences.append(f"The {result.loss.name} limits {their} influence.")
    if amount > _MANY_OUTLIERS:
        sentences.append(
            "This many outliers can also mean skew, unequal spread or a curved relation."
        )
    return " ".join(sentences)


def outlier_search_note(checks: Diagnostics) -> str | None:
    why = checks.outliers.why_not_sought
    return why and f"The rows were not checked against a robust fit, since {why}."


def down_weighted_rows(result: Result) -> Indices:
    """The rows of the table that a robust loss gives less than their full pull."""
    if (weights := result.row_weights) is None or result.problem.fits_perfectly:
        return np.arange(0)
    return result.problem.design.training.at(np.flatnonzero(weights < 1))


def down_weighted_table(result: Result) -> ReportTable | None:
    if (weights := result.row_weights) is None:
        return None
    design, amount = result.problem.design, len(down_weighted_rows(result))
    places = most_extreme(1 - weights, _MOST_ROWS)[:amount]
    rows, cells = design.training.subset(places), {}
    if amount:
        residuals = design.residuals(result.solution.shifted, rows)
        actual = design.terms.target.read(design.table, rows.indices)
        cells = {
            Heading("Actual"): _evenly(actual),
            _FITTED: _evenly(actual - residuals),
            _RESIDUAL: _evenly(residuals),
            Heading("Weight", WEIGHT_TIP): with_decimals(weights[places], 3),
        }
    limit = "δ" if result.loss.is_smooth else "about twice the median residual"
    total = count(len(weights), "row") + " in the sample" * (not result.problem.has_all_rows)
    note = f"Rows with a residual larger than {limit} count less in the fit: {amount:,} of {total}."
    note += f" These are the {len(places)} with the lowest weights." * (amount > len(places))
    if not len(weights):
        note = "This list needs the rows in memory, but the file is too large to load."
    return _row_table("Down-weighted rows", rows.indices, cells, (note,))


def _evenly(values: Floats) -> Sequence[Cell]:
    """With the decimals that give the largest value four digits."""
    largest = float(np.abs(values[np.isfinite(values)]).max(initial=0))
    return with_decimals(values, 3 - int(np.floor(np.log10(largest or 1))))


def _row_table(
    title: str, rows: Indices, cells: Mapping[Heading, Sequence[Cell]], notes: tuple[str, ...]
) -> ReportTable:
    lines = map(Line, (str(row + 1) for row in rows), zip(*cells.values(), strict=True))
    return ReportTable(title, (Heading("Row"), *cells), tuple(lines), notes)
