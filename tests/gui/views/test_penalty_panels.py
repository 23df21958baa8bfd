"""The sections "Ridge and lasso" and "Which inputs matter?" of the Validate tab."""

import threading
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton

import core
from core.progress import report
from gui.app.view_keys import ANSWER_HIDDEN
from gui.views.validate import penalty
from gui.views.validate.penalty import PenaltyPanel
from gui.views.validate.ranking import RankingPanel
from tests.core.model.test_lasso import PLAIN, ROWS
from tests.core.model.test_ranking import wide
from tests.gui.labels import visible_text


def section(app, kind):
    app.window.show_tab("validate")
    app.click("Ridge and lasso" if kind is PenaltyPanel else "Which inputs matter?")
    app.settle()
    return app.window.findChild(kind)


@pytest.fixture
def paths(app):
    app.open(ROWS, target="y", features=PLAIN)
    return section(app, PenaltyPanel)


@pytest.fixture
def ranked(app):
    app.open(wide(50, 60), target="y", features=["x0"])
    return section(app, RankingPanel)


def ticked(panel):
    model = panel.list.model()
    cells = (model.index(row, 0) for row in range(model.rowCount()))
    return [cell.data() for cell in cells if cell.data(Qt.CheckStateRole) == Qt.Checked]


def test_looking_changes_nothing(app, paths):
    app.click("Ridge", paths)
    assert paths.errors.path.penalty == "ridge"
    section(app, RankingPanel)
    assert app.session.undo_stack.count() == 0 and not app.session.snapshot.problem.penalty


def test_the_best_strength_is_that_of_the_command_line(app, paths):
    path = paths.errors.path
    app.click("Use the best λ")
    wanted = core.fit(ROWS, "y", PLAIN, lasso="cv")
    np.testing.assert_allclose(app.coefficients, wanted.coefficients)
    assert app.session.document.spec.cross_validated == wanted.problem.spec.cross_validated
    assert paths.weights.current == paths.errors.current == wanted.problem.spec.lasso
    assert not app.find("Use the best λ").isEnabled()

    app.click("Use the one-standard-error λ")
    assert app.session.document.spec.lasso == path.strengths[path.one_standard_error]
    assert paths.errors.path is path and app.session.undo_stack.count() == 2


def test_a_drag_marks_a_strength_and_a_button_uses_it(app, paths, qtbot):
    plot, strengths = paths.weights, paths.weights.path.strengths
    qtbot.mousePress(plot.viewport(), Qt.LeftButton, pos=plot.position_of(60).toPoint())
    assert plot.marked == paths.errors.marked == strengths[60]
    qtbot.mouseMove(plot.viewport(), plot.position_of(0).toPoint())
    qtbot.mouseRelease(plot.viewport(), Qt.LeftButton, pos=plot.position_of(0).toPoint())
    app.settle()
    assert app.session.undo_stack.count() == 0
    app.click("Use this λ")
    assert not app.coefficients[1:].any() and plot.marked is None
    app.session.undo_stack.undo()
    assert app.session.document.spec.lasso == 0


def test_the_arrow_keys_step_along_the_path(app, paths, qtbot):
    plot, strengths = paths.errors, paths.errors.path.strengths
    plot.setFocus()
    found = []
    for key in (Qt.Key_Left, Qt.Key_Right, Qt.Key_Right, Qt.Key_Left):
        qtbot.keyClick(plot, key)
        app.settle()
        found.append(plot.marked)
    assert found == [None, strengths[-1], strengths[-2], strengths[-1]]
    app.click("Ridge", paths)
    assert plot.marked is None and app.session.undo_stack.count() == 0


def test_an_input_has_one_colour_in_both_plots(app, paths):
    def colours(plot):
        return {plot.path.terms[each.term]: each.colour for each in plot.named}

    own, ranked = colours(paths.weights), colours(section(app, RankingPanel).plot)
    shared = own.keys() & ranked.keys()
    assert len(shared) > 1 and all(own[name] == ranked[name] for name in shared)
    assert len(set(ranked.values())) == len(ranked)


def test_large_errors_are_listed_in_full(app):
    app.open(wide(50, 40) * 30_000, target="y", features=["x0"])
    view = section(app, RankingPanel).list
    assert view.columnWidth(1) > view.fontMetrics().horizontalAdvance(
        view.model().index(0, 1).data()
    )


def test_it_follows_the_models_penalty_and_replaces_it(app, paths):
    app.pick("Loss", "Ridge")
    assert paths.errors.path.penalty == "ridge"
    app.click("Lasso", paths)
    app.click("Use the best λ")
    spec = app.session.document.spec
    assert (spec.ridge, spec.lasso) == (
        0,
        core.fit(ROWS, "y", PLAIN, lasso="cv").to_dict()["lasso"],
    )


def test_a_copy_for_export_shows_the_paths_that_were_picked(app, paths, qtbot):
    app.click("Ridge", paths)
    copy = PenaltyPanel(replace(app.context, bare=True))
    qtbot.addWidget(copy)
    copy.show()
    app.settle()
    assert copy.weights.path.penalty == "ridge"


