import threading

import numpy as np
import pytest

from core.data.edits import DeleteRows
from core.data.order import RowOrder
from core.model.design.spec import Input
from core.project.editing import changes
from tests.editing import set_values

LINE = {"x": [0.0, 1.0, 2.0], "y": [1.0, 3.0, 5.0]}


def test_an_edit_refits_and_undo_restores(app):
    app.open(LINE)
    app.session.edit("Edit", set_values(app.session.table, 2, {"y": 11.0}))
    assert app.coefficients == pytest.approx([0, 5])
    app.session.undo_stack.undo()
    assert app.coefficients == pytest.approx([1, 2])
    app.session.undo_stack.redo()
    assert app.coefficients == pytest.approx([0, 5])


def test_a_gesture_is_one_undo_step(app):
    app.open(LINE)
    drag = object()
    for value in (6.0, 7.0, 11.0):
        app.session.edit("Drag", set_values(app.session.table, 2, {"y": value}), gesture=drag)
    app.session.undo_stack.undo()
    assert not app.session.undo_stack.canUndo()
    assert app.session.table["y"].values[2] == 5
    app.session.undo_stack.redo()
    assert app.session.table["y"].values[2] == 11


def test_a_large_table_is_stale_until_the_newest_edit_is_fitted(app):
    x = np.arange(100_000.0)
    app.open({"x": x, "y": 2 * x})
    for value in (1e9, 2e9, 0.0):
        app.session.edit("Edit", set_values(app.session.table, 0, {"y": value}))
        assert app.session.is_stale
    app.settle()
    assert not app.session.is_stale
    assert app.coefficients == pytest.approx([0, 2], abs=1e-6)


PLANE = {"x": [0.0, 1, 2, 4], "z": [5.0, 3, 4, 1], "kind": list("abab"), "y": [1.0, 3, 5, 8]}


def apply(app, change):
    app.session.edit(change.label, change.edit, **change.fields)
    app.settle()


def test_a_guess_and_a_start_end_with_the_terms_that_they_were_for(app):
    app.open(PLANE, features=["x"], start=[1, 2], solver="batch")
    app.session.adjust(guess=(3.0, 4.0))
    spec = app.session.document.spec
    app.session.edit("Roles", spec=spec.without("x").with_input(Input("z")))
    app.settle()
    assert app.coefficients == pytest.approx([0, 0])
    assert app.find("Status").text().endswith("were cleared.")


def test_a_guess_outlasts_a_new_name_and_other_columns(app):
    app.open(PLANE, features=["x"])
    app.session.adjust(guess=(3.0, 4.0))
    apply(app, changes.rename_column(app.session.document, 0, "floor"))
    apply(app, changes.delete_columns(app.session.document, [1]))
    for _ in range(2):
        app.session.undo_stack.undo()
    assert app.coefficients == pytest.approx([3, 4])


def test_a_guess_ends_when_a_new_category_adds_a_term(app):
    app.open(PLANE, features=["kind"])
    app.session.adjust(guess=(3.0, 4.0))
    apply(app, changes.enter(app.session.document, RowOrder(), 3, 2, "c"))
    assert app.session.document.guess is None
    assert app.coefficients == pytest.approx([3, 0, 5], abs=1e-9)


def test_closing_does_not_wait_for_work_that_cannot_be_stopped(app):
    gate, worker = threading.Event(), app.session.worker
    worker.submit("compile", lambda: gate.wait(60), print)
    assert app.window.close()
    assert worker.is_busy()
    gate.set()


def test_a_large_table_is_put_back_on_the_worker(app, monkeypatch):
    monkeypatch.setattr("gui.app.undo._QUICK_CELLS", 10)
    session, whole = app.session, app.session.table["Income"].values
    session.edit("Delete", DeleteRows(np.array([3])))
    app.context.commands["undo"].trigger()
    assert session.table.row_count == len(whole) - 1
    app.settle()
    assert np.array_equal(session.table["Income"].values, whole) and not session.document.edited
    app.click("Redo")
    assert np.array_equal(session.table["Income"].values, np.delete(whole, 3))
    # An edit that comes in between wins.
    app.context.commands["undo"].trigger()
    session.edit("Delete", DeleteRows(np.array([0])))
    app.settle()
    assert np.array_equal(session.table["Income"].values, np.delete(whole, [0, 3]))


def test_a_choice_that_the_core_needs_is_a_field_and_not_unsaved_work(app, tmp_path):
    session = app.session
    saved = session.document
    session.set_view("predict.level", 0.8)
    session.set_view("validate.folds", 10)
    assert (session.document.interval_level, session.document.folds) == (0.8, 10)
    assert session.document.view == saved.view
    session.mark_saved(tmp_path / "work.springline", saved)
    assert not session.is_modified


def test_the_current_tab_is_stored_and_restored_by_its_key(app):
    app.window.show_tab("checks")
    document = app.session.document
    assert document.view["tab"] == "checks"
    app.window.show_tab("fit")
    app.open(document)
    assert app.window.tabs.currentIndex() == 4
