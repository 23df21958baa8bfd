"""The axes of a 3-D scene: back panes, grid lines and non-overlapping labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from core.arrays import Floats
from gui.plotting.painting import draw_segments, polygon, stroke
from gui.plotting.scales import Scale
from gui.plotting.scene.camera import Camera, Projection
from gui.widgets.look import Look, blend, translucent

_MAX_TICK_WIDTH = 120


@dataclass(frozen=True)
class Label:
    text: str
    area: QRectF
    is_title: bool = False


class Box:
    def __init__(self, scales: Sequence[Scale], camera: Camera, look: Look, area: QRectF) -> None:
        self._scales, self._look, self._area = scales, look, area
        self._metrics = QFontMetricsF(look.font())
        self._gap, line = look.px(6), self._metrics.height()
        max_ticks = min(max(min(area.width(), 1.3 * area.height()) / look.px(80), 3), 6)
        self._ticks = [
            [
                (2 * (value - scale.low) / (scale.high - scale.low) - 1, self._elided(text))
                for value, text in scale.ticks(max_ticks)
            ]
            for scale in scales
        ]
        widest = [max((self._width(text) for _, text in each), default=0) for each in self._ticks]
        left, right = max(widest) + 2 * self._gap, max(widest[:2]) + self._gap
        inside = area.adjusted(left, 0.8 * line, -right, -1.7 * line)
        self.project = Projection(camera, inside)
        # For each axis, the coordinate (−1 or 1) of the pane that is farther from the camera.
        self._far = np.where(self.project.towards > 0, -1.0, 1.0)
        self.labels: list[Label] = []
        self._edges = [self._edge(axis) for axis in range(3)]
        for axis in (2, 0, 1):
            self._place_title(axis, widest[axis])
        for axis in (2, 0, 1):
            self._place_ticks(axis)

    def draw_panes(self, painter: QPainter) -> None:
        look, theme, grid = self._look, self._look.theme, []
        painter.setPen(stroke(look, theme.grid))
        for pane in range(3):
            a, b = (axis for axis in range(3) if axis != pane)
            corners = np.tile(self._far, (4, 1))
            corners[:, a], corners[:, b] = (-1, 1, 1, -1), (-1, -1, 1, 1)
            painter.setBrush(translucent(theme.muted, (0.045, 0.02, 0.075)[pane]))
            painter.drawPolygon(polygon(self.project(corners)))
            for along, across in ((a, b), (b, a)):
                for position, _ in self._ticks[along]:
                    ends = np.tile(self._far, (2, 1))
                    ends[:, along], ends[:, across] = position, (-1, 1)
                    grid.append(ends)
        for lines, colour in (
            (grid, theme.grid),
            (self._edges, blend(theme.card, theme.muted, 0.8)),
        ):
            ends = self.project(np.array(lines).reshape(-1, 2, 3))
            draw_segments(painter, stroke(look, colour), ends[:, 0], ends[:, 1])

    def draw_labels(self, painter: QPainter) -> None:
        theme = self._look.theme
        for label in self.labels:
            painter.setFont(self._look.font(bold=label.is_title))
            painter.setPen(QColor(theme.text if label.is_title else theme.muted))
            flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip
            painter.drawText(label.area, flags, label.text)

    def _edge(self, axis: int) -> Floats:
        """The edge that carries an axis's ticks: a front edge, or the leftmost vertical one."""
        corner = self._far * (-1, -1, 1)
        if axis == 2:
            sides = self._far * np.array([(1, -1, 1), (-1, 1, 1)])
            corner = sides[self.project(sides)[:, 0].argmin()]
        ends = np.tile(corner, (2, 1))
        ends[:, axis] = -1, 1
        return ends

    def _outward_normal(self, axis: int) -> Floats:
        start, end = self.project(self._edges[axis])
        normal = np.array([end[1] - start[1], start[0] - end[0]])
        normal /= max(np.hypot(*normal), 1e-9)
        return normal if normal @ (start - self.project.centre) > 0 else -normal

    def _label_rect(self, point: Floats, direction: Floats, width: float, gap: float) -> QRectF:
        """The rectangle of a label at distance `gap` from the edge through `point`."""
        size = np.array([width, self._metrics.height()])
        centre = point + direction * (gap + np.abs(direction) @ size / 2)
        return QRectF(*(centre - size / 2), *size)

    def _place_title(self, axis: int, tick_width: float) -> None:
        metrics, area = QFontMetricsF(self._look.font(bold=True)), self._area
        text = metrics.elidedText(
            self._scales[axis].title, Qt.TextElideMode.ElideRight, 0.42 * area.width()
        )
        width, line = metrics.horizontalAdvance(text), metrics.height()
        ends = self.project(self._edges[axis])
        if axis == 2:
            rect = self._label_rect(ends[1], np.array([0.0, -1.0]), width, 0.7 * line)
            rect.translate(min(0, tick_width - width / 2), 0)
        else:
            direction = self._outward_normal(axis)
            gap = 1.5 * self._gap + float(np.abs(direction) @ (tick_width, line))
            rect = self._label_rect(ends.mean(axis=0), direction, width, gap)
        x = min(max(rect.left(), area.left() + 1), area.right() - width - 1)
        top = min(max(rect.top(), area.top()), area.bottom() - line)
        for lines in (0, 1, -1, 2, -2, 3, -3, 4, -4):
            y = min(max(top + lines * 1.1 * line, area.top()), area.bottom() - line)
            rect.moveTopLeft(QPointF(x, y))
            if self._is_free(rect, self.labels):
                break
        self.labels.append(Label(text, rect, is_title=True))

    def _place_ticks(self, axis: int) -> None:
        (start, end), direction = self.project(self._edges[axis]), self._outward_normal(axis)
        labels = [
            Label(text, self._label_rect(point, direction, self._width(text), self._gap))
            for position, text in self._ticks[axis]
            for point in [start + (position + 1) / 2 * (end - start)]
        ]
        while len(labels) > 1 and not all(
            self._is_free(label.area, labels[:index]) for index, label in enumerate(labels)
        ):
            labels = labels[::2]
        self.labels += [
            label
            for label in labels
            if self._area.contains(label.area) and self._is_free(label.area, self.labels)
        ]

    def _is_free(self, rect: QRectF, labels: list[Label]) -> bool:
        padded = rect.adjusted(-self._gap / 2, 0, self._gap / 2, 0)
        return not any(padded.intersects(label.area) for label in labels)

    def _width(self, text: str) -> float:
        return self._metrics.horizontalAdvance(text)

    def _elided(self, text: str) -> str:
        max_width = min(self._look.px(_MAX_TICK_WIDTH), self._area.width() / 4)
        return self._metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, max_width)
