"""Reversible edits. Applying one gives the new table and the edit that undoes it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats, Indices, Mask, Texts
from core.data.table import Column, Kind, Table
from core.data.written import EDITED
from core.errors import EditError
from core.parallel import map_slices
from core.wording import quoted

Item = TypeVar("Item", bound=np.generic)
# Above this many runs of rows, one masked copy is faster than a slice copy per run.
_MAX_RUNS = 1000


class Edit(Protocol):
    def apply(self, table: Table) -> "tuple[Table, Edit]": ...


@dataclass(frozen=True, eq=False)
class Cells:
    """The contents of some cells of one column, with fields as in `Column`."""

    values: Floats
    texts: Texts | None = None
    # The cells' positions in the column's `written`. None marks them as edited.
    positions: Indices | None = None

    @classmethod
    def of(cls, column: Column, rows: Indices) -> "Cells":
        texts = None if column.texts is None else column.texts[rows]
        if column.written is None:
            return cls(column.values[rows], texts)
        own = column.written.rows
        return cls(column.values[rows], texts, rows if own is None else own[rows])

    @property
    def written(self) -> Indices | int:
        return EDITED if self.positions is None else self.positions

    @classmethod
    def blank(cls, count: int) -> "Cells":
        return cls(np.full(count, np.nan))


@dataclass(frozen=True, eq=False)
class SetCells:
    column: int
    rows: Indices
    cells: Cells

    def apply(self, table: Table) -> tuple[Table, Edit]:
        old = table.columns[self.column]
        values, texts = old.values.copy(), _texts_for(old, self.cells)
        values[self.rows] = self.cells.values
        if texts is not None:
            texts = texts.copy()
            texts[self.rows] = self.cells.texts
        positions = None
        if old.written:
            positions = old.written.positions(len(old)).copy()
            positions[self.rows] = self.cells.written
        edited = _spliced(table, self.column, 1, _with_contents(old, values, texts, positions))
        return edited, SetCells(self.column, self.rows, Cells.of(old, self.rows))


@dataclass(frozen=True, eq=False)
class InsertRows:
    """Insert rows at the ascending final positions `rows`. They are blank without `cells`."""

    rows: Indices
    cells: Sequence[Cells] | None = None
    marks: NDArray[np.uint8] | None = None
    reasons: NDArray[np.uint8] | None = None

    def apply(self, table: Table) -> tuple[Table, Edit]:
        length = table.row_count + len(self.rows)
        runs = _runs_between(self.rows, length)
        contents = self.cells or [Cells.blank(len(self.rows))] * len(table.columns)

        def grown(old: NDArray[Item], new: object) -> NDArray[Item]:
            result = np.empty(length, old.dtype)
            result[self.rows] = new
            for among_all, among_old in runs:
                result[among_all] = old[among_old]
            return result

        columns = _resized(
            table,
            length,
            lambda position, values: grown(values, contents[position].values),
            [
                None if (old := _texts_for(column, cells)) is None else grown(old, cells.texts)
                for column, cells in zip(table.columns, contents, strict=True)
            ],
            _positions(table, grown, [cells.written for cells in contents]),
        )
        marks, reasons = (
            None if old is new is None else grown(_or_zeros(old, table), 0 if new is None else new)
            for old, new in ((table.marks, self.marks), (table.reasons, self.reasons))
        )
        return Table(columns, marks, reasons), DeleteRows(self.rows)


@dataclass(frozen=True, eq=False)
class DeleteRows:
    rows: Indices

    def apply(self, table: Table) -> tuple[Table, Edit]:
        rows = self.rows if (np.diff(self.rows) > 0).all() else np.unique(self.rows)
        length = table.row_count - len(rows)
        runs = _runs_between(rows, table.row_count)

        def shrunk(old: NDArray[Item]) -> NDArray[Item]:
            # Dropping a few rows at either end, as when undoing an entry, returns a view.
            if len(runs) == 1 and length > len(rows):
                return old[runs[0][0]]
            result = np.empty(length, old.dtype)
            for among_all, among_kept in runs:
                result[among_kept] = old[among_all]
            return result

        texts = [None if each.texts is None else shrunk(each.texts) for each in table.columns]
        positions = _positions(table, lambda old, _: shrunk(old), [EDITED] * len(texts))
        columns = _resized(table, length, lambda _, values: shrunk(values), texts, positions)
        cells = [Cells.of(column, rows) for column in table.columns]
        by_row = (table.marks, table.reasons)
        marks, reasons = (None if old is None else _unless_zeros(shrunk(old)) for old in by_row)
        undo = InsertRows(rows, cells, *(None if old is None else old[rows] for old in by_row))
        return Table(columns, marks, reasons), undo


@dataclass(frozen=True, eq=False)
class InsertColumn:
    position: int
    column: Column

    def apply(self, table: Table) -> tuple[Table, Edit]:
        return _spliced(table, self.position, 0, self.column), DeleteColumn(self.position)


@dataclass(frozen=True, eq=False)
class DeleteColumn:
    position: int

    def apply(self, table: Table) -> tuple[Table, Edit]:
        if len(table.columns) == 1:
            # Deleting the last column also deletes the rows and their marks.
            return ReplaceTable(Table()).apply(table)
        undo = InsertColumn(self.position, table.columns[self.position])
        return _spliced(table, self.position, 1), undo


@dataclass(frozen=True, eq=False)
class ReplaceColumn:
    """Renames or retypes a column."""

    position: int
    column: Column

    def apply(self, table: Table) -> tuple[Table, Edit]:
        undo = ReplaceColumn(self.position, table.columns[self.position])
        return _spliced(table, self.position, 1, self.column), undo


@dataclass(frozen=True, eq=False)
class MarkRows:
    """Sets the `RowUse` of rows: included, excluded, or held out for validation."""

    rows: Indices
    use: int | NDArray[np.uint8]

    def apply(self, table: Table) -> tuple[Table, Edit]:
        marks = _or_zeros(table.marks, table).copy()
        undo = MarkRows(self.rows, marks[self.rows])
        marks[self.rows] = self.use
        return Table(table.columns, _unless_zeros(marks), table.reasons), undo


@dataclass(frozen=True, eq=False)
class ReplaceTable:
    table: Table

    def apply(self, table: Table) -> tuple[Table, Edit]:
        return self.table, ReplaceTable(table)


@dataclass(frozen=True, eq=False)
class Prepared:
    """A precomputed edit. It must be applied to the table that it was computed for."""

    outcome: tuple[Table, Edit]

    def apply(self, table: Table) -> tuple[Table, Edit]:
        return self.outcome


@dataclass(frozen=True, eq=False)
class Together:
    """Several edits as one undo step."""

    edits: Sequence[Edit]

    def apply(self, table: Table) -> tuple[Table, Edit]:
        undo = []
        for edit in self.edits:
            table, inverse = edit.apply(table)
            undo.append(inverse)
        return table, Together(undo[::-1])


def with_blank_row(table: Table) -> Prepared:
    return Prepared(InsertRows(np.array([table.row_count])).apply(table))


def blank_column(name: str, length: int) -> Column:
    return Column.of_numbers(name, np.full(length, np.nan))


def _with_contents(
    column: Column, values: Floats, texts: Texts | None, positions: Indices | None
) -> Column:
    """Return `column` with new contents, dropping `texts` if none remain."""
    if texts is not None and column.kind is not Kind.TEXT and not any(texts):
        texts = None
    written = column.written.at(positions) if column.written and positions is not None else None
    return replace(column, values=values, texts=texts, owner=None, written=written)


def _positions(
    table: Table,
    resize: Callable[[Indices, Indices | int], Indices],
    added: Sequence[Indices | int],
) -> list[Indices | None]:
    """Resize each column's `written` positions, once for all columns that share them."""
    done: dict[tuple[int, bytes], Indices] = {}
    resized: list[Indices | None] = []
    for column, new in zip(table.columns, added, strict=True):
        key = (id(column.written and column.written.rows), np.asarray(new).tobytes())
        if column.written and key not in done:
            done[key] = resize(column.written.positions(len(column)), new)
        resized.append(done[key] if column.written else None)
    return resized


