"""A read-only table of numbers, with its title, its notes and a Copy button."""

from heapq import nlargest
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QEvent,
    QLocale,
    QModelIndex,
    QPersistentModelIndex,
    QSize,
    QStringListModel,
    Qt,
    Signal,
)
from PySide6.QtGui import QFontMetrics, QGuiApplication, QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QSizePolicy, QTableView, QWidget

from core.present.tables.base import Heading, ReportTable, as_html, as_tsv, in_full, shown
from gui.widgets.basics import ElidedLabel, button, column, label, row, tooltip
from gui.widgets.keys import claim_key
from gui.widgets.look import Look

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
_ROOT = QModelIndex()
# Of a column's texts, only this many with the most letters are measured.
_MEASURED_CELLS = 20
_LEAST_FOR_LABELS = 76
_NO_CORNER = "QAbstractScrollArea::corner { border: none; }"
# A font size and a number of digits. A table takes the first that lets it fit its width.
Style = tuple[int, int]
_STYLES = ((13, 4), (12, 4), (11, 4), (11, 3))
_SCROLLING_STYLE = (12, 4)


def copy_table(table: ReportTable) -> None:
    """Put `table` on the clipboard, as plain text at full precision and as HTML."""
    decimal = QLocale().decimalPoint()
    # Qt must make this object: one made in Python can crash the program as it exits.
    maker = QStringListModel([""])
    data = maker.mimeData([maker.index(0)])
    data.clear()
    data.setText(as_tsv(table, decimal))
    data.setHtml('<meta charset="utf-8">' + as_html(table, paste_decimal=decimal))
    QGuiApplication.clipboard().setMimeData(data)


class _Model(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.table = ReportTable("", (Heading(""),), ())
        self.digits = 4

    def show(self, table: ReportTable) -> bool:
        """Keeps the selection where only numbers changed. Tells whether that was so."""
        old = self.table
        before, after = ([line.label for line in each.lines] for each in (old, table))
        if old.headings != table.headings or before != after:
            self.beginResetModel()
            self.table = table
            self.endResetModel()
            return False
        self.table = table
        if (last := self.index(self.rowCount() - 1, self.columnCount() - 1)).isValid():
            self.dataChanged.emit(self.index(0, 0), last)
        return True

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.table.lines)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.table.headings)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.TextAlignmentRole:
            return _alignment(index.column())
        if role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        cell = self.table.cell(index.row(), index.column())
        if role == Role.DisplayRole:
            return shown(cell, self.digits)
        whole = cell if isinstance(cell, str) else in_full(cell)
        return tooltip("\n".join(filter(None, [whole, self.table.lines[index.row()].tip])))

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> Any:
        if orientation is Qt.Orientation.Vertical or section >= self.columnCount():
            return None
        heading = self.table.headings[section]
        if role == Role.DisplayRole:
            return heading.text
        if role == Role.ToolTipRole:
            return tooltip(heading.tip)
        return _alignment(section) if role == Role.TextAlignmentRole else None


def _alignment(place: int) -> Qt.AlignmentFlag:
    side = Qt.AlignmentFlag.AlignRight if place else Qt.AlignmentFlag.AlignLeft
    return side | Qt.AlignmentFlag.AlignVCenter


