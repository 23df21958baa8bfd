"""Editing in the line plot: dragging and adding points, and moving a guess."""

import math
from dataclasses import dataclass, field

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent

from core.data.edits import Cells, Edit, InsertColumn, InsertRows, SetCells, Together
from core.data.table import Table
from core.present.plots.guessing import guess_through
from core.present.plots.scatter import Dimension
from core.present.plots.slices import heights
from gui.app.context import Context
from gui.plotting.painting import nearest
from gui.views.fit.flat import KEYS
from gui.views.fit.line import LinePlot
from gui.views.fit.marks import HANDLE_RADIUS, Marks
from gui.views.fit.showing import FitDisplay
from gui.widgets.keys import ARROWS

# A vertical drag strays a little sideways, which must not change the input.
_SLACK_PIXELS, _SLACK_SHARE = 4, 0.2
_KEY_PIXELS = 6
_ADD_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Insert)


@dataclass(eq=False)
class _PointDrag:
    """A point that is being dragged. The whole drag is one undo step."""

    row: int
    # The table as it was, and where the point and the pointer were.
    table: Table
    centre: QPointF
    pointer: QPointF = field(default_factory=QPointF)
    has_moved: bool = False


class EditablePlot(LinePlot):
    keys = (
        "Shift+arrows move the picked point, Enter adds one and X excludes it. "
        f"While you guess, the arrows move the handles. {KEYS}"
    )

    def __init__(self, context: Context) -> None:
        self._drag: _PointDrag | None = None
        self._key_drag: _PointDrag | None = None
        self._held_handle: int | None = None
        self._focused_handle = 0
        self._is_editing = False
        # The table as the latest edit made here left it.
        self._edited: Table | None = None
        super().__init__(context)

    @property
    def keeps_still(self) -> bool:
        return self._is_editing or self._drag is not None or self.session.table is self._edited

    @property
    def can_add(self) -> bool:
        """Not while other inputs are hidden: the new row would have no values for them."""
        showing = self.showing
        return bool(showing and not showing.scatter.picture.held and not self.session.is_read_only)

    def hint(self, showing: FitDisplay) -> str:
        if self.marks.handles.size:
            return "Drag a handle, or move it with the arrow keys"
        if self.session.is_read_only:
            return "Click a point to find its row · Scroll to zoom"
        if not showing.scatter.size:
            return ""
        return f"Drag a point{' · Double-click to add one' * self.can_add} · Right-click for more"

    def present(self, showing: FitDisplay) -> None:
        super().present(showing)
        self.row_actions.add_at = self.add_point if self.can_add else None

    def forget(self) -> None:
        super().forget()
        self._drag = self._key_drag = self._held_handle = self._edited = None

    def current_marks(self, showing: FitDisplay) -> Marks:
        marks = super().current_marks(showing)
        marks.focused_handle = self._focused_handle if self.hasFocus() else None
        if showing.scatter.size < 2 and self.can_add:
            marks.message = "Double-click anywhere to add a point"
        return marks

    def add_point(self, place: QPointF) -> None:
        if not (self.showing and self.can_add) or self.session.is_stale:
            return
        scatter, session = self.showing.scatter, self.session
        table, (across,) = scatter.table, scatter.inputs
        x, y = self._rounded(self.cloud.from_widget(place))
        values: dict[str, float | str] = {across.name: x, scatter.target.name: y}
        if across.levels:
            values[across.name] = across.levels[min(max(round(x), 0), len(across.levels) - 1)]
        if scatter.picture.group:
            values[scatter.picture.group] = self._nearest_level(values[across.name], y)
        if scatter.spec.weights:
            values[scatter.spec.weights] = 1.0
        row = table.row_count
        new = [
            InsertColumn(i, c) for i, c in enumerate(table.columns) if c.name not in session.table
        ]
        cells = [_cell(values[name]) if name in values else Cells.blank(1) for name in table.names]
        roles = {} if scatter.spec == session.document.spec else {"spec": scatter.spec}
        self._edit("Add point", Together([*new, InsertRows(np.array([row]), cells)]), **roles)
        session.select([row])

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and not event.modifiers():
            self._held_handle = self._handle_at(event.position())
            if self._held_handle is not None:
                self._focused_handle = self._held_handle
                self.redraw()
                return
            if (row := self._movable_row_at(event.position())) is not None:
                self._drag, self._key_drag = self._take(row), None
                self._drag.pointer = event.position()
                return
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        place = event.position()
        if self._held_handle is not None:
            self._move_handle(self._held_handle, self.cloud.from_widget(place))
        elif self._drag:
            self._move_point(self._drag, place - self._drag.pointer)
        else:
            if not event.buttons():
                self.viewport().setCursor(self._cursor_at(place))
            super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._drag is None and self._held_handle is None:
            super().mouseReleaseEvent(event)
        self._drag = self._held_handle = None
        self.session.end_gesture()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        place = event.position()
        is_free = self._handle_at(place) is None and self._movable_row_at(place) is None
        inside = self.box.sceneBoundingRect().contains(place)
        if event.button() == Qt.MouseButton.LeftButton and is_free and inside:
            self.add_point(place)
        else:
            self.mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        way, handles = ARROWS.get(event.key()), self.marks.handles.shape[1]
        modifiers = event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        if event.key() in _ADD_KEYS:
            self.add_point(self.box.sceneBoundingRect().center())
        elif way and modifiers == Qt.KeyboardModifier.ShiftModifier:
            self._nudge_point(QPointF(way[0], -way[1]) * self.look.px(_KEY_PIXELS))
        elif way and handles and not modifiers:
            index = self._focused_handle = min(max(self._focused_handle + way[0], 0), handles - 1)
            if way[1]:
                x, y = self.overlay.handle_centres()[index]
                self._move_handle(index, QPointF(x, y - way[1] * self.look.px(_KEY_PIXELS) / 2))
            self.redraw()
        else:
            super().keyPressEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self.redraw()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.redraw()

    def _cursor_at(self, place: QPointF) -> Qt.CursorShape:
        if self._handle_at(place) is not None:
            return Qt.CursorShape.SizeVerCursor
        movable = self._movable_row_at(place) is not None
        return Qt.CursorShape.SizeAllCursor if movable else Qt.CursorShape.ArrowCursor

    def _handle_at(self, place: QPointF) -> int | None:
        reach = self.look.px(HANDLE_RADIUS + 4)
        return nearest(self.overlay.handle_centres(), self.cloud.from_widget(place), reach)

    def _move_handle(self, index: int, place: QPointF) -> None:
        problem = self.showing.scatter.problem if self.showing else None
        x, y = self.marks.handles.copy()
        if problem and index < len(y):
            y[index] = self.cloud.values(self._kept_inside(place))[1]
            if guess := guess_through(problem, x, y):
                self.session.adjust(guess=guess)

    @property
    def _can_move(self) -> bool:
        """While a big table is being refitted, the points drawn may be other rows by now."""
        showing, session = self.showing, self.session
        if showing is None or session.is_read_only:
            return False
        table = showing.scatter.table
        return (table.row_count, table.names) == (session.table.row_count, session.table.names)

    def _movable_row_at(self, place: QPointF) -> int | None:
        point = self.cloud.point_at(place, markers_only=True) if self._can_move else None
        return None if point is None or self.cloud.rows[point] < 0 else int(self.cloud.rows[point])

    def _take(self, row: int) -> _PointDrag:
        return _PointDrag(row, self.session.table, QPointF(*self.cloud.centres(np.array([row]))[0]))

    def _nudge_point(self, step: QPointF) -> None:
        if not self._can_move or len(selected_positions := self.cloud.selected_positions) != 1:
            return
        drag = self._key_drag
        if (
            drag is None
            or drag.row != selected_positions[0]
            or self.session.table is not self._edited
        ):
            drag = self._key_drag = self._take(int(selected_positions[0]))
        drag.pointer += step
        self._move_point(drag, drag.pointer)

    def _move_point(self, drag: _PointDrag, shift: QPointF) -> None:
        distances = abs(shift.x()), abs(shift.y())
        # The tolerance for sideways drift applies only to the mouse.
        share = 0 if drag is self._key_drag else _SLACK_SHARE
        strays = [each >= max(_SLACK_PIXELS, share * max(distances)) for each in distances]
        if not (self.showing and self._can_move and (drag.has_moved or any(strays))):
            return
        drag.has_moved = True
        scatter, rows = self.showing.scatter, np.array([drag.row])
        values = self._rounded(self._kept_inside(drag.centre + shift))
        edits = []
        for axis, value, moved in zip(
            (*scatter.inputs, scatter.target), values, strays, strict=True
        ):
            if moved and axis.logged and value <= 0:
                return
            cells = (
                _cell(value) if moved and not axis.levels else Cells.of(drag.table[axis.name], rows)
            )
            edits.append(SetCells(drag.table.names.index(axis.name), rows, cells))
        self.session.select(rows)
        self._edit("Move point", Together(edits), gesture=drag)

    def _edit(self, label: str, edit: Edit, **options: object) -> None:
        self._is_editing = True
        try:
            self.session.edit(label, edit, **options)
        finally:
            self._is_editing = False
        self._edited = self.session.table

    def _kept_inside(self, place: QPointF) -> QPointF:
        return QPointF(*np.clip([place.x(), place.y()], 2, self.cloud.extent - 2))

    def _rounded(self, place: QPointF) -> tuple[float, float]:
        """The values at `place`, rounded to the precision of the pointer."""
        assert self.showing is not None
        scatter = self.showing.scatter
        per_pixel = np.ptp(self.box.viewRange(), axis=1) / self.cloud.extent
        x, y = map(_round, self.cloud.values(place), per_pixel, (*scatter.inputs, scatter.target))
        return x, y

    def _nearest_level(self, across: float | str, y: float) -> str:
        """A new point joins the group whose line is closest."""
        assert self.showing is not None
        scatter, result = self.showing.scatter, self.showing.result
        group = scatter.picture.group
        assert group is not None
        if result is None:
            return next(iter(scatter.table.levels(group)), "")
        at = {scatter.inputs[0].name: across if isinstance(across, str) else np.array([across])}
        problem, shifted = result.problem, result.solution.shifted
        return min(
            problem.terms.levels[group],
            key=lambda level: abs(heights(problem, shifted, {**at, group: level})[0] - y),
        )


def _round(value: float, per_pixel: float, axis: Dimension) -> float:
    digits = -math.floor(math.log10(5 * per_pixel))
    if axis.dates:
        # Whole days or, on an axis of a few days, whole minutes.
        return float(round(value)) if digits < 2 else round(value * 1440) / 1440
    return round(float(value), digits) + 0.0


def _cell(value: float | str) -> Cells:
    if isinstance(value, str):
        return Cells(np.array([np.nan]), np.array([value or None], dtype=object))
    return Cells(np.array([value]))
