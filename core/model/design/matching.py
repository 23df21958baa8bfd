"""The columns and levels of another table, matched to those that a model was fitted to."""

from dataclasses import replace

import numpy as np

from core.arrays import Mask
from core.data.cells import retype
from core.data.formulas.columns import for_new_rows
from core.data.formulas.sources import formulas_of, in_order, reads_earlier_rows, row_sources
from core.data.table import Column, Kind, NameIndex, Table, level_order
from core.errors import NoSuchColumnError
from core.model.design.terms import Terms
from core.wording import quoted


def matched_columns(other: Table, like: Table, names: tuple[str, ...]) -> Table:
    """The columns `names` of another table, named, typed and spelled as they are in `like`.

    Formula columns are computed from their sources, with the statistics that they have in `like`.
    """
    given, computed = columns_read(other, like, names)
    columns = {}
    for name, reader in given.items():
        try:
            column = retype(replace(other.find(name), name=name), like[name].kind)
        except NoSuchColumnError as error:
            if reader is None:
                raise
            raise NoSuchColumnError(
                f"{quoted(reader)} is computed from {quoted(name)}. {error}"
            ) from error
        is_text = column.kind is Kind.TEXT
        columns[name] = _respelled(column, like[name].categories[1]) if is_text else column
    for name in computed:
        columns[name] = for_new_rows(like[name], columns, other.row_count)
    return Table(tuple(columns[name] for name in names))


def columns_read(
    other: Table, like: Table, names: tuple[str, ...]
) -> tuple[dict[str, str | None], list[str]]:
    """The columns that `other` must give, each with a formula that reads it, and those to compute.

    A formula column that `other` has itself is taken from there if its sources are absent, or if it
    reads earlier rows, which `other` may lack.
    """
    formulas = formulas_of(like)
    order, index = in_order(formulas), NameIndex(other.names if formulas else ())
    is_computable: dict[str, bool] = {}
    for name in order:
        sources = row_sources(formulas[name])
        is_computable[name] = all(is_computable.get(n) or index.places(n) for n in sources)
    given: dict[str, str | None] = dict.fromkeys(names)
    computed = []
    for name in reversed(order):
        text = formulas[name]
        is_own = index.places(name) and (not is_computable[name] or reads_earlier_rows(text))
        if name in given and not is_own:
            del given[name]
            given = dict.fromkeys(row_sources(text), name) | given
            computed.append(name)
    return given, computed[::-1]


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
