"""The plots whose points are rows as measured: dragging and adding points, and moving a guess."""

import math
from dataclasses import dataclass, field

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent

from core.data.edits import Cells, Edit, InsertColumn, InsertRows, SetCells, Together
from core.data.table import Table
from core.model.design.rows import RowState
from core.present.plots.dimensions import Dimension
from core.present.plots.guessing import guess_through
from core.present.plots.scatter import Scatter
from core.project.editing.changes import Change
from core.project.lessons.model import Control
from gui.app.context import Context
from gui.app.editing import submit_change
from gui.plotting.legend import Entry
from gui.plotting.painting import nearest
from gui.plotting.scales import Scale
from gui.views.fit.content import FitContent
from gui.views.fit.flat import KEYS, FlatPlot
from gui.views.fit.keys import MOVE_POINTS_KEY
from gui.views.fit.marks import HANDLE_RADIUS, Marks
from gui.widgets.keys import ARROWS

# A vertical drag strays a little sideways, which must not change the input.
_SLACK_PIXELS, _SLACK_SHARE = 4, 0.2
_KEY_PIXELS = 6
_COUNT_WITH_BARS = 250
_ADD_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Insert)
# For some columns of a new row: a number, a level, or a class as 0 or 1.
NewRow = dict[str, float | str]


@dataclass(eq=False)
class _PointDrag:
    """A point that is being dragged. The whole drag is one undo step."""

    row: int
    # The table as it was, and where the point and the pointer were.
    table: Table
    centre: QPointF
    pointer: QPointF = field(default_factory=QPointF)
    has_moved: bool = False


