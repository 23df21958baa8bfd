"""The table: named columns of equal length. Immutable, so a snapshot costs nothing."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import IntEnum, StrEnum
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from core.arrays import Floats, Indices, Mask, Texts
from core.errors import SpringlineError
from core.wording import listed, quoted

EPOCH = datetime(1970, 1, 1)


class Kind(StrEnum):
    NUMBER = "number"
    DATE = "date"
    TEXT = "text"


class RowUse(IntEnum):
    INCLUDED = 0
    EXCLUDED = 1
    HELD_OUT = 2


@dataclass(frozen=True, eq=False)
class Column:
    """One column.

    `values` holds numbers, or dates as days since 1970-01-01, with NaN where there is none
    (everywhere, in a text column). `texts` holds a `str` where a cell's text matters and None
    elsewhere: every filled cell of a text column and, in the other kinds, stray words and
    spellings that the value alone would lose ("007", "$1,200"). It is None when no cell has one.
    """

    name: str
    kind: Kind
    values: Floats
    texts: Texts | None = None
    # How this column spells numbers and dates, so that typed entries are read the same way.
    decimal: str = "."
    day_first: bool = False
    # The Series whose memory `values` shares. While it lives, pandas copies before it writes.
    owner: object = field(default=None, repr=False)

    @classmethod
    def of_numbers(cls, name: str, values: Floats | list[float]) -> "Column":
        return cls(name, Kind.NUMBER, np.asarray(values, dtype=np.float64))

    @classmethod
    def of_texts(cls, name: str, texts: Texts | list[str | None]) -> "Column":
        return cls(name, Kind.TEXT, np.full(len(texts), np.nan), np.asarray(texts, dtype=object))

    def __len__(self) -> int:
        return len(self.values)

    def text_at(self, row: int) -> str:
        """The cell as it was written or, failing that, its value at full precision."""
        if self.texts is not None and self.texts[row] is not None:
            return str(self.texts[row])
        return spell(float(self.values[row]), self.kind)

    def is_stray(self, row: int) -> bool:
        """Whether the cell holds text that is not the number or date that the column expects."""
        has_text = self.texts is not None and self.texts[row] is not None
        return has_text and self.kind is not Kind.TEXT and bool(np.isnan(self.values[row]))

    @cached_property
    def categories(self) -> tuple[Indices, tuple[str, ...]]:
        """Each row's level (−1 where missing) and the levels, sorted."""
        texts = np.full(len(self), None) if self.texts is None else self.texts
        codes, distinct = pd.factorize(texts)
        found: list[str] = distinct.tolist()
        order = sorted(range(len(found)), key=lambda i: level_order(found[i]))
        ranks = np.append(np.argsort(order), -1).astype(np.intp)
        return ranks[codes], tuple(found[i] for i in order)

    @cached_property
    def unusable(self) -> Indices:
        """The rows that are missing or infinite, found in one pass."""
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
        return self.categories[0] < 0 if self.kind is Kind.TEXT else np.isnan(self.values)


@dataclass(frozen=True, eq=False)
class Table:
    """Columns with distinct names. `marks` holds a `RowUse` for each row, or is None."""

    columns: tuple[Column, ...] = ()
    marks: NDArray[np.uint8] | None = field(default=None, repr=False)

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

    def find(self, wanted: str) -> Column:
        """The column that a person means by `wanted`, whatever its letter case or outer spaces."""
        if wanted in self:
            return self[wanted]
        matches = [self.names[place] for place in NameIndex(self.names).places(wanted)]
        if len(matches) == 1:
            return self[matches[0]]
        if matches:
            raise SpringlineError(
                f"{quoted(wanted)} could mean {listed(matches)}. Spell the name exactly."
            )
        raise SpringlineError(
            f"There is no column {quoted(wanted)}. The columns are {listed(self.names, 20)}."
        )


class NameIndex:
    """Finds the names that a person may mean, whatever their letter case or spaces."""

    def __init__(self, names: Iterable[str]) -> None:
        self._exact: dict[str, int] = {}
        self._alike: dict[str, list[int]] = {}
        for place, name in enumerate(names):
            self._exact[name] = place
            self._alike.setdefault(folded(name), []).append(place)

    def places(self, wanted: str) -> list[int]:
        if wanted in self._exact:
            return [self._exact[wanted]]
        return self._alike.get(folded(wanted), [])

    def place(self, wanted: str) -> int | None:
        """None unless just one name can be meant."""
        places = self.places(wanted)
        return places[0] if len(places) == 1 else None


def folded(text: str) -> str:
    """What is left of `text` without the differences that nobody means."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def spell(value: float, kind: Kind = Kind.NUMBER) -> str:
    """The shortest text that reads back as `value`: a plain number or an ISO date."""
    if np.isnan(value):
        return ""
    if kind is Kind.DATE and -719162 <= value < 2932897:
        moment = EPOCH + timedelta(milliseconds=round(value * 86_400_000))
        return moment.isoformat(" ").removesuffix(" 00:00:00")
    return repr(value).removesuffix(".0")


def level_order(level: str) -> tuple[float, str, str]:
    """Sort key for categories: numerals by value, then words whatever their case."""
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
