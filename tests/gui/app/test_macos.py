"""What macOS does differently, with its events injected."""

import re
import sys
import unicodedata
from argparse import ArgumentParser, Namespace
from itertools import chain
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QFileOpenEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication

from core.cli.fit_options import add_fit_options
from gui.app.start import show_first_document
from gui.features.files import drop_filter
from gui.features.presentation.stage import Stage
from gui.views.table.dialogs.formula_field import FormulaField
from gui.widgets import system_keys

# In Qt's names: Ctrl is Command, Meta is Control and Alt is Option.
SYSTEM_KEYS = """
    Ctrl+Space Ctrl+Alt+Space Meta+Space Meta+Alt+Space Meta+Ctrl+Space Ctrl+Tab Ctrl+Shift+Tab
    Ctrl+` Ctrl+H Ctrl+Alt+H Ctrl+M Ctrl+Alt+M Ctrl+W Ctrl+Alt+W Ctrl+Q Ctrl+Shift+Q Meta+Ctrl+Q
    Ctrl+Alt+D Meta+Ctrl+D Meta+Ctrl+F Ctrl+Alt+Esc Ctrl+, Ctrl+. Ctrl+? Ctrl+Shift+/ Ctrl+Shift+3
    Ctrl+Shift+4 Ctrl+Shift+5 Ctrl+Shift+6 Ctrl+Shift+A Ctrl+Shift+M Ctrl+Shift+L Ctrl+Shift+Y
    Ctrl+Alt+8 Ctrl+Alt+= Ctrl+Alt+- Ctrl+F5 Ctrl+Alt+F5 F11 Meta+Up Meta+Down Meta+Left Meta+Right
""".split()  # noqa: SIM905


@pytest.fixture
def mac(request, monkeypatch):
    """A window built as on a Mac. Other modules must not take this system for one."""
    for module in (system_keys, drop_filter):
        monkeypatch.setattr(module, "sys", Namespace(platform="darwin"))
    return request.getfixturevalue("app")


def test_no_command_has_a_key_of_the_system_or_of_another_command(mac):
    mac.context.commands["present"].trigger()
    stage = mac.window.findChild(Stage)
    actions = [each for each in mac.window.findChildren(QAction) if each.shortcuts()]
    used = [(key, each.text()) for each in actions for key in each.shortcuts()]
    commands = mac.context.commands.actions.values()
    keys = [key.toString() for each in commands for key in each.shortcuts()]
    assert len(set(keys)) == len(keys) > 40
    used += [(key, "stage") for key in chain(*map(QShortcut.keys, stage.findChildren(QShortcut)))]
    reserved = list(map(QKeySequence, SYSTEM_KEYS))
    taken = [(key.toString(), text) for key, text in used if key in reserved]
    assert taken == [("Ctrl+Q", "&Quit")]


def test_only_about_and_quit_move_to_the_application_menu(mac):
    # Qt moves an entry there if its text starts with one of these.
    moves = re.compile("about|config|preference|options|setting|setup|quit|exit", re.IGNORECASE)
    menus = [each.menu() for each in mac.window.menuBar().actions()]
    texts = [action.iconText() for menu in menus for action in menu.actions()]
    assert [text.split()[0] for text in texts if moves.match(text)] == ["Quit", "About"]


def test_command_t_opens_the_target_menu(mac):
    mac.qtbot.waitActive(mac.window)
    assert "T" in mac.context.commands["model"].toolTip().split("(")[-1]
    with mac.qtbot.waitSignal(mac.context.commands["model"].triggered):
        mac.window.model_bar.open_target_menu = lambda: None
        mac.qtbot.keyClick(mac.window, Qt.Key_T, Qt.ControlModifier)


def test_option_space_selects_a_column_and_control_tab_leaves_the_table(mac):
    grid = mac.window.data_panel.grid
    grid.setFocus()
    grid.go_to(1, 0)
    mac.qtbot.keyClick(grid, Qt.Key_Space, Qt.AltModifier)
    assert len(grid.selectedIndexes()) >= mac.session.table.row_count
    mac.qtbot.keyClick(grid, Qt.Key_Tab, Qt.MetaModifier)
    assert mac.window.focusWidget() is not grid


def test_option_space_lists_the_names_in_a_formula(mac):
    field = FormulaField(mac.context.look, ["Price"])
    mac.qtbot.addWidget(field)
    field.show()
    mac.qtbot.keyClick(field, Qt.Key_Space, Qt.AltModifier)
    assert field.completer.popup().isVisible() and not field.toPlainText()
    field.completer.popup().hide()


@pytest.fixture
def launch(mac, qapp, tmp_path, monkeypatch):
    """Starts as `python main.py café.csv --target x`."""

    def start():
        monkeypatch.chdir(tmp_path)
        for name in ("café.csv", "other.csv"):
            Path(name).write_text("x,y\n0,1\n1,3\n2,6\n")
        monkeypatch.setattr(sys, "argv", ["main.py", "café.csv", "--target", "x"])
        add_fit_options(parser := ArgumentParser())
        args = parser.parse_args(sys.argv[2:], Namespace(file=Path("café.csv")))
        show_first_document(mac.window, args)

    yield start
    qapp.removeEventFilter(mac.window.findChild(drop_filter.FileDropFilter))


def send_open_events(app, *names):
    for name in names:
        QApplication.sendEvent(QApplication.instance(), QFileOpenEvent(str(name)))
    app.settle()


@pytest.mark.parametrize(
    "spell", [str, lambda name: Path(name).resolve(), lambda n: unicodedata.normalize("NFD", n)]
)
def test_the_command_line_sent_again_keeps_its_options(mac, launch, spell):
    launch()
    send_open_events(mac, *map(spell, ["main.py", "café.csv", "x"]))
    assert (mac.session.source.name, mac.session.document.spec.target) == ("café.csv", "x")
    send_open_events(mac, "other.csv")
    assert mac.session.source.name == "other.csv"
    send_open_events(mac, "café.csv")
    assert (mac.session.source.name, mac.session.document.spec.target) == ("café.csv", "y")


def test_the_finder_can_open_that_file_later_if_it_was_not_sent_again(mac, launch, monkeypatch):
    monkeypatch.setattr(drop_filter, "_LAUNCH_MILLISECONDS", 0)
    launch()
    mac.settle()
    send_open_events(mac, "café.csv")
    assert mac.session.document.spec.target == "y"
