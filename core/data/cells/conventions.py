"""One convention for each column, chosen from a tally of all its cells.

Tallies add up, so a file read in blocks gets the conventions that it would get as a whole.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from core.arrays import Floats, Texts
from core.data.table import Column, Kind

# Words may make up this share of a column of numbers or dates, or up to half of it when they
# are the same few words over and over.
STRAY_SHARE = 0.2
FEW_WORDS = 3
WORDS_KEPT = 12


class Seen(Enum):
    """What a cell shows about its column."""

    NUMBER = auto()  # 12
    POINT = auto()  # 2.5 or 1,234,567
    COMMA = auto()  # 2,5 or 1.234.567
    POINT_OR_GROUP = auto()  # 1.234
    COMMA_OR_GROUP = auto()  # 1,234
    DATE = auto()  # 2024-01-02
    DAY_FIRST = auto()  # 31/01/2024
    MONTH_FIRST = auto()  # 01/31/2024
    EITHER_FIRST = auto()  # 01/02/2024
    WORD = auto()
    # These come on top of one of the above.
    ADORNED = auto()  # $5 or 007
    PERCENT = auto()
    SHORT_YEAR = auto()


_NUMBERS = (Seen.NUMBER, Seen.POINT, Seen.COMMA, Seen.POINT_OR_GROUP, Seen.COMMA_OR_GROUP)
_DATES = (Seen.DATE, Seen.DAY_FIRST, Seen.MONTH_FIRST, Seen.EITHER_FIRST)


@dataclass(frozen=True)
class Tally:
    counts: Counter[Seen] = field(default_factory=Counter)
    examples: dict[Seen, str] = field(default_factory=dict)
    # The first few distinct words.
    words: tuple[str, ...] = ()

    def __add__(self, other: "Tally") -> "Tally":
        words = tuple(dict.fromkeys(self.words + other.words))[:WORDS_KEPT]
        return Tally(self.counts + other.counts, other.examples | self.examples, words)

    def total(self, *seen: Seen) -> int:
        return sum(self.counts[each] for each in seen)

    @property
    def kind(self) -> Kind:
        numbers, dates = self.total(*_NUMBERS), self.total(*_DATES)
        values, filled = max(numbers, dates), numbers + dates + self.counts[Seen.WORD]
        allowed = 0.5 if len(self.words) <= FEW_WORDS else STRAY_SHARE
        if filled - values > allowed * filled:
            return Kind.TEXT
        return Kind.DATE if dates > numbers else Kind.NUMBER

    @property
    def decimal(self) -> str | None:
        """The decimal mark that the cells prove, if any."""
        lead = self.counts[Seen.COMMA] - self.counts[Seen.POINT]
        return None if lead == 0 else "," if lead > 0 else "."

    @property
    def day_first(self) -> bool | None:
        lead = self.counts[Seen.DAY_FIRST] - self.counts[Seen.MONTH_FIRST]
        return None if lead == 0 else lead > 0


@dataclass(frozen=True)
class ColumnOptions:
    """What the user says about one column. None leaves the choice to the cells."""

    name: str
    kind: Kind | None = None
    decimal: str | None = None
    day_first: bool | None = None


@dataclass(frozen=True)
class Convention:
    kind: Kind
    decimal: str = "."
    day_first: bool = False
    # Among two-letter codes, "NA" is Namibia or North America.
    na_is_code: bool = False

    def column(self, name: str, values: Floats, texts: Texts | None = None) -> Column:
        return Column(name, self.kind, values, texts, self.decimal, self.day_first)


def choose_conventions(
    tallies: Sequence[Tally], given: Sequence[ColumnOptions], *, continental: bool = False
) -> list[Convention]:
    """Go by the user, then the column's own cells, then the other columns, then custom.

    `continental` says that the file looks as if it came from where decimal commas are usual.
    """
    kinds = [wish.kind or tally.kind for tally, wish in zip(tallies, given, strict=True)]
    decimals = {t.decimal for t, kind in zip(tallies, kinds, strict=True) if kind is Kind.NUMBER}
    orders = {t.day_first for t, kind in zip(tallies, kinds, strict=True) if kind is Kind.DATE}
    file_decimal = "," if decimals - {None} == {","} else "." if "." in decimals else None
    conventions = []
    for tally, wish, kind in zip(tallies, given, kinds, strict=True):
        custom = "," if continental and tally.counts[Seen.COMMA_OR_GROUP] else "."
        decimal = wish.decimal or tally.decimal or file_decimal or custom
        day_first = tally.day_first if wish.day_first is None else wish.day_first
        if day_first is None and len(orders - {None}) == 1:
            day_first = True in orders
        if day_first is None:
            is_dotted = re.match(r"\d+\.", tally.examples.get(Seen.EITHER_FIRST, ""))
            day_first = continental or file_decimal == "," or bool(is_dotted)
        are_codes = len(tally.words) > 1 and all(re.fullmatch("[A-Z]{2}", w) for w in tally.words)
        conventions.append(Convention(kind, decimal, day_first, kind is Kind.TEXT and are_codes))
    return conventions
