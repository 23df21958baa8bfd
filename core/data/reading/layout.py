"""The layout of a table in its file, inferred from the first rows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from core.data import limits
from core.data.cells.marks import unguarded
from core.data.reading.captions import is_caption
from core.data.reading.header import HeadSample, TableStart
from core.data.reading.options import ReadOptions
from core.data.reading.profile import Profile
from core.data.reading.rows import (
    EMPTY,
    TOKENS,
    WORD,
    Row,
    cell_types,
    filled_count,
    is_blank,
    is_comment,
    is_ruled_line,
    texts_of,
)
from core.data.table import distinct_names
from core.errors import ReadError
from core.wording import count

_SAMPLE_ROWS = 150
_REFERENCE_ROWS = 10


@dataclass(frozen=True)
class Layout:
    """Everything needed to split any block of the file into columns."""

    # None for a workbook.
    separator: str | None
    names: tuple[str, ...]
    # The header as written; empty when there is none.
    header: tuple[str, ...]
    is_named: tuple[bool, ...]
    profile: Profile
    top: TableStart
    titles: tuple[str, ...]
    # Whether the header lacks a name for the first column, as R writes it.
    has_row_names: bool
    # Whether each whole line is quoted.
    is_wrapped: bool = False
    # The start and end of each column in a fixed-width file.
    spans: tuple[tuple[int, int], ...] = ()
    # Whether text is quoted and numbers are not, as with `csv.QUOTE_NONNUMERIC` and R.
    quotes_text: bool = False
    # The first data rows, for comparison in a later block that has few data rows of its own.
    reference_rows: tuple[Row, ...] = ()

    @property
    def first_row(self) -> int:
        """The header row or, without one, the first data row. Rows above it are skipped."""
        return self.top.data if self.top.header is None else self.top.header

    @property
    def is_clearly_a_table(self) -> bool:
        """Whether there are several delimited columns, all named, and some hold values."""
        profile = self.profile
        is_named = cell_types(self.header) == WORD * profile.width
        return is_named and profile.width > 1 and profile.value_columns > 0 and not profile.spaced


def layout_of_rows(rows: Sequence[Row], options: ReadOptions) -> Layout:
    return layout_of(sample_of(rows, options, spaced=False), options, None)


def sample_of(rows: Sequence[Row], options: ReadOptions, *, spaced: bool) -> HeadSample:
    skipped = options.skip_rows or 0
    kept = list(rows[:skipped])
    row_types = [""] * len(kept)
    plain = []
    for row in rows[skipped:]:
        if len(row) > 2 * limits.MAX_COLUMNS:
            # Truncate: this is over the column limit, unless the separator is wrong.
            row = row[: 2 * limits.MAX_COLUMNS]
        kept.append(row)
        row_types.append(cell_types(row))
        if filled_count(row_types[-1]) and not is_comment(row):
            plain.append(row_types[-1])
            if len(plain) >= _SAMPLE_ROWS:
                break
    # If every row starts with "#", it is a label rather than a comment.
    usual = plain if len(plain) > 1 or spaced else row_types
    return HeadSample(kept, row_types, Profile.of(usual, spaced=spaced))


def layout_of(sample: HeadSample, options: ReadOptions, separator: str | None) -> Layout:
    top = sample.find_top(is_pinned=options.skip_rows is not None)
    first = top.data if top.header is None else top.header
    if first >= len(sample.rows):
        below = f" below row {options.skip_rows:,}" if options.skip_rows else ""
        raise ReadError(f"There is no data{below}.")
    if options.header is not None:
        same = options.header == (top.header is not None)
        forced = TableStart(first, first + 1) if options.header else TableStart(None, first)
        top = replace(top, is_doubtful=False) if same else forced
    names = [] if top.header is None else sample.names(top.header)
    if top.header is not None and separator not in TOKENS:
        names = _with_groups(names, sample, top.header)
        if top.data > top.header + 1 and sample.is_index_name(top.data - 1):
            names[0] = texts_of(sample.rows[top.data - 1])[0]
    if separator is not None:
        names = [unguarded(name) for name in names]
    while len(names) > sample.profile.width and not names[-1]:
        names.pop()
    width = max(sample.profile.width, len(names))
    if not names and not sample.profile.spaced and sample.data:
        # Without a header, use the upper quartile of the row lengths as the width.
        lengths = sorted(len(sample.row_types[index].rstrip(EMPTY)) for index in sample.data)
        width = max(width, lengths[len(lengths) * 3 // 4])
    if width > limits.MAX_COLUMNS:
        raise ReadError(
            f"The table has more than the limit of {count(limits.MAX_COLUMNS, 'column')}."
        )
    names += [""] * (width - len(names))
    data_rows = [index for index in sample.data if index >= top.data]
    return Layout(
        separator,
        tuple(distinct_names(names)),
        () if top.header is None else tuple(texts_of(sample.rows[top.header])),
        tuple(map(bool, names)),
        replace(sample.profile, types=sample.profile.types.ljust(width, WORD)),
        top,
        titles=captions(sample.rows[:first]),
        has_row_names=top.header is not None and len(sample.names(first)) > len(sample.rows[first]),
        reference_rows=tuple(tuple(sample.rows[index]) for index in data_rows[:_REFERENCE_ROWS]),
    )


def captions(rows: Sequence[Row]) -> tuple[str, ...]:
    """Return the text of each skipped row, for quoting in a note."""
    kept = (row for row in rows if not is_ruled_line(row))
    return tuple(" ".join(" ".join(texts_of(row)).split()) for row in kept if not is_blank(row))


def _with_groups(names: list[str], sample: HeadSample, header: int) -> list[str]:
    """Complete empty and duplicate names from a row of group names just above the header."""
    above = cell_types(sample.rows[header - 1]) if header else ""
    if filled_count(above) < 2 or len(above) != len(names):
        return names
    groups = texts_of(sample.rows[header - 1])
    if is_caption(groups[0]) or is_comment(groups):
        return names
    completed, group, repeats = [], "", Counter(names)
    for name, own in zip(names, groups, strict=True):
        group = own or group
        is_repeated = name and repeats[name] > 1
        completed.append(f"{group} {name}" if is_repeated else name or own)
    return completed
