"""Convert a pandas DataFrame to a table."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from core.data.cells.batch import Batch
from core.data.cells.columns import decisions_like
from core.data.cells.conventions import ColumnOptions, Context
from core.data.cells.decisions import decide
from core.data.cells.decisions.categories import alike_spellings
from core.data.cells.marks import is_missing_word
from core.data.notes import Note
from core.data.table import EPOCH, Column, Kind, NameIndex, Table, distinct_names
from core.errors import SpringlineError
from core.parallel import map_slices
from core.wording import quoted

_CHUNK_ROWS = 1 << 14
_DAY = pd.Timedelta(days=1)


def table_from_frame(frame: object, like: Table | None = None) -> Table:
    return read_frame(frame, like)[0]


def read_frame(frame: object, like: Table | None = None) -> tuple[Table, list[Note]]:
    """Convert `frame`. Ambiguous text is parsed like the same-named column of `like`.

    Contiguous float64 columns share memory with `frame`.
    """
    if not isinstance(frame, pd.DataFrame):
        raise SpringlineError(
            f"The data must be a pandas DataFrame, not {type(frame).__name__}. "
            "Make one with pandas.DataFrame or pandas.read_csv."
        )
    known = like.columns if like else ()
    index = NameIndex(column.name for column in known)
    columns, notes = [], list[Note]()
    for name, (_, cells) in zip(column_names(frame), frame.items(), strict=True):
        position = index.place(name) if known else None
        column, own = _column(name, cells, None if position is None else known[position])
        notes += own
        columns.append(column)
    table = Table(_contiguous(columns))
    # Every use of the table asks for these, and here two threads can share the pass.
    numeric = [column for column in table.columns if column.kind is not Kind.TEXT]
    map_slices(lambda share: [c.unusable for c in numeric[share]], len(numeric) * len(frame))
    return table, notes


def with_merged_spellings(
    frame: pd.DataFrame, table: Table, notes: list[Note], name: str
) -> tuple[Table, list[Note]]:
    """What `read_frame` gave, with "Yes" and "yes" as one level of `name`, as in a file."""
    apart = [note for note in notes if (note.column, note.code) == (name, "spellings_apart")]
    if not apart:
        return table, notes
    position = table.names.index(name)
    batch = _batch(frame.iloc[:, position])
    decision = decide(batch.tally(), ColumnOptions(""), Context())
    if not decision.convention.respellings:
        return table, notes
    columns = list(table.columns)
    columns[position] = decision.convention.column(name, *batch.convert(decision.convention))
    own = [replace(note, column=name) for note in decision.notes]
    return Table(tuple(columns)), [*(note for note in notes if note.column != name), *own]


def column_names(frame: pd.DataFrame) -> list[str]:
    """Return the column labels as strings, replacing blank and duplicate ones."""
    names = [str(label) for label in frame.columns.tolist()]
    are_distinct = len(set(names)) == len(names) and all(name.strip() for name in names)
    return names if are_distinct else distinct_names(names)


def order_notes(frame: pd.DataFrame, column: Column) -> Iterator[str]:
    """Yield a note if R and statsmodels would choose a different baseline level for `column`."""
    cells = frame.iloc[:, column_names(frame).index(column.name)]
    if isinstance(cells.dtype, pd.CategoricalDtype) and cells.dtype.ordered:
        levels = column.categories[1]
        first = next(filter(set(levels).__contains__, map(str, cells.dtype.categories)), None)
        if first is not None and first != levels[0]:
            yield (
                f"The baseline of {quoted(column.name)} is the first level in alphabetical "
                f"order. To use the column's own order, pass baselines={ {column.name: first}!r}."
            )


def _contiguous(columns: list[Column]) -> tuple[Column, ...]:
    """Copy strided columns to contiguous memory. Column passes over row-major data are slow."""
    strided = [c for c in columns if len(c) > _CHUNK_ROWS and not c.values.flags.contiguous]
    if not strided:
        return tuple(columns)
    packed = np.empty((len(strided), len(strided[0])))

    def copy(share: slice) -> None:
        for start in range(0, packed.shape[1], _CHUNK_ROWS)[share]:
            chunk = slice(start, start + _CHUNK_ROWS)
            for line, column in zip(packed, strided, strict=True):
                line[chunk] = column.values[chunk]

    map_slices(copy, packed.size)
    moved = {c.name: replace(c, values=v, owner=None) for c, v in zip(strided, packed, strict=True)}
    return tuple(moved.get(column.name, column) for column in columns)


def _column(name: str, cells: pd.Series, like: Column | None) -> tuple[Column, list[Note]]:
    if cells.dtype == object and pd.api.types.infer_dtype(cells) == "timedelta":
        cells = pd.to_timedelta(cells)
    # A yearly period is not converted to a date.
    if isinstance(cells.dtype, pd.PeriodDtype) and not cells.dtype.name.startswith("period[Y"):
        cells = cells.dt.to_timestamp()
    kind, is_text = cells.dtype.kind, like is not None and like.kind is Kind.TEXT
    if isinstance(cells.dtype, pd.CategoricalDtype) or (is_text and kind in "bO"):
        codes, found = pd.factorize(cells.astype(str) if cells.dtype == object else cells)
        levels: list[str | None] = [*map(str, found), None]
        if like is not None:
            gaps = set(filter(is_missing_word, map(str, found))) - set(like.categories[1])
            levels = [None if level in gaps else level for level in levels]
        return Column.of_texts(name, np.array(levels, dtype=object)[codes]), []
    if kind in "biuf":
        return Column(name, Kind.NUMBER, cells.to_numpy(dtype=np.float64), owner=cells), []
    if kind == "m":
        days = (cells.dt.total_seconds() / _DAY.total_seconds()).to_numpy(dtype=np.float64)
        return Column.of_numbers(name, days), [Note("durations", column=name)]
    if kind == "M":
        # Convert to UTC, so that daylight saving does not repeat or skip an hour.
        timestamps = cells.dt.tz_convert(None) if cells.dt.tz else cells
        days = np.asarray((timestamps - pd.Timestamp(EPOCH)) / _DAY, dtype=np.float64)
        return Column(name, Kind.DATE, days), []
    return _parsed(name, _batch(cells), like)


def _batch(cells: pd.Series) -> Batch:
    return Batch(np.where(cells.isna(), np.array(None), cells.to_numpy(dtype=object)))


def _parsed(name: str, batch: Batch, like: Column | None) -> tuple[Column, list[Note]]:
    tally = batch.tally()
    [decision] = decisions_like([tally], [like])
    convention, notes = decision.convention, [replace(note, column=name) for note in decision.notes]
    alike = alike_spellings(tally.words).values() if convention.kind is Kind.TEXT else ()
    if spellings := next((each for each in alike if len(each) > 1), None):
        notes.append(Note("spellings_apart", {"cells": tuple(spellings[1::-1])}, name))
    return convention.column(name, *batch.convert(convention)), notes
