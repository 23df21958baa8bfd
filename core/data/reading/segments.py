"""A compact form of a table, used to find summary rows without holding all rows in memory."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from enum import IntEnum

import numpy as np

from core.arrays import Floats, Indices, Mask, Texts
from core.data.cells.statistic_names import COMMON_STEMS, StatisticName, statistic_named
from core.data.table import Column, Kind, Reason
from core.lazy import pd

# Rows kept individually at each end. Totals are usually there, and they show the precision.
_END_ROWS = 20
_SHORT_TABLE = 5000
_FEW_LABELS = 300
_MAX_LABEL_COLUMNS, _GROUP_COLUMNS = 8, 3


class Hint(IntEnum):
    """Why a row may be a summary, from the weakest hint to the strongest."""

    NONE = 0
    # The first, last or largest row, or the last before a blank line.
    POSITION = 1
    # It has no label where others do, has text in a numeric column, or follows a blank line.
    APART = 2
    # The label contains or resembles a statistic's name: "Total hip replacement", "Max".
    MENTION = 3
    # The label is a statistic's name: "Total", "North Total", "Std Dev".
    NAME = 4


@dataclass(frozen=True, eq=False)
class Segments:
    """A table as segments: single candidate rows, and the aggregated runs between them."""

    # Per segment: its first row and its row count.
    rows: Indices
    sizes: Indices
    follows_gap: Mask
    hints: Indices
    # The lower-case label or "", the `Reason` that it names, and whether the label is only that
    # name.
    labels: Texts
    statistics: Indices
    is_whole_label: Mask
    # Short tables only: the factorized codes of the first text columns.
    groups: Indices
    # Shape (segments, numeric columns). `squares` are sums of squares about the segment's mean.
    counts: Floats
    totals: Floats
    squares: Floats
    lows: Floats
    highs: Floats

    def __len__(self) -> int:
        return len(self.rows)

    def below(self, rows: int) -> "Segments":
        return replace(self, rows=self.rows + rows)

    def only(self, items: Mask) -> "Segments":
        return Segments(*(getattr(self, field.name)[items] for field in fields(self)))

    @classmethod
    def joined(cls, parts: Sequence["Segments"]) -> "Segments":
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))


def segments_of(
    columns: Sequence[Column],
    positions: Sequence[int],
    ignored: Mask | None,
    gaps: Sequence[int],
    *,
    is_whole: bool,
) -> Segments | None:
    """Segment a block. `positions` are the numeric columns; `gaps` follow blank lines."""
    length = len(columns[0]) if columns else 0
    if not length or not positions:
        return None
    values = [columns[position].values for position in positions]
    if ignored is not None:
        values = [np.where(ignored, np.nan, each) for each in values]
    follows_gap, hints = np.zeros(length, bool), np.zeros(length, np.intp)
    follows_gap[list(gaps)] = True
    hints[:-1][follows_gap[1:]] = hints[_largest(values[0])] = Hint.POSITION
    hints[follows_gap | _lacks_label(columns)] = Hint.APART
    is_single = hints > 0
    is_single[:_END_ROWS] = is_single[-_END_ROWS:] = True
    labels, names = _labels(columns, is_single)
    for row, (name, is_sure) in names.items():
        # "Max" after a blank line or in a numeric column is unlikely to be a person's name.
        is_set_apart = hints[row] == Hint.APART and not name.rest
        hints[row] = Hint.NAME if is_sure or is_set_apart else Hint.MENTION
    is_single |= (hints > 0) | (is_whole and length <= _SHORT_TABLE)
    starts = np.flatnonzero(is_single | np.append(True, is_single[:-1]))
    named = [names[row][0] if row in names else None for row in starts.tolist()]
    return Segments(
        starts,
        np.diff(starts, append=length),
        follows_gap[starts],
        hints[starts],
        np.array([labels.get(row, "") for row in starts.tolist()], object),
        np.array([name.statistic if name else 0 for name in named], np.intp),
        np.array([name is not None and not name.rest for name in named], bool),
        _groups(columns)
        if len(starts) == length and is_whole
        else np.zeros((len(starts), 0), np.intp),
        *np.stack([_moments(each, starts) for each in values], axis=-1),
    )


def _groups(columns: Sequence[Column]) -> Indices:
    texts = [column.texts for column in columns if column.kind is Kind.TEXT][:_GROUP_COLUMNS]
    codes = [pd.factorize(np.asarray(each))[0] + 1 for each in texts]
    return np.array(codes, np.intp).reshape(len(codes), len(columns[0])).T


def _largest(values: Floats) -> int:
    return int((values == np.fmax.reduce(values)).argmax())


def _moments(values: Floats, starts: Indices) -> Floats:
    """Return each segment's count, sum, centred sum of squares, minimum and maximum."""
    counts = np.diff(starts, append=len(values)).astype(np.float64)
    with np.errstate(all="ignore"):
        totals, known = np.add.reduceat(values, starts), values
        if has_gaps := not np.isfinite(totals).all():
            is_known = np.isfinite(values)
            known = np.where(is_known, values, np.nan)
            counts = np.add.reduceat(is_known, starts, dtype=np.float64)
            totals = np.add.reduceat(np.where(is_known, values, 0), starts)
        lows, highs = (pick.reduceat(known, starts) for pick in (np.fmin, np.fmax))
        # Shift by a data value to avoid catastrophic cancellation.
        centre = np.nan_to_num(np.fmax.reduce(lows))
        offsets = np.nan_to_num(known - centre) if has_gaps else known - centre
        squares = np.add.reduceat(np.square(offsets, out=offsets), starts)
        squares -= (totals - counts * centre) ** 2 / np.maximum(counts, 1)
    return np.array([counts, totals, np.where(counts > 1, squares, 0), lows, highs])


