import random
import re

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
from core.project.sources.lessons import LESSONS
from core.project.sources.samples import SAMPLES
from gui.features.presentation.keys import KEYS, VIEWS, first_key
from gui.features.presentation.stage import Stage
from gui.views.fit.view import FitView
from gui.views.working.page import PageView
from gui.widgets.dialogs import Answer
from tests.editing import set_values

EVERYTHING = ["equation", "fit", "working", "neuron", "cost", "loss", "landscape", "guidance"]


@pytest.fixture
def stage(app):
    app.open(SAMPLES[1].open())
    app.qtbot.keyClick(app.window, Qt.Key_F5)
    shown = app.window.findChild(Stage)
    app.qtbot.waitActive(shown)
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


def visible(stage):
    return [name for name in EVERYTHING if name in stage.cards and stage.cards[name].isVisible()]


def test_a_clicker_steps_hides_the_answer_and_leaves(app, stage):
    assert stage.isFullScreen()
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
        pick(app, stage, "Views", VIEWS[name])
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
    assert visible(stage) == ["equation", "fit", "neuron", "landscape"]
    press(app, stage, Qt.Key_8)
    assert visible(stage) == ["equation", "neuron", "guidance"]
    assert stage.cards["guidance"].text.toPlainText() == app.session.document.notes
    press(app, stage, Qt.Key_8)
    assert visible(stage) == ["equation", "fit", "neuron", "landscape"]


def test_a_clicker_reveals_the_first_lesson_one_result_at_a_time(app, stage):
    stage.showNormal()
    stage.resize(1024, 768)
    pick(app, stage, "Samples and lessons", "1.  The normal equations by hand")
    assert visible(stage) == ["fit", "working", "guidance"]
    reader = stage.cards["working"].findChild(PageView)
    bar, counts = reader.verticalScrollBar(), [len(reader.page)]
    for _ in range(9):
        before = bar.value()
        press(app, stage, Qt.Key_PageDown)
        assert 0 <= bar.value() - before <= reader.viewport().height()
        counts.append(len(reader.page))
    assert counts == sorted(counts) and set(counts) == {1, 2, 3, 4, 5}
    assert not reader.turn(1) and app.session.document.settings.solver == "normal"
    assert "H starts a descent" in stage.footer.coach.message.text()
    end = bar.value()
    press(app, stage, Qt.Key_PageUp)
    assert 0 < bar.value() < end
    press(app, stage, Qt.Key_V)
    assert bar.value() == 0


def test_a_clicker_reads_a_step_to_its_end_before_the_next(app, stage):
    for key in (Qt.Key_4, Qt.Key_H):
        press(app, stage, key)
    bar, places = stage.cards["working"].findChild(PageView).verticalScrollBar(), []
    while not app.player.step:
        places.append(bar.value())
        press(app, stage, Qt.Key_PageDown)
    # The line moves beside the last page; the next press begins the working of step 2.
    assert len(places) > 1 and places == sorted(set(places)) and bar.value() == places[-1]
    press(app, stage, Qt.Key_PageDown)
    assert (app.player.step, bar.value()) == (2, 0)
    press(app, stage, Qt.Key_PageUp)
    reader = stage.cards["working"].findChild(PageView)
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
    pick(app, stage, "Samples and lessons", "2.  From line to plane")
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
    stage.showNormal()
    stage.resize(1024, 768)
    app.player.seek(3)
    monkeypatch.setattr(QPainter, "setFont", record)
    for views in (["fit"], ["working"], ["cost"], ["fit", "neuron"], ["neuron", "guidance"]):
        app.session.set_view("present.views", ["equation", "loss", "landscape", *views])
        app.settle()
        stage.grab()
    app.session.set_view("present.views", ["equation", "fit", "neuron"])
    stage.guess_bar.set_guessing(True)
    app.settle()
    stage.grab()
    assert sizes
    for widget in stage.findChildren(QWidget):
        if isinstance(widget, QLabel | QAbstractButton) and widget.isVisible() and widget.text():
            sizes.add(widget.fontInfo().pixelSize())
    assert min(sizes) >= 20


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


def test_every_lesson_shows_its_guidance_with_keys_and_the_fit(app, stage):
    stage.showNormal()
    stage.resize(1024, 768)
    for lesson in LESSONS:
        press(app, stage, Qt.Key_BracketRight)
        app.settle()
        guidance = stage.cards["guidance"]
        assert app.session.document.title == lesson.title
        assert guidance.isVisible() and not guidance.text.verticalScrollBar().isVisible()
        assert "fit" in visible(stage) or lesson.name == "why-descend"
        for absent in ("Tick", "tab", "Press Run", "Reset", "Validate", "Inputs…"):
            assert not re.search(rf"\b{absent}\b", guidance.text.toPlainText()), lesson.name


def test_y_goes_through_anscombes_quartet_and_nothing_is_asked_after(app, stage):
    pick(app, stage, "Samples and lessons", "9.  Anscombe’s quartet")
    for target in ("y2", "y3", "y4", "y1"):
        press(app, stage, Qt.Key_Y)
        assert app.session.document.spec.columns == ("x", target)
        assert list(app.coefficients.round(2)) == [3, 0.5]
    press(app, stage, Qt.Key_BracketRight)
    assert app.session.document.title == "Over- and underfitting"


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
