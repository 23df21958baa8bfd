"""Rows that add up other rows, told by their labels and by their arithmetic."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import islice

import numpy as np

from core.arrays import Floats
from core.data.cells import parse_column
from core.data.reading.rows import NUMBER, WORD, Row, filled_count, outline, texts_of

_SUM = (
    r"(?:grand |sub-?|sous-|zwischen|gesamt)?(?:totals?|totale|totaal|sum|summe|somme|suma|ergebnis"
    r"|gesamt|insgesamt|razem|celkem|toplam|итого|всего|合计|合計|总计|小计|小計|합계|Σ|∑)"
)
TOTAL = re.compile(
    rf"(?:{_SUM}(?: g[eé]n[eé]ral)?|average|avg|mean|mittelwert|moyenne)\s*(?:[:=]|\(.*\))?",
    re.IGNORECASE,
)
_MANY_TERMS = 200
_MOST_COLUMNS = 20
_GLANCE = 20
# Odds against chance that settle a doubtful total.
LONG_ODDS = 200
_SUBTOTAL = re.compile(r"sub-?total|sous-total|zwischen|小[计計]", re.IGNORECASE)
_SUM_IN_LABEL = re.compile(rf"(?:^|\s){_SUM}:?$|^{_SUM}\s", re.IGNORECASE)


def speaks_of_sum(label: str) -> bool:
    """As "Subtotal", "North Total" and "Total sales" do."""
    return _SUM_IN_LABEL.search(label) is not None


def summed(row: Row, others: Sequence[Row], fewest: int) -> list[Floats]:
    """The terms of each of the row's numbers, if every one is the sum of its column in `others`."""
    columns = []
    for value, terms in _numbers_and_terms(row, others):
        if len(terms) < fewest or not math.isclose(sum(terms), value, rel_tol=1e-6):
            return []
        # One huge value is its own sum.
        if any(math.isclose(term, value, rel_tol=1e-5) for term in terms):
            return []
        columns.append(np.array(terms))
    return columns


def outweighed(row: Row, others: Sequence[Row]) -> list[Floats]:
    """Like `summed`, where `others` are only the last rows: a total is at least their sum.

    A column with negative numbers tells nothing.
    """
    columns = []
    # The few rows above it nearly always settle that it is data.
    glance = islice(_numbers_and_terms(row, others[-_GLANCE:]), _MOST_COLUMNS)
    if any(abs(value) <= max(map(abs, terms), default=-1) for value, terms in glance):
        return []
    for value, terms in islice(_numbers_and_terms(row, others), _MOST_COLUMNS):
        if len(terms) >= _MANY_TERMS and min(terms) > 0:
            if value < sum(terms):
                return []
            columns.append(np.array(terms))
    return columns


def _numbers_and_terms(row: Row, others: Sequence[Row]) -> Iterator[tuple[float, list[float]]]:
    for place in (place for place, letter in enumerate(outline(row)) if letter == NUMBER):
        cells = [each[place] for each in (*others, row) if len(each) > place]
        *terms, value = parse_column("", cells).values.tolist()
        yield value, [term for term in terms if term and math.isfinite(term)]


def odds_against_chance(columns: Sequence[Floats]) -> float:
    """Roughly, that a row of data would hold the sums of these columns."""
    return math.prod(_odds_by_column(columns))


def _odds_by_column(columns: Sequence[Floats]) -> list[float]:
    """They grow with a sum's digits and its lead over its terms. Multiples count as one column."""
    odds = {}
    for terms in columns:
        exact = [Fraction(str(term)) for term in terms[-_MANY_TERMS:].tolist()]
        step = Fraction(
            math.gcd(*(term.numerator for term in exact)),
            math.lcm(*(term.denominator for term in exact)),
        )
        steps = tuple(int(term / step) for term in exact)
        lead = abs(sum(steps)) / max(map(abs, steps))
        odds[steps] = max(1.0, min(abs(sum(steps)), 10**9) * lead**2)
    return [*odds.values()]


def is_beyond_chance(columns: Sequence[Floats]) -> bool:
    """For a row with no other sign. In a doubling series, each row is the sum of those above."""
    long = [terms for terms in columns if len(terms) > 5 or (terms % 1).any()]
    long = [each for each in long if not math.isclose(sum(each[:-1].tolist()), each[-1])]
    with np.errstate(all="ignore"):
        are_unrelated = any(
            len(terms) != len(long[0]) or not np.allclose(terms / terms[0], long[0] / long[0][0])
            for terms in long[1:]
        )
    return are_unrelated and sum(odds >= LONG_ODDS for odds in _odds_by_column(long)) > 1


def subtotal_column(rows: Sequence[Row], outlines: Sequence[str]) -> int | None:
    """The column whose labels mark totals among these rows of data.

    "Total" may be a category, and among its many rows one easily adds up by chance.
    """
    filled = [index for index, letters in enumerate(outlines) if filled_count(letters)]
    start, labelled = 0, Counter[int]()
    odds: dict[int, list[float]] = {}
    # A total in the last row is a footer.
    for index in filled[:-1]:
        row = rows[index]
        words = (found.start() for found in re.finditer(WORD, outlines[index]))
        place = next((each for each in words if speaks_of_sum(str(row[each]).strip())), None)
        if place is None:
            continue
        group = rows[index + 1 :] if index == filled[0] else rows[start:index]
        if columns := summed(row, group, 2):
            if _is_subtotal_of(str(row[place]).strip(), group):
                return place
            odds.setdefault(place, []).append(odds_against_chance(columns))
        labelled[place] += 1
        start = index + 1
    for place, found in odds.items():
        if math.prod(found) >= LONG_ODDS * math.comb(labelled[place], len(found)):
            return place
    return None


def _is_subtotal_of(label: str, group: Sequence[Row]) -> bool:
    """As "Subtotal" is of any rows, and "North Total" of those that say "North"."""
    name = _SUM_IN_LABEL.sub("", label).strip()
    return bool(_SUBTOTAL.search(label) or (name and any(name in texts_of(row) for row in group)))
