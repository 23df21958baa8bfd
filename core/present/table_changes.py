"""How a table differs from the file that it came from, in words."""

from dataclasses import dataclass

from core.data.display import full_text
from core.data.table import Column, Table
from core.wording import count, quoted


@dataclass(frozen=True)
class ChangedCell:
    # Counted from 0, in the table as it is now.
    row: int
    column: str
    # At full precision. An empty cell is "".
    original: str
    current: str


def changed_cells(table: Table, limit: int) -> list[ChangedCell]:
    """The first `limit` changed cells, row by row. `table.changed_count` counts them all."""
    found = sorted(
        (row, position, place)
        for position, column in enumerate(table.columns)
        for place, row in enumerate(column.changed_rows[:limit].tolist())
    )
    return [
        ChangedCell(row, column.name, full_text(column.original, place), full_text(column, row))
        for row, position, place in found[:limit]
        for column in [table.columns[position]]
    ]


def changes_line(table: Table) -> str:
    """ "2 cells changed, 1 row added", or "" if the table is as it was read."""
    amounts = (
        (table.changed_count, "cell", "changed"),
        (len(table.added_rows), "row", "added"),
        (table.deleted_count, "row", "deleted"),
        (sum(column.is_added for column in table.columns), "column", "added"),
    )
    return ", ".join(f"{count(amount, noun)} {verb}" for amount, noun, verb in amounts if amount)


def original_text(column: Column, row: int) -> str | None:
    """What a changed cell held, at full precision. None if it is unchanged."""
    place = column.originals.place_of(row) if column.originals else None
    return None if place is None else full_text(column.original, place)


def change_remark(column: Column, row: int) -> str:
    if (text := original_text(column, row)) is None:
        return ""
    return f"Changed. It was {quoted(text) if text else 'empty'}."
