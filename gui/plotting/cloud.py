"""A scatter plot of table rows, linked to the selection. Large data is drawn as a density image."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, QTimer, Signal
from PySide6.QtGui import QColor, QImage, QPainter

from core.arrays import Floats, Indices
from core.model.design.rows import RowState
from core.wording import count, number
from gui.app.session import Session
from gui.plotting.canvas import Canvas
from gui.plotting.density import MAX_MARKERS, Density, Range, density
from gui.plotting.painting import Layer, nearest
from gui.plotting.rows import (
    DRAWN_STATES,
    OUTLIER_GROUP,
    Picker,
    faint,
    group_marker,
    highlight_marker,
    hollow_marker,
    outlier_marker,
    point_radius,
    row_marker,
    selection_marker,
    spread,
    step_selection,
)

_QUICK_POINTS = 100_000
_BIN_PIXELS = 3
_REFERENCE_AREA = 260 * 200
# The image extends this fraction of the view beyond each edge, ready for panning.
_MARGIN = 0.25
_DEBOUNCE_MILLISECONDS = 80


class Cloud(Layer):
    """A scatter layer. Its owner sets the canvas's range, and shows `note` when that changes."""

    note_changed = Signal()
    # `singles` is new.
    markers_changed = Signal()

    def __init__(self, canvas: Canvas, session: Session) -> None:
        super().__init__(canvas)
        self._session, self._canvas = session, canvas
        self.xs: Floats = np.empty(0)
        self.ys: Floats = np.empty(0)
        self.rows: Indices = np.arange(0)
        self.states: NDArray[np.uint8] = np.empty(0, np.uint8)
        self.highlighted: Indices = np.arange(0)
        # Positions of the points that are drawn hollow.
        self.hollow: Indices = np.arange(0)
        # Whether training rows recede behind their means.
        self.is_faint = False
        # Markers are at most as large as for this many points. Large ones hide error bars.
        self.least_count = 0
        # Says that a density image is drawn; empty while every point has a marker.
        self.note = ""
        # The tooltip of the point at a position in the arrays.
        self.describe: Callable[[int], str] = self._describe
        self._position_of: Indices | None = None
        self._groups: Indices | None = None
        self._density: Density | None = None
        self._marker_positions: Indices = np.arange(0)
        # Incremented when the points or their image change, to invalidate the paint cache.
        self._revision = 0
        self._channel = session.worker.own_channel(self)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._bin)
        Picker(canvas.viewport(), session, self.row_at, self._tip_at)
        session.selection_changed.connect(self._redraw)
        self.look.changed.connect(self._redraw)

    def set_points(
        self,
        x: Floats,
        y: Floats,
        rows: Indices,
        states: NDArray[np.uint8] | None = None,
        groups: Indices | None = None,
    ) -> None:
        """`rows` are table rows in any order, −1 for a point without one; `states` are `RowState`s.

        Skipped rows, and points that are not finite, are left out. Training points take a
        colour and a shape for each of their `groups`.
        """
        states = np.zeros(len(x), np.uint8) if states is None else states
        old = self.xs, self.ys, self.rows, self.states, self._groups
        if len(x) <= MAX_MARKERS and all(map(_is_same, old, (x, y, rows, states, groups))):
            # Only the fit has changed, so the cached image of the points still holds.
            self.set_hollow(np.arange(0))
            return
        if rows is not self.rows:
            self._position_of = None
        if len(x) != len(self.xs):
            self._marker_positions = np.arange(0)
        self.xs, self.ys, self.rows, self._groups = x, y, rows, groups
        self.hollow = np.arange(0)
        self._revision += 1
        self.states = states
        if len(x) > MAX_MARKERS:
            self._timer.start(0)
        else:
            self._timer.stop()
            self._session.worker.cancel(self._channel)
            self._show(None)

    def clear(self) -> None:
        self.describe = self._describe
        self.set_points(np.empty(0), np.empty(0), np.arange(0))

    def set_highlight(self, rows: Indices | None) -> None:
        """Highlight these table rows."""
        self.highlighted = np.arange(0) if rows is None else spread(rows)
        self.update()

    def set_hollow(self, positions: Indices) -> None:
        self.hollow = positions
        self.update()

    def select_neighbour(self, way: int) -> None:
        """Select the next point to the right (1) or to the left (−1)."""
        points = np.union1d(self.singles, self.selected_positions)
        rows = self.rows[points[np.argsort(self.xs[points], kind="stable")]]
        step_selection(self._session, rows[rows >= 0][::way])

    def positions_of(self, rows: Indices) -> Indices:
        """The positions in the arrays of those `rows` that are plotted."""
        if not len(rows):
            return rows
        last = self.rows.max(initial=-1)
        positions = rows = rows[rows <= last]
        # An index of millions of rows is slow to build. Few points, or points in order, need none.
        if len(self.rows) <= MAX_MARKERS:
            positions = np.flatnonzero(np.isin(self.rows, rows))
        elif last >= len(self.rows) or (self.rows[rows] != rows).any():
            if self._position_of is None:
                # The extra last element absorbs the points whose row is −1.
                self._position_of = np.full(last + 2, -1)
                self._position_of[self.rows] = np.arange(len(self.rows))
            positions = self._position_of[rows]
            positions = positions[positions >= 0]
        return np.asarray(positions[self.states[positions] != RowState.SKIPPED])

    @property
    def is_dense(self) -> bool:
        return self._density is not None and self._density.opacity is not None

    @property
    def singles(self) -> Indices:
        """Positions of the points that are drawn as markers."""
        return self._marker_positions

    @property
    def selected_positions(self) -> Indices:
        return self.positions_of(spread(self._session.selection))

    def centres(self, positions: Indices) -> Floats:
        return self.pixels(self.xs[positions], self.ys[positions])

    def point_at(self, point: QPointF, *, markers_only: bool = False) -> int | None:
        """The position in the arrays of the point under `point`, in the canvas's coordinates."""
        point = self.from_widget(point)
        if not self.isVisible() or not self.boundingRect().contains(point):
            return None
        radius = point_radius(self.look, self._effective_count) + self.look.px(4)
        candidates = np.concatenate([self.selected_positions, self._marker_positions])
        found = nearest(self.centres(candidates), point, radius)
        if found is None and self.is_dense and not markers_only:
            (left, top), (right, bottom) = (
                self.values(point + QPointF(offset, offset)) for offset in (-radius, radius)
            )
            near = (self.xs >= left) & (self.xs <= right) & (self.ys >= bottom) & (self.ys <= top)
            candidates = np.flatnonzero(near & (self.states != RowState.SKIPPED))
            found = nearest(self.centres(candidates), point, radius)
        return None if found is None else int(candidates[found])

    def row_at(self, point: QPointF) -> int | None:
        found = self.point_at(point)
        return None if found is None or self.rows[found] < 0 else int(self.rows[found])

    def reframe(self) -> None:
        super().reframe()
        if len(self.xs) > MAX_MARKERS and not self._timer.isActive():
            self._timer.start(_DEBOUNCE_MILLISECONDS)

    def draw(self, painter: QPainter) -> None:
        look, effective_count = self.look, self._effective_count
        self.draw_cached(painter, (self._revision, self.is_faint, effective_count), self._draw_all)
        highlighted, selected_positions = (
            self.positions_of(self.highlighted),
            self.selected_positions,
        )
        highlight_marker(look, effective_count).draw(painter, self._visible(highlighted))
        self._draw_points(painter, np.append(highlighted, selected_positions))
        hollow_marker(look, effective_count).draw(painter, self._visible(self.hollow))
        selection_marker(look, effective_count).draw(painter, self._visible(selected_positions))

    def _draw_all(self, painter: QPainter) -> None:
        self._draw_density(painter)
        self._draw_points(painter, self._marker_positions)

    def _draw_points(self, painter: QPainter, singles: Indices) -> None:
        look, effective_count = self.look, self._effective_count
        for state in DRAWN_STATES:
            points, marker = (
                singles[self.states[singles] == state],
                row_marker(look, state, effective_count),
            )
            is_faint = self.is_faint and state == RowState.TRAINING
            if self._groups is None or state != RowState.TRAINING:
                (faint(marker) if is_faint else marker).draw(painter, self._visible(points))
                continue
            for group in np.unique(self._groups[points]):
                centres = self._visible(points[self._groups[points] == group])
                if group == OUTLIER_GROUP:
                    outlier_marker(look, effective_count).draw(painter, centres)
                else:
                    marker = group_marker(look, group, effective_count)
                    (faint(marker) if is_faint else marker).draw(painter, centres)

    @property
    def _effective_count(self) -> int:
        """The number of points that would give the same density in a plot of the reference size."""
        area_ratio = max(_REFERENCE_AREA * self.look.zoom**2 / max(self.extent.prod(), 1), 1)
        return (
            MAX_MARKERS
            if self.is_dense
            else min(
                max(int(len(self._marker_positions) * area_ratio), self.least_count), MAX_MARKERS
            )
        )

    def _visible(self, positions: Indices) -> Floats:
        centres = self.centres(positions)
        return centres[self.in_view(centres)]

    def _draw_density(self, painter: QPainter) -> None:
        if self._density is None or self._density.opacity is None:
            return
        x_range, y_range = self._density.x_range, self._density.y_range
        corners = self.pixels(np.array(x_range), np.array(y_range[::-1]))
        if np.abs(corners).max() > 1e5:
            return
        area = QRectF(QPointF(*corners[0]), QPointF(*corners[1]))
        opacity, shares = self._density.opacity, self._density.shares
        for state in DRAWN_STATES:
            if state < len(opacity) and opacity[state].any():
                alpha = opacity[state].astype(np.uint32)
                # Validation rows are translucent, so that the training rows beneath stay visible.
                alpha = alpha * 2 // 3 if state == RowState.VALIDATION else alpha
                rgb = np.array(_channels(row_marker(self.look, state).colour))
                if shares is not None and state == RowState.TRAINING:
                    # Each bin mixes the colours of its groups by their shares.
                    colours = [_channels(self.look.theme.group(i)) for i in range(len(shares))]
                    rgb = np.tensordot(shares, np.array(colours), (0, 0))
                argb = alpha << 24 | rgb.astype(np.uint32) @ np.array(
                    [1 << 16, 1 << 8, 1], np.uint32
                )
                image = QImage(argb.data, argb.shape[1], len(argb), QImage.Format.Format_ARGB32)
                painter.drawImage(area, image.copy())

    def _bin(self) -> None:
        x_range, y_range = map(_padded, self.box.viewRange())
        bins = np.maximum(self.extent, 50) * (1 + 2 * _MARGIN) / self.look.px(_BIN_PIXELS)
        shape = int(bins[0]), int(bins[1])
        job = partial(density, self.xs, self.ys, self.states, x_range, y_range, shape, self._groups)
        self._session.worker.submit(
            self._channel,
            job,
            partial(self._on_binned, len(self.xs)),
            task=None,
            quick=len(self.xs) <= _QUICK_POINTS,
            keep_running=True,
        )

    def _on_binned(self, points: int, binned: Density) -> None:
        if points == len(self.xs):
            self._show(binned)

    def _show(self, binned: Density | None) -> None:
        self._density = binned
        self._revision += 1
        singles = np.arange(len(self.xs)) if binned is None else binned.singles
        self._marker_positions = singles[self.states[singles] != RowState.SKIPPED]
        # Lines are drawn above a density image, but below markers.
        self.setZValue(-1 if self.is_dense else 1)
        self.markers_changed.emit()
        note = ""
        if self.is_dense:
            rows = count(np.count_nonzero(self.states != RowState.SKIPPED), "row")
            note = f"{rows} drawn as density; outliers as points"
        if note != self.note:
            self.note = note
            self.note_changed.emit()
        self.update()

    def _redraw(self) -> None:
        self.update()

    def _tip_at(self, point: QPointF) -> str:
        found = self.point_at(point)
        return "" if found is None else self.describe(found)

    def _describe(self, position: int) -> str:
        row, titles = self.rows[position], self._canvas.titles
        return (
            f"{'Validation file' if row < 0 else f'Row {row + 1:,}'}\n"
            f"{titles['bottom']}: {number(self.xs[position], 6)}\n"
            f"{titles['left']}: {number(self.ys[position], 6)}"
        )


def _is_same(a: NDArray[Any] | None, b: NDArray[Any] | None) -> bool:
    return a is b if a is None or b is None else np.array_equal(a, b, equal_nan=True)


def _channels(colour: str) -> tuple[int, int, int]:
    parsed = QColor(colour)
    return parsed.red(), parsed.green(), parsed.blue()


def _padded(limits: list[float]) -> Range:
    margin = _MARGIN * (limits[1] - limits[0])
    return limits[0] - margin, limits[1] + margin
