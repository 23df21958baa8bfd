"""Predictions as tables to read."""

from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np

from core.data.table import Kind, Table, spell
from core.lazy import pd
from core.model.prediction.forecast import Forecast, digits_between, range_text
from core.present.tables.base import Cell, Heading, Line, ReportTable, shown
from core.wording import count

_INTERVALS = {
    "confidence": "The likely range of the mean of all rows with these inputs.",
    "prediction": "The likely range of one new row with these inputs.",
}
_OF_PROBABILITY = "The likely range of the true probability for these inputs."
_PREVIEW_COLUMNS, _REASONS = 30, 3


def level_text(level: float) -> str:
    return f"{100 * level:.10g}%"


def headline(found: Forecast) -> str:
    """The first row's prediction: "Price ≈ 2.01"."""
    digits = digits_between(*_ends(found, "confidence"), _digits(found))
    return f"{found.name} ≈ {shown(_number(found, 'prediction', 0), digits)}"


def interval_texts(found: Forecast) -> list[Line]:
    """The first row's intervals, each as one cell: "1.86073 to 2.15927"."""
    return [
        Line(
            f"{level_text(found.level)} {kind} interval",
            (range_text(*_ends(found, kind), found.kind, _digits(found)),),
            interval_tip(found, kind),
        )
        for kind in found.intervals
        if not np.isnan(_ends(found, kind)[0])
    ]


def _digits(found: Forecast) -> int:
    return 6 if found.positive is None else 4


def interval_tip(found: Forecast, kind: str) -> str:
    return _INTERVALS[kind] if found.positive is None else _OF_PROBABILITY


def _ends(found: Forecast, kind: str, row: int = 0) -> tuple[float, float]:
    return float(found.numbers[f"{kind}_low"][row]), float(found.numbers[f"{kind}_high"][row])


def point_table(found: Forecast, point: Mapping[str, float | str], like: Table) -> ReportTable:
    """One prediction under its inputs, to copy."""
    inputs = (
        Line(name, (spell(float(value), Kind.DATE) if like[name].kind is Kind.DATE else value,))
        for name, value in point.items()
    )
    outputs = (Line(title, (_number(found, key, 0),)) for key, title in titles(found).items())
    notes = tuple(filter(None, (found.row_notes[0], *found.notes)))
    return ReportTable("Prediction", (Heading(""), Heading("Value")), (*inputs, *outputs), notes)


def titles(found: Forecast) -> dict[str, str]:
    """A name for each of the forecast's numbers that holds."""
    names = {"prediction": f"Predicted {found.target}" if found.positive is None else found.name}
    for kind, end in product(found.intervals, ("low", "high")):
        names[f"{kind}_{end}"] = f"{level_text(found.level)} {kind} {end}"
    return names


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


def preview_table(
    names: Sequence[str],
    head: Sequence[Sequence[Cell]],
    found: Forecast,
    notes: tuple[str, ...],
    *,
    can_copy: bool,
) -> ReportTable:
    """The first rows, with their predictions in front, where a narrow window shows them."""
    headings = [Heading("Row", "Point at a row marked with ! to read its note.")]
    headings.append(Heading("Predicted" if found.positive is None else found.name))
    # There is room for only the widest interval.
    for kind in found.intervals[-1:]:
        headings.append(
            Heading(f"{level_text(found.level)} {kind} interval", interval_tip(found, kind))
        )
    headings += map(Heading, names[:_PREVIEW_COLUMNS])
    lines = tuple(
        Line(
            f"{row + 1}{' !' * bool(found.row_notes[row])}",
            (*_answers(found, row), *cells[:_PREVIEW_COLUMNS]),
            found.row_notes[row] or "",
        )
        for row, cells in enumerate(head)
    )
    if not can_copy:
        notes = (
            *notes,
            "This is a preview. There are too many rows to copy, but Save includes them all.",
        )
    elif len(found.row_notes) > len(lines) or len(names) > _PREVIEW_COLUMNS:
        notes = (*notes, "This is a preview. Copy and Save include every row and column.")
    notes = (*reasons(found), *found.remarks, *notes)
    return ReportTable(tally(found), tuple(headings), lines, notes)


def _answers(found: Forecast, row: int) -> list[Cell]:
    answers = [_number(found, "prediction", row)]
    for kind in found.intervals[-1:]:
        low, high = _ends(found, kind, row)
        answers.append(low if np.isnan(low) else range_text(low, high, found.kind, digits=4))
    return answers


def _number(found: Forecast, key: str, row: int) -> Cell:
    value = float(found.numbers[key][row])
    return spell(value, Kind.DATE)[:16] if found.kind is Kind.DATE else value
