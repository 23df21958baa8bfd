"""A table's grid with its title, notes and Copy button."""

from PySide6.QtCore import QLocale, QStringListModel, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from core.present.tables.base import ReportTable, as_html, as_tsv, in_full
from core.wording import count, listed
from gui.widgets.basics import ElidedLabel, button, column, label, row, tooltip
from gui.widgets.look import Look
from gui.widgets.report_table.grid import Grid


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


class ReportTableView(QWidget):
    """Call `show_table` whenever the numbers change.

    It scrolls beyond `max_lines` rows. In a page that scrolls, pass None to show every row.
    A `bare` one has no Copy button and no hint about hidden columns.
    """

    # The table was copied. The argument is a message for `Session.announced`.
    copied = Signal(str)

    def __init__(self, look: Look, max_lines: int | None = 14, *, bare: bool = False) -> None:
        super().__init__()
        self._is_bare = bare
        self.grid = Grid(look, max_lines)
        self.grid.copy_requested.connect(self._copy_selection)
        self._title = ElidedLabel(role="heading")
        self._hidden = ElidedLabel(role="muted")
        self.grid.columns_hidden.connect(self._name_hidden)
        self._notes = label(role="muted", wrap=True)
        tip = "Copy this table, to paste into a spreadsheet or a document."
        self._copy = button("Copy", self.copy, tip, "link")
        # Callers may insert controls of their own before the Copy button, at index 1.
        self.title_row = row((self._title, 1), self._hidden, self._copy)
        self.setLayout(column(self.title_row, self.grid, self._notes, spacing=3))

    @property
    def table(self) -> ReportTable:
        return self.grid.source.table

    def show_table(self, table: ReportTable) -> None:
        if self.grid.source.shows(table):
            return
        self.grid.measure(only_grow=self.grid.source.show(table))
        self.grid.setAccessibleName(table.title)
        self._copy.setAccessibleName(f"Copy {table.title}")
        self._title.setText(table.title)
        self._notes.setText("\n".join(table.notes))
        self._notes.setVisible(bool(table.notes))
        self.grid.setVisible(bool(table.lines))
        self._copy.setVisible(bool(table.lines) and not self._is_bare)

    def show_or_hide(self, table: ReportTable | None) -> None:
        if table:
            self.show_table(table)
        self.setVisible(table is not None)

    def _name_hidden(self, headings: list[str]) -> None:
        self._hidden.setText(f"{count(len(headings), 'column')} hidden" * bool(headings))
        self._hidden.setToolTip(
            tooltip(f"Widen the window to see {listed(headings)}. Copy includes every column.")
        )
        self._hidden.setVisible(bool(headings) and not self._is_bare)

    def copy(self) -> None:
        copy_table(self.table)
        self.copied.emit(f"Copied the table: {self.table.title}.")

    def _copy_selection(self) -> None:
        """Copy one cell alone, several with their headers, or the table if none is selected."""
        selected = self.grid.selectionModel().selectedIndexes()
        cells = [cell for cell in selected if cell.column() != self.grid.source.plot_column]
        if not cells:
            self.copy()
        elif len(cells) == 1:
            cell = self.table.cell(cells[0].row(), cells[0].column())
            QGuiApplication.clipboard().setText(in_full(cell, QLocale().decimalPoint()))
        else:
            rows, columns = {cell.row() for cell in cells}, {cell.column() for cell in cells}
            copy_table(self.table.part(sorted(rows), sorted(columns)))
