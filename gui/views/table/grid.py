"""The grid of cells: moving about, selecting and typing, as in a spreadsheet."""

import numpy as np
from PySide6.QtCore import QItemSelection, QItemSelectionModel, Qt, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractItemDelegate, QAbstractItemView, QTableView, QWidget

from core.arrays import Indices
from core.data.order import RowOrder
from core.data.table import Table
from core.model.design.spec import ModelSpec
from gui.views.table.delegate import CellDelegate
from gui.views.table.headers import ColumnHeader, RowHeader
from gui.views.table.model import TableModel
from gui.views.table.widths import Widths
from gui.widgets.look import Look

_KEY, _MODIFIER, _SELECT = Qt.Key, Qt.KeyboardModifier, QItemSelectionModel.SelectionFlag
_TRIGGER = QAbstractItemView.EditTrigger


class Grid(QTableView):
    """Qt holds the few ranges that the user selects here. Rows picked in a plot can be scattered
    by the hundred thousand, which Qt's selection cannot bear, so they are only painted.
    """

    # A place, a column position, and the text typed there.
    text_committed = Signal(int, int, str)
    ranges_changed = Signal()

    def __init__(self, look: Look, *, roles: bool = True) -> None:
        super().__init__()
        self.look, self.cells = look, TableModel(self)
        self._was_refused = False
        # The column in which a run of Tab presses began: Enter returns to it.
        self._home: int | None = None
        self.header, self.row_header = (
            ColumnHeader(self, self.cells, look, roles=roles),
            RowHeader(self, self.cells, look),
        )
        self.setHorizontalHeader(self.header)
        self.setVerticalHeader(self.row_header)
        self.setModel(self.cells)
        self._delegate = CellDelegate(self, self.cells, look)
        self._delegate.text_committed.connect(self.text_committed)
        self._delegate.navigation_requested.connect(self._commit_and_navigate)
        self.setItemDelegate(self._delegate)
        self.widths = Widths(self, self.header, self.cells, look)
        self.setEditTriggers(
            _TRIGGER.DoubleClicked | _TRIGGER.EditKeyPressed | _TRIGGER.AnyKeyPressed
        )
        # By whole columns: a number cut off on the left would read as another number.
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerItem)
        self.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerItem)
        self.setTabKeyNavigation(False)
        self.setCornerWidget(QWidget())
        self.header.picked.connect(self._pick_column)
        self.row_header.picked.connect(self._pick_row)
        self.pressed.connect(self._forget_home)
        look.changed.connect(self._restyle)
        self._restyle()

    def show_table(
        self, table: Table, order: RowOrder, spec: ModelSpec, *, editable: bool = False
    ) -> None:
        self.cells.show(table, order, spec, editable=editable)
        self.updateGeometries()
        self.widths.measure()
        self.redraw()

    def redraw(self) -> None:
        self.viewport().update()
        self.row_header.viewport().update()

    def reveal_columns_in_use(self) -> None:
        """All of them if they fit, and otherwise the target with its neighbours."""
        spec, names, header = self.cells.spec, self.cells.table.names, self.header
        used = set(spec.columns)
        positions = [position for position, name in enumerate(names) if name in used]
        self.updateGeometries()
        if not positions:
            return
        last = names.index(spec.target) if spec.target in names else positions[0]
        room = self.viewport().width()

        def fits(first: int, final: int) -> bool:
            end = header.sectionPosition(final) + header.sectionSize(final)
            return end - header.sectionPosition(first) <= room

        if fits(positions[0], positions[-1]):
            last = positions[-1]
        first = last
        while first and fits(first - 1, last):
            first -= 1
        self.horizontalScrollBar().setValue(first)

    def reveal_column(self, position: int) -> None:
        if not 0 <= self.columnViewportPosition(position) < self.viewport().width():
            self.horizontalScrollBar().setValue(position)

    def reveal_rows(self, rows: Indices) -> int:
        """Scroll to the first of ascending `rows` unless one is in view, and return its place."""
        places, top = self.cells.order.places_of(rows), max(0, self.rowAt(0))
        in_view = self.viewport().height() // self.row_header.defaultSectionSize()
        below = places[np.searchsorted(places, top) :]
        if len(below) and below[0] < top + in_view:
            return int(below[0])
        self.verticalScrollBar().setValue(int(places[0]) - in_view // 2)
        return int(places[0])

    def ranges(self) -> list[tuple[range, range]]:
        """The places and column positions of each selected rectangle."""
        selection = self.selectionModel().selection()
        parts = (selection.at(index) for index in range(selection.count()))
        return [(range(p.top(), p.bottom() + 1), range(p.left(), p.right() + 1)) for p in parts]

    def select_range(self, places: range, positions: range) -> None:
        self._move_cursor(places.start, positions.start)
        self.selectionModel().select(self._rectangle(places, positions), _SELECT.ClearAndSelect)

    def go_to(self, place: int, position: int) -> None:
        place = min(place, self.cells.rowCount() - 1)
        index = self.cells.index(max(0, place), min(position, self.cells.columnCount() - 1))
        self.selectionModel().setCurrentIndex(index, _SELECT.ClearAndSelect)

    def aim_at_column(self, position: int) -> None:
        """Commands now mean this column, and any whole columns that are selected with it."""
        self.finish_entry()
        height = self.cells.rowCount()
        if not any(len(places) == height and position in span for places, span in self.ranges()):
            self.clearSelection()
        self._move_cursor(max(0, self.currentIndex().row(), self.rowAt(0)), position)

    def show_rows(self, rows: Indices, *, picked: bool) -> None:
        self.cells.selected_rows, self.cells.selection_is_external = rows, picked
        if picked:
            self.selectionModel().clearSelection()
            if len(rows):
                column = self.currentIndex().column()
                self._move_cursor(self.reveal_rows(rows), max(column, 0))
        self.redraw()

    def finish_entry(self, *, keep: bool = True) -> bool:
        """Close the cell editor, if one is open. False if what was typed is refused."""
        self._was_refused = False
        if editor := self.indexWidget(self.currentIndex()):
            if keep:
                self.commitData(editor)
            self.closeEditor(editor, QAbstractItemDelegate.EndEditHint.NoHint)
        return not self._was_refused

    def refuse_entry(self) -> None:
        """The cursor stays, for another try."""
        self._was_refused = True

    def _commit_and_navigate(self, key: int, modifiers: Qt.KeyboardModifier) -> None:
        if self.finish_entry():
            self._navigate(key, modifiers)

    def _navigate(self, key: int, modifiers: Qt.KeyboardModifier) -> None:
        """Move as Enter, Tab, Up or Down does."""
        place, position = self.currentIndex().row(), self.currentIndex().column()
        home = self._home
        backwards = key in (_KEY.Key_Backtab, _KEY.Key_Up) or bool(
            modifiers & _MODIFIER.ShiftModifier
        )
        self._home = None
        if key in (_KEY.Key_Tab, _KEY.Key_Backtab):
            width = self.cells.columnCount()
            self._home = position if home is None else home
            place, position = divmod(max(0, place * width + position + 1 - 2 * backwards), width)
        else:
            place += -1 if backwards else 1
            if home is not None and key in (_KEY.Key_Return, _KEY.Key_Enter):
                position = home
        self.go_to(place, position)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, current = event.key(), self.currentIndex()
        if key in (_KEY.Key_Return, _KEY.Key_Enter, _KEY.Key_Tab, _KEY.Key_Backtab):
            if current.isValid() and not event.modifiers() & _MODIFIER.ControlModifier:
                self._navigate(key, event.modifiers())
            else:
                super().focusNextPrevChild(key != _KEY.Key_Backtab)
        elif key == _KEY.Key_Escape and (self.ranges() or len(self.cells.selected_rows)):
            self.clearSelection()
            self.ranges_changed.emit()
        elif key == _KEY.Key_Space and event.modifiers() == _MODIFIER.ShiftModifier:
            self._pick_row(current.row(), False)
        elif key == _KEY.Key_Space and event.modifiers() == _MODIFIER.ControlModifier:
            self._pick_column(current.column(), False)
        else:
            if not event.text() and key != _KEY.Key_Shift:
                self._home = None
            super().keyPressEvent(event)

    def focusNextPrevChild(self, forwards: bool) -> bool:
        """Tab moves between cells once one is selected; until then it passes through."""
        place, position = self.currentIndex().row(), self.currentIndex().column()
        last = (self.cells.rowCount() - 1, self.cells.columnCount() - 1)
        if (
            self.hasFocus()
            and self.ranges()
            and (place, position) != (last if forwards else (0, 0))
        ):
            return False
        return super().focusNextPrevChild(forwards)

    def keyboardSearch(self, search: str) -> None:
        """Qt would format every cell of the column to find one that starts with `search`."""

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        # Qt's own handler lists every selected cell when a screen reader is listening.
        self.redraw()
        self.ranges_changed.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.widths.apply()

    def _restyle(self) -> None:
        self._delegate.update_fonts()
        self.row_header.setDefaultSectionSize(self.look.px(22))
        self.header.setMinimumSectionSize(self.look.px(24))
        self.updateGeometries()
        self.widths.forget()
        self.widths.measure()

    def _forget_home(self) -> None:
        self._home = None

    def _move_cursor(self, place: int, position: int) -> None:
        """Without scrolling or selecting."""
        self.setAutoScroll(False)
        self.selectionModel().setCurrentIndex(self.cells.index(place, position), _SELECT.NoUpdate)
        self.setAutoScroll(True)

    def _rectangle(self, places: range, positions: range) -> QItemSelection:
        index = self.cells.index
        return QItemSelection(index(places[0], positions[0]), index(places[-1], positions[-1]))

    def _pick_row(self, place: int, extends: bool) -> None:
        if place >= 0 and self.finish_entry():
            if not extends:
                self._move_cursor(place, max(0, self.columnAt(0)))
            places = _between(max(0, self.currentIndex().row()), place)
            self._pick(places, range(self.cells.columnCount()), extends)

    def _pick_column(self, position: int, extends: bool) -> None:
        if position >= 0 and self.cells.rowCount() and self.finish_entry():
            if not extends:
                self._move_cursor(max(0, self.rowAt(0)), position)
            positions = _between(max(0, self.currentIndex().column()), position)
            self._pick(range(self.cells.rowCount()), positions, extends)

    def _pick(self, places: range, positions: range, extends: bool) -> None:
        how = _SELECT.ClearAndSelect
        if QGuiApplication.keyboardModifiers() & _MODIFIER.ControlModifier:
            how = _SELECT.SelectCurrent if extends else _SELECT.Select
        self.setFocus()
        self.selectionModel().select(self._rectangle(places, positions), how)


def _between(one: int, other: int) -> range:
    return range(min(one, other), max(one, other) + 1)
