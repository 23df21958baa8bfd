"""A button that opens a larger copy of a small card in a window of its own."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from gui.app.commands import Menu
from gui.app.context import Context
from gui.widgets.buttons import IconButton
from gui.widgets.dialogs import lay_out

_SHARE_OF_WINDOW = 0.72


class EnlargeButton(IconButton):
    def __init__(self, title: str, context: Context, build: Callable[[Context], QWidget]) -> None:
        tip = "Show this plot in a larger window of its own."
        super().__init__(f"Enlarge {title.lower()}", "arrow-expand", tip, context.look)
        self._title, self._context, self._build = title, context, build
        self.dialog: QDialog | None = None
        self.clicked.connect(self._open)

    def _open(self) -> None:
        self.dialog = self.dialog or self._make_dialog()
        self.dialog.show()
        self.dialog.activateWindow()

    def _make_dialog(self) -> QDialog:
        window, commands = self.window(), self._context.commands
        dialog, view = QDialog(window), self._build(self._context)
        for own_button in view.findChildren(EnlargeButton):
            own_button.hide()
        dialog.setWindowTitle(self._title)
        dialog.setWindowFlag(Qt.WindowType.WindowMaximizeButtonHint)
        dialog.addActions(commands.menus[Menu.RUN].actions())
        lay_out(dialog, view)
        # In the top right corner, which leaves the solver and the playback bar within reach.
        area = window.geometry()
        dialog.resize(area.size() * _SHARE_OF_WINDOW)
        dialog.move(area.right() - dialog.width() - 8, area.top() + area.height() // 10)
        return dialog
