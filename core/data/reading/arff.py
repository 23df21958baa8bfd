"""Weka's attribute-relation file format (ARFF), with dense or sparse rows.

SciPy's reader has no strings or sparse rows and liac-arff has no dates, so it is parsed here.
"""

import re
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from core.data import limits
from core.data.reading.encodings import choose_encoding, open_text
from core.data.reading.options import ReadOptions
from core.data.reading.row_blocks import check_shape, declared_source, in_blocks
from core.data.reading.rows import DATE, NUMBER, WORD, LiteralRow
from core.data.reading.sources import TASK, Source, read_line
from core.errors import ReadError
from core.progress import report
from core.wording import count, quoted

_SIGNATURE = re.compile(r"(?:\s|%[^\r\n]*+)*+@relation\s", re.IGNORECASE)
_MAX_PREAMBLE_BYTES = 1 << 20
_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
# Commas and whitespace are both delimiters. A comment runs to the end of the line.
_TOKEN = re.compile(rf"""{_QUOTED}|%.*|[{{}},]|[^\s{{}},%]+""")
_NEEDS_TOKENS = re.compile(r"""[\s'"{%]""")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_CELL_TYPES = {"numeric": NUMBER, "real": NUMBER, "integer": NUMBER, "string": WORD, "date": DATE}
# Java date pattern fields and their strptime equivalents.
_DATE_FIELDS = {
    "yyyy": "%Y", "yy": "%y", "y": "%Y", "MMMM": "%B", "MMM": "%b", "M": "%m", "d": "%d",
    "D": "%j", "EEEE": "%A", "E": "%a", "H": "%H", "h": "%I", "m": "%M", "s": "%S", "SSS": "%f",
    "a": "%p", "Z": "%z", "X": "%z",
}  # fmt: skip


@dataclass(frozen=True)
class _Attribute:
    name: str
    cell_type: str
    # The value of this attribute when a sparse row omits it.
    default: object
    date_format: str = ""

    def cell(self, token: str) -> object:
        """Convert a token. An invalid value stays text, so that the reader can report it."""
        if token == "?":
            return ""
        text = _unquoted(token)
        try:
            if self.cell_type == NUMBER:
                return float(text)
            if self.cell_type == DATE:
                timestamp = datetime.strptime(text, self.date_format)
                return (
                    timestamp.astimezone(UTC).replace(tzinfo=None)
                    if timestamp.tzinfo
                    else timestamp
                )
        except (ValueError, OverflowError, re.error):
            pass
        return text


