"""One block of a file into columns, under a layout and a convention for each column.

Even rows of plain numbers go through the parser of pandas. Any other column, and any block with
an odd row, goes cell by cell. Both ways give the same table.
"""

import io
import threading
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from core.arrays import Floats, Texts
from core.data.cells.batch import Batch, is_coded
from core.data.cells.conventions import Convention, Seen, Tally
from core.data.cells.marks import COMMENT_SIGNS
from core.data.cells.spellings import WORDS_KEPT
from core.data.reading.layout import Layout
from core.data.reading.options import SPACES, WIDE_SPACES
from core.data.reading.rows import NO_SEPARATOR, WORD, Row, split_rows, unwrapped
from core.data.reading.tidy import Oddities, tidy_rows
from core.data.table import Column, Kind

_USUAL_MARKS = ["", *"?.-*:", "NA", "N/A", "n/a", "NaN", "nan", "null", "NULL", "#N/A", "--", "***"]
_GLANCE = 2 * WORDS_KEPT
# That way holds the interpreter, so two threads would take twice the memory and no less time.
_CELL_BY_CELL = threading.Lock()


@dataclass(frozen=True)
class Block:
    """Whole rows: text with "\\n" between lines, or the rows of a sheet."""

    content: str | Sequence[Row]
    is_first: bool = False
    is_last: bool = False
    # Where its text starts: a position that the file has told, and the characters after that.
    start: tuple[int, int] = (0, 0)


@dataclass(frozen=True)
class Plan:
    """How to read every block. It is small, and can be sent to another process."""

    layout: Layout
    conventions: tuple[Convention, ...]
    missing: tuple[str, ...] = ()
    # The columns in which every cell is looked at.
    careful: frozenset[int] = frozenset()


@dataclass(frozen=True)
class Parsed:
    columns: list[Column]
    tallies: list[Tally]
    oddities: Oddities


def parse_block(block: Block, plan: Plan) -> Parsed:
    is_inner = isinstance(block.content, str) and not block.is_first and not block.is_last
    cells = _cut_quickly(str(block.content), plan) if is_inner else None
    if cells is not None:
        return _parsed(block, plan, cells, Oddities())
    with _CELL_BY_CELL:
        return _parsed(block, plan, *cut_carefully(block, plan.layout, plan.missing))


def _parsed(block: Block, plan: Plan, cells: Sequence[Batch | Floats], odd: Oddities) -> Parsed:
    careful = range(len(cells)) if block.is_first else plan.careful
    tallies = [_tally(each, plan.conventions[p], p in careful) for p, each in enumerate(cells)]
    return Parsed(convert(cells, plan), tallies, odd)


def data_rows(block: Block, layout: Layout) -> tuple[list[Row], Oddities]:
    """The rows of `block` that hold data, all of the table's width."""
    content, skipped = block.content, layout.top.data if block.is_first else 0
    if layout.is_wrapped:
        content = unwrapped(str(content))
    rows = split_rows(content, layout.separator or "") if isinstance(content, str) else content
    lines = str(content).split("\n") if layout.spans else []
    return tidy_rows(
        rows[skipped:], lines[skipped:], layout, is_first=block.is_first, is_last=block.is_last
    )


def cut_carefully(
    block: Block, layout: Layout, missing: Sequence[str]
) -> tuple[list[Batch], Oddities]:
    (tidy, odd), width = data_rows(block, layout), len(layout.names)
    grid = np.fromiter(chain.from_iterable(tidy), object, len(tidy) * width).reshape(-1, width)
    is_text = layout.separator is not None
    return [Batch(grid[:, place], missing, guarded=is_text) for place in range(width)], odd


def convert(cells: Sequence[Batch | Floats], plan: Plan) -> list[Column]:
    return [
        how.column(name, *each.convert(how)) if isinstance(each, Batch) else how.column(name, each)
        for name, each, how in zip(plan.layout.names, cells, plan.conventions, strict=True)
    ]


