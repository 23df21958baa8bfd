"""The Qt model of a `ReportTable`. A table with a plot has one more column, which holds it."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt

from core.present.tables.base import Heading, Interval, ReportTable, for_reading, in_full
from core.wording import number
from gui.widgets.basics import tooltip

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
_ROOT = QModelIndex()
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class ReportModel(QAbstractTableModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.table = self._given = ReportTable("", (Heading(""),), ())
        self.plot_range = self.table.plot_range
        self.digits = 4
        # The heading that the lines are sorted by, and whether they descend.
        self.order: tuple[str, bool] | None = None

    @property
    def plot_column(self) -> int | None:
        return len(self.table.headings) if self.table.plot else None

    @property
    def sorted_column(self) -> int | None:
        texts = [heading.text for heading in self._given.headings]
        return texts.index(self.order[0]) if self.order and self.order[0] in texts else None

    def shows(self, table: ReportTable) -> bool:
        return table is self._given

    def show(self, table: ReportTable) -> bool:
        """Show `table`. If only its numbers changed, keep the selection and return True."""
        old, self._given, self.plot_range = self.table, table, table.plot_range
        if self.order and (column := self.sorted_column) is not None:
            table = table.sorted_by(column, descending=self.order[1])
        before, after = ([line.label for line in each.lines] for each in (old, table))
        if (old.headings, old.plot, before) != (table.headings, table.plot, after):
            self.beginResetModel()
            self.table = table
            self.endResetModel()
            return False
        self.table = table
        if (last := self.index(self.rowCount() - 1, self.columnCount() - 1)).isValid():
            self.dataChanged.emit(self.index(0, 0), last)
        return True

    def cycle_order(self, column: int) -> None:
        """Sort upwards, then downwards, then not at all."""
        text = self.table.headings[column].text
        following = {(text, False): (text, True), (text, True): None}
        self.order = following.get(self.order or ("", False), (text, False))
        self.show(self._given)
        self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, self.columnCount() - 1)

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.table.lines)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.table.headings) + bool(self.table.plot)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.TextAlignmentRole:
            return _RIGHT if index.column() else _LEFT
        if role not in (Role.DisplayRole, Role.ToolTipRole, Role.AccessibleTextRole):
            return None
        line = self.table.lines[index.row()]
        if index.column() == self.plot_column:
            text = "" if role == Role.DisplayRole else _described(line.interval)
            return tooltip(text) if role == Role.ToolTipRole else text
        cell = self.table.cell(index.row(), index.column())
        if role != Role.ToolTipRole:
            return for_reading(cell, self.digits)
        whole = cell if isinstance(cell, str) else in_full(cell)
        return tooltip("\n".join(filter(None, [whole, line.tip])))

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> Any:
        if orientation is Qt.Orientation.Vertical or section >= self.columnCount():
            return None
        heading = (*self.table.headings, self.table.plot or Heading(""))[section]
        if role == Role.DisplayRole:
            return heading.text
        if role == Role.ToolTipRole:
            return tooltip(heading.tip)
        if role == Role.TextAlignmentRole:
            return _RIGHT if section else _LEFT
        return None


def _described(interval: Interval | None) -> str:
    if interval is None:
        return ""
    ends = f", from {number(interval.low, 3)} to {number(interval.high, 3)}"
    return f"Standardised: {number(interval.centre, 3)}" + ends * (interval.low < interval.high)
