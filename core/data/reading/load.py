"""From a file or the clipboard to a table."""

import csv
import io
from itertools import zip_longest
from pathlib import Path

import chardet

from core.data.cells import parse_column
from core.data.cells.batch import seen_in
from core.data.cells.conventions import Seen
from core.data.reading.options import SEPARATORS, Loaded, Reading, ReadOptions
from core.data.table import Table, distinct_names
from core.errors import ReadError

_DEFAULTS = ReadOptions()


def read_table(path: Path, options: ReadOptions = _DEFAULTS) -> Loaded:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise ReadError(f"{path.name} cannot be read: {error.strerror}.") from error
    known = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=known)["encoding"]
    if not found:
        raise ReadError(f"{path.name} is not a text file.")
    return read_text(data.decode(options.encoding or found), options)


def read_text(text: str, options: ReadOptions = _DEFAULTS) -> Loaded:
    separator = options.separator or max("\t;,", key=text.partition("\n")[0].count)
    rows = [row for row in csv.reader(io.StringIO(text, None), delimiter=separator) if any(row)]
    if not rows:
        raise ReadError("There is no data.")
    header = options.header
    if header is None:
        header = any(seen_in(cell) is Seen.WORD for cell in rows[0])
    cells = list(zip_longest(*rows, fillvalue=""))
    names = distinct_names(column[0] if header else "" for column in cells)
    columns = (parse_column(name, each[header:]) for name, each in zip(names, cells, strict=True))
    summary = SEPARATORS.get(separator, separator).capitalize()
    reading = Reading(options, separator=separator, header=header, summary=summary)
    return Loaded(Table(tuple(columns)), reading)
