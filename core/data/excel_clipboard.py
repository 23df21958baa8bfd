"""Excel's "XML Spreadsheet" clipboard format, which has the digits that its plain text lacks."""

import csv
import io
import math
from dataclasses import dataclass
from functools import cached_property
from xml.parsers import expat

from core.data.clipboard import split_rows
from core.progress import report

_NAMESPACE = "urn:schemas-microsoft-com:office:spreadsheet "
_CHUNK_BYTES = 1 << 16
_SHEET_ROWS, _SHEET_COLUMNS = 1 << 20, 1 << 14
# A time of day or a duration is stored as a moment soon after the start of Excel's calendar.
_FIRST_REAL_YEAR = "1901"


@dataclass(frozen=True)
class ClipboardCells:
    """What was on the clipboard. Making one is quick; the first use of `text` may be slow."""

    shown: str
    xml: bytes = b""
    # The decimal mark of `shown`, if it is known.
    shown_decimal: str | None = None

    @property
    def size(self) -> int:
        """A measure of the work of pasting. A byte of XML takes about a quarter as long."""
        return len(self.shown) + len(self.xml) // 4

    @property
    def text(self) -> str:
        return self._exact or self.shown

    @property
    def decimal(self) -> str | None:
        return "." if self._exact else self.shown_decimal

    @cached_property
    def _exact(self) -> str | None:
        return _with_stored_values(self.shown, self.xml) if self.xml else None


def _with_stored_values(shown: str, xml: bytes) -> str | None:
    """Put numbers and dates as stored in place of those shown. None if the two do not match."""
    rows = split_rows(shown)
    try:
        sheet = _Sheet(xml)
    except (expat.ExpatError, ValueError, LookupError):
        return None
    # The text leaves out what a filter hides, and the XML may not.
    cells = next((each for each in (sheet.cells, sheet.visible()) if _match(rows, each)), {})
    if not any(cells.values()):
        return None
    for (row, column), value in cells.items():
        if value:
            rows[row][column] = value
    out = io.StringIO()
    csv.writer(out, "excel-tab").writerows(rows)
    return out.getvalue()


def _match(rows: list[list[str]], cells: dict[tuple[int, int], str]) -> bool:
    """Whether all that is shown is stored, and each stored value has a place in the text."""
    return all(
        (row, column) in cells
        for row, texts in enumerate(rows)
        for column, text in enumerate(texts)
        if text.strip()
    ) and all(
        row < len(rows) and column < len(rows[row])
        for (row, column), value in cells.items()
        if value
    )


class _Sheet:
    """The cells that hold anything, by row and column. A value of "" is right as it is shown."""

    def __init__(self, xml: bytes) -> None:
        self.cells: dict[tuple[int, int], str] = {}
        self._hidden: dict[str, list[range]] = {"Row": [], "Column": []}
        # The positions that the latest element of each kind covers.
        self._at = dict.fromkeys(("Row", "Column", "Cell"), range(0))
        self._kind, self._parts = "", list[str]()
        self._in_comment = False
        parser = expat.ParserCreate(namespace_separator=" ")
        parser.StartDoctypeDeclHandler = _refuse_doctype
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._parts.append
        # The clipboard ends its text with a zero byte.
        xml = xml.partition(b"\0")[0]
        for start in range(0, len(xml), _CHUNK_BYTES):
            report("Pasting", start / len(xml))
            parser.Parse(xml[start : start + _CHUNK_BYTES], False)
        parser.Parse(b"", True)

    def visible(self) -> dict[tuple[int, int], str]:
        if not any(self._hidden.values()):
            return self.cells
        rows = _places(self._hidden["Row"], self._at["Row"].stop)
        columns = _places(self._hidden["Column"], _SHEET_COLUMNS)
        return {
            (rows[row], columns[column]): value
            for (row, column), value in self.cells.items()
            if row in rows and column in columns
        }

    def _start(self, element: str, attributes: dict[str, str]) -> None:
        name = element.removeprefix(_NAMESPACE)
        if name in self._at:
            extra = attributes.get(_NAMESPACE + ("MergeAcross" if name == "Cell" else "Span"), 0)
            after = self._at[name].stop
            first = int(attributes.get(_NAMESPACE + "Index", after + 1)) - 1
            self._at[name] = covered = range(first, first + int(extra) + 1)
            if not after <= first < covered.stop <= _SHEET_ROWS:
                raise ValueError("The positions are out of order or outside a sheet.")
            if name == "Row":
                self._at["Cell"] = range(0)
            if name in self._hidden and attributes.get(_NAMESPACE + "Hidden") == "1":
                self._hidden[name].append(covered)
        elif name == "Comment":
            self._in_comment = True
        elif name == "Data":
            self._kind = attributes.get(_NAMESPACE + "Type", "")
            self._parts.clear()

    def _end(self, element: str) -> None:
        name = element.removeprefix(_NAMESPACE)
        if name == "Comment":
            self._in_comment = False
        elif name == "Data" and not self._in_comment:
            place = self._at["Row"].start, self._at["Cell"].start
            self.cells[place] = _stored_value(self._kind, "".join(self._parts).strip())


def _stored_value(kind: str, text: str) -> str:
    if kind == "Number" and math.isfinite(number := float(text)):
        return repr(number).removesuffix(".0")
    if kind == "DateTime" and text >= _FIRST_REAL_YEAR:
        return text.removesuffix(".000").removesuffix("T00:00:00").replace("T", " ")
    return ""


def _places(hidden: list[range], count: int) -> dict[int, int]:
    """Each visible position's place among the visible ones."""
    left_out = {position for span in hidden for position in span}
    visible = (position for position in range(count) if position not in left_out)
    return {position: place for place, position in enumerate(visible)}


def _refuse_doctype(*_: object) -> None:
    """Excel writes none, and its entities could expand without limit."""
    raise ValueError("The XML has a document type.")
