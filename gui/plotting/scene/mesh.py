"""A surface clipped to the scene's cube: its cells, its outline and an occlusion test."""

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter

from core.arrays import Floats, Mask
from core.caching import cached_property
from gui.plotting.painting import clip_segments, draw_segments, stroke
from gui.plotting.scene.camera import Projection
from gui.plotting.scene.items import Surface
from gui.widgets.look import Look, translucent

# The cube's bound, with a tolerance for round-off in points on its faces.
CUBE_BOUND = 1 + 1e-9
_RAY_SAMPLES = 20
# A path on a curved surface may lie this far from the flat cells and still count as visible.
_OCCLUSION_TOLERANCE = 0.015


def grid_segments(grid: Floats) -> tuple[Floats, Floats]:
    """The segments along each row of a grid of points."""
    return grid[:, :-1].reshape(-1, 3), grid[:, 1:].reshape(-1, 3)


class Mesh:
    def __init__(self, surface: Surface, grid: Floats) -> None:
        """`grid` holds the surface's points in cube coordinates."""
        self.surface, self._grid = surface, grid
        self.is_flat = grid.shape[:2] == (2, 2)
        corners = [grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]]
        quads = np.stack(corners, axis=2).reshape(-1, 4, 3)
        low, high = quads[..., 2].min(axis=1), quads[..., 2].max(axis=1)
        kept = np.flatnonzero((low < 1) & (high > -1))
        cut_points: list[Floats] = []
        cells = [
            quads[cell]
            if low[cell] >= -1 and high[cell] <= 1
            else _clip_cell(quads[cell], cut_points)
            for cell in kept
        ]
        self._corners = np.concatenate([np.empty((0, 3)), *cells])
        self._bounds = np.cumsum([0, *map(len, cells)]).tolist()
        self._centres = quads[kept].mean(axis=1).clip(-1, 1)
        self._colours = [QColor(*colour) for colour in self._cell_colours(quads)[kept].tolist()]
        starts, ends = self._lines_at(np.array([0.0, 1.0]))
        cuts = np.array(cut_points).reshape(-1, 2, 3)
        self._outline = np.vstack([starts, cuts[:, 0]]), np.vstack([ends, cuts[:, 1]])
        self._lines = self._lines_at(np.linspace(0, 1, surface.strips + 1)[1:-1])

    def draw(self, painter: QPainter, look: Look, project: Projection) -> None:
        corners = [QPointF(x, y) for x, y in project(self._corners).tolist()]
        bounds, surface = self._bounds, self.surface
        painter.setPen(Qt.PenStyle.NoPen)
        # Antialiased edges would show as seams between the cells.
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        for cell in np.argsort(project.closeness(self._centres)).tolist():
            painter.setBrush(self._colours[cell])
            painter.drawPolygon(corners[bounds[cell] : bounds[cell + 1]])
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for (starts, ends), pen in (
            (self._lines, stroke(look, translucent(surface.colour, 0.35))),
            (self._outline, stroke(look, surface.colour, surface.outline_width)),
        ):
            if pen.widthF():
                draw_segments(painter, pen, project(starts), project(ends))

    @cached_property
    def _normal(self) -> Floats:
        origin = self._grid[0, 0]
        return np.asarray(np.cross(self._grid[1, 0] - origin, self._grid[0, 1] - origin))

    def hides(self, points: Floats, project: Projection) -> Mask:
        """Whether the surface lies between each point and the camera."""
        towards = project.towards
        if self.is_flat:
            origin, normal = self._grid[0, 0], self._normal
            return np.asarray((points - origin) @ normal * np.sign(normal @ towards) < -1e-9)
        moving = np.abs(towards) > 1e-9
        ray_length = ((np.sign(towards) - points)[:, moving] / towards[moving]).min(axis=1)
        steps = ray_length[:, None] * np.linspace(0, 1, _RAY_SAMPLES)
        rays = points[:, None] + steps[..., None] * towards
        gaps = rays[..., 2] - self._height(rays[..., 0], rays[..., 1])
        return np.asarray(
            (gaps > _OCCLUSION_TOLERANCE).any(axis=1) & (gaps < -_OCCLUSION_TOLERANCE).any(axis=1)
        )

    def _height(self, x: Floats, y: Floats) -> Floats:
        z = self._grid[..., 2]
        (i, u), (j, v) = (
            _split((values - self._grid[0, 0, k]) / np.ptp(self._grid[..., k]), z.shape[k])
            for k, values in enumerate((x, y))
        )
        near, far = (z[i, line] * (1 - u) + z[i + 1, line] * u for line in (j, j + 1))
        return np.asarray(near * (1 - v) + far * v)

    def _lines_at(self, fractions: Floats) -> tuple[Floats, Floats]:
        """Grid lines on the surface at these fractions of its extent, in both directions."""
        parts = []
        for grid in (self._grid, self._grid.swapaxes(0, 1)):
            index, weight = _split(fractions, len(grid))
            weight = weight[:, None, None]
            parts.append(grid_segments(grid[index] * (1 - weight) + grid[index + 1] * weight))
        starts, ends = np.concatenate(parts, axis=1)
        return clip_segments(starts, ends, -CUBE_BOUND, CUBE_BOUND)

    def _cell_colours(self, quads: Floats) -> Floats:
        colour = translucent(self.surface.colour, self.surface.opacity)
        colours = np.tile([colour.red(), colour.green(), colour.blue(), 0], (len(quads), 1))
        # Steeper cells are more opaque, which shows the curvature.
        normals = np.cross(quads[:, 2] - quads[:, 0], quads[:, 3] - quads[:, 1])
        flatness = np.nan_to_num(np.abs(normals[:, 2]) / np.linalg.norm(normals, axis=1))
        shade = 1.0 if self.is_flat else 1.6 - 0.8 * flatness
        colours[:, 3] = np.minimum(colour.alpha() * shade, 255)
        return np.asarray(colours)


def _split(fractions: Floats, points: int) -> tuple[np.ndarray, Floats]:
    """For fractions of an evenly spaced axis: the preceding index and the interpolation weight."""
    positions = np.clip(np.nan_to_num(fractions), 0, 1) * (points - 1)
    index = np.minimum(positions.astype(np.intp), points - 2)
    return index, positions - index


def _clip_cell(cell: Floats, cut_points: list[Floats]) -> Floats:
    """Clip a cell to −1 ≤ z ≤ 1, and append the ends of each cut to `cut_points`."""
    corners = list(cell)
    for side in (1, -1):
        kept = []
        for a, b in zip(corners, corners[1:] + corners[:1], strict=True):
            if side * a[2] <= 1:
                kept.append(a)
            if (side * a[2] <= 1) != (side * b[2] <= 1):
                crossing = a + (side - a[2]) / (b[2] - a[2]) * (b - a)
                crossing[2] = side
                kept.append(crossing)
                cut_points.append(crossing)
        corners = kept
    return np.array(corners).reshape(-1, 3)
