"""Fills a display with a window, and keeps that window's menus on the display."""

from PySide6.QtCore import QEvent, QObject, QRect, QSize, Qt, QTimer
from PySide6.QtGui import QGuiApplication, QScreen
from PySide6.QtWidgets import QMenu, QWidget

# X11 without a window manager never reports that full screen has ended.
_PATIENCE_MILLISECONDS = 3000


class FullScreen(QObject):
    """macOS leaves full screen with an animation, and ignores a move until that has ended."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._screen = window.screen()
        self._wait = QTimer(self, singleShot=True)
        self._wait.timeout.connect(self._enter)

    def show_on(self, screen: QScreen) -> None:
        self._screen, window = screen, self._window
        if self._wait.isActive():
            return
        if window.isVisible() and window.isFullScreen() and screen is not window.screen():
            # The widget's state changes at once. Only its QWindow hears from the system.
            window.windowHandle().installEventFilter(self)
            self._wait.start(_PATIENCE_MILLISECONDS)
            window.showNormal()
        else:
            self._fill(screen)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() is QEvent.Type.WindowStateChange and self._wait.isActive():
            states = self._window.windowHandle().windowStates()
            if not states & Qt.WindowState.WindowFullScreen:
                # Cocoa is still inside its notification.
                self._wait.start(0)
        return False

    def _enter(self) -> None:
        # Meanwhile the window may have been closed, or the display unplugged.
        if self._window.isVisible():
            is_there = self._screen in QGuiApplication.screens()
            self._fill(self._screen if is_there else self._window.screen())

    def _fill(self, screen: QScreen) -> None:
        window = self._window
        if not (window.isVisible() and window.isFullScreen()):
            window.setScreen(screen)
            window.setGeometry(screen.geometry())
            window.showFullScreen()
        window.activateWindow()
        window.setFocus()


class MenuPlacer(QObject):
    """Keeps a full-screen window's menu, and its submenus, on the display under Wayland.

    From 6.10 Qt leaves that to the compositor, and Weston lets a menu run off the edge.
    """

    def __init__(self, menu: QMenu) -> None:
        super().__init__(menu)
        if QGuiApplication.platformName().startswith("wayland"):
            menu.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() is QEvent.Type.Show and isinstance(watched, QMenu):
            for submenu in watched.findChildren(QMenu):
                submenu.installEventFilter(self)
            popup = watched.windowHandle()
            if parent := popup.transientParent():
                # Qt has already worked out a position that fits.
                corner = QRect(watched.pos() - parent.position(), QSize(1, 1))
                edge = Qt.Edge
                popup.setProperty("_q_waylandPopupAnchorRect", corner)
                popup.setProperty("_q_waylandPopupAnchor", (edge.TopEdge | edge.LeftEdge).value)
                popup.setProperty(
                    "_q_waylandPopupGravity", (edge.BottomEdge | edge.RightEdge).value
                )
        return False
