"""Somebody who works the real window at random. A seed gives the same run every time.

Commands come from the registry and controls from the screen, so new features join by themselves.
"""

import random
import re
import sys
import traceback
from collections import Counter
from functools import partial

from PySide6 import QtWidgets as widgets
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QDesktopServices, QMouseEvent, QPainter, QShortcut, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog
from shiboken6 import isValid

from core.errors import SpringlineError
from gui.app.worker import Worker
from gui.features.files.questions import commit_editor
from gui.views.table.grid import Grid
from tests.gui import invariants
from tests.gui.accessibility import is_picture, name_of, shortcuts_of, shown_in, unnamed
from tests.gui.clock import Clock
from tests.gui.invariants import UNDONE, WORK, check_same, content
from tests.gui.modes import enter, untidy_table

ENTRIES = (
    *("0", "1", "2", "3", "-1", "0.5", "0,25", "7", "12", "250", "1e-9", "1e12", "1e300", "1e999"),
    *("", " ", "?", "red", "x", "y", "<b>R&D</b>", "2024-02-29", "1 2", "0 0 0"),
    *("ln(x)", "x / (z - z)", "x * z", "x > 5", "lag(y)", "x - mean(x)"),
)
PASTES = (
    "1\t2\n3\t5\n4\t4\n",
    "x\ty\n1\t2\n2\t3\n4\t9\n",
    "1,5;2,5;blue\n2;;red\n",
    "7",
    "",
    "größe\t价格\n1\t1\n1\t1\n",
    "2024-01-05\n2024-03-01\n",
)
KEYS = (
    *(Qt.Key_Up, Qt.Key_Down, Qt.Key_Left, Qt.Key_Right, Qt.Key_Return, Qt.Key_Space, Qt.Key_Tab),
    *(Qt.Key_Delete, Qt.Key_X, Qt.Key_Home, Qt.Key_End, Qt.Key_PageDown, Qt.Key_Plus),
)
CONTROLS = (
    *(widgets.QAbstractButton, widgets.QComboBox, widgets.QLineEdit, widgets.QSlider),
    *(widgets.QAbstractItemView, widgets.QTextEdit, widgets.QPlainTextEdit, widgets.QTabBar),
)
# Commands that end the session or reach outside the window.
LEFT_ALONE = ("quit", "launcher.")
# These would leave too little time with any one document.
OPENING = ("lesson.", "sample.", "caption.", "new")
LOOKING = ("tab_", "theme_", "zoom_", "present", "descent_panels", "copy_picture", "table.copy")
FAVOURITES = ("undo", "undo", "redo", "run", "step", "finish", "save", "next_step")
# In milliseconds: the pause after an action, and how long a job takes when answers come late.
PAUSES, DELAYS = (0, 0, 20, 20, 100, 400), (0, 10, 150, 500)


def write_files(folder, rows):
    """An untidy table, a plain one, one that raises a question, and files that cannot be read."""
    table = untidy_table(rows)
    table.to_csv(folder / "untidy.csv", index=False)
    table[["x", "y"]].to_csv(folder / "plain.csv", index=False)
    (folder / "doubtful.csv").write_text(
        "day;y\n01/02/2024;1,200\n03/02/2024;2,500\n02/04/2024;3,100"
    )
    (folder / "binary.csv").write_bytes(random.Random(0).randbytes(500))
    names = ("untidy", "untidy", "plain", "doubtful", "binary", "missing")
    return [folder / f"{name}.csv" for name in names]


