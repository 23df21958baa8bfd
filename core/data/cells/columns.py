"""Whole columns and single typed entries."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.arrays import Texts
from core.data.cells.batch import Batch, seen_in
from core.data.cells.conventions import ColumnOptions, Convention, Seen, choose_conventions
from core.data.table import Column, Kind, spell
from core.errors import EditError
from core.wording import quoted


def parse_column(
    name: str,
    texts: Texts | Sequence[object],
    *,
    kind: Kind | None = None,
    decimal: str | None = None,
    day_first: bool | None = None,
    missing: Sequence[str] = (),
) -> Column:
    """A column with the kind and the one convention that suit all of `texts`.

    Cells that are numbers or dates already are taken as they are; None and NaN are missing.
    """
    batch = Batch(texts, missing)
    [convention] = choose_conventions(
        [batch.tally()], [ColumnOptions(name, kind, decimal, day_first)]
    )
    return convention.column(name, *batch.convert(convention))


def parse_entry(text: str, column: Column) -> float:
    """The value of `text` typed into `column`: NaN for a missing mark and in a text column.

    The column's convention decides only where the text could be read two ways. "1.234" always
    has a decimal point, because that is how the table itself shows a number.
    """
    seen = seen_in(text)
    if seen is None or column.kind is Kind.TEXT:
        return np.nan
    decimal = {Seen.COMMA: ",", Seen.COMMA_OR_GROUP: column.decimal}.get(seen, ".")
    if seen is Seen.POINT_OR_GROUP and not text.strip().lstrip("+-").replace(".", "").isdigit():
        decimal = column.decimal
    batch = Batch([text])
    for day_first in (column.day_first, not column.day_first):
        [value], _ = batch.convert(Convention(column.kind, decimal, day_first))
        if not np.isnan(value):
            return float(value)
    wanted = "a date, such as 2024-03-31" if column.kind is Kind.DATE else "a number"
    raise EditError(f"{quoted(text.strip())} is not {wanted}.")


def retype(column: Column, kind: Kind) -> Column:
    """`column` as another kind. A cell that does not fit the new kind keeps its text."""
    if kind is column.kind:
        return column
    texts = _all_texts(column)
    if kind is Kind.TEXT:
        return replace(column, kind=kind, values=np.full(len(column), np.nan), texts=texts)
    batch = Batch(texts)
    tally = batch.tally()
    day_first = column.day_first if tally.day_first is None else tally.day_first
    convention = Convention(kind, tally.decimal or column.decimal, day_first, unit=tally.unit)
    values, kept = batch.convert(convention, keep_marks=True)
    if kind is Kind.NUMBER:
        # "1.50" and "1.5" may have been two categories.
        read = convention.column(column.name, values, kept)
        differs = _all_texts(read) != texts
        if convention.decimal == ",":
            differs[differs] = [seen_in(t or "") is not Seen.POINT_OR_GROUP for t in texts[differs]]
        if differs.any():
            kept = np.where(differs, texts, np.array(None) if kept is None else kept)
    return convention.column(column.name, values, kept)


def _all_texts(column: Column) -> Texts:
    """Every cell as text in the column's own convention, and None where it is empty."""
    texts = np.full(len(column), None) if column.texts is None else column.texts.copy()
    bare = np.equal(texts, np.array(None)) & ~np.isnan(column.values)
    # By their bits, so that 0 and -0 stay apart.
    distinct, codes = np.unique(column.values[bare].view(np.int64), return_inverse=True)
    decimal = column.decimal if column.kind is Kind.NUMBER else "."
    spelled = [
        spell(value, column.kind).replace(".", decimal)
        for value in distinct.view(np.float64).tolist()
    ]
    texts[bare] = np.array(spelled, dtype=object)[codes]
    return texts
