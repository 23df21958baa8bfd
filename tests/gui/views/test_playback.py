import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt

from core.project.analysis import fit_document
from core.project.sources.generator import Recipe, generate
from core.project.sources.samples import SAMPLES
from core.solvers.settings import SOLVERS
from tests.editing import set_values

APARTMENTS = SAMPLES[1]


def wait_for_the_end(app):
    app.qtbot.waitUntil(lambda: not app.player.is_playing, timeout=120_000)
    app.settle()


def step_of(app):
    return app.session.snapshot.training_state.step


def status(app):
    return app.find("Status").text()


@pytest.mark.parametrize("key", SOLVERS)
def test_each_solver_ends_on_the_fit_that_the_core_gives(app, key):
    app.choose("Solver", SOLVERS[key].label)
    if SOLVERS[key].descends:
        assert step_of(app) == 0
        app.choose("Speed", "Top speed")
        app.click("Run")
        wait_for_the_end(app)
        assert status(app).startswith("Converged after")
    assert app.coefficients.tolist() == fit_document(app.session.document).coefficients.tolist()


def test_only_the_solvers_own_settings_show(app):
    def shown():
        names = ("Learning rate", "Batch size", "Epochs", "Seed", "Shuffle rows")
        widgets = app.window.solver_panel.findChildren(object)
        visible = {
            w.accessibleName() for w in widgets if hasattr(w, "isVisibleTo") and w.isVisible()
        }
        return [name for name in names if name in visible]

    assert shown() == []
    app.choose("Solver", "Batch gradient descent")
    assert shown() == ["Learning rate"]
    app.click("More settings")
    assert shown() == ["Learning rate", "Epochs"]
    app.choose("Solver", "Mini-batch gradient descent")
    assert shown() == ["Learning rate", "Batch size", "Epochs", "Seed", "Shuffle rows"]


def test_the_run_by_hand_from_the_controls(app):
    app.open(APARTMENTS.open())
    app.choose("Solver", "Mini-batch gradient descent")
    app.click("Scale inputs")
    app.click("More settings")
    app.click("Shuffle rows")
    app.enter("Batch size", "2")
    app.enter("Epochs", "3")
    app.enter("Learning rate", "0,1")
    for _ in range(9):
        app.click("Step")
    assert app.coefficients == pytest.approx([0.212229, 0.337544], abs=1e-6)
    assert not app.find("Step").isEnabled()
    assert app.session.snapshot.training_state.batch.tolist() == [4]
    app.click("Back")
    assert app.session.snapshot.training_state.batch.tolist() == [2, 3]
    app.click("Reset")
    assert app.coefficients.tolist() == [0, 0]


def test_run_and_pause_by_key_and_the_plots_move_together(app):
    app.qtbot.keyClick(app.window, Qt.Key_R, Qt.ControlModifier)
    app.qtbot.waitUntil(lambda: step_of(app) >= 3, timeout=30_000)
    app.click("Pause")
    assert not app.player.is_playing
    steps, losses = app.window.loss_view.plot.training.getData()
    assert steps.tolist() == list(range(step_of(app) + 1))
    x, y = (app.session.table[name].values for name in ("Education", "Income"))
    b, w = app.coefficients
    assert [losses[0], losses[-1]] == pytest.approx([np.mean(y**2), np.mean((y - b - w * x) ** 2)])
    path = app.window.landscape_view.terrain.path
    assert path[-1] == pytest.approx([b + w * x.mean(), w * x.std()])


def test_an_exact_fit_marks_the_minimum_and_offers_a_descent(app):
    app.open(APARTMENTS.open())
    plot = app.window.loss_view.plot
    assert plot.minimum.getData()[1] == pytest.approx([0.0012] * 2)
    app.click("Log")
    assert plot.minimum.getData()[1] == pytest.approx([np.log10(0.0012)] * 2)
    app.click("Run a descent")
    assert app.player.is_playing
    assert app.session.document.settings.solver == "batch"


def test_the_loss_can_be_a_sum_of_squares_by_epoch_with_validation(app):
    app.open(SAMPLES[0].open(), solver="sgd", validation=0.2)
    app.player.seek(48)
    menu = app.find("Loss options").menu()
    for text in ("Sum of squares", "By epoch"):
        menu.aboutToShow.emit()
        next(action for action in menu.actions() if action.text() == text).trigger()
    app.settle()
    plot, result = app.window.loss_view.plot, app.session.snapshot.result
    assert [each[-1] for each in plot.training.getData()] == pytest.approx([2, 24 * result.mse])
    assert plot.validation.isVisible()
    assert plot.validation.getData()[1][-1] == pytest.approx(24 * result.validation_mse)


