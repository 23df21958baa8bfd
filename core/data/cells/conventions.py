"""One convention for each column, chosen from a tally of all its cells.

Tallies add up, so a file read in blocks gets the conventions that it would get as a whole.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property
from itertools import islice

from core.arrays import Floats, Texts
from core.data.cells.spellings import WORDS_KEPT, other_spellings
from core.data.table import Column, Kind

# Words may make up this share of a column of numbers or dates, or up to half of it when they
# are the same few words over and over.
STRAY_SHARE = 0.2
FEW_WORDS = 3
# A unit is the column's own when no more than this share of its cells are other words.
_SLIP_SHARE = 0.05
_FEW_GROUPS = 10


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
    MEASURE = auto()  # 2.5 kg, which is a word and counts as its number too
    SHORT_YEAR = auto()


NUMBERS = (Seen.NUMBER, Seen.POINT, Seen.COMMA, Seen.POINT_OR_GROUP, Seen.COMMA_OR_GROUP)
_DATES = (Seen.DATE, Seen.DAY_FIRST, Seen.MONTH_FIRST, Seen.EITHER_FIRST)


@dataclass(frozen=True)
class Tally:
    counts: Counter[Seen] = field(default_factory=Counter)
    examples: dict[Seen, str] = field(default_factory=dict)
    # The first distinct words.
    words: Counter[str] = field(default_factory=Counter)
    units: Counter[str] = field(default_factory=Counter)
    currencies: frozenset[str] = frozenset()

    def __add__(self, other: "Tally") -> "Tally":
        if not self.counts:
            return other
        return Tally(
            self.counts + other.counts,
            other.examples | self.examples,
            Counter(dict(islice((self.words + other.words).items(), WORDS_KEPT))),
            self.units + other.units,
            self.currencies | other.currencies,
        )

    def total(self, *seen: Seen) -> int:
        return sum(self.counts[each] for each in seen)

    @cached_property
    def numbers(self) -> int:
        """How many cells are numbers without a unit."""
        return self.total(*NUMBERS) - self.units.total()

    @cached_property
    def filled(self) -> int:
        return self.numbers + self.total(*_DATES, Seen.WORD)

    @cached_property
    def unit(self) -> str:
        """The one unit that most of the cells carry, if any."""
        unit, cells = max(self.units.items(), key=lambda each: each[1], default=("", 0))
        others = self.filled - self.numbers - cells
        return unit if cells > self.numbers and others <= _SLIP_SHARE * self.filled else ""

    @property
    def kind(self) -> Kind:
        # The same few over and over, as doses are, may well be meant as groups.
        if self.unit and len(self.words) > min(_FEW_GROUPS, self.counts[Seen.WORD] / 2):
            return Kind.NUMBER
        numbers, dates, filled = self.numbers, self.total(*_DATES), self.filled
        values = max(numbers, dates)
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
    unit: str = ""
    # Words that differ from a more usual spelling only in letter case or the like, each with it.
    respellings: tuple[tuple[str, str], ...] = ()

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
        how = Convention(kind, decimal, day_first, unit=tally.unit if kind is Kind.NUMBER else "")
        if kind is Kind.TEXT:
            words = tally.words
            are_codes = len(words) > 1 and all(re.fullmatch("[A-Z]{2}", word) for word in words)
            # Whoever asks for text gets it as it is written.
            respellings = () if wish.kind or tally.units else other_spellings(words)
            how = replace(how, na_is_code=are_codes, respellings=respellings)
        conventions.append(how)
    return conventions


def conventions_like(
    tallies: Sequence[Tally], columns: Sequence[Column | None], decimal: str | None = None
) -> list[Convention]:
    """For cells that join `columns`: what they prove comes first, then the column's own habit."""
    proves_decimal = any(tally.decimal for tally in tallies)
    proves_order = any(tally.day_first is not None for tally in tallies)
    wishes = [
        ColumnOptions("", decimal=decimal)
        if column is None
        else ColumnOptions(
            column.name,
            column.kind,
            decimal or (None if proves_decimal else column.decimal),
            None if proves_order else column.day_first,
        )
        for column in columns
    ]
    # With no way to read them again, they keep their spelling.
    return [replace(how, respellings=()) for how in choose_conventions(tallies, wishes)]


def doubtful_cell(tally: Tally, how: Convention, *, doubts_points: bool = False) -> str | None:
    """A cell that could be read two ways, if no other cell of its column settles which."""
    examples = tally.examples
    if how.kind is Kind.DATE and tally.day_first is None:
        return examples.get(Seen.EITHER_FIRST)
    if how.kind is not Kind.NUMBER or tally.decimal:
        return None
    grouped = examples.get(Seen.POINT_OR_GROUP) if how.decimal == "," or doubts_points else None
    return examples.get(Seen.COMMA_OR_GROUP) or grouped
