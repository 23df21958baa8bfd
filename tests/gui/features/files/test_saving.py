import errno
import os
from dataclasses import replace
from functools import partial

import pandas as pd
import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QLineEdit, QTableView

from core.data.reading import ReadOptions
from core.project.editing.pasting import pasted_document
from core.project.sources.opening import open_document
from core.project.storage.project_file import save_project


def saved_value(path):
    return open_document(path).table["y"].values[2]


def test_a_project_reopens_to_the_same_numbers_and_view(app, user):
    user.edit(6.5)
    app.player.restart(solver="sgd", seed=3)
    app.player.seek(7)
    app.session.set_view("loss.log", True)
    app.settle()
    before = list(app.coefficients)
    user.do("save", name=user.project)
    assert user.suggested[-1] == "line.springline" and not app.session.is_modified
    assert user.csv.read_text() == "x,y\n0,1\n1,3\n2,5\n"
    user.do("new")
    user.do("open", name=user.project)
    assert list(app.coefficients) == before and app.session.view("loss.log", False)
    assert app.window.windowHandle().title() == "line.springline – Springline"
    user.edit(7.0)
    user.do("save")
    assert saved_value(user.project) == 7 and not user.heard


def test_a_setting_changed_in_a_project_is_unsaved_work(app, user):
    user.do("save", name=user.project)
    app.choose("Solver", "Batch gradient descent")
    user.do("new", "Save")
    assert open_document(user.project).settings.solver == "batch"


@pytest.mark.parametrize(("command", "answers"), [("save", ()), ("quit", ("Save",))])
def test_a_cell_that_is_still_being_typed_in_is_saved(app, user, qtbot, command, answers):
    grid = app.window.data_panel.findChild(QTableView)
    grid.setFocus()
    grid.setCurrentIndex(grid.model().index(2, 1))
    qtbot.keyClicks(grid, "8")
    assert isinstance(QApplication.focusWidget(), QLineEdit)
    user.do(command, *answers, name=user.project)
    assert saved_value(user.project) == 8


def test_an_edit_made_during_a_save_stays_unsaved(app, user, slow_disk):
    user.edit(6.0)
    user.names.append((user.project,))
    app.context.commands["save"].trigger()
    user.edit(7.0)
    slow_disk.set()
    user.settle()
    assert saved_value(user.project) == 6 and app.session.is_modified
    user.do("save")
    assert saved_value(user.project) == 7 and not app.session.is_modified


def test_closing_waits_for_a_save(app, user, slow_disk):
    user.edit(6.0)
    user.names.append((user.project,))
    app.context.commands["save"].trigger()
    QTimer.singleShot(400, slow_disk.set)
    assert app.window.close()
    assert saved_value(user.project) == 6 and not user.heard


@pytest.mark.parametrize(("code", "cause"), [(errno.ENOSPC, "full"), (errno.EROFS, "read-only")])
def test_a_failed_save_keeps_the_old_file_and_the_window(app, user, monkeypatch, code, cause):
    def refuse(descriptor):
        raise OSError(code, os.strerror(code))

    user.do("save", name=user.project)
    user.edit(9.0)
    monkeypatch.setattr(os, "fsync", refuse)
    user.do("quit", "Save")
    assert user.heard[-1] == f"“line.springline” could not be saved: the disk is {cause}."
    assert saved_value(user.project) == 5
    assert app.window.isVisible() and app.session.is_modified
    assert not list(user.project.parent.glob("*.tmp"))


def test_an_added_suffix_does_not_get_round_the_question(user):
    user.project.write_text("precious")
    user.do("save_as", "Cancel", name=user.project.with_suffix(""))
    assert "“line.springline” already exists" in user.heard[0]
    assert user.project.read_text() == "precious"
    user.do("save_as", "Replace", name=user.project.with_suffix(""))
    assert saved_value(user.project) == 5


def test_the_source_is_not_suggested_and_is_replaced_only_on_request(user):
    original = user.csv.read_text()
    user.edit(9.0)
    user.do("save_as", name=user.csv)
    assert user.session.path.name == "line.csv.springline"
    user.do("export_table", "Cancel", name=user.csv)
    assert "table was read from" in user.heard[0] and user.csv.read_text() == original
    user.do("open", name=user.csv)
    user.do("export_table")
    assert user.suggested[-1] == "line (edited).csv"


def test_a_project_changed_by_another_window_is_not_replaced_unasked(user):
    user.do("save", name=user.project)
    save_project(replace(user.session.document, notes="Theirs"), user.project)
    user.edit(9.0)
    user.do("save", "Cancel")
    assert open_document(user.project).notes == "Theirs"
    user.do("save", "Replace")
    assert saved_value(user.project) == 9


@pytest.mark.parametrize(
    ("suffix", "read"),
    [(".csv", pd.read_csv), (".xlsx", partial(pd.read_excel, engine="openpyxl"))],
)
def test_the_table_is_exported_in_the_chosen_format(user, tmp_path, suffix, read):
    user.edit(1 / 3)
    user.do("export_table", name=tmp_path / "out", kind=suffix)
    assert read(tmp_path / f"out{suffix}").to_dict("list") == {"x": [0, 1, 2], "y": [1, 3, 1 / 3]}
    assert user.session.is_modified, "an export does not hold the model"


def test_a_pasted_table_takes_the_name_that_it_is_saved_under(app, user):
    app.session.open(pasted_document("x\ty\n1\t2\n3\t5", ReadOptions()))
    user.do("save", name=user.project)
    assert open_document(user.project).title == user.project.stem
