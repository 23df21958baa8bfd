"""What a scene can show. Points are (x, y, z) lines of an array, in the axes' own units."""

from dataclasses import dataclass

from PySide6.QtGui import QPen

from core.arrays import Floats
from gui.plotting.painting import Marker


@dataclass(frozen=True, eq=False)
class Surface:
    """Heights `z[i, j]` over evenly spaced, rising `x[i]` and `y[j]`, cut off where the box ends.

    A grid of 2 × 2 is a plane. Show the same object again, and its mesh is not worked out again.
    """

    x: Floats
    y: Floats
    z: Floats
    # Of the outline, the mesh lines and the cells.
    colour: str
    opacity: float = 0.3
    # About how many strips the mesh lines make each way; 0 draws none.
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
