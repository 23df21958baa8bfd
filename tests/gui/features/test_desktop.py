import os
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from gui.app.commands import Menu

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="would change the real launcher")


def pick(app, key):
    """Click an item of the Help menu, and give the message that follows, if any."""
    commands = app.context.commands
    menu = commands.menus[Menu.HELP]
    menu.popup(app.window.pos())
    app.qtbot.mouseClick(menu, Qt.LeftButton, pos=menu.actionGeometry(commands[key]).center())
    menu.close()
    app.settle()
    for box in app.window.findChildren(QMessageBox):
        if box.isVisible():
            box.close()
            return box.text()
    return None


def test_the_menu_adds_the_entry_and_removes_it(app):
    entry = Path(os.environ["XDG_DATA_HOME"], "applications/springline.desktop")
    assert pick(app, "launcher.remove") is None
    assert "now in the applications menu" in pick(app, "launcher.add")
    assert entry.exists()
    assert "gone" in pick(app, "launcher.remove")
    assert not entry.exists()


def test_a_failure_is_explained(app):
    data = Path(os.environ["XDG_DATA_HOME"])
    data.parent.mkdir(exist_ok=True)
    data.write_text("a file in the way")
    assert "could not be added" in pick(app, "launcher.add")
