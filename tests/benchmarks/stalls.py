"""Every command, tab and common gesture on large tables: how long is the window unresponsive?

`python -m tests.benchmarks.stalls` lists each action, with its stall and the time to its answer.
"""

import os
import re
import sys
import tempfile
import time
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QMessageBox,
    QSpinBox,
)

from core.data.frames import table_from_frame
from core.data.writing import write_table
from core.model.design.spec import PENALTIES
from core.model.losses import LOSSES
from core.parallel import one_blas_thread
from core.project.choices import Choices
from gui.app.tabs import TABS
from gui.features.export.picture_dialog import PictureDialog
from gui.features.presentation.stage import Stage
from gui.views.model.editor import ModelEditor
from gui.views.validate import view as validate
from gui.views.working import view as working
from gui.widgets.menus import MenuButton
from gui.widgets.sliders import LogSlider
from tests.benchmarks.bench import Bench
from tests.benchmarks.common import shape, table

# These end the session, reach outside the window, or leave the table for a small one.
LEFT_OUT = ("quit", "launcher.", "lesson.", "sample.", "caption.", "open", "recover", "mark")
# These restyle every widget, whatever the table.
OF_THE_LOOK = ("theme_dark", "theme_system", "zoom_in", "zoom_reset")
# These need a descent that is under way.
OF_A_RUN = (
    *("run", "step", "back", "pin", "unpin", "scale", "rate_up", "rate_down", "rate_auto"),
    *("advice", "export_history", "export_animation", "finish", "reset", "race", "by_hand"),
)
# The methods of `Tour` whose work depends on the model, and those that depend on the table too.
MODEL_PARTS = ("tabs", "exports", "run", "stage")
PARTS = (*MODEL_PARTS, "controls", "menus", "table_menus", "models", "gestures", "formulas")
# Seconds of patience for work that must finish.
WHOLE = 60
# A beat is 4 ms. A dialog starts its preview after a pause.
RESTING_BEATS, DIALOG_BEATS = 5, 25
SECTIONS = {"validate": validate, "working": working}


@dataclass(frozen=True)
class Timing:
    action: str
    # The longest gap between two turns of the event loop.
    stall: float
    # Until the worker was idle again, or the work was cancelled.
    answer: float


def tables(rows):
    levels = table(5000, 1).assign(group=[f"level {row % 1000}" for row in range(5000)])
    return {
        shape(rows, 20): (table(rows, 20), PARTS),
        "1,000 columns": (table(1500, 1000), PARTS),
        "a category of 1,000 levels": (levels[["x0", "group", "y"]], MODEL_PARTS),
    }