def test_scrubbing_back_and_continuing_at_another_rate(app):
    app.open(APARTMENTS.open(), solver="batch")
    app.player.seek(40)
    app.settle()
    timeline = app.find("Timeline")
    app.qtbot.mouseClick(timeline, Qt.LeftButton, pos=QPoint(timeline.width() // 4, 10))
    app.settle()
    assert step_of(app) in (9, 10)
    step, before = step_of(app), app.coefficients
    app.enter("Learning rate", "1")
    assert (step_of(app), app.coefficients.tolist()) == (step, before.tolist())
    app.click("Step")
    # With one scaled input the bowl is round, and a rate of 1 lands on its bottom.
    assert app.coefficients == pytest.approx([0.41, 0.32])


def test_the_slider_shows_the_limit_and_the_coach_repairs_a_divergence(app):
    app.open(APARTMENTS.open(), solver="batch", scale=False)
    assert app.window.solver_panel.limit.text() == "Stable below 0.298 on this data"
    app.qtbot.keyClick(app.find("Learning rate slider"), Qt.Key_End)
    app.settle()
    assert "will diverge" in status(app)
    app.choose("Speed", "Top speed")
    app.click("Run")
    wait_for_the_end(app)
    assert status(app).startswith("Diverged")
    assert np.isfinite(app.window.loss_view.plot.training.getData()[1]).all()
    app.window.grab()
    app.click(app.session.snapshot.advice.fix)
    wait_for_the_end(app)
    assert app.coefficients == pytest.approx([0.41, 0.32], rel=1e-5)


@pytest.mark.parametrize("text", ["fast", "-1", "0", "NA"])
def test_a_bad_rate_is_refused_and_the_old_one_stays(app, text):
    app.open(APARTMENTS.open(), solver="batch")
    app.enter("Learning rate", text)
    assert "positive number" in status(app)
    assert app.find("Learning rate").text() == "0.15"


def test_a_race_advances_by_epochs_and_is_labelled(app):
    app.click("Race")
    app.click("Pause")
    app.player.seek(3)
    app.settle()
    assert [run.step for run in app.session.snapshot.comparison_runs] == [3 * 5, 3 * 30]
    view = app.window.loss_view
    assert [curve.getData()[0][-1] for curve in view.plot.comparison_runs] == [3, 3]
    assert [entry.text for entry in view.legend.entries] == [
        "Batch",
        "A  Mini-batch",
        "B  Stochastic",
    ]
    assert view.legend.entries[1].tip.startswith("Mini-batch of 6, rate ")
    assert len(app.window.landscape_view.terrain.comparison_runs) == 2
    app.click("Clear")
    assert not view.plot.comparison_runs


def test_a_pinned_run_stays_while_another_one_runs(app):
    app.open(APARTMENTS.open(), solver="batch", scale=False, learning_rate=0.1)
    app.click("Step")
    app.click("Pin run")
    app.click("Scale inputs")
    (pinned,) = app.window.landscape_view.terrain.comparison_runs
    assert pinned[-1] == pytest.approx([0.105 + 2 * 0.274, 0.274 * np.sqrt(2)])


def test_a_finished_run_follows_an_edit_to_its_new_end(app):
    app.open(APARTMENTS.open(), solver="batch")
    app.context.commands["finish"].trigger()
    app.settle()
    app.session.edit("Edit", set_values(app.session.table, 0, {"Price (M$)": 5.0}))
    app.settle()
    expected = np.polyfit(range(5), [5, 0.7, 1.1, 1.4, 1.65], 1)[::-1]
    assert app.coefficients == pytest.approx(expected, rel=1e-5)


def test_a_long_run_shows_progress_and_can_be_cancelled(app):
    app.open(generate(Recipe(rows=20_000, inputs=3)), solver="sgd", epochs=10**9)
    app.context.commands["finish"].trigger()
    app.qtbot.waitUntil(app.window.status_line.cancel.isVisible, timeout=30_000)
    app.click("Cancel")
    assert step_of(app) == app.session.document.step == 0
    app.click("Step")
    assert step_of(app) == 1


@pytest.mark.parametrize("is_log", [False, True])
def test_the_label_of_the_minimum_stays_just_under_its_line(app, is_log):
    app.open(SAMPLES[0].open(), solver="batch", learning_rate=2.5)
    app.session.set_view("loss.log", is_log)
    plot = app.window.loss_view.plot
    for step in (0, 5, 30):
        app.player.seek(step)
        app.settle()
        plot.grab()
        line = plot.box.mapViewToScene(QPointF(0, plot.minimum.yData[0])).y()
        label = plot.minimum_label.sceneBoundingRect()
        assert label.top() == pytest.approx(line, abs=2)
        assert label.bottom() <= plot.box.sceneBoundingRect().bottom() + 1


def test_an_exact_solver_ends_a_race(app):
    app.click("Race")
    app.choose("Solver", "Exact (QR)")
    assert not app.session.snapshot.comparison_runs
