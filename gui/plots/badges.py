"""The numbers that tell pinned runs apart, each on its own path and clear of the others."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from core.arrays import Floats
from gui.look import Look
from gui.plots.painting import Marker, Shape, clip_segments

BADGE_RADIUS = 8
_MOST_STOPS = 250


def badge_places(
    paths: list[Floats], others: list[Floats], extent: Floats, radius: float
) -> Floats:
    """For each path, in pixels: the first place on it that is clear of the rest, or the clearest.

    Taking the first keeps a badge still while its run goes on.
    """
    stops = [_stops(path, extent, radius / 2) for path in (*paths, *others)]
    places = np.empty((0, 2))
    for index, own in enumerate(stops[: len(paths)]):
        if not len(own):
            places = np.vstack([places, [np.nan, np.nan]])
            continue
        own = np.clip(own, radius, np.maximum(extent - radius, radius))
        rest = np.vstack([own[:1], *stops[:index], *stops[index + 1 :]])
        is_free = _gaps(own, places) >= 2 * radius
        place = own[np.argmax(np.minimum(_gaps(own, rest), 1.5 * radius) - 2 * radius * ~is_free)]
        # Runs that have hardly left their common start stand side by side.
        sideways = (radius / 2 if place[0] < extent[0] / 2 else -radius / 2, 0)
        while _gaps(place[None], places)[0] < 2 * radius:
            place = place + sideways
        places = np.vstack([places, place])
    return places


def draw_badges(
    painter: QPainter, look: Look, paths: list[Floats], others: list[Floats], extent: Floats
) -> None:
    radius = look.px(BADGE_RADIUS)
    painter.setFont(look.font(bold=True))
    for index, place in enumerate(badge_places(paths, others, extent, radius) if paths else ()):
        if np.isfinite(place).all():
            Marker(Shape.DISC, look.theme.rival(index), radius).draw(painter, place[None])
            painter.setPen(QColor(look.theme.card))
            x, y = place - radius
            area = QRectF(x, y, 2 * radius, 2 * radius)
            painter.drawText(area, Qt.AlignmentFlag.AlignCenter, str(index + 1))


def _stops(path: Floats, extent: Floats, pitch: float) -> Floats:
    """Evenly spaced points along the first part of a path that is in sight."""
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
    return np.asarray(np.fmin.reduce(distances, axis=1, initial=np.inf))
