"""What the grid shows: a table in some order, its columns' roles and its rows' states."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt

from core.arrays import Indices
from core.data.cells.marks import trimmed
from core.data.display import Display, full_text
from core.data.order import RowOrder
from core.data.table import Table
from core.data.written import QUOTED_NA
from core.model.design.rows import RowState
from core.model.design.spec import ModelSpec
from core.present.table_use import ROLE_MEANINGS, Role, column_roles, row_remark
from core.wording import quoted
from gui.widgets.basics import tooltip

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_DATA = Qt.ItemDataRole
_VISIBLE = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_LONGEST_TIP = 600
_MOST_CELLS_LOOKED_UP = 200_000


class TableModel(QAbstractTableModel):
    """Qt's row numbers are *places*; `order` maps them to the table's rows."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.table, self.order, self.spec = Table(), RowOrder(), ModelSpec()
        self.editable = False
        # Each row's `RowState` in the latest fit, and the rows of the latest descent step.
        self.states: NDArray[np.uint8] | None = None
        self.batch: Indices = np.arange(0)
        # The selected table rows, ascending, and whether they were selected in another view.
        self.selected_rows: Indices = np.arange(0)
        self.selection_is_external = False
        self._roles = column_roles(self.spec)
        self._displays: dict[str, Display] = {}
        self._places = self._width = 0

    def show(self, table: Table, order: RowOrder, spec: ModelSpec, *, editable: bool) -> None:
        """Rows and columns come and go at the end, so that the view keeps its place."""
        if table.row_count != self.table.row_count:
            self.states, self.batch = None, np.arange(0)
        places, width = table.row_count + bool(editable and table.columns), len(table.columns)
        if places < self._places:
            self.beginRemoveRows(_ROOT, places, self._places - 1)
            self._places = places
            self.endRemoveRows()
        if width < self._width:
            self.beginRemoveColumns(_ROOT, width, self._width - 1)
            self._width = width
            self.endRemoveColumns()
        headings = self._headings()
        self.table, self.order, self.spec, self.editable = table, order, spec, editable
        self._roles = column_roles(spec)
        self._displays = {
            name: display
            for name, display in self._displays.items()
            if name in table and table[name] is display.column
        }
        if width > self._width:
            self.beginInsertColumns(_ROOT, self._width, width - 1)
            self._width = width
            self.endInsertColumns()
        if places > self._places:
            self.beginInsertRows(_ROOT, self._places, places - 1)
            self._places = places
            self.endInsertRows()
        # Each signal costs the grid a second layout and a second painting.
        if width and headings != self._headings():
            self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, width - 1)

    def _headings(self) -> object:
        kinds = [column.kind for column in self.table.columns]
        return self.table.names, kinds, self.spec, self.order.column, self.order.descending

    def row_at(self, place: int) -> int | None:
        """None for the blank row at the end."""
        return self.order.row_at(place) if 0 <= place < self.table.row_count else None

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

    def role(self, position: int) -> tuple[Role, str]:
        return self._roles.get(self.table.names[position], (Role.UNUSED, Role.UNUSED.value))

    def state(self, row: int) -> RowState:
        if self.table.marks is None and (self.states is None or not self.states[row]):
            return RowState.TRAINING
        marked = RowState(self.table.use_of(row))
        if self.states is None or marked is RowState.EXCLUDED:
            return marked
        # The fit may lag behind the table, whose marks are then the newer word.
        fitted = RowState(self.states[row])
        return marked if fitted in (RowState.TRAINING, RowState.EXCLUDED) else fitted

    def rowCount(self, parent: Index = _ROOT) -> int:
        return self._places

    def columnCount(self, parent: Index = _ROOT) -> int:
        return self._width

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _VISIBLE | Qt.ItemFlag.ItemIsEditable if self.editable else _VISIBLE

    def data(self, index: Index, role: int = _DATA.DisplayRole) -> str | None:
        row, position = self.row_at(index.row()), index.column()
        if row is None:
            return "Type here to add a row." if role == _DATA.ToolTipRole else None
        if role in (_DATA.DisplayRole, _DATA.AccessibleTextRole):
            return self.display(position).text(row)
        if role == _DATA.EditRole:
            return full_text(self.table.columns[position], row)
        if role == _DATA.ToolTipRole:
            return tooltip(self._remark(row, position))
        return self._remark(row, position) if role == _DATA.AccessibleDescriptionRole else None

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
            return tooltip(self._row_remark(row) + hint)
        if not 0 <= section < self._width:
            return None
        column, (use, caption) = self.table.columns[section], self.role(section)
        if role == _DATA.DisplayRole:
            return column.name
        if role == _DATA.AccessibleTextRole:
            return f"{column.name}, {column.kind}, {caption}"
        return tooltip(f"{column.name} ({column.kind})\n{ROLE_MEANINGS[use]}")

    def _row_remark(self, row: int) -> str:
        lit = "In the batch of this step." if row in self.batch else ""
        return row_remark(self.table, self.spec, row, self.state(row)) or lit

    def _remark(self, row: int, position: int) -> str:
        column = self.table.columns[position]
        text = column.text_at(row)[:_LONGEST_TIP]
        # In a large table, finding the cell's own text would take too long here.
        if column.written and self.table.row_count * self._width <= _MOST_CELLS_LOOKED_UP:
            [cell] = column.take(slice(row, row + 1)).cells()
            if isinstance(cell, str) and (written := trimmed(cell)[:_LONGEST_TIP]) != text:
                written = written.replace(QUOTED_NA, "NA")
                text = f"Written as {quoted(written)}, and read as {text or 'missing'}."
        if column.is_stray(row) and row not in self.table.not_data:
            text = quoted(column.text_at(row)[:_LONGEST_TIP])
            text += f" is not a {column.kind}, so this cell counts as missing."
        return "\n".join(filter(None, [text, self._row_remark(row)]))
