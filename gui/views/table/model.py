"""The grid's item model: the sorted table, its columns' roles and its rows' states."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt

from core.arrays import Indices
from core.data.cells.marks import trimmed
from core.data.display import Display, full_text
from core.data.formulas.columns import failure_sentence
from core.data.order import RowOrder
from core.data.table import Column, Table
from core.data.written import QUOTED_NA
from core.model.design.rows import RowState
from core.model.design.spec import ModelSpec
from core.present.table_changes import change_remark
from core.present.table_use import ROLE_MEANINGS, Role, column_roles, row_remark
from core.wording import quoted
from gui.widgets.basics import tooltip

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_DATA = Qt.ItemDataRole
_VISIBLE = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_MAX_TOOLTIP_LENGTH = 600
_MAX_CELLS_FOR_SOURCE_TEXT = 200_000
_FOLDED_TIP = "Columns that the model does not use. Click to show them."


class TableModel(QAbstractTableModel):
    """Qt's row numbers are view rows, which `order` maps to table rows."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.table, self.order, self.spec = Table(), RowOrder(), ModelSpec()
        self.editable = False
        # Whether changed cells and added rows are marked, as they are in a user's own file.
        self.marks_changes = False
        # Each row's `RowState` in the latest fit, and the rows of the latest descent step.
        self.states: NDArray[np.uint8] | None = None
        self.batch: Indices = np.arange(0)
        # The selected table rows, ascending, and whether they were selected in another view.
        self.selected_rows: Indices = np.arange(0)
        self.selection_is_external = False
        # The positions of the unused columns that are drawn as a thin strip.
        self.folded = frozenset[int]()
        self._roles = column_roles(self.spec)
        self._displays: dict[str, Display] = {}
        self._row_count = self._column_count = 0

    def show(self, table: Table, order: RowOrder, spec: ModelSpec, *, editable: bool) -> None:
        """Insert and remove rows and columns at the end, which keeps the scroll position."""
        if table.row_count != self.table.row_count:
            self.states, self.batch = None, np.arange(0)
        row_count, column_count = (
            table.row_count + bool(editable and table.columns),
            len(table.columns),
        )
        if row_count < self._row_count:
            self.beginRemoveRows(_ROOT, row_count, self._row_count - 1)
            self._row_count = row_count
            self.endRemoveRows()
        if column_count < self._column_count:
            self.beginRemoveColumns(_ROOT, column_count, self._column_count - 1)
            self._column_count = column_count
            self.endRemoveColumns()
        headings = self._header_state()
        self.table, self.order, self.spec, self.editable = table, order, spec, editable
        self._roles = column_roles(spec)
        self._displays = {
            name: display
            for name, display in self._displays.items()
            if name in table and table[name] is display.column
        }
        if column_count > self._column_count:
            self.beginInsertColumns(_ROOT, self._column_count, column_count - 1)
            self._column_count = column_count
            self.endInsertColumns()
        if row_count > self._row_count:
            self.beginInsertRows(_ROOT, self._row_count, row_count - 1)
            self._row_count = row_count
            self.endInsertRows()
        # Emit only on a change, since each signal causes another layout and repaint.
        if column_count and headings != self._header_state():
            self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, column_count - 1)

    def _header_state(self) -> object:
        kinds = [(column.kind, column.formula) for column in self.table.columns]
        return self.table.names, kinds, self.spec, self.order.column, self.order.descending

    def row_at(self, view_row: int) -> int | None:
        """The table row at `view_row`, or None for the blank last row."""
        return self.order.row_at(view_row) if 0 <= view_row < self.table.row_count else None

    def is_row_selected(self, row: int) -> bool:
        found = self.selected_rows.searchsorted(row)
        return bool(found < len(self.selected_rows) and self.selected_rows[found] == row)

    def is_selected_externally(self, row: int | None) -> bool:
        return self.selection_is_external and row is not None and self.is_row_selected(row)

    def display(self, position: int) -> Display:
        column = self.table.columns[position]
        if column.name not in self._displays:
            self._displays[column.name] = Display(column, self.table.not_data)
        return self._displays[column.name]

    def role(self, position: int) -> Role:
        return self._roles.get(self.table.names[position], Role.UNUSED)

    def is_changed(self, row: int, position: int) -> bool:
        return self.marks_changes and self.table.columns[position].is_changed(row)

    def is_added(self, row: int) -> bool:
        return self.marks_changes and self.table.is_added(row)

    def state(self, row: int) -> RowState:
        if self.table.marks is None and (self.states is None or not self.states[row]):
            return RowState.TRAINING
        marked = RowState(self.table.use_of(row))
        if self.states is None or marked is RowState.EXCLUDED:
            return marked
        # The fit may lag behind the table, so the table's marks take priority.
        fitted = RowState(self.states[row])
        return marked if fitted in (RowState.TRAINING, RowState.EXCLUDED) else fitted

    def rowCount(self, parent: Index = _ROOT) -> int:
        return self._row_count

    def columnCount(self, parent: Index = _ROOT) -> int:
        return self._column_count

    def flags(self, index: Index) -> Qt.ItemFlag:
        is_typed = index.isValid() and not self.table.columns[index.column()].formula
        return _VISIBLE | Qt.ItemFlag.ItemIsEditable if self.editable and is_typed else _VISIBLE

    def data(self, index: Index, role: int = _DATA.DisplayRole) -> str | None:
        row, position = self.row_at(index.row()), index.column()
        if role == _DATA.ToolTipRole and position in self.folded:
            return _FOLDED_TIP
        if row is None:
            return "Type here to add a row." if role == _DATA.ToolTipRole else None
        if role in (_DATA.DisplayRole, _DATA.AccessibleTextRole):
            return self.display(position).text(row)
        if role == _DATA.EditRole:
            return full_text(self.table.columns[position], row)
        if role == _DATA.ToolTipRole:
            return tooltip(self._cell_tooltip(row, position))
        return (
            self._cell_tooltip(row, position) if role == _DATA.AccessibleDescriptionRole else None
        )

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = _DATA.DisplayRole
    ) -> str | None:
        if role not in (_DATA.DisplayRole, _DATA.AccessibleTextRole, _DATA.ToolTipRole):
            return None
        if orientation is Qt.Orientation.Vertical:
            row = self.row_at(section)
            if role != _DATA.ToolTipRole:
                return "+" if row is None else str(row + 1)
            if row is None:
                return None
            hint = " Click + to include it." * (self.editable and row in self.table.not_data)
            return tooltip(self._row_tooltip(row) + hint)
        if not 0 <= section < self._column_count:
            return None
        column, use = self.table.columns[section], self.role(section)
        if role == _DATA.DisplayRole:
            return column.name
        if role == _DATA.AccessibleTextRole:
            return f"{column.name}, {column.kind}{' formula' * bool(column.formula)}, {use}"
        if section in self.folded:
            return _FOLDED_TIP
        lines = f"{column.name} ({column.kind})", _formula_lines(column), ROLE_MEANINGS[use]
        return tooltip("\n".join(filter(None, lines)))

    def _row_tooltip(self, row: int) -> str:
        batch_note = "In the batch of this step." if row in self.batch else ""
        remark = row_remark(self.table, self.spec, row, self.state(row)) or batch_note
        return f"{'Added: this row is not in the file.' * self.is_added(row)} {remark}".strip()

    def _cell_tooltip(self, row: int, position: int) -> str:
        column = self.table.columns[position]
        text = column.text_at(row)[:_MAX_TOOLTIP_LENGTH]
        # Looking up the cell's original text is too slow in a large table.
        if (
            column.written
            and self.table.row_count * self._column_count <= _MAX_CELLS_FOR_SOURCE_TEXT
        ):
            [cell] = column.take(slice(row, row + 1)).cells()
            if isinstance(cell, str) and (written := trimmed(cell)[:_MAX_TOOLTIP_LENGTH]) != text:
                written = written.replace(QUOTED_NA, "NA")
                text = f"Written as {quoted(written)}, and read as {text or 'missing'}."
        if column.is_stray(row) and row not in self.table.not_data:
            text = quoted(column.text_at(row)[:_MAX_TOOLTIP_LENGTH])
            text += f" is not a {column.kind}, so this cell counts as missing."
        change = change_remark(column, row)[:_MAX_TOOLTIP_LENGTH] if self.marks_changes else ""
        return "\n".join(
            filter(None, [text, change, _formula_lines(column), self._row_tooltip(row)])
        )


def _formula_lines(column: Column) -> str:
    if not column.formula:
        return ""
    return f"= {column.formula[:_MAX_TOOLTIP_LENGTH]}\n{failure_sentence(column)}".strip()
