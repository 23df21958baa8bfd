"""The line under the table that counts the changes to a user's file, and can put them back."""

from PySide6.QtWidgets import QWidget

from core.present.table_changes import change_remark, changes_line
from gui.views.table.editor import Editor
from gui.views.table.menus import CHANGES_MENU, Menus
from gui.widgets.basics import ElidedLabel, button, described, row, tooltip


class ChangesLine(QWidget):
    """Shows the original of the current cell if it has changed, and otherwise the counts."""

    def __init__(self, editor: Editor, menus: Menus) -> None:
        super().__init__()
        self._editor, self._menus = editor, menus
        self._text = described(ElidedLabel(role="muted"), "Changes to the file")
        action = menus.actions["put_back"]
        self._put_back = button("Put back", action.trigger, action.toolTip(), "link")
        self._more = button("Changes ▾", self._open_menu, "Find or put back changes", "link")
        self.setLayout(row((self._text, 1), self._put_back, self._more, spacing=6))
        editor.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        grid, cells = self._editor.grid, self._editor.grid.cells
        text = changes_line(cells.table) if cells.marks_changes else ""
        self.setVisible(bool(text))
        if not text:
            return
        can_put_back, current = self._editor.has_changed_selection(), grid.currentIndex()
        if can_put_back and (at := cells.row_at(current.row())) is not None:
            text = change_remark(cells.table.columns[current.column()], at) or text
        self._text.setText(" ".join(text.split()))
        self._text.setToolTip(tooltip(text))
        self._put_back.setVisible(can_put_back)
        self._more.setVisible(not can_put_back)

    def _open_menu(self) -> None:
        menu = self._menus.popup(CHANGES_MENU)
        menu.popup(self._more.mapToGlobal(self._more.rect().bottomLeft()))
