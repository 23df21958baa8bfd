"""How a table differs from the file that it came from, in words."""

from dataclasses import dataclass

import numpy as np

from core.data.display import full_text
from core.data.order import RowOrder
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


def next_change(table: Table, order: RowOrder, after: tuple[int, int]) -> tuple[int, int] | None:
    """The place and position of the next changed cell or added row, starting again at the end."""
    is_marked = np.zeros(table.row_count, dtype=bool)
    is_marked[table.added_rows] = True
    for column in table.columns:
        is_marked[column.changed_rows] = True
    places = order.places_of(np.flatnonzero(is_marked))
    start = int(places.searchsorted(after[0]))
    cells = [
        (place, position)
        for place in (*places[:1].tolist(), *places[start : start + 2].tolist())
        for position, column in enumerate(table.columns)
        for row in [order.row_at(place)]
        if column.is_changed(row) or (not position and table.is_added(row))
    ]
    return min((cell for cell in cells if cell > after), default=min(cells, default=None))


def original_text(column: Column, row: int) -> str | None:
    """What a changed cell held, at full precision. None if it is unchanged."""
    place = column.originals.place_of(row) if column.originals else None
    return None if place is None else full_text(column.original, place)


def change_remark(column: Column, row: int) -> str:
    if (text := original_text(column, row)) is None:
        return ""
    return f"Changed from {quoted(text)}." if text else "Changed from an empty cell."
