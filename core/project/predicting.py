"""New rows as they were written, with their predictions: as text or as a workbook."""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TextIO, cast

import numpy as np
import pandas as pd

from core.arrays import Floats, Texts
from core.data.atomic import atomic_write
from core.data.cells.marks import COMMENT_SIGNS, GUARD, guarded, trimmed
from core.data.cells.numbers import number_form
from core.data.cells.shapes import shape_of
from core.data.table import Column, Kind, Table, distinct_names, spell
from core.data.writing import write_table, write_text
from core.errors import WriteError
from core.explain.tables.base import ReportTable
from core.explain.tables.predictions import preview_table, titles
from core.model.prediction.forecast import Forecast
from core.progress import report
from core.project.new_rows import NewRows
from core.project.sheet_columns import sheet_columns
from core.project.written_rows import Cells, cell_text
from core.wording import quoted

_MOST_COPIED_CELLS = 2_000_000
_TAB_SUFFIXES = (".tsv", ".tab", ".txt")
# Such as -5, -$30.00, +2.5e-3, -4 m/s or a dash: nothing in them can call or refer to anything.
_AMOUNT = r"[-+][$£€¥]?[.,]?\d[\d.,'\s]*+(?:[eE][-+]?\d+)?(?:[^\W\d]|[ %°/$£€¥²³])*+"
_IS_HARMLESS = re.compile(rf"\s*+(?:-+|[-+][Ii]nf|{_AMOUNT})\s*").fullmatch


@dataclass(frozen=True, eq=False)
class PredictedRows:
    rows: NewRows
    found: Forecast

    @cached_property
    def _added(self) -> list[Column]:
        """The prediction, the intervals that hold, and the notes."""
        found = self.found
        added = [Column(t, found.kind, found.numbers[key]) for key, t in titles(found).items()]
        added.append(Column.of_texts("Prediction note", _notes(found)))
        names = distinct_names([*self.rows.table.names, *(column.name for column in added)])
        return [replace(c, name=n) for c, n in zip(added, names[-len(added) :], strict=True)]

    @property
    def fits_clipboard(self) -> bool:
        table = self.rows.table
        width = len(table.columns) + len(titles(self.found)) + 1
        return table.row_count * width <= _MOST_COPIED_CELLS

    def preview(self, inputs: Sequence[str]) -> ReportTable:
        rows = self.rows
        # A sheet does not say how many digits of a fraction it shows.
        head = [
            [cell if isinstance(cell, float) and cell % 1 else cell_text(cell) for cell in row]
            for row in rows.written.head
        ]
        return preview_table(
            rows.table.names, head, self.found, rows.notes(inputs), can_copy=self.fits_clipboard
        )

    def for_clipboard(self, decimal: str) -> str:
        if not self.fits_clipboard:
            raise WriteError(f"The clipboard takes up to {_MOST_COPIED_CELLS:,} cells. Use Save.")
        text = io.StringIO()
        self.write(text, "\t", decimal)
        return text.getvalue()

    def save(self, path: Path, separator: str = ",", decimal: str = ".") -> None:
        """In the format that the suffix names. `separator` is for a .csv file."""
        suffix = path.suffix.lower()
        if suffix == ".xlsx":
            write_table(Table((*sheet_columns(self.rows), *self._added)), path)
        elif suffix == ".csv" or suffix in _TAB_SUFFIXES:
            with atomic_write(path) as file:
                # Excel needs the byte-order mark to read accents.
                text = io.TextIOWrapper(file, "utf-8-sig", newline="")
                self.write(text, separator if suffix == ".csv" else "\t", decimal, "\r\n")
                text.detach()
        else:
            raise WriteError(f"{quoted(path.name)} must end in .csv, .tsv, .txt or .xlsx.")

    def write(
        self, file: TextIO, separator: str = ",", decimal: str = ".", line_end: str = "\n"
    ) -> None:
        table, (*numbers, notes) = self.rows.table, self._added
        assert notes.texts is not None
        header = (Column.of_numbers(c.name, []) for c in (*table.columns, *self._added))
        write_text(Table(tuple(header)), file, separator, line_end=line_end)
        for part, written in self.rows.written.parts():
            report("Saving", part.start / table.row_count)
            columns = [
                _in_quotes(self._own_texts(column, part, cells, decimal), separator, not place)
                for place, (column, cells) in enumerate(zip(table.columns, written, strict=True))
            ]
            columns += [_spelled(each.values[part], each.kind, decimal) for each in numbers]
            columns.append(_in_quotes([text or "" for text in notes.texts[part]], separator))
            file.write(line_end.join(map(separator.join, zip(*columns, strict=True))) + line_end)

    def _own_texts(self, column: Column, part: slice, cells: Cells, decimal: str) -> Sequence[str]:
        """One of the user's columns. Only a decimal mark or a would-be formula changes."""
        is_text = self.rows.written.is_text
        if column.kind is Kind.NUMBER and column.decimal == self.rows.decimal != decimal:
            cells = _with_other_decimal(cells, column.values[part], column.decimal, decimal)
        texts = cast(Sequence[str], cells) if is_text else [cell_text(c, decimal) for c in cells]
        joined = "".join(texts)
        if not any(sign in joined for sign in "=+-@"):
            return texts
        # In a text file, an apostrophe in front is the guard already.
        return [
            text if _IS_HARMLESS(text) or (is_text and text[:1] == GUARD) else guarded(text)
            for text in texts
        ]


def _notes(found: Forecast) -> Texts:
    """The caveat stands in every row, because rows get sorted, filtered and passed on."""
    if not found.caveat:
        return found.row_notes
    codes, texts = pd.factorize(found.row_notes)
    brief = found.caveat.brief
    notes: Texts = np.array([*(f"{brief} {text}" for text in texts), brief], dtype=object)[codes]
    return notes


def _with_other_decimal(cells: Cells, values: Floats, old: str, new: str) -> Cells:
    """ "1.200,50 €" as "1200.50 €". A code for a missing value has no value, but is a number."""
    return [
        cell.replace(new, "").replace(old, new)
        if isinstance(cell, str) and (has_value or number_form(shape_of(trimmed(cell)), old))
        else cell
        for cell, has_value in zip(cells, (~np.isnan(values)).tolist(), strict=True)
    ]


def _spelled(values: Floats, kind: Kind, decimal: str) -> list[str]:
    if kind is Kind.DATE:
        return [spell(value, kind) for value in values.tolist()]
    import msgspec

    # The same shortest exact digits as `repr` gives, in a tenth of the time.
    text = msgspec.json.encode(values.tolist()).decode()[1:-1] + ","
    text = text.replace("null", "").replace(".0,", ",").replace(",", " ")
    return text.replace(".", decimal).split(" ")[:-1]


def _in_quotes(texts: Sequence[str], separator: str, starts_row: bool = False) -> Sequence[str]:
    """Quotes where a text would pass for two, or its row for a comment.

    Joining such cells is several times faster than the csv module, which looks at each letter.
    """
    signs, starts = (separator, '"', "\n", "\r"), COMMENT_SIGNS if starts_row else ()
    joined = "".join(texts)
    if not any(sign in joined for sign in (*signs, *starts)):
        return texts
    needs_quotes = re.compile(f"[{re.escape(''.join(signs))}]").search
    return [
        '"' + text.replace('"', '""') + '"'
        if needs_quotes(text) or text.lstrip().startswith(starts)
        else text
        for text in texts
    ]
