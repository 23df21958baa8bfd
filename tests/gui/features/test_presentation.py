import random
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QFontInfo, QKeySequence, QPainter
from PySide6.QtWidgets import (
    QAbstractButton,
    QInputDialog,
    QLabel,
    QMenu,
    QMessageBox,
    QSlider,
    QTextBrowser,
    QWidget,
)

from core.present.coach import Verdict
from core.project.analysis import Analysis
from core.project.lessons.model import Control, Goal, Key, Lesson, Question, QuestionKind, Step
from core.project.lessons.navigation import started
from core.project.sources.lessons import LESSONS, TRACKS
from core.project.sources.samples import SAMPLES
from gui.app.tabs import TABS
from gui.features.presentation.keys import KEYS, VIEWS, first_key
from gui.features.presentation.parts import parts_of_tab
from gui.features.presentation.stage import Stage
from gui.plotting.canvas import Canvas
from gui.views.fit.view import FitView
from gui.views.working.page import PageView
from gui.widgets.dialogs import Answer
from tests.editing import set_values

EVERYTHING = ["equation", *TABS, "loss", "landscape", "table", "guidance"]
LONG_TEXT = "Look at how the points scatter about the line, and say what you see. " * 16


@pytest.fixture
def stage(app):
    app.open(SAMPLES[1].open())
    app.qtbot.keyClick(app.window, Qt.Key_F5)
    shown = app.window.findChild(Stage)
    app.qtbot.waitActive(shown)
    assert shown.isFullScreen()
    shown.showNormal()
    shown.resize(1024, 768)
    app.settle()
    return shown


def press(app, stage, key):
    app.qtbot.keyClick(stage, key)
    app.settle()


def pick(app, stage, *path):
    """Choose an entry of the Show menu."""
    menu = stage.menu
    for text in path:
        menu.aboutToShow.emit()
        action = next(each for each in menu.actions() if each.text().split("\t")[0] == text)
        menu = QMenu.menuInAction(action)
    action.trigger()
    app.settle()


def with_view(**view):
    document = SAMPLES[1].open()
    return replace(document, view={**document.view, **view})


def visible(stage):
    return [name for name in EVERYTHING if name in stage.cards and stage.cards[name].isVisible()]


def test_a_clicker_steps_hides_the_answer_and_leaves(app, stage):
    equation = stage.cards["equation"]
    press(app, stage, Qt.Key_B)
    assert equation.text == "Price (M$) ≈ ? + ? · Floor"
    assert "MSE" not in stage.footer.position.text()
    press(app, stage, Qt.Key_B)
    assert equation.text == "Price (M$) ≈ 0.41 + 0.32 · Floor"
    for key in (Qt.Key_PageDown, Qt.Key_PageDown, Qt.Key_PageDown, Qt.Key_PageUp):
        press(app, stage, key)
    assert stage.footer.position.text().startswith("Step 2 ")
    app.qtbot.keyClick(stage, Qt.Key_Escape)
    assert app.find("Timeline").value() == 2


def test_the_teacher_picks_the_views(app, stage):
    def toggle(name):
        pick(app, stage, "Beside the tab", VIEWS[name])
        return visible(stage)

    press(app, stage, Qt.Key_PageDown)
    assert toggle("landscape") == ["equation", "fit", "loss", "landscape"]
    assert toggle("fit") == ["equation", "loss", "landscape"]
    assert toggle("loss") == ["equation", "landscape"]
    assert toggle("landscape") == ["equation", "landscape"]


def test_a_new_view_takes_the_place_of_the_oldest_where_room_is_short(app, stage):
    for key in (Qt.Key_PageDown, Qt.Key_3, Qt.Key_4):
        press(app, stage, key)
    assert visible(stage) == ["equation", "fit", "working", "landscape"]
    press(app, stage, Qt.Key_5)
    assert visible(stage) == ["equation", "working", "landscape"]
    assert stage.views["working"].neuron.isVisible()
    press(app, stage, Qt.Key_8)
    assert visible(stage) == ["equation", "working", "guidance"]
    assert stage.guidance.notes.text() == app.session.document.notes
    press(app, stage, Qt.Key_8)
    assert visible(stage) == ["equation", "working", "landscape"]


