"""Excluding, including, holding out or selecting the rows that meet a condition."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCompleter, QLineEdit

from core.arrays import Indices
from core.data.conditions import Relation, matching_rows, relations_for
from core.data.table import Column, Kind, RowUse
from core.errors import SpringlineError
from core.project.editing.changes import mark_rows
from core.wording import count
from gui.app.editing import QUICK_CELLS
from gui.views.table.dialogs.base import TableDialog
from gui.views.table.editor import Editor
from gui.widgets.basics import described, label, row
from gui.widgets.choices import choice

# What to do with the matching rows; None only selects them.
_USES = (
    ("Exclude", RowUse.EXCLUDED),
    ("Include", RowUse.INCLUDED),
    ("Hold out", RowUse.HELD_OUT),
    ("Select", None),
)


class ConditionDialog(TableDialog):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor.grid, editor.session, "Rows by condition", "Exclude")
        self._editor = editor
        self._rows: Indices = np.arange(0)
        self._use = choice("What to do", [(text, None) for text, _ in _USES])
        self._name = choice("Column", [(name, None) for name in self.table.names])
        self._name.setCurrentIndex(max(0, editor.grid.currentIndex().column()))
        self._relation = choice("Condition")
        self._relation.setMinimumContentsLength(11)
        self._value = described(QLineEdit(), "Value")
        self.lay_out(
            row(self._use, label("the rows where"), None),
            row((self._name, 1), self._relation, (self._value, 1)),
        )
        self._use.currentTextChanged.connect(self.confirm.setText)
        self._name.currentIndexChanged.connect(self._fill_relations)
        self._relation.activated.connect(self._match)
        self._value.textChanged.connect(self._match)
        self._fill_relations()
        self._value.setFocus()
        self.setMinimumWidth(editor.grid.look.px(460))

    def accept(self) -> None:
        super().accept()
        _, use = _USES[self._use.currentIndex()]
        if use is None:
            self.session.select(self._rows)
        else:
            self._editor.apply(mark_rows(self._rows, use))

    @property
    def _column(self) -> Column:
        return self.table.columns[self._name.currentIndex()]

    def _fill_relations(self) -> None:
        column, previous = self._column, self._relation.currentData()
        self._relation.clear()
        for relation in relations_for(column.kind):
            self._relation.addItem(relation.value, relation.name)
        self._relation.setCurrentIndex(max(0, self._relation.findData(previous)))
        has_levels = column.kind is Kind.TEXT and len(column) <= QUICK_CELLS
        completer = QCompleter(list(column.categories[1]) if has_levels else [], self._value)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self._value.setCompleter(completer)
        self._match()

    def _match(self) -> None:
        column, text = self._column, self._value.text()
        relation = Relation[self._relation.currentData()]
        self._value.setEnabled(relation is not Relation.MISSING)
        self.confirm.setEnabled(False)
        self.session.worker.submit(
            self.channel,
            lambda: matching_rows(column, relation, text),
            self._show_matches,
            self._show_error,
            task=None,
            quick=len(column) <= QUICK_CELLS,
        )

    def _show_matches(self, rows: Indices) -> None:
        self._rows = rows
        self.confirm.setEnabled(bool(len(rows)))
        self.set_status(f"True for {len(rows):,} of {count(self.table.row_count, 'row')}.")

    def _show_error(self, error: SpringlineError) -> None:
        self.set_status(str(error), "error" if self._value.text().strip() else "muted")
