"""The markers and click selection of table rows, shared by all plots."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtGui import QHelpEvent, QMouseEvent
from PySide6.QtWidgets import QApplication, QToolTip, QWidget

from core.arrays import Indices
from core.model.design.rows import RowState
from gui.app.session import Session
from gui.plotting.painting import Marker, Shape
from gui.widgets.basics import tooltip
from gui.widgets.look import Look

Scalar = TypeVar("Scalar", bound=np.generic)
# More selection rings than this would hide the points.
MAX_SELECTION_MARKERS = 400
# Painted in this order.
DRAWN_STATES = (RowState.EXCLUDED, RowState.TRAINING, RowState.VALIDATION)
_LEVEL_SHAPES = (Shape.DISC, Shape.TRIANGLE, Shape.SQUARE, Shape.WEDGE, Shape.CROSS)
# In place of a level, this marks a point that a thinned plot has added because it is extreme.
OUTLIER_GROUP = -1
_MOST_OPAQUE_IN_GROUPS = 100


def point_radius(look: Look, points: int) -> float:
    """The marker radius, which decreases as the number of points grows."""
    size = np.interp(np.log10(max(points, 1)), [1, 1.7, 2.5, 3.5], [6, 5, 3.6, 2.2])
    return round(float(size) * look.zoom, 1)


def row_marker(look: Look, state: int, points: int = 30) -> Marker:
    theme, radius = look.theme, point_radius(look, points)
    if state == RowState.EXCLUDED:
        return Marker(Shape.RING, theme.muted, radius * 0.8)
    edge, opacity = (theme.card, 1.0) if points <= 400 else (None, 0.65)
    if state == RowState.VALIDATION:
        return Marker(Shape.DIAMOND, theme.validation, radius, edge, opacity)
    return Marker(Shape.DISC, theme.data, radius, edge, opacity)


def group_marker(look: Look, level: int, points: int = 30) -> Marker:
    """For a training row of this level of a category."""
    shape = _LEVEL_SHAPES[level % len(_LEVEL_SHAPES)]
    marker = row_marker(look, RowState.TRAINING, points)
    if points > _MOST_OPAQUE_IN_GROUPS:
        # Each level's line has the same colour, and must stand out.
        marker = replace(marker, edge=None, opacity=0.65)
    return replace(marker, shape=shape, colour=look.theme.group(level))


def faint(marker: Marker) -> Marker:
    """For a row that is drawn behind the mean of its replicates."""
    return replace(marker, radius=0.6 * marker.radius, edge=None, opacity=0.35)


def outlier_marker(look: Look, points: int) -> Marker:
    return replace(row_marker(look, RowState.TRAINING, points), shape=Shape.CROSS)


def hollow_marker(look: Look, points: int) -> Marker:
    """Drawn over a point, it leaves only a rim."""
    return Marker(Shape.DISC, look.theme.card, 0.55 * point_radius(look, points))


def selection_marker(look: Look, points: int = 30) -> Marker:
    return Marker(Shape.RING, look.theme.text, point_radius(look, points) + look.px(4))


def highlight_marker(look: Look, points: int = 30) -> Marker:
    return Marker(Shape.DISC, look.theme.fit, point_radius(look, points) + look.px(5), None, 0.45)


def spread(rows: NDArray[Scalar], limit: int = MAX_SELECTION_MARKERS) -> NDArray[Scalar]:
    """An evenly spaced subsample of `rows`, no longer than `limit`."""
    return rows[:: max(1, -(-len(rows) // limit))]


def step_selection(session: Session, rows: Indices) -> None:
    """Select the one of `rows` that follows the last selected one."""
    if len(rows):
        last = np.flatnonzero(np.isin(rows, spread(session.selection))).max(initial=-1)
        session.select([rows[(last + 1) % len(rows)]])


class Picker(QObject):
    """A click selects a row, Ctrl+click toggles it, and hovering shows its tooltip."""

    def __init__(
        self,
        viewport: QWidget,
        session: Session,
        row_at: Callable[[QPointF], int | None],
        tip_at: Callable[[QPointF], str],
    ) -> None:
        super().__init__(viewport)
        self._session, self._row_at, self._tip_at = session, row_at, tip_at
        self._pressed: QPointF | None = None
        viewport.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            assert isinstance(watched, QWidget)
            text = self._tip_at(QPointF(event.pos()))
            QToolTip.showText(event.globalPos(), tooltip(text), watched)
            return bool(text)
        if isinstance(event, QMouseEvent):
            if kind == QEvent.Type.MouseButtonPress and event.button() == Qt.MouseButton.LeftButton:
                self._pressed = event.position()
            elif self._pressed is not None:
                distance = (event.position() - self._pressed).manhattanLength()
                if distance >= QApplication.startDragDistance() / 2:
                    self._pressed = None
                elif kind == QEvent.Type.MouseButtonRelease:
                    self._pressed = None
                    self._pick(event)
        return False

    def _pick(self, event: QMouseEvent) -> None:
        row = self._row_at(event.position())
        rows = np.array([] if row is None else [row], dtype=np.intp)
        toggles = event.modifiers() & Qt.KeyboardModifier.ControlModifier
        self._session.select(np.setxor1d(self._session.selection, rows, True) if toggles else rows)
