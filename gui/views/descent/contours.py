"""The loss landscape from above: contours, paths, the downhill arrow and the minimum."""

from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFontMetricsF, QKeyEvent, QPainter, QPen, QTransform

from core.arrays import Floats
from core.present.plots.landscape import Landscape
from core.solvers.remarks import minimised_name
from core.wording import number
from gui.plotting.canvas import Canvas
from gui.plotting.painting import Layer, Marker, Shape, polygon, stroke
from gui.views.descent.badges import draw_badges
from gui.views.descent.curves import moves
from gui.views.descent.terrain import LandscapeRuns
from gui.widgets.keys import ARROWS
from gui.widgets.look import Look, blend

_MOST_DOTS = 60
# The arrow stops short of the minimum, for as long as that leaves it readable.
_ARROW_LENGTHS = (18, 38)
# In pixels. QPainter overflows when it fills a much larger polygon.
_LARGEST_FILL = 1e5


def constraint_pen(look: Look) -> QPen:
    return stroke(look, look.theme.validation, 1.8)


def unpenalised_marker(look: Look) -> Marker:
    return Marker(Shape.RING, look.theme.text, look.px(4))


class _Map(Layer):
    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self.terrain: LandscapeRuns | None = None
        self.labels_star = True
        # The point under the pointer, and the lines of text last drawn for it and for the star.
        self.pointer: Floats | None = None
        self.pointer_text: list[str] = []
        self.star_text: list[str] = []

    def draw(self, painter: QPainter) -> None:
        terrain, look, theme = self.terrain, self.look, self.look.theme
        if terrain is None or not self.extent.all():
            return
        landscape = terrain.landscape
        self.draw_cached(painter, landscape, partial(self._draw_contours, landscape))
        paths = [self._placed(landscape, path) for path in terrain.paths]
        comparison_runs, own = (
            paths[: len(terrain.comparison_runs)],
            paths[len(terrain.comparison_runs) :],
        )
        bottom = self._placed(landscape, landscape.minimum[None])
        bottom = bottom[: int(landscape.has_minimum)]
        self.star_text = landscape.reading() if landscape.has_minimum and self.labels_star else []
        if self.star_text and self.pointer is None and self.in_view(bottom, 0).any():
            marks = self._placed(landscape, landscape.landmarks)
            # The straight way from each start, so that the label holds still during a run.
            ways = [np.linspace(path[0], bottom[0], 20) for path in paths]
            clear_of = np.vstack([np.repeat(marks, 20, axis=0), *ways])
            self._draw_text(painter, self.star_text, bottom[0], clear_of, theme.exact)
        for index, pixels in enumerate(comparison_runs):
            self._draw_path(painter, pixels, theme.comparison(index), dots=1)
        Marker(Shape.STAR, theme.exact, look.px(9)).draw(painter, bottom)
        for pixels in own:
            self._draw_path(painter, pixels, theme.fit, dots=_MOST_DOTS)
        draw_badges(painter, look, comparison_runs, [*own, bottom], self.extent)
        if own and terrain.downhill is not None and self.in_view(own[0][-1:]).all():
            room = np.hypot(*(own[0][-1] - bottom).T).min(initial=np.inf) / look.zoom - 8
            self._draw_arrow(painter, own[0][-1], terrain.downhill, np.clip(room, *_ARROW_LENGTHS))
        self.pointer_text = []
        if self.pointer is not None and len(self.pointer) == len(landscape.axes):
            loss = (
                f"{landscape.objective.loss.title()} {number(float(landscape.loss(self.pointer)))}"
            )
            self.pointer_text = [*landscape.reading(self.pointer), loss]
            spot = self._placed(landscape, self.pointer[None])[0]
            self._draw_text(painter, self.pointer_text, spot, bottom, theme.text)

    def _draw_text(
        self, painter: QPainter, lines: list[str], spot: Floats, clear_of: Floats, colour: str
    ) -> None:
        """A small card beside `spot`, on the side where it covers the fewest of `clear_of`."""
        look = self.look
        metrics, padding = QFontMetricsF(look.font()), look.px(3)
        width = max(map(metrics.horizontalAdvance, lines)) + 2 * padding
        size, gap = np.array([width, len(lines) * metrics.height() + padding]), look.px(7)
        # Above and to the right first. The last two are for a plot too narrow for the others.
        sides = np.array([[1, -1], [1, 1], [-1, -1], [-1, 1], [0, -1], [0, 1]])
        wanted = spot + sides * (gap + size / 2) - size / 2
        corners = np.clip(wanted, 0, np.maximum(self.extent - size, 0))
        inside = (
            np.abs(np.vstack([spot, clear_of])[:, None] - corners - size / 2) < size / 2 + gap / 2
        )
        covered = inside.all(axis=2)
        area = QRectF(*corners[(covered.sum(axis=0) + 100 * covered[0]).argmin()], *size)
        card = QColor(look.theme.card)
        card.setAlphaF(0.88)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(card)
        painter.drawRoundedRect(area, padding, padding)
        painter.setFont(look.font())
        painter.setPen(QColor(colour))
        painter.drawText(
            area.translated(padding, 0), Qt.AlignmentFlag.AlignVCenter, "\n".join(lines)
        )

    def _placed(self, landscape: Landscape, points: Floats) -> Floats:
        """With a single weight the landscape is a curve, and the height is the loss."""
        is_flat = len(landscape.axes) == 2
        return self.pixels(
            points[:, 0], points[:, 1] if is_flat else landscape.floor + landscape.excess(points)
        )

    def _draw_contours(self, landscape: Landscape, painter: QPainter) -> None:
        look, theme = self.look, self.look.theme
        low, high = np.array(self.box.viewRange()).T
        if len(landscape.axes) == 1:
            curve = self._placed(landscape, np.linspace(low[:1], high[:1], 80))
            self.draw_lines(painter, stroke(look, theme.data, 2), curve[:-1], curve[1:])
            return
        corners = np.array([low, high, [low[0], high[1]], [high[0], low[1]]])
        contours, touching = landscape.contours(corners)
        painter.fillRect(self.boundingRect(), blend(theme.card, theme.data, 0.05))
        for index, contour in enumerate(contours, 1):
            depth = 0.05 + 0.38 * index / len(contours)
            outline = polygon(self._placed(landscape, contour))
            # Smoothing the fill would take most of the time, and the line hides its edge.
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            painter.setBrush(blend(theme.card, theme.data, depth))
            painter.setPen(Qt.PenStyle.NoPen)
            painter.drawPolygon(outline)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(stroke(look, blend(theme.card, theme.data, depth + 0.17)))
            painter.drawPolyline(outline)
        if (constraint := landscape.constraint(corners)) is not None:
            edge, fill = self._placed(landscape, constraint), QColor(theme.validation)
            if np.abs(edge).max() < _LARGEST_FILL:
                fill.setAlphaF(0.2)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(fill)
                painter.drawPolygon(polygon(edge))
            self.draw_lines(painter, constraint_pen(look), edge[:-1], edge[1:])
        if touching is not None:
            curve = self._placed(landscape, touching)
            self.draw_lines(painter, stroke(look, theme.data, 1.8), curve[:-1], curve[1:])
        if landscape.unpenalised is not None:
            centre = self._placed(landscape, landscape.unpenalised[None])
            unpenalised_marker(look).draw(painter, centre[self.in_view(centre)])

    def _draw_path(self, painter: QPainter, pixels: Floats, colour: str, *, dots: int) -> None:
        look, points = self.look, moves(pixels, 1.0)
        self.draw_lines(painter, stroke(look, colour, 1.7), points[:-1], points[1:])
        for marker, centres in (
            (Marker(Shape.DISC, colour, 2.3 * look.zoom), points[:dots]),
            (Marker(Shape.DISC, colour, 4.5 * look.zoom, look.theme.card), points[-1:]),
        ):
            marker.draw(painter, centres[self.in_view(centres)])

    def _draw_arrow(self, painter: QPainter, tail: Floats, downhill: Floats, tip: float) -> None:
        across, upwards = np.append(downhill, 0)[:2]
        placed = QTransform().translate(*tail).rotateRadians(float(np.arctan2(-upwards, across)))
        placed.scale(self.look.zoom, self.look.zoom)
        side = [(6, 0.9), (tip - 8, 0.9), (tip - 9, 4.2)]
        shape = [*side, (tip, 0), *((x, -y) for x, y in reversed(side))]
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(self.look.theme.text))
        painter.drawPolygon(placed.map(polygon(np.array(shape))))


