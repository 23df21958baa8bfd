"""Stacking side-by-side columns into one, with a preview."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem

from core.data.order import RowOrder
from core.data.reshaping import side_by_side, stack_names, stacked
from core.data.table import Table
from core.errors import SpringlineError
from core.model.design.spec import ModelSpec
from core.project.editing.reshaping import stack_columns
from core.wording import count
from gui.views.table.dialogs.base import TableDialog
from gui.views.table.editor import Editor
from gui.widgets.basics import column, described, label, row

_PREVIEW_CELLS = 2000
_CHECKED = Qt.CheckState.Checked


class StackDialog(TableDialog):
    def __init__(self, editor: Editor, selected: Sequence[str]) -> None:
        super().__init__(editor.grid, editor.session, "Stack columns", "Stack")
        self._editor, look = editor, editor.grid.look
        ticked = set(selected if len(selected) > 1 else side_by_side(self.table))
        self._columns = described(QListWidget(), "Columns to stack")
        for name in self.table.names:
            item = QListWidgetItem(name, self._columns)
            item.setCheckState(_CHECKED if name in ticked else Qt.CheckState.Unchecked)
        self._columns.setFixedWidth(look.px(170))
        self._label = described(QLineEdit(), "Column for the names")
        self._value = described(QLineEdit(), "Column for the values")
        self.preview = self.preview_grid(look, 7)
        names = row(label("Names go in"), self._label, label("and values in"), self._value)
        self.lay_out(
            label(
                "Tick the columns that contain the same measurement, such as replicates or years."
            ),
            (row(self._columns, (column(names, (self.preview, 1)), 1), spacing=10), 1),
        )
        for signal in (self._columns.itemChanged, self._label.textChanged, self._value.textChanged):
            signal.connect(self._refresh)
        self.setMinimumWidth(look.px(640))
        self._refresh()

    def accept(self) -> None:
        choices = self._choices()
        super().accept()
        size = self.table.row_count * len(self.table.columns) * len(choices[0])
        self._editor.run(lambda document: stack_columns(document, *choices), size=size)

    def _choices(self) -> tuple[list[str], str, str]:
        rows = enumerate(self.table.names)
        names = [name for at, name in rows if self._columns.item(at).checkState() is _CHECKED]
        fields = self._label, self._value
        for field, default in zip(fields, stack_names(self.table, names), strict=True):
            field.setPlaceholderText(default)
        label_name, value_name = (" ".join(f.text().split()) or f.placeholderText() for f in fields)
        return names, label_name, value_name

    def _refresh(self) -> None:
        choices, table = self._choices(), self.table
        times = len(choices[0])
        rows_shown = max(2, _PREVIEW_CELLS // len(table.columns) // max(times, 10))
        # Stacking the cells as written would split the whole file again.
        bare = replace(table, columns=tuple(replace(c, written=None) for c in table.columns))
        head = bare.take(slice(rows_shown))
        try:
            shown = stacked(head, *choices)
        except SpringlineError as error:
            self._show(head, str(error), "muted" if times < 2 else "error")
            self.confirm.setEnabled(False)
            return
        rows = count(table.row_count * times, "row")
        self._show(shown, f"Each row becomes {times:,}, which makes {rows}.", "muted")
        self.preview.scroll_to_column(len(shown.columns) - 1)
        self.confirm.setEnabled(True)

    def _show(self, table: Table, status: str, role: str) -> None:
        self.preview.show_table(table, RowOrder(), ModelSpec())
        self.set_status(status, role)
