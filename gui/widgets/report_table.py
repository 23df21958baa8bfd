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
# Only this many of a column's longest texts are measured.
_MEASURED_CELLS = 20
_MIN_LABEL_WIDTH = 76
_NO_CORNER = "QAbstractScrollArea::corner { border: none; }"
# A font size and a number of digits. A table uses the first style that fits its width.
Style = tuple[int, int]
_STYLES = ((13, 4), (12, 4), (11, 4), (11, 3))
_SCROLLING_STYLE = (12, 4)


def copy_table(table: ReportTable) -> None:
    """Put `table` on the clipboard, as plain text at full precision and as HTML."""
    decimal = QLocale().decimalPoint()
    # Let Qt create the QMimeData: one created in Python can crash the program on exit.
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
        """Show `table`. If only its numbers changed, keep the selection and return True."""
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


def _alignment(position: int) -> Qt.AlignmentFlag:
    side = Qt.AlignmentFlag.AlignRight if position else Qt.AlignmentFlag.AlignLeft
    return side | Qt.AlignmentFlag.AlignVCenter


class _Grid(QTableView):
    """A view as tall as its rows, up to `max_rows`. Labels are elided before numbers are."""

    copy_requested = Signal()

    def __init__(self, look: Look, max_lines: int) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setAlternatingRowColors(True)
        # Terms differ at their ends: weight^2, species[Gentoo].
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self._look, self._max_rows = look, max_lines
        self._measured: dict[Style, list[int]] = {}
        self._previous: dict[Style, list[int]] = {}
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
        """Recompute the widths. `only_grow` keeps them from jittering as the numbers change."""
        self._previous = self._previous | self._measured if only_grow else {}
        self._measured = {}
        self._fit_columns()

    def _preferred_widths(self, style: Style) -> list[int]:
        if style not in self._measured:
            table, (size, digits) = self.source.table, style
            metrics, widths = QFontMetrics(self._look.font(size)), []
            for position, cells in enumerate(zip(*table.grid, strict=True)):
                texts = nlargest(_MEASURED_CELLS, (shown(cell, digits) for cell in cells), key=len)
                widest = max(map(metrics.horizontalAdvance, texts)) + self._look.px(11)
                widths.append(min(widest, self._look.px(170 if position else 320)))
            self._measured[style] = list(map(max, widths, self._previous.get(style, widths)))
        return self._measured[style]

    def _fit_columns(self) -> None:
        look, available = self._look, self.viewport().width()

        def minimum_width(style: Style) -> int:
            labels, *numbers = self._preferred_widths(style)
            return min(labels, look.px(_MIN_LABEL_WIDTH)) + sum(numbers)

        fitting = next((style for style in _STYLES if minimum_width(style) <= available), None)
        # A table that must scroll anyway gains nothing from a small font or elided labels.
        style = fitting or _SCROLLING_STYLE
        self.source.digits = style[1]
        sheet = f"QTableView, QHeaderView {{ font-size: {look.px(style[0])}px; }} {_NO_CORNER}"
        if self.styleSheet() != sheet:
            self.setStyleSheet(sheet)
        preferred = self._preferred_widths(style)
        extra = min(max(available - sum(preferred), 0) // len(preferred), look.px(60))
        numbers = [width + extra for width in preferred[1:]]
        labels = available - sum(numbers) if fitting else min(preferred[0], available // 2)
        for position, width in enumerate([labels, *numbers]):
            self.setColumnWidth(position, width)
        self.verticalHeader().setDefaultSectionSize(look.px(23))
        self.horizontalHeader().setFixedHeight(look.px(24))
        lines = min(self.source.rowCount(), self._max_rows)
        bar = look.px(11) * (not fitting)
        self.setFixedHeight(look.px(24) + lines * look.px(23) + bar)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, 0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_columns()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.Copy):
            return claim_key(event, self.copy_requested.emit)
        return super().event(event)


class ReportTableView(QWidget):
    """Call `show_table` whenever the numbers change. It scrolls beyond `max_rows` rows."""

    # The table was copied. The argument is a message for `Session.announced`.
    copied = Signal(str)

    def __init__(self, look: Look, max_lines: int = 14) -> None:
        super().__init__()
        self.grid = _Grid(look, max_lines)
        self.grid.copy_requested.connect(self._copy_selection)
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
        """Copy one cell alone, several with their headers, or the table if none is selected."""
        cells = self.grid.selectionModel().selectedIndexes()
        if not cells:
            self.copy()
        elif len(cells) == 1:
            cell = self.table.cell(cells[0].row(), cells[0].column())
            QGuiApplication.clipboard().setText(in_full(cell, QLocale().decimalPoint()))
        else:
            rows, columns = {cell.row() for cell in cells}, {cell.column() for cell in cells}
            copy_table(self.table.part(sorted(rows), sorted(columns)))
