"""Split text into rows of cells, and classify the cells of a row."""

import csv
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from core.data.cells.forms import CellFormat, form_of
from core.data.cells.marks import COMMENT_SIGNS, is_missing_number, trimmed
from core.data.cells.shapes import NARROW
from core.data.reading.options import ONE_COLUMN, SPACES, WIDE_SPACES
from core.data.written import as_text
from core.errors import ReadError

# Cells are strings, except for numbers and dates from a workbook.
Row = Sequence[object]

# Cell type codes. MARK is a missing-value marker such as NA. A row's types are a string of these.
NUMBER, DATE, WORD, MARK, EMPTY = "NDWM_"
VALUES = NUMBER + DATE
_CELL_TYPES = {CellFormat.WORD: WORD, CellFormat.DATE: DATE, CellFormat.TIME: DATE}

# The ASCII unit separator, passed as the delimiter for single-column files.
NO_SEPARATOR = "\x1f"
_QUOTED = r'"(?:[^"]|"")*"(?=\s|$)'
TOKENS = {
    SPACES: re.compile(rf"{_QUOTED}|[^ \t]+"),
    WIDE_SPACES: re.compile(rf"{_QUOTED}|[^ \t]+(?: [^ \t]+)*"),
}
_QUOTED_SIGNS = tuple('"' + sign for sign in COMMENT_SIGNS)
_DIGITS_AS_NINES = NARROW | str.maketrans("012345678０１２３４５６７８", "9" * 18)


class LiteralRow(list[Any]):
    """A row that is never a comment, because its first cell is quoted or it is from a sheet."""


def split_rows(text: str, separator: str) -> list[list[str]]:
    """Return one row per line, including blank ones. Quoted cells may span lines."""
    lines = text.removesuffix("\n").split("\n")
    if separator in TOKENS:
        tokens = TOKENS[separator].findall
        if '"' not in text:
            return [tokens(line) for line in lines]
        return [[unquoted(token) for token in tokens(line)] for line in lines]
    delimiter = NO_SEPARATOR if separator == ONE_COLUMN else separator
    if '"' not in text:
        return [line.split(delimiter) for line in lines]
    rows: list[list[str]] = []
    start = 0
    while start < len(lines):
        rest = (lines[index] + "\n" for index in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
        done = 0
        try:
            for row in reader:
                spanned = lines[start + done : start + reader.line_num]
                if (len(spanned) > 1 or delimiter in row) and _are_rows(spanned, rows, delimiter):
                    rows.append(_split_bare(spanned[0], delimiter))
                    break
                is_literal = lines[start + done].startswith(_QUOTED_SIGNS)
                rows.append(LiteralRow(row) if is_literal else row)
                done = reader.line_num
        except csv.Error:
            # An unclosed quote must not consume the following rows.
            rows.append(_split_loosely(lines[start + done], delimiter))
        start += done + 1
    return rows


def _are_rows(lines: Sequence[str], above: Sequence[Row], delimiter: str) -> bool:
    """Return whether each line is a complete row, so the quotes are ditto or inch marks."""
    if len(lines) == 1:
        cells = lines[0].split(delimiter)
        return bool(above) and len(cells) == len(above[-1]) and cells.count('"') > 1
    row_types = [cell_types(_split_loosely(line, delimiter)) for line in lines if line.strip()]
    whole = [types for types in row_types if len(types) == len(row_types[0]) > 1]
    if 3 * len(whole) <= 2 * len(row_types):
        return False
    # Multi-line text may have as many delimiters by chance, but not values in the same columns.
    values = [column.count(NUMBER) + column.count(DATE) for column in zip(*whole, strict=True)]
    return 3 * max(values) >= 2 * len(whole) or all('"' in ln.split(delimiter) for ln in lines)


def _split_bare(line: str, delimiter: str) -> list[str]:
    return [unquoted(cell) for cell in line.split(delimiter)]


def _split_loosely(line: str, delimiter: str) -> list[str]:
    if line.count('"') % 2:
        return _split_bare(line, delimiter)
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error as error:
        raise ReadError(
            f"A cell is longer than the limit of {csv.field_size_limit():,} characters."
        ) from error


def unquoted(token: str) -> str:
    is_quoted = len(token) > 1 and token[0] == token[-1] == '"'
    return token[1:-1].replace('""', '"') if is_quoted else token


def unwrapped(text: str) -> str:
    """Remove the quotes around each whole line."""
    return "\n".join(map(unquoted, text.split("\n")))


def texts_of(row: Row) -> list[str]:
    return [trimmed(as_text(cell)) for cell in row]


def cell_types(row: Row) -> str:
    """Return one type code per cell: "WNN_" for Oslo, 12, 3.5 and an empty cell."""
    texts = [cell if type(cell) is str else as_text(cell) for cell in row]
    shapes = "\0".join(texts).translate(_DIGITS_AS_NINES).split("\0")
    if len(shapes) != len(texts):
        shapes = [text.translate(_DIGITS_AS_NINES) for text in texts]
    return "".join(map(_cell_type, shapes))


@lru_cache(maxsize=4096)
def _cell_type(shape: str) -> str:
    if not (shape := trimmed(shape)):
        return EMPTY
    form = form_of(shape)
    if form.seen is None:
        return MARK
    # Without context, "5 kg" or "2019 est" could be a column name.
    return WORD if form.is_annotated else _CELL_TYPES.get(form.seen, NUMBER)


def is_repeat_of(header: Sequence[str], row: Row) -> bool:
    return [*map(str.casefold, texts_of(row))] == [*map(str.casefold, header)]


def value_count(types: str) -> int:
    return types.count(NUMBER) + types.count(DATE)


def filled_count(types: str) -> int:
    return len(types) - types.count(EMPTY)


def is_blank(row: Row) -> bool:
    return not any(trimmed(as_text(cell)) for cell in row)


def is_ruled_line(row: Row) -> bool:
    return all(len(text) > 2 and not text.strip("-=_+|: ") for text in texts_of(row) if text)


def is_comment(row: Row, width: int | None = None) -> bool:
    """Return whether a row is a comment. Data can also start with "#1", "#N/A" or "#FF0000"."""
    first = as_text(row[0]).lstrip() if row and not isinstance(row, LiteralRow) else ""
    if not first.startswith(COMMENT_SIGNS) or (first != "//" and is_missing_number(first)):
        return False
    if width is None or len(row) != width:
        return True
    return first[1:2] in ("", " ", "#", "/") and is_blank(row[1:])
