"""Predictions as tables to read."""

import numpy as np
import pandas as pd

from core.data.table import Column, Kind, Table, spell
from core.explain.tables import Cell, Heading, Line, ReportTable, shown
from core.model.forecast import Forecast
from core.wording import count

_INTERVALS = {
    "confidence": "Where the average of all rows with these inputs lies.",
    "prediction": "Where one new row with these inputs is likely to fall.",
}
_PREVIEW_ROWS, _PREVIEW_COLUMNS, _REASONS = 200, 30, 3


def level_text(level: float) -> str:
    return f"{100 * level:.10g}%"


def headline(found: Forecast) -> str:
    """The first row's prediction: "Price ≈ 2.01"."""
    return f"{found.target} ≈ {shown(_number(found, 'prediction', 0), 6)}"


def interval_table(found: Forecast) -> ReportTable:
    """The first row's prediction with each of its intervals."""
    lines = tuple(
        Line(
            f"{level_text(found.level)} {kind} interval",
            tuple(_number(found, key, 0) for key in ("prediction", f"{kind}_low", f"{kind}_high")),
            tip,
        )
        for kind, tip in _INTERVALS.items()
        if not np.isnan(found.numbers[f"{kind}_low"][0])
    )
    headings = tuple(map(Heading, ("", "Predicted", "From", "To")))
    return ReportTable("Intervals", headings, lines, found.notes)


def tally(found: Forecast) -> str:
    """ "Predicted 98 of 100 rows; 3 extrapolate"."""
    total, doubtful = len(found.row_notes), int(found.extrapolates.sum())
    share = f"{total - found.rows_failed:,} of " if found.rows_failed else ""
    doubts = f"; {count(doubtful, 'extrapolates', 'extrapolate')}" if doubtful else ""
    return f"Predicted {share}{count(total, 'row')}{doubts}"


def reasons(found: Forecast) -> list[str]:
    """The first few notes on rows, with the rows that they concern. Failures come first."""
    noted = np.flatnonzero(np.isnan(found.numbers["prediction"]))
    noted = np.append(noted, np.flatnonzero(found.extrapolates))
    codes, texts = pd.factorize(found.row_notes[noted])
    sentences = []
    for code, text in enumerate(texts[:_REASONS]):
        rows = noted[codes == code]
        others = f" and {len(rows) - 1:,} more" if len(rows) > 1 else ""
        sentences.append(f"Row {rows[0] + 1:,}{others}: {text}")
    return sentences


def preview_table(rows: Table, found: Forecast, notes: tuple[str, ...]) -> ReportTable:
    """The first rows, with their predictions in front, where a narrow window shows them."""
    numbers = {"prediction": Heading("Predicted")}
    if found.has_intervals:
        tip = f"The {level_text(found.level)} prediction interval. {_INTERVALS['prediction']}"
        numbers |= {"prediction_low": Heading("From", tip), "prediction_high": Heading("To", tip)}
    columns = rows.columns[:_PREVIEW_COLUMNS]
    lines = tuple(
        Line(
            f"{row + 1}{' !' * bool(found.row_notes[row])}",
            (
                *(_number(found, key, row) for key in numbers),
                *(_cell(column, row) for column in columns),
            ),
            found.row_notes[row] or "",
        )
        for row in range(min(rows.row_count, _PREVIEW_ROWS))
    )
    headings = (
        Heading("Row", "A row marked ! has a note: point at it to read it."),
        *numbers.values(),
        *(Heading(column.name) for column in columns),
    )
    if rows.row_count > len(lines) or len(rows.columns) > len(columns):
        notes = (*notes, "This is a preview. Copy and Save take every row and column.")
    return ReportTable(tally(found), headings, lines, (*reasons(found), *found.notes, *notes))


def _number(found: Forecast, key: str, row: int) -> Cell:
    value = float(found.numbers[key][row])
    return spell(value, Kind.DATE)[:16] if found.kind is Kind.DATE else value


def _cell(column: Column, row: int) -> Cell:
    text = column.text_at(row)
    is_long_number = column.kind is Kind.NUMBER and len(text) > 10 and not column.is_stray(row)
    return float(column.values[row]) if is_long_number else text
