"""Paste a range of cells into a table, growing it if needed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Indices
from core.data.cells import parse_column
from core.data.cells.batch import Batch
from core.data.cells.columns import decisions_like, with_originals_of
from core.data.cells.conventions import Convention
from core.data.cells.decisions import Decision
from core.data.cells.forms import CellFormat, seen_in
from core.data.edits import (
    Cells,
    Edit,
    InsertColumn,
    InsertRows,
    ReplaceColumn,
    SetCells,
    Together,
)
from core.data.table import Column, Kind, NameIndex, Table, distinct_names
from core.progress import report
from core.wording import count, quoted

_SAMPLE_CELLS = 200


@dataclass(frozen=True)
class Block:
    """Pasted cells by column, and their column names if any."""

    columns: Sequence[Sequence[str]]
    names: Sequence[str] | None = None
    # The decimal mark, if the source specifies it.
    decimal: str | None = None

    @property
    def height(self) -> int:
        return len(self.columns[0])

    def with_header(self) -> "Block":
        names = [column[0].strip() for column in self.columns]
        return replace(self, columns=[column[1:] for column in self.columns], names=names)

    def words_over_values(self) -> int:
        """Count the numeric or date columns headed by a word; 0 if any starts with a value."""
        tops = [
            seen_in(column[0])
            for column in self.columns
            if (body := parse_column("", column[1:_SAMPLE_CELLS])).kind is not Kind.TEXT
            and not body.missing.all()
        ]
        return tops.count(CellFormat.WORD) if set(tops) <= {CellFormat.WORD, None} else 0


@dataclass(frozen=True)
class Pasted:
    edit: Edit
    renamed: dict[str, str]
    remarks: tuple[str, ...]


def is_blank(column: Column) -> bool:
    if not np.isnan(column.values[:_SAMPLE_CELLS]).all():
        return False
    has_text = column.texts is not None and any(column.texts)
    return not has_text and bool(np.isnan(column.values).all())


def has_columns(table: Table, names: Sequence[str]) -> bool:
    """Whether each name is that of a different column."""
    return len(set(map(NameIndex(table.names).place, names)) - {None}) == len(names)


def positions_by_name(table: Table, names: Sequence[str]) -> list[int] | None:
    """Return where named columns belong, with unknown names after the table's last column.

    None unless two names are known: a single column goes where it is put, to be duplicated.
    """
    found = list(map(NameIndex(table.names).place, names))
    known = [position for position in found if position is not None]
    if len(known) < 2 or len(set(known)) < len(known):
        return None
    new = iter(range(len(table.columns), len(table.columns) + len(names)))
    return [next(new) if position is None else position for position in found]


def split_header(block: Block, table: Table, index: int, position: int) -> Block:
    """Use the first row as a header only on strong evidence, since that shifts every row."""
    if block.names is not None or block.height < 2:
        return block
    if has_columns(table, [column[0] for column in block.columns]):
        return block.with_header()
    enough = 1 if index == 0 or all(map(is_blank, table.columns[position:][:1])) else 2
    return block.with_header() if block.words_over_values() >= enough else block


def paste_block(table: Table, block: Block, rows: Indices, positions: Sequence[int]) -> Pasted:
    """Write `block` to `rows` of the columns at `positions`. Either may be past the table's end.

    A new or blank column, or one fully replaced by a named column, takes the pasted name and kind.
    Other columns keep theirs, and invalid cells are flagged.
    """
    length = max(table.row_count, int(rows.max(initial=-1)) + 1)
    replaces = block.names is not None and len(rows) == length
    olds = [table.columns[p] if p < len(table.columns) else None for p in positions]
    kept = [None if old is None or replaces or is_blank(old) else old for old in olds]
    names = _names(table, block, positions, kept)
    batches = [Batch(cells) for cells in block.columns]
    tallies = [batch.tally() for batch in batches]
    decisions = decisions_like(tallies, kept, block.decimal)

    edits: list[Edit] = []
    if length > table.row_count and table.columns:
        edits.append(InsertRows(np.arange(table.row_count, length)))
    remarks, strays = list[str](), 0
    for index, (position, decision) in enumerate(zip(positions, decisions, strict=True)):
        convention = decision.convention
        report("Pasting", index / len(positions))
        values, texts = batches[index].convert(convention)
        if kept[index] is None:
            blank = convention.column(names[index], np.full(length, np.nan))
            if (old := olds[index]) is None:
                edits.append(InsertColumn(position, replace(blank, is_added=True)))
            else:
                edits.append(ReplaceColumn(position, _emptied(table, old, blank, convention)))
        edits.append(SetCells(position, rows, Cells(values, texts)))
        if texts is not None and convention.kind is not Kind.TEXT:
            strays += int(np.count_nonzero(texts[np.isnan(values)]))
        if block.decimal is None:
            remarks += _ambiguity_notes(decision)
    if strays:
        remarks.insert(
            0, f"Flagged {count(strays, 'cell')} that could not be read as a number or date."
        )
    renamed = {
        old.name: name
        for old, name in zip(olds, names, strict=True)
        if old is not None and old.name != name
    }
    return Pasted(Together(edits), renamed, tuple(remarks[:2]))


def _emptied(table: Table, old: Column, blank: Column, convention: Convention) -> Column:
    """Return `blank`, with all that `old` held at first as its originals."""
    clear = SetCells(0, np.arange(len(old)), Cells.blank(len(old)))
    [cleared] = clear.apply(replace(table, columns=(old,)))[0].columns
    return with_originals_of(cleared, blank, convention)


def _names(
    table: Table, block: Block, positions: Sequence[int], kept: Sequence[Column | None]
) -> list[str]:
    names = list(table.names)
    for index, position in enumerate(positions):
        wanted = block.names[index] if block.names and kept[index] is None else ""
        if position >= len(names):
            names.append(distinct_names([*names, wanted])[-1])
        elif wanted and wanted.casefold() != names[position].casefold():
            # Avoid the old names too, since the columns are renamed one at a time.
            names[position] = distinct_names([*dict.fromkeys([*table.names, *names]), wanted])[-1]
    return [names[position] for position in positions]


def _ambiguity_notes(decision: Decision) -> Iterator[str]:
    """Yield a sentence on how each ambiguous cell was parsed."""
    convention = decision.convention
    for note in decision.notes:
        if note.choices and convention.kind is not Kind.TEXT and (cell := note.values.get("cell")):
            value = Column("", convention.kind, Batch([cell]).convert(convention)[0]).text_at(0)
            yield f"{quoted(str(cell))} was read as {value or 'missing'}."