def test_a_logistic_model_is_scored_by_log_loss(app):
    app.open(ROWS, target="won", features=PLAIN)
    assert section(app, PenaltyPanel).errors.titles["left"] == "Cross-validated log loss"


def test_a_model_with_more_inputs_than_rows_gets_its_penalty_here(app):
    app.open(wide(30, 40), target="y")
    section(app, PenaltyPanel)
    app.click("Use the one-standard-error λ")
    assert app.coefficients[[8, 20, 34]].all() and np.count_nonzero(app.coefficients) < 30


@pytest.mark.parametrize("kind", [PenaltyPanel, RankingPanel])
def test_a_hidden_answer_and_a_refusal_are_explained(app, kind):
    app.open(ROWS[:2], target="y", features=["x"])
    panel = section(app, kind)
    assert "at least 3 training rows" in visible_text(panel)
    app.open(ROWS, target="y", features=["x"])
    section(app, kind)
    app.session.set_view(ANSWER_HIDDEN, True)
    assert visible_text(panel) == "The answer is hidden." and not panel.body.isVisible()


def test_stopped_work_can_be_started_again(app, paths, qtbot, monkeypatch):
    def endless(*_):
        while True:
            report("Working")
            threading.Event().wait(0.005)

    with monkeypatch.context() as patched:
        patched.setattr(penalty, "penalty_path", endless)
        qtbot.mouseClick(app.find("Ridge", QAbstractButton, paths), Qt.LeftButton)
        app.session.worker.cancel(app.session.worker.longest_running().channel)
        app.settle()
    assert "Stopped" in visible_text(paths)
    app.click("Start again")
    assert paths.errors.isVisible() and paths.errors.path.penalty == "ridge"


def test_the_choice_is_one_undo_step_and_results_gives_the_caution(app, ranked):
    assert "optimistic" in visible_text(ranked)
    ranking = ranked.work.value
    app.click("Use these 3 inputs")
    assert set(app.session.document.spec.features) == {"x7", "x19", "x33"}
    assert ranked.work.value is ranking and app.find("In use", QAbstractButton)
    app.window.show_tab("results")
    app.settle()
    assert "optimistic" in visible_text(app.window)
    app.session.undo_stack.undo()
    spec = app.session.document.spec
    assert spec.features == ("x0",) and not spec.has_selected_inputs


def test_inputs_are_ticked_by_key_by_plot_and_by_rule(app, ranked, qtbot):
    first = ticked(ranked)
    ranked.list.setFocus()
    ranked.list.setCurrentIndex(ranked.list.model().index(0, 1))
    qtbot.keyClick(ranked.list, Qt.Key_Space)
    assert ticked(ranked) == first[1:] and not app.player.is_playing
    plot = ranked.plot
    qtbot.mouseClick(plot.viewport(), Qt.LeftButton, pos=plot.position_of(0).toPoint())
    assert not ticked(ranked) and not app.find("Tick an input").isEnabled()
    app.click("Fewest (3)")
    assert ticked(ranked) == first and app.session.undo_stack.count() == 0


def test_a_column_with_gaps_keeps_the_ranking_when_it_is_chosen(app):
    frame = wide(40, 35)
    frame.loc[3, "x7"] = np.nan
    app.open(frame, target="y", features=["x0"])
    panel = section(app, RankingPanel)
    ranking = panel.work.value
    app.click(f"Use these {ranking.fewest} inputs")
    assert "x7" in app.session.document.spec.features and panel.work.value is ranking


@pytest.mark.parametrize("kind", [PenaltyPanel, RankingPanel])
def test_a_bare_copy_has_no_controls(app, qtbot, kind):
    app.open(ROWS, target="y", features=PLAIN, ridge=0.1)
    panel = kind(replace(app.context, bare=True))
    qtbot.addWidget(panel)
    panel.show()
    app.settle()
    assert panel.body.isVisible()
    assert not [each for each in panel.findChildren(QAbstractButton) if each.isVisible()]


def test_inputs_that_enter_together_share_an_error(app):
    frame = wide(150, 35)
    frame["y"] = (frame["y"] > frame["y"].median()).map({True: "yes", False: "no"})
    app.open(frame, target="y", features=["x0"], loss="logistic")
    panel = section(app, RankingPanel)
    ranking, model = panel.work.value, panel.list.model()
    shown = [model.index(row, 1).data() for row in range(model.rowCount())]
    together = [size for size in range(1, ranking.sizes[-1]) if size not in ranking.sizes]
    assert together and all(shown) and all(shown[size - 1] == shown[size] for size in together)
    assert float(shown[ranking.best_size - 1]) == pytest.approx(ranking.errors.min(), rel=1e-3)


def test_the_title_of_results_keeps_lambda_with_its_value(app):
    app.open(ROWS, target="y", features=PLAIN, lasso=0.03)
    app.window.show_tab("results")
    app.settle()
    assert "λ\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}0.03" in visible_text(app.window)