class _Grid(QTableView):
    """As tall as its lines, up to `most_lines`. Labels give way to numbers where room is short."""

    copy_wanted = Signal()

    def __init__(self, look: Look, most_lines: int) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setAlternatingRowColors(True)
        # Terms differ at their ends: weight^2, species[Gentoo].
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self._look, self._most_lines = look, most_lines
        self._measured: dict[Style, list[int]] = {}
        self._earlier: dict[Style, list[int]] = {}
        self.source = _Model(self)
        self.setModel(self.source)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.verticalHeader().hide()
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
            header.setMinimumSectionSize(1)
            header.setHighlightSections(False)
        look.changed.connect(self.measure)

    def measure(self, *, only_grow: bool = False) -> None:
        """`only_grow` keeps columns from twitching while their numbers change."""
        self._earlier = self._earlier | self._measured if only_grow else {}
        self._measured = {}
        self._share_width()

    def _wanted(self, style: Style) -> list[int]:
        if style not in self._measured:
            table, (size, digits) = self.source.table, style
            metrics, widths = QFontMetrics(self._look.font(size)), []
            for place, cells in enumerate(zip(*table.grid, strict=True)):
                texts = nlargest(_MEASURED_CELLS, (shown(cell, digits) for cell in cells), key=len)
                widest = max(map(metrics.horizontalAdvance, texts)) + self._look.px(11)
                widths.append(min(widest, self._look.px(170 if place else 320)))
            self._measured[style] = list(map(max, widths, self._earlier.get(style, widths)))
        return self._measured[style]

    def _share_width(self) -> None:
        look, room = self._look, self.viewport().width()

        def least(style: Style) -> int:
            labels, *numbers = self._wanted(style)
            return min(labels, look.px(_LEAST_FOR_LABELS)) + sum(numbers)

        fitting = next((style for style in _STYLES if least(style) <= room), None)
        # A table that must scroll anyway gains nothing from small type or shortened labels.
        style = fitting or _SCROLLING_STYLE
        self.source.digits = style[1]
        sheet = f"QTableView, QHeaderView {{ font-size: {look.px(style[0])}px; }} {_NO_CORNER}"
        if self.styleSheet() != sheet:
            self.setStyleSheet(sheet)
        wanted = self._wanted(style)
        extra = min(max(room - sum(wanted), 0) // len(wanted), look.px(60))
        numbers = [width + extra for width in wanted[1:]]
        labels = room - sum(numbers) if fitting else min(wanted[0], room // 2)
        for place, width in enumerate([labels, *numbers]):
            self.setColumnWidth(place, width)
        self.verticalHeader().setDefaultSectionSize(look.px(23))
        self.horizontalHeader().setFixedHeight(look.px(24))
        lines = min(self.source.rowCount(), self._most_lines)
        bar = look.px(11) * (not fitting)
        self.setFixedHeight(look.px(24) + lines * look.px(23) + bar)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, 0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_width()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.Copy):
            return claim_key(event, self.copy_wanted.emit)
        return super().event(event)


class ReportTableView(QWidget):
    """Call `show_table` as often as the numbers change. It scrolls past `most_lines` lines."""

    # The table is on the clipboard; the text says so, for `Session.announced`.
    copied = Signal(str)

    def __init__(self, look: Look, most_lines: int = 14) -> None:
        super().__init__()
        self.grid = _Grid(look, most_lines)
        self.grid.copy_wanted.connect(self._copy_selection)
        self._title = ElidedLabel(role="heading")
        self._notes = label(role="muted", wrap=True)
        tip = "Copy this table, to paste into a spreadsheet or a document."
        self._copy = button("Copy", self.copy, tip, "link")
        # Callers may insert controls of their own before the Copy button, at index 1.
        self.title_row = row((self._title, 1), self._copy)
        self.setLayout(column(self.title_row, self.grid, self._notes, spacing=3))

    @property
    def table(self) -> ReportTable:
        return self.grid.source.table

    def show_table(self, table: ReportTable) -> None:
        if table is self.table:
            return
        self.grid.measure(only_grow=self.grid.source.show(table))
        self.grid.setAccessibleName(table.title)
        self._copy.setAccessibleName(f"Copy {table.title}")
        self._title.setText(table.title)
        self._notes.setText("\n".join(table.notes))
        self._notes.setVisible(bool(table.notes))
        for part in (self.grid, self._copy):
            part.setVisible(bool(table.lines))

    def copy(self) -> None:
        copy_table(self.table)
        self.copied.emit(f"Copied the table: {self.table.title}.")

    def _copy_selection(self) -> None:
        """One cell goes alone; several go with their labels and headings; none means all."""
        cells = self.grid.selectionModel().selectedIndexes()
        if not cells:
            self.copy()
        elif len(cells) == 1:
            cell = self.table.cell(cells[0].row(), cells[0].column())
            QGuiApplication.clipboard().setText(in_full(cell, QLocale().decimalPoint()))
        else:
            rows, columns = {cell.row() for cell in cells}, {cell.column() for cell in cells}
            copy_table(self.table.part(sorted(rows), sorted(columns)))
