"""Every part of the window has a name, and can be reached and left with the keyboard."""

import pkgutil
from importlib import import_module

import pytest
from PySide6 import QtWidgets as widgets
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

import gui
from gui.app.tabs import TABS
from gui.views.table.grid import Grid
from tests.gui.accessibility import ambiguous_mnemonics, faults_of, name_of, shown_in
from tests.gui.clock import Clock
from tests.gui.modes import MODES, enter, untidy_table


class Walk:
    def __init__(self, app, monkeypatch):
        self.app, self.faults, self.windows, self._kinds = app, {}, set(), set()
        Clock(app, monkeypatch)

    def check(self, window, place):
        self.app.settle()
        self.windows.update(type(window).__mro__)
        for fault in faults_of(window, self._kinds):
            self.faults.setdefault(fault, place)

    def sections(self, window, place, pressed=None):
        """Check the window, and again after each button that may show another part of it."""
        self.check(window, place)
        pressed = set() if pressed is None else pressed
        while switches := [w for w in _switches(window) if name_of(w) not in pressed]:
            # The last one first, since it may belong to the section that an earlier one shows.
            pressed.add(name := name_of(switches[-1]))
            if not switches[-1].isChecked():
                switches[-1].click()
                self.check(window, f"{place}, {name}")
        self.menus(window, place)

    def others(self, place):
        """Check and close the windows that have opened."""
        self.app.settle()
        for window in QApplication.topLevelWidgets():
            if window.isVisible() and window.parent():
                if not isinstance(window, widgets.QMenu):
                    self.sections(window, place)
                window.close()
        self.app.settle()

    def menus(self, window, place):
        for owner in shown_in(window):
            if isinstance(owner, widgets.QMenuBar):
                menus = [action.menu() for action in owner.actions()]
            else:
                menus = [owner.menu()] if callable(getattr(owner, "menu", None)) else []
            for menu in filter(None, menus):
                for entry in ambiguous_mnemonics(menu):
                    self.faults.setdefault(f"Shared letter: {entry}", place)

    def report(self):
        return "\n".join(f"{fault}  ({place})" for fault, place in sorted(self.faults.items()))


def _switches(window):
    buttons = (w for w in shown_in(window) if isinstance(w, widgets.QPushButton) and w.isEnabled())
    return [each for each in buttons if each.isCheckable()]


@pytest.mark.parametrize("mode", MODES)
def test_every_tab_and_section(app, tmp_path, monkeypatch, mode):
    walk, pressed = Walk(app, monkeypatch), set()
    enter(app, mode, tmp_path)
    window = app.window.findChild(widgets.QWidget, "stage") or app.window
    # A lesson has the same tabs as any other document.
    steps = len(app.session.lesson.steps) if app.session.lesson else 0
    for position in range(steps):
        app.session.go_to_step(position)
        walk.sections(window, f"step {position + 1}", pressed)
    for key in () if steps else sorted(TABS, key="fit".__eq__):
        # Fit comes last, since a guess hides the answer in the other tabs.
        app.context.commands[f"tab_{key}"].trigger()
        walk.sections(window, key, pressed)
    assert not walk.faults, walk.report()


def _descendants(kind):
    return {each for child in kind.__subclasses__() for each in (child, *_descendants(child))}


def test_every_dialog_and_popup(app, tmp_path, monkeypatch):
    walk, commands = Walk(app, monkeypatch), app.context.commands.actions
    for name in ("getOpenFileName", "getSaveFileName"):
        monkeypatch.setattr(QFileDialog, name, lambda *_: ("", ""))
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path))
    monkeypatch.setattr(widgets.QMessageBox, "exec", lambda box: (box.show(), walk.others("box")))

    def run(*keys):
        for key in keys:
            commands[key].trigger()
            walk.others(key)

    untidy_table(30).to_csv(tmp_path / "untidy.csv", index=False)
    app.context.files.open_path(tmp_path / "untidy.csv")
    app.settle()
    run("table.reading")
    enter(app, "descent", tmp_path)
    app.window.findChild(Grid).go_to(0, 2)
    run(*(key for key, action in commands.items() if action.text().endswith("…")))
    run("guide", "keys", "glossary", "about")
    for name in ("Enlarge loss curve", "Enlarge loss landscape"):
        app.click(name)
        walk.others(name)
    enter(app, "exact", tmp_path)
    QTest.keyClick(app.find("Equation"), Qt.Key_Return)
    walk.others("equation")
    menu = app.find("Axes").menu()
    menu.aboutToShow.emit()
    for action in [each for each in menu.actions() if each.text().endswith("…")]:
        action.trigger()
        walk.others("axes")
    for mode, key in (("lesson", "hand_in"), ("writing", "mark")):
        enter(app, mode, tmp_path)
        run(key)
    assert not walk.faults, walk.report()

    for module in pkgutil.walk_packages(gui.__path__, "gui."):
        import_module(module.name)
    dialogs = _descendants(widgets.QDialog) - _descendants(widgets.QProgressDialog)
    assert not {each for each in dialogs if each.__module__.startswith("gui.")} - walk.windows
