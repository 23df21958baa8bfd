"""Formulas, stacking and transposing, through the table's own widgets."""

import re

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QDialog, QLabel, QLineEdit

DATA = {"Floor area": [10.0, 20, 0, 50], "Price": [20.0, 30, 5, 200], "Age": [1.0, 4, 2, 9]}


@pytest.fixture
def grid(app):
    app.open(DATA, target="Price", features=["Floor area"])
    return app.find("Data table")


def dialog_of(app):
    app.settle()
    [dialog] = (each for each in app.window.findChildren(QDialog) if each.isVisible())
    return dialog


def press(app, dialog, *keys):
    """Keys go to the list of suggestions while it is open, as they do on a desktop."""
    for key in keys:
        for each in key if isinstance(key, str) else [key]:
            app.qtbot.keyClick(QApplication.activePopupWidget() or dialog.field, each)
    app.settle()


def status(app, dialog):
    return app.find("Outcome", QLabel, dialog).text()


def run(app, key):
    action = app.context.commands[f"table.{key}"]
    assert action.isEnabled()
    assert action.isVisible()
    action.trigger()
    app.settle()


def test_a_formula_is_completed_previewed_and_made_the_target(app, grid):
    app.click("+ Formula")
    dialog = dialog_of(app)
    press(app, dialog, "pr", Qt.Key_Tab, " / are", Qt.Key_Return)
    assert dialog.field.toPlainText() == "Price / [Floor area]"
    assert dialog.preview.cells.index(1, 2).data() == "1.5"
    assert "1 row (division by zero)" in status(app, dialog)
    app.qtbot.keyClicks(app.find("Column name", QLineEdit, dialog), "Rate")
    app.choose("Use as", "Weights", dialog)
    press(app, dialog, Qt.Key_Return)
    assert app.session.document.spec.weights == "Rate"
    assert app.session.snapshot.problem.rows_skipped == 1
    app.session.undo_stack.undo()
    assert (app.session.table.names, app.session.document.spec.weights) == (tuple(DATA), None)


def test_an_error_is_underlined_and_adds_nothing(app, grid):
    app.click("+ Formula")
    dialog = dialog_of(app)
    press(app, dialog, "2 * log(Age)", Qt.Key_Return)
    assert "ln for the natural logarithm" in status(app, dialog)
    [mark] = dialog.field.extraSelections()
    assert mark.cursor.selectedText() == "log"
    assert dialog.isVisible()
    assert not dialog.confirm.isEnabled()
    dialog.reject()
    assert app.session.table.names == tuple(DATA)


def test_typing_equals_in_a_new_column_and_editing_its_sources(app, grid):
    app.click("+ Column")
    app.qtbot.keyClick(grid, "=")
    press(app, dialog_of(app), "2*age", Qt.Key_Return)
    assert app.session.table.names == (*DATA, "2*age")
    grid.go_to(0, 2)
    app.qtbot.keyClick(grid, "7")
    app.qtbot.keyClick(grid.indexWidget(grid.currentIndex()), Qt.Key_Tab)
    assert grid.cells.index(0, 3).data() == "14"
    app.qtbot.keyClick(grid, Qt.Key_F2)
    dialog = dialog_of(app)
    assert dialog.field.toPlainText() == "2*Age"
    press(app, dialog, "+1", Qt.Key_Return)
    assert grid.cells.index(0, 3).data() == "15"
    run(app, "replace_formula")
    assert not app.session.table["2*Age+1"].formula


def test_a_formula_typed_into_a_cell_opens_the_editor(app, grid):
    grid.go_to(0, 2)
    app.qtbot.keyClick(grid, Qt.Key_F2)
    cell = grid.indexWidget(grid.currentIndex())
    cell.setText("=Price^2")
    app.qtbot.keyClick(cell, Qt.Key_Return)
    press(app, dialog_of(app), Qt.Key_Return)
    assert app.session.table["Age"].values[0] == 1
    assert app.session.table["Price^2"].values[0] == 400


def test_the_usual_formulas_suit_the_column(app):
    app.open({**DATA, "Day": np.arange(4) * 40 + np.datetime64("2024-01-01")})
    grid = app.find("Data table")
    grid.go_to(0, 3)
    assert not app.context.commands["table.usual_ln"].isVisible()
    run(app, "usual_month")
    assert app.session.table["Month"].texts.tolist() == ["1", "2", "3", "4"]
    grid.go_to(0, 2)
    run(app, "usual_standardise")
    np.testing.assert_allclose(
        app.session.table.columns[3].values, [-3, 0, -2, 5] / np.sqrt(38 / 3)
    )


def test_a_large_table_is_computed_in_the_background(app):
    app.open({"x": np.arange(30_000.0), "y": np.arange(30_000.0) % 7})
    app.click("+ Formula")
    dialog = dialog_of(app)
    dialog.field.set_formula("lag(x)")
    app.qtbot.keyClick(dialog.field, Qt.Key_Return)
    app.settle()
    assert app.session.table["lag(x)"].values[-1] == 29_998


def test_stacking_transposing_and_fitted_values_can_be_undone(app):
    app.open({"Dose": [1.0, 2, 4], "Rep 1": [2.0, 4, 9], "Rep 2": [2.0, 4, 7]})
    first = app.session.document
    run(app, "stack")
    dialog = dialog_of(app)
    assert "makes 6 rows" in status(app, dialog)
    app.click("Stack", dialog)
    np.testing.assert_allclose(app.coefficients, [0, 2], atol=1e-12)
    run(app, "fitted")
    np.testing.assert_allclose(app.session.table["Residual Value"].values[4:], [1, -1])
    run(app, "transpose")
    assert app.session.table.row_count == 4
    for _ in range(3):
        app.session.undo_stack.undo()
    assert (app.session.table, app.session.document.spec) == (first.table, first.spec)


def test_the_predict_tab_asks_for_the_source_columns(app):
    x = np.array([1.0, 2, 4, 7])
    app.open({"x": x, "y": 3 + x**2}, target="y", features=["s"], derive={"s": "x^2 - mean(x)"})
    app.window.show_tab("predict")
    app.settle()
    field = app.find("x", QLineEdit)
    field.selectAll()
    app.qtbot.keyClicks(field, "5")
    app.settle()
    shown = [each.text() for each in app.window.findChildren(QLabel) if each.isVisible()]
    assert any(re.search(r"\b28\b", text) for text in shown), shown