class ContourPlot(Canvas):
    # A point of the landscape, as an array, from which to start.
    picked = Signal(object)
    # The user chose this range: left, right, bottom and top, or [] to follow the runs again.
    range_chosen = Signal(list)

    def __init__(self, look: Look) -> None:
        super().__init__(look, "Loss landscape")
        self.map = _Map(self)
        self._chosen: list[float] = []
        self._frame: tuple[Floats, float] | None = None
        self.box.setCursor(Qt.CursorShape.CrossCursor)
        self.box.sigRangeChangedManually.connect(self._moved)
        self.box.sigResized.connect(self._apply_frame)
        self.scene().sigMouseClicked.connect(self._clicked)
        self.scene().sigMouseMoved.connect(self._point_at)
        # After the axes' own connections, which would put the view's range back.
        self.box.sigRangeChanged.connect(self._convert_axes)
        self.box.sigResized.connect(self._convert_axes)

    def show_terrain(self, terrain: LandscapeRuns | None) -> None:
        self.map.terrain = terrain
        self.map.update()
        if terrain is None:
            self.set_titles("", "")
            return
        landscape = terrain.landscape
        self.set_titles(*[*landscape.titles, minimised_name(landscape.objective, brief=True)][:2])
        where = f"The minimum is at {', '.join(landscape.reading())}. " * landscape.has_minimum
        self.setAccessibleDescription(
            f"{where}{landscape.explanation} "
            "Click, or press the arrow keys, to choose where descent starts."
        )
        self._convert_axes()
        centre, half = terrain.bounds()
        # Keep the range through small changes, so that the contours move and the axes do not.
        if self._frame is not None and len(centre) == len(self._frame[0]):
            old_centre, old_half = self._frame
            if half > old_half / 2 and (np.abs(centre - old_centre) + 0.8 * half < old_half).all():
                return
        self._frame = centre, half
        self._apply_frame()

    def show_range(self, ends: list[float]) -> None:
        """As `range_chosen` gives it."""
        self._frame, self._chosen = None, ends
        self.show_terrain(self.map.terrain)

    @property
    def is_moved(self) -> bool:
        return bool(self._chosen)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        terrain = self.map.terrain
        if event.key() == Qt.Key.Key_Home:
            self.range_chosen.emit([])
        elif self.pan_or_zoom(event):
            self._moved()
        elif terrain is not None and event.key() in ARROWS:
            start = terrain.landscape.minimum if terrain.path is None else terrain.path[0]
            stride = np.array(ARROWS[event.key()]) * self.box.viewRect().width() / 20
            self.picked.emit(start + stride[: len(start)])
        else:
            event.ignore()

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self._point_at(None)

    def _point_at(self, position: QPointF | None) -> None:
        terrain, self.map.pointer = self.map.terrain, None
        if terrain and position is not None and self.box.sceneBoundingRect().contains(position):
            point = self.box.mapSceneToView(position)
            self.map.pointer = np.array([point.x(), point.y()])[: len(terrain.landscape.axes)]
        self.map.update()

    def _convert_axes(self) -> None:
        """The view is in descent's weights, and its ticks are in the equation's units."""
        units = self.map.terrain.landscape.units if self.map.terrain else ()
        for side, ends, unit in zip(
            ("bottom", "left"), self.box.viewRange(), (*units, 1, 1), strict=False
        ):
            if self.axes[side].range != (converted := [unit * end for end in ends]):
                self.axes[side].setRange(*converted)

    def _apply_frame(self) -> None:
        terrain = self.map.terrain
        if self._frame is None or terrain is None:
            return
        centre, half = self._frame
        size = np.maximum([self.box.width(), self.box.height()], 1)
        if self._chosen:
            ranges = np.reshape(self._chosen, (2, 2))
            if len(centre) == 2:
                reach = size * (np.ptp(ranges, axis=1) / size).max() / 2
                ranges = ranges.mean(axis=1)[:, None] + np.outer(reach, [-1, 1])
            self.box.setRange(xRange=ranges[0], yRange=ranges[1], padding=0)
            return
        if len(centre) == 1:
            top = terrain.landscape.floor + float(
                terrain.landscape.excess(np.array([centre + half, centre - half])).max()
            )
            self.box.setRange(
                xRange=(centre[0] - half, centre[0] + half), yRange=(0, top or 1), padding=0.04
            )
            return
        # Equal units on both axes: only then is a round valley round, and downhill perpendicular.
        x, y = centre[:, None] + np.outer(half * size / size.min(), [-1, 1])
        self.box.setRange(xRange=x, yRange=y, padding=0)

    def _moved(self) -> None:
        self.range_chosen.emit(np.ravel(self.box.viewRange()).tolist())

    def _clicked(self, event: Any) -> None:
        inside = self.box.sceneBoundingRect().contains(event.scenePos())
        if self.map.terrain and inside and event.button() == Qt.MouseButton.LeftButton:
            point = self.box.mapSceneToView(event.scenePos())
            self.picked.emit(
                np.array([point.x(), point.y()])[: len(self.map.terrain.landscape.axes)]
            )
