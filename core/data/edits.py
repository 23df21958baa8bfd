"""Reversible edits. Applying one gives the new table and the edit that undoes it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats, Indices, Mask, Texts
from core.data.changed import OriginalCells, have_contents, merged, texts_or_none
from core.data.formulas.sources import dependents
from core.data.formulas.tokens import renamed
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
    """Write cells, and keep their originals. A cell that gets its original back is unchanged.

    A formula column stays as it is.
    """

    column: int
    rows: Indices
    cells: Cells

    def apply(self, table: Table) -> tuple[Table, Edit]:
        old, rows, cells = table.columns[self.column], self.rows, self.cells
        if old.formula:
            return table, self
        column = _overwritten(old, rows, cells, table.added)
        edited = _spliced(table, self.column, 1, column)
        return edited, SetCells(self.column, rows, Cells.of(old, rows))


@dataclass(frozen=True, eq=False)
class InsertRows:
    """Insert rows at the ascending final positions `rows`. They are blank without `cells`.

    The other fields bring deleted rows back as they were.
    """

    rows: Indices
    cells: Sequence[Cells] | None = None
    marks: NDArray[np.uint8] | None = None
    reasons: NDArray[np.uint8] | None = None
    added: NDArray[np.uint8] | None = None
    originals: Sequence[OriginalCells | None] | None = None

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
            [
                merged(column.originals and column.originals.after_inserting(self.rows), back)
                for column, back in zip(
                    table.columns, self.originals or [None] * len(contents), strict=True
                )
            ],
        )
        is_new = np.ones(len(self.rows), np.uint8) if self.added is None else self.added
        added = _unless_zeros(grown(_or_zeros(table.added, table), is_new))
        deleted_count = table.deleted_count - int(np.count_nonzero(is_new == 0))
        marks, reasons = (
            None if old is new is None else grown(_or_zeros(old, table), 0 if new is None else new)
            for old, new in ((table.marks, self.marks), (table.reasons, self.reasons))
        )
        return Table(columns, marks, reasons, added, deleted_count), DeleteRows(self.rows)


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
        originals = [column.originals for column in table.columns]
        kept = [merged(each and each.after_deleting(rows)) for each in originals]
        columns = _resized(table, length, lambda _, values: shrunk(values), texts, positions, kept)
        marks, reasons, added = (
            None if old is None else _unless_zeros(shrunk(old))
            for old in (table.marks, table.reasons, table.added)
        )
        was_new = _or_zeros(table.added, table)[rows]
        undo = InsertRows(
            rows,
            [Cells.of(column, rows) for column in table.columns],
            None if table.marks is None else table.marks[rows],
            None if table.reasons is None else table.reasons[rows],
            was_new,
            [each and each.take(each.find(rows)[1]) for each in originals],
        )
        deleted_count = table.deleted_count + int(np.count_nonzero(was_new == 0))
        return Table(columns, marks, reasons, added, deleted_count), undo


@dataclass(frozen=True, eq=False)
class InsertColumn:
    position: int
    column: Column

    def apply(self, table: Table) -> tuple[Table, Edit]:
        return _spliced(table, self.position, 0, self.column), DeleteColumn(self.position)


@dataclass(frozen=True, eq=False)
class DeleteColumn:
    """Formula columns that read the column become ordinary ones, with the values they have."""

    position: int

    def apply(self, table: Table) -> tuple[Table, Edit]:
        if len(table.columns) == 1:
            # Deleting the last column also deletes the rows and their marks.
            return ReplaceTable(Table()).apply(table)
        if readers := dependents(table, table.names[self.position]):
            frozen = [ReplaceColumn(table.names.index(n), table[n].as_values()) for n in readers]
            return Together([*frozen, self]).apply(table)
        undo = InsertColumn(self.position, table.columns[self.position])
        return _spliced(table, self.position, 1), undo


@dataclass(frozen=True, eq=False)
class ReplaceColumn:
    """Renames or retypes a column. Formulas follow a new name."""

    position: int
    column: Column

    def apply(self, table: Table) -> tuple[Table, Edit]:
        old, new = table.columns[self.position], self.column
        table = _spliced(table, self.position, 1, new)
        if old.name != new.name and (readers := dependents(table, old.name)):
            columns = (
                replace(c, formula=renamed(c.formula, old.name, new.name))
                if c.name in readers
                else c
                for c in table.columns
            )
            table = replace(table, columns=tuple(columns))
        return table, ReplaceColumn(self.position, old)


@dataclass(frozen=True, eq=False)
class MarkRows:
    """Sets the `RowUse` of rows: included, excluded, or held out for validation."""

    rows: Indices
    use: int | NDArray[np.uint8]

    def apply(self, table: Table) -> tuple[Table, Edit]:
        marks = _or_zeros(table.marks, table).copy()
        undo = MarkRows(self.rows, marks[self.rows])
        marks[self.rows] = self.use
        return replace(table, marks=_unless_zeros(marks)), undo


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
    return Column(name, Kind.NUMBER, np.full(length, np.nan), is_added=True)


def put_back(table: Table, position: int, rows: Indices | None = None) -> SetCells:
    """Return the edit that restores the changed cells among `rows`, or all of a column's."""
    column = table.columns[position]
    assert column.originals is not None
    places = np.arange(len(column.originals)) if rows is None else column.originals.find(rows)[1]
    return SetCells(position, column.originals.rows[places], Cells.of(column.original, places))


