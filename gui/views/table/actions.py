"""The actions on the selected cells, rows and columns."""

from dataclasses import replace

import numpy as np
from PySide6.QtWidgets import QDialog

from core.arrays import Indices
from core.data.formulas.sources import source_columns
from core.data.paste import is_blank
from core.data.table import Kind, RowUse
from core.model.design.roles import retargeted
from core.model.design.rows import RowState
from core.model.design.spec import Input
from core.present.table_changes import next_change
from core.present.table_use import Role
from core.project.editing import changes, formulas, reshaping
from core.wording import count
from gui.views.table.editor import Editor


class Actions:
    def __init__(self, editor: Editor) -> None:
        self._editor, self._grid, self._session = editor, editor.grid, editor.session

    def clear(self) -> None:
        if cells := self._editor.selected_cells():
            self._editor.run(
                lambda document: changes.clear(changes.typed_cells(document.table, cells))
            )

    def put_back(self) -> None:
        cells = self._editor.selected_cells()
        self._grid.setFocus()
        self._editor.run(lambda document: changes.restore(document.table, cells))

    def put_back_all(self) -> None:
        self._editor.run(lambda document: changes.restore(document.table))

    def delete_added_rows(self) -> None:
        order = self._editor.order
        self._editor.run(lambda document: changes.delete_rows(order, document.table.added_rows))

    def accept_changes(self) -> None:
        self._editor.run(lambda document: changes.accept_changes(document.table))

    def go_to_next_change(self) -> None:
        grid, current = self._grid, self._grid.currentIndex()
        after = (current.row(), current.column())
        grid.close_cell_editor()
        if found := next_change(self._session.table, self._editor.order, after):
            grid.setFocus()
            grid.go_to(*found)
            grid.scrollTo(grid.currentIndex())

    def add_row(self) -> None:
        """Start editing the blank last row. The table grows when a value is committed."""
        grid, table = self._grid, self._session.table
        grid.close_cell_editor()
        used = set(source_columns(table, self._session.document.spec.columns))
        first = next((index for index, name in enumerate(table.names) if name in used), 0)
        grid.setFocus()
        grid.go_to(table.row_count, first)
        grid.scrollTo(grid.currentIndex())
        grid.edit(grid.currentIndex())

    def insert_rows(self) -> None:
        """Insert as many rows as are selected, above the first of them."""
        order, rows = self._editor.order, self._session.selection
        current = self._grid.currentIndex()
        view_row = int(order.places_of(rows)[0]) if len(rows) else max(0, current.row())
        position = max(0, current.column())
        self._editor.run(
            lambda _: changes.insert_rows(order, view_row, max(1, len(rows))),
            lambda _: self._grid.go_to(view_row, position),
        )

    def delete_rows(self) -> None:
        # The button is briefly disabled, which would move the focus to the next button.
        self._grid.setFocus()
        order, rows = self._editor.order, self._session.selection
        view_row, position = (
            int(order.places_of(rows)[0]),
            max(0, self._grid.currentIndex().column()),
        )
        self._editor.run(
            lambda _: changes.delete_rows(order, rows),
            lambda _: self._grid.go_to(min(view_row, self._session.table.row_count - 1), position),
        )

    def mark_rows(self, use: RowUse) -> None:
        session = self._session
        rows, marks = session.selection, session.table.marks
        change = changes.mark_rows(rows, use)
        unmarked = rows if marks is None else rows[marks[rows] == RowUse.INCLUDED]
        if use is RowUse.INCLUDED and np.isin(unmarked, self._rows(RowState.VALIDATION)).any():
            remark = "Rows that the Validate tab holds out stay out. Change “Hold out” there."
            change = replace(change, remark=remark)
        self._editor.apply(change)

    def _rows(self, state: RowState) -> Indices:
        states = self._grid.cells.states
        if states is None:
            # Without a fit, only the table's own marks are known.
            states = self._session.table.marks
        return np.arange(0) if states is None else np.flatnonzero(states == int(state))

    def select_rows(self, state: RowState) -> None:
        rows = self._rows(state)
        self._session.select(rows)
        self._session.announced.emit(f"Selected {count(len(rows), 'row')}.")

    def add_column(self) -> None:
        self.insert_column(len(self._session.table.columns))

    def insert_column(self, position: int | None = None) -> None:
        index = min(self._editor.selected_positions(), default=0) if position is None else position
        self._grid.close_cell_editor()
        self._editor.apply(changes.insert_column(self._session.document, index))
        self._grid.setFocus()
        self._grid.go_to(max(0, self._grid.rowAt(0)), index)
        self._grid.scrollTo(self._grid.currentIndex())

    def delete_columns(self) -> None:
        positions = self._editor.selected_positions()
        self._grid.close_cell_editor()
        self._editor.apply(changes.delete_columns(self._session.document, positions))
        self._grid.clearSelection()

    def rename_column(self) -> None:
        from gui.views.table.dialogs.rename import RenameDialog

        self._open(RenameDialog(self._editor, self._position))

    def add_formula(self) -> None:
        self.write_formula(None)

    def edit_formula(self) -> None:
        self.write_formula(self._position)

    def write_formula(self, position: int | None, text: str = "") -> None:
        """Open the editor on a formula column or an empty one. Any other keeps its values."""
        from gui.views.table.dialogs.formula import FormulaDialog

        self._grid.close_cell_editor()
        column = None if position is None else self._session.table.columns[position]
        is_free = column is not None and (column.formula or is_blank(column))
        self._open(FormulaDialog(self._editor, position if is_free else None, text))

    def add_usual_formula(self, key: str) -> None:
        position = self._position
        self._editor.run(lambda document: formulas.add_usual_formula(document, position, key))

    def replace_formula(self) -> None:
        position = self._position
        self._editor.run(lambda document: formulas.replace_by_values(document.table, position))

    def add_fitted_columns(self) -> None:
        session, result = self._session, self._session.snapshot.result
        if result is None or session.is_stale:
            session.announced.emit(f"There are no fitted values yet. {session.why_no_result}")
        elif session.hides(result):
            session.announced.emit("The fitted values are hidden while the answer is hidden.")
        else:
            self._editor.run(lambda document: reshaping.add_fitted_columns(document.table, result))

    def stack_columns(self) -> None:
        from gui.views.table.dialogs.stack import StackDialog

        self._grid.close_cell_editor()
        names = [self._session.table.names[p] for p in self._editor.selected_positions()]
        self._open(StackDialog(self._editor, names))

    def transpose(self) -> None:
        # Each new column is parsed, which takes about as long as a thousand cells.
        self._editor.run(reshaping.transpose, size=1000 * self._session.table.row_count)

    def retype_column(self, kind: Kind) -> None:
        position = self._position
        if self._session.table.columns[position].kind is not kind:
            self._editor.run(
                lambda document: changes.retype_column(document, position, kind),
                size=self._session.table.row_count,
            )

    def sort(self, *, descending: bool) -> None:
        self._editor.sort(self._session.table.names[self._position], descending=descending)

    def set_role(self, role: Role) -> None:
        """Several selected columns can become inputs, or unused, at once."""
        spec, names = self._session.document.spec, self._session.table.names
        if role is Role.TARGET:
            spec = retargeted(self._session.table, spec, names[self._position])
        elif role is Role.WEIGHTS:
            spec = replace(spec.without(names[self._position]), weights=names[self._position])
        else:
            for name in (names[position] for position in self._editor.selected_positions()):
                if role is Role.UNUSED:
                    spec = spec.without(name)
                elif name not in spec.features:
                    spec = spec.with_input(Input(name))
        self._editor.set_roles(spec)

    def choose_rows(self) -> None:
        from gui.views.table.dialogs.condition import ConditionDialog

        self._open(ConditionDialog(self._editor))

    @property
    def _position(self) -> int:
        return max(0, self._grid.currentIndex().column())

    def _open(self, dialog: QDialog) -> None:
        self._grid.close_cell_editor()
        dialog.open()