class Tour:
    """Work that lasts longer than `patience` seconds is watched for that long, and cancelled."""

    def __init__(self, bench, folder, patience):
        self.bench, self.folder, self.patience = bench, folder, patience
        self.window, self.session, self.player = bench.window, bench.session, bench.player
        self.commands = bench.window.commands.actions
        self.grid = bench.window.data_panel.editor.grid
        self.timings = []

    def through(self, frame, parts):
        """Time every action on this table."""
        self.timings, path = [], self.folder / "table.csv"
        write_table(table_from_frame(frame.round(3)), path)
        self.session.undo_stack.setClean()
        with patch.multiple(QFileDialog, getSaveFileName=self._name_file, getOpenFileName=_no_file):
            self.do("opening the file", partial(self.window.context.files.open_path, path), WHOLE)
            choose = partial(ModelEditor(self.session).set_model, "y", *frame.columns[:-1])
            self.do("adding every input", choose, WHOLE)
            self.start = self.session.document
            for part in parts:
                getattr(self, part)()
                self.restore()
        return self.timings

    def tabs(self):
        for key, tab in TABS.items():
            self.do(f"the {tab.label} tab", partial(self.window.show_tab, key))
            for section in SECTIONS[key].SECTIONS if key in SECTIONS else ():
                show = partial(self.session.set_view, SECTIONS[key].SECTION, section)
                self.do(f"the {tab.label} tab, {section}", show)
        self.do("returning to Fit", partial(self.window.show_tab, "fit"))

    def controls(self):
        """Each button of each tab, and the last entry of each drop-down list."""
        for key in TABS:
            view = self.window.show_tab(key)
            self.do(f"the {key} tab again", lambda: None)
            # The buttons that choose a section reveal more controls.
            used = set()
            while unused := [each for each in _controls_in(view) if each not in used]:
                control = min(unused, key=_is_segment)
                used.add(control)
                self.do(f"{key}, {control.accessibleName()}", partial(_use, control))
            self.restore()

    def menus(self):
        others = (*LEFT_OUT, "tab_", "table.", "theme_", "zoom_", "export_", "copy_picture")
        for key, action in list(self.commands.items()):
            if action.isEnabled() and not (key.startswith(others) or key in OF_A_RUN):
                self.do(key, action.trigger)
                self.restore()

    def table_menus(self):
        """With columns selected or, failing that, rows. A small model keeps the refits short."""
        whole, spec = self.start, self.start.spec
        self.start = replace(whole, spec=replace(spec, inputs=spec.inputs[:20]))
        rows, columns = whole.table.row_count, len(whole.table.columns)
        selections = [(range(rows), range(width)) for width in (2, 1)]
        selections.append((range(5, rows // 2), range(columns)))
        for key in filter(lambda key: key.startswith("table."), self.commands):
            self.restore()
            if key.startswith("table.paste"):
                QApplication.clipboard().setText("1.25\t2.5\n" * (rows // 2))
            for selection in selections:
                self.grid.go_to(selection[0].start, 0)
                self.grid.select_range(*selection)
                if self.commands[key].isEnabled():
                    self.do(key, self.commands[key].trigger)
                    self.undo(key)
                    break
        self.start = whole

    def formulas(self):
        formulas = {"product": "x0 * y", "scaled": "(x0 - mean(x0)) / sd(x0)"}
        document = Choices(derive=formulas).applied_to(self.start)
        self.do("opening formulas", partial(self.session.open, document), WHOLE)
        self.do("typing beside formulas", partial(self.grid.text_committed.emit, 3, 0, "2.5"))

    def models(self):
        editor, bar = ModelEditor(self.session), self.window.model_bar
        for button in bar.findChildren(MenuButton):
            if button.isVisible():
                self.do(f"the menu {button.accessibleName()}", button.showMenu)
        for loss in LOSSES:
            self.do(f"{loss} loss", partial(editor.set_loss, loss))
            self.restore()
        for penalty in PENALTIES:
            self.do(f"the {penalty} penalty", partial(editor.set_penalty, penalty))
            for slider in filter(LogSlider.isVisible, bar.findChildren(LogSlider)):
                for _ in range(3):
                    move = partial(QTest.keyClick, slider, Qt.Key_PageDown)
                    self.do(f"moving the {penalty} λ", move)
            self.restore()
        self.do("removing an input", partial(editor.remove_inputs, "x0"))
        self.do("another target", partial(editor.set_target, "x0"))

    def gestures(self):
        rows, columns = self.start.table.row_count, len(self.start.table.columns)

        def enter(row):
            self.grid.text_committed.emit(row, 0, "1.5")

        def press(key):
            QTest.keyClick(self.window.fit_view.plot, key)

        for name, row in (("typing in a cell", 3), ("typing a new row", rows)):
            self.do(f"before {name}", partial(self.grid.go_to, row, 0))
            self.do(name, partial(enter, row))
            self.undo(name)
        self.do("scrolling to the end", partial(self.grid.go_to, rows - 1, columns - 1))
        self.do("selecting points", partial(self.session.select, np.arange(0, rows, 2)))
        for name, key in (("excluding a point", Qt.Key_X), ("deleting a point", Qt.Key_Delete)):
            self.session.select([7])
            self.do(name, partial(press, key))
            self.undo(name)
        self.do("resizing the window", partial(self.window.resize, 1300, 740))
        self.window.resize(1280, 720)
        self.do("one input", partial(ModelEditor(self.session).keep_only, "x0"))
        self.session.set_view("fit.move_points", True)
        self.do("adding a point", partial(press, Qt.Key_Return))

    def run(self):
        for key in ("solver.minibatch", *OF_A_RUN):
            if self.commands[key].isEnabled():
                self.do(key, self.commands[key].trigger)

    def exports(self):
        def finest_picture():
            self.commands["export_picture"].trigger()
            self.window.findChild(PictureDialog).findChild(QSpinBox).setValue(1200)

        self.do("a picture at 1,200 dpi", finest_picture, WHOLE)
        for key in ("copy_picture", "export_report", "export_script", "export_table"):
            self.do(key, self.commands[key].trigger, WHOLE if key == "export_report" else None)

    def looks(self):
        self.timings = []
        for key in OF_THE_LOOK:
            self.do(key, self.commands[key].trigger)
        return self.timings

    def stage(self):
        self.do("the stage", self.commands["present"].trigger, keep_open=True)
        stage = self.window.findChild(Stage)
        turn = partial(QTest.keyClick, stage, Qt.Key_J)
        for index in range(len(TABS)):
            self.do(f"the stage, tab {index + 1}", turn, keep_open=True)
        self.do("leaving the stage", stage.close)

    def undo(self, name):
        session = self.session
        if session.undo_stack.canUndo():
            self.do(f"undoing {name}", self.commands["undo"].trigger, WHOLE)
            if not session.undo_stack.canUndo():
                self.start = replace(self.start, table=session.table)

    def restore(self):
        """Return to the table and the model of the start."""
        session, start = self.session, self.start
        session.undo_stack.clear()
        session.path = None
        for key in session.document.view.keys() | start.view.keys():
            session.set_view(key, start.view.get(key))
        fields = ("table", "spec", "settings", "lesson", "guess", "comparison_runs")
        if session.is_stale or any(
            getattr(session.document, f) != getattr(start, f) for f in fields
        ):
            self.do("opening again", partial(session.open, start), WHOLE)

    def do(self, name, act, patience=None, keep_open=False):
        """Act, then confirm each dialog that opens, until the window is at rest."""
        worker, loop, confirmed = self.session.worker, QEventLoop(), set()
        beats, resting, patience = [self.clock()], [], patience or self.patience
        cancelled = beats[:]

        def beat():
            beats.append(self.clock())
            is_late = beats[-1] - beats[0] > patience
            if beats[-1] - cancelled[-1] > patience:
                cancelled.append(beats[-1])
                self.player.pause()
                for channel in list(worker._running):
                    worker.cancel(channel)
            is_busy = worker.is_busy() or self.player.is_playing
            resting[:] = [] if is_busy else [*resting, beats[-1]]
            other = None if keep_open else self._other_window()
            if len(resting) < (DIALOG_BEATS if other else RESTING_BEATS):
                return
            if other is None:
                loop.quit()
                return
            is_form = isinstance(other, QDialog) and not isinstance(other, QMessageBox)
            confirm = partial(QTest.keyClick, other, Qt.Key_Return)
            is_new = is_form and other not in confirmed and not is_late
            QTimer.singleShot(0, other, confirm if is_new else other.close)
            confirmed.add(other)
            resting.clear()

        timer = QTimer(interval=4, timerType=Qt.PreciseTimer, timeout=beat)
        QTimer.singleShot(0, act)
        timer.start()
        loop.exec()
        timer.stop()
        self.timings.append(Timing(name, np.diff(beats).max(), resting[0] - beats[0]))

    clock = staticmethod(time.perf_counter)

    def _other_window(self):
        others = (each for each in QApplication.topLevelWidgets() if each is not self.window)
        shown = next((each for each in others if each.isVisible()), None)
        return QApplication.activePopupWidget() or QApplication.activeModalWidget() or shown

    def _name_file(self, parent, title, start, filters):
        return str(self.folder / f"saved{re.search(r'[*]([.][a-z]+)', filters)[1]}"), ""


def _no_file(*_):
    return "", ""


def _controls_in(view):
    controls = (*view.findChildren(QAbstractButton), *view.findChildren(QComboBox))
    return [each for each in controls if each.isVisible() and each.isEnabled()]


def _is_segment(control):
    return isinstance(control, QAbstractButton) and control.group() is not None


def _use(control):
    if isinstance(control, QComboBox):
        QTest.keyClick(control, Qt.Key_End)
    else:
        control.click()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, one_blas_thread():
        os.environ["SPRINGLINE_HOME"] = folder
        bench = Bench()
        tour = Tour(bench, Path(folder), patience=20)
        for size, subject in tables(int(sys.argv[1]) if sys.argv[1:] else 1_000_000).items():
            for each in tour.through(*subject):
                print(f"{size}\t{each.action}\t{each.stall:.3f}\t{each.answer:.2f}")
        bench.close()
