"""Each lesson is played as its notes say, and what they claim is checked."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QSlider

from scripts.make_lessons import FOLDER, make

from core.model.estimate import Status
from core.present.coach import Verdict
from core.project.sources.lessons import LESSONS
from core.project.storage.project_file import save_project
from gui.views.notes.view import NotesBar
from tests.editing import set_values


def begin(app, name, *claims):
    app.session.undo_stack.setClean()
    app.context.commands[f"lesson.{name}"].trigger()
    app.settle()
    # A tab that the lesson has only just built appears on the next turn of the event loop.
    app.settle()
    for claim in claims:
        assert claim in app.session.document.notes


def run(app):
    app.click("Run")
    app.context.commands["finish"].trigger()
    app.settle()
    return app.session.snapshot.training_state


def score(app, name):
    return app.session.snapshot.result.to_dict()[name]


def test_the_files_are_what_the_script_makes(tmp_path):
    assert {path.name for path in FOLDER.iterdir()} == {lesson.file for lesson in LESSONS}
    for lesson in LESSONS:
        save_project(lesson.open(), tmp_path / "kept")
        save_project(make(lesson), tmp_path / "made")
        assert (tmp_path / "kept").read_bytes() == (tmp_path / "made").read_bytes(), lesson.name


def test_every_lesson_opens_fitted_with_all_its_guidance_in_view(app):
    app.window.resize(1024, 768)
    bar = app.window.findChild(NotesBar)
    for lesson in LESSONS:
        begin(app, lesson.name)
        assert app.session.snapshot.result and app.session.document.title == lesson.title
        assert app.session.path is None and not app.session.is_modified
        assert bar.isVisible() and not bar.text.verticalScrollBar().isVisible(), lesson.name
        assert app.window.width() == 1024


def test_the_normal_equations(app):
    begin(app, "normal-equations", "Derivation")
    assert app.coefficients == pytest.approx([0.41, 0.32])
    app.click("Derivation")
    assert app.session.view("working.derivation", False)


def test_from_line_to_plane(app):
    begin(app, "line-to-plane", "R² is 0.04", "rises to 0.42")
    assert app.coefficients[1] < 0 and round(score(app, "r2"), 2) == 0.04
    app.pick("Add input", "Bedrooms")
    assert app.coefficients[1] > 0 and round(score(app, "r2"), 2) == 0.42
    table = app.session.table
    assert np.corrcoef(table["Floor"].values, table["Bedrooms"].values)[0, 1] < 0


def test_a_rate_too_large_and_too_small(app, qtbot):
    def run_at(rate):
        app.click("Reset")
        field = app.find("Learning rate", QLineEdit)
        field.selectAll()
        qtbot.keyClicks(field, rate)
        qtbot.keyClick(field, Qt.Key_Return)
        training_state = run(app)
        assert training_state.result.status is Status.CONVERGED
        return training_state.step

    begin(app, "learning-rate", "below 2.", "At 2.1", "0.002", "thousands", "0.5: about 20")
    training_state = run(app)
    assert (
        training_state.plan.first_rate == 2.1
        and training_state.plan.stable_limit == pytest.approx(2)
    )
    assert (
        training_state.result.status is Status.DIVERGED
        and (np.diff(training_state.history.loss) > 0).all()
    )
    assert 2000 < run_at("0.002") < 10_000
    assert 17 <= run_at("0.5") <= 23
    assert run_at("1.8") > 23


def test_why_scale(app):
    begin(app, "scaling", "MSE of 63", "minimum is 23", "100 steps")
    training_state = run(app)
    assert (round(score(app, "mse")), round(score(app, "best_mse"))) == (63, 23)
    assert np.ptp(training_state.history.loss[-20:]) < 0.01 * score(app, "mse")
    app.click("Scale inputs")
    app.click("Auto")
    training_state = run(app)
    assert training_state.plan.space.curvature.bounds[0] == pytest.approx([1, 1])
    assert training_state.step == 100 and training_state.result.status is Status.CONVERGED


def test_batch_against_stochastic(app):
    begin(app, "batch-and-stochastic", "all 30 rows", "30 steps")
    app.player.seek(30)
    app.settle()
    (batch,) = app.session.snapshot.comparison_runs
    assert batch.step == 1 and batch.result.solution.mse > 10 * score(app, "mse")
    jumping = run(app)
    assert app.session.snapshot.advice.verdict is Verdict.OSCILLATES
    assert (np.diff(app.session.snapshot.comparison_runs[0].history.loss) < 0).all()
    app.click("Reset")
    app.click("Auto")
    calm = run(app)
    assert np.ptp(calm.history.loss[-100:]) < np.ptp(jumping.history.loss[-100:]) / 10


def test_why_descend_at_all(app, qtbot):
    def drag(name, value):
        for _ in range(40):
            if getattr(view.cost, name.lower()) < value:
                qtbot.keyClick(app.find(name, QSlider), Qt.Key_Right)
        assert getattr(view.cost, name.lower()) == value

    begin(app, "why-descend", "as much as one epoch", "1 million", "1,000", "about 250 epochs")
    view = app.window.show_tab("working").cost
    assert view.isVisible() and view.epochs == 20 and round(view.cost.break_even) == 1
    drag("Rows", 10**6)
    assert round(view.cost.break_even) == 1
    drag("Inputs", 1000)
    assert view.cost.break_even == pytest.approx(250, rel=0.01)


def test_an_outliers_pull(app):
    begin(app, "outlier", "x = 12 and exclude it", "from 0.21 to 1.", "x = 5")
    assert round(app.coefficients[1], 2) == 0.21
    app.session.select([9])
    app.qtbot.keyClick(app.window.fit_view.plot, Qt.Key_X)
    app.settle()
    intercept, slope = app.coefficients
    assert round(slope, 2) == 1
    app.context.commands["undo"].trigger()
    app.session.edit("Drag", set_values(app.session.table, 9, {"x": 5.0}))
    assert app.coefficients[1] == pytest.approx(slope) and app.coefficients[0] < intercept


def test_dependent_columns(app):
    begin(app, "dependent-columns", "Exact (normal equations)", "Exact (pseudo-inverse)")
    weights, mse = score(app, "coefficients"), score(app, "mse")
    assert weights[2] is None
    app.choose("Solver", "Exact (normal equations)")
    assert "Fahrenheit" in str(app.session.snapshot.error)
    app.choose("Solver", "Exact (pseudo-inverse)")
    assert score(app, "mse") == pytest.approx(mse)
    assert abs(app.coefficients[1] - weights[1]) > 0.5


def test_anscombes_quartet(app):
    begin(app, "anscombe", "Anscombe (1973)", "y = 3 + 0.5·x and R² = 0.67", "Predict")
    for target in ("y1", "y2", "y3", "y4"):
        app.pick("Target", target)
        assert app.session.document.spec.columns == ("x", target)
        assert [*app.coefficients.round(2), round(score(app, "r2"), 2)] == [3, 0.5, 0.67]


def test_over_and_underfitting(app, qtbot):
    begin(app, "overfitting", "Validate", "degree 10", "degree 3")
    plot = app.window.show_tab("validate").panel("scores").plot
    qtbot.waitUntil(lambda: plot.curve is not None)
    training, validation = plot.curve.training, plot.curve.validation
    assert training[9] < training[2] / 5 and min(validation[0], validation[9]) > 2 * validation[2]
    assert plot.curve.best == 3 and validation[9] > validation[0]
    for degree, key, presses in ((10, Qt.Key_Right, 9), (3, Qt.Key_Left, 7)):
        for _ in range(presses):
            qtbot.keyClick(plot, key)
            app.settle()
        assert len(app.coefficients) == degree + 1
