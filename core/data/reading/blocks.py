"""Parse one block of a file into columns, given the layout and column conventions.

Rectangular blocks of plain numbers use the C parser of pandas. Other columns, and blocks with
irregular rows, are parsed cell by cell. Both paths give the same table.
"""

import io
import re
import threading
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats, Indices, Mask, Texts
from core.data.cells.batch import Batch, is_coded
from core.data.cells.conventions import Convention
from core.data.cells.forms import CellFormat
from core.data.cells.marks import COMMENT_SIGNS
from core.data.cells.tally import WORDS_KEPT, Tally
from core.data.reading.aligned import AlignedRows, align_rows, mark_footnotes, other_table_start
from core.data.reading.captions import is_footnote, numbers_columns
from core.data.reading.layout import Layout
from core.data.reading.options import SPACES, WIDE_SPACES
from core.data.reading.rows import NO_SEPARATOR, WORD, LiteralRow, Row, split_rows, unwrapped
from core.data.reading.segments import Segments, segments_of
from core.data.table import Column, Kind, Reason, RowUse, Table, is_not_data
from core.data.written import QUOTED_NA
from core.lazy import pd

_USUAL_MARKS = ["", *"?.-*:", "NA", "N/A", "n/a", "NaN", "nan", "null", "NULL", "#N/A", "--", "***"]
_SAMPLE_CELLS = 2 * WORDS_KEPT
# Cell-by-cell parsing holds the GIL, so a second thread would only double the memory.
_CELL_BY_CELL = threading.Lock()


@dataclass(frozen=True, eq=False)
class ColumnSlices:
    """Rows of a format that stores columns. A missing cell is NaN among floats, and else ""."""

    columns: Sequence[Floats | Texts]

    def __len__(self) -> int:
        return len(self.columns[0])

    def rows(self) -> list[Row]:
        cells = (np.where(each == each, each.astype(object), "") for each in self.columns)
        return list(map(LiteralRow, zip(*cells, strict=True)))


@dataclass(frozen=True)
class Block:
    """A chunk of complete rows: newline-separated text, the rows of a sheet, or columns."""

    content: str | Sequence[Row] | ColumnSlices
    is_first: bool = False
    is_last: bool = False
    # Where the text starts: a `file.tell()` position and a character offset from it.
    start: tuple[int, int] = (0, 0)
    # The index of the block in the file.
    number: int = 0


@dataclass(frozen=True)
class Plan:
    """Everything needed to parse any block. It can be pickled for another process."""

    layout: Layout
    conventions: tuple[Convention, ...] = ()
    missing: tuple[str, ...] = ()
    skip_footer: int | None = None
    # Whether to exclude possible summaries and second tables. None means ask the user.
    excludes_doubtful: bool | None = None
    # `careful` columns bypass the pandas parser. `whole` columns had only integers in the first
    # block.
    careful: frozenset[int] = frozenset()
    whole: frozenset[int] = frozenset()
    # The numeric columns used to detect summary rows.
    summed: tuple[int, ...] = ()
    # Results of an earlier pass: the block where a second table starts, and each block's summary
    # rows.
    other_table: tuple[int, Reason] | None = None
    summaries: Mapping[int, Mapping[int, Reason]] = field(default_factory=dict)

    def answered(self, reason: Reason) -> Reason:
        """Apply the user's `excludes_doubtful` answer to a doubtful `reason`."""
        if self.excludes_doubtful is None or reason < Reason.POSSIBLE_SUMMARY:
            return reason
        sure = Reason.OTHER_TABLE if reason is Reason.POSSIBLE_TABLE else Reason.REQUESTED
        return sure if self.excludes_doubtful else Reason.NONE


@dataclass(frozen=True, eq=False)
class SplitBlock:
    """A block split into columns. `aligned` has the row findings only, not the rows."""

    cells: Sequence[Batch | Floats]
    length: int
    aligned: AlignedRows = field(default_factory=AlignedRows)
    # Where a second table starts: its row index in the block, and whether that is certain.
    other_table: tuple[int, Reason] | None = None


@dataclass(frozen=True, eq=False)
class Evidence:
    """What one block contributes to the decisions about the whole file."""

    number: int
    length: int
    tallies: list[Tally]
    aligned: AlignedRows
    other_table: tuple[int, Reason] | None
    segments: Segments | None


@dataclass(frozen=True, eq=False)
class Parsed:
    table: Table
    evidence: Evidence