@pytest.mark.parametrize(("section", "count"), [("steps", 5), ("school", 7)])
def test_a_clicker_reveals_the_working_one_result_at_a_time(app, stage, section, count):
    app.open(with_view(tab="working", **{"working.section": section, "working.revealed": 1}))
    assert visible(stage) == ["working"]
    (reader,) = (each for each in stage.findChildren(PageView) if each.isVisible())
    bar, counts = reader.verticalScrollBar(), [len(reader.page)]
    for _ in range(12):
        before = bar.value()
        press(app, stage, Qt.Key_PageDown)
        assert 0 <= bar.value() - before <= reader.viewport().height()
        counts.append(len(reader.page))
    assert counts == sorted(counts) and set(counts) == {*range(1, count + 1)}
    assert not reader.turn(1) and app.session.document.settings.solver == "qr"
    assert "Press H to descend" in stage.footer.coach.message.text()
    end = bar.value()
    press(app, stage, Qt.Key_PageUp)
    assert 0 < bar.value() < end
    press(app, stage, Qt.Key_V)
    assert bar.value() == 0


def test_a_clicker_reads_a_step_to_its_end_before_the_next(app, stage):
    for key in (Qt.Key_4, Qt.Key_H):
        press(app, stage, key)
    bar, places = stage.views["working"].steps.reader.verticalScrollBar(), []
    while not app.player.step:
        places.append(bar.value())
        press(app, stage, Qt.Key_PageDown)
    # The line moves beside the last page; the next press begins the working of step 2.
    assert len(places) > 1 and places == sorted(set(places)) and bar.value() == places[-1]
    press(app, stage, Qt.Key_PageDown)
    assert (app.player.step, bar.value()) == (2, 0)
    press(app, stage, Qt.Key_PageUp)
    reader = stage.views["working"].steps.reader
    assert app.player.step == 1 and bar.value() > 0 and not reader.turn(1)


def test_back_from_step_0_returns_to_the_exact_fit(app, stage):
    for key in (Qt.Key_PageDown, Qt.Key_PageUp, Qt.Key_PageUp, Qt.Key_PageUp):
        press(app, stage, key)
    assert app.coefficients == pytest.approx([0.41, 0.32])


def test_a_guess_and_a_point_are_dragged_on_the_stage(app, stage):
    def drag(start, end):
        start, end = (plot.mapFromScene(plot.box.mapViewToScene(QPointF(*p))) for p in (start, end))
        app.qtbot.mousePress(plot.viewport(), Qt.LeftButton, pos=start)
        app.qtbot.mouseMove(plot.viewport(), end)
        app.qtbot.mouseRelease(plot.viewport(), Qt.LeftButton, pos=end)
        app.settle()

    plot = stage.findChild(FitView).plot
    # A hand strays a little sideways.
    drag((2, 1.1), (2.06, 1.5))
    assert app.session.table["Floor"].values[2] == 2
    assert app.session.table["Price (M$)"].values[2] == pytest.approx(1.5, abs=0.02)
    press(app, stage, Qt.Key_G)
    press(app, stage, Qt.Key_S)
    assert plot.marks.residual_style == "lines"
    x, y = plot.marks.handles[:, 1]
    drag((x, y), (x, 1.6))
    assert app.coefficients @ [1, x] == pytest.approx(1.6, abs=0.02)
    guess = app.coefficients
    app.click("Descend from here", within=stage)
    assert app.session.document.settings.start == pytest.approx(guess)
    assert not stage.guess_bar.isVisible()


def test_two_inputs_a_divergence_and_the_recovery_without_leaving(app, stage):
    app.open(SAMPLES[2].open(), features=["Floor"])
    pick(app, stage, "Model", "Inputs", "Bedrooms")
    assert "R² 0.4151" in stage.footer.position.text()
    pick(app, stage, "Solver", "Batch gradient descent")
    assert not stage.footer.coach.message.isVisible()
    for key in (Qt.Key_U, Qt.Key_U, Qt.Key_D, Qt.Key_U, Qt.Key_U, Qt.Key_E):
        press(app, stage, key)
    assert stage.footer.solver.text() == "Batch, rate 2"
    assert app.session.snapshot.advice.verdict is Verdict.DIVERGED
    assert stage.footer.coach.fix.isVisible()
    for key in (Qt.Key_F, Qt.Key_E):
        press(app, stage, key)
    assert app.coefficients == pytest.approx([-0.2086474501, 0.0076127125, 0.2455284553], rel=1e-3)


