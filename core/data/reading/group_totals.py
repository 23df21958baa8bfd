"""Find total rows labelled only with a group name. Together they sum to all other rows."""

from collections.abc import Iterator

import numpy as np

from core.arrays import Floats, Indices, Mask
from core.data.reading.segments import Hint, Segments
from core.data.reading.summary_statistics import half_unit

# Evidence thresholds as in `summaries`, but higher because many row sets are tested.
_SURE, _SURE_IF_LABELLED = 5.0, 3.0
_MIN_ROWS = 6
_COLUMNS_TRIED = 3


def group_totals(segments: Segments, is_named: Mask) -> Indices:
    """Return the indices of such totals. Needs every segment to be a single row."""
    size = len(segments)
    if size < _MIN_ROWS or (segments.sizes > 1).any():
        return np.arange(0)
    values, everything = np.nan_to_num(segments.totals), np.arange(size)
    # Also try without a grand total at either end.
    tables = [everything, everything[:-1], everything[1:]]
    for items in [everything[~is_named]] * bool(is_named.any()) + tables:
        # The totals hold half of the column sum, so some rows must be well above the mean.
        if len(items) < _MIN_ROWS or not _has_large_rows(values[items]):
            continue
        for chosen in _sets(values[items], segments.groups[items]):
            is_labelled = (segments.hints[items[chosen]] >= Hint.MENTION).all()
            if _evidence(values[items], chosen) >= (_SURE_IF_LABELLED if is_labelled else _SURE):
                return items[chosen]
    return np.arange(0)


def _has_large_rows(values: Floats) -> bool:
    return bool(
        ((values.min(axis=0) >= 0) & (values.max(axis=0) > 1.4 * values.mean(axis=0))).any()
    )


def _sets(values: Floats, groups: Indices) -> Iterator[Indices]:
    """Yield candidate sets of rows that hold half of some column's sum."""
    size, half = len(values), values.sum(axis=0) / 2
    is_summable = (values.min(axis=0) >= 0) & (half > 0)
    for position in np.flatnonzero(is_summable)[:_COLUMNS_TRIED]:
        column, tolerance = values[:, position], 1e-9 * half[position]
        for order in (np.arange(size), np.arange(size)[::-1]):
            yield order[_group_total_rows(column[order])]
            # Totals at one end, such as quarters listed below the months.
            length = int(np.searchsorted(column[order].cumsum(), half[position] - tolerance)) + 1
            if abs(column[order[:length]].sum() - half[position]) <= tolerance:
                yield order[:length]
        # Totals that share a label, such as a country listed among its regions for each year.
        for names in groups.T:
            for name in np.flatnonzero(
                np.abs(np.bincount(names, column) - half[position]) <= tolerance
            ):
                yield np.flatnonzero(names == name)


def _group_total_rows(values: Floats) -> Indices:
    """Return rows that each equal the sum of the rows up to the next, if they cover all rows."""
    running, heads, head = values.cumsum(), [], 0
    while head < len(values):
        wanted = running[head] + values[head]
        tolerance = half_unit(values[head : head + 1])[0] / 2 + 1e-9 * wanted
        last = int(np.searchsorted(running, wanted - tolerance))
        if last == len(values) or last <= head or abs(running[last] - wanted) > tolerance:
            return np.arange(0)
        heads.append(head)
        head = last + 1
    return np.array(heads, np.intp)


def _evidence(values: Floats, chosen: Indices) -> float:
    """Return the evidence that `chosen` rows sum to the rest. Year or rate columns need not."""
    if not 2 <= len(chosen) <= len(values) / 2.5:
        return 0.0
    own, rest = values[chosen], np.delete(values, chosen, axis=0)
    units = 2 * half_unit(values[:100]).min(axis=0)
    adds_up = np.abs(own.sum(axis=0) - rest.sum(axis=0)) <= units / 2
    is_ordinary = (rest.min(axis=0) <= own.min(axis=0)) & (own.max(axis=0) <= rest.max(axis=0))
    if not (adds_up | is_ordinary | ~own.any(axis=0)).all():
        return 0.0
    # A chance match is off by about the standard deviation of a sum. Proportional columns count
    # once.
    digits = np.log10(np.maximum(1, 2.5 * values.std(axis=0) * np.sqrt(len(values)) / units))
    shares = (own[0] / own.sum(axis=0)).round(9)
    distinct = dict(zip(shares[adds_up].tolist(), digits[adds_up].tolist(), strict=True))
    is_divided = any(
        len(_group_total_rows(c)) == len(chosen)
        for v in (values, values[::-1])
        for c in v.T[adds_up][:1]
    )
    return sum(distinct.values()) * (1 + (len(chosen) - 1) / 2 * is_divided)
