"""The base class of the table's dialogs."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QPushButton, QWidget

from gui.app.session import Session
from gui.views.table.grid import Grid
from gui.widgets.basics import Item, label, with_role
from gui.widgets.dialogs import lay_out
from gui.widgets.look import Look


class TableDialog(QDialog):
    """A dialog for the current table, which closes if that table is replaced."""

    def __init__(self, parent: QWidget, session: Session, title: str, action: str) -> None:
        super().__init__(parent.window())
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.session, self.table = session, session.table
        self.channel = session.worker.own_channel(self)
        self.status = label(wrap=True)
        self.status.setAccessibleName("Outcome")
        self._buttons = QDialogButtonBox()
        self._buttons.addButton("Cancel", QDialogButtonBox.ButtonRole.RejectRole)
        self.confirm = QPushButton(action, default=True)
        self._buttons.addButton(self.confirm, QDialogButtonBox.ButtonRole.AcceptRole)
        self._buttons.accepted.connect(self.accept)
        self._buttons.rejected.connect(self.reject)
        session.document_changed.connect(self._close_if_outdated)

    def lay_out(self, *items: Item) -> None:
        """The status goes last, unless it is among the `items`."""
        status = [] if self.status in items else [self.status]
        lay_out(self, *items, *status, self._buttons, spacing=8)

    @staticmethod
    def preview_grid(look: Look, rows: int) -> Grid:
        """A grid that only shows, with room for about so many rows."""
        grid = Grid(look, roles=False)
        grid.header.has_menus = False
        grid.setAccessibleName("Preview")
        grid.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        grid.setMinimumHeight(look.px(50) + look.px(22) * rows)
        return grid

    def set_status(self, text: str, role: str = "muted") -> None:
        with_role(self.status, role).setText(text)

    def _close_if_outdated(self) -> None:
        if self.session.table is not self.table and self.isVisible():
            self.reject()
