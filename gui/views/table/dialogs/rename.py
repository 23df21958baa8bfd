"""Asks for a column's new name."""

from PySide6.QtWidgets import QLineEdit

from core.errors import EditError
from core.project.editing.changes import rename_column
from gui.views.table.dialogs.base import TableDialog
from gui.views.table.editor import Editor
from gui.widgets.basics import described


class RenameDialog(TableDialog):
    def __init__(self, editor: Editor, position: int) -> None:
        super().__init__(editor.grid, editor.session, "Rename column", "Rename")
        self._editor, self._position = editor, position
        self._name = described(QLineEdit(self.table.names[position]), "Column name")
        self._name.selectAll()
        self.lay_out(self._name)
        self.setMinimumWidth(editor.grid.look.px(300))

    def accept(self) -> None:
        name = self._name.text()
        try:
            if name != self.table.names[self._position]:
                self._editor.apply(rename_column(self.session.document, self._position, name))
        except EditError as error:
            self.set_status(str(error), "error")
        else:
            super().accept()
