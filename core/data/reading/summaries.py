"""Detect summary rows: those that equal the sum, mean or another statistic of other rows.

The values decide. A row's label and position only set how much evidence is required. Evidence is
measured in digits, -log10(p): 3 means that a data row would match once in 1,000 times.
"""

from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats, Indices, Mask
from core.data.reading.group_totals import group_totals
from core.data.reading.segments import Hint, Segments
from core.data.reading.summary_statistics import DataSegments, RowRanges, evidence, half_unit
from core.data.table import Reason
from core.lazy import pd
from core.progress import report

# Indexed by `Hint`: the evidence needed to exclude a row, and to ask the user about it.
_SURE = np.array([np.inf, 4.0, 1.7, 2.3, 2.3])
_DOUBTFUL = np.array([np.inf, 3.4, 1.3, 1.3, 1.3])
# The penalty for each unmatched column with an in-range value, such as a rate in a total row.
_UNMATCHED_PENALTY = 0.6
_STATISTICS = [Reason(each) for each in range(Reason.SUM, Reason.STATISTIC)]
_EXTREMES = (Reason.MINIMUM, Reason.MAXIMUM)
_RANGES_ABOVE, _RANGES_BELOW = 4, 2
_FOOTER_ROWS = 12
_PAIRS_AT_ONCE = 20_000
_MAX_ROUNDS = 15


@dataclass(frozen=True)
class Summaries:
    # By table row.
    reasons: dict[int, Reason]
    # Rows labelled like summaries whose values show that they are data.
    label_only: list[int]


def find_summaries(segments: Segments) -> Summaries:
    has_values = np.asarray(segments.counts.any(axis=1))
    gaps = np.diff(segments.follows_gap.cumsum()[has_values], prepend=0) > 0
    segments = replace(segments.only(has_values), follows_gap=gaps)
    if segments.sizes.sum() < 3:
        return Summaries({}, [])
    with np.errstate(all="ignore"):
        search = _Search(segments)
        search.run()
        reasons, label_only = search.outcome()
    found = np.flatnonzero(reasons)
    by_row = zip(segments.rows[found].tolist(), map(Reason, reasons[found].tolist()), strict=True)
    return Summaries(dict(by_row), segments.rows[label_only].tolist())


