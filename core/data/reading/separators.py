"""Detect the separator of a text file by scoring each candidate."""

import re
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from core.data.cells.shapes import LONGEST_VALUE
from core.data.reading.header import HeadSample
from core.data.reading.layout import Layout, layout_of, sample_of
from core.data.reading.options import ONE_COLUMN, SEPARATORS, SPACES, WIDE_SPACES, ReadOptions
from core.data.reading.rows import (
    DATE,
    EMPTY,
    TOKENS,
    WORD,
    cell_types,
    filled_count,
    is_blank,
    split_rows,
    texts_of,
    unquoted,
    unwrapped,
    value_count,
)
from core.errors import ReadError
from core.wording import count, quoted

_SEPARATOR_LINE = re.compile(r'"?sep=(\\t|[^"\n])"?[,;\t ]*\n', re.IGNORECASE)
_QUOTED = re.compile(r'"[^"]*"')
_LINES_COMPARED = 20
_OTHER_SEPARATORS = re.compile(r"\s*[;|\t]\s*|,\s+|\s+")


def layout_of_text(head: str, options: ReadOptions) -> Layout:
    layout = _layout_as_written(head, options)
    if len(layout.names) > 1 or options.separator == ONE_COLUMN:
        return layout
    return _wrapped_layout(head, options) or layout


def _wrapped_layout(head: str, options: ReadOptions) -> Layout | None:
    """Return the layout of a file with each line quoted, or None.

    A spreadsheet saves a CSV file this way after opening it with the wrong separator.
    """
    lines = [line for line in head.split("\n") if line]
    if not all(unquoted(line) != line for line in lines) or ", " in lines[0]:
        return None
    with suppress(ReadError):
        inner = _layout_as_written(unwrapped(head), options)
        splits = inner.separator != options.decimal and all(
            str(inner.separator) in line for line in lines
        )
        if inner.is_clearly_a_table and splits:
            return replace(inner, is_wrapped=True)
    return None


def _layout_as_written(head: str, options: ReadOptions) -> Layout:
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
    best: tuple[float, str, HeadSample] | None = None
    for separator in candidates:
        sample = sample_of(split_rows(head, separator), options, spaced=separator in TOKENS)
        score, most = _score(sample, separator)
        # Prefer single spaces unless wide spaces change the table itself, not just a title.
        if best and separator == WIDE_SPACES and _table_rows(sample) == _table_rows(best[2]):
            continue
        if best is None or score > best[0]:
            best = score, separator, sample
        if score >= most:
            break
    assert best is not None
    _, separator, sample = best
    layout = layout_of(sample, options, separator)
    layout = replace(layout, quotes_text=_quotes_text(head, layout))
    if separator in TOKENS:
        return replace(layout, spans=_spans(head.split("\n"), sample, layout))
    if separator == "," and options.separator is None and options.header is None:
        _refuse_split_numbers(head, sample, layout)
    return layout


def _quotes_text(head: str, layout: Layout) -> bool:
    if '"' not in head:
        return False
    lines = _QUOTED.sub("", head).split("\n")[layout.first_row :][:_LINES_COMPARED]
    bare = "".join(map(cell_types, split_rows("\n".join(lines), layout.separator or "")))
    # R does not quote TRUE and FALSE.
    words = bare.count(WORD) - sum(line.count("TRUE") + line.count("FALSE") for line in lines)
    return words <= 0 < value_count(bare) and WORD in layout.profile.types


def _table_rows(sample: HeadSample) -> list[list[str]]:
    top = sample.find_top()
    first = top.data if top.header is None else top.header
    names = [] if top.header is None else sample.names(top.header)
    return [names, *(texts_of(row) for row in sample.rows[first + bool(names) :])]


def _score(sample: HeadSample, separator: str) -> tuple[float, float]:
    """Score how regular the rows are. Also return the score that ends the search."""
    profile = sample.profile
    score = rows = 0.0
    data = set(sample.data)
    for index, (row, types) in enumerate(zip(sample.rows, sample.row_types, strict=True)):
        if not filled_count(types):
            continue
        rows += 1
        words = (str(cell) for cell, cell_type in zip(row, types, strict=True) if cell_type == WORD)
        is_even = len(types) == profile.width
        if separator == ONE_COLUMN:
            score += 1.1 if types == DATE else 1 if value_count(types) else 0.25
        elif len(types) == 1 or profile.width == 1:
            continue
        elif not value_count(types):
            score += is_even * (0.5 * bool(profile.value_columns) if profile.spaced else 0.7)
        elif any(_holds_values(word) for word in words):
            score += 0.4
        elif profile.spaced:
            score += 1 if is_even else 0.8 if index in data else 0.2
        else:
            score += 1 if is_even else 0.6 if len(types.rstrip(EMPTY)) <= profile.width else 0.4
    if profile.spaced and sample.data:
        # Free text can contain numbers ("Room 12"). Real data rows are consecutive.
        first = sample.data[len(sample.data) // 2]
        below = sum(bool(filled_count(types)) for types in sample.row_types[first:])
        if profile.value_columns < 2 and (len(data) < 2 or below > len(data)):
            score /= 10
    is_all_text = separator != ONE_COLUMN and score >= 0.6 * rows
    header = sample.find_top().header if score >= 0.5 and (sample.data or is_all_text) else None
    if header is not None and not (separator == ONE_COLUMN and "," in str(sample.rows[header][0])):
        score += 1.5
    return score, rows + 1


def _holds_values(word: str) -> bool:
    """Return whether a cell is really several values joined by another separator."""
    parts = _OTHER_SEPARATORS.split(word.strip()[:LONGEST_VALUE])
    if len(parts) < 2:
        return False
    values = value_count(cell_types(parts))
    return values >= 2 and 3 * values >= 2 * len(parts)


def _spans(lines: list[str], sample: HeadSample, layout: Layout) -> tuple[tuple[int, int], ...]:
    tokens = TOKENS[layout.separator or SPACES].finditer
    rows = [[token.span() for token in tokens(lines[index].expandtabs())] for index in sample.data]
    columns = list(zip(*(row for row in rows if len(row) == len(layout.names)), strict=True))
    spans = [(min(start for start, _ in each), max(end for _, end in each)) for each in columns]
    gaps = [after[0] - before[1] for before, after in pairwise(spans)]
    # With single spaces, numbers of equal length line up by chance.
    is_padded = any("  " in lines[index].expandtabs() for index in sample.data)
    return tuple(spans) if is_padded and all(gap > 0 for gap in gaps) else ()


def _refuse_split_numbers(head: str, sample: HeadSample, layout: Layout) -> None:
    """Raise ReadError if commas are both delimiter and decimal mark, as in "1,5,2"."""
    named = len(layout.header)
    if named < 2:
        return
    rows = [sample.rows[index] for index in sample.data if index >= layout.top.data]
    longer = [texts_of(row) for row in rows if not is_blank(row[named:])]
    if layout.has_row_names and (texts_of(rows[0])[0] in ("0", "1") or '\n"' in head):
        return
    if 4 * len(longer) > len(rows) and all(any(c[:1].isdigit() for c in row[1:]) for row in longer):
        example = quoted(",".join(longer[0])[:60])
        raise ReadError(
            f"The header names {count(named, 'column')}, but {example} has {len(longer[0])} "
            "cells. If its numbers hold commas, put them in quotes or separate the cells with "
            "semicolons. If not, choose commas as the separator."
        )
