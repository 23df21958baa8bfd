"""The table: named columns of equal length. It is immutable, so snapshots need no copy."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from enum import IntEnum, StrEnum
from itertools import chain, repeat

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats, Indices, Mask, Texts
from core.caching import cached_property
from core.data.changed import OriginalCells
from core.data.written import Written
from core.errors import NoSuchColumnError, SpringlineError
from core.lazy import pd
from core.wording import listed, quoted

EPOCH = datetime(1970, 1, 1)
_TEXTS_AT_ONCE = 1 << 20


class Kind(StrEnum):
    NUMBER = "number"
    DATE = "date"
    TEXT = "text"


class RowUse(IntEnum):
    INCLUDED = 0
    EXCLUDED = 1
    HELD_OUT = 2


class Reason(IntEnum):
    """Why the reader classified a row as non-data. Project files store these numbers."""

    NONE = 0
    SUM = 1
    MEAN = 2
    MEDIAN = 3
    DEVIATION = 4
    MINIMUM = 5
    MAXIMUM = 6
    RANGE = 7
    COUNT = 8
    STATISTIC = 9
    NOTE = 10
    HEADER = 11
    UNITS = 12
    OTHER_TABLE = 13
    UNPLACED = 14
    REQUESTED = 15
    # These rows stay included until the user answers a question about them.
    POSSIBLE_SUMMARY = 16
    POSSIBLE_TABLE = 17


def is_doubtful(reasons: NDArray[np.uint8]) -> Mask:
    return reasons >= int(Reason.POSSIBLE_SUMMARY)


def is_not_data(reasons: NDArray[np.uint8]) -> Mask:
    return np.asarray((reasons > 0) & ~is_doubtful(reasons))


def _texts_at(texts: Texts, rows: Indices | slice) -> Texts:
    """Millions are copied in parts, because NumPy holds the GIL while it copies objects."""
    if isinstance(rows, slice) or len(rows) <= _TEXTS_AT_ONCE or rows.dtype == bool:
        return texts[rows]
    parts = np.array_split(rows, 16 * len(rows) // _TEXTS_AT_ONCE)
    return np.fromiter(chain.from_iterable(texts[p].tolist() for p in parts), object, len(rows))


@dataclass(frozen=True)
class Computation:
    """What computing a formula column found, besides its values."""

    # The kind and value of each `mean`, `sd` and the like, by its index in the formula.
    statistics: Mapping[int, tuple[Kind, float]] = field(default_factory=dict)
    # Why values are missing though their sources are not, with the number of rows.
    failures: tuple[tuple[str, int], ...] = ()
    # Why no value could be computed.
    error: SpringlineError | None = None


@dataclass(frozen=True, eq=False)
class Column:
    """One column.

    `values` holds numbers, or dates as days since 1970-01-01, with NaN where there is none
    (everywhere, in a text column). `texts` holds a `str` where a cell's text matters and None
    elsewhere: every filled cell of a text column and, in the other kinds, unparseable text and
    formats that the value alone would lose ("007", "$1,200"). It is None when no cell has one.
    `written` has every unedited cell exactly as its file had it, and `originals` what the edited
    ones held at first.
    """

    name: str
    kind: Kind
    values: Floats
    texts: Texts | None = None
    # The column's number and date format, so that typed entries are parsed the same way.
    decimal: str = "."
    day_first: bool = False
    # The Series that shares memory with `values`. Holding it makes pandas copy on write.
    owner: object = field(default=None, repr=False)
    # The unit of the values, such as "kg" or "$", if the cells have one.
    unit: str = ""
    # Whether the values are times. Those before the hour `day_start` have `day_length` hours added.
    is_time: bool = False
    day_start: int = 0
    day_length: int = 24
    written: Written | None = field(default=None, repr=False)
    originals: OriginalCells | None = field(default=None, repr=False)
    # The user inserted the column, so its cells have no originals.
    is_added: bool = False
    # What the values are computed by, if they are. See `core.data.formulas`.
    formula: str = ""
    computation: Computation = field(default=Computation(), repr=False)

    def __post_init__(self) -> None:
        # Edits move positions between the two views, so both must index the same packed cells.
        originals, own = self.originals, self.written
        if originals and originals.written and own and not own.shares_cells_with(originals.written):
            own, theirs = own.joined(originals.written)
            object.__setattr__(self, "written", own)
            object.__setattr__(self, "originals", replace(originals, written=theirs))

    @classmethod
    def of_numbers(cls, name: str, values: Floats | list[float]) -> "Column":
        return cls(name, Kind.NUMBER, np.asarray(values, dtype=np.float64))

    @classmethod
    def of_texts(cls, name: str, texts: Texts | list[str | None]) -> "Column":
        return cls(name, Kind.TEXT, np.full(len(texts), np.nan), np.asarray(texts, dtype=object))

    def __len__(self) -> int:
        return len(self.values)

    def as_values(self) -> "Column":
        """An ordinary column with the values that a formula column has now."""
        return replace(self, formula="", computation=Computation())

    def take(self, rows: Indices | slice) -> "Column":
        """Return these rows as they are now, without their originals or their formula."""
        return replace(
            self,
            formula="",
            originals=None,
            values=self.values[rows],
            texts=None if self.texts is None else _texts_at(self.texts, rows),
            written=self.written and self.written.at(self.written.positions(len(self))[rows]),
        )

    @cached_property
    def original(self) -> "Column":
        """A column of what the changed cells held, in the order of `changed_rows`."""
        old = self.originals or OriginalCells(np.arange(0), np.empty(0))
        return replace(
            self, values=old.values, texts=old.texts, written=old.written, originals=None
        )

    @property
    def changed_rows(self) -> Indices:
        return self.originals.rows if self.originals else np.arange(0)

    def is_changed(self, row: int) -> bool:
        return self.originals is not None and self.originals.place_of(row) is not None

    def parts(self, step: int) -> Iterator["Column"]:
        """Yield the column in chunks of `step` rows."""
        bare = replace(self, written=None)
        written = self.written.parts(step) if self.written else repeat(None)
        for start, part in zip(range(0, len(self), step), written, strict=False):
            yield replace(bare.take(slice(start, start + step)), written=part)

    def cells(self) -> Texts:
        """Return each cell as read or entered: a string, or a float if it came as a number."""
        cells = np.full(len(self), "", object) if self.written is None else self.written.cells()
        rest = np.flatnonzero(cells == "")
        if self.texts is not None:
            has_text = self.texts[rest].astype(bool)
            cells[rest[has_text]] = self.texts[rest[has_text]]
            rest = rest[~has_text]
        rest = rest[~np.isnan(self.values[rest])]
        values = self.values[rest].tolist()
        cells[rest] = [spell(v, self.kind) for v in values] if self.kind is Kind.DATE else values
        return cells

    def text_at(self, row: int) -> str:
        """Return the cell's text or, if it has none, its value at full precision."""
        if self.texts is not None and self.texts[row] is not None:
            return str(self.texts[row])
        return spell(float(self.values[row]), self.kind)

    def is_stray(self, row: int) -> bool:
        """Return whether the cell of a numeric or date column holds unparseable text."""
        has_text = self.texts is not None and self.texts[row] is not None
        return has_text and self.kind is not Kind.TEXT and bool(np.isnan(self.values[row]))

    @cached_property
    def categories(self) -> tuple[Indices, tuple[str, ...]]:
        """The level code of each row (−1 if missing), and the sorted levels."""
        texts = np.full(len(self), None) if self.texts is None else self.texts
        codes, distinct = pd.factorize(texts)
        found: list[str] = distinct.tolist()
        order = sorted(range(len(found)), key=lambda i: level_order(found[i]))
        ranks = np.append(np.argsort(order), -1).astype(np.intp)
        return ranks[codes], tuple(found[i] for i in order)

    @cached_property
    def level_codes(self) -> dict[str, int]:
        return {level: code for code, level in enumerate(self.categories[1])}

    @cached_property
    def unusable(self) -> Indices:
        """The indices of the missing or infinite rows."""
        if self.kind is Kind.TEXT:
            return np.flatnonzero(self.missing)
        finite = np.isfinite(self.values)
        return np.arange(0) if finite.all() else np.flatnonzero(~finite)

    @property
    def is_finite(self) -> bool:
        """Whether every cell holds a finite value."""
        return self.kind is not Kind.TEXT and not len(self.unusable)

    @cached_property
    def missing(self) -> Mask:
        # Not from `categories`, which would sort a column of a million identifiers.
        if self.kind is Kind.TEXT and self.texts is not None:
            return np.asarray(pd.isna(self.texts))
        return np.isnan(self.values)


