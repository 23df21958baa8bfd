"""The scatter matrix. A click fits a pair of columns, and a drag selects rows."""

from dataclasses import replace
from itertools import permutations, product

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QApplication

from core.arrays import Floats
from core.present.plots.overview import Overview, Selected
from gui.plotting.band import KeyBand
from gui.plotting.painting import Marker, Shape
from gui.plotting.rows import group_marker
from gui.views.explore.grid import Cell, PairGrid, draw_bars
from gui.widgets.look import Look, translucent

_LABEL, _GAP, _PADDING = 20, 6, 7
_BAR_GAP = 0.06
_CENTRED = Qt.AlignmentFlag.AlignHCenter
# Up to this many rows, the selection follows the drag. With more, it is made on release.
_LIVE_ROWS = 20_000


def point_marker(look: Look, group: int, radius: float) -> Marker:
    """Group −1 has the rows without a level."""
    if group < 0:
        return Marker(Shape.RING, look.theme.muted, radius)
    return replace(group_marker(look, group), radius=radius, edge=None)


class ScatterMatrix(PairGrid):
    # The rows of the table within a dragged rectangle.
    rows_chosen = Signal(object)

    def __init__(self, look: Look) -> None:
        super().__init__(look, "Scatter matrix")
        self.selected: Selected | None = None
        self._start: QPointF | None = None
        self._band: QRectF | None = None
        self._key_band = KeyBand()

    @property
    def names(self) -> tuple[str, ...]:
        return self.overview.plotted if self.overview else ()

    @property
    def area(self) -> QRectF:
        label = self.look.px(_LABEL)
        return QRectF(self.rect()).adjusted(label, 2, -2, -label)

    @property
    def gap(self) -> float:
        return self.look.px(_GAP)

    def show_overview(self, overview: Overview, fitted: tuple[str, str] | None) -> None:
        if overview is not self.overview:
            self.selected = self._start = self._band = None
        super().show_overview(overview, fitted)

    def show_selected(self, selected: Selected | None) -> None:
        self.selected = selected
        self.update()

    def draw(self, painter: QPainter, overview: Overview) -> None:
        look, size, label = self.look, len(self.names), self.look.px(_LABEL)
        painter.setPen(look.pen(look.theme.border))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for row, column in product(range(size), repeat=2):
            painter.drawRect(self.cell_rect((row, column)))
        for place, name in enumerate(self.names):
            rect = self.cell_rect((place, place))
            self.draw_name(
                painter, QRectF(0, rect.top(), label, rect.height()), name, _CENTRED, up=True
            )
            below = QRectF(rect.left(), self.area.bottom(), rect.width(), label)
            self.draw_name(painter, below, name, _CENTRED)
            histograms = overview.histograms[place]
            # Without gaps, an even spread is one solid block.
            gap = _BAR_GAP * (overview.groups is None)
            for group, counts in enumerate(histograms, -1):
                colour = translucent(point_marker(look, group, 0).colour, 0.6)
                draw_bars(
                    painter, self._histogram_rect(place), counts, histograms.max(), colour, gap
                )
        points, groups = overview.points, overview.point_groups
        for group in np.unique(groups).tolist():
            marker = point_marker(look, group, self._radius(overview))
            replace(marker, opacity=0.7).draw(painter, self._centres(points[:, groups == group]))

    def draw_over(self, painter: QPainter, overview: Overview) -> None:
        look, theme = self.look, self.look.theme
        if self.selected:
            for row, column in product(range(len(self.names)), repeat=2):
                inside = self.cell_rect((row, column)).adjusted(1, 1, -1, -1)
                painter.fillRect(inside, translucent(theme.card, 0.6))
            for place, name in enumerate(self.names):
                counts = self.selected.counts[name]
                top = max(overview.histograms[place].max(), counts.max())
                draw_bars(
                    painter, self._histogram_rect(place), counts, top, translucent(theme.text, 0.7)
                )
            marker = Marker(Shape.DISC, theme.text, self._radius(overview) + 0.3)
            marker.draw(painter, self._centres(self.selected.points))
        if self._band:
            painter.setPen(look.pen(theme.accent))
            painter.setBrush(translucent(theme.accent, 0.12))
            painter.drawRect(self._band)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        self._band = None
        if event.button() is Qt.MouseButton.LeftButton and self.cell_at(event.position()):
            self._start = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not (self._start and self.overview and (cell := self.cell_at(self._start))):
            super().mouseMoveEvent(event)
            return
        moved = (event.position() - self._start).manhattanLength()
        if self._band is None and moved < QApplication.startDragDistance():
            return
        self.forget_press()
        self._show_band(cell, QRectF(self._start, event.position()).normalized())
        if self.overview.columns.description.row_count <= _LIVE_ROWS:
            self._select(cell)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._start and (cell := self.cell_at(self._start)):
            self._select(cell)
        self._start = self._band = None
        self.update()
        super().mouseReleaseEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self._band = None
        self.update()
        if self.names and self._key_band.follow(event):
            self._show_band(self.current, self._key_band.within(self.cell_rect(self.current)))
            self._select(self.current)
        elif event.key() == Qt.Key.Key_Escape and self.selected:
            self.rows_chosen.emit(np.arange(0))
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._band = None
        super().focusOutEvent(event)

    def _show_band(self, cell: Cell, band: QRectF) -> None:
        rect = self.cell_rect(cell)
        if cell[0] == cell[1]:
            band.setTop(rect.top())
            band.setBottom(rect.bottom())
        self._band = band.adjusted(0, 0, 0.1, 0.1).intersected(rect)
        self.update()

    def _select(self, cell: Cell) -> None:
        if not (self.overview and (band := self._band)):
            return
        up, across = (self.names[place] for place in cell)
        rect = self._histogram_rect(cell[0]) if up == across else self._points_rect(cell)
        left, right = ((x - rect.left()) / rect.width() for x in (band.left(), band.right()))
        low, high = ((rect.bottom() - y) / rect.height() for y in (band.bottom(), band.top()))
        self.rows_chosen.emit(
            self.overview.rows_within({up: (low, high)} | {across: (left, right)})
        )

    def _points_rect(self, cell: Cell) -> QRectF:
        rect = self.cell_rect(cell)
        padding = min(self.look.px(_PADDING), rect.width() / 4, rect.height() / 4)
        return rect.adjusted(padding, padding, -padding, -padding)

    def _histogram_rect(self, place: int) -> QRectF:
        rect = self._points_rect((place, place))
        rect.setBottom(self.cell_rect((place, place)).bottom())
        return rect

    def _centres(self, points: Floats) -> Floats:
        """The pixels of `points` in all cells together, which is quicker to paint."""
        parts = [np.empty((0, 2))]
        for row, column in permutations(range(len(self.names)), 2):
            rect = self._points_rect((row, column))
            x = rect.left() + points[column] * rect.width()
            parts.append(np.column_stack([x, rect.bottom() - points[row] * rect.height()]))
        centres = np.concatenate(parts)
        return centres[~np.isnan(centres).any(axis=1)]

    def _radius(self, overview: Overview) -> float:
        rect = self.cell_rect((0, 0))
        room = (abs(rect.width() * rect.height()) / max(1, overview.points.shape[1])) ** 0.5
        return round(min(max(0.24 * room, self.look.zoom * 1.2), self.look.zoom * 4), 1)
