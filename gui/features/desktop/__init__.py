"""The menu items that add Springline to the desktop's launcher and take it out again."""

from collections.abc import Callable

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMessageBox, QWidget

from core.launcher import add_launcher, has_launcher, remove_launcher, this_launcher
from gui.app.commands import Menu
from gui.app.context import Context
from gui.widgets.dialogs import message_box

_GROUP = 80


class _LauncherCommands(QObject):
    def __init__(self, context: Context, window: QWidget) -> None:
        super().__init__(window)
        self._worker, self._window = context.session.worker, window
        self._launcher = this_launcher()
        place = self._launcher.place
        context.commands.add(
            "launcher.add",
            f"A&dd to {place}",
            lambda: self._change(add_launcher),
            menu=Menu.HELP,
            group=_GROUP,
            tip=f"Start Springline from the {place}, and open its projects by double-click",
        )
        self._remove = context.commands.add(
            "launcher.remove",
            f"&Remove from {place}",
            lambda: self._change(remove_launcher),
            menu=Menu.HELP,
            group=_GROUP,
            tip="Remove the entry only: Springline and your projects stay where they are",
        )
        context.commands.menus[Menu.HELP].aboutToShow.connect(self._update)

    def _update(self) -> None:
        self._remove.setEnabled(self._launcher.is_added())

    def _change(self, change: Callable[[], str]) -> None:
        task = f"Updating the {self._launcher.place}"
        self._worker.submit("launcher", change, self._confirm, task=task)

    def _confirm(self, sentence: str) -> None:
        message_box(self._window, sentence, QMessageBox.Icon.Information).open()


def add_desktop_commands(context: Context, window: QWidget) -> None:
    if has_launcher():
        _LauncherCommands(context, window)