def parse_block(block: Block, plan: Plan) -> Parsed:
    r"""Parse one block, independently of the others.

    Parameters
    ----------
    block : Block
        Complete lines of the file.
    plan : Plan
        The `plan` of a `Scan` of that file.

    Returns
    -------
    Parsed
        The block's `table`, and its `evidence` for `Scan.count`.

    Examples
    --------
    >>> from core.data.reading import ReadOptions
    >>> from core.data.reading.scan import Scan
    >>> from core.data.reading.sources import text_source
    >>> scan = Scan(text_source("x,y\n1,2\n3,5\n", ReadOptions()), ReadOptions())
    >>> parse_block(Block("4,7\n6,9\n"), scan.plan).table["y"].values.tolist()
    [7.0, 9.0]
    """
    if _may_be_rectangular(block, plan) and (
        cells := _split_with_pandas(block_text(block, plan.layout), plan)
    ):
        return parsed(block, plan, SplitBlock(cells, len(cells[0])))
    if isinstance(block.content, ColumnSlices) and not (block.is_last and plan.skip_footer):
        cells = [Batch(column, plan.missing) for column in block.content.columns]
        # A row without values may be blank, and blank rows are dropped.
        if not _without_values(cells).any():
            return parsed(block, plan, SplitBlock(cells, len(cells[0])))
    with _CELL_BY_CELL:
        return parsed(block, plan, split_by_cell(block, plan))


def _may_be_rectangular(block: Block, plan: Plan) -> bool:
    """Return whether the block can try the pandas parser: it has no header or footer."""
    if block.is_first or not isinstance(block.content, str):
        return False
    if plan.other_table is not None and block.number >= plan.other_table[0]:
        return False
    if not block.is_last:
        return True
    text = block.content.rstrip("\n")
    last = block_rows(Block(text.rpartition("\n")[2]), plan.layout).rows
    ends_with_data = last and is_footnote(last[0], plan.layout.profile, is_apart=False) is False
    return bool(ends_with_data and not plan.skip_footer and "\n\n" not in text)


def parsed(
    block: Block, plan: Plan, split: SplitBlock, tallies: list[Tally] | None = None
) -> Parsed:
    columns = [
        convention.column(name, *each.convert(convention))
        if isinstance(each, Batch)
        else convention.column(name, each)
        for name, each, convention in zip(
            plan.layout.names, split.cells, plan.conventions, strict=True
        )
    ]
    is_whole = block.is_first and block.is_last
    segments = segments_of(
        columns, plan.summed, _ignored(split), split.aligned.gaps, is_whole=is_whole
    )
    tallies = tallies or tallies_of(split, plan, is_careful=block.is_first)
    reasons = reason_array(
        {**plan.summaries.get(block.number, {}), **split.aligned.reasons}, split.length
    )
    evidence = Evidence(
        block.number, split.length, tallies, split.aligned, split.other_table, segments
    )
    return Parsed(with_reasons(columns, reasons), evidence)


def reason_array(reasons: Mapping[int, Reason], length: int) -> NDArray[np.uint8] | None:
    if not reasons:
        return None
    found = np.zeros(length, np.uint8)
    found[list(reasons)] = list(reasons.values())
    return found


def with_reasons(columns: Sequence[Column], reasons: NDArray[np.uint8] | None) -> Table:
    """Build a table with the non-data rows marked as excluded."""
    if reasons is None or not (excluded := is_not_data(reasons)).any():
        return Table(tuple(columns), None, reasons)
    return Table(tuple(columns), excluded * np.uint8(RowUse.EXCLUDED), reasons)


def block_text(block: Block, layout: Layout) -> str:
    text = unwrapped(str(block.content)) if layout.is_wrapped else str(block.content)
    if layout.quotes_text and '"NA"' in text:
        edge = re.escape(f"{layout.separator} \t\n")
        return re.sub(f'"NA"(?<![^{edge}]"NA")(?![^{edge}])', QUOTED_NA, text)
    return text


def block_rows(block: Block, layout: Layout) -> AlignedRows:
    """Return the non-blank rows of `block` below the header."""
    rows, lines = block.content, []
    if isinstance(rows, str):
        text = block_text(block, layout)
        rows = split_rows(text, layout.separator or "")
        lines = text.split("\n") if layout.spans else []
    elif isinstance(rows, ColumnSlices):
        rows = rows.rows()
    start = layout.first_row + (layout.top.header is not None) if block.is_first else 0
    return align_rows(rows, lines, layout, start)


