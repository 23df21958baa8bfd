"""The rows that stand out in a fit, as a table."""

from core.model.diagnostics import Diagnostics, most_extreme
from core.present.tables.base import Heading, Line, ReportTable

_STANDARDISED_TIP = "A residual divided by its own standard error: beyond ±3 is rare."
LEVERAGE_TIP = "How unusual a row's inputs are, from 0 to 1, and so how hard it can pull the fit."
COOKS_TIP = "How far the fit would move without this row: above 0.5 deserves a look."


def influence_table(checks: Diagnostics, amount: int = 5) -> ReportTable:
    """The rows of the largest Cook's distance or, where that does not hold, largest residuals."""
    columns = {
        Heading("Fitted", "The model's value for this row."): checks.fitted,
        Heading("Residual", "The actual value less the fitted one."): checks.residuals,
    }
    title, sizes = "Largest residuals", checks.residuals
    if not checks.why_no_leverage:
        title, sizes = "Most influential rows", checks.cooks_distance
        columns |= {
            Heading("Standardised", _STANDARDISED_TIP): checks.standardised,
            Heading("Leverage", LEVERAGE_TIP): checks.leverage,
            Heading("Cook's distance", COOKS_TIP): sizes,
        }
    lines = (
        Line(str(checks.rows[place] + 1), tuple(float(each[place]) for each in columns.values()))
        for place in ([] if checks.why_no_residuals else most_extreme(sizes, amount))
    )
    notes = filter(None, [checks.why_no_residuals or checks.why_no_leverage, *checks.notes])
    return ReportTable(title, (Heading("Row"), *columns), tuple(lines), tuple(notes))
