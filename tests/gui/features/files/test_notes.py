from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPlainTextEdit

from core.project.sources.opening import open_document
from core.project.sources.samples import SAMPLES
from gui.views.notes.view import NotesBar


@pytest.fixture
def bar(app):
    app.window.resize(1024, 768)
    app.settle()
    return app.window.findChild(NotesBar)


def write(app, text):
    app.context.commands["write_notes"].trigger()
    editor = app.find("Your notes", QPlainTextEdit)
    app.qtbot.keyClicks(editor, text)
    return editor.window()


def test_notes_are_plain_text_undoable_and_saved(app, bar, user):
    assert not bar.isVisible()
    app.click("OK", write(app, "<b>R&D</b>"))
    assert bar.isVisible() and bar.text.toPlainText() == "<b>R&D</b>"
    user.do("save", name=user.project)
    assert open_document(user.project).notes == "<b>R&D</b>"
    user.do("undo")
    assert not bar.isVisible() and app.session.is_modified


def test_escape_asks_before_it_drops_what_was_written(app, bar, user):
    dialog = write(app, "My answer")
    for answer, stays in (("Keep writing", True), ("Discard", False)):
        user.answers.append(answer)
        app.qtbot.keyClick(dialog, Qt.Key_Escape)
        assert dialog.isVisible() == stays
    assert app.session.document.notes == ""


def test_notes_can_be_hidden_and_brought_back(app, bar):
    toggle = app.context.commands["notes"]
    app.click("Hide notes")
    assert not bar.isVisible() and not toggle.isChecked() and not app.session.is_modified
    toggle.trigger()
    assert bar.isVisible() and toggle.isChecked()


def test_long_notes_are_shown_whole_beside_the_plots(app, bar):
    notes = "word " * 2000 + "x" * 500
    app.open(replace(SAMPLES[0].open(), notes=notes))
    assert not bar.isVisible() and app.window.width() == 1024
    assert app.find("Notes").toPlainText() == notes
    app.click("Hide notes")
    assert app.window.data_panel.isVisible()
    app.open(SAMPLES[0].open())
    app.settle()
    assert bar.text.height() < 2 * bar.text.fontMetrics().height()
