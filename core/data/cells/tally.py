"""Counts of the cell formats in a column, used to decide how to parse it.

Tallies can be added, so reading a file in blocks gives the same result as reading it whole.
"""

from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import TypeVar

from core.data.cells.dates import Order
from core.data.cells.forms import ANNOTATED, NUMBERS, CellFormat

Key = TypeVar("Key")
# How many distinct words and numbers are tracked. A column with more is not categorical.
WORDS_KEPT, LEVELS_KEPT = 150, 30
DATES_KEPT = 1000


@dataclass(frozen=True)
class Tally:
    counts: Counter[CellFormat] = field(default_factory=Counter)
    # One example cell for each format and each unit.
    examples: dict[CellFormat | str, str] = field(default_factory=dict)
    # The first distinct words, numbers and missing-value markers, with their counts.
    words: Counter[str] = field(default_factory=Counter)
    levels: Counter[str] = field(default_factory=Counter)
    marks: Counter[str] = field(default_factory=Counter)
    # Orders of magnitude (digits before the decimal mark): of distinct numbers by format, and of
    # cells by unit and by label.
    digits: Counter[tuple[CellFormat, int]] = field(default_factory=Counter)
    units: Counter[tuple[str, int]] = field(default_factory=Counter)
    labels: Counter[tuple[str, int]] = field(default_factory=Counter)
    # For ambiguous dates, how many are valid in each order.
    orders: Counter[Order] = field(default_factory=Counter)
    # Distinct days, and distinct times to the minute, in file order.
    dates: tuple[str, ...] = ()
    times: tuple[str, ...] = ()

    def __add__(self, other: "Tally") -> "Tally":
        if not self.counts and not self.marks:
            return other
        return Tally(
            self.counts + other.counts,
            other.examples | self.examples if other.examples else self.examples,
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
        """Return a copy that takes its decimal mark and date order evidence from `part`."""
        counts = self.counts.copy()
        for seen in NUMBERS[1:]:
            counts[CellFormat.NUMBER] += counts[seen] - part.counts[seen]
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

    def total(self, *seen: CellFormat) -> int:
        return sum(self.counts[each] for each in seen)

    @property
    def numbers(self) -> int:
        return self.total(*NUMBERS)

    @property
    def bare_numbers(self) -> int:
        """The count of numbers without a unit, label or flag."""
        return self.numbers - self.total(*ANNOTATED)

    @property
    def filled(self) -> int:
        return self.total(
            *NUMBERS, CellFormat.DATE, CellFormat.TIME, CellFormat.WORD, CellFormat.IN_VALUELESS_ROW
        )

    @property
    def decimal(self) -> str | None:
        """The decimal mark used by most unambiguous cells, if any."""
        lead = self.counts[CellFormat.COMMA] - self.counts[CellFormat.POINT]
        return None if lead == 0 else "," if lead > 0 else "."

    @property
    def day_first(self) -> bool | None:
        lead = self.orders[Order.DAY_FIRST] - self.orders[Order.MONTH_FIRST]
        return None if lead == 0 else lead > 0


def _first(one: Counter[Key], other: Counter[Key], most: int) -> Counter[Key]:
    return Counter(dict(islice((one + other).items(), most))) if other else one


def _spread(one: tuple[str, ...], other: tuple[str, ...]) -> tuple[str, ...]:
    return subsampled([*dict.fromkeys(one + other)]) if other else one


def subsampled(texts: list[str]) -> tuple[str, ...]:
    """Keep the first texts, and later ones with a new prefix or suffix to cover every year."""
    if len(texts) <= DATES_KEPT:
        return tuple(texts)
    kept, starts, ends = texts[:DATES_KEPT], set[str](), set[str]()
    for index, text in enumerate(texts):
        if index >= DATES_KEPT and not (text[:2] in starts and text[-2:] in ends):
            kept.append(text)
        starts.add(text[:2])
        ends.add(text[-2:])
    return tuple(kept)
