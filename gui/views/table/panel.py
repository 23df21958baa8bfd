"""The Data card: the table, how it was read, and how many of its rows the fit uses."""

import re

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QShowEvent
from PySide6.QtWidgets import QPushButton, QSplitter, QWidget

from core.present.table_use import rows_line
from gui.app.commands import Menu
from gui.app.context import Context, View
from gui.views.table.clipboard import Clipboard
from gui.views.table.editor import Editor
from gui.views.table.excluded_line import ExcludedLine
from gui.views.table.grid import Grid
from gui.views.table.menus import Menus
from gui.views.table.reading_line import ReadingLine
from gui.views.table.rereading import Rereader
from gui.views.table.widening import Widening
from gui.widgets.basics import button, column, described, label, row, tooltip

_COLUMNS_IN_SIGHT = 3


class DataPanel(View):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.grid = Grid(self.look)
        self.grid.setAccessibleName("Data table")
        self.editor = Editor(self.session, self.grid)
        self._clipboard = Clipboard(context, self.editor)
        self._menus = Menus(context.commands, self.editor, self._clipboard)
        self._actions = self._menus.actions
        self.rereader = Rereader(context, self.editor, self._clipboard)
        self._reading = ReadingLine(context, self.rereader)
        self._count = described(label(role="muted", wrap=True), "Rows used")
        self._count.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._count.setCursor(Qt.CursorShape.PointingHandCursor)
        self._count.installEventFilter(self)
        self._counted: tuple[object, object] = (None, None)
        self._step = 0
        self._is_new = True
        self._buttons: dict[str, QPushButton] = {}
        buttons = row(
            self._button("add_row", "+ Row", "Add row"),
            self._button("delete_rows", "− Row", "Delete rows"),
            self._button("add_column", "+ Column", "Add column"),
            None,
            spacing=18,
        )
        self._widening: Widening | None = None
        tip = "Give the table the room of the loss plots, or give it back"
        self._widen = context.commands.add(
            "table.widen", "Widen the t&able", self._toggle_width, menu=Menu.VIEW, group=2, tip=tip
        )
        self._widen.setCheckable(True)
        self._widen_link = button("Widen the table", self._widen.trigger, tip, "link")
        roles = self._button("roles", "Inputs…", "Choose target and inputs")
        self._for_many_columns = QWidget()
        self._for_many_columns.setLayout(row(self._widen_link, None, roles, spacing=0))
        heading = row(label("Data", "heading"), (self._count, 1))
        links = column(ExcludedLine(self.editor), self._for_many_columns, buttons, spacing=0)
        self.setLayout(column(heading, self._reading, (self.grid, 1), links, spacing=3))
        self.editor.changed.connect(self._update_buttons)
        self.session.document_changed.connect(self.invalidate)
        self.look.changed.connect(self._restyle)
        self._update_buttons()
        self._restyle()

    def widen_within(self, splitter: QSplitter) -> None:
        self._widening = Widening(splitter, self.look)
        self._widening.changed.connect(self._follow_width)
        self.session.opened.connect(self._widening.narrow)

    def refresh(self) -> None:
        snapshot, cells = self.session.snapshot, self.grid.cells
        design = snapshot.problem.design if snapshot.problem else None
        # While a large table is refitted after an edit, the last states are the best there are.
        if design and design.table.row_count != cells.table.row_count:
            design = None
        states_before, was_lit = cells.states, len(cells.batch)
        cells.states = design.states if design else None
        batch = snapshot.training_state.batch if snapshot.training_state else None
        if design is None or batch is None:
            cells.batch = np.arange(0)
        else:
            cells.batch = design.training.at(batch)
        self._follow_batch(snapshot.document.step)
        if self._counted[0] is not design or self._counted[1] is not cells.table:
            self._counted = design, cells.table
            line = rows_line(cells.table.row_count, cells.states)
            if self.session.is_read_only:
                line = f"Read-only sample of {rows_line(cells.table.row_count, None)}"
            # A long line wraps after a comma, never between a number and its word.
            self._count.setText(re.sub(r"(?<=\d) ", "\N{NO-BREAK SPACE}", line))
            self._count.setToolTip(tooltip("\n".join([line, *(design.notes if design else ())])))
        # The steps of a batch descent change nothing here.
        if cells.states is not states_before or was_lit or len(cells.batch):
            self.grid.redraw()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self._is_new:
            self._is_new = False
            self.window().installEventFilter(self)
            self.grid.reveal_columns_in_use()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if watched is self._count and event.type() is QEvent.Type.MouseButtonRelease:
            menu = self._menus.popup(("excluded", "held_out", "skipped"))
            menu.popup(self._count.mapToGlobal(self._count.rect().bottomLeft()))
        # A paste that no control wanted reaches the window, and is meant for the table.
        if not isinstance(event, QKeyEvent) or event.type() is not QEvent.Type.KeyPress:
            return False
        if not event.matches(QKeySequence.StandardKey.Paste) or not self.isVisible():
            return False
        self._actions["paste" if self.grid.ranges() else "paste_new"].trigger()
        return True

    def _follow_batch(self, step: int) -> None:
        """Keep the batch in view while the user steps; a running descent would make it race."""
        has_stepped, self._step = step != self._step, step
        batch = self.grid.cells.batch
        if has_stepped and len(batch) and not self.context.player.is_playing:
            self.grid.reveal_rows(np.sort(batch))

    def _button(self, key: str, text: str, name: str) -> QPushButton:
        action = self._actions[key]
        self._buttons[key] = widget = button(text, action.trigger, action.toolTip(), "link")
        widget.setAccessibleName(name)
        widget.setMinimumWidth(1)
        return widget

    def _restyle(self) -> None:
        for widget in (*self._buttons.values(), self._widen_link):
            widget.setStyleSheet(f"font-size: {self.look.px(12)}px")

    def _update_buttons(self) -> None:
        for key, widget in self._buttons.items():
            widget.setEnabled(self._actions[key].isEnabled())
        columns, is_wide = len(self.session.table.columns), self._widen.isChecked()
        self._widen_link.setText("Narrow again" if is_wide else f"Widen: {columns:,} columns")
        self._for_many_columns.setVisible(is_wide or columns > _COLUMNS_IN_SIGHT)

    def _toggle_width(self) -> None:
        if self._widening:
            self._widening.toggle()

    def _follow_width(self) -> None:
        self._widen.setChecked(bool(self._widening and self._widening.is_wide))
        self._update_buttons()
        self.grid.reveal_columns_in_use()
