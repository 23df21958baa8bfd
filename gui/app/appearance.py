"""The window's theme and zoom: the View menu's actions, stored settings and the system theme."""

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
# The window's minimum size at zoom 1, and the smallest supported screen.
_MIN_WINDOW, _MIN_SCREEN = QSize(860, 500), QSize(1024, 720)


def apply_look(widget: QWidget, look: Look) -> None:
    widget.setPalette(look.palette())
    widget.setStyleSheet(look.style_sheet())


class Appearance(QObject):
    def __init__(self, window: QWidget, look: Look, commands: Commands) -> None:
        super().__init__(window)
        self._window, self._look = window, look
        stored = preferences()
        theme, zoom = stored.value("theme"), stored.value("zoom")
        self._choice = theme if isinstance(theme, str) and theme in THEMES else "system"
        look.set(self._theme(), self._limited_zoom(next((z for z in ZOOMS if str(z) == zoom), 1.0)))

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
        index = min(max(ZOOMS.index(self._look.zoom) + direction, 0), len(ZOOMS) - 1)
        zoom = self._limited_zoom(ZOOMS[index] if direction else 1.0)
        preferences().setValue("zoom", str(zoom))
        self._look.set(zoom=zoom)
        if not (self._window.isMaximized() or self._window.isFullScreen()):
            self._resize_for_zoom(zoom)

    def _resize_for_zoom(self, zoom: float) -> None:
        """Enlarge the window with the zoom, so that the plots keep a usable height."""
        window = self._window
        available, frame = window.screen().availableGeometry(), window.frameGeometry()
        border = frame.size() - window.size()
        wanted = (_MIN_SCREEN * zoom).boundedTo(available.size() - border)
        window.resize(window.size().expandedTo(wanted))
        outer = window.size() + border
        window.move(
            max(available.left(), min(frame.left(), available.right() + 1 - outer.width())),
            max(available.top(), min(frame.top(), available.bottom() + 1 - outer.height())),
        )

    def _limited_zoom(self, zoom: float) -> float:
        """The largest zoom up to `zoom` at which the window fits on its screen."""
        available = self._window.screen().availableSize().expandedTo(_MIN_SCREEN)
        limit = min(
            zoom, available.width() / _MIN_WINDOW.width(), available.height() / _MIN_WINDOW.height()
        )
        return max(each for each in ZOOMS if each <= limit)

    def _apply(self) -> None:
        # Dialogs inherit a parent's style sheet, but take their palette from the application.
        QGuiApplication.setPalette(self._look.palette())
        apply_look(self._window, self._look)