def split_by_cell(block: Block, plan: Plan) -> SplitBlock:
    layout = plan.layout
    aligned, width = block_rows(block, layout), len(layout.names)
    length, other_table = len(aligned.rows), None
    grid = np.fromiter(chain.from_iterable(aligned.rows), object, length * width).reshape(-1, width)
    is_text = layout.separator is not None
    cells = [Batch(grid[:, position], plan.missing, guarded=is_text) for position in range(width)]
    for row, position in enumerate(aligned.source_rows if block.is_first else ()):
        if position >= layout.top.data and not numbers_columns(aligned.rows[row], layout.profile):
            break
        aligned.reasons.setdefault(row, Reason.UNITS)
    if plan.other_table and block.number > plan.other_table[0]:
        _mark_from(0, plan.answered(plan.other_table[1]), aligned)
    elif plan.skip_footer is None:
        valued = [
            c for c, cell_type in zip(cells, layout.profile.types, strict=True) if cell_type != WORD
        ]
        if found := other_table_start(
            aligned,
            layout,
            np.flatnonzero(_without_values(valued)).tolist(),
            is_first=block.is_first,
        ):
            start, reason = found
            # If the second table is much larger, it may be the one that the user wants, so ask.
            reason = Reason.POSSIBLE_TABLE if block.is_first and length > 3 * start else reason
            other_table = aligned.source_rows[start], reason
            _mark_from(start, plan.answered(reason), aligned)
        if block.is_last:
            mark_footnotes(aligned, layout)
    elif block.is_last:
        _mark_from(max(0, length - plan.skip_footer), Reason.REQUESTED, aligned)
    aligned.rows, aligned.source_rows = [], []
    return SplitBlock(cells, length, aligned, other_table)


def _mark_from(start: int, reason: Reason, aligned: AlignedRows) -> None:
    for row in range(start, len(aligned.rows)) if reason else ():
        if reason is not Reason.POSSIBLE_TABLE or row not in aligned.reasons:
            aligned.reasons[row] = reason


def _ignored(split: SplitBlock) -> Mask | None:
    reasons = reason_array(split.aligned.reasons, split.length)
    return None if reasons is None else reasons > 0


def tallies_of(split: SplitBlock, plan: Plan, *, is_careful: bool) -> list[Tally]:
    """Tally each column: exactly if it is `careful`, else enough to detect a wrong convention."""
    ignored = _ignored(split)
    is_rough = [
        not is_careful
        and ignored is None
        and position not in plan.careful
        and convention.kind is Kind.TEXT
        for position, convention in enumerate(plan.conventions)
    ] or [False] * len(split.cells)
    valueless = valueless_rows(
        [each for each, rough in zip(split.cells, is_rough, strict=True) if not rough]
    )
    return [
        _tally_of_plain(len(cells) - np.count_nonzero(np.isnan(cells)))
        if not isinstance(cells, Batch)
        else cells.rough_tally(_SAMPLE_CELLS)
        if rough
        else cells.tally(ignored, valueless)
        for cells, rough in zip(split.cells, is_rough, strict=True)
    ]


@lru_cache(maxsize=256)
def _tally_of_plain(numbers: int) -> Tally:
    """Cached, because the thousands of columns of a wide block have the same few counts."""
    return Tally(Counter({CellFormat.NUMBER: int(numbers)}))


def valueless_rows(columns: Sequence[Batch | Floats]) -> Mask | None:
    """Return a mask of rows with no numbers or dates, or None unless they are a minority.

    No fit can use these rows, so their words are ignored when inferring column types.
    """
    valueless = _without_values(columns)
    return (
        valueless
        if len(columns) > 1 and 0 < 2 * np.count_nonzero(valueless) < len(valueless)
        else None
    )


def _without_values(columns: Sequence[Batch | Floats]) -> Mask:
    lacks = np.full(len(columns[0]) if columns else 0, True)
    for cells in sorted(columns, key=lambda each: isinstance(each, Batch)):
        lacks &= ~cells.has_value if isinstance(cells, Batch) else np.isnan(cells)
        if not lacks.any():
            break
    return lacks


