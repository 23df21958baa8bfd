"""Export new rows with their predictions, as text or as a workbook."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TextIO

import numpy as np
import pandas as pd

from core.arrays import Texts
from core.caching import cached_property
from core.data.reading import Reading
from core.data.table import Column, Kind, Table, distinct_names
from core.data.writing import write_table, write_text
from core.data.written import QUOTED_NA, as_text
from core.errors import WriteError
from core.model.prediction.calibration import Calibration
from core.model.prediction.forecast import Forecast
from core.model.prediction.periods import Periods
from core.present.tables.base import ReportTable
from core.present.tables.predictions import level_text, preview_table, titles
from core.project.sources.new_rows import HEAD_ROWS, NewRows

_MOST_COPIED_CELLS = 2_000_000


@dataclass(frozen=True, eq=False)
class PredictedRows:
    rows: NewRows
    found: Forecast

    @classmethod
    def of_periods(cls, periods: Periods) -> "PredictedRows":
        return cls(NewRows(periods.rows, Reading(), ",", "."), periods.found)

    @cached_property
    def _added(self) -> list[Column]:
        """The output columns: the prediction, any valid intervals, and the notes."""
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
        table = self.rows.table
        columns = (column.cells() for column in table.take(slice(HEAD_ROWS)).columns)
        head = [list(map(_shown, row)) for row in zip(*columns, strict=True)]
        return preview_table(
            table.names, head, self.found, self.rows.notes(inputs), can_copy=self.fits_clipboard
        )

    def for_clipboard(self, decimal: str) -> str:
        if not self.fits_clipboard:
            raise WriteError(
                f"The clipboard can hold at most {_MOST_COPIED_CELLS:,} cells. Use Save."
            )
        text = io.StringIO()
        self.write(text, "\t", decimal)
        return text.getvalue()

    def save(self, path: Path, separator: str = ",", decimal: str = ".") -> None:
        """Save in the format of the path's suffix. `separator` applies only to .csv files."""
        separator = separator if path.suffix.lower() == ".csv" else "\t"
        write_table(self._table(decimal), path, separator=separator, decimal=decimal)

    def write(
        self, file: TextIO, separator: str = ",", decimal: str = ".", line_end: str = "\n"
    ) -> None:
        write_text(self._table(decimal), file, separator, decimal, line_end)

    def _table(self, decimal: str) -> Table:
        """Build the output. Only columns with the file's usual decimal mark switch to `decimal`."""
        usual, own = self.rows.decimal, self.rows.table.columns
        columns = (c if c.decimal == usual else replace(c, decimal=decimal) for c in own)
        return Table((*columns, *self._added))


def save_readings(found: Calibration, path: Path) -> None:
    """One row for each sample. The unbounded end of an interval is left empty."""
    readings, level = found.readings, level_text(found.level)

    def numbers(title: str, key: str, kind: Kind = Kind.NUMBER) -> Column:
        values = np.array([getattr(each, key) for each in readings], dtype=np.float64)
        return Column(title, kind, np.where(np.isinf(values), np.nan, values))

    columns = (
        Column.of_texts("Sample", [each.name for each in readings]),
        Column.of_numbers("Readings", [len(each.measured) for each in readings]),
        numbers(f"Mean {found.target}", "mean"),
        numbers(found.input, "estimate", found.kind),
        numbers(f"{level} from", "low", found.kind),
        numbers(f"{level} to", "high", found.kind),
        numbers("Std. error", "std_error"),
        Column.of_texts("Note", [each.note or None for each in readings]),
    )
    names = distinct_names([column.name for column in columns])
    table = Table(tuple(replace(c, name=n) for c, n in zip(columns, names, strict=True)))
    write_table(table, path, separator="," if path.suffix.lower() == ".csv" else "\t")


def _shown(cell: object) -> float | str:
    """Leave a non-integer float for the preview to round, and convert other cells to text."""
    return cell if isinstance(cell, float) and cell % 1 else as_text(cell).replace(QUOTED_NA, "NA")


def _notes(found: Forecast) -> Texts:
    """Repeat the caveat in every row, so that it survives sorting and filtering."""
    if not found.caveat:
        return found.row_notes
    codes, texts = pd.factorize(found.row_notes)
    brief = found.caveat.brief
    notes: Texts = np.array([*(f"{brief} {text}" for text in texts), brief], dtype=object)[codes]
    return notes
