"""A button that opens a larger copy of a small card in a window of its own."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QDialog, QToolButton, QWidget

from gui.context import Context
from gui.widgets.basics import column, described, with_role
from gui.widgets.icons import show_icon

_SHARE_OF_WINDOW = 0.72


class EnlargeButton(QToolButton):
    def __init__(self, title: str, context: Context, build: Callable[[Context], QWidget]) -> None:
        super().__init__()
        self._title, self._context, self._build = title, context, build
        self.dialog: QDialog | None = None
        tip = "Show this plot in a larger window of its own."
        with_role(described(self, f"Enlarge {title.lower()}", tip), "link")
        show_icon(self, "arrow-expand", context.look, "muted")
        self.clicked.connect(self._open)
        context.look.changed.connect(self._restyle)
        self._restyle()

    def _restyle(self) -> None:
        self.setIconSize(QSize(1, 1) * self._context.look.px(15))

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
        dialog.addActions(commands.menus["Run"].actions())
        layout = column(view)
        layout.setContentsMargins(12, 8, 12, 8)
        dialog.setLayout(layout)
        # In the top right corner, which leaves the solver and the playback bar within reach.
        area = window.geometry()
        dialog.resize(area.size() * _SHARE_OF_WINDOW)
        dialog.move(area.right() - dialog.width() - 8, area.top() + area.height() // 10)
        return dialog
