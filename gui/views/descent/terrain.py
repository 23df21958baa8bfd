"""What the contour map and the bowl both draw: a landscape and the runs on it."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.present.plots.landscape import Landscape


@dataclass(frozen=True, eq=False)
class LandscapeRuns:
    landscape: Landscape
    # The current run up to its step, or the one point of a guess; None for an exact fit.
    path: Floats | None
    comparison_runs: tuple[Floats, ...]
    downhill: Floats | None

    @property
    def paths(self) -> list[Floats]:
        return [*self.comparison_runs, *([] if self.path is None else [self.path])]

    def starts(self) -> Floats:
        """The landscape's landmarks, and the start of each run."""
        return np.array([*self.landscape.landmarks, *(path[0] for path in self.paths)])

    def bounds(self) -> tuple[Floats, float]:
        """A square around the starts and the minimum, and what fits of the paths."""
        centre, half = self.landscape.square_around(self.starts())
        # A diverging run may widen the view a little, and then leaves it.
        near = [path[(np.abs(path - centre) < 2.5 * half).all(axis=1)] for path in self.paths]
        return self.landscape.square_around(np.vstack([self.starts(), *near]))
