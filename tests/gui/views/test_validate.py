import threading
from dataclasses import replace
from importlib import resources
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLabel, QScrollArea

import core
from core.progress import report
from core.project.sources.opening import open_document
from gui.views.validate import view as validate

RNG = np.random.default_rng(3)
X = RNG.uniform(-2, 2, 60)
PARABOLA = pd.DataFrame({"x": X, "y": 1 + X - 2 * X**2 + RNG.normal(0, 0.5, 60)})


def show(app, data, **choices):
    app.open(data, **choices)
    tab = app.window.show_tab("validate")
    app.settle()
    return tab


@pytest.fixture
def tab(app):
    return show(app, PARABOLA)


def scores(tab, measure):
    table = tab.table.table
    [line] = [line for line in table.lines if line.label == measure]
    return dict(zip((each.text for each in table.headings[1:]), line.cells, strict=True))


def texts(tab):
    return " ".join(each.text() for each in tab.findChildren(QLabel) if each.isVisible())


def test_a_seeded_share_is_scored_beside_training(app, tab):
    app.choose("Hold out", "Random rows")
    app.find("Share").setValue(30)
    app.qtbot.keyClick(app.find("Seed", within=tab), Qt.Key_Up)
    app.settle()
    result = core.fit(PARABOLA, validation=0.3, seed=1)
    crossed = core.cross_validate(result, 5, seed=1).score.mse
    expected = {"Training": result.mse, "Validation": result.validation_mse, "5-fold": crossed}
    assert scores(tab, "MSE") == pytest.approx(expected)
    assert tab.plot.curve.folds is None
    for _ in range(3):
        app.session.undo_stack.undo()
    app.settle()
    assert app.find("Hold out", QComboBox).currentText() == "No rows"
    assert scores(tab, "Rows") == {"Training": 60, "5-fold": 60}


def test_the_last_rows_and_leave_one_out(app, tab):
    app.choose("Hold out", "The last rows")
    app.choose("Cross-validation", "Leave-one-out")
    expected = core.cross_validate(core.fit(PARABOLA[:48]), "loo").score.mae
    assert scores(tab, "MAE")["Leave-one-out"] == pytest.approx(expected)


def test_selected_rows_are_held_out_and_released(app, tab):
    app.session.select([0, 1, 2])
    app.click("Hold out 3 selected rows")
    assert app.coefficients == pytest.approx(core.fit(PARABOLA[3:]).coefficients)
    assert scores(tab, "Rows")["Validation"] == 3
    app.click("Release 3 chosen rows")
    assert "Validation" not in scores(tab, "Rows")


def test_a_second_file(app, tab, tmp_path, monkeypatch):
    path, refusals = tmp_path / "later.csv", []
    monkeypatch.setattr(app.context.files, "choose_data_file", lambda title: path)
    app.session.worker.refused.disconnect()
    app.session.worker.refused.connect(refusals.append)
    path.write_text("x;z\n1;2\n3;4\n")
    app.choose("Hold out", "A second file…")
    assert "no column “y”" in refusals[0]
    assert app.find("Hold out", QComboBox).currentText() == "No rows"
    path.write_text("Y;X\n1,5;0\n2,5;0\n")
    app.choose("Hold out", "A second file…")
    expected = np.mean((app.coefficients[0] - np.array([1.5, 2.5])) ** 2)
    assert scores(tab, "MSE")["Validation"] == pytest.approx(expected)
    assert "later.csv" in texts(tab)


def test_a_degree_is_taken_by_button_click_or_key(app, tab):
    curve, layer = tab.plot.curve, tab.plot.layer
    assert "underfits" in app.find("Verdict").text()
    assert "Validation, 5-fold" in app.find("Legend", within=tab).accessibleDescription()
    app.click("Use degree 2")
    assert app.session.snapshot.result.terms == ("Intercept", "x", "x^2")
    [spot] = layer.pixels(7.0, layer.heights[1, 6])
    position = (QPointF(*spot) + layer.box.scenePos()).toPoint()
    app.qtbot.mouseClick(tab.plot.viewport(), Qt.LeftButton, pos=position)
    app.qtbot.keyClick(tab.plot, Qt.Key_Right)
    app.settle()
    assert app.session.document.spec.inputs[0].degree == layer.current == 8
    assert tab.plot.curve is curve


def test_the_inputs_that_take_a_degree_are_named(app):
    tab = show(app, PARABOLA.assign(z=X[::-1]), target="y")
    assert "applies to “x” and “z”" in app.find("Verdict").text()
    spec = app.session.document.spec
    app.session.edit("Square", spec=spec.with_input(replace(spec.inputs[0], degree=2)))
    app.settle()
    assert "not on this plot" in app.find("Verdict").text()
    app.click("Use degree 2 for all", tab)
    assert app.find("Status").text() == "Set “z” to degree 2."


def test_cancelled_work_says_so_and_can_continue(app, tab, monkeypatch):
    started = threading.Event()

    def endless(*_):
        while not started.wait(0.002):
            report("Comparing degrees")

    with monkeypatch.context() as patch:
        patch.setattr(validate, "degree_curve", endless)
        app.session.open(replace(app.session.document, table=replace(app.session.table)))
        try:
            app.qtbot.waitUntil(lambda: "Comparing degrees…" in texts(app.window.status_line))
            app.click("Cancel", app.window.status_line)
        finally:
            started.set()
    assert "Stopped" in texts(tab)
    assert not tab.plot.isVisible()
    app.click("Continue", tab)
    assert tab.plot.isVisible()


def test_scores_follow_a_descent_and_a_hidden_answer_stays_hidden(app, tab):
    app.session.set_view("answer_hidden", True)
    assert not tab.table.table.lines
    assert not tab.plot.isVisible()
    app.session.adjust(settings=replace(app.session.document.settings, solver="batch"))
    app.settle()
    assert scores(tab, "MSE") == pytest.approx({"Training": np.mean(PARABOLA.y**2)})


def test_tiny_and_unfittable_tables_are_explained(app, tab):
    show(app, {"x": [1, 2], "y": [1, 3]})
    assert "too few rows" in texts(tab)
    show(app, {"y": [1, 3, 4]})
    assert "no input" in texts(tab)


def test_it_fits_the_smallest_window(app, tab):
    app.window.resize(1024, 720)
    app.choose("Hold out", "Random rows")
    area = tab.findChild(QScrollArea)
    assert area.horizontalScrollBar().maximum() == area.verticalScrollBar().maximum() == 0


def test_a_bare_copy_is_only_the_plot(app):
    app.open(PARABOLA)
    bare = validate.ValidateTab(replace(app.context, bare=True))
    app.qtbot.addWidget(bare)
    bare.show()
    app.settle()
    assert bare.plot.curve.best == 2
    assert not bare.findChildren(QAbstractButton)


def test_the_lesson_needs_no_scrolling_in_a_low_window(app):
    app.window.resize(1024, 720)
    lesson = resources.files("resources") / "lessons" / "overfitting.springline"
    app.session.open(open_document(Path(str(lesson))))
    tab = app.window.show_tab("validate")
    app.qtbot.waitUntil(lambda: bool(app.find("Verdict").text()))
    app.settle()
    assert app.window.notes.isVisible()
    assert tab.findChild(QScrollArea).verticalScrollBar().maximum() == 0