def _overwritten(
    old: Column, rows: Indices, cells: Cells, added: NDArray[np.uint8] | None
) -> Column:
    tracked = np.arange(0 if old.is_added else len(rows))
    if added is not None:
        tracked = tracked[added[rows[tracked]] == 0]
    if not (np.diff(rows[tracked]) > 0).all():
        tracked = tracked[np.argsort(rows[tracked])]
    first = _originals_at(old, rows[tracked])
    is_same = have_contents(
        first, cells.values[tracked], None if cells.texts is None else cells.texts[tracked]
    )
    # A cell that equals its original gets the file's spelling back too.
    same = first.take(is_same)
    values, texts, positions = old.values.copy(), None, None
    values[rows] = cells.values
    if any(each is not None for each in (old.texts, cells.texts, same.texts)):
        texts = texts_or_none(old.texts, len(old)).copy()
        texts[rows], texts[same.rows] = cells.texts, same.texts
    if old.written and same.written:
        positions = old.written.positions(len(old)).copy()
        positions[rows], positions[same.rows] = cells.written, same.written.positions(len(same))
    originals = merged(old.originals and old.originals.without(rows), first.take(~is_same))
    return _with_contents(old, values, texts, positions, originals)


def _originals_at(column: Column, rows: Indices) -> OriginalCells:
    """Return what the ascending `rows` held at first, whether or not they have changed since."""
    earlier = None
    if column.originals:
        found, places = column.originals.find(rows)
        earlier, rows = column.originals.take(places), rows[~found]
    now = Cells.of(column, rows)
    written = column.written and column.written.at(np.asarray(now.written))
    unchanged = OriginalCells(rows, now.values, now.texts, written)
    return merged(earlier, unchanged) or unchanged


def _with_contents(
    column: Column,
    values: Floats,
    texts: Texts | None,
    positions: Indices | None,
    originals: OriginalCells | None,
) -> Column:
    """Return `column` with new contents, dropping `texts` if none remain."""
    if texts is not None and column.kind is not Kind.TEXT and not any(texts):
        texts = None
    written = column.written.at(positions) if column.written and positions is not None else None
    return replace(
        column, values=values, texts=texts, owner=None, written=written, originals=originals
    )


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
    originals: Sequence[OriginalCells | None],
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
    return tuple(map(_with_contents, table.columns, values, texts, positions, originals))


def _spliced(table: Table, position: int, removed: int, *added: Column) -> Table:
    before, after = table.columns[:position], table.columns[position + removed :]
    for column in added:
        if not column.name.strip():
            raise EditError("A column needs a name.")
        if any(other.name == column.name for other in before + after):
            raise EditError(f"There is already a column named {quoted(column.name)}.")
    return replace(table, columns=before + added + after)


def _texts_for(column: Column, cells: Cells) -> Texts | None:
    """Return the column's texts, allocating them if `cells` adds the first ones."""
    if column.texts is None and cells.texts is not None:
        return np.full(len(column), None, dtype=object)
    return column.texts


def _or_zeros(by_row: NDArray[np.uint8] | None, table: Table) -> NDArray[np.uint8]:
    return np.zeros(table.row_count, dtype=np.uint8) if by_row is None else by_row


def _unless_zeros(by_row: NDArray[np.uint8]) -> NDArray[np.uint8] | None:
    return by_row if by_row.any() else None
