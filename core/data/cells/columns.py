"""Parse a whole column, or a single typed entry."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from core.arrays import Texts
from core.data.cells.batch import Batch
from core.data.cells.conventions import ColumnOptions, Context, Convention
from core.data.cells.decisions import Decision, context_of, decide
from core.data.cells.forms import NUMBERS, CellFormat, seen_in
from core.data.cells.tally import Tally
from core.data.changed import OriginalCells
from core.data.table import Column, Kind, spell
from core.data.written import Written, pack
from core.errors import EditError
from core.wording import quoted

_YEAR_DAYS = 365.25
_SAMPLE_CELLS = 200


def parse_column(
    name: str,
    texts: Texts | Sequence[object],
    *,
    kind: Kind | None = None,
    decimal: str | None = None,
    day_first: bool | None = None,
    missing: Sequence[str] = (),
) -> Column:
    """Parse `texts` as a column, inferring one kind and convention for all cells.

    Cells that are already numbers or dates are used as they are. None and NaN are missing.
    """
    batch = Batch(texts, missing)
    convention = decide(
        batch.tally(), ColumnOptions(name, kind, decimal, day_first), Context()
    ).convention
    return convention.column(name, *batch.convert(convention))


def options_like(column: Column) -> ColumnOptions:
    """Return the options that parse new cells on the same scale as `column`."""
    options = ColumnOptions(column.name, column.kind, unit=column.unit or None)
    if column.is_time:
        minutes_first = column.unit == "min" or None
        return replace(
            options,
            day_start=column.day_start,
            day_length=column.day_length,
            minutes_first=minutes_first,
        )
    days = column.values[:: max(1, len(column) // 1000)]
    if column.kind is Kind.DATE and len(days := days[np.abs(days) < 1e6]):
        middle = (days.min() + days.max()) / 2
        return replace(options, first_year=round(1970 + middle / _YEAR_DAYS) - 50)
    return options


def decisions_like(
    tallies: Sequence[Tally], columns: Sequence[Column | None], decimal: str | None = None
) -> list[Decision]:
    """Decide how to parse cells added to `columns`.

    Evidence in the new cells takes priority over the column's convention. Spellings are not merged,
    since that could not be undone.
    """
    overrides = [
        replace(options_like(c) if c else ColumnOptions(""), decimal=decimal, merge_spellings=False)
        for c in columns
    ]
    shared = context_of(tallies, overrides, Context())
    decisions = []
    for tally, override, column in zip(tallies, overrides, columns, strict=True):
        context = shared
        if column is not None and column.kind is Kind.TEXT:
            override = replace(override, na_is_level="NA" in column.categories[1] or None)
        elif column is not None:
            day_first = column.day_first if shared.day_first is None else shared.day_first
            context = replace(shared, decimal=shared.decimal or column.decimal, day_first=day_first)
        decisions.append(decide(tally, override, context))
    return decisions


def parse_entry(text: str, column: Column) -> float:
    """Parse `text` typed into `column`. Return NaN for a missing value or a text column.

    The column's convention applies only to ambiguous text. "1.234" always has a decimal point,
    because the table displays numbers that way.
    """
    seen = seen_in(text)
    if seen is None or column.kind is Kind.TEXT:
        return np.nan
    batch = Batch([text])
    tally = batch.tally()
    decimal = tally.decimal or column.decimal
    if seen is CellFormat.POINT_OR_GROUP and text.strip().lstrip("+-").replace(".", "").isdigit():
        decimal = "."
    override = replace(options_like(column), decimal=decimal)
    convention = decide(tally, override, Context(day_first=column.day_first)).convention
    [value], _ = batch.convert(convention)
    # Letters after a number are probably a typo, unless the column already has such cells.
    is_typo = seen is CellFormat.WORD and not (column.unit or _has_annotated_values(column))
    if np.isnan(value) or is_typo or (convention.is_time and not column.is_time):
        wanted = "a date, such as 2024-03-31" if column.kind is Kind.DATE else "a number"
        raise EditError(f"{quoted(text.strip())} is not {wanted}.")
    return float(value)


def _has_annotated_values(column: Column) -> bool:
    """Whether a cell such as "5 kg" has a value. Only the first cells with text are examined."""
    if column.texts is None:
        return False
    texts = filter(None, column.texts[~column.missing])
    return CellFormat.WORD in map(seen_in, islice(texts, _SAMPLE_CELLS))


def retype(column: Column, kind: Kind) -> Column:
    """Convert `column` to `kind`. Cells that cannot be converted keep their text."""
    if kind is column.kind:
        return column
    cells = _texts_of(column)
    # A sentinel such as -200 that was read as missing stays missing.
    gaps = {
        cells[row] for row in np.flatnonzero(column.missing).tolist() if not column.is_stray(row)
    }
    missing = [text for text in gaps if seen_in(text) in NUMBERS]
    batch = Batch(cells, missing)
    context = Context(decimal=column.decimal, day_first=column.day_first)
    tally = batch.tally()
    decimal = None if tally.decimal else column.decimal
    convention = decide(tally, ColumnOptions(column.name, kind, decimal), context).convention
    retyped = convention.column(column.name, *batch.convert(convention, keep_marks=True))
    if kind is Kind.TEXT:
        retyped = replace(retyped, decimal=column.decimal, day_first=column.day_first)
    retyped = replace(retyped, written=Written.of(pack(cells.tolist())))
    return with_originals_of(column, retyped, convention, missing)


def with_originals_of(
    old: Column, new: Column, convention: Convention, missing: Sequence[str] = ()
) -> Column:
    """Return `new`, which replaces `old`, with `old`'s originals read by `convention`."""
    if not old.originals:
        return replace(new, is_added=old.is_added)
    is_text = convention.kind is Kind.TEXT
    cells = _texts_of(old.original) if is_text else old.original.cells()
    values, texts = Batch(cells, missing).convert(convention)
    return replace(
        new,
        written=new.written or Written.of(bytes(len(new))),
        originals=OriginalCells(old.changed_rows, values, texts, Written.of(pack(cells.tolist()))),
    )


def _texts_of(column: Column) -> Texts:
    """Return every cell as text, using the column's decimal mark for numbers."""
    cells = column.cells()
    for row, cell in enumerate(cells.tolist()):
        if isinstance(cell, float):
            cells[row] = spell(cell).replace(".", column.decimal)
    return cells
