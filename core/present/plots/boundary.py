"""Where a function on a grid crosses zero: the boundary between two predicted classes."""

import numpy as np

from core.arrays import Floats


def zero_contour(x: Floats, y: Floats, z: Floats) -> Floats:
    """A line of x and a line of y along which `z[i, j]` is 0. NaN separates its parts.

    Each cell is cut into two triangles, which the contour crosses once at most.
    """
    above, known = z > 0, np.isfinite(z)
    corners = [np.s_[:-1, :-1], np.s_[1:, :-1], np.s_[1:, 1:], np.s_[:-1, 1:]]
    highs = sum(above[corner].astype(int) for corner in corners)
    is_crossed = (highs % 4 > 0) & np.all([known[corner] for corner in corners], axis=0)
    # A crossing is named by the two grid points on either side of it.
    Edge = tuple[tuple[int, int], ...]
    neighbours: dict[Edge, list[Edge]] = {}
    for i, j in np.argwhere(is_crossed).tolist():
        for middle in ((i + 1, j), (i, j + 1)):
            sides = (((i, j), middle), (middle, (i + 1, j + 1)), ((i, j), (i + 1, j + 1)))
            if crossed := [side for side in sides if above[side[0]] != above[side[1]]]:
                neighbours.setdefault(crossed[0], []).append(crossed[1])
                neighbours.setdefault(crossed[1], []).append(crossed[0])
    path: list[tuple[float, float]] = []
    # Open parts are followed from one of their ends.
    for edge in sorted(neighbours, key=lambda edge: len(neighbours[edge])):
        if not neighbours[edge]:
            continue
        while True:
            (i, j), (k, m) = edge
            share = z[i, j] / (z[i, j] - z[k, m])
            path.append((x[i] + share * (x[k] - x[i]), y[j] + share * (y[m] - y[j])))
            if not neighbours[edge]:
                break
            following = neighbours[edge].pop()
            neighbours[following].remove(edge)
            edge = following
        path.append((np.nan, np.nan))
    return np.array(path[:-1]).reshape(-1, 2).T
