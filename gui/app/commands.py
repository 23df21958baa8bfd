"""The registry of actions, from which the menus, the toolbar and the shortcut list are built."""

from collections.abc import Callable
from enum import StrEnum
from itertools import groupby

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from gui.widgets.icons import show_icon
from gui.widgets.look import Look
from gui.widgets.system_keys import key_sequence


class Menu(StrEnum):
    """Identifies a menu, whatever its title is."""

    FILE = "File"
    EDIT = "Edit"
    SAMPLES = "Samples"
    MODEL = "Model"
    RUN = "Run"
    VIEW = "View"
    LESSON = "Lesson"
    HELP = "Help"
    EXPORT = "Export"
    RECENT = "Open recent"
    THEME = "Theme"
    ROWS = "Rows"
    COLUMNS = "Columns"
    COLUMN_TYPE = "Column type"


_MENU_BAR = {
    Menu.FILE: "&File",
    Menu.EDIT: "&Edit",
    Menu.SAMPLES: "&Samples",
    Menu.MODEL: "&Model",
    Menu.RUN: "&Run",
    Menu.VIEW: "&View",
    Menu.LESSON: "&Lesson",
    Menu.HELP: "&Help",
}
Keys = str | QKeySequence.StandardKey


class Commands:
    def __init__(self, window: QMainWindow, look: Look) -> None:
        self._window, self._look = window, look
        self.menus: dict[str, QMenu] = {
            key: window.menuBar().addMenu(title) for key, title in _MENU_BAR.items()
        }
        self.actions: dict[str, QAction] = {}
        self._items: dict[str, list[tuple[int, QAction]]] = {}

    def __getitem__(self, key: str) -> QAction:
        return self.actions[key]

    def add(
        self,
        key: str,
        text: str,
        run: Callable[[], object],
        *,
        menu: str,
        group: int = 0,
        keys: tuple[Keys, ...] = (),
        icon: str | None = None,
        tip: str = "",
    ) -> QAction:
        """Add an action to `menu`. Groups are sorted by number, with separators between them."""
        action = self.actions[key] = QAction(text, self._window)
        action.setShortcuts(_sequences(keys))
        if tip:
            shortcut = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            action.setToolTip(f"{tip} ({shortcut})" if shortcut else tip)
        if icon:
            show_icon(action, icon, self._look)
        action.triggered.connect(lambda: run())
        self._insert(menu, group, action)
        return action

    def submenu(self, key: str, title: str, *, menu: str, group: int = 0) -> QMenu:
        """Add a submenu to `menu`. Later calls refer to it by `key`."""
        submenu = self.menus[key] = QMenu(title, self._window)
        self._insert(menu, group, submenu.menuAction())
        return submenu

    def _insert(self, name: str, group: int, action: QAction) -> None:
        menu, items = self.menus[name], self._items.setdefault(name, [])
        items.append((group, action))
        items.sort(key=lambda entry: entry[0])
        menu.setToolTipsVisible(True)
        for old in menu.actions():
            menu.removeAction(old)
        for index, (_, entries) in enumerate(groupby(items, key=lambda entry: entry[0])):
            if index:
                menu.addSeparator()
            menu.addActions([entry[1] for entry in entries])


def _sequences(keys: tuple[Keys, ...]) -> list[QKeySequence]:
    """The key sequences without duplicates, which Qt would treat as ambiguous and ignore."""
    found = {
        sequence.toString(): sequence
        for each in keys
        for sequence in (
            [key_sequence(each)] if isinstance(each, str) else QKeySequence.keyBindings(each)
        )
    }
    return list(found.values())
