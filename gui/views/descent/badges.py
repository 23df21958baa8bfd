"""The letters that tell pinned runs apart, each beside its own path and clear of the others."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from core.arrays import Floats
from gui.plotting.painting import Marker, Shape, clip_segments, draw_segments, stroke
from gui.widgets.look import Look

_RADIUS = 7.5
_MOST_STOPS = 250
# Where a badge may stand around its anchor, in radii: near before far, up and right first.
_OFFSETS = np.array(
    [
        (reach * np.cos(angle), reach * np.sin(angle))
        for reach in (2.2, 3.4, 4.6)
        for angle in np.radians([-45, -90, 0, -135, 45, 90, 135, 180])
    ]
)


def badge_letter(index: int) -> str:
    """Letters, because numbers would suggest a ranking."""
    return chr(ord("A") + index)


def badge_places(
    paths: list[Floats], others: list[Floats], extent: Floats, radius: float
) -> dict[int, tuple[Floats, Floats]]:
    """For each path in view, in pixels: a point on it, and the centre of its badge.

    Of the places that are clear enough it takes the first, so a badge holds still during a run.
    """
    stops = [_stops(path, extent, radius / 2) for path in (*paths, *others)]
    places: dict[int, tuple[Floats, Floats]] = {}
    for index, own in enumerate(stops[: len(paths)]):
        if not len(own):
            continue
        taken = np.array([centre for _, centre in places.values()]).reshape(-1, 2)
        rest = np.vstack([own[:1], *stops[:index], *stops[index + 1 :]])
        anchor = own[np.argmax(np.minimum(_gaps(own, rest), radius))]
        centres = np.clip(anchor + radius * _OFFSETS, radius, np.maximum(extent - radius, radius))
        room = np.minimum(_gaps(centres, np.vstack(stops)), 1.3 * radius)
        collides = _gaps(centres, taken) < 2.1 * radius
        places[index] = anchor, centres[np.argmax(room - 2 * radius * collides)]
    return places


def draw_badges(
    painter: QPainter, look: Look, paths: list[Floats], others: list[Floats], extent: Floats
) -> None:
    radius = _RADIUS * look.zoom
    places = badge_places(paths, others, extent, radius) if paths else {}
    for index, (anchor, centre) in places.items():
        draw_segments(
            painter, stroke(look, look.theme.comparison(index)), anchor[None], centre[None]
        )
    painter.setFont(look.font(bold=True))
    for index, (_, centre) in places.items():
        Marker(Shape.DISC, look.theme.comparison(index), radius).draw(painter, centre[None])
        painter.setPen(QColor(look.theme.card))
        x, y = centre - radius
        area = QRectF(x, y, 2 * radius, 2 * radius)
        painter.drawText(area, Qt.AlignmentFlag.AlignCenter, badge_letter(index))


def _stops(path: Floats, extent: Floats, pitch: float) -> Floats:
    """Evenly spaced points along the first part of a path that is in view."""
    starts, ends = clip_segments(np.vstack([path[:1], path[:-1]]), path, 0, extent)
    if not len(starts):
        return starts
    lengths = np.hypot(*(ends - starts).T)
    walked = np.cumsum(lengths)
    distances = pitch * np.arange(min(int(walked[-1] / pitch) + 1, _MOST_STOPS))
    on = np.minimum(np.searchsorted(walked, distances), len(walked) - 1)
    left = (walked[on] - distances) / np.maximum(lengths[on], 1e-9)
    return np.asarray(ends[on] - left[:, None] * (ends - starts)[on])


def _gaps(points: Floats, rest: Floats) -> Floats:
    """How far each point is from the nearest of `rest`."""
    distances = np.hypot(points[:, :1] - rest[:, 0], points[:, 1:] - rest[:, 1])
    return np.asarray(distances.min(axis=1, initial=np.inf))