class RandomUser:
    def __init__(self, app, seed, folder, monkeypatch, mode, rows=30, late=False):
        """With `late`, small tables take the way of large ones, so that answers come late."""
        self.app, self.session, self.window = app, app.session, app.window
        self._commands = app.context.commands.actions
        self.random, self.folder = random.Random(seed), folder
        self._habits = self.random.choices([0.4, 1, 2.5], k=7)
        self.files = write_files(folder, rows)
        self.log, self.faults, self.painted, self.uses = [], [], set(), Counter()
        self.clock = Clock(app, monkeypatch, lambda: self.random.choice(DELAYS) * late)
        draw, submit = QPainter.drawText, Worker.submit

        def draw_and_note(painter, *args):
            self.painted.update(each for each in args if isinstance(each, str))
            return draw(painter, *args)

        for owner, name, replacement in (
            (sys, "excepthook", self._note_fault),
            (QFileDialog, "getOpenFileName", lambda *_: (str(self.random.choice(self.files)), "")),
            (QFileDialog, "getExistingDirectory", lambda *_: str(folder)),
            (QFileDialog, "getSaveFileName", self._name_file),
            (QDesktopServices, "openUrl", lambda _: True),
            (widgets.QMessageBox, "exec", lambda box: self._answer(box)),
            (QPainter, "drawText", draw_and_note),
        ):
            monkeypatch.setattr(owner, name, replacement)
        if late:
            monkeypatch.setattr(
                Worker, "submit", lambda *a, **k: submit(*a, **k | {"quick": False})
            )
        # The document before each step of the undo stack.
        self._before = {}
        for name in ("edit", "rearrange_steps"):
            noting = partial(self._note_edit, getattr(self.session, name))
            monkeypatch.setattr(self.session, name, noting)
        QApplication.clipboard().clear()
        enter(app, mode, folder, rows)

    def work(self, actions, act=None):
        """Act, and check the invariants as often as their cost allows."""
        try:
            for action in range(1, actions + 1):
                (act or self.act)()
                self.clock.advance(self.random.choice(PAUSES))
                invariants.check_texts(self._windows(), self.painted, self.session.table)
                self.painted.clear()
                if action % 8 == 0:
                    self._come_to_rest()
                    for window in self._windows():
                        assert not unnamed(window)
                if action % 24 == 0:
                    self._check_looking()
                    invariants.check_reopening(self.app, self.folder / "reopened")
                assert not self.faults
            self._check_undoing()
            assert not self.faults
        except BaseException:
            print("\n".join(self.log + self.faults[:1]))
            raise

    def _come_to_rest(self):
        self.app.settle()
        self._answer_questions()
        invariants.check_fit(self.app)

    def _close_others(self):
        while others := self._windows()[1:]:
            others[-1].close()
            self.app.settle()
        commit_editor(self.window)
        self._come_to_rest()

    def _check_looking(self):
        if QApplication.activeModalWidget() or QApplication.activePopupWidget():
            return
        self.log.append("look around")
        self.window.setFocus()
        self._come_to_rest()
        session = self.session
        before = content(session.document, WORK), session.undo_stack.index(), session.is_modified
        for prefix in (LOOKING, "tab_"):
            self.command(prefix)
            self.app.settle()
        check_same(content(session.document, WORK), before[0])
        assert (session.undo_stack.index(), session.is_modified) == before[1:]

    def _note_edit(self, edit, *args, **options):
        index, before = self.session.undo_stack.index(), self.session.document
        edit(*args, **options)
        if self.session.undo_stack.index() > index:
            self._before[index] = before

    def _check_undoing(self):
        """Undo everything, and redo it."""
        self._close_others()
        stack, last = self.session.undo_stack, self.session.document
        top = stack.index()
        self.log.append("undo everything")
        for index in reversed(range(top)):
            stack.undo()
            check_same(content(self.session.document, UNDONE), content(self._before[index], UNDONE))
        self._come_to_rest()
        stack.setIndex(top)
        check_same(content(self.session.document, UNDONE), content(last, UNDONE))
        self._come_to_rest()

    def _note_fault(self, kind, error, trace):
        # The window shows a refusal as a plain message.
        if not isinstance(error, SpringlineError):
            self.faults.append("".join(traceback.format_exception(error)))

    def _name_file(self, parent, title, start, filters):
        suffix = self.random.choice(re.findall(r"[*]([.][a-z]+)", filters))
        path = self.folder / f"saved{len(self.log)}{suffix}"
        self.log.append(f"write {path.name}")
        self.files += [path] * (suffix in (".csv", ".xlsx", ".springline"))
        return str(path), ""

    def _answer(self, box):
        self.painted.add(box.text())
        button = self.random.choice(box.buttons())
        self.log.append(f"answer {button.text()}")
        button.click()

    def _answer_questions(self):
        for box in self.window.findChildren(widgets.QMessageBox):
            if box.isVisible():
                self._answer(box)

    def _pick(self, things, name, weight=lambda _: 1):
        """Whatever has been used least is the likeliest."""
        weights = [weight(each) / (1 + self.uses[name(each)]) ** 2 for each in things]
        chosen = self.random.choices(things, weights)[0]
        self.uses[name(chosen)] += 1
        self.log.append(name(chosen))
        return chosen

    def act(self):
        """One action. Background work may still be under way afterwards."""
        self._answer_questions()
        acts = {self.use_control: 9, self.use_picture: 3, self.command: 6, self.use_table: 4}
        acts |= {self.use_model_bar: 4, self.press_key: 2, lambda: self.command("tab_"): 2}
        # Each user has habits, so that rare chains of one kind of action occur too.
        acts = {act: acts[act] * habit for act, habit in zip(acts, self._habits, strict=True)}
        acts |= {self.close_window: 1, self.recover: 12 * bool(self.session.snapshot.error)}
        if not self.window.centralWidget().isVisible():
            acts |= {self.use_table: 0, self.use_model_bar: 0, self.press_shortcut: 15}
        if dialog := QApplication.activePopupWidget() or QApplication.activeModalWidget():
            acts = {self.use_control: 6, self.press_key: 1, self.confirm: 1.5, dialog.close: 0.5}
        self.random.choices(list(acts), acts.values())[0]()
        if isinstance(menu := QApplication.activePopupWidget(), widgets.QMenu):
            self._choose_from(menu)

    def command(self, prefix=""):
        actions = self._commands
        if not prefix and self.random.random() < 0.25:
            prefix = FAVOURITES
        keys = [key for key in actions if key.startswith(prefix) and not key.startswith(LEFT_ALONE)]
        if keys := [key for key in keys if actions[key].isEnabled() and actions[key].isVisible()]:
            key = self._pick(keys, str, lambda key: 0.1 if key.startswith(OPENING) else 1)
            actions[key].trigger()

    def next_command(self):
        """Finish what is open, or else run a command that has not been run yet."""
        self._answer_questions()
        if QApplication.activePopupWidget() or QApplication.activeModalWidget():
            self.act()
        elif self._windows()[1:]:
            self.close_window()
        elif self.session.snapshot.error and self.session.undo_stack.canUndo():
            self.recover()
        else:
            self._select_cells()
            keys = [key for key in self.commands_left() if self._commands[key].isEnabled()]
            if keys:
                self._commands[self._pick(keys, str)].trigger()
            if isinstance(menu := QApplication.activePopupWidget(), widgets.QMenu):
                self._choose_from(menu)

    def commands_left(self):
        keys = (key for key in self._commands if not key.startswith(LEFT_ALONE + OPENING))
        return [key for key in keys if not self.uses[key]]

    def _choose_from(self, menu):
        offered = [each for each in menu.actions() if each.isEnabled() and each.text()]
        menu.close()
        if offered:
            action = self._pick(offered, lambda each: f"entry {each.text()}")
            if (submenu := action.menu()) and self.random.random() < 0.7:
                submenu.aboutToShow.emit()
                self._choose_from(submenu)
            else:
                action.trigger()

    def recover(self):
        self.command("undo" if self.session.undo_stack.canUndo() else "open")

    def confirm(self):
        buttons = self._visible(widgets.QPushButton, self._front())
        if default := next((each for each in buttons if each.isDefault()), None):
            self.log.append(f"confirm {default.text()}")
            default.click()

    def close_window(self):
        if others := self._windows()[1:]:
            self.log.append("close the other window")
            self.random.choice(others).close()

    def press_key(self, widget=None):
        widget = widget or self._front().focusWidget() or self._front()
        key, shift = self.random.choice(KEYS), self.random.choice([Qt.NoModifier, Qt.ShiftModifier])
        self.log.append(f"{key.name} {shift.name} in {widget.accessibleName()}")
        QTest.keyClick(widget, key, shift)

    def press_shortcut(self):
        """One of the stage's keys."""
        stage = self._front()
        actions = [each for each in stage.actions() if each.isEnabled() and each.shortcuts()]
        if keys := sorted([*stage.findChildren(QShortcut), *actions], key=shortcuts_of):
            key = self._pick(keys, lambda each: f"key {shortcuts_of(each)[:1]}")
            key.activated.emit() if isinstance(key, QShortcut) else key.trigger()

    def _select_cells(self):
        """Go to a cell, and now and then select more. Returns whether there is just one."""
        grid, pick = self.window.findChild(Grid), self.random
        height, width = grid.model().rowCount(), grid.model().columnCount()
        if not (height and width and grid.isVisible()):
            return False
        row = pick.choice([pick.randrange(height), height - 1, 0])
        position = pick.randrange(width)
        grid.go_to(row, position)
        self.log.append(f"cell {row}, {position}")
        if is_range := pick.random() < 0.3:
            rows = range(row, min(height, row + pick.choice([2, 5, height])))
            grid.select_range(rows, range(position, pick.randint(position + 1, width)))
        QApplication.clipboard().setText(pick.choice(PASTES))
        return not is_range

    def use_table(self):
        grid = self.window.findChild(Grid)
        if self._select_cells() and self.random.random() < 0.5:
            grid.edit(grid.currentIndex())
            for field in self._visible(widgets.QLineEdit, grid):
                self._type(field)
        elif grid.isVisible():
            self.command("table.")

    def use_model_bar(self):
        self.use_control(self.window.model_bar)

    def use_control(self, scope=None):
        pick, scope = self.random, scope or self._front()
        if scope is self.window and pick.random() < 0.6:
            scope = self.window.tabs
        # The toolbar repeats commands.
        controls = self._visible(CONTROLS, scope)
        if not (controls := [c for c in controls if not isinstance(c.parent(), widgets.QToolBar)]):
            return
        control = self._pick(controls, lambda each: f"{type(each).__name__} {name_of(each)}")
        if isinstance(control, widgets.QAbstractButton):
            if menu := getattr(control, "menu", lambda: None)():
                menu.aboutToShow.emit()
                self._choose_from(menu)
            else:
                control.click()
        elif isinstance(control, widgets.QComboBox):
            flags = [control.model().index(i, 0).flags() for i in range(control.count())]
            if entries := [i for i, each in enumerate(flags) if each & Qt.ItemIsEnabled]:
                control.setCurrentIndex(index := pick.choice(entries))
                self.log[-1] += f" {control.currentText()}"
                control.activated.emit(index)
        elif isinstance(control, widgets.QLineEdit | widgets.QTextEdit | widgets.QPlainTextEdit):
            self._type(control)
        elif isinstance(control, widgets.QSlider | widgets.QTabBar):
            self._drag(control, self._somewhere(control))
        else:
            spot = self._somewhere(control.viewport())
            QTest.mouseClick(control.viewport(), Qt.LeftButton, pos=spot)
            QTest.keyClick(control, Qt.Key_Space)

    def use_picture(self):
        pick = self.random
        if not (plots := list(filter(is_picture, self._visible(widgets.QWidget, self._front())))):
            return
        plot = self._pick(plots, lambda each: f"picture {each.accessibleName()}")
        viewport = plot.viewport() if isinstance(plot, widgets.QGraphicsView) else plot
        spot = self._somewhere(viewport)
        if (cloud := getattr(plot, "cloud", None)) and pick.random() < 0.7:
            spots = (self._somewhere(viewport) for _ in range(60))
            spot = next((s for s in spots if cloud.point_at(QPointF(s)) is not None), spot)
        how = pick.choice(["drag", "drag", "click", "double-click", "key", "key", "scroll"])
        self.log[-1] += f": {how} at {spot.toTuple()}"
        if how == "drag":
            self._drag(viewport, spot)
        elif how.endswith("click"):
            press = QEvent.MouseButtonPress if how == "click" else QEvent.MouseButtonDblClick
            for kind in (press, QEvent.MouseButtonRelease):
                self._mouse(viewport, kind, spot)
        elif how == "key":
            plot.setFocus()
            self.press_key(plot)
        else:
            turn = QPoint(0, pick.choice([-1200, -120, 120, 1200]))
            at, idle = QPointF(spot), (Qt.NoButton, Qt.NoModifier, Qt.NoScrollPhase, False)
            QApplication.sendEvent(viewport, QWheelEvent(at, at, QPoint(), turn, *idle))

    def _drag(self, widget, start):
        """Now and then the other hand presses a key before the button is let go."""
        self._mouse(widget, QEvent.MouseButtonPress, start)
        for _ in range(2):
            self._mouse(widget, QEvent.MouseMove, self._somewhere(widget))
            if self.random.random() < 0.15 and not QApplication.activeModalWidget():
                self.command()
            self.clock.advance(20)
            if not isValid(widget):
                return
        self._mouse(widget, QEvent.MouseButtonRelease, start)

    @staticmethod
    def _mouse(widget, kind, spot):
        button = Qt.NoButton if kind == QEvent.MouseMove else Qt.LeftButton
        held = Qt.NoButton if kind == QEvent.MouseButtonRelease else Qt.LeftButton
        event = QMouseEvent(kind, spot, widget.mapToGlobal(spot), button, held, Qt.NoModifier)
        QApplication.sendEvent(widget, event)

    def _type(self, field):
        text = self.random.choice(ENTRIES)
        self.log.append(f"type {text!r}")
        field.setFocus()
        field.selectAll()
        QTest.keyClick(field, Qt.Key_Backspace)
        QTest.keyClicks(field, text)
        if self.random.random() < 0.85:
            QTest.keyClick(field, Qt.Key_Return)

    def _somewhere(self, widget):
        return QPoint(*(self.random.randrange(max(1, side)) for side in widget.size().toTuple()))

    def _front(self):
        """The window that takes the next action."""
        blocking = QApplication.activePopupWidget() or QApplication.activeModalWidget()
        return blocking or self._windows()[-1]

    def _windows(self):
        others = (each for each in QApplication.topLevelWidgets() if each.parent())
        shown = (each for each in others if each.isVisible())
        return [
            self.window,
            *sorted(shown, key=lambda w: (w.isModal(), type(w).__name__, w.windowTitle())),
        ]

    @staticmethod
    def _visible(kind, scope):
        return [each for each in shown_in(scope) if isinstance(each, kind) and each.isEnabled()]
