import sys

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from gui.features.selftest.steps import STEPS
from gui.features.selftest.trial import run_steps
from main import main


@pytest.mark.parametrize("step", STEPS)
def test_each_step_passes_from_source(step, capsys):
    assert main(["selftest", step]) == 0, capsys.readouterr().out


def fault_in_a_slot(trial):
    timer = QTimer(trial.window, singleShot=True)
    timer.timeout.connect(lambda: 1 / 0)
    timer.start(0)


def unreadable_file(trial):
    trial.open(trial.folder / "absent.csv")


def blank_view(trial):
    trial.look_at(QWidget(trial.window), "The view")


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (fault_in_a_slot, "ZeroDivisionError"),
        (unreadable_file, "absent.csv"),
        (blank_view, "blank"),
    ],
)
def test_a_fault_fails_its_own_step_only(step, cause, tmp_path, capsys):
    assert not run_steps({"bad": step, "window": STEPS["window"]}, tmp_path, None)
    report = capsys.readouterr().out
    assert "FAILED  bad" in report
    assert cause in report
    assert "ok      window" in report


def test_it_says_why_the_window_cannot_be_built(monkeypatch, capsys):
    def broken():
        raise RuntimeError("the icon font is missing")

    excepthook = sys.excepthook
    monkeypatch.setattr("gui.features.selftest.trial.MainWindow", broken)
    assert main(["selftest", "window"]) == 1
    assert "RuntimeError: the icon font is missing" in capsys.readouterr().out
    assert sys.excepthook is excepthook


def test_it_names_a_library_that_cannot_be_imported(monkeypatch, capsys):
    monkeypatch.delitem(sys.modules, "gui.features.selftest.steps")
    monkeypatch.setitem(sys.modules, "numpy", None)
    assert main(["selftest"]) == 1
    assert "numpy" in capsys.readouterr().err


def test_an_unknown_step_is_refused(capsys):
    assert main(["selftest", "nothing"]) == 1
    assert "solvers" in capsys.readouterr().err