def test_a_guess_brings_the_fit_onto_the_stage(app, stage):
    press(app, stage, Qt.Key_4)
    press(app, stage, Qt.Key_1)
    pick(app, stage, "Guess")
    assert visible(stage) == ["equation", "fit", "working"]
    pick(app, stage, "Guess")
    assert visible(stage) == ["equation", "working"]


def test_a_penalty_is_chosen_and_strengthened_on_the_stage(app, stage):
    assert not stage.parameters.isVisible()
    pick(app, stage, "Model", "Loss", "Ridge")
    strength, slope = app.session.document.spec.ridge, app.coefficients[1]
    (slider,) = (each for each in stage.parameters.findChildren(QSlider) if each.isVisible())
    app.qtbot.keyClick(slider, Qt.Key_End)
    app.settle()
    assert app.session.document.spec.ridge > strength > 0
    assert 0 < app.coefficients[1] / slope < 1
    assert "penalty" in stage.footer.position.text()


def test_a_message_opens_over_the_stage(app, stage):
    app.session.worker.refused.emit("No.")
    box = app.window.findChild(QMessageBox)
    assert box.windowHandle().transientParent() is stage.windowHandle()
    box.close()


def test_a_rate_is_typed_on_the_stage(app, stage):
    press(app, stage, Qt.Key_Z)
    press(app, stage, Qt.Key_N)
    dialog = stage.findChild(QInputDialog)
    dialog.setTextValue("0,1")
    dialog.accept()
    stage.turn(1)
    app.settle()
    assert np.allclose(app.coefficients, [0.105, 0.274])


@pytest.mark.parametrize("sample", SAMPLES[1:], ids=lambda sample: sample.file)
def test_all_text_is_at_least_20_pixels(app, stage, sample, monkeypatch):
    sizes, set_font = set(), QPainter.setFont

    def record(painter, font):
        sizes.add(QFontInfo(font).pixelSize() * abs(painter.transform().determinant()) ** 0.5)
        set_font(painter, font)

    app.open(sample.open(), solver="batch", learning_rate=3)
    app.player.seek(3)
    monkeypatch.setattr(QPainter, "setFont", record)
    for key in (Qt.Key_3, Qt.Key_W, Qt.Key_8):
        press(app, stage, key)
        stage.grab()
    for tab in TABS:
        app.session.set_view("tab", tab)
        parts = parts_of_tab(app.session, tab)
        for _ in parts.labels if parts else [None]:
            press(app, stage, Qt.Key_K)
            stage.grab()
            sizes |= label_sizes(stage)
    app.session.set_view("tab", "fit")
    stage.guess_bar.set_guessing(True)
    app.settle()
    stage.grab()
    assert sizes
    assert min(sizes | label_sizes(stage)) >= 20


def label_sizes(stage):
    return {
        widget.fontInfo().pixelSize()
        for widget in stage.findChildren(QWidget)
        if isinstance(widget, QLabel | QAbstractButton) and widget.isVisible() and widget.text()
    }


def test_h_starts_the_descent_to_check_by_hand(app, stage):
    press(app, stage, Qt.Key_H)
    press(app, stage, Qt.Key_PageDown)
    assert app.coefficients == pytest.approx([0.105, 0.274])


def test_the_loss_waits_for_a_curve_unless_it_is_asked_for(app, stage):
    assert visible(stage) == ["equation", "fit"]
    press(app, stage, Qt.Key_3)
    press(app, stage, Qt.Key_PageDown)
    assert visible(stage) == ["equation", "fit", "loss", "landscape"]
    pick(app, stage, "Solver", "Exact (QR)")
    assert visible(stage) == ["equation", "fit", "landscape"]
    press(app, stage, Qt.Key_2)
    assert "loss" in visible(stage)


def test_a_race_gives_the_loss_the_most_room(app, stage):
    press(app, stage, Qt.Key_C)
    app.qtbot.waitUntil(lambda: stage.cards["loss"].width() > stage.cards["fit"].width())
    assert stage.cards["loss"].x() < stage.cards["fit"].x()


def test_the_arrow_keys_move_a_new_guess(app, stage):
    press(app, stage, Qt.Key_G)
    before = app.coefficients
    app.qtbot.keyClick(stage.focusWidget(), Qt.Key_Up)
    assert app.coefficients[0] > before[0]