@dataclass(frozen=True, eq=False)
class Table:
    """Columns with distinct names.

    `marks` holds a `RowUse` for each row and `reasons` a `Reason`. `added` is 1 for each row that
    the user inserted. Each is None if it would be all zeros.
    """

    columns: tuple[Column, ...] = ()
    marks: NDArray[np.uint8] | None = field(default=None, repr=False)
    reasons: NDArray[np.uint8] | None = field(default=None, repr=False)
    added: NDArray[np.uint8] | None = field(default=None, repr=False)
    # How many of the rows that it began with have been deleted.
    deleted_count: int = 0

    @property
    def row_count(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return dict(zip(self.names, self.columns, strict=True))

    def __getitem__(self, name: str) -> Column:
        return self._by_name[name]

    def __contains__(self, name: object) -> bool:
        return name in self._by_name

    def use_of(self, row: int) -> RowUse:
        return RowUse.INCLUDED if self.marks is None else RowUse(int(self.marks[row]))

    def reason_of(self, row: int) -> Reason:
        return Reason.NONE if self.reasons is None else Reason(int(self.reasons[row]))

    def is_added(self, row: int) -> bool:
        return self.added is not None and bool(self.added[row])

    @cached_property
    def added_rows(self) -> Indices:
        return np.arange(0) if self.added is None else np.flatnonzero(self.added)

    @property
    def changed_count(self) -> int:
        """The number of cells that differ from their originals."""
        return sum(len(column.originals) for column in self.columns if column.originals)

    def without_originals(self) -> "Table":
        """The same cells, with no record of what has been changed, added or deleted."""
        columns = tuple(replace(column, originals=None, is_added=False) for column in self.columns)
        return Table(columns, self.marks, self.reasons)

    def take(self, rows: Indices | slice) -> "Table":
        marks, reasons = (None if a is None else a[rows] for a in (self.marks, self.reasons))
        return Table(tuple(column.take(rows) for column in self.columns), marks, reasons)

    @cached_property
    def not_data(self) -> Indices:
        """The rows that the reader excluded, unless the user has included them since."""
        if self.reasons is None or self.marks is None:
            return np.arange(0)
        return np.flatnonzero((self.reasons > 0) & (self.marks == int(RowUse.EXCLUDED)))

    @property
    def marked_by_user(self) -> Indices:
        """The rows whose `RowUse` differs from the one that the reader assigned."""
        marks = 0 if self.marks is None else self.marks
        read = 0 if self.reasons is None else is_not_data(self.reasons) * int(RowUse.EXCLUDED)
        return np.flatnonzero(marks != read)

    def levels(self, name: str) -> tuple[str, ...]:
        """Return a column's levels, without those such as "Total" that only non-data rows have."""
        codes, levels = self[name].categories
        if not len(self.not_data):
            return levels
        repeats, excluded = (
            np.bincount(c + 1, minlength=len(levels) + 1) for c in (codes, codes[self.not_data])
        )
        return tuple(levels[code] for code in np.flatnonzero((repeats > excluded)[1:]))

    def data_only(self) -> "Table":
        """Return the table without the `not_data` rows."""
        if not len(self.not_data):
            return self
        return self.take(np.delete(np.arange(self.row_count), self.not_data))

    def find(self, wanted: str) -> Column:
        """Look up a column by name, ignoring case and extra whitespace."""
        if wanted in self:
            return self[wanted]
        matches = [self.names[position] for position in NameIndex(self.names).places(wanted)]
        if len(matches) == 1:
            return self[matches[0]]
        if matches:
            raise SpringlineError(
                f"{quoted(wanted)} could mean {listed(matches)}. Spell the name exactly."
            )
        raise NoSuchColumnError(
            f"There is no column {quoted(wanted)}. The columns are {listed(self.names, 20)}."
        )


class NameIndex:
    """Looks up names exactly or, failing that, ignoring case and extra whitespace."""

    def __init__(self, names: Iterable[str]) -> None:
        self._exact: dict[str, int] = {}
        self._alike: dict[str, list[int]] = {}
        for position, name in enumerate(names):
            self._exact[name] = position
            self._alike.setdefault(folded(name), []).append(position)

    def places(self, wanted: str) -> list[int]:
        if wanted in self._exact:
            return [self._exact[wanted]]
        return self._alike.get(folded(wanted), [])

    def place(self, wanted: str) -> int | None:
        """Return the index of the only matching name, or None."""
        positions = self.places(wanted)
        return positions[0] if len(positions) == 1 else None


def folded(text: str) -> str:
    """Normalise case, whitespace and Unicode form for comparison."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def spell(value: float, kind: Kind = Kind.NUMBER) -> str:
    """Return the shortest text that parses back to `value`: a plain number or an ISO date."""
    if np.isnan(value):
        return ""
    if kind is Kind.DATE and -719162 <= value < 2932897:
        timestamp = EPOCH + timedelta(milliseconds=round(value * 86_400_000))
        return timestamp.isoformat(" ").removesuffix(" 00:00:00")
    return repr(value).removesuffix(".0")


def level_order(level: str) -> tuple[float, str, str]:
    """Sort key for levels: numerals by value, then words ignoring case."""
    numeral = re.fullmatch(r"-?\d+(\.\d+)?", level)
    return float(level) if numeral else np.inf, level.casefold(), level


def distinct_names(wanted: Iterable[str]) -> list[str]:
    """Fill empty names with "Column 3" and number repeated ones as "x (2)"."""
    given = [" ".join(name.split()) for name in wanted]
    taken, used = set(given), set[str]()
    names, copies = [], Counter[str]()
    for position, name in enumerate(given, 1):
        if not name or name in used:
            stem = name = name or f"Column {position}"
            while name in taken:
                copies[stem] += 1
                name = f"{stem} ({copies[stem] + 1})"
        taken.add(name)
        used.add(name)
        names.append(name)
    return names
