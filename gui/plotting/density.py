"""Bins many points into a density image, and finds the isolated points to draw as markers."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats, Indices
from core.progress import report

MAX_MARKERS = 3000
_MAX_ISOLATED = 700
_BLOCK = 1 << 16
Range = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Density:
    x_range: Range
    y_range: Range
    # An opacity image for each kind of point, top row first. None if all points in range get
    # markers.
    opacity: NDArray[np.uint8] | None
    # Positions of the points that are drawn as markers.
    singles: Indices
    # For each group, an image of its share of the points of kind 0. None without groups.
    shares: Floats | None = None


def density(
    x: Floats,
    y: Floats,
    kinds: NDArray[np.uint8],
    x_range: Range,
    y_range: Range,
    bins: tuple[int, int],
    groups: Indices | None = None,
) -> Density:
    # A border of one bin collects the points that are out of range.
    width, height = bins[0] + 2, bins[1] + 2
    bin_indices = np.empty(len(x), np.intp)
    for start in range(0, len(x), _BLOCK):
        report("Drawing", start / len(x))
        part = slice(start, start + _BLOCK)
        bin_row = _bin_index(y[part], y_range[::-1], bins[1])
        bin_indices[part] = bin_row * width + _bin_index(x[part], x_range, bins[0])
    layers = int(kinds.max()) + 1
    stacked = bin_indices + kinds.astype(np.intp) * (width * height) if layers > 1 else bin_indices
    counts = np.bincount(stacked, minlength=layers * width * height).reshape(layers, height, width)
    counts[:, [0, -1]] = counts[:, :, [0, -1]] = 0
    total = counts.sum(axis=0)
    if total.sum() <= MAX_MARKERS:
        return Density(x_range, y_range, None, np.flatnonzero((total > 0).ravel()[bin_indices]))
    isolated = _isolated_bins(total)
    levels = np.log1p(counts, dtype=np.float32) / np.log1p(max(total.max(), 4))
    opacity = np.where((counts > 0) & ~isolated, 50 + 205 * levels**1.3, 0).astype(np.uint8)
    singles, shares = np.flatnonzero(isolated.ravel()[bin_indices]), None
    if groups is not None:
        groups = np.maximum(groups, 0)
        size = (int(groups.max()) + 1) * width * height
        members = np.bincount((bin_indices + groups * (width * height))[kinds == 0], minlength=size)
        shares = (members.reshape(-1, height, width) / np.maximum(counts[0], 1))[:, 1:-1, 1:-1]
    return Density(x_range, y_range, opacity[:, 1:-1, 1:-1], singles, shares)


def _bin_index(values: Floats, limits: Range, bins: int) -> Indices:
    with np.errstate(all="ignore"):
        scaled = (values - limits[0]) * (bins / (limits[1] - limits[0])) + 1
    # Unlike clip, these send NaN to the border too.
    return np.asarray(np.fmin(np.fmax(scaled, 0), bins + 1), dtype=np.intp)


def _isolated_bins(counts: Indices) -> NDArray[np.bool_]:
    """The occupied bins with the fewest neighbours, up to the limit on individual markers."""
    neighbourhood = counts
    for axis in (0, 1):
        neighbourhood = np.sum(
            [np.roll(neighbourhood, shift, axis) for shift in range(-2, 3)], axis=0
        )
    filled = np.flatnonzero(counts)
    others = (neighbourhood - counts).ravel()[filled]
    filled = filled[others <= 3][
        np.argsort(neighbourhood.ravel()[filled[others <= 3]], kind="stable")
    ]
    isolated = np.zeros(counts.size, bool)
    isolated[filled[np.cumsum(counts.ravel()[filled]) <= _MAX_ISOLATED]] = True
    return isolated.reshape(counts.shape)