class _Search:
    def __init__(self, segments: Segments) -> None:
        self.segments, size = segments, len(segments)
        self.reasons = np.zeros(size, np.intp)
        self.is_suspect = np.zeros(size, bool)
        # Rows that a confirmed summary includes, which shows that they are data.
        self.is_counted = np.zeros(size, bool)
        self.in_footer = np.cumsum(segments.sizes[::-1])[::-1] <= _FOOTER_ROWS
        self.hints = segments.hints.copy()
        ends = [0, *range(max(0, size - 3), size)]
        self.hints[ends] = np.maximum(self.hints[ends], Hint.POSITION) * (segments.sizes[ends] == 1)
        # "Min" next to "Mean", or next to "Max" at the end, also counts as a statistic's name.
        is_whole, runs = segments.is_whole_label, np.cumsum(~segments.is_whole_label)
        is_anchor = (self.hints == Hint.NAME) | (np.arange(size) == size - 1)
        lengths, anchors = (
            np.bincount(runs, each)[runs] for each in (is_whole, is_whole & is_anchor)
        )
        self.hints[is_whole & (lengths > 1) & (anchors > 0)] = Hint.NAME
        self.labels = pd.factorize(segments.labels)[0]
        self.recurs = (np.bincount(self.labels)[self.labels] > 1) & (self.hints >= Hint.MENTION)
        # Rows with the same hint are judged as a class. The last row, where totals usually are, is
        # a class of its own.
        alike = self.hints * len(Reason) + segments.statistics
        alike[-1] += (self.hints[-1] <= Hint.APART) * len(Hint) * len(Reason)
        self.classes = pd.factorize(np.where(self.recurs, -1 - self.labels, alike))[0]

    def run(self) -> None:
        is_named = self.hints == Hint.NAME
        self.reasons[group_totals(self.segments, is_named)] = Reason.SUM
        for _ in range(_MAX_ROUNDS):
            report("Reading")
            is_open = self.reasons == 0
            # Try without the named rows first: they may be statistics that cannot be verified.
            found = (is_named & is_open).any() and self._round(is_open & ~is_named)
            if not (found or self._round(is_open)):
                return

    def outcome(self) -> tuple[Indices, Mask]:
        """Return each segment's `Reason`, and a mask of data rows with a summary-like label."""
        segments, reasons = self.segments, self.reasons.copy()
        is_found = reasons > 0
        is_open = ~is_found & ~self.is_counted
        is_named = is_open & (self.hints == Hint.NAME)
        beside = is_found
        for _ in range(_FOOTER_ROWS):
            beside = beside | (is_named & (np.pad(beside, 1)[:-2] | np.pad(beside, 1)[2:]))
        # Adjacent summaries do not include these rows, so they are not data.
        is_clear = (segments.hints == Hint.NAME) | (segments.statistics == Reason.STATISTIC)
        reasons[is_named & beside & is_clear] = Reason.STATISTIC
        shares = np.bincount(self.classes, is_found) / np.bincount(self.classes)
        is_like_others = shares[self.classes] >= 0.5
        is_data = ~is_found & (self.hints < Hint.NAME)
        at_edge = (np.cumsum(is_data[::-1])[::-1] == 0) | (np.cumsum(is_data) == 0)
        at_edge |= np.roll(segments.follows_gap, -1)
        # A company named Total has values in the usual range. So does a mean.
        others = np.fmax.reduce(segments.highs[is_data], axis=0, initial=np.nan)
        lowest = np.fmin.reduce(segments.lows[is_data], axis=0, initial=np.nan)
        is_large = (segments.highs > 1.5 * others).any(axis=1) & ~(segments.highs < lowest).any(
            axis=1
        )
        is_sum, is_extreme = (
            segments.statistics == Reason.SUM,
            np.isin(segments.statistics, _EXTREMES),
        )
        is_plausible = (~is_sum & ~is_extreme) | ~segments.is_whole_label
        is_plausible &= at_edge & (~self.recurs | ~segments.is_whole_label)
        is_plausible |= (
            is_sum & is_large & (self.recurs | (segments.highs > others).all(axis=1) | at_edge)
        )
        doubtful = is_named & (is_plausible | is_like_others | beside) | (self.is_suspect & is_open)
        reasons[(doubtful | self._under_last_total(is_open)) & (reasons == 0)] = (
            Reason.POSSIBLE_SUMMARY
        )
        return reasons, (reasons == 0) & is_named & ~self.recurs

    def _under_last_total(self, is_open: Mask) -> Mask:
        """Return the few rows below a grand total, such as "Change" or "Target"."""
        is_total = (self.reasons > 0) & self.segments.is_whole_label & ~self.recurs
        first = int((self.reasons > 0).argmax())
        is_below = np.arange(len(is_open)) > first
        is_footer = is_total[first] and self.in_footer[first] and 2 * is_below.sum() < first + 4
        return np.asarray(is_open & is_below & is_footer)

    def _round(self, is_data: Mask) -> bool:
        """Test each undecided candidate against the `is_data` rows. Return whether any passed."""
        is_open = self.reasons == 0
        follows_summary = np.append(False, ~is_open[:-1]) & self.in_footer & is_open
        hints = np.where(follows_summary, np.maximum(self.hints, Hint.APART), self.hints)
        if not is_data.any() or not (is_open & (hints > 0)).any():
            return False
        data = DataSegments(self.segments, is_data)
        items, starts, stops, costs = self._pairs(is_data, is_open & (hints > 0))
        own = _counts(is_data)[0][items]
        is_inside = is_data[items] & (starts <= own) & (own < stops)
        parts = [
            _score(
                self.segments,
                items[part],
                hints[items[part]],
                follows_summary[items[part]],
                self.recurs[items[part]],
                RowRanges(data, starts[part], stops[part], own[part], is_inside[part]),
            )
            for first in range(0, len(items), _PAIRS_AT_ONCE)
            for part in [slice(first, first + _PAIRS_AT_ONCE)]
        ]
        if not parts:
            return False
        digits, reasons, agrees, sizes = (np.concatenate(each) for each in zip(*parts, strict=True))
        digits -= costs
        matched = np.flatnonzero(digits > -np.inf)
        ranked = matched[np.lexsort((-digits[matched], ~agrees[matched], items[matched]))]
        best = ranked[np.unique(items[ranked], return_index=True)[1]]
        passed = best[self._passes(items[best], hints, digits[best], agrees[best], sizes[best])]
        self.reasons[items[passed]] = reasons[passed]
        depth = np.zeros(len(data.items) + 1)
        np.add.at(depth, starts[passed], 1)
        np.add.at(depth, stops[passed], -1)
        self.is_counted[is_data] |= depth.cumsum()[:-1] > 0
        return bool(len(passed))

    def _passes(
        self, items: Indices, hints: Indices, digits: Floats, agrees: Mask, sizes: Floats
    ) -> Mask:
        """Return which candidates pass, correcting for multiple comparisons.

        Some rows of a large class match by chance. If most match, their evidence is pooled.
        """
        classes, hint = self.classes[items], hints[items]
        members = np.bincount(self.classes, self.hints > 0)
        earlier = np.bincount(self.classes, self.reasons > 0)

        def by_class(values: Floats | Mask) -> Floats:
            return np.asarray(np.bincount(classes, values, len(members))[classes], np.float64)

        # A single row equals its own sum and mean, so a one-row group counts only beside larger
        # ones.
        is_group = sizes > 1
        counts = is_group | ((by_class(is_group) + earlier[classes] > 0) & (hint >= Hint.MENTION))
        counts &= agrees | (digits > 0.5)
        is_usual = 2 * (by_class(counts) + earlier[classes]) >= members[classes]
        pooled = by_class(np.where(counts, digits, 0)) + 3 * earlier[classes]
        alone = np.where(is_group, digits - np.log10(np.maximum(members[classes], 1)), -np.inf)
        total = np.where(
            is_usual & counts, np.maximum(pooled - (members[classes] > 1), alone), alone
        )
        passed = (total >= _SURE[hint]) | (is_usual & counts & agrees)
        is_level = self.recurs[items] & ~is_usual
        self.is_suspect[items[~passed & ~is_level & (total >= _DOUBTFUL[hint])]] = True
        return np.asarray(passed)

    def _pairs(self, is_data: Mask, is_candidate: Mask) -> tuple[Indices, Indices, Indices, Floats]:
        """Return the (candidate, start, stop) ranges to test, and an evidence penalty for each."""
        items, total = np.flatnonzero(is_candidate), int(is_data.sum())
        before, after = _counts(is_data)
        is_marked = (self.hints >= Hint.APART) | (self.reasons > 0)
        is_marked &= ~self.segments.follows_gap | (self.hints > Hint.APART)
        gaps = before[self.segments.follows_gap]
        own, next_ = before[items], after[items]
        ranges: list[tuple[Indices, Indices, Indices, float]] = []
        # Groups end at any marked row. Nested groups end only at rows not yet found to be
        # summaries.
        for marked in (is_marked, is_marked & (self.reasons == 0)) if is_marked.any() else ():
            cuts = np.unique(np.r_[0, gaps, after[marked]])
            for rank in range(1, _RANGES_ABOVE + 1):
                index = np.asarray(np.searchsorted(cuts, own)) - rank
                has = index >= 0
                ranges.append((items[has], cuts[index[has]], own[has], np.log10(rank)))
            cuts = np.unique(np.r_[gaps, before[marked], total])
            for rank in range(1, _RANGES_BELOW + 1):
                index = np.searchsorted(cuts, next_, side="right") + rank - 1
                has = index < len(cuts)
                ranges.append((items[has], next_[has], cuts[index[has]], np.log10(2 * rank)))
            if not self.reasons.any():
                break
        # Also try all other rows and, near the end of the table, all rows above.
        first = np.zeros(len(items), np.intp)
        few = (np.arange(len(items)) < _FOOTER_ROWS) | self.in_footer[items] | (len(items) < 200)
        ranges.append((items[few], first[few], first[few] + total, 0.0))
        foot = self.in_footer[items]
        ranges.append((items[foot], first[foot], own[foot], 0.0))
        pairs, starts, stops = (np.concatenate([each[at] for each in ranges]) for at in range(3))
        costs = np.concatenate([np.full(len(each[0]), each[3]) for each in ranges])
        lowest, highest = self._bounds(before, after, total)
        valid = (lowest[pairs] <= starts) & (starts < stops) & (stops <= highest[pairs])
        return pairs[valid], starts[valid], stops[valid], costs[valid]

    def _bounds(self, before: Indices, after: Indices, total: int) -> tuple[Indices, Indices]:
        """Return range limits, so that a summary never includes a row with its own label."""
        lowest, highest = np.zeros(len(before), np.intp), np.full(len(before), total)
        items = np.flatnonzero(self.recurs & (self.reasons == 0))
        items = items[np.argsort(self.labels[items], kind="stable")]
        is_same = np.diff(self.labels[items]) == 0
        earlier, later = items[:-1][is_same], items[1:][is_same]
        lowest[later], highest[earlier] = after[earlier], before[later]
        return lowest, highest


