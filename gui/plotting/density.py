"""Many points reduced to an image of their density, and the stragglers that it would hide."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats, Indices
from core.progress import report

MOST_MARKERS = 3000
_MOST_STRAGGLERS = 700
_BLOCK = 1 << 16
Range = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Density:
    x_range: Range
    y_range: Range
    # Opacity for each kind of point, top line first; None if `singles` are all the points in range.
    opacity: NDArray[np.uint8] | None
    # Positions of the points that get a marker of their own.
    singles: Indices


def density(
    x: Floats,
    y: Floats,
    kinds: NDArray[np.uint8],
    x_range: Range,
    y_range: Range,
    cells: tuple[int, int],
) -> Density:
    # A border of one cell takes whatever lies out of range.
    width, height = cells[0] + 2, cells[1] + 2
    places = np.empty(len(x), np.intp)
    for start in range(0, len(x), _BLOCK):
        report("Drawing", start / len(x))
        part = slice(start, start + _BLOCK)
        line = _cell(y[part], y_range[::-1], cells[1])
        places[part] = line * width + _cell(x[part], x_range, cells[0])
    layers = int(kinds.max()) + 1
    stacked = places + kinds.astype(np.intp) * (width * height) if layers > 1 else places
    counts = np.bincount(stacked, minlength=layers * width * height).reshape(layers, height, width)
    counts[:, [0, -1]] = counts[:, :, [0, -1]] = 0
    total = counts.sum(axis=0)
    if total.sum() <= MOST_MARKERS:
        return Density(x_range, y_range, None, np.flatnonzero((total > 0).ravel()[places]))
    lonely = _loneliest(total)
    shares = np.log1p(counts, dtype=np.float32) / np.log1p(max(total.max(), 4))
    opacity = np.where((counts > 0) & ~lonely, 50 + 205 * shares**1.3, 0).astype(np.uint8)
    return Density(x_range, y_range, opacity[:, 1:-1, 1:-1], np.flatnonzero(lonely.ravel()[places]))


def _cell(values: Floats, limits: Range, cells: int) -> Indices:
    with np.errstate(all="ignore"):
        scaled = (values - limits[0]) * (cells / (limits[1] - limits[0])) + 1
    # Unlike clip, these send NaN to the border too.
    return np.asarray(np.fmin(np.fmax(scaled, 0), cells + 1), dtype=np.intp)


def _loneliest(counts: Indices) -> NDArray[np.bool_]:
    """The filled cells with the emptiest surroundings, as many as can be drawn one by one."""
    around = counts
    for axis in (0, 1):
        around = np.sum([np.roll(around, shift, axis) for shift in range(-2, 3)], axis=0)
    filled = np.flatnonzero(counts)
    others = (around - counts).ravel()[filled]
    filled = filled[others <= 3][np.argsort(around.ravel()[filled[others <= 3]], kind="stable")]
    lonely = np.zeros(counts.size, bool)
    lonely[filled[np.cumsum(counts.ravel()[filled]) <= _MOST_STRAGGLERS]] = True
    return lonely.reshape(counts.shape)
