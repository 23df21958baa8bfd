"""Synchronises the grid with the session, and turns the user's changes into undo commands."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QObject, Signal

from core.arrays import Indices
from core.data.edits import Prepared, with_blank_row
from core.data.order import RowOrder
from core.data.table import Kind, RowUse, Table
from core.errors import SpringlineError
from core.model.design.spec import ModelSpec
from core.present.table_use import column_roles
from core.project.document import Document
from core.project.editing import changes
from core.project.editing.changes import Change
from gui.app.editing import COPY_SPEEDUP, QUICK_CELLS, submit_change
from gui.app.session import Session
from gui.views.common.latest import Latest
from gui.views.table.grid import Grid

_SORTING = "table.sort"


class Editor(QObject):
    # The table, its sort order or the selection changed, so other actions may be enabled.
    changed = Signal()
    # A formula was typed into a cell: the column's position, and the text after "=".
    formula_typed = Signal(int, str)

    def __init__(self, session: Session, grid: Grid) -> None:
        super().__init__(grid)
        self.session, self.grid = session, grid
        self._order = RowOrder()
        self._own_change: Change | None = None
        self._is_syncing = False
        self._with_blank_row = Latest[Prepared](self, session.worker, None)
        session.opened.connect(self._reset)
        session.document_changed.connect(self._on_document_changed)
        session.selection_changed.connect(self._on_selection_changed)
        grid.selection_changed.connect(self._publish_selection)
        grid.text_committed.connect(self._commit_text)
        grid.row_header.include_requested.connect(self._include)
        self.changed.connect(self._prepare_blank_row)
        self._on_document_changed()

    @property
    def order(self) -> RowOrder:
        return self.grid.cells.order

    def selected_cells(self) -> dict[int, Indices]:
        """The selected rows of each column position, ascending."""
        ranges, width = self.grid.ranges(), len(self.session.table.columns)
        if not ranges:
            rows = self.session.selection
            return dict.fromkeys(range(width), rows) if len(rows) else {}
        cells, known = {}, dict[tuple[range, ...], Indices]()
        for position in sorted({each for _, positions in ranges for each in positions}):
            key = tuple(view_rows for view_rows, positions in ranges if position in positions)
            if key not in known:
                known[key] = self._rows_at(key)
            if len(known[key]):
                cells[position] = known[key]
        return cells

    def has_changed_selection(self) -> bool:
        table = self.session.table
        if not (self.grid.cells.marks_changes and table.changed_count):
            return False
        cells = self.selected_cells()
        return any(
            column.originals.holds_any(cells[position])
            for position, column in enumerate(table.columns)
            if column.originals and position in cells
        )

    def selected_positions(self) -> list[int]:
        """The columns that an action applies to: the selected ones, or else the current one."""
        chosen = {position for _, positions in self.grid.ranges() for position in positions}
        current, width = self.grid.currentIndex().column(), len(self.session.table.columns)
        # A selection of whole rows does not count as a selection of columns.
        return sorted(chosen) if 0 < len(chosen) < width else [current] * (current >= 0)

    def apply(self, change: Change) -> None:
        """Apply a change. An invalid one raises and leaves the document unchanged."""
        self._own_change = change
        try:
            self.session.apply(change)
        finally:
            self._own_change = None
        if change.span and all(change.span):
            self.grid.select_range(*change.span)
        if change.column in self.session.table and change.column is not None:
            self.grid.scroll_to_column(self.session.table.names.index(change.column))
        self._publish_selection(if_any=True)
        if change.remark:
            self.session.announced.emit(change.remark)

    def run(
        self,
        prepare: Callable[[Document], Change],
        then: Callable[[Change], object] | None = None,
        *,
        size: int = 0,
    ) -> None:
        """See `submit_change`."""

        def done(change: Change) -> None:
            self.apply(change)
            if then:
                then(change)

        self.grid.close_cell_editor()
        if not self.session.is_read_only:
            submit_change(self.session, prepare, done, size=size)

    def _include(self, row: int) -> None:
        self.grid.close_cell_editor()
        self.apply(changes.mark_rows(np.array([row]), RowUse.INCLUDED))

    def set_roles(self, spec: ModelSpec) -> None:
        if spec != self.session.document.spec:
            self.session.edit("Change roles", spec=spec)

    def sort(self, name: str | None, *, descending: bool = False, top: int = 0) -> None:
        """Sort by column `name`, or unsort if it is None, and scroll to view row `top`."""
        table, worker = self.session.table, self.session.worker
        self.grid.close_cell_editor()
        worker.cancel(_SORTING)
        if name is None:
            self._show_order(RowOrder(), top)
            return

        def done(order: RowOrder) -> None:
            # Commit an open editor before the rows move.
            self.grid.close_cell_editor()
            if self.session.table is table:
                self._show_order(order, top)
            elif name in self.session.table:
                self.sort(name, descending=descending, top=top)

        worker.submit(
            _SORTING,
            lambda: RowOrder.by(table[name], descending=descending),
            done,
            task="Sorting",
            quick=table.row_count <= QUICK_CELLS,
        )

    @contextmanager
    def _syncing(self) -> Iterator[None]:
        """Keep a selection change from echoing between the grid and the session."""
        before, self._is_syncing = self._is_syncing, True
        try:
            yield
        finally:
            self._is_syncing = before

    def _show_order(self, order: RowOrder, top: int) -> None:
        self._order = order
        self._show()
        self._on_selection_changed()
        self.grid.verticalScrollBar().setValue(top)

    def _show(self) -> None:
        document, editable = self.session.document, not self.session.is_read_only
        table = document.table
        # A table typed from nothing has no file to differ from.
        has_file_rows = len(table.added_rows) < table.row_count + table.deleted_count
        self.grid.cells.marks_changes = self.session.is_own_data and has_file_rows
        with self._syncing():
            self.grid.show_table(document.table, self._order, document.spec, editable=editable)
        self.changed.emit()

    def _reset(self) -> None:
        self.grid.close_cell_editor(keep=False)
        self.session.worker.cancel(_SORTING)
        self._order = RowOrder()
        with self._syncing():
            self.grid.selectionModel().clear()
            self.grid.show_table(Table(), self._order, ModelSpec())
        self.grid.widths.reset()
        self._show()
        self.grid.verticalScrollBar().setValue(0)
        self.grid.horizontalScrollBar().setValue(0)
        self.grid.scroll_to_model_columns()
        if self.session.table.columns and not self.session.table.row_count:
            self.grid.go_to(0, 0)
            self.grid.setFocus()

    def _on_document_changed(self) -> None:
        document, cells, own = self.session.document, self.grid.cells, self._own_change
        old, table = cells.table, document.table
        # Of the model, the grid shows only the roles.
        if table is old and column_roles(document.spec) == column_roles(cells.spec):
            return
        if table is not old and own is None:
            self.grid.close_cell_editor(keep=False)
            if table.row_count != old.row_count:
                with self._syncing():
                    self.grid.clearSelection()
        order = own.order if own and own.order else self._order
        if order.column is not None and order.column not in table:
            # The sort column was renamed if a new name is at its position, and otherwise deleted.
            new = [b for a, b in zip(old.names, table.names, strict=False) if a == order.column]
            order = replace(order, column=new[0]) if new and new[0] not in old else RowOrder()
        is_outdated = order.rows is not None and len(order.rows) != table.row_count
        self._order = RowOrder() if is_outdated else order
        spec, old_spec, follows_model = document.spec, cells.spec, self.grid.follows_model
        self._show()
        if table is old:
            if follows_model:
                self.grid.scroll_to_model_columns()
            self._scroll_to_new_role(old_spec, spec)
        if is_outdated:
            top = self.grid.verticalScrollBar().value()
            self.sort(order.column, descending=order.descending, top=top)

    def _scroll_to_new_role(self, old: ModelSpec, new: ModelSpec) -> None:
        used = set(old.columns)
        names = [name for name in new.columns if name not in used]
        name = new.target if new.target != old.target else next(iter(names), None)
        if name is not None and name in self.session.table:
            self.grid.scroll_to_column(self.session.table.names.index(name))

    def _on_selection_changed(self) -> None:
        if self._is_syncing:
            return
        # Changes made in the grid keep its current cell and selection.
        external = self._own_change is None
        with self._syncing():
            if external:
                self.grid.close_cell_editor()
            self.grid.show_rows(self.session.selection, external=external)
        self.changed.emit()

    def _publish_selection(self, *, if_any: bool = False) -> None:
        ranges = self.grid.ranges()
        if self._is_syncing or (if_any and not ranges):
            return
        height, width = self.grid.cells.rowCount(), self.grid.cells.columnCount()
        # A selection of whole columns does not select rows.
        rows = self._rows_at(
            tuple(p for p, positions in ranges if len(p) < height or len(positions) == width)
        )
        with self._syncing():
            self.session.select(rows)
        self.grid.show_rows(self.session.selection, external=False)
        self.changed.emit()

    def _rows_at(self, spans: tuple[range, ...]) -> Indices:
        total, order = self.session.table.row_count, self.order
        if any(span.start == 0 and span.stop >= total for span in spans):
            return np.arange(total)
        parts = [order.rows_at(span.start, min(span.stop, total)) for span in spans]
        if len(parts) == 1 and (order.rows is None or len(parts[0]) < 2):
            return parts[0]
        chosen = np.zeros(total, dtype=bool)
        for part in parts:
            chosen[part] = True
        return np.flatnonzero(chosen)

    def _prepare_blank_row(self) -> None:
        """For a large table, precompute the added row while the blank row is current."""
        table = self.session.table
        is_large = table.row_count * len(table.columns) > QUICK_CELLS * COPY_SPEEDUP
        if is_large and self.grid.currentIndex().row() == table.row_count:
            self._with_blank_row.want(table, lambda: with_blank_row(table))
        else:
            self._with_blank_row.clear()

    def _commit_text(self, view_row: int, position: int, text: str) -> None:
        document = self.session.document
        if text.lstrip().startswith("=") and document.table.columns[position].kind is not Kind.TEXT:
            self.grid.reject_committed_text()
            self.formula_typed.emit(position, text.lstrip()[1:].strip())
            return
        prepared = (
            self._with_blank_row.value if self._with_blank_row.key is document.table else None
        )
        try:
            self.apply(changes.enter(document, self.order, view_row, position, text, prepared))
        except SpringlineError as error:
            self.grid.reject_committed_text()
            self.session.announced.emit(str(error))
