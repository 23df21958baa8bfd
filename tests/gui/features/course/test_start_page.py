from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QScrollArea

from core.project.sources.lessons import LESSONS, TRACKS, bundled_lesson
from core.project.sources.samples import SAMPLES
from gui.app.preferences import preferences
from gui.features.course.lesson_button import LessonButton
from gui.features.course.progress import finished_lessons, mark_finished, suggested_lesson
from gui.features.course.start_page import StartPage


def show_page(app):
    app.context.commands["course"].trigger()
    app.settle()
    (page,) = (each for each in app.window.findChildren(StartPage) if each.isVisible())
    return page


def ticked(page):
    return [each.lesson for each in page.findChildren(LessonButton) if each.is_finished]


def test_it_lists_every_lesson_without_scrolling_and_a_click_opens_one(app):
    page = show_page(app)
    page.resize(960, 668)
    app.settle()
    assert [each.lesson for each in page.findChildren(LessonButton)] == list(LESSONS)
    area = page.findChild(QScrollArea)
    assert area.horizontalScrollBar().maximum() == area.verticalScrollBar().maximum() == 0
    app.click("Yes or no?", page)
    assert app.session.lesson.title == "Yes or no?" and QApplication.activeModalWidget() is None


def test_only_the_first_screens_note_links_to_it(app):
    app.window.resize(1024, 768)
    app.settle()
    assert app.window.notes.text.document().firstBlock().layout().lineCount() == 1
    link = app.find("Take the course")
    app.click("Take the course")
    page = app.window.findChild(StartPage)
    assert page.isVisible()
    app.click("Close", page)
    app.session.open(SAMPLES[1].open())
    app.settle()
    assert app.window.notes.isVisible() and not link.isVisible()


def test_the_keyboard_moves_across_the_tracks_and_opens_a_lesson(app, qtbot):
    page = show_page(app)
    assert page.focusWidget().lesson is LESSONS[0]
    for key in (Qt.Key_Up, Qt.Key_Left, Qt.Key_Right, *[Qt.Key_Down] * 20, Qt.Key_Right, Qt.Key_Up):
        qtbot.keyClick(page.focusWidget(), key)
    qtbot.keyClick(page.focusWidget(), Qt.Key_Return)
    app.settle()
    assert bundled_lesson(app.session.document) is TRACKS[2].lessons[-2]


def test_reaching_the_last_step_ticks_a_lesson_and_suggests_the_next(app):
    app.click("Start: What is a residual?", show_page(app))
    app.session.go_to_step(1)
    assert not finished_lessons()
    app.session.go_to_step(len(app.session.lesson.steps) - 1)
    page = show_page(app)
    assert ticked(page) == [LESSONS[0]] and app.find("Continue: The best line", within=page)
    assert app.find(LESSONS[0].title, within=page).accessibleDescription().startswith("Finished")
    app.click("Clear the ticks", page)
    assert not ticked(page) and not finished_lessons()


def test_the_suggestion_follows_the_latest_lesson_and_ignores_unknown_names():
    preferences().setValue("course/finished", "gone numpy")
    assert suggested_lesson().name == "overfitting"
    mark_finished(LESSONS[-1])
    assert suggested_lesson() is LESSONS[0]
    for lesson in LESSONS:
        mark_finished(lesson)
    assert finished_lessons() == list(LESSONS) and suggested_lesson() is LESSONS[0]
