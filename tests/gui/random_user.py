"""Somebody who works the real window at random, and what must be true whatever they do."""

import random
import re
import sys
import traceback

import numpy as np
import pandas as pd
from PySide6 import QtWidgets as widgets
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QMouseEvent, QPainter, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog
from shiboken6 import isValid

from core.data.table import Kind
from core.errors import SpringlineError
from core.model.estimate import Status
from core.present.round_off import without_rounding
from core.project.analysis import Analysis
from core.project.lessons.model import Control
from core.wording import number
from gui.features.help.window import HelpWindow
from gui.views.table.grid import Grid
from gui.widgets.menus import LiveMenu

ENTRIES = (
    *("0", "1", "2", "3", "-1", "0.5", "0,25", "7", "12", "250", "1e-9", "1e12", "1e300", "1e999"),
    *("", " ", "?", "red", "x", "y", "<b>R&D</b>", "2024-02-29", "1 2", "0 0 0"),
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
KEYS = (Qt.Key_Up, Qt.Key_Down, Qt.Key_Left, Qt.Key_Right, Qt.Key_Return, Qt.Key_Delete, Qt.Key_X)
# Commands that end the session, reach outside the window or take long.
LEFT_ALONE = ("quit", "launcher.", "export_animation", "export_report")
FAVOURITES = ("undo", "undo", "undo", "redo", "run", "step", "finish", "model", "open", "save")
NOT_A_NUMBER = re.compile(r"(?<![^\W\d])(nan|inf)(?![^\W\d])", re.IGNORECASE)


def write_files(folder, rows):
    """An untidy table, a plain one, and files that cannot be read."""
    rng = np.random.default_rng(0)
    x, z = rng.normal(5, 2, (2, rows)).round(2)
    y = (1 + 2 * x - z + rng.normal(size=rows)).round(2)
    untidy = {
        "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(rows) % 900, "D"),
        "colour": rng.choice(["red", "green", "blue"], rows),
        "x": x,
        "passed": np.where(x + rng.normal(size=rows) > 5, "yes", "no"),
        "large": (x > 5) * 1,
        "Длина <b>" + "очень " * 12: np.where(rng.random(rows) < 0.1, np.nan, z),
        "y": y,
    }
    pd.DataFrame(untidy).to_csv(folder / "untidy.csv", index=False)
    pd.DataFrame({"x": x, "y": y}).to_csv(folder / "plain.csv", index=False)
    (folder / "binary.csv").write_bytes(rng.bytes(500))
    names = ("untidy.csv", "untidy.csv", "plain.csv", "binary.csv", "missing.csv")
    return [folder / name for name in names]


def shown_in(parent):
    """The visible widgets of one window."""
    for child in parent.findChildren(widgets.QWidget, options=Qt.FindDirectChildrenOnly):
        if child.isVisible() and not child.isWindow():
            yield child
            yield from shown_in(child)


def texts_in(parent):
    for widget in shown_in(parent):
        yield widget.accessibleDescription()
        if isinstance(widget, widgets.QLabel | widgets.QAbstractButton):
            yield widget.text()
        elif isinstance(widget, widgets.QTextEdit):
            yield widget.toPlainText()
        elif isinstance(widget, widgets.QTableView) and not isinstance(widget, Grid):
            model = widget.model()
            cells = np.ndindex(min(model.rowCount(), 20), min(model.columnCount(), 10))
            yield from (str(model.index(*cell).data()) for cell in cells)


class RandomUser:
    def __init__(self, app, seed, folder, monkeypatch, rows=30):
        self.app, self.session, self.window = app, app.session, app.window
        self.random, self.folder = random.Random(seed), folder
        self._habits = self.random.choices([0.4, 1, 2.5], k=5)
        self.files = write_files(folder, rows)
        self.log, self.faults, self.painted = [], [], set()
        monkeypatch.setattr(sys, "excepthook", self._note_fault)
        monkeypatch.setattr(QFileDialog, "getOpenFileName", self._pick_file)
        monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: "")
        monkeypatch.setattr(QFileDialog, "getSaveFileName", self._name_file)
        draw = QPainter.drawText

        def draw_and_note(painter, *args):
            self.painted.update(each for each in args if isinstance(each, str))
            return draw(painter, *args)

        monkeypatch.setattr(QPainter, "drawText", draw_and_note)
        self._answers = random.Random(seed)
        self._timer = QTimer(self.window, interval=30, timeout=self._answer_question)
        self._timer.start()

    def _note_fault(self, kind, error, trace):
        # The window shows a refusal as a plain message.
        if not isinstance(error, SpringlineError):
            self.faults.append("".join(traceback.format_exception(error)))

    def _pick_file(self, *_):
        return str(self.random.choice(self.files)), ""

    def _name_file(self, parent, title, start, filters):
        path = self.folder / f"saved{len(self.log)}{re.search(r'[*]([.][a-z]+)', filters)[1]}"
        self.files += [path] * (path.suffix in (".csv", ".springline"))
        return str(path), ""

    def _answer_question(self):
        for box in self.window.findChildren(widgets.QMessageBox):
            if box.isVisible():
                self.painted.add(box.text())
                self._answers.choice(box.buttons()).click()

    def act(self, preferred=None):
        """One action. Background work may still be under way afterwards."""
        self._answer_question()
        acts = {self.use_control: 8, self.use_plot: 3, self.command: 6, self.use_table: 5}
        acts[self.use_model_bar] = 6
        # Each user has habits, so that rare chains of one kind of action occur too.
        acts = {act: acts[act] * habit for act, habit in zip(acts, self._habits, strict=True)}
        acts |= {self.close_window: 1, self.recover: 6 * bool(self.session.snapshot.error)}
        if preferred:
            acts = {preferred: 1}
        if dialog := QApplication.activeModalWidget():
            acts = {self.use_control: 5, dialog.close: 1}
        self.random.choices(list(acts), acts.values())[0]()
        if popup := QApplication.activePopupWidget():
            self._trigger(popup.actions(), popup.close)
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.DeferredDelete)

    def command(self, prefix=""):
        actions = self.app.context.commands.actions
        keys = [key for key in actions if key.startswith(prefix) and not key.startswith(LEFT_ALONE)]
        if not prefix:
            tabs = [key for key in keys if key.startswith("tab_")]
            keys = self.random.choice([keys, tabs, FAVOURITES])
        self._trigger([actions[key] for key in keys])

    def _trigger(self, actions, before=lambda: None):
        barred = self.app.context.commands.actions.items()
        barred = [action for key, action in barred if key.startswith(LEFT_ALONE)]
        offered = [each for each in actions if each.isEnabled() and each not in barred]
        before()
        if offered:
            action = self.random.choice(offered)
            self.log.append(f"command {action.text()}")
            if isinstance(menu := action.menu(), LiveMenu) and self.random.random() < 0.7:
                menu.aboutToShow.emit()
                self._trigger(menu.actions())
            else:
                action.trigger()

    def recover(self):
        self.command("undo" if self.session.undo_stack.canUndo() else "open")

    def close_window(self):
        if others := [each for each in self._windows() if each is not self.window]:
            self.log.append("close the other window")
            self.random.choice(others).close()

    def use_table(self):
        grid, pick = self.window.findChild(Grid), self.random
        height, width = grid.model().rowCount(), grid.model().columnCount()
        if height and width:
            row = pick.choice([pick.randrange(height), height - 1, 0])
            position = pick.randrange(width)
            grid.go_to(row, position)
            self.log.append(f"cell {row}, {position}")
            if pick.random() < 0.3:
                rows = range(row, min(height, row + pick.choice([2, 5, height])))
                grid.select_range(rows, range(position, pick.randint(position + 1, width)))
            elif pick.random() < 0.5 and grid.edit(grid.currentIndex()) is not False:
                for field in self._visible(widgets.QLineEdit, grid):
                    self._type(field)
                return
        QApplication.clipboard().setText(pick.choice(PASTES))
        self.command("table.")

    def use_model_bar(self):
        self.use_control(self.window.model_bar)

    def use_control(self, scope=None):
        kinds = (
            *(widgets.QPushButton, widgets.QCheckBox, widgets.QRadioButton, widgets.QComboBox),
            *(widgets.QLineEdit, widgets.QSlider, widgets.QAbstractItemView),
        )
        pick = self.random
        scope = QApplication.activeModalWidget() or scope
        scope = scope or pick.choice([*self._windows(), self.window.tabs])
        if not (controls := self._visible(kinds, scope)):
            return
        control = pick.choice(controls)
        self.log.append(f"{type(control).__name__} {control.accessibleName()}")
        if isinstance(control, widgets.QAbstractButton):
            self.log[-1] += f" {control.text()}"
            if getattr(control, "menu", lambda: None)():
                control.menu().aboutToShow.emit()
                self._trigger(control.menu().actions())
            else:
                control.click()
        elif isinstance(control, widgets.QComboBox):
            if control.count():
                control.setCurrentIndex(index := pick.randrange(control.count()))
                self.log[-1] += f" {control.currentText()}"
                control.activated.emit(index)
        elif isinstance(control, widgets.QLineEdit):
            self._type(control)
        elif isinstance(control, widgets.QSlider):
            self._drag(control, self._somewhere(control))
        else:
            spot = self._somewhere(control.viewport())
            QTest.mouseClick(control.viewport(), Qt.LeftButton, pos=spot)
            QTest.keyClick(control, Qt.Key_Space)

    def use_plot(self):
        pick = self.random
        if not (plots := self._visible(widgets.QGraphicsView, pick.choice(self._windows()))):
            return
        plot = pick.choice(plots)
        viewport, spot = plot.viewport(), self._somewhere(plot.viewport())
        if (cloud := getattr(plot, "cloud", None)) and pick.random() < 0.7:
            spots = (self._somewhere(viewport) for _ in range(60))
            spot = next((s for s in spots if cloud.point_at(QPointF(s)) is not None), spot)
        how = pick.choice(["drag", "drag", "double-click", "key", "scroll"])
        self.log.append(f"{how} in {plot.accessibleName()} at {spot.toTuple()}")
        if how == "drag":
            self._drag(viewport, spot)
        elif how == "double-click":
            for kind in (QEvent.MouseButtonDblClick, QEvent.MouseButtonRelease):
                self._mouse(viewport, kind, spot)
        elif how == "key":
            QTest.keyClick(plot, pick.choice(KEYS), pick.choice([Qt.NoModifier, Qt.ShiftModifier]))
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
            QApplication.processEvents()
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

    def _windows(self):
        others = (each for each in QApplication.topLevelWidgets() if each.parent())
        shown = (each for each in others if each.isVisible())
        return [self.window, *sorted(shown, key=lambda each: type(each).__name__)]

    @staticmethod
    def _visible(kind, scope):
        return [each for each in shown_in(scope) if isinstance(each, kind) and each.isEnabled()]

    def check_texts(self):
        texts = set(self.painted)
        self.painted.clear()
        # The manual may speak of NaN.
        for window in self._windows():
            texts.update(() if isinstance(window, HelpWindow) else texts_in(window))
        wrong = [text for text in texts if NOT_A_NUMBER.search(text)]
        assert not wrong, wrong

    def check_fit(self):
        """Once the work is done, the fit on show is the one that a fresh start gives."""
        session = self.session
        self.app.player.pause()
        self.app.settle()
        if session.is_stale:
            # The user cancelled it, and is told so.
            self.window.status_line.refresh()
            assert self.window.status_line.fix.text() == "Fit again"
            self.window.status_line.fix.click()
            self.app.settle()
        shown, fresh = session.snapshot, Analysis().snapshot(session.document)
        assert not session.is_stale
        assert self.window.findChild(Grid).cells.table is session.table
        assert str(shown.error) == str(fresh.error)
        bar, spec = self.window.model_bar, session.document.spec
        assert bar.isVisibleTo(self.window.workspace) == session.shows(Control.MODEL)
        if bar.isVisible():
            assert (spec.target or "which column?") in bar.target.shown_text
            assert bar.solver.currentData() == session.document.settings.solver
            has_parameters = bool(spec.ridge or spec.lasso or spec.loss == "huber")
            assert bar.parameters.isVisible() == has_parameters
        if (result := shown.result) is None:
            return
        assert (result.terms, result.status) == (fresh.result.terms, fresh.result.status)
        assert (result.solver, result.steps) == (fresh.result.solver, fresh.result.steps)
        if result.status is not Status.DIVERGED:
            np.testing.assert_allclose(result.coefficients, fresh.result.coefficients, rtol=1e-6)
        if result.status is Status.EXACT and spec.loss == "squared":
            scores = self.window.fit_view.scores
            if scores.isVisible() and not session.view("answer_hidden", False):
                mse = without_rounding(fresh.result.mse, fresh.problem)
                errors = {"MSE": number(mse), "RMSE": number(mse**0.5)}
                assert all(scores.values.get(name, text) == text for name, text in errors.items())
            _compare_with_numpy(result, session.document)


def _compare_with_numpy(result, document):
    """For a plain model of numbers on which lstsq itself is accurate."""
    spec, table = document.spec, document.table
    is_shaped = any(i.degree > 1 or i.log or table[i.name].kind is Kind.TEXT for i in spec.inputs)
    if is_shaped or spec.log_target or spec.interactions or spec.weights or result.problem.penalty:
        return
    rows = np.column_stack([table[name].values for name in spec.columns])
    if spec.validation.method in ("random", "last"):
        rows = rows[result.problem.design.training.indices]
    elif table.marks is not None:
        rows = rows[table.marks == 0]
    rows = rows[~np.isnan(rows).any(axis=1)]
    x, y = np.pad(rows[:, :-1], ((0, 0), (spec.intercept, 0)), constant_values=1), rows[:, -1]
    assert result.problem.qr.rows == len(y)
    if len(y) >= x.shape[1] and np.linalg.cond(x) < 1e5:
        expected = np.linalg.lstsq(x, y)[0]
        scale = np.abs(expected).max() + np.abs(y).max()
        np.testing.assert_allclose(result.coefficients, expected, atol=1e-6 * scale)
