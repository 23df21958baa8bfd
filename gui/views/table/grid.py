"""The table view, with spreadsheet-style navigation, selection and editing."""

import numpy as np
from PySide6.QtCore import QItemSelection, QItemSelectionModel, Qt, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractItemDelegate, QAbstractItemView, QTableView, QWidget

from core.arrays import Indices
from core.data.order import RowOrder
from core.data.table import Kind, Table
from core.model.design.spec import ModelSpec
from gui.views.table.delegate import CellDelegate
from gui.views.table.headers import ColumnHeader, RowHeader
from gui.views.table.model import Index, TableModel
from gui.views.table.widths import ColumnWidths
from gui.widgets.look import Look
from gui.widgets.system_keys import is_pressed

_KEY, _MODIFIER, _SELECT = Qt.Key, Qt.KeyboardModifier, QItemSelectionModel.SelectionFlag
_TRIGGER = QAbstractItemView.EditTrigger


class Grid(QTableView):
    """A table view whose selection model holds only the ranges selected in the grid itself.

    A plot can select 100,000 scattered rows, too many for QItemSelection, so those are only
    painted.
    """

    # The view row, the column position and the text that was committed there.
    text_committed = Signal(int, int, str)
    selection_changed = Signal()
    # The user typed "=" in the column at this position, or tried to edit its formula's values.
    formula_requested = Signal(int)

    def __init__(self, look: Look, *, roles: bool = True) -> None:
        super().__init__()
        self.look, self.cells = look, TableModel(self)
        self._was_rejected = False
        # Until the user scrolls or picks a cell, resizing keeps the model's columns in view.
        self._model_scroll: int | None = None
        # The column in which a series of Tab presses began. Enter returns to it.
        self._tab_start: int | None = None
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
        self.widths = ColumnWidths(self, self.header, self.cells, look)
        self.setEditTriggers(
            _TRIGGER.DoubleClicked | _TRIGGER.EditKeyPressed | _TRIGGER.AnyKeyPressed
        )
        # Scroll by whole columns, since a number clipped on the left looks like a different number.
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerItem)
        self.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerItem)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.selectionModel().currentChanged.connect(self._on_current_changed)
        self.setCornerWidget(QWidget())
        self.header.section_selected.connect(self._select_column)
        self.row_header.section_selected.connect(self._select_row)
        self.pressed.connect(self._reset_tab_start)
        self.doubleClicked.connect(self._request_own_formula)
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

    def scroll_to_model_columns(self) -> None:
        """Show the target, and as many of the model's other columns as fit beside it."""
        spec, names, header = self.cells.spec, self.cells.table.names, self.header
        self.updateGeometries()
        is_used = np.isin(names, spec.columns)
        if not is_used.any():
            return
        target = names.index(spec.target) if spec.target in names else int(is_used.argmax())
        edges = np.cumsum([0, *map(header.sectionSize, range(len(names)))])
        # For each first column, where the fully visible ones end.
        stops = edges.searchsorted(edges[: target + 1] + self.viewport().width(), "right") - 1
        used_before = np.append(0, np.cumsum(is_used))
        shown = np.where(stops > target, used_before[stops] - used_before[: target + 1], 0)
        shown[[at for at in self.cells.folded if at <= target]] = 0
        self.horizontalScrollBar().setValue(int(shown.argmax()) if shown.any() else target)
        self._model_scroll = self.horizontalScrollBar().value()

    @property
    def follows_model(self) -> bool:
        return self.horizontalScrollBar().value() == self._model_scroll

    def allow_folding(self, wanted: bool) -> None:
        follows_model = self.follows_model
        if self.widths.allow_folding(wanted) and follows_model:
            self.scroll_to_model_columns()

    def scroll_to_column(self, position: int) -> None:
        self.widths.unfold(position)
        self.scrollTo(self.cells.index(max(0, self.rowAt(0)), position))

    def scroll_to_rows(self, rows: Indices) -> int:
        """Make sure that one of the sorted `rows` is visible, and return its view row."""
        view_rows, top = self.cells.order.places_of(rows), max(0, self.rowAt(0))
        visible_rows = self.viewport().height() // self.row_header.defaultSectionSize()
        below = view_rows[np.searchsorted(view_rows, top) :]
        if len(below) and below[0] < top + visible_rows:
            return int(below[0])
        self.verticalScrollBar().setValue(int(view_rows[0]) - visible_rows // 2)
        return int(view_rows[0])

    def ranges(self) -> list[tuple[range, range]]:
        """The view rows and column positions of each selected rectangle."""
        selection = self.selectionModel().selection()
        parts = (selection.at(index) for index in range(selection.count()))
        return [(range(p.top(), p.bottom() + 1), range(p.left(), p.right() + 1)) for p in parts]

    def select_range(self, view_rows: range, positions: range) -> None:
        self._set_current(view_rows.start, positions.start)
        self.selectionModel().select(self._rectangle(view_rows, positions), _SELECT.ClearAndSelect)

    def go_to(self, view_row: int, position: int) -> None:
        view_row = min(view_row, self.cells.rowCount() - 1)
        index = self.cells.index(max(0, view_row), min(position, self.cells.columnCount() - 1))
        self.selectionModel().setCurrentIndex(index, _SELECT.ClearAndSelect)

    def set_current_column(self, position: int) -> None:
        """Make this the current column. Keep the selection only if it contains the whole column."""
        self.close_cell_editor()
        height = self.cells.rowCount()
        if not any(
            len(view_rows) == height and position in span for view_rows, span in self.ranges()
        ):
            self.clearSelection()
        self._set_current(max(0, self.currentIndex().row(), self.rowAt(0)), position)

    def show_rows(self, rows: Indices, *, external: bool) -> None:
        self.cells.selected_rows, self.cells.selection_is_external = rows, external
        if external:
            self.selectionModel().clearSelection()
            if len(rows):
                column, model_scroll = self.currentIndex().column(), self._model_scroll
                self._set_current(self.scroll_to_rows(rows), max(column, 0))
                # Rows that were selected elsewhere say nothing about which columns to show.
                self._model_scroll = model_scroll
        self.redraw()

    def close_cell_editor(self, *, keep: bool = True) -> bool:
        """Close the cell editor, if one is open. Returns False if its text was rejected."""
        self._was_rejected = False
        if editor := self.indexWidget(self.currentIndex()):
            if keep:
                self.commitData(editor)
            self.closeEditor(editor, QAbstractItemDelegate.EndEditHint.NoHint)
        return not self._was_rejected

    def reject_committed_text(self) -> None:
        """Mark the committed text as rejected, so that the current cell does not move."""
        self._was_rejected = True

    def _commit_and_navigate(self, key: int, modifiers: Qt.KeyboardModifier) -> None:
        if self.close_cell_editor():
            self._navigate(key, modifiers)

    def _navigate(self, key: int, modifiers: Qt.KeyboardModifier) -> None:
        """Move the current cell for Enter, Tab, Up or Down."""
        view_row, position = self.currentIndex().row(), self.currentIndex().column()
        tab_start = self._tab_start
        backwards = key in (_KEY.Key_Backtab, _KEY.Key_Up) or bool(
            modifiers & _MODIFIER.ShiftModifier
        )
        self._tab_start = None
        if key in (_KEY.Key_Tab, _KEY.Key_Backtab):
            width = self.cells.columnCount()
            self._tab_start = position if tab_start is None else tab_start
            view_row, position = divmod(
                max(0, view_row * width + position + 1 - 2 * backwards), width
            )
        else:
            view_row += -1 if backwards else 1
            if tab_start is not None and key in (_KEY.Key_Return, _KEY.Key_Enter):
                position = tab_start
        self.go_to(view_row, position)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, current = event.key(), self.currentIndex()
        if key in (_KEY.Key_Return, _KEY.Key_Enter, _KEY.Key_Tab, _KEY.Key_Backtab):
            # A Mac's Control key is Meta; its Command+Tab switches applications.
            leaves = event.modifiers() & (_MODIFIER.ControlModifier | _MODIFIER.MetaModifier)
            if current.isValid() and not leaves:
                self._navigate(key, event.modifiers())
            else:
                super().focusNextPrevChild(key != _KEY.Key_Backtab)
        elif key == _KEY.Key_Escape and (self.ranges() or len(self.cells.selected_rows)):
            self.clearSelection()
            self.selection_changed.emit()
        elif key == _KEY.Key_Space and event.modifiers() == _MODIFIER.ShiftModifier:
            self._select_row(current.row(), False)
        elif is_pressed(event, "Ctrl+Space"):
            self._select_column(current.column(), False)
        elif self._asks_for_formula(event):
            self.formula_requested.emit(current.column())
        else:
            if not event.text() and key != _KEY.Key_Shift:
                self._tab_start = None
            super().keyPressEvent(event)

    def _asks_for_formula(self, event: QKeyEvent) -> bool:
        if not (self.cells.editable and self.currentIndex().isValid()):
            return False
        column, text = self.cells.table.columns[self.currentIndex().column()], event.text()
        if column.formula:
            return event.key() == _KEY.Key_F2 or text == "="
        # A text may start with that sign.
        return text == "=" and column.kind is not Kind.TEXT

    def _request_own_formula(self, index: Index) -> None:
        if self.cells.editable and self.cells.table.columns[index.column()].formula:
            self.formula_requested.emit(index.column())

    def focusNextPrevChild(self, forwards: bool) -> bool:
        """Tab moves between cells while one is selected, and otherwise moves the focus."""
        view_row, position = self.currentIndex().row(), self.currentIndex().column()
        last = (self.cells.rowCount() - 1, self.cells.columnCount() - 1)
        if (
            self.hasFocus()
            and self.ranges()
            and (view_row, position) != (last if forwards else (0, 0))
        ):
            return False
        return super().focusNextPrevChild(forwards)

    def keyboardSearch(self, search: str) -> None:
        """Disabled: Qt would format every cell of the column to search it."""

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        # The base class enumerates every selected cell when a screen reader is active.
        self.redraw()
        self.selection_changed.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        follows_model = self.follows_model
        super().resizeEvent(event)
        self.widths.apply()
        if follows_model and event.size().width() != event.oldSize().width():
            self.scroll_to_model_columns()

    def _on_current_changed(self, current: Index) -> None:
        self._model_scroll = None
        self.widths.unfold(current.column())

    def _restyle(self) -> None:
        self._delegate.update_fonts()
        self.row_header.setDefaultSectionSize(self.look.px(22))
        self.updateGeometries()
        self.widths.reset()
        self.widths.measure()

    def _reset_tab_start(self) -> None:
        self._tab_start = None

    def _set_current(self, view_row: int, position: int) -> None:
        """Set the current cell without scrolling or selecting."""
        self.setAutoScroll(False)
        self.selectionModel().setCurrentIndex(
            self.cells.index(view_row, position), _SELECT.NoUpdate
        )
        self.setAutoScroll(True)

    def _rectangle(self, view_rows: range, positions: range) -> QItemSelection:
        index = self.cells.index
        return QItemSelection(
            index(view_rows[0], positions[0]), index(view_rows[-1], positions[-1])
        )

    def _select_row(self, view_row: int, extends: bool) -> None:
        if view_row >= 0 and self.close_cell_editor():
            if not extends:
                self._set_current(view_row, max(0, self.columnAt(0)))
            view_rows = _between(max(0, self.currentIndex().row()), view_row)
            self._select(view_rows, range(self.cells.columnCount()), extends)

    def _select_column(self, position: int, extends: bool) -> None:
        if position >= 0 and self.cells.rowCount() and self.close_cell_editor():
            if not extends:
                self._set_current(max(0, self.rowAt(0)), position)
            positions = _between(max(0, self.currentIndex().column()), position)
            self._select(range(self.cells.rowCount()), positions, extends)

    def _select(self, view_rows: range, positions: range, extends: bool) -> None:
        how = _SELECT.ClearAndSelect
        if QGuiApplication.keyboardModifiers() & _MODIFIER.ControlModifier:
            how = _SELECT.SelectCurrent if extends else _SELECT.Select
        self.setFocus()
        self.selectionModel().select(self._rectangle(view_rows, positions), how)


def _between(one: int, other: int) -> range:
    return range(min(one, other), max(one, other) + 1)
