"""The window's theme and zoom: chosen in the View menu, remembered, and following the system."""

from functools import partial

from PySide6.QtCore import QObject, QSize, Qt
from PySide6.QtGui import QActionGroup, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QWidget

from gui.app.commands import Commands, Menu
from gui.app.preferences import preferences
from gui.widgets.look import Look

THEMES = {
    "system": "Follow the &system",
    "light": "&Light",
    "dark": "&Dark",
    "contrast": "&High contrast",
}
ZOOMS = (0.8, 0.9, 1.0, 1.15, 1.3, 1.5, 1.75, 2.0)
# The room that the window needs for each unit of zoom, and the smallest screen that it is made for.
_NEEDED, _SMALLEST_SCREEN = QSize(860, 500), QSize(1024, 720)


def dress(widget: QWidget, look: Look) -> None:
    widget.setPalette(look.palette())
    widget.setStyleSheet(look.style_sheet())


class Appearance(QObject):
    def __init__(self, window: QWidget, look: Look, commands: Commands) -> None:
        super().__init__(window)
        self._window, self._look = window, look
        stored = preferences()
        theme, zoom = stored.value("theme"), stored.value("zoom")
        self._choice = theme if isinstance(theme, str) and theme in THEMES else "system"
        look.set(self._theme(), self._fitting(next((z for z in ZOOMS if str(z) == zoom), 1.0)))

        commands.submenu(Menu.THEME, "&Theme", menu=Menu.VIEW, group=5)
        group = QActionGroup(self)
        for key, text in THEMES.items():
            action = commands.add(f"theme_{key}", text, partial(self._choose, key), menu=Menu.THEME)
            action.setCheckable(True)
            action.setChecked(key == self._choice)
            group.addAction(action)
        keys = QKeySequence.StandardKey
        add = partial(commands.add, menu=Menu.VIEW, group=5)
        add("zoom_in", "Zoom &in", partial(self._zoom, 1), keys=(keys.ZoomIn, "Ctrl+="))
        add("zoom_out", "Zoom &out", partial(self._zoom, -1), keys=(keys.ZoomOut,))
        add("zoom_reset", "&Normal size", partial(self._zoom, 0), keys=("Ctrl+0",))

        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_system)
        look.changed.connect(self._apply)
        self._apply()

    def _theme(self) -> str:
        if self._choice != "system":
            return self._choice
        is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        return "dark" if is_dark else "light"

    def _follow_system(self) -> None:
        self._look.set(self._theme())

    def _choose(self, key: str) -> None:
        self._choice = key
        preferences().setValue("theme", key)
        self._follow_system()

    def _zoom(self, direction: int) -> None:
        place = min(max(ZOOMS.index(self._look.zoom) + direction, 0), len(ZOOMS) - 1)
        zoom = self._fitting(ZOOMS[place] if direction else 1.0)
        preferences().setValue("zoom", str(zoom))
        self._look.set(zoom=zoom)
        if not (self._window.isMaximized() or self._window.isFullScreen()):
            self._make_room(zoom)

    def _make_room(self, zoom: float) -> None:
        """Larger type needs a larger window, or the plots would be squeezed flat."""
        window = self._window
        room, frame = window.screen().availableGeometry(), window.frameGeometry()
        border = frame.size() - window.size()
        wanted = (_SMALLEST_SCREEN * zoom).boundedTo(room.size() - border)
        window.resize(window.size().expandedTo(wanted))
        outer = window.size() + border
        window.move(
            max(room.left(), min(frame.left(), room.right() + 1 - outer.width())),
            max(room.top(), min(frame.top(), room.bottom() + 1 - outer.height())),
        )

    def _fitting(self, zoom: float) -> float:
        """At most `zoom`, and no more than leaves the whole window on its screen."""
        room = self._window.screen().availableSize().expandedTo(_SMALLEST_SCREEN)
        most = min(zoom, room.width() / _NEEDED.width(), room.height() / _NEEDED.height())
        return max(each for each in ZOOMS if each <= most)

    def _apply(self) -> None:
        # Dialogs inherit a parent's style sheet, but take their palette from the application.
        QGuiApplication.setPalette(self._look.palette())
        dress(self._window, self._look)
