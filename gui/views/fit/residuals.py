"""Residuals as lines, as squares or as springs."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from core.arrays import Floats, Mask
from gui.plotting.painting import Layer, stroke
from gui.widgets.look import blend, translucent

_COILS = 8
# A spring this share of the plot's height long gets the heaviest pen.
_FULL_PULL = 0.5
_STRENGTHS = 8
_SLACK_POINTS = 25


def draw_residuals(
    painter: QPainter, layer: Layer, style: str, points: Floats, anchors: Floats, slack: Mask
) -> None:
    """`points` and the `anchors` above or below them are in pixels. `slack` ones are drawn limp."""
    look, usable = layer.look, np.isfinite(points + anchors).all(axis=1)
    room = layer.extent[0] / max(len(points), 1)
    if slack.any():
        sway = np.clip(room / 2, look.px(3), look.px(7)) * (style == "springs")
        corners = slack_corners(points[usable & slack], anchors[usable & slack], sway)
        pen = stroke(look, blend(look.theme.card, look.theme.residual, 0.75), 1.1)
        layer.draw_lines(
            painter, pen, corners[:, :-1].reshape(-1, 2), corners[:, 1:].reshape(-1, 2)
        )
        usable &= ~slack
    points, anchors = points[usable], anchors[usable]
    if not len(points):
        return
    if style == "lines":
        layer.draw_lines(painter, stroke(look, look.theme.residual, 1.3), points, anchors)
    elif style == "squares":
        painter.setPen(stroke(look, translucent(look.theme.fit, 0.55)))
        painter.setBrush(translucent(look.theme.fit, min(0.13, 4 / len(points))))
        view = layer.boundingRect().adjusted(-9, -9, 9, 9)
        painter.drawRects([square & view for square in squares(points, anchors)])
    elif style == "springs":
        corners = spring_corners(points, anchors, np.clip(room / 3, look.px(2), look.px(5)))
        pulls = spring_pulls(points, anchors, layer.extent[1])
        wire = float(np.clip(room / look.px(18), 0.5, 1))
        for pull in np.unique(pulls):
            colour = blend(look.theme.residual, look.theme.text, 0.3 * pull)
            alike = corners[pulls == pull]
            starts, ends = alike[:, :-1].reshape(-1, 2), alike[:, 1:].reshape(-1, 2)
            layer.draw_lines(painter, stroke(look, colour, wire * (1 + pull)), starts, ends)


def squares(points: Floats, anchors: Floats) -> list[QRectF]:
    """Each lies on the side where the line does not run through it."""
    falls = anchors[anchors[:, 0].argmax(), 1] > anchors[anchors[:, 0].argmin(), 1]
    sides = (points[:, 1] - anchors[:, 1]) * (-1 if falls else 1)
    return [
        QRectF(QPointF(x, y), QPointF(x + side, anchor)).normalized()
        for (x, y), anchor, side in zip(points.tolist(), anchors[:, 1], sides, strict=True)
    ]


def spring_pulls(points: Floats, anchors: Floats, height: float) -> Floats:
    """From 0 to 1 in a few steps, so that springs can share a pen."""
    shares = np.minimum(np.abs(points[:, 1] - anchors[:, 1]) / (_FULL_PULL * height), 1)
    return np.asarray(np.round(shares * _STRENGTHS) / _STRENGTHS)


def slack_corners(points: Floats, anchors: Floats, width: float) -> Floats:
    """A spring that has lost its coils: a thread with one loose wave."""
    along = np.linspace(0, 1, _SLACK_POINTS)
    rise = (anchors[:, 1] - points[:, 1])[:, None]
    aside = np.minimum(width, np.abs(rise) / 6) * np.sin(3 * np.pi * along)
    return np.stack([points[:, :1] + aside, points[:, 1:] + along * rise], axis=-1)


def spring_corners(points: Floats, anchors: Floats, width: float) -> Floats:
    """Each spring's zigzag. The coils are fixed in number, so a long spring looks stretched."""
    rise = (anchors[:, 1] - points[:, 1])[:, None]
    length = np.maximum(np.abs(rise), 1e-9)
    lead = np.minimum(1.6 * width / length, 0.3)
    # A very short spring has no room for all its coils.
    turns = 2 * np.clip(np.floor(length / (1.5 * width)), 1, _COILS)
    corner = np.arange(2 * _COILS + 2)
    along = lead + (1 - 1.6 * lead) * np.clip((corner - 0.5) / turns, 0, 1)
    aside = np.where((corner > 0) & (corner <= turns), (-1.0) ** corner, 0)
    aside = aside * np.minimum(width, length / 4)
    coils = np.stack([points[:, :1] + aside, points[:, 1:] + along * rise], axis=-1)
    return np.concatenate([points[:, None], coils, anchors[:, None]], axis=1)
