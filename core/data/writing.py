"""Write a table as CSV, TSV or xlsx.

Unedited cells keep their original text, and edited ones have full precision. Text is escaped so
that it cannot become a spreadsheet formula.
"""

import io
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TextIO

import numpy as np

from core.data.atomic import atomic_write
from core.data.cells.marks import COMMENT_SIGNS, guarded, needs_guard, trimmed
from core.data.cells.numbers import number_form
from core.data.cells.shapes import shape_of
from core.data.sheet_writing import EMPTY_ROW_MARK, check_fits_sheet, rows_at_once, write_workbook
from core.data.table import Column, Kind, Table
from core.data.written import QUOTED_NA
from core.errors import WriteError
from core.progress import report
from core.wording import quoted

_SEPARATORS = {".csv": ",", ".tsv": "\t", ".tab": "\t", ".txt": "\t"}
# Signed amounts such as -5, -$30.00, +2.5e-3 or -4 m/s. They cannot call a function or refer to a
# cell, so they need no escaping.
_AMOUNT = r"[-+][$£€¥]?[.,]?\d[\d.,:'\s]*+(?:[eE][-+]?\d+)?(?:[^\W\d]|[ %°/$£€¥²³])*+"
_IS_HARMLESS = re.compile(rf"\s*+(?:-+|[-+][Ii]nf|{_AMOUNT})\s*").fullmatch


def write_table(
    table: Table,
    path: Path,
    *,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8-sig",
) -> None:
    """Save `table` in the format of the path's suffix. The keyword arguments apply to text.

    Without `decimal`, each column keeps its own mark. The default encoding has a byte-order mark,
    which Excel needs to recognise UTF-8.
    """
    suffix = path.suffix.lower()
    if suffix == ".xlsx":
        check_fits_sheet(table)
        with atomic_write(path) as file:
            write_workbook(table, file)
        return
    if suffix not in _SEPARATORS:
        raise WriteError(f"{quoted(path.name)} must end in .csv, .tsv, .txt or .xlsx.")
    marks = {decimal or column.decimal for column in table.columns if column.kind is Kind.NUMBER}
    has_commas = decimal == "," or "," in marks
    separator = separator or (";" if suffix == ".csv" and has_commas else _SEPARATORS[suffix])
    with atomic_write(path) as file:
        text = io.TextIOWrapper(file, encoding, newline="")
        try:
            write_text(table, text, separator, decimal, "\r\n")
        except UnicodeEncodeError as error:
            letter = quoted(error.object[error.start])
            raise WriteError(
                f"The encoding {encoding} cannot store {letter}. Save as UTF-8."
            ) from error
        text.detach()


def write_text(
    table: Table,
    file: TextIO,
    separator: str = ",",
    decimal: str | None = None,
    line_end: str = "\n",
) -> None:
    """Write to an open stream, such as standard output."""
    # A level "NA" can be told from a missing value only if all text is quoted.
    quotes_text = any(map(_has_quoted_na, table.columns))
    # Quote a single text column, so that it is not split or read as comments.
    quotes_text |= [column.kind for column in table.columns] == [Kind.TEXT]
    are_words = all(name.replace("_", "").isalnum() for name in table.names)
    names = [guarded(name) for name in table.names]
    file.write(separator.join(names if are_words and not quotes_text else map(_quoted, names)))
    file.write(line_end)
    step = rows_at_once(table)
    empty_row = separator * (len(table.columns) - 1)
    marked_row = separator.join([EMPTY_ROW_MARK] * len(table.columns))
    for index, parts in enumerate(zip(*(c.parts(step) for c in table.columns), strict=True)):
        report("Saving", index * step / table.row_count)
        columns: list[Sequence[str]] = []
        for position, part in enumerate(parts):
            texts = _texts(part, decimal or part.decimal)
            if separator == " ":
                texts = [text or EMPTY_ROW_MARK for text in texts]
            if quotes_text and part.kind is Kind.TEXT:
                pairs = zip(texts, part.missing.tolist(), strict=True)
                columns.append(
                    [text if is_missing else _quoted(text) for text, is_missing in pairs]
                )
            else:
                columns.append(_quoted_where_needed(texts, separator, starts_row=not position))
        lines = map(separator.join, zip(*columns, strict=True))
        file.write(
            "".join([(marked_row if each == empty_row else each) + line_end for each in lines])
        )


def _has_quoted_na(column: Column) -> bool:
    is_candidate = column.kind is Kind.TEXT and column.texts is not None and "NA" in column.texts
    return bool(is_candidate and column.written and QUOTED_NA.encode() in column.written.packed())


def _texts(column: Column, decimal: str) -> Sequence[str]:
    is_bare = column.kind is Kind.NUMBER and column.texts is None and column.written is None
    if is_bare and not np.isinf(column.values).any():
        import msgspec

        # Gives the same shortest round-trip digits as `repr`, ten times faster.
        text = msgspec.json.encode(column.values.tolist()).decode()[1:-1] + ","
        text = text.replace("null", "").replace(".0,", ",").replace(",", " ")
        return text.replace(".", decimal).split(" ")[:-1]
    cells = column.cells().tolist()
    if column.kind is Kind.NUMBER and column.decimal != decimal:
        pairs = zip(cells, column.values.tolist(), strict=True)
        cells = [_with_decimal(cell, value, column.decimal, decimal) for cell, value in pairs]
    texts = [
        cell if isinstance(cell, str) else repr(cell).removesuffix(".0").replace(".", decimal)
        for cell in cells
    ]
    joined = "".join(texts)
    if QUOTED_NA in joined:
        texts = ["NA" if text == QUOTED_NA else text for text in texts]
    if any(sign in joined for sign in "=+-@"):
        return [guarded(t) if needs_guard(t) and not _IS_HARMLESS(t) else t for t in texts]
    return texts


def _with_decimal(cell: object, value: float, old: str, new: str) -> object:
    """Change the decimal mark, as in "1.200,50 €" to "1200.50 €", also in sentinel values."""
    if not isinstance(cell, str) or (new in cell and abs(value) < 1000):
        return cell
    is_number = value == value or number_form(shape_of(trimmed(cell)), old)
    return cell.replace(new, "").replace(old, new) if is_number else cell


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _quoted_where_needed(
    texts: Sequence[str], separator: str, *, starts_row: bool
) -> Sequence[str]:
    """Quote the cells that need it. With `str.join`, this is several times faster than `csv`."""
    signs, starts = (separator, '"', "\n", "\r"), COMMENT_SIGNS if starts_row else ()
    joined = "".join(texts)
    if not any(sign in joined for sign in (*signs, *starts)):
        return texts
    needs_quotes = re.compile(f"[{re.escape(''.join(signs))}]").search
    return [
        _quoted(text) if needs_quotes(text) or text.lstrip().startswith(starts) else text
        for text in texts
    ]
