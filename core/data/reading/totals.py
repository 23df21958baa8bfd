"""Rows that add up other rows, told by their labels and by their arithmetic."""

import math
import re
from collections.abc import Sequence

import numpy as np

from core.arrays import Floats
from core.data.cells import parse_column
from core.data.reading.rows import NUMBER, WORD, Row, outline, texts_of

_SUM = (
    r"(?:grand |sub-?|sous-|zwischen|gesamt)?(?:totals?|totale|totaal|sum|summe|somme|suma|ergebnis"
    r"|gesamt|insgesamt|razem|celkem|toplam|итого|всего|合计|合計|总计|小计|小計|합계)"
)
TOTAL = re.compile(
    rf"(?:{_SUM}(?: g[eé]n[eé]ral)?|average|avg|mean|mittelwert|moyenne)\s*(?:[:=]|\(.*\))?",
    re.IGNORECASE,
)
_SUM_IN_LABEL = re.compile(rf"(?:^|\s){_SUM}:?$|^{_SUM}\s", re.IGNORECASE)


def speaks_of_sum(label: str) -> bool:
    """As "Subtotal", "North Total" and "Total sales" do."""
    return _SUM_IN_LABEL.search(label) is not None


def summed(row: Row, others: Sequence[Row], fewest: int) -> list[Floats]:
    """The terms of each of the row's numbers, if every one is the sum of its column in `others`."""
    columns = []
    for place in (place for place, letter in enumerate(outline(row)) if letter == NUMBER):
        values = parse_column(
            "", [each[place] for each in (*others, row) if len(each) > place]
        ).values
        terms = values[:-1][np.isfinite(values[:-1]) & (values[:-1] != 0)].tolist()
        if len(terms) < fewest or not math.isclose(sum(terms), values[-1], rel_tol=1e-6):
            return []
        # One huge value is its own sum.
        if any(math.isclose(term, values[-1], rel_tol=1e-5) for term in terms):
            return []
        columns.append(np.array(terms))
    return columns


def is_beyond_chance(columns: Sequence[Floats]) -> bool:
    """1, 2, 3, 4, 10 may be data, and so may twice that; but hardly two unrelated columns."""
    long = [terms for terms in columns if len(terms) > 3]
    with np.errstate(all="ignore"):
        return any(
            len(terms) != len(long[0]) or not np.allclose(terms / terms[0], long[0] / long[0][0])
            for terms in long[1:]
        )


def subtotal_column(rows: Sequence[Row]) -> int | None:
    """The column whose labels mark totals among these rows of data, if one of them adds up."""
    filled = [row for row in rows if any(texts_of(row))]
    start = 0
    # A total in the last row is a footer.
    for index, row in enumerate(filled[:-1]):
        labels = zip(texts_of(row), outline(row), strict=True)
        places = [
            p for p, (text, letter) in enumerate(labels) if letter == WORD and speaks_of_sum(text)
        ]
        if places:
            if summed(row, filled[start:index] if index else filled[1:], 2):
                return places[0]
            start = index + 1
    return None
