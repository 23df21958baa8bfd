"""Long curves, cut down to what the screen can show."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QPen

from core.arrays import Floats, Indices


def extremes(line: Floats, width: float, pixels: int) -> Indices:
    """For rising x: the ends, and the lowest and highest point in each column of pixels."""
    x, y = line
    if len(x) <= pixels:
        return np.arange(len(x))
    columns = (x * (pixels / width)).astype(np.intp)
    order = np.lexsort((y, columns))
    edges = np.flatnonzero(np.diff(columns))
    return np.unique(
        np.concatenate([order[edges], order[edges + 1], order[[0, -1]], [0, len(x) - 1]])
    )


def moves(points: Floats, pixel: float, most: int = 600) -> Floats:
    """A path without the steps that stay within one pixel, and with at most about `most`."""
    cells = np.floor(points / pixel)
    kept = np.flatnonzero((np.diff(cells, axis=0) != 0).any(axis=1)) + 1
    # The first steps are the long ones; later ones only jitter.
    head, tail = kept[: most // 2], kept[most // 2 :]
    thinned = tail[:: 1 + 2 * len(tail) // most]
    return np.take(points, np.concatenate([[0], head, thinned, [len(points) - 1]]), axis=0)


class Curve(pg.PlotCurveItem):  # type: ignore[misc]
    def use_pen(self, pen: QPen) -> None:
        # In exports the pen's width would otherwise be in data units, which paints slowly.
        pen.setCosmetic(True)
        self.setPen(pen)
        # Qt strokes separate segments far faster than one wide path, but dashes need the path.
        self.setSegmentedLineMode("on" if pen.style() is Qt.PenStyle.SolidLine else "off")