def is_arff(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(_MAX_PREAMBLE_BYTES)
    is_wide = start.startswith((b"\xff\xfe", b"\xfe\xff"))
    # Only ASCII matters here. The encoding is chosen later.
    return bool(_SIGNATURE.match(start.decode("utf-16" if is_wide else "utf-8-sig", "replace")))


def arff_source(path: Path, options: ReadOptions) -> Source:
    limits.check_dataset_bytes(path.stat().st_size)
    encoding, is_assumed = choose_encoding(path, options.encoding)
    lines = partial(_lines, path, encoding, is_assumed)
    with closing(lines()) as rest:
        attributes = _header(path, rest)
        height = _count_rows(rest, attributes)

    def rows() -> Iterator[LiteralRow]:
        yield LiteralRow(names)
        with closing(lines()) as rest:
            _header(path, rest)
            for number, line in rest:
                try:
                    yield _row(line, attributes)
                except ValueError as error:
                    raise _damaged(path, number, str(error)) from error

    names = [attribute.name for attribute in attributes]
    types = "".join(attribute.cell_type for attribute in attributes)
    source = declared_source(
        "ARFF", names, types, lambda: in_blocks(rows(), height + 1, len(names), options), height
    )
    return replace(source, cell_encoding=encoding, encoding_is_assumed=is_assumed)


def _lines(path: Path, encoding: str, is_assumed: bool) -> Generator[tuple[int, str], None, None]:
    """Yield (line number, line), skipping blank lines and comments."""
    with open_text(path, encoding, is_assumed=is_assumed) as file:
        for number, line in enumerate(iter(partial(read_line, file), ""), 1):
            if (line := line.strip().strip("\ufeff\x1a")) and line[0] != "%":
                yield number, line


def _damaged(path: Path, number: int, fault: str) -> ReadError:
    return ReadError(
        f"Line {number:,} of the ARFF file {quoted(path.name)} {fault}. Correct that line, or "
        "save the table as CSV."
    )


def _header(path: Path, lines: Iterator[tuple[int, str]]) -> list[_Attribute]:
    """Parse the attribute declarations, consuming lines through @data."""
    attributes: list[_Attribute] = []
    for number, line in lines:
        keyword, *words = [token for token in _tokens(line) if token != ","] or [""]
        if keyword.lower() == "@data":
            return attributes
        if keyword.lower() == "@relation":
            continue
        if keyword.lower() != "@attribute" or len(words) < 2:
            raise _damaged(path, number, "is neither @attribute with a name and a type, nor @data")
        name, kind, *details = map(_unquoted, words)
        # Some files give a range after the type: integer[1,10].
        cell_type = _CELL_TYPES.get(kind.lower().partition("[")[0])
        if kind == "{":
            attributes.append(_Attribute(name, WORD, details[0] if len(details) > 1 else ""))
        elif cell_type == DATE:
            pattern = " ".join(details) or "yyyy-MM-dd'T'HH:mm:ss"
            attributes.append(_Attribute(name, DATE, datetime(1970, 1, 1), _date_format(pattern)))
        elif cell_type:
            attributes.append(_Attribute(name, cell_type, 0.0 if cell_type == NUMBER else ""))
        else:
            raise _damaged(
                path, number, f"has the type {quoted(kind[:40])}, which is not supported"
            )
        check_shape(0, len(attributes))
    raise ReadError(f"The ARFF file {quoted(path.name)} ends before its @data line.")


def _date_format(pattern: str) -> str:
    def field(match: re.Match[str]) -> str:
        if match[2] is None:
            return match[1] or "'"
        return _DATE_FIELDS.get(match[0]) or _DATE_FIELDS.get(match[2], match[0])

    return re.sub(r"'([^']*)'|([A-Za-z])\2*", field, pattern.replace("%", "%%"))


def _count_rows(lines: Iterator[tuple[int, str]], attributes: list[_Attribute]) -> int:
    """Count the rows and check the limits, since a small sparse file can be a large table."""
    rows = sparse = 0
    defaults = sum(len(each.default) for each in attributes if isinstance(each.default, str))
    for rows, (_, line) in enumerate(lines, 1):
        sparse += line[0] == "{"
        if not rows % 10_000:
            report(TASK)
            check_shape(rows, len(attributes))
    check_shape(rows, len(attributes))
    limits.check_text(sparse * defaults)
    return rows


def _tokens(line: str) -> list[str]:
    return [token for token in _TOKEN.findall(line) if token[0] != "%"]


def _unquoted(token: str) -> str:
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return token
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), token[1:-1])


def _row(line: str, attributes: list[_Attribute]) -> LiteralRow:
    """Parse one data line. Raises ValueError with a description of the fault."""
    if not _NEEDS_TOKENS.search(line):
        values = line.split(",")
    else:
        tokens = _tokens(line)
        if tokens[-3:-2] == ["{"] and len(tokens) > 3:
            raise ValueError(
                "ends with a weight in braces, but a weight must be a separate attribute"
            )
        if tokens[0] == "{":
            return _sparse_row([token for token in tokens if token != ","], attributes)
        # Nothing between two commas is a missing value.
        pairs = zip([",", *tokens], tokens, strict=False)
        values = ["" if now == "," else now for was, now in pairs if now != "," or was == ","]
    if len(values) == len(attributes) + 1 and not values[-1]:
        values.pop()
    if len(values) != len(attributes):
        raise ValueError(
            f"has {count(len(values), 'value')} for {count(len(attributes), 'attribute')}"
        )
    return LiteralRow(map(_Attribute.cell, attributes, values))


def _sparse_row(tokens: list[str], attributes: list[_Attribute]) -> LiteralRow:
    if tokens[-1] != "}" or len(tokens) % 2:
        raise ValueError("is not a list of attribute numbers and values in braces")
    row = LiteralRow([attribute.default for attribute in attributes])
    for index, token in zip(tokens[1:-1:2], tokens[2:-1:2], strict=True):
        if not (index.isdecimal() and len(index) < 9 and (position := int(index)) < len(row)):
            raise ValueError(
                f"has a value for attribute {quoted(index[:40])}, which is not declared"
            )
        row[position] = attributes[position].cell(token)
    return row
