import sys
import threading
from functools import partial
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtWidgets import QAbstractButton, QApplication, QWidget

from core.data.frames import table_from_frame
from core.project.choices import Choices
from core.project.document import Document
from core.project.sources.samples import SAMPLES
from gui.app.window import MainWindow
from gui.widgets.menus import close_menus


class Driver:
    """A shown window, and the few things that most tests do to it."""

    def __init__(self, qtbot):
        self.qtbot = qtbot
        self.window = MainWindow()
        self.context, self.session = self.window.context, self.window.session
        self.player = self.context.player
        self.session.open(SAMPLES[0].open())
        self.window.resize(1280, 720)
        self.window.show()
        qtbot.waitExposed(self.window)
        self.window.activateWindow()
        self.settle()

    def settle(self):
        """Wait until no background work is left."""
        QApplication.processEvents()
        self.qtbot.waitUntil(lambda: not self.session.worker.is_busy())

    def open(self, data, **choices):
        """Show a Document, or a DataFrame or dict of columns, with the options of `core.fit`."""
        if not isinstance(data, Document):
            data = Document(table_from_frame(pd.DataFrame(data)))
        self.session.open(Choices(**choices).applied_to(data))
        self.settle()

    def find(self, name, kind=QWidget, within=None):
        """The visible control with this accessible name or button text, as a user would find it."""
        for widget in (within or self.window).findChildren(kind):
            text = widget.text() if isinstance(widget, QAbstractButton) else None
            if widget.isVisible() and name in (widget.accessibleName(), text):
                return widget
        raise LookupError(f"no visible control named {name!r}")

    def click(self, name, within=None):
        button = self.find(name, QAbstractButton, within)
        self.qtbot.mouseClick(button, Qt.LeftButton, pos=QPoint(8, button.height() // 2))
        self.settle()

    def enter(self, name, text):
        """Type over the text of a field, and press Enter."""
        field = self.find(name)
        field.setFocus()
        field.selectAll()
        self.qtbot.keyClicks(field, text)
        self.qtbot.keyClick(field, Qt.Key_Return)
        self.settle()
        return field

    def choose(self, name, text, within=None):
        """Pick an entry of a drop-down."""
        box = self.find(name, within=within)
        if isinstance(box, QAbstractButton):
            self.pick(name, text)
            return
        index = box.findText(text)
        assert index >= 0, f"{name!r} does not offer {text!r}"
        box.setCurrentIndex(index)
        box.activated.emit(index)
        self.settle()

    def open_menu(self, name, *submenus):
        """Click a button of the model bar, and point at these entries in turn."""
        button = self.find(name, QAbstractButton)
        self.qtbot.mouseClick(button, Qt.LeftButton)
        menu = button.menu()
        self.qtbot.waitUntil(menu.isVisible)
        for text in submenus:
            action = self.entry(menu, text)
            menu.setActiveAction(action)
            menu = action.menu()
            self.qtbot.waitUntil(menu.isVisible)
        return menu

    def pick(self, name, *path):
        """Two clicks: one on a button of the model bar, and one on an entry of its menus."""
        menu = self.open_menu(name, *path[:-1])
        self.click_entry(menu, path[-1])
        close_menus()
        self.settle()

    def click_entry(self, menu, text):
        action = self.entry(menu, text)
        assert action.isEnabled(), text
        menu.setActiveAction(action)
        self.qtbot.mouseClick(menu, Qt.LeftButton, pos=menu.actionGeometry(action).center())

    @staticmethod
    def entry(menu, text):
        entries = {action.text().replace("&&", "&"): action for action in menu.actions()}
        assert text in entries, list(entries)
        return entries[text]

    @property
    def coefficients(self):
        return np.array(self.session.snapshot.result.coefficients)

    def close(self):
        self.session.undo_stack.setClean()
        self.session.path = None
        # Answers kept from other lessons would be asked about.
        with patch("gui.features.files.saving.Saver.offer_to_save", return_value=True):
            assert self.window.close()
        self.session.worker.close()
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.DeferredDelete)


@pytest.fixture(autouse=True)
def own_settings(qapp, tmp_path, monkeypatch):
    """Tests neither read nor change the user's settings and autosaves."""
    for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "home" / name.lower()))
    monkeypatch.setenv("SPRINGLINE_HOME", str(tmp_path / "home"))
    if qapp.style().name() != "fusion":
        qapp.setStyle("Fusion")


@pytest.fixture
def qtbot(qtbot, monkeypatch):
    """The usual limit of 5 seconds can run out on a busy machine."""
    for name in ("waitUntil", "waitSignal", "waitExposed"):
        monkeypatch.setattr(qtbot, name, partial(getattr(qtbot, name), timeout=120_000))
    return qtbot


@pytest.fixture
def app(qtbot):
    driver = Driver(qtbot)
    yield driver
    driver.close()
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("springline")]


@pytest.fixture(scope="session", autouse=True)
def ordinary_font(qapp):
    """With no display, Qt on Windows takes the first font that it finds, however odd its shape."""
    if sys.platform == "win32":
        font = qapp.font()
        font.setFamilies(["Segoe UI", "DejaVu Sans"])
        qapp.setFont(font)
