import numpy as np
import pytest

from core.data.edits import set_values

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
