"""Decide whether a text row is the header of a second table or a row without values."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from core.data.cells import parse_column
from core.data.cells.statistic_names import statistic_named
from core.data.reading.captions import are_units
from core.data.reading.profile import Profile
from core.data.reading.rows import (
    NUMBER,
    WORD,
    Row,
    cell_types,
    filled_count,
    is_repeat_of,
    texts_of,
)
from core.data.table import Reason

ROWS_COMPARED = 40
_YEARS = range(1700, 2201)


def other_table_reason(
    above: Sequence[Row],
    names: Row,
    below: Sequence[Row],
    profile: Profile,
    header: Sequence[str],
    *,
    is_apart: bool = True,
) -> Reason:
    """Classify the row `names`. It is a header if types or magnitudes change below it."""
    types, texts = cell_types(names), [text for text in texts_of(names) if text]
    if not above or not below or len(texts) < 2 or is_repeat_of(header, names):
        return Reason.NONE
    right, wrong = profile.compare(types)
    if right:
        return Reason.OTHER_TABLE if _are_years(names, [*above, *below]) else Reason.NONE
    are_words = types.count(WORD) == len(set(texts)) == len(texts)
    if not wrong or not are_words or profile.lenient_types(names) or are_units(texts):
        return Reason.NONE
    valued = [row for row in below if NUMBER in cell_types(row)]
    if not valued:
        return Reason.OTHER_TABLE
    pairs = [pair for pair in zip(texts_of(names), header, strict=False) if all(pair)]
    known = {name.casefold() for name in header}
    is_cased_alike = all(text[0].islower() == name[0].islower() for text, name in pairs)
    shares_a_name = any(text.casefold() in known for text in texts)
    if any(map(statistic_named, texts[1:])):
        return Reason.OTHER_TABLE
    if not _continues(above, valued, profile):
        has_capitals = all(text[0].isupper() for text in texts)
        is_sure = is_apart and (is_cased_alike or shares_a_name or has_capitals)
        return Reason.OTHER_TABLE if is_sure else Reason.POSSIBLE_TABLE
    is_possible = shares_a_name or (is_cased_alike and (is_apart or not texts[-1].islower()))
    return Reason.POSSIBLE_TABLE if is_possible else Reason.NONE


def _continues(above: Sequence[Row], below: Sequence[Row], profile: Profile) -> bool:
    """Return whether the rows below have the same column types and magnitudes as those above."""
    # Totals are far larger than the data, and would make almost any value look in range.
    above = [row for row in above if not any(map(statistic_named, texts_of(row)))] or above
    row_types = [profile.lenient_types(row) or cell_types(row) for row in below]
    if 2 * sum(profile.compare(types)[1] > 0 for types in row_types) > len(below):
        return False
    if max(map(filled_count, row_types)) < min(filled_count(cell_types(row)) for row in above[-3:]):
        return False
    for position in (
        position for position, cell_type in enumerate(profile.types[:20]) if cell_type == NUMBER
    ):
        cells = [row[position] if position < len(row) else "" for row in (*above, *below)]
        values = parse_column("", cells).values
        upper, lower = (part[np.isfinite(part)] for part in np.split(values, [len(above)]))
        if len(upper) and len(lower):
            distance = max(lower.min() - upper.max(), upper.min() - lower.max())
            if distance > max(np.ptp(upper), np.ptp(lower) / 2):
                return False
    return True


def _are_years(names: Row, others: Sequence[Row]) -> bool:
    """Return whether a row holds evenly spaced years and the rows around it hold no years."""

    def years(row: Row) -> list[int]:
        return [int(t) for t in texts_of(row) if len(t) == 4 and t.isdecimal() and int(t) in _YEARS]

    own = years(names)
    steps = {after - before for before, after in pairwise(own)}
    are_all = len(own) == cell_types(names).count(NUMBER) > 1
    return are_all and steps in ({1}, {-1}, {5}, {10}) and not any(map(years, others))