def test_the_bracket_keys_open_the_lessons_and_nothing_is_asked(app, stage):
    for key, place in ((Qt.Key_BracketRight, 0), (Qt.Key_BracketRight, 1), (Qt.Key_BracketLeft, 0)):
        press(app, stage, key)
        assert app.session.document.title == LESSONS[place].title and stage.guidance.isVisible()
        for _ in range(4):
            press(app, stage, Qt.Key_PageDown)
        app.player.pause()


def test_the_menu_lists_the_course_by_track(app, stage):
    track = TRACKS[-1]
    pick(app, stage, "Samples and lessons", track.title, track.lessons[0].title)
    assert stage.guidance.heading.text().startswith(track.lessons[0].title)


def test_y_goes_through_the_unused_columns(app, stage):
    app.open({"x": [1, 2, 4], "a": [2, 4, 8], "b": [3, 6, 12]}, target="a", features=["x"])
    for target, slope in (("b", 3), ("a", 2)):
        press(app, stage, Qt.Key_Y)
        assert app.session.document.spec.columns == ("x", target)
        assert app.coefficients == pytest.approx([0, slope])


@pytest.mark.parametrize("tab", TABS)
def test_f5_presents_the_tab_on_show_whatever_was_chosen_for_another(app, tab):
    other = ["landscape"] if tab == "results" else ["results", "table"]
    app.open(with_view(**{"present.views": other}))
    app.window.show_tab(tab)
    app.qtbot.keyClick(app.window, Qt.Key_F5)
    app.settle()
    assert set(visible(app.window.findChild(Stage))) - {"equation"} == {tab}


def test_keys_and_the_menu_reach_every_tab_its_parts_and_the_table(app, stage):
    seen = []
    for _ in TABS:
        press(app, stage, Qt.Key_J)
        seen += stage.programme.cards
    assert sorted(seen) == sorted(TABS)
    pick(app, stage, "Tab", "Validate", "Ridge and lasso")
    assert stage.views["validate"].panel("penalty").isVisible()
    press(app, stage, Qt.Key_K)
    assert stage.views["validate"].panel("inputs").isVisible()
    app.qtbot.keyClick(stage, Qt.Key_2, Qt.ControlModifier)
    press(app, stage, Qt.Key_W)
    grid = stage.views["table"].grid
    cell = grid.visualRect(grid.cells.index(3, 0)).center()
    app.qtbot.mouseClick(grid.viewport(), Qt.LeftButton, pos=cell)
    assert visible(stage) == ["equation", "fit", "table"] and list(app.session.selection) == [3]


def test_page_down_scrolls_the_results_and_starts_no_descent(app, stage):
    pick(app, stage, "Tab", "Results")
    for _ in range(6):
        press(app, stage, Qt.Key_PageDown)
    bar = stage.views["results"].area.verticalScrollBar()
    assert bar.value() == bar.maximum() > 0 and not app.session.document.settings.descends


def test_a_clicker_plays_a_descent_to_its_outcome_and_can_skip_there(app, stage):
    app.open(next(each for each in LESSONS if each.name == "batch-and-stochastic").open())
    press(app, stage, Qt.Key_PageDown)
    assert app.player.is_playing
    press(app, stage, Qt.Key_PageDown)
    assert app.player.training_state.step == 60 and not app.player.is_playing
    press(app, stage, Qt.Key_PageDown)
    assert app.session.document.progress.position == 1


def test_a_clicker_walks_through_a_lesson_and_records_no_answer(app, stage):
    question = Question(
        QuestionKind.CHOICE, "Does it rise?", ("No", "Yes"), Key(1), explanation="By **0.32**."
    )
    descent = with_view()
    descent = replace(descent, settings=replace(descent.settings, solver="batch"))
    working = {"working.section": "school", "working.only": [3, 5], "working.revealed": 1}
    steps = (
        Step(with_view(answer_hidden=True), "Five *flats*.", question, outcome=with_view()),
        Step(with_view(tab="working", **working), "Work it out."),
        Step(descent, "Descend.", controls=(Control.PLAYBACK, Control.LOSS)),
    )
    app.open(started(Lesson("Flats", steps)))
    guidance = stage.guidance

    def click(key=Qt.Key_PageDown):
        press(app, stage, key)
        return int(guidance.heading.text().split()[-3])

    assert guidance.text.toPlainText() == "Five flats." and "Yes" in guidance.choices.toPlainText()
    assert not guidance.outcome.isVisible() and "?" in stage.cards["equation"].text
    assert click() == 1 and "0.32" in stage.cards["equation"].text
    assert guidance.outcome.toPlainText() == "Answer: B, Yes\nBy 0.32."
    assert click(Qt.Key_PageUp) == 1 and not guidance.outcome.isVisible()
    assert [click(), click(), click()] == [1, 2, 2]
    page = stage.views["working"].school.reader.page
    assert [section.number for section in page] == [3, 5]
    assert click() == 3 and visible(stage) == ["equation", "fit", "loss", "guidance"]
    click()
    app.qtbot.waitUntil(lambda: app.player.step > 0)
    app.player.pause()
    assert click() == 3 and "end of the lesson" in stage.footer.coach.message.text()
    assert click(Qt.Key_PageUp) == 2
    assert not app.session.document.progress.has_answers


