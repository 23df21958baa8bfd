"""Correlations, each over the rows in which both columns have a finite value."""

import math
from collections.abc import Sequence

import numpy as np

from core.arrays import Floats, Indices
from core.parallel import map_slices, one_blas_thread
from core.progress import report

_BLOCK_NUMBERS, _LEAST_BLOCK_ROWS = 1 << 17, 512
_CENTRE_ROWS = 1024
# A pair is worked out again if centring it cancels more than this share of its sum of squares.
_CANCELLED = 1e-3
# A sum of squares below this may have lost terms to underflow.
_TINY = 1e-280


def unit_scale(largest: float) -> float:
    """A power of two that brings `largest` near 1. Multiplying by it is exact."""
    return math.ldexp(1.0, max(-1020, min(1020, -math.frexp(largest)[1])))


@one_blas_thread()
def correlations(columns: Sequence[Floats]) -> Floats:
    """The matrix of r. It is NaN where a pair has fewer than two rows, or either is constant."""
    size, rows = len(columns), len(columns[0]) if columns else 0
    spans = [_span(values) for values in columns]
    varying = [index for index, (low, high, _) in enumerate(spans) if low < high]
    if not varying:
        return np.full((size, size), np.nan)
    columns, spans = [columns[i] for i in varying], [spans[i] for i in varying]
    scales = np.array([unit_scale(max(-low, high)) for low, high, _ in spans])
    centres = scales * [_middle(values) for values in columns]
    gappy = [index for index, (*_, has_gaps) in enumerate(spans) if has_gaps]
    step = max(_LEAST_BLOCK_ROWS, _BLOCK_NUMBERS // len(columns))

    def add_up(share: slice) -> list[Floats]:
        totals: list[Floats] = []
        for start in range(0, rows, step)[share]:
            report("Correlating", start / rows)
            block = np.array([values[start : start + step] for values in columns])
            block *= scales[:, None]
            block -= centres[:, None]
            found = _sums(block, gappy)
            totals = list(map(np.add, totals, found)) if totals else found
        return totals

    shares = filter(None, map_slices(add_up, rows * len(columns)))
    products, counts, sums, squares = (
        sum(parts[1:], parts[0]) for parts in zip(*shares, strict=True)
    )
    # Without gaps there is one mask, which broadcasts to every pair.
    if gappy:
        masks = np.zeros(len(columns), np.intp)
        masks[gappy] = 1 + np.arange(len(gappy))
        counts, sums, squares = counts[np.ix_(masks, masks)], sums[:, masks], squares[:, masks]
    with np.errstate(all="ignore"):
        spreads = squares - sums**2 / counts
        found: Floats = np.subtract(products, sums * sums.T / counts, out=products)
        found /= np.sqrt(spreads) * np.sqrt(spreads.T)
    np.copyto(found, np.nan, where=counts < 2)
    is_inexact = (spreads <= np.maximum(_CANCELLED * squares, _TINY)) & (counts > 1)
    for i, j in np.argwhere(np.triu(is_inexact | is_inexact.T, 1)).tolist():
        report("Correlating")
        found[i, j] = found[j, i] = _of_pair(columns[i], columns[j])
    np.fill_diagonal(found, 1)
    found.clip(-1, 1, out=found)
    if len(varying) == size:
        return found
    matrix = np.full((size, size), np.nan)
    matrix[np.ix_(varying, varying)] = found
    return matrix


def correlation_ratio(values: Floats, codes: Indices) -> float:
    """η: the correlation of the values with the means of their groups. Code −1 is for no group."""
    usable = np.isfinite(values) & (codes >= 0)
    values, codes = values[usable], codes[usable]
    values = values * unit_scale(np.abs(values).max(initial=0))
    values -= values[:1]
    if not values.any():
        return math.nan
    values -= values.mean()
    between = np.square(np.bincount(codes, values)) / np.bincount(codes).clip(1)
    return math.sqrt(min(between.sum() / (values @ values), 1))


def _span(values: Floats) -> tuple[float, float, bool]:
    """The least and greatest finite values, and whether any is not finite."""
    low, high = values.min(initial=np.inf), values.max(initial=-np.inf)
    if np.isfinite([low, high]).all():
        return low, high, False
    low, high = np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)
    if not np.isfinite([low, high]).all():
        finite = values[np.isfinite(values)]
        low, high = finite.min(initial=np.inf), finite.max(initial=-np.inf)
    return low, high, True


def _middle(values: Floats) -> float:
    """A middle value of the data itself: subtracting it from its neighbours is exact."""
    sample = values[:: 1 + len(values) // _CENTRE_ROWS]
    if not np.isfinite(sample).any():
        sample = values
    sample = np.sort(sample[np.isfinite(sample)])
    return float(sample[len(sample) // 2])


def _sums(block: Floats, gappy: list[int]) -> list[Floats]:
    """The products of the lines, and the counts, sums and sums of squares under each mask.

    The first mask has every row. The others have the usable rows of each of the `gappy` lines.
    """
    masks = np.ones((1 + len(gappy), block.shape[1]))
    for mask, line in zip(masks[1:], gappy, strict=True):
        gaps = np.flatnonzero(~np.isfinite(block[line]))
        mask[gaps] = block[line, gaps] = 0
    return [block @ block.T, masks @ masks.T, block @ masks.T, np.square(block) @ masks.T]


def _of_pair(first: Floats, second: Floats) -> float:
    usable = np.isfinite(first) & np.isfinite(second)
    x, y = (values[usable] * unit_scale(np.abs(values[usable]).max()) for values in (first, second))
    for values in (x, y):
        values -= values[0]
        values -= values.mean()
    lengths = math.sqrt(x @ x) * math.sqrt(y @ y)
    return float(x @ y) / lengths if lengths else math.nan
