import threading
from dataclasses import replace
from importlib import resources
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QScrollArea

import core
from core.progress import report
from core.project.sources.opening import open_document
from gui.views.validate import scores as validate
from gui.views.validate.classes import ClassesPanel
from gui.views.validate.scores import ScoresPanel
from tests.gui.labels import visible_text

RNG = np.random.default_rng(3)
X = RNG.uniform(-2, 2, 60)
PARABOLA = pd.DataFrame({"x": X, "y": 1 + X - 2 * X**2 + RNG.normal(0, 0.5, 60)})


def show(app, data, **choices):
    app.open(data, **choices)
    tab = app.window.show_tab("validate").panel("scores")
    app.settle()
    return tab


@pytest.fixture
def tab(app):
    return show(app, PARABOLA)


def scores(tab, measure):
    table = tab.table.table
    place = [each.text for each in table.headings[1:]].index(measure)
    return {line.label: line.cells[place] for line in table.lines}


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
    assert "later.csv" in visible_text(tab)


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
            app.qtbot.waitUntil(
                lambda: "Comparing degrees…" in visible_text(app.window.status_line)
            )
            app.click("Cancel", app.window.status_line)
        finally:
            started.set()
    assert "Stopped" in visible_text(tab)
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
    assert "too few rows" in visible_text(tab)
    show(app, {"y": [1, 3, 4]})
    assert "no input" in visible_text(tab)


def test_it_fits_the_smallest_window(app, tab):
    app.window.resize(1024, 720)
    app.choose("Hold out", "Random rows")
    area = tab.findChild(QScrollArea)
    assert area.horizontalScrollBar().maximum() == area.verticalScrollBar().maximum() == 0


def test_a_bare_copy_is_only_the_plot(app):
    app.open(PARABOLA)
    bare = validate.ScoresPanel(replace(app.context, bare=True))
    app.qtbot.addWidget(bare)
    bare.show()
    app.settle()
    assert bare.plot.curve.best == 2
    assert not bare.findChildren(QAbstractButton)


def test_scores_under_a_note_need_no_scrolling_in_a_low_window(app):
    app.window.resize(1024, 720)
    lesson = resources.files("resources") / "lessons" / "overfitting.springline"
    wave = open_document(Path(str(lesson))).lesson.steps[0].setup
    app.session.open(replace(wave, notes="A line underfits this wave.\nClick a degree."))
    tab = app.window.show_tab("validate").panel("scores")
    app.qtbot.waitUntil(lambda: bool(app.find("Verdict").text()))
    app.settle()
    assert app.window.notes.isVisible()
    assert tab.findChild(QScrollArea).verticalScrollBar().maximum() == 0


def test_a_degree_for_all_leaves_a_column_of_0_and_1_alone(app):
    tab = show(app, PARABOLA.assign(z=X[::-1], flag=np.arange(60) % 2), target="y")
    app.click("Use degree 2 for all", tab)
    assert app.session.snapshot.result.terms == ("Intercept", "x", "x^2", "z", "z^2", "flag")
    assert tab.plot.layer.current == 2


def test_the_scores_and_the_curve_use_the_models_own_loss(app):
    tab = show(app, PARABOLA, loss="huber")
    assert scores(tab, "Huber loss")["Training"] == app.session.snapshot.result.training_loss
    assert tab.plot.titles["left"].startswith("Huber loss")


def test_the_sections_are_chosen_by_button_and_remembered(app, tab):
    whole = app.window.show_tab("validate")
    with pytest.raises(LookupError):
        app.find("Classes", QAbstractButton)
    for name, key in (("Ridge and lasso", "penalty"), ("Which inputs matter?", "inputs")):
        app.click(name, whole)
        assert whole.panel(key).isVisible() and not tab.isVisible()
        assert app.session.view("validate.section", "") == key


class TestClasses:
    EXAM = pd.DataFrame({"x": X, "passed": np.where(RNG.logistic(size=60) < 2 * X, "yes", "no")})

    @pytest.fixture
    def panel(self, app):
        app.open(self.EXAM)
        whole = app.window.show_tab("validate")
        app.settle()
        return whole.panel("classes")

    def counts(self, app):
        names = ("True positives", "False negatives", "False positives", "True negatives")
        return [int(app.find(name).text()) for name in names]

    def test_it_opens_on_cross_validated_predictions(self, app, panel):
        crossed = core.cross_validate(core.fit(self.EXAM))
        assert panel.isVisible()
        assert app.find("Rows to evaluate").currentText() == "5-fold predictions"
        assert app.find("Log loss").text() == f"Log loss {crossed.score.loss:.4g}"
        assert panel.roc.found.auc == crossed.classification.auc

    def test_the_threshold_moves_the_matrix_and_the_dot(self, app, panel):
        app.choose("Rows to evaluate", "Fitted rows")
        p, yes = core.predict(core.fit(self.EXAM), self.EXAM).prediction, self.EXAM.passed == "yes"
        for _ in range(3):
            app.qtbot.keyClick(app.find("Threshold"), Qt.Key_PageUp)
        says = p >= 0.8
        expected = [sum(a & b) for a in (yes, ~yes) for b in (says, ~says)]
        assert self.counts(app) == expected
        assert panel.roc.point == pytest.approx([says[~yes].mean(), says[yes].mean()])
        app.click("Copy", panel)
        assert f"Actually yes\t{expected[0]}\t{expected[1]}" in QApplication.clipboard().text()

    def test_held_out_rows_come_first(self, app, panel):
        app.click("Scores")
        app.choose("Hold out", "The last rows")
        assert scores(app.window.show_tab("validate").panel("scores"), "Log loss")["Validation"] > 0
        app.click("Classes")
        assert app.find("Rows to evaluate").currentText() == "Held-out rows"
        assert sum(self.counts(app)) == 12

    def test_a_descent_is_judged_at_its_step_and_keeps_the_answer_hidden(self, app, panel):
        app.session.set_view("answer_hidden", True)
        assert not panel.roc.isVisible()
        app.session.adjust(settings=replace(app.session.document.settings, solver="batch"), step=0)
        app.settle()
        assert app.find("Rows to evaluate").count() == 1
        assert "not the best fit" in app.find("Notes on the classes").text()
        assert panel.roc.found.auc == 0.5

    def test_another_target_goes_back_to_the_scores(self, app, panel):
        app.open(PARABOLA)
        whole = app.window.show_tab("validate")
        app.settle()
        assert whole.panel("scores").isVisible() and not panel.isVisible()


def test_the_stage_keeps_the_threshold_and_the_scores(app):
    x = np.arange(40.0)
    labels = np.where(x + 15 * np.sin(x) > 20, "yes", "no")
    app.open(pd.DataFrame({"x": x, "y": labels}), target="y")
    stage = replace(app.context, bare=True, on_stage=True)
    classes, scores = ClassesPanel(stage), ScoresPanel(stage)
    for panel in (classes, scores):
        app.qtbot.addWidget(panel)
        panel.show()
    app.qtbot.waitUntil(classes.slider.isVisible)
    classes.slider.setValue(30)
    assert app.session.view("validate.threshold", 0.5) == 0.3
    loss = app.session.snapshot.result.training_loss
    app.qtbot.waitUntil(lambda: scores.summary.text() == f"Log loss {loss:.4g}")