def test_a_goal_is_checked_on_the_stage(app, stage):
    goal = Question(QuestionKind.GOAL, "", goals=(Goal("mse", 0.01),))
    app.open(started(Lesson("Flats", (Step(replace(with_view(), guess=(0, 0)), "Drag.", goal),))))
    assert "MSE below 0.01" in stage.guidance.prompt.toPlainText()
    assert "Reached" not in stage.guidance.goal.text()
    app.session.adjust(guess=(0.4, 0.3))
    app.settle()
    assert "Reached" in stage.guidance.goal.text()


@pytest.mark.parametrize("tab", ["fit", "checks", "validate", "predict"])
def test_long_notes_are_paged_and_squeeze_no_plot(app, stage, tab):
    app.open(replace(with_view(tab=tab), notes=LONG_TEXT))

    def has_room():
        plots = [each for each in stage.findChildren(Canvas) if each.isVisible()]
        assert plots and all(each.width() >= 260 and each.height() >= 240 for each in plots)

    app.qtbot.waitUntil(has_room)
    press(app, stage, Qt.Key_PageDown)
    assert stage.guidance.area.verticalScrollBar().value() > 0 and not app.player.step


def test_work_from_before_the_presentation_is_still_asked_about(app, monkeypatch):
    app.session.edit("Edit", set_values(app.session.table, 0, {"Income": 99.0}))
    app.qtbot.keyClick(app.window, Qt.Key_F5)
    stage, asked = app.window.findChild(Stage), []
    app.qtbot.waitUntil(stage.isActiveWindow)
    monkeypatch.setattr(
        "gui.features.files.saving.ask", lambda _, text, **__: asked.append(text) or Answer.REJECT
    )
    press(app, stage, Qt.Key_BracketRight)
    assert asked and app.session.table["Income"].values[0] == 99


def test_f1_lists_the_keys_of_the_stage(app, stage):
    stage.showFullScreen()
    press(app, stage, Qt.Key_F1)
    text = app.find("Keys", QTextBrowser).toPlainText()
    assert "Race three solvers" in text and "Save" not in text


@pytest.mark.parametrize("seed", range(2))
def test_any_keys_in_any_order_leave_a_true_picture(app, stage, seed):
    chance = random.Random(seed)
    # The rest open a window or a menu, or leave.
    names = [name for name in KEYS if name not in ("rate", "menu", "keys", "leave")]
    for name in chance.choices([*names, *["step", "back", "next_lesson"] * 3], k=80):
        app.qtbot.keySequence(stage, QKeySequence(first_key(name)))
        app.player.pause()
        app.settle()
        stage.grab()
        assert stage.programme.cards
        shown, fresh = app.session.snapshot, Analysis().snapshot(app.session.document)
        assert str(shown.error) == str(fresh.error)
        if shown.result:
            assert shown.result.steps == fresh.result.steps
            np.testing.assert_array_equal(shown.result.coefficients, fresh.result.coefficients)


@pytest.mark.parametrize("may_reveal", [False, True])
def test_a_hidden_fit_is_revealed_only_if_the_lessons_step_allows_it(app, stage, may_reveal):
    step = Step(with_view(answer_hidden=True), "Guess.", controls=(Control.TOOLS,) * may_reveal)
    app.open(started(Lesson("Hidden", (step,))))
    buttons = [each for each in stage.findChildren(QAbstractButton) if each.isVisible()]
    assert ("Answer" in [each.accessibleName() for each in buttons]) is may_reveal
    press(app, stage, Qt.Key_B)
    assert app.session.answer_hidden is not may_reveal
    app.open(SAMPLES[1].open())
    app.click("Answer", stage)
    assert app.session.answer_hidden