def _runs_between(rows: Indices, length: int) -> list[tuple[slice | Mask, slice]]:
    """Return the runs of rows not in `rows`, as slices into the full and the reduced array."""
    starts, stops = np.append(0, rows + 1), np.append(rows, length)
    filled = np.flatnonzero(starts < stops)
    if len(filled) > _MAX_RUNS:
        others = np.ones(length, dtype=bool)
        others[rows] = False
        return [(others, slice(None))]
    return [(slice(starts[i], stops[i]), slice(starts[i] - i, stops[i] - i)) for i in filled]


def _resized(
    table: Table,
    length: int,
    resize: Callable[[int, Floats], Floats],
    texts: Sequence[Texts | None],
    positions: Sequence[Indices | None],
) -> tuple[Column, ...]:
    """Resize the columns' values in parallel. Text columns share one array of NaN."""
    valued = [
        position for position, column in enumerate(table.columns) if column.kind is not Kind.TEXT
    ]
    no_values = np.full(length if len(valued) < len(texts) else 0, np.nan)
    values = [no_values] * len(texts)

    def copy(share: slice) -> None:
        for position in valued[share]:
            values[position] = resize(position, table.columns[position].values)

    map_slices(copy, length * len(valued))
    return tuple(map(_with_contents, table.columns, values, texts, positions))


def _spliced(table: Table, position: int, removed: int, *added: Column) -> Table:
    before, after = table.columns[:position], table.columns[position + removed :]
    for column in added:
        if not column.name.strip():
            raise EditError("A column needs a name.")
        if any(other.name == column.name for other in before + after):
            raise EditError(f"There is already a column named {quoted(column.name)}.")
    return Table(before + added + after, table.marks, table.reasons)


def _texts_for(column: Column, cells: Cells) -> Texts | None:
    """Return the column's texts, allocating them if `cells` adds the first ones."""
    if column.texts is None and cells.texts is not None:
        return np.full(len(column), None, dtype=object)
    return column.texts


def _or_zeros(by_row: NDArray[np.uint8] | None, table: Table) -> NDArray[np.uint8]:
    return np.zeros(table.row_count, dtype=np.uint8) if by_row is None else by_row


def _unless_zeros(by_row: NDArray[np.uint8]) -> NDArray[np.uint8] | None:
    return by_row if by_row.any() else None
