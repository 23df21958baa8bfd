"""A student's answers while they move through the course."""

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QLabel

from core.project.sources.opening import open_document
from gui.app.preferences import home
from gui.features.course.start_page import StartPage
from gui.features.files import saving
from gui.features.lessons.hand_in import HandInDialog
from gui.widgets.dialogs import Answer
from tests.gui.features.course.test_lessons import begin


def answer_step_3(app):
    begin(app, "residuals", 3)
    app.enter("Your number", "6")


def choose(app, name):
    app.context.commands[f"lesson.{name}"].trigger()
    app.settle()


def test_a_lesson_comes_back_as_it_was_left(app):
    answer_step_3(app)
    choose(app, "slope")
    assert "“What is a residual?” are kept until you close" in app.find("Status").text()
    assert not (app.session.document.progress.has_answers or app.session.is_modified)
    choose(app, "residuals")
    assert app.find("Your number").text() == "6" and app.session.is_modified


def test_kept_answers_are_autosaved_and_closing_offers_to_save_them(app, monkeypatch, tmp_path):
    def answers_in(paths):
        return [each.text for path in paths for each in open_document(path).progress.answers]

    answer_step_3(app)
    choose(app, "slope")
    assert "6" in answers_in(home().glob("autosave/*/*.springline"))
    asked, replies, path = [], [Answer.REJECT, Answer.ACCEPT], tmp_path / "mine.springline"
    monkeypatch.setattr(saving, "ask", lambda _, text, **__: asked.append(text) or replies.pop(0))
    monkeypatch.setattr(saving, "file_to_write", lambda *_: path)
    assert not app.window.close() and "answers to “What is a residual?”" in asked[0]
    assert app.window.close() and "6" in answers_in([path])
    assert not list((home() / "autosave").iterdir())


def test_choosing_the_open_lesson_asks_before_it_starts_again(app, monkeypatch):
    answer_step_3(app)
    for reply, has_answers in ((Answer.REJECT, True), (Answer.DESTROY, False)):
        monkeypatch.setattr(saving, "ask", lambda *_, reply=reply, **__: reply)
        choose(app, "residuals")
        assert app.session.document.progress.has_answers is has_answers


def test_the_bar_of_steps_and_hand_in_show_which_steps_were_skipped(app):
    answer_step_3(app)
    app.session.go_to_step(4)
    app.settle()
    bar = app.find("Steps")
    image = bar.grab().toImage()
    places = (QPoint(image.width() * (2 * n + 1) // 10, image.height() // 2) for n in range(5))
    filled = [image.pixelColor(at) == app.context.look.theme.accent for at in places]
    assert filled == [False, False, True, False, False]
    app.context.commands["hand_in"].trigger()
    dialog = app.window.findChild(HandInDialog)
    texts = [label.text() for label in dialog.findChildren(QLabel)]
    dialog.reject()
    assert "You have not finished steps 1, 2, 4 and 5." in texts


def test_the_lesson_menu_leads_to_the_course(app):
    app.context.commands["open_course"].trigger()
    page = app.window.findChild(StartPage)
    assert page.isVisible()
    page.reject()
