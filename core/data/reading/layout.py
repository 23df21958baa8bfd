"""How a table lies in its file, decided from the first rows."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from core.data import limits
from core.data.cells.marks import unguarded
from core.data.cells.shapes import LONGEST_VALUE
from core.data.reading.captions import is_caption
from core.data.reading.header import Sample, Top
from core.data.reading.options import ONE_COLUMN, SEPARATORS, SPACES, WIDE_SPACES, ReadOptions
from core.data.reading.profile import Profile
from core.data.reading.rows import (
    DATE,
    EMPTY,
    TOKENS,
    WORD,
    Row,
    filled_count,
    is_blank,
    is_comment,
    is_ruled_line,
    outline,
    split_rows,
    texts_of,
    value_count,
)
from core.data.table import distinct_names
from core.errors import ReadError
from core.wording import count, quoted

_SAMPLE_ROWS = 150
_SEPARATOR_LINE = re.compile(r'"?sep=(\\t|[^"\n])"?[,;\t ]*\n', re.IGNORECASE)
_OTHER_SEPARATORS = re.compile(r"\s*[;|\t]\s*|,\s+|\s+")


@dataclass(frozen=True)
class Layout:
    """All that is needed to cut any block of the file into columns."""

    # None for a workbook.
    separator: str | None
    names: tuple[str, ...]
    # The header as written; empty when there is none.
    header: tuple[str, ...]
    is_named: tuple[bool, ...]
    profile: Profile
    top: Top
    skip_footer: int | None
    titles: tuple[str, ...]
    units: tuple[str, ...]
    # Whether the header lacks a name for the first column, as R writes it.
    has_row_names: bool
    # Where each column starts and ends on a line, if spaces line the columns up.
    spans: tuple[tuple[int, int], ...] = ()


def layout_of_text(head: str, options: ReadOptions) -> Layout:
    declared = _SEPARATOR_LINE.match(head)
    if declared:
        head = "\n" + head[declared.end() :]
    if options.separator is not None:
        if options.separator not in SEPARATORS and (
            len(options.separator) > 1 or options.separator in '"\r\n'
        ):
            raise ReadError(f"{quoted(options.separator)} cannot separate cells.")
        candidates = [options.separator]
    elif declared:
        candidates = [declared[1].replace(r"\t", "\t")]
    else:
        candidates = [each for each in SEPARATORS if each in head or each == SPACES]
    best: tuple[float, str, Sample] | None = None
    for separator in candidates:
        sample = _sample(split_rows(head, separator), options, spaced=separator in TOKENS)
        score, most = _score(sample, separator)
        # Wide spaces are for names with spaces, and never just for a neater title.
        if best and separator == WIDE_SPACES and _table_rows(sample) == _table_rows(best[2]):
            continue
        if best is None or score > best[0]:
            best = score, separator, sample
        if score >= most:
            break
    assert best is not None
    _, separator, sample = best
    layout = _layout(sample, options, separator)
    if separator in TOKENS:
        return replace(layout, spans=_spans(head.split("\n"), sample, layout))
    if separator == "," and options.separator is None and options.header is None:
        _refuse_split_numbers(head, sample, layout)
    return layout


def layout_of_rows(rows: Sequence[Row], options: ReadOptions) -> Layout:
    return _layout(_sample(rows, options, spaced=False), options, None)


def _sample(rows: Sequence[Row], options: ReadOptions, *, spaced: bool) -> Sample:
    skipped = options.skip_rows or 0
    kept = list(rows[:skipped])
    outlines = [""] * len(kept)
    plain = []
    for row in rows[skipped:]:
        if len(row) > 2 * limits.MAX_COLUMNS:
            # Too wide to be read, unless another separator is the right one.
            row = row[: 2 * limits.MAX_COLUMNS]
        kept.append(row)
        outlines.append(outline(row))
        if filled_count(outlines[-1]) and not is_comment(row):
            plain.append(outlines[-1])
            if len(plain) >= _SAMPLE_ROWS:
                break
    # Where every row starts with "#", that is a label and no comment.
    usual = plain if len(plain) > 1 or spaced else outlines
    return Sample(kept, outlines, Profile.of(usual, spaced=spaced))


def _table_rows(sample: Sample) -> list[list[str]]:
    top = sample.find_top()
    first = top.data if top.header is None else top.header
    names = [] if top.header is None else sample.names(top.header)
    return [names, *(texts_of(row) for row in sample.rows[first + bool(names) :])]


def _score(sample: Sample, separator: str) -> tuple[float, float]:
    """How well a separator cuts the sample into even rows of values, and a score beyond doubt."""
    profile = sample.profile
    score = rows = 0.0
    data = set(sample.data)
    for index, (row, letters) in enumerate(zip(sample.rows, sample.outlines, strict=True)):
        if not filled_count(letters):
            continue
        rows += 1
        words = (str(cell) for cell, letter in zip(row, letters, strict=True) if letter == WORD)
        is_even = len(letters) == profile.width
        if separator == ONE_COLUMN:
            score += 1.1 if letters == DATE else 1 if value_count(letters) else 0.25
        elif len(letters) == 1 or profile.width == 1:
            continue
        elif not value_count(letters):
            score += is_even * (0.5 * bool(profile.valued) if profile.spaced else 0.7)
        elif any(_holds_values(word) for word in words):
            score += 0.4
        elif profile.spaced:
            score += 1 if is_even else 0.8 if index in data else 0.2
        else:
            score += 1 if is_even else 0.6 if len(letters.rstrip(EMPTY)) <= profile.width else 0.4
    if profile.spaced and sample.data:
        # Some texts hold a number, as "Room 12" does. In a table, rows of data follow one another.
        first = sample.data[len(sample.data) // 2]
        below = sum(bool(filled_count(letters)) for letters in sample.outlines[first:])
        if profile.valued < 2 and (len(data) < 2 or below > len(data)):
            score /= 10
    is_all_text = separator != ONE_COLUMN and score >= 0.6 * rows
    header = sample.find_top().header if score >= 0.5 and (sample.data or is_all_text) else None
    if header is not None and not (separator == ONE_COLUMN and "," in str(sample.rows[header][0])):
        score += 1.5
    return score, rows + 1


def _holds_values(word: str) -> bool:
    """Whether a cell is really several cells with another separator."""
    parts = _OTHER_SEPARATORS.split(word.strip()[:LONGEST_VALUE])
    if len(parts) < 2:
        return False
    values = value_count(outline(parts))
    return values >= 2 and 3 * values >= 2 * len(parts)


def _layout(sample: Sample, options: ReadOptions, separator: str | None) -> Layout:
    top = sample.find_top(is_pinned=options.skip_rows is not None)
    first = top.data if top.header is None else top.header
    if first >= len(sample.rows):
        below = f" below row {options.skip_rows:,}" if options.skip_rows else ""
        raise ReadError(f"There is no data{below}.")
    if options.header is not None:
        same = options.header == (top.header is not None)
        forced = Top(first, first + 1) if options.header else Top(None, first)
        top = replace(top, is_doubtful=False) if same else forced
    names = [] if top.header is None else sample.names(top.header)
    if top.header is not None and separator not in TOKENS:
        names = _with_groups(names, sample, top.header)
    if separator is not None:
        names = [unguarded(name) for name in names]
    while len(names) > sample.profile.width and not names[-1]:
        names.pop()
    width = max(sample.profile.width, len(names))
    if not names and not sample.profile.spaced and sample.data:
        # With no header to say otherwise, a length that many rows have is no slip.
        lengths = sorted(len(sample.outlines[index].rstrip(EMPTY)) for index in sample.data)
        width = max(width, lengths[len(lengths) * 3 // 4])
    if width > limits.MAX_COLUMNS:
        raise ReadError(
            f"The table has more than {count(limits.MAX_COLUMNS, 'column')}, the limit."
        )
    names += [""] * (width - len(names))
    return Layout(
        separator,
        tuple(distinct_names(names)),
        () if top.header is None else tuple(texts_of(sample.rows[top.header])),
        tuple(map(bool, names)),
        replace(sample.profile, letters=sample.profile.letters.ljust(width, WORD)),
        top,
        options.skip_footer,
        titles=captions(sample.rows[:first]),
        units=captions(sample.rows[first + 1 : top.data]),
        has_row_names=top.header is not None and len(sample.names(first)) > len(sample.rows[first]),
    )


def captions(rows: Sequence[Row]) -> tuple[str, ...]:
    """Skipped rows as a note would quote them."""
    kept = (row for row in rows if not is_ruled_line(row))
    return tuple(" ".join(" ".join(texts_of(row)).split()) for row in kept if not is_blank(row))


def _with_groups(names: list[str], sample: Sample, header: int) -> list[str]:
    """Complete empty and repeated names from a row of group names just above them."""
    above = outline(sample.rows[header - 1]) if header else ""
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


def _spans(lines: list[str], sample: Sample, layout: Layout) -> tuple[tuple[int, int], ...]:
    tokens = TOKENS[layout.separator or SPACES].finditer
    rows = [[token.span() for token in tokens(lines[index].expandtabs())] for index in sample.data]
    columns = list(zip(*(row for row in rows if len(row) == len(layout.names)), strict=True))
    spans = [(min(start for start, _ in each), max(end for _, end in each)) for each in columns]
    gaps = [after[0] - before[1] for before, after in pairwise(spans)]
    # Single spaces line up by chance when the numbers are equally long.
    is_padded = any("  " in lines[index].expandtabs() for index in sample.data)
    return tuple(spans) if is_padded and all(gap > 0 for gap in gaps) else ()


def _refuse_split_numbers(head: str, sample: Sample, layout: Layout) -> None:
    """With commas both between and inside numbers, "1,5,2" could be 1.5 and 2, or 1 and 5.2."""
    named = len(layout.header)
    if named < 2:
        return
    rows = [texts_of(sample.rows[index]) for index in sample.data if index >= layout.top.data]
    longer = [row for row in rows if any(row[named:])]
    if layout.has_row_names and (rows[0][0] in ("0", "1") or '\n"' in head):
        return
    if 4 * len(longer) > len(rows) and all(any(c[:1].isdigit() for c in row[1:]) for row in longer):
        example = quoted(",".join(longer[0])[:60])
        raise ReadError(
            f"The header names {count(named, 'column')}, but {example} has {len(longer[0])} "
            "cells. If its numbers hold commas, put them in quotes or separate the cells with "
            "semicolons. If not, choose commas as the separator."
        )