def _lacks_label(columns: Sequence[Column]) -> Mask:
    """Return the rows whose first cell is missing or invalid, if they are a minority."""
    first = columns[0]
    is_text = first.kind is Kind.TEXT and first.texts is not None
    lacks = np.equal(np.asarray(first.texts), np.array(None)) if is_text else np.isnan(first.values)
    return np.asarray(lacks & (3 * np.count_nonzero(lacks) <= len(first) + 1))


def _labels(
    columns: Sequence[Column], is_single: Mask
) -> tuple[dict[int, str], dict[int, tuple[StatisticName, bool]]]:
    """Return, by row, labels that mention a statistic, and whether each is unambiguous."""
    labelled = [
        c for c in columns if c.texts is not None and (c.kind is Kind.TEXT or c.missing.any())
    ]
    texts = [np.asarray(column.texts) for column in labelled[:_MAX_LABEL_COLUMNS]]
    labels, names = dict[int, str](), dict[int, tuple[StatisticName, bool]]()
    groups: set[str] | None = None
    for own in texts:
        found = {word: name for word in _words(own, is_single) if (name := statistic_named(word))}
        # Outside the first label column, "Average" may be a rating or a side calculation.
        is_first = own is texts[0] and (own is columns[0].texts or _is_filled(own))
        for row, text in enumerate(own.tolist() if found else ()):
            if name := found.get(text):
                groups = (
                    set().union(*(each.tolist() for each in texts)) if groups is None else groups
                )
                is_group = not name.rest.strip("0123456789") or name.rest in groups
                is_sure = name.is_clear and is_group and (is_first or name.statistic is Reason.SUM)
                if row not in names or is_sure > names[row][1]:
                    labels[row], names[row] = text.casefold(), (name, is_sure)
    return labels, names


def _words(texts: Texts, is_single: Mask) -> set[str]:
    """Return the distinct texts or, if there are many, those that may name a statistic."""
    words = set(texts[: 2 * _FEW_LABELS].tolist())
    if len(words) <= _FEW_LABELS and len(words := set(texts.tolist())) <= _FEW_LABELS:
        return words - {None}
    filled = list(filter(None, texts.tolist()))
    joined = "\n".join(filled).lower()
    stems = [stem for stem in COMMON_STEMS if stem in joined]
    words = (
        {word for word in filled if any(stem in word.lower() for stem in stems)} if stems else set()
    )
    return (words | set(texts[is_single][: 10 * _FEW_LABELS].tolist())) - {None}


def _is_filled(texts: Texts) -> bool:
    return 2 * int(np.count_nonzero(texts[:_FEW_LABELS])) > min(len(texts), _FEW_LABELS)
