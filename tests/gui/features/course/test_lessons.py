"""The bundled lessons, done in the window as a student does them."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QRadioButton

from core.project.analysis import Analysis
from core.project.lessons.model import QuestionKind
from core.project.lessons.navigation import state_of
from core.project.sources.lessons import LESSONS, TRACKS, bundled_lesson
from gui.features.course.start_page import StartPage
from gui.views.common.equation import Equation
from gui.views.lesson.question import QuestionCard


def begin(app, name, step=1):
    app.context.commands[f"lesson.{name}"].trigger()
    app.settle()
    app.session.go_to_step(step - 1)
    app.settle()
    # A tab that the step has only just built appears on the next turn of the event loop.
    app.settle()


def verdict(app):
    app.settle()
    return app.window.findChild(QuestionCard).verdict.text()


def run(app):
    app.click("Run")
    app.context.commands["finish"].trigger()
    app.settle()


@pytest.mark.parametrize("track", TRACKS, ids=lambda track: track.name)
def test_the_right_answers_lead_through_a_track_and_on_to_what_follows(app, track):
    app.window.resize(1024, 768)
    begin(app, track.lessons[0].name)
    card = app.window.findChild(QuestionCard)
    for lesson in track.lessons:
        assert bundled_lesson(app.session.document) is lesson
        for step in app.session.lesson.steps:
            question = step.question
            app.settle()
            if question and question.kind is QuestionKind.NUMBER:
                app.enter("Your number", f"{question.key.value:g}")
            elif question and question.kind is QuestionKind.CHOICE:
                radios = [each for each in card.findChildren(QRadioButton) if each.isVisible()]
                radios[int(question.key.value)].click()
                card.action.click()
            if question and question.key:
                assert verdict(app).startswith("✓"), step.id
            app.click("Next step")
    if lesson is LESSONS[-1]:
        assert app.window.findChild(StartPage).isVisible()
    else:
        assert bundled_lesson(app.session.document) is LESSONS[LESSONS.index(lesson) + 1]


@pytest.mark.parametrize(
    ("name", "step", "extra"),
    [("anscombe", 2, "Plots"), ("overfitting", 3, "Cross-validation"), ("threshold", 2, "Copy")],
)
def test_a_step_leaves_out_the_extras_of_its_tab(app, name, step, extra):
    begin(app, name, step)
    if name == "anscombe":
        app.session.show_outcome()
    app.settle()
    with pytest.raises(LookupError):
        app.find(extra)
    app.session.open(state_of(app.session.document))
    app.settle()
    app.settle()
    assert app.find(extra)


def by_rate(app):
    app.enter("Learning rate", "1")
    run(app)


def by_scaling(app):
    app.click("Scale inputs")
    app.enter("Learning rate", "0.5")
    run(app)


def press(app, key, held=Qt.NoModifier):
    app.qtbot.keyClick(app.window.fit_view.plot, key, held)
    app.settle()
    return app.session.snapshot.result.mse


def by_handles(app):
    """Lower the left handle and raise the right one, each for as long as that helps."""
    for handle, way in ((Qt.Key_Left, Qt.Key_Down), (Qt.Key_Right, Qt.Key_Up)):
        mse = press(app, handle)
        while (lower := press(app, way)) < mse:
            mse = lower


def by_moving_a_point(app):
    app.session.select([9])
    for _ in range(150):
        if app.coefficients[1] > 0:
            press(app, Qt.Key_Down, Qt.ShiftModifier)


def by_degree(app):
    plot = app.window.show_tab("validate").panel("scores").plot
    app.qtbot.waitUntil(lambda: plot.curve is not None)
    for _ in range(7):
        app.qtbot.keyClick(plot, Qt.Key_Left)
        app.settle()


@pytest.mark.parametrize(
    ("name", "step", "reach"),
    [
        ("least-squares", 2, by_handles),
        ("unknown-function", 3, by_handles),
        ("outlier", 3, by_moving_a_point),
        ("straightening", 4, lambda app: app.pick("Input Length", "Logarithm: ln(Length)")),
        ("descent", 4, run),
        ("learning-rate", 4, by_rate),
        ("scaling", 3, by_scaling),
        ("line-to-plane", 2, lambda app: app.pick("Add input", "Bedrooms")),
        ("overfitting", 3, by_degree),
        ("ridge", 3, lambda app: app.enter("Ridge λ", "0.03")),
        ("lasso", 3, lambda app: app.enter("Lasso λ", "2.5")),
        ("robust", 4, lambda app: app.pick("Loss", "Huber")),
        ("classification", 4, run),
    ],
)
def test_a_goal_is_reached_with_the_controls_that_its_step_shows(app, name, step, reach):
    begin(app, name, step)
    assert not verdict(app).startswith("✓")
    reach(app)
    assert verdict(app).startswith("✓")


@pytest.mark.parametrize(
    ("name", "number"), [("batch-and-stochastic", 1), ("descent", 1), ("scaling", 2)]
)
def test_a_descent_plays_up_to_the_outcome_and_stops_there(app, name, number):
    begin(app, name, number)
    last = Analysis().snapshot(app.session.lesson_step.outcome).training_state.step
    card, seen = app.window.findChild(QuestionCard), []
    app.session.snapshot_changed.connect(lambda: seen.append(app.player.step))
    app.session.answer("1")
    card.action.click()
    app.qtbot.waitUntil(lambda: any(seen), timeout=30_000)
    assert app.player.is_playing
    app.session.set_view("speed", 16.0)
    app.qtbot.waitUntil(lambda: not app.player.is_playing, timeout=30_000)
    app.settle()
    assert app.player.training_state.step == last and seen == sorted(seen)
    assert any(0 < step < last for step in seen)


def test_the_data_is_locked_except_where_a_step_asks_for_a_change(app):
    begin(app, "outlier")
    view = app.window.fit_view
    assert app.session.is_read_only and view.plot.hint(view.content).startswith("Point at a dot")
    begin(app, "outlier", 3)
    assert not app.session.is_read_only


def test_a_preset_line_is_a_candidate_until_the_student_moves_it(app):
    begin(app, "unknown-function", 3)
    equation = app.window.fit_view.findChild(Equation)
    assert equation.text.startswith("Candidate: ")
    press(app, Qt.Key_Left)
    press(app, Qt.Key_Down)
    assert equation.text.startswith("Your guess: ")


def test_the_advised_degree_is_shown_only_once_the_goal_is_reached(app):
    begin(app, "overfitting", 3)
    plot = app.window.show_tab("validate").panel("scores").plot
    app.qtbot.waitUntil(lambda: plot.curve is not None)
    assert not (app.find("Verdict").text() or plot.layer.recommended)
    with pytest.raises(LookupError):
        app.find("Use the best degree")
    by_degree(app)
    app.qtbot.waitUntil(lambda: app.find("Verdict").text().startswith("Degree 3"))


def test_the_samples_are_explained_only_after_the_prediction(app):
    begin(app, "slope", 3)
    sentence = app.window.show_tab("sampling").sentence
    app.qtbot.waitUntil(lambda: "95%" in sentence.text())
    assert not sentence.isVisible()
    app.enter("Your number", "50")
    app.qtbot.waitUntil(sentence.isVisible)
