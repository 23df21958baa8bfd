import pytest
from PySide6.QtCore import QEvent, QObject, QRect, Qt
from PySide6.QtGui import QGuiApplication, QWindowStateChangeEvent
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from gui.features.presentation import display


class Projector:
    def geometry(self):
        return QRect(2000, 0, 1024, 768)


class SlowWindow(QWidget):
    """As on macOS, the end of full screen is reported only when the animation has ended."""

    def __init__(self):
        super().__init__()
        self.moves = []

    def setScreen(self, screen):
        self.moves.append(screen)

    def showNormal(self):
        self.silencer = Silencer()
        self.windowHandle().installEventFilter(self.silencer)
        super().showNormal()

    def end_animation(self):
        self.windowHandle().removeEventFilter(self.silencer)
        QApplication.sendEvent(self.windowHandle(), QWindowStateChangeEvent(Qt.WindowFullScreen))


class Silencer(QObject):
    def eventFilter(self, watched, event):
        return event.type() == QEvent.WindowStateChange


@pytest.fixture
def projector(monkeypatch):
    screens = [QGuiApplication.primaryScreen(), Projector()]
    monkeypatch.setattr(QGuiApplication, "screens", lambda: screens)
    monkeypatch.setattr(display, "_PATIENCE_MILLISECONDS", 600_000)
    return screens[1]


@pytest.fixture
def window(qtbot, projector):
    qtbot.addWidget(window := SlowWindow())
    window.full_screen = display.FullScreen(window)
    window.full_screen.show_on(window.screen())
    qtbot.waitExposed(window)
    window.moves.clear()
    return window


def test_the_move_waits_for_full_screen_to_end(qtbot, window, projector):
    for _ in range(2):
        window.full_screen.show_on(projector)
        qtbot.wait(20)
    assert not window.moves and not window.isFullScreen()
    window.end_animation()
    qtbot.waitUntil(window.isFullScreen)
    assert window.moves == [projector]


def test_it_moves_in_the_end_if_the_system_never_answers(qtbot, window, projector, monkeypatch):
    monkeypatch.setattr(display, "_PATIENCE_MILLISECONDS", 1)
    window.full_screen.show_on(projector)
    qtbot.waitUntil(window.isFullScreen)
    assert window.moves == [projector]


def test_the_same_display_needs_no_move(window):
    window.full_screen.show_on(window.screen())
    assert window.isFullScreen() and not window.moves


def test_a_window_that_was_closed_meanwhile_stays_closed(qtbot, window, projector):
    window.full_screen.show_on(projector)
    window.end_animation()
    window.close()
    qtbot.wait(20)
    assert not window.isVisible()


def test_a_display_that_was_unplugged_meanwhile_is_not_used(qtbot, window, projector):
    window.full_screen.show_on(projector)
    QGuiApplication.screens().remove(projector)
    window.end_animation()
    qtbot.waitUntil(window.isFullScreen)
    assert window.moves == [window.screen()]


def test_wayland_is_told_a_place_on_the_display_for_each_menu(qtbot, window, monkeypatch):
    monkeypatch.setattr(QGuiApplication, "platformName", lambda: "wayland")
    menu = QMenu(window)
    display.MenuPlacer(menu)
    submenu = menu.addMenu("More")
    submenu.addAction("Entry")
    menu.popup(window.geometry().bottomRight())
    menu.setActiveAction(submenu.menuAction())
    qtbot.waitUntil(submenu.isVisible)
    for each in (menu, submenu):
        popup = each.windowHandle()
        corner = popup.property("_q_waylandPopupAnchorRect").topLeft()
        place = QRect(popup.transientParent().position() + corner, each.size())
        assert window.screen().geometry().contains(place)
    menu.close()
