"""The Open recent submenu. All windows share one list."""

from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu

from gui.app.preferences import preferences
from gui.features.files.questions import remember_folder
from gui.widgets.basics import literal, tooltip

_KEY = "files/recent"
_MAX_FILES = 9


class RecentFiles(QObject):
    chosen = Signal(Path)

    def __init__(self, menu: QMenu) -> None:
        super().__init__(menu)
        self._menu = menu
        menu.setToolTipsVisible(True)
        menu.aboutToShow.connect(self._fill)
        menu.triggered.connect(self._choose)
        # macOS leaves out a submenu that is empty.
        menu.addAction("No recent files").setEnabled(False)

    def add(self, path: Path) -> None:
        name = str(path.absolute())
        preferences().setValue(_KEY, list(dict.fromkeys([name, *_names()]))[:_MAX_FILES])
        remember_folder(path)

    def _fill(self) -> None:
        menu, paths = self._menu, [Path(name) for name in _names()]
        menu.clear()
        for number, path in enumerate(paths, 1):
            is_duplicate = sum(other.name == path.name for other in paths) > 1
            text = f"{path.name} – {path.parent.name}" if is_duplicate else path.name
            action = menu.addAction(f"&{number}  {literal(' '.join(text.split()))}")
            action.setData(str(path))
            action.setToolTip(tooltip(str(path)))
        menu.addSeparator()
        menu.addAction("&Clear the list" if paths else "No recent files").setEnabled(bool(paths))

    def _choose(self, action: QAction) -> None:
        if action.data():
            self.chosen.emit(Path(action.data()))
        else:
            preferences().remove(_KEY)


def _names() -> list[str]:
    stored = preferences().value(_KEY, [], list)
    return [name for name in stored if isinstance(name, str)] if isinstance(stored, list) else []
