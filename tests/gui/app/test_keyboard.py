"""Work that is done with the keyboard alone."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from gui.views.table.grid import Grid
from gui.widgets.focus_ring import FocusRing
from tests.gui.accessibility import name_of, tab_order
from tests.gui.modes import enter

SHIFT, BOTH = Qt.ShiftModifier, Qt.ShiftModifier | Qt.ControlModifier


def press(app, key, modifiers=Qt.NoModifier, times=1):
    for _ in range(times):
        QTest.keyClick(app.window.focusWidget(), key, modifiers)
    app.settle()


def test_tab_follows_the_screen_though_a_tab_is_built_last(app, tmp_path):
    enter(app, "descent", tmp_path)
    app.window.show_tab("results")
    app.settle()
    app.find("Target").setFocus()
    names = [name_of(widget) for widget in tab_order(app.window)]
    expected = [
        "Input x",
        "Solver",
        "Data table",
        "Coefficients",
        "Loss landscape",
        "Run",
        "Target",
    ]
    assert [name for name in names if name in expected] == expected


def test_a_ring_follows_the_focus_until_the_mouse_is_used(app):
    app.find("Target").setFocus()
    press(app, Qt.Key_Tab)
    ring, chip = app.window.findChild(FocusRing), app.window.focusWidget()
    # A longer name moves the chip.
    before = chip.mapTo(app.window, chip.rect().center())
    app.find("Target").show_text("A much longer name")
    app.settle()
    assert ring.isVisible()
    assert before != ring.geometry().center() == chip.mapTo(app.window, chip.rect().center())
    QTest.mouseClick(app.window.windowHandle(), Qt.LeftButton, Qt.NoModifier, QPoint(2, 300))
    assert not ring.isVisible()


def test_the_focus_stays_in_the_model_bar_as_inputs_are_removed(app, tmp_path):
    enter(app, "lasso", tmp_path)
    app.find("Input x").setFocus()
    for name in ("Input root", "Input colour", "Add input"):
        press(app, Qt.Key_Delete)
        assert name_of(app.window.focusWidget()) == name


def test_an_arrow_key_shows_the_next_section(app):
    app.window.show_tab("validate")
    app.settle()
    app.find("Scores").setFocus()
    press(app, Qt.Key_Right)
    assert app.session.view("validate.section", "") == "penalty"
    assert app.window.focusWidget().isChecked()


def test_an_arrow_key_changes_the_right_choice(app, tmp_path):
    enter(app, "writing", tmp_path)
    app.session.go_to_step(1)
    app.settle()
    app.find("Choice 2 is right").setFocus()
    press(app, Qt.Key_Up)
    assert app.session.lesson_step.question.key.value == 0


def test_the_landscape_is_panned_and_zoomed(app, tmp_path):
    enter(app, "descent", tmp_path)
    plot = app.window.landscape_view.contours
    plot.setFocus()
    before, settings = plot.box.viewRect(), app.session.document.settings
    press(app, Qt.Key_Plus)
    press(app, Qt.Key_Right, Qt.ControlModifier)
    after = plot.box.viewRect()
    assert after.width() == pytest.approx(0.8 * before.width())
    assert after.center().x() == pytest.approx(before.center().x() + after.width() / 10)
    assert app.session.document.settings == settings
    press(app, Qt.Key_Home)
    assert plot.box.viewRect().center().x() == pytest.approx(before.center().x())


def test_a_box_selects_rows_in_the_scatter_matrix(app):
    x, y = np.indices((2, 2)).reshape(2, -1).repeat(3, axis=1) + np.linspace(0, 0.1, 12)
    app.open({"x": x, "y": y})
    app.window.show_tab("explore")
    app.settle()
    matrix = app.find("Scatter matrix")
    matrix.setFocus()
    up, across = (app.session.table[matrix.names[place]].values for place in matrix.current)
    press(app, Qt.Key_Left, SHIFT, 4)
    press(app, Qt.Key_Up, SHIFT, 4)
    assert app.session.selection.tolist() == np.flatnonzero((up > 0.5) & (across < 0.5)).tolist()
    press(app, Qt.Key_Right, BOTH, 8)
    assert app.session.selection.tolist() == np.flatnonzero(up > 0.5).tolist()
    press(app, Qt.Key_Escape)
    assert not len(app.session.selection)


def test_points_are_selected_in_a_plot_of_residuals(app):
    x = np.arange(20.0)
    app.open({"x": x, "y": x + np.where(np.isin(x, (3, 16)), 9, 0)})
    app.window.show_tab("checks")
    app.settle()
    app.find("Residuals against fitted").setFocus()
    press(app, Qt.Key_Right, times=2)
    assert app.session.selection.tolist() == [1]
    press(app, Qt.Key_Right, BOTH, 8)
    press(app, Qt.Key_Up, SHIFT, 4)
    assert app.session.selection.tolist() == [3, 16]


@pytest.mark.parametrize("command", ["delete_added", "insert_rows"])
def test_a_command_counts_the_row_that_is_still_being_typed(app, command):
    app.open({"x": [3.0, 1.0, 2.0], "y": [1.0, 2.0, 4.0]})
    grid, commands = app.window.findChild(Grid), app.context.commands
    grid.go_to(0, 0)
    for key in ("insert_rows", "sort_up", "add_row"):
        commands[f"table.{key}"].trigger()
        app.settle()
    QTest.keyClicks(app.window.focusWidget(), "7")
    commands[f"table.{command}"].trigger()
    app.settle()
    rows = app.session.table.row_count
    assert rows == {"delete_added": 3, "insert_rows": 6}[command]
    assert sorted(grid.cells.order.rows_at(0, rows)) == list(range(rows))
