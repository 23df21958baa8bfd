"""The columns and levels of another table, matched to those that a model was fitted to."""

from dataclasses import replace

import numpy as np

from core.arrays import Mask
from core.data.cells import retype
from core.data.table import Column, Kind, Table, level_order
from core.model.design.terms import Terms


def matched_columns(other: Table, like: Table, names: tuple[str, ...]) -> Table:
    """The columns `names` of another table, named, typed and spelled as they are in `like`."""
    columns = []
    for name in names:
        column = retype(replace(other.find(name), name=name), like[name].kind)
        is_text = column.kind is Kind.TEXT
        columns.append(_respelled(column, like[name].categories[1]) if is_text else column)
    return Table(tuple(columns))


def _respelled(column: Column, known: tuple[str, ...]) -> Column:
    """Read "adelie " as "Adelie" and "7" as "07", where only one known level can be meant."""

    def key(level: str) -> float | str:
        value, folded, _ = level_order(" ".join(level.split()).removesuffix("."))
        return value if abs(value) < 1e15 else folded

    codes, levels = column.categories
    if not (unknown := set(levels) - set(known)):
        return column
    meant: dict[float | str, str | None] = {}
    for level in known:
        meant[key(level)] = None if key(level) in meant else level
    spellings = [(level in unknown and meant.get(key(level))) or level for level in levels]
    return replace(column, texts=np.array([*spellings, None], dtype=object)[codes])


def unseen_levels(table: Table, terms: Terms, name: str) -> Mask:
    """Rows whose category in `name` no training row had."""
    codes, levels = table[name].categories
    known = set(terms.levels[name])
    return np.array([*(level not in known for level in levels), False])[codes]
