"""The items of a 3-D scene. Points are (x, y, z) rows of an array, in data coordinates."""

from dataclasses import dataclass

from PySide6.QtGui import QPen

from core.arrays import Floats
from gui.plotting.painting import Marker


@dataclass(frozen=True, eq=False)
class Surface:
    """Heights `z[i, j]` over evenly spaced, increasing `x[i]` and `y[j]`, clipped to the box.

    A 2 × 2 grid is a plane. The mesh is cached for as long as the same object is displayed.
    """

    x: Floats
    y: Floats
    z: Floats
    # The colour of the outline, the grid lines and the cells.
    colour: str
    opacity: float = 0.3
    # The number of strips between grid lines in each direction; 0 draws no lines.
    strips: int = 6
    outline_width: float = 2.0


@dataclass(frozen=True, eq=False)
class Dots:
    points: Floats
    marker: Marker


@dataclass(frozen=True, eq=False)
class Lines:
    """Separate segments, such as stems. Make the pen with `painting.stroke`."""

    starts: Floats
    ends: Floats
    pen: QPen

    @classmethod
    def through(cls, points: Floats, pen: QPen) -> "Lines":
        return cls(points[:-1], points[1:], pen)
