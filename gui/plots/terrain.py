"""What the contour map and the bowl both draw: a landscape and the runs on it."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtGui import QColor

from core.arrays import Floats
from core.explain.landscape import Landscape
from gui.look import Theme, blend


@dataclass(frozen=True, eq=False)
class Terrain:
    landscape: Landscape
    # The current run up to its step, or the one point of a guess; None for an exact fit.
    path: Floats | None
    rivals: tuple[Floats, ...]
    downhill: Floats | None
    shows_minimum: bool

    def frame(self) -> tuple[Floats, float]:
        """A square around the origin, every start and the minimum, and what fits of the paths."""
        paths = [*self.rivals, *([] if self.path is None else [self.path])]
        starts = np.array([0 * self.landscape.minimum, *(path[0] for path in paths)])
        centre, half = self.landscape.frame_around(starts)
        # A diverging run may widen the view a little, and then leaves it.
        near = [path[(np.abs(path - centre) < 2.5 * half).all(axis=1)] for path in paths]
        return self.landscape.frame_around(np.vstack([starts, *near]))


def depth_colour(theme: Theme, depth: float) -> QColor:
    """From 0 at the rim of the landscape to 1 at the bottom."""
    return blend(theme.card, theme.data, 0.05 + 0.38 * depth)
