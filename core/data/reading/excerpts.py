"""What it takes to find the summary rows of a table that is never in memory all at once."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from enum import IntEnum

import numpy as np

from core.arrays import Floats, Indices, Mask, Texts
from core.data.cells.statistic_names import COMMON_STEMS, StatisticName, statistic_named
from core.data.table import Column, Kind, Reason

# This many rows at each end are kept whole: totals stand there, and they show the precision.
_END_ROWS = 20
_SHORT_TABLE = 5000
_FEW_LABELS = 300
_MOST_LABEL_COLUMNS = 8


class Sign(IntEnum):
    """What suggests that a row is a summary, from the weakest to the strongest."""

    NONE = 0
    # It is the first, last or largest row, or the last before an empty one.
    POSITION = 1
    # It lacks the label that other rows have, has a word among numbers, or follows an empty row.
    APART = 2
    # "Total hip replacement", "Class average", "Max".
    MENTION = 3
    # "Total", "North Total", "Std Dev".
    NAME = 4


@dataclass(frozen=True, eq=False)
class Excerpt:
    """A table as items: single rows that may be summaries, and the stretches between them."""

    # For each item: its first row, and how many it has.
    rows: Indices
    sizes: Indices
    follows_gap: Mask
    signs: Indices
    # Its label in lower case or "", the `Reason` that this names, and whether it names only that.
    labels: Texts
    statistics: Indices
    is_whole_label: Mask
    # For each item and each column of numbers. `squares` are taken about the item's mean.
    counts: Floats
    totals: Floats
    squares: Floats
    lows: Floats
    highs: Floats

    def __len__(self) -> int:
        return len(self.rows)

    def below(self, rows: int) -> "Excerpt":
        return replace(self, rows=self.rows + rows)

    def only(self, items: Mask) -> "Excerpt":
        return Excerpt(*(getattr(self, field.name)[items] for field in fields(self)))

    @classmethod
    def joined(cls, parts: Sequence["Excerpt"]) -> "Excerpt":
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))


def excerpt_of(
    columns: Sequence[Column],
    places: Sequence[int],
    ignored: Mask | None,
    gaps: Sequence[int],
    *,
    is_whole: bool,
) -> Excerpt | None:
    """`places` are the columns whose numbers count, and `gaps` the rows after an empty one."""
    length = len(columns[0]) if columns else 0
    if not length or not places:
        return None
    values = np.array([columns[place].values for place in places])
    if ignored is not None:
        values[:, ignored] = np.nan
    follows_gap, signs = np.zeros(length, bool), np.zeros(length, np.intp)
    follows_gap[list(gaps)] = True
    signs[:-1][follows_gap[1:]] = signs[np.nan_to_num(values[0]).argmax()] = Sign.POSITION
    signs[follows_gap | _stands_out(columns)] = Sign.APART
    is_single = signs > 0
    is_single[:_END_ROWS] = is_single[-_END_ROWS:] = True
    labels, names = _labels(columns, is_single)
    for row, (name, is_sure) in names.items():
        # "Max" below an empty row, or in a column of numbers, is no longer just a boy's name.
        is_set_apart = signs[row] == Sign.APART and not name.rest
        signs[row] = Sign.NAME if is_sure or is_set_apart else Sign.MENTION
    is_single |= (signs > 0) | (is_whole and length <= _SHORT_TABLE)
    starts = np.flatnonzero(is_single | np.append(True, is_single[:-1]))
    named = [names[row][0] if row in names else None for row in starts.tolist()]
    return Excerpt(
        starts,
        np.diff(starts, append=length),
        follows_gap[starts],
        signs[starts],
        np.array([labels.get(row, "") for row in starts.tolist()], object),
        np.array([name.statistic if name else 0 for name in named], np.intp),
        np.array([name is not None and not name.rest for name in named], bool),
        *_moments(values, starts),
    )


def _moments(values: Floats, starts: Indices) -> list[Floats]:
    sizes = np.diff(starts, append=values.shape[1])
    is_known = np.isfinite(values)
    has_gaps = not is_known.all()
    counts = np.broadcast_to(sizes.astype(np.float64), (len(values), len(starts)))
    if has_gaps:
        values[~is_known] = np.nan
        counts = np.add.reduceat(is_known, starts, axis=1, dtype=np.float64)
    lows, highs = (pick.reduceat(values, starts, axis=1) for pick in (np.fmin, np.fmax))
    with np.errstate(all="ignore"):
        if has_gaps:
            values[~is_known] = 0
        totals = np.add.reduceat(values, starts, axis=1)
        values -= np.repeat(totals / np.maximum(counts, 1), sizes, axis=1)
        values *= is_known if has_gaps else values
        squares = np.add.reduceat(np.square(values) if has_gaps else values, starts, axis=1)
    return [each.T for each in (counts, totals, squares, lows, highs)]


def _stands_out(columns: Sequence[Column]) -> Mask:
    """Rows whose first cell, unlike most, is empty or is a word among numbers."""
    first = columns[0]
    is_text = first.kind is Kind.TEXT and first.texts is not None
    lacks = np.equal(np.asarray(first.texts), np.array(None)) if is_text else np.isnan(first.values)
    return np.asarray(lacks & (3 * np.count_nonzero(lacks) <= len(first) + 1))


def _labels(
    columns: Sequence[Column], is_single: Mask
) -> tuple[dict[int, str], dict[int, tuple[StatisticName, bool]]]:
    """The rows whose label speaks of a statistic, and whether it can mean nothing else."""
    labelled = [column.texts for column in columns if column.texts is not None]
    labelled = labelled[:_MOST_LABEL_COLUMNS]
    distinct = [set(texts.tolist()) - {None} for texts in labelled]
    labels, names = dict[int, str](), dict[int, tuple[StatisticName, bool]]()
    for texts, words in zip(labelled, distinct, strict=True):
        if len(words) > _FEW_LABELS:
            joined = "\n".join(words).lower()
            stems = [stem for stem in COMMON_STEMS if stem in joined]
            words = (
                {w for w in words if any(stem in w.lower() for stem in stems)} if stems else set()
            )
            words |= set(texts[is_single][: 10 * _FEW_LABELS].tolist()) - {None}
        found = {word: name for word in words if (name := statistic_named(word))}
        # Past the first labels, "Average" may be a rating, or working beside the table.
        is_first = texts is labelled[0] and (texts is columns[0].texts or _is_filled(texts))
        for row, text in enumerate(texts.tolist() if found else ()):
            if name := found.get(text):
                is_group = not name.rest.strip("0123456789") or any(
                    name.rest in d for d in distinct
                )
                is_placed = is_first or name.statistic is Reason.SUM
                is_sure = name.is_clear and is_group and is_placed
                if row not in names or is_sure > names[row][1]:
                    labels[row], names[row] = text.casefold(), (name, is_sure)
    return labels, names


def _is_filled(texts: Texts) -> bool:
    return 2 * int(np.count_nonzero(texts[:_FEW_LABELS])) > min(len(texts), _FEW_LABELS)
