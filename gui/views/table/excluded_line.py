"""The line under the table that says why the reader excluded rows, and can include them."""

import numpy as np
from PySide6.QtWidgets import QWidget

from core.arrays import Indices
from core.data.table import RowUse
from core.present.table_use import excluded_rows_line
from core.project.editing.changes import mark_rows
from gui.views.table.editor import Editor
from gui.widgets.basics import button, described, label, row


class ExcludedLine(QWidget):
    """Describes the selected non-data rows, or all of them if none is selected."""

    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor, self._session = editor, editor.session
        self._rows: Indices = np.arange(0)
        self._text = described(label(role="muted", wrap=True), "Excluded rows")
        self._show = button("Show", self._scroll_to_first, "Go to the first of these rows", "link")
        self._include = button("Include", self._include_rows, "Fit these rows as data", "link")
        self.setLayout(row((self._text, 1), self._show, self._include, spacing=2))
        editor.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        table = self._session.table
        self.setVisible(len(table.not_data) > 0)
        if len(table.not_data):
            selected = np.intersect1d(table.not_data, self._session.selection, assume_unique=True)
            self._rows = selected if len(selected) else table.not_data
            self._text.setText(excluded_rows_line(table, self._rows))
            # A fixed minimum height keeps the table from moving as rows are selected.
            self._text.setMinimumHeight(2 * self._text.fontMetrics().lineSpacing())
            self._show.setVisible(not len(selected))
            self._include.setVisible(len(selected) > 0 or len(self._rows) == 1)

    def _scroll_to_first(self) -> None:
        grid = self._editor.grid
        grid.setFocus()
        grid.go_to(int(self._editor.order.places_of(self._rows[:1])[0]), 0)
        grid.scrollTo(grid.currentIndex())

    def _include_rows(self) -> None:
        self._editor.grid.setFocus()
        self._editor.apply(mark_rows(self._rows, RowUse.INCLUDED))