class EditablePlot(FlatPlot):
    keys = (
        "Shift+arrows move the selected point, Enter adds one and X excludes it. While you "
        f"guess, the arrows move the handles. {KEYS}"
    )

    def __init__(self, context: Context, name: str) -> None:
        self._drag: _PointDrag | None = None
        self._key_drag: _PointDrag | None = None
        self._held_handle: int | None = None
        self._focused_handle = 0
        self._is_editing = False
        # The table as the latest edit made here left it.
        self._edited: Table | None = None
        super().__init__(context, name)
        self.cloud.markers_changed.connect(self._mark_down_weighted)

    def scales_for(self, content: FitContent) -> tuple[Scale, Scale]:
        raise NotImplementedError

    def rest_of_row(self, scatter: Scatter, values: NewRow) -> NewRow:
        """What a new point with these `values` on the axes has in the model's other columns."""
        raise NotImplementedError

    @property
    def can_edit(self) -> bool:
        """A slip of the mouse must not change the user's own measurements."""
        session, content = self.session, self.content
        is_free = not (session.is_own_data and session.table.row_count)
        is_allowed = is_free or session.view(MOVE_POINTS_KEY, False)
        return bool(content and content.has_movable_points and is_allowed)

    def hint(self, content: FitContent) -> str:
        if self.marks.handles.size:
            return "Drag a handle, or move it with the arrow keys"
        if not (self.can_edit or self.session.shows(Control.TOOLS)):
            return "Point at a dot to see its values · Scroll to zoom"
        if not self.can_edit:
            return "Click a point to find its row, or an axis to edit it · Scroll to zoom"
        if not content.scatter.size:
            return ""
        return "Drag a point · Double-click to add one · Right-click for more"

    def present(self, content: FitContent) -> None:
        scatter, before, self.content = content.scatter, self.content, content
        if before is None or before.scatter is not scatter:
            x, y = (axis.values for axis in content.dimensions)
            self.cloud.set_points(x, y, scatter.rows, scatter.states, scatter.groups)
        self.cloud.describe = content.describe
        bars = content.error_bars
        self.cloud.is_faint = bool(bars and bars.are_means)
        self.cloud.least_count = _COUNT_WITH_BARS * bool(bars and not bars.are_means)
        self.cloud.set_highlight(content.batch)
        self._mark_down_weighted()
        is_edited = before is not None and before.scatter.table is not scatter.table
        is_own_edit = self._is_editing or self._drag or self.session.table is self._edited
        self.set_home(*self.scales_for(content), keep_still=is_edited and bool(is_own_edit))
        self.row_actions.add_at = self.add_point if self.can_edit else None
        self.redraw()

    def density_entries(self) -> list[Entry]:
        return [Entry(self.cloud.note, tip="The fit uses every row.")] * bool(self.cloud.note)

    def _mark_down_weighted(self) -> None:
        if self.content and len(self.cloud.xs) == len(self.content.scatter.rows):
            self.cloud.set_hollow(
                self.cloud.singles[self.content.is_down_weighted(self.cloud.singles)]
            )

    def forget(self) -> None:
        super().forget()
        self._drag = self._key_drag = self._held_handle = self._edited = None

    def current_marks(self, content: FitContent) -> Marks:
        marks = Marks(residual_style=content.residual_style)
        marks.focused_handle = self._focused_handle if self.hasFocus() else None
        if content.scatter.size < 2 and self.can_edit:
            marks.message = "Double-click anywhere to add a point"
        return marks

    def add_point(self, place: QPointF) -> None:
        if not (self.content and self.can_edit) or self.session.is_stale:
            return
        scatter, session = self.content.scatter, self.session
        table, values = scatter.table, NewRow()
        # A big table's points arrive after its fit, so they may be those of earlier rows.
        if table.row_count != session.table.row_count:
            return
        places = self._rounded(self.cloud.from_widget(place))
        for axis, value in zip(self.content.dimensions, places, strict=True):
            last = len(axis.levels) - 1
            values[axis.name] = (
                axis.levels[min(max(round(value), 0), last)] if axis.levels else value
            )
        values |= self.rest_of_row(scatter, values)
        if scatter.spec.weights:
            values[scatter.spec.weights] = 1.0
        row = table.row_count
        new = [
            InsertColumn(i, c) for i, c in enumerate(table.columns) if c.name not in session.table
        ]
        cells = {name: _cell(value) for name, value in values.items()}
        if scatter.target.classes:
            if (cell := _class_cell(scatter, float(values[scatter.target.name]))) is None:
                session.announced.emit(
                    "The other class has several levels. Add the row in the table."
                )
                return
            cells[scatter.target.name] = cell
        if not row:
            # Points drawn on an empty table are no one's measurements.
            session.set_view(MOVE_POINTS_KEY, True)
        inserted = InsertRows(np.array([row]), [cells.get(n, Cells.blank(1)) for n in table.names])
        roles = {} if scatter.spec == session.document.spec else {"spec": scatter.spec}

        def add(change: Change) -> None:
            self._edit(change.label, change.edit, **roles)
            session.select([row])

        submit_change(
            session, lambda _: Change("Add point", Together([*new, inserted]), roles), add
        )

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
        x, y = self.marks.handles.copy()
        if self.content and (problem := self.content.scatter.problem) and index < len(y):
            y[index] = self.cloud.values(self._kept_inside(place))[1]
            across, up = self.content.dimensions
            if guess := guess_through(problem, across.value_at(x), up.value_at(y)):
                self.session.adjust(guess=guess)

    @property
    def _can_move(self) -> bool:
        """While a big table is being refitted, the points drawn may be other rows by now."""
        content, session = self.content, self.session
        if content is None or not self.can_edit:
            return False
        table = content.scatter.table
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
        if not (self.content and self._can_move and (drag.has_moved or any(strays))):
            return
        drag.has_moved = True
        scatter, rows = self.content.scatter, np.array([drag.row])
        values = self._rounded(self._kept_inside(drag.centre + shift))
        edits = []
        for axis, value, moved in zip(self.content.dimensions, values, strays, strict=True):
            if moved and axis.logged and value <= 0:
                return
            cells = Cells.of(drag.table[axis.name], rows)
            if moved and not axis.levels:
                cells = (_class_cell(scatter, value) or cells) if axis.classes else _cell(value)
            edits.append(SetCells(drag.table.names.index(axis.name), rows, cells))
        self.session.select(rows)
        self._edit("Move point", Together(edits), gesture=drag)

    def _edit(self, label: str, edit: Edit | None, **options: object) -> None:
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
        assert self.content is not None
        per_pixel = np.ptp(self.box.viewRange(), axis=1) / self.cloud.extent
        x, y = map(_round, self.cloud.values(place), per_pixel, self.content.dimensions)
        return x, y


def _round(place: float, per_pixel: float, axis: Dimension) -> float:
    if axis.classes:
        return float(place > 0.5)
    value = float(np.clip(axis.value_at(np.array(place)), -1e308, 1e308))
    per_pixel = max(per_pixel * value, 1e-308) if axis.is_log else per_pixel
    digits = -math.floor(math.log10(5 * per_pixel))
    if axis.dates:
        # Whole days or, on an axis of a few days, whole minutes.
        return float(round(value)) if digits < 2 else round(value * 1440) / 1440
    return round(float(value), digits) + 0.0


def _class_cell(scatter: Scatter, side: float) -> Cells | None:
    """The cell of a row of class 0 or 1. None for the rest, which is more than one level."""
    classes = scatter.problem.terms.classes if scatter.problem else None
    if classes is None or (classes.is_against_rest and not side):
        return None
    is_example = (scatter.actual == side) & (scatter.states == int(RowState.TRAINING))
    return Cells.of(scatter.table[scatter.target.name], np.array([is_example.argmax()]))


def _cell(value: float | str) -> Cells:
    if isinstance(value, str):
        return Cells(np.array([np.nan]), np.array([value or None], dtype=object))
    return Cells(np.array([value]))