def _counts(is_data: Mask) -> tuple[Indices, Indices]:
    """Return the number of data segments before, and up to and including, each segment."""
    after = np.cumsum(is_data, dtype=np.intp)
    return after - is_data.astype(np.intp), after


def _score(
    segments: Segments,
    items: Indices,
    hints: Indices,
    follows_summary: Mask,
    recurs: Mask,
    ranges: RowRanges,
) -> tuple[Floats, Indices, Mask, Floats]:
    """Return per pair: evidence, best statistic, whether the label names it, and row count."""
    values, named = segments.lows[items], segments.statistics[items]
    is_filled = ~np.isnan(values) & (ranges.counts > 0)
    halves, is_labelled = half_unit(values), hints >= Hint.MENTION
    best, reasons = np.full(len(items), -np.inf), np.zeros(len(items), np.intp)
    agrees = np.zeros(len(items), bool)
    is_of_all = (ranges.start == 0) & (ranges.stop >= len(ranges.data.items) - _FOOTER_ROWS)
    is_of_all &= (ranges.sizes[:, 0] >= 3) & ((ranges.stop <= ranges.own) | (hints == Hint.NAME))
    is_plain = ~is_labelled | (named <= Reason.MEAN)
    for statistic in _STATISTICS:
        is_own = is_labelled & (named == statistic)
        wanted = is_own | (follows_summary & is_of_all) | (is_plain & (statistic <= Reason.MEAN))
        if statistic > Reason.DEVIATION:
            # Any row can equal the minimum or maximum of a few others by chance.
            wanted &= is_of_all | ((hints == Hint.NAME) & (ranges.stop <= ranges.own))
        if not wanted.any():
            continue
        options = ranges.statistics(statistic, wanted, values)
        errors = np.fmin.reduce([np.abs(values - option) for option in options])
        allowed = halves + 1e-9 * np.abs(values)
        if statistic in _EXTREMES:
            # A minimum or maximum is a copy of a value, so only a labelled one may be rounded.
            allowed -= halves * ~is_own[:, None]
        if is_own.any():
            # Allow for rounded terms and for truncated results.
            near = 0.01 * np.abs(values)
            if statistic is Reason.SUM:
                near = np.minimum(near, np.sqrt(ranges.counts) * ranges.data.steps)
            allowed += is_own[:, None] * near
        matches = (errors <= allowed) & is_filled & wanted[:, None]
        is_complete = (matches == is_filled).all(axis=1)
        has_match = matches.any(axis=1) & (
            is_complete | is_own | ((hints > Hint.POSITION) & (statistic <= Reason.MEAN))
        )
        if not has_match.any():
            continue
        is_ordinary = (ranges.lows <= values) & (values <= ranges.highs)
        is_explained = (matches | is_ordinary | ~is_filled).all(axis=1)
        has_match &= is_explained | (is_own & (hints == Hint.NAME))
        if statistic is Reason.SUM:
            # In a doubling series each value is the sum of the earlier ones, so require a larger
            # jump.
            lead = np.where(hints == Hint.APART, 1.001, 2)[:, None]
            has_match &= is_labelled | (np.abs(values) > lead * np.abs(ranges.highs)).any(axis=1)
        unmatched = (is_filled & ~matches).sum(axis=1)
        is_informative = matches
        if statistic is Reason.MEAN:
            # The centre point of a designed experiment equals the mean of its factor levels.
            is_middle = np.abs(2 * values - ranges.lows - ranges.highs) <= 1e-9 * np.abs(values)
            is_informative = matches & (~is_middle | (hints > Hint.POSITION)[:, None])
        digits = np.where(is_informative, evidence(ranges, values, errors, halves), 0).sum(axis=1)
        digits -= _UNMATCHED_PENALTY * np.minimum(unmatched, 3) + np.log10(len(options))
        # Most values are near the mean, so a match in only some columns is weak evidence.
        digits -= unmatched * (statistic is not Reason.SUM) * ~is_own
        is_named = is_own & (hints == Hint.NAME) & (2 * unmatched < is_filled.sum(axis=1))
        better = has_match & ((is_named & ~agrees) | ((digits > best) & (is_named == agrees)))
        best[better], reasons[better], agrees[better] = digits[better], statistic, is_named[better]
    is_whole = (ranges.start == 0) & (ranges.stop == len(ranges.data.items))
    is_group_total = (hints == Hint.NAME) & (recurs | ~segments.is_whole_label[items])
    may_exceed = is_labelled & (named == Reason.SUM) & (best == -np.inf)
    may_exceed &= (is_whole & segments.is_whole_label[items]) | is_group_total
    if may_exceed.any():
        exceeds = may_exceed & _exceeds_sum(ranges, values, is_filled)
        best[exceeds], reasons[exceeds], agrees[exceeds] = 1.0, Reason.SUM, True
    return best, reasons, agrees, ranges.sizes[:, 0]


def _exceeds_sum(ranges: RowRanges, values: Floats, is_filled: Mask) -> Mask:
    """Return which rows may be totals that include unlisted rows. Rate columns are allowed."""
    exceeds = (values > ranges.totals) & (ranges.lows >= 0) & (values > 2 * ranges.highs)
    is_ordinary = (ranges.lows <= values) & (values <= ranges.highs)
    fits = (exceeds | is_ordinary | ~is_filled).all(axis=1)
    return np.asarray(fits & exceeds.any(axis=1) & (ranges.sizes[:, 0] >= 2))