def _split_with_pandas(text: str, plan: Plan) -> list[Batch | Floats] | None:
    """Split with `pandas.read_csv`. Return None unless all rows are full-width data rows."""
    layout = plan.layout
    if layout.separator == WIDE_SPACES or "\0" in text or not (layout.separator or "").isascii():
        return None
    numeric = [
        position
        for position, convention in enumerate(plan.conventions)
        if convention.kind is Kind.NUMBER
    ]
    decimals = Counter(plan.conventions[position].decimal for position in numeric)
    decimal = "," if decimals[","] > decimals["."] else "."
    plain = {p for p in numeric if plan.conventions[p].decimal == decimal} - plan.careful
    plain -= {p for p in plain if plan.conventions[p].dash_is_zero}
    width = len(layout.names)
    marks: dict[Any, list[str]] = {p: _USUAL_MARKS if p in plain else [""] for p in range(width)}
    data = text.encode(errors="replace")
    try:
        frame = pd.read_csv(
            io.BytesIO(data),
            sep=r"\s+" if layout.separator == SPACES else layout.separator or NO_SEPARATOR,
            header=None,
            decimal=decimal,
            dtype={position: object for position in range(width) if position not in plain} or None,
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
    kinds = [dtype.kind for dtype in frame.dtypes.tolist()]
    columns = _columns(frame, kinds)
    # Text in every numeric column may be the header of a second table.
    has_words = all(columns[position].dtype == object for position in plain or numeric)
    if (has_words and (plain or b"\n\n" in data)) or not _is_rectangular(data, columns, layout):
        return None
    floats = (position for position in plan.whole & plain if kinds[position] == "f")
    if doubtful := {position for position in floats if _may_be_grouped(columns[position])}:
        return _split_with_pandas(text, replace(plan, careful=plan.careful | doubtful))
    return [_cells(column, plan.missing) for column in columns]


def _columns(frame: "pd.DataFrame", kinds: Sequence[str]) -> list[NDArray[Any]]:
    """Return the frame's columns. In a wide block, one copy is faster than a Series for each."""
    if len(kinds) > len(frame) and set(kinds) <= set("iuf"):
        return list(np.ascontiguousarray(frame.to_numpy(np.float64).T))
    return [
        series.to_numpy(np.float64 if kind in "iuf" else object)
        for (_, series), kind in zip(frame.items(), kinds, strict=True)
    ]


def _may_be_grouped(values: Floats) -> bool:
    """Return whether all non-integers have three decimals, so 1.050 may mean 1050."""
    fractions = values[(values != np.rint(values)) & ~np.isnan(values)]
    return len(fractions) > 0 and bool(
        (np.abs(fractions) >= 1).all() and (np.round(fractions, 3) == fractions).all()
    )


def _cells(column: Floats | Texts, missing: Sequence[str]) -> Batch | Floats:
    if column.dtype == object:
        return Batch(column.astype(object, copy=False), missing, guarded=True)
    values = column.astype(np.float64, copy=False)
    return np.where(is_coded(values, missing), np.nan, values) if missing else values


def _is_rectangular(data: bytes, columns: Sequence[Floats | Texts], layout: Layout) -> bool:
    """Return whether every row was full width.

    pandas silently pads short rows and joins lines after a stray quote, so check for both.
    """
    rows, width = len(columns[0]), len(columns)
    raw = np.frombuffer(data, np.uint8)
    if b'"' in data and not _has_row_count(raw, rows, layout):
        return False
    if columns[0].dtype == object:
        starts = (sign.encode() for sign in COMMENT_SIGNS)
        if any(mark[:1] in data and (b"\n" + mark in b"\n" + data) for mark in starts):
            return False
    if layout.header and layout.profile.value_columns and columns[0].dtype == object:
        # A repeated header puts column names into the numeric and date columns.
        pairs = zip(columns, layout.header, layout.profile.types, strict=False)
        named = [(name, column) for column, name, cell_type in pairs if cell_type != WORD and name]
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
    separators = np.flatnonzero(raw == ord(layout.separator or NO_SEPARATOR))
    return int(np.count_nonzero(~_is_quoted(raw, separators))) == rows * (width - 1)


def _has_row_count(raw: NDArray[np.uint8], rows: int, layout: Layout) -> bool:
    """Return whether `split_rows` finds as many rows. Only lines that quotes join are split."""
    ends = np.flatnonzero(raw == ord("\n"))
    if len(ends) == rows:
        return True
    continues = _is_quoted(raw, ends)
    if np.count_nonzero(~continues) != rows:
        return False
    is_joined = continues | np.roll(continues, 1)
    joined = raw[: ends[-1] + 1][np.repeat(is_joined, np.diff(ends, prepend=-1))]
    found = split_rows(joined.tobytes().decode(), layout.separator or "")
    return len(found) == np.count_nonzero(is_joined & ~continues)


def _is_quoted(raw: NDArray[np.uint8], positions: Indices) -> Mask:
    return np.asarray(np.searchsorted(np.flatnonzero(raw == ord('"')), positions) % 2 == 1)