def _tally(cells: Batch | Floats, how: Convention, is_careful: bool) -> Tally:
    """Exact for a careful column. For the others, enough to show that the convention fails."""
    if not isinstance(cells, Batch):
        return Tally(Counter({Seen.NUMBER: len(cells) - int(np.isnan(cells).sum())}))
    if how.kind is Kind.TEXT and not is_careful:
        return cells.rough_tally(_GLANCE)
    return cells.tally()


def _cut_quickly(text: str, plan: Plan) -> list[Batch | Floats] | None:
    """None unless the block holds nothing but rows of data, each as wide as the table."""
    layout = plan.layout
    if layout.separator == WIDE_SPACES or "\0" in text or not (layout.separator or "").isascii():
        return None
    if layout.is_wrapped or layout.subtotal_column is not None:
        return None
    numeric = [place for place, how in enumerate(plan.conventions) if how.kind is Kind.NUMBER]
    decimals = Counter(plan.conventions[place].decimal for place in numeric)
    decimal = "," if decimals[","] > decimals["."] else "."
    plain = {p for p in numeric if plan.conventions[p].decimal == decimal} - plan.careful
    width = len(layout.names)
    marks: dict[Any, list[str]] = {p: _USUAL_MARKS if p in plain else [""] for p in range(width)}
    data = text.encode(errors="replace")
    try:
        frame = pd.read_csv(
            io.BytesIO(data),
            sep=r"\s+" if layout.separator == SPACES else layout.separator or NO_SEPARATOR,
            header=None,
            decimal=decimal,
            dtype={place: object for place in range(width) if place not in plain} or None,
            na_values=_USUAL_MARKS if len(plain) == width else marks,
            keep_default_na=False,
            skipinitialspace=b" " in data,
            low_memory=False,
            engine="c",
        )
    except (pd.errors.ParserError, pd.errors.EmptyDataError):
        return None
    if frame.shape[1] != width:
        return None
    columns = [
        series.to_numpy(np.float64 if series.dtype.kind in "iuf" else object)
        for _, series in frame.items()
    ]
    if not _is_even(data, columns, layout):
        return None
    return [_cells(column, plan.missing) for column in columns]


def _cells(column: Floats | Texts, missing: Sequence[str]) -> Batch | Floats:
    if column.dtype == object:
        return Batch(column.astype(object, copy=False), missing, guarded=True)
    values = column.astype(np.float64, copy=False)
    return np.where(is_coded(values, missing), np.nan, values) if missing else values


def _is_even(data: bytes, columns: Sequence[Floats | Texts], layout: Layout) -> bool:
    """pandas pads short rows and lets quotes run on without a word, so look for the signs."""
    rows, width = len(columns[0]), len(columns)
    letters = np.frombuffer(data, np.uint8)
    if b'"' in data and np.count_nonzero(letters == ord("\n")) != rows:
        return False
    if columns[0].dtype == object:
        starts = (sign.encode() for sign in COMMENT_SIGNS)
        if any(mark[:1] in data and (b"\n" + mark in b"\n" + data) for mark in starts):
            return False
    if layout.header and layout.profile.valued and columns[0].dtype == object:
        # A repeated header puts its names into the columns of numbers and dates.
        pairs = zip(columns, layout.header, layout.profile.letters, strict=False)
        named = [(name, column) for column, name, letter in pairs if letter != WORD and name]
        if all(column.dtype == object for _, column in named):
            lowered = data.decode().casefold()
            if all(name.casefold() in lowered for name, _ in named):
                return False
    gaps = np.flatnonzero(pd.isna(columns[-1]))
    if not len(gaps):
        return True
    if layout.separator == SPACES:
        return b'"' not in data and len(data.split()) == rows * width
    for column in columns:
        gaps = gaps[pd.isna(column[gaps])]
    if len(gaps):
        return False
    separators = np.flatnonzero(letters == ord(layout.separator or NO_SEPARATOR))
    quotes_before = np.searchsorted(np.flatnonzero(letters == ord('"')), separators)
    return int(np.count_nonzero(quotes_before % 2 == 0)) == rows * (width - 1)
