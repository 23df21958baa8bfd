"""The evidence that a column's cells give about how to read them.

Tallies add up, so a file read in blocks is read as it would be as a whole.
"""

from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import TypeVar

from core.data.cells.dates import Order
from core.data.cells.forms import ANNOTATED, NUMBERS, Seen

Key = TypeVar("Key")
# A column with this many distinct words or numbers holds no categories.
WORDS_KEPT, LEVELS_KEPT = 150, 30
DATES_KEPT = 1000


@dataclass(frozen=True)
class Tally:
    counts: Counter[Seen] = field(default_factory=Counter)
    # One cell for each thing seen, and for each unit.
    examples: dict[Seen | str, str] = field(default_factory=dict)
    # The first distinct cells of each sort, and how often they occur.
    words: Counter[str] = field(default_factory=Counter)
    levels: Counter[str] = field(default_factory=Counter)
    marks: Counter[str] = field(default_factory=Counter)
    # Orders of magnitude, as digits before the decimal mark: of distinct numbers by their marks,
    # and of cells by their unit and by their label.
    digits: Counter[tuple[Seen, int]] = field(default_factory=Counter)
    units: Counter[tuple[str, int]] = field(default_factory=Counter)
    labels: Counter[tuple[str, int]] = field(default_factory=Counter)
    # How many dates exist in each order that their form leaves open.
    orders: Counter[Order] = field(default_factory=Counter)
    # Distinct days, and distinct times to the minute, in the order of the file.
    dates: tuple[str, ...] = ()
    times: tuple[str, ...] = ()

    def __add__(self, other: "Tally") -> "Tally":
        if not self.counts and not self.marks:
            return other
        return Tally(
            self.counts + other.counts,
            other.examples | self.examples,
            _first(self.words, other.words, WORDS_KEPT),
            _first(self.levels, other.levels, LEVELS_KEPT),
            _first(self.marks, other.marks, WORDS_KEPT),
            _first(self.digits, other.digits, WORDS_KEPT),
            _first(self.units, other.units, WORDS_KEPT),
            _first(self.labels, other.labels, WORDS_KEPT),
            self.orders + other.orders if other.orders else self.orders,
            _spread(self.dates, other.dates),
            _spread(self.times, other.times),
        )

    def spelled_as(self, part: "Tally") -> "Tally":
        """This tally with only `part`'s evidence on the decimal mark and the order of dates."""
        counts = self.counts.copy()
        for seen in NUMBERS[1:]:
            counts[Seen.NUMBER] += counts[seen] - part.counts[seen]
            counts[seen] = part.counts[seen]
        examples = self.examples | part.examples
        return replace(
            self,
            counts=counts,
            examples=examples,
            digits=part.digits,
            orders=part.orders,
            dates=part.dates,
        )

    def total(self, *seen: Seen) -> int:
        return sum(self.counts[each] for each in seen)

    @property
    def numbers(self) -> int:
        return self.total(*NUMBERS)

    @property
    def bare_numbers(self) -> int:
        """How many cells are numbers with no word beside them."""
        return self.numbers - self.total(*ANNOTATED)

    @property
    def filled(self) -> int:
        return self.total(*NUMBERS, Seen.DATE, Seen.TIME, Seen.WORD, Seen.IDLE)

    @property
    def decimal(self) -> str | None:
        """The decimal mark that most cells prove, if any."""
        lead = self.counts[Seen.COMMA] - self.counts[Seen.POINT]
        return None if lead == 0 else "," if lead > 0 else "."

    @property
    def day_first(self) -> bool | None:
        lead = self.orders[Order.DAY_FIRST] - self.orders[Order.MONTH_FIRST]
        return None if lead == 0 else lead > 0


def _first(one: Counter[Key], other: Counter[Key], most: int) -> Counter[Key]:
    return Counter(dict(islice((one + other).items(), most))) if other else one


def _spread(one: tuple[str, ...], other: tuple[str, ...]) -> tuple[str, ...]:
    return thinned([*dict.fromkeys(one + other)]) if other else one


def thinned(texts: list[str]) -> tuple[str, ...]:
    """The first texts, and later ones that start or end differently: these show every year."""
    if len(texts) <= DATES_KEPT:
        return tuple(texts)
    kept, starts, ends = texts[:DATES_KEPT], set[str](), set[str]()
    for index, text in enumerate(texts):
        if index >= DATES_KEPT and not (text[:2] in starts and text[-2:] in ends):
            kept.append(text)
        starts.add(text[:2])
        ends.add(text[-2:])
    return tuple(kept)
