"""The Data card: the table, how it was read, and how many of its rows the fit uses."""

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QBoxLayout, QPushButton, QWidget

from core.present.table_use import rows_line, unused_rows_line
from gui.app.context import Context, View
from gui.views.table.changes_line import ChangesLine
from gui.views.table.clipboard import Clipboard
from gui.views.table.editor import Editor
from gui.views.table.excluded_line import ExcludedLine
from gui.views.table.grid import Grid
from gui.views.table.menus import Menus
from gui.views.table.reading_line import ReadingLine
from gui.views.table.rereading import Rereader
from gui.widgets.basics import ElidedLabel, button, column, described, label, row

_LINK_GAP, _FIRST_LINKS = 4, 3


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
        self._count = described(label(role="muted"), "Rows used")
        self._title = described(ElidedLabel(role="heading"), "Name of the data")
        self._title.elide_mode = Qt.TextElideMode.ElideMiddle
        self._count.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._count.setCursor(Qt.CursorShape.PointingHandCursor)
        self._count.installEventFilter(self)
        self._counted: tuple[object, object] = (None, None)
        self._rows_line = ""
        self._step = 0
        self._is_first_show = True
        self._buttons: dict[str, QPushButton] = {}
        self._links = row(
            self._button("add_row", "+ Row", "Add row"),
            self._button("add_column", "+ Column", "Add column"),
            self._button("add_formula", "+ Formula", "Add formula"),
            spacing=_LINK_GAP,
        )
        self._links.addStretch(0)
        # These go on a line of their own where the first has no room for them.
        self._other_links = QWidget()
        delete = self._button("delete_rows", "− Row", "Delete rows")
        self._other_links.setLayout(row(delete, None, self._reading.details, spacing=_LINK_GAP))
        heading = row((self._title, 1), self._count)
        lines = ExcludedLine(self.editor), ChangesLine(self.editor, self._menus)
        self._foot = links = column(*lines, self._links, self._other_links, spacing=0)
        self._notices = column(self._reading)
        self.setLayout(column(heading, self._notices, (self.grid, 1), links, spacing=3))
        self._reading.refresh()
        self.editor.changed.connect(self._update_buttons)
        self.session.document_changed.connect(self.invalidate)
        self.look.changed.connect(self._restyle)
        self._update_buttons()
        self._restyle()

    def refresh(self) -> None:
        snapshot, cells = self.session.snapshot, self.grid.cells
        design = snapshot.problem.design if snapshot.problem else None
        # While a large table is refitted, keep the last row states if the row count is the same.
        if design and design.table.row_count != cells.table.row_count:
            design = None
        document = snapshot.document
        # Beside the descent's panels the table is narrow.
        self.grid.allow_folding(document.settings.descends or document.guess is not None)
        self._arrange_links()
        states_before, had_batch = cells.states, len(cells.batch)
        cells.states = design.states if design else None
        batch = snapshot.training_state.batch if snapshot.training_state else None
        if design is None or batch is None:
            cells.batch = np.arange(0)
        else:
            cells.batch = design.training.at(batch)
        self._scroll_to_batch(snapshot.document.step)
        if self._counted[0] is not design or self._counted[1] is not cells.table:
            self._counted = design, cells.table
            self._show_count(design.notes if design else ())
        title = self.session.document.title if self.session.is_own_data else "Data"
        if title != self._title.accessibleDescription():
            described(self._title, "Name of the data", title).setText(title)
        self._fit_count()
        # A full-batch step changes nothing in the grid, so it needs no repaint.
        if cells.states is not states_before or had_batch or len(cells.batch):
            self.grid.redraw()

    def place_notice(self, layout: QBoxLayout | None) -> None:
        """Move the notice on how the file was read to `layout`, or back above the table."""
        layout = self._notices if layout is None else layout
        if layout.indexOf(self._reading) < 0:
            layout.addWidget(self._reading)
            self._reading.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self._is_first_show:
            self._is_first_show = False
            self.window().installEventFilter(self)
            self.grid.scroll_to_model_columns()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange_links()
        self._fit_count()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if watched is self._count and event.type() is QEvent.Type.MouseButtonRelease:
            menu = self._menus.popup(("excluded", "held_out", "skipped"))
            menu.popup(self._count.mapToGlobal(self._count.rect().bottomLeft()))
        # A paste that no widget handled propagates to the window, and goes to the table.
        if not isinstance(event, QKeyEvent) or event.type() is not QEvent.Type.KeyPress:
            return False
        if not event.matches(QKeySequence.StandardKey.Paste) or not self.isVisible():
            return False
        self._actions["paste" if self.grid.ranges() else "paste_new"].trigger()
        return True

    def _show_count(self, notes: tuple[str, ...]) -> None:
        rows, states = self.grid.cells.table.row_count, self.grid.cells.states
        line, unused = rows_line(rows, states), "" if states is None else unused_rows_line(states)
        if self.session.is_data_locked:
            unused = "The lesson's data is locked."
        elif self.session.is_read_only:
            line, unused = f"Sample of {rows_line(rows, None)}", "The table is read-only."
        self._rows_line = line
        described(self._count, "Rows used", "\n".join(filter(None, [unused, *notes])))

    def _fit_count(self) -> None:
        """Where room is short, the count gives up its words before the name is cut."""
        line = self._rows_line
        needed = self._title.sizeHint().width() + self.fontMetrics().horizontalAdvance(f"  {line}")
        self._count.setText(line if needed <= self.width() else line.removesuffix(" rows used"))

    def _scroll_to_batch(self, step: int) -> None:
        """Scroll to the batch on a manual step, but not during playback."""
        has_stepped, self._step = step != self._step, step
        batch = self.grid.cells.batch
        if has_stepped and len(batch) and not self.context.player.is_playing:
            self.grid.scroll_to_rows(np.sort(batch))

    def _button(self, key: str, text: str, name: str) -> QPushButton:
        action = self._actions[key]
        self._buttons[key] = widget = button(text, action.trigger, action.toolTip(), "link")
        widget.setAccessibleName(name)
        widget.setMinimumWidth(1)
        return widget

    def _restyle(self) -> None:
        for widget in (*self._buttons.values(), self._reading.details):
            widget.setStyleSheet(f"font-size: {self.look.px(12)}px")

    def _update_buttons(self) -> None:
        for key, widget in self._buttons.items():
            widget.setEnabled(self._actions[key].isEnabled())
        self._buttons["delete_rows"].setVisible(self._actions["delete_rows"].isEnabled())
        self._arrange_links()

    def _arrange_links(self) -> None:
        links = [w for w in (*self._buttons.values(), self._reading.details) if not w.isHidden()]
        needed = sum(link.sizeHint().width() + _LINK_GAP for link in links)
        old, new = (self._foot, self._links)[:: 1 if needed <= self.width() else -1]
        if old.indexOf(self._other_links) >= 0:
            old.removeWidget(self._other_links)
            new.addWidget(self._other_links, int(new is self._links))
        self._other_links.setVisible(len(links) > _FIRST_LINKS)
