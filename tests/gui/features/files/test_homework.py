import struct
from zipfile import ZipFile

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QTableWidget, QTextEdit

from core.data.edits import Cells, DeleteColumn, SetCells
from core.errors import EditError
from core.project.lessons.copies import hand_in, students_copy
from core.project.lessons.model import Control
from core.project.lessons.navigation import with_answer
from core.project.sources.opening import open_document
from core.project.storage.project_file import save_project
from gui.app.workspace import Workspace
from gui.features.files.autosave import AUTOSAVE_CHANNEL
from gui.features.lessons.marks import MarksDialog


def type_in(app, name, text, kind=QLineEdit):
    app.qtbot.keyClicks(app.find(name, kind), text)
    app.settle()


@pytest.fixture
def teacher(app, user):
    """A lesson on y = 1 + 2x with a number, a choice and a goal."""
    user.do("write_lesson")
    type_in(app, "Lesson title", "Lines")
    app.click("Lock the data")
    app.choose("Kind of question", "A number")
    type_in(app, "Question text", "The slope?", QTextEdit)
    type_in(app, "Right answer", "2")
    type_in(app, "Explanation", "SECRET", QTextEdit)
    app.click("Add step")
    app.choose("Kind of question", "A choice")
    type_in(app, "Question text", "It goes", QTextEdit)
    type_in(app, "Choice 1", "down")
    type_in(app, "Choice 2", "up")
    app.click("Choice 2 is right")
    app.session.adjust(guess=(0.0, 0.0))
    app.click("Add step")
    app.choose("Kind of question", "A goal to reach")
    type_in(app, "Goal 1", "0.5")
    return user


def test_a_lesson_is_written_handed_out_done_twice_and_marked(app, teacher, tmp_path, monkeypatch):
    user, handout, folder = teacher, tmp_path / "lines.springline", tmp_path / "in"
    folder.mkdir()
    user.do("hand_out", "Withhold answers", name=handout)
    user.do("save", name=tmp_path / "lines")
    mine = app.session.path
    assert mine.name == "lines (TEACHER ONLY).springline"
    assert b"SECRET" in mine.read_bytes() and b"SECRET" not in handout.read_bytes()
    for name, number, choice, guess in (("A", "2", "up", 2.0), ("B", "3", "up", 1.0)):
        user.do("open", name=handout)
        assert not (app.window.model_bar.isVisible() or app.window.tabs.tabBar().isVisible())
        with pytest.raises(EditError, match="locked"):
            user.edit(9.0)
        type_in(app, "Your number", number)
        app.click("Next step")
        app.click(choice)
        app.click("Next step")
        app.session.adjust(guess=(1.0, guess))
        app.settle()
        assert ("Goal reached" in app.find("Result").text()) == (name == "A")
        app.click("Hand in")
        type_in(app, "Your name", name)
        user.names.append((folder / name,))
        app.click("Save hand-in…")
        assert (folder / f"{name}.pdf").read_bytes().startswith(b"%PDF")
        assert not app.session.is_modified
    user.do("open", name=mine)
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(folder))
    user.do("mark")
    dialog = app.window.findChild(MarksDialog)
    cells = [[dialog.table.item(row, place).text() for place in range(5)] for row in range(2)]
    assert cells == [["A", "3", "1", "1", "1"], ["B", "1", "0", "1", "0"]]
    dialog.table.item(1, 2).setText("0.5")
    user.names.append((tmp_path / "marks.csv",))
    app.click("Export…", dialog)
    assert "B,1.5,0,0.5,3" in (tmp_path / "marks.csv").read_text("utf-8-sig")
    dialog.table.item(0, 3).setText("0")
    dialog.table.item(0, 4).setText("0")
    dialog.table.item(0, 4).setText("?")
    app.click("Close", dialog)
    assert app.session.is_modified
    user.do("save")
    user.do("open", name=mine)
    user.do("mark")
    table = app.find("Marks", QTableWidget)
    items = [table.item(row, place) for row in range(2) for place in (2, 3, 4)]
    assert [item.text() for item in items] == ["1", "0", "1", "0.5", "1", "0"]
    assert [item.text() for item in items if item.font().bold()] == ["0", "0.5"]
    app.click("Close", table.window())


def test_a_mark_typed_during_a_preview_is_unsaved_work(app, teacher, tmp_path, monkeypatch):
    folder = tmp_path / "in"
    folder.mkdir()
    answered = with_answer(students_copy(app.session.lesson), "3")
    save_project(hand_in(answered, "A"), folder / "A.springline")
    teacher.do("save", name=tmp_path / "lines")
    app.session.go_to_step(0)
    teacher.do("preview_lesson")
    type_in(app, "Your number", "2")
    assert not app.session.is_modified
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(folder))
    teacher.do("mark")
    dialog = app.window.findChild(MarksDialog)
    dialog.table.item(0, 2).setText("0.5")
    app.click("Close", dialog)
    assert app.session.is_modified and app.session.document.lesson.typed_marks
    assert not hand_in(app.session.document, "B").lesson.typed_marks


def test_a_preview_explains_only_after_the_answer(app, teacher):
    app.session.go_to_step(0)
    app.click("Preview")
    with pytest.raises(LookupError):
        app.find("Explanation")
    type_in(app, "Your number", "5")
    app.qtbot.keyClick(app.find("Your number"), Qt.Key_Return)
    assert app.find("Explanation").toPlainText() == "The answer is 2\nSECRET"
    app.click("Back to writing")
    assert not app.session.document.progress.answers


def test_steps_are_reordered_and_deleted(app, teacher):
    app.pick("More", "Move step &earlier")
    app.click("Next step")
    teacher.do("delete_step", "Delete")
    assert [step.question.kind for step in app.session.lesson.steps] == ["number", "goal"]


def test_answers_are_autosaved_and_never_into_the_handout(app, teacher, tmp_path):
    handout = tmp_path / "lines.springline"
    teacher.do("hand_out", "Include them", name=handout)
    teacher.do("open", "Don’t save", name=handout)
    type_in(app, "Your number", "7")
    app.click("Next step")
    copies = tmp_path / "home" / "autosave"
    app.qtbot.waitUntil(lambda: any(copies.glob("*/work.springline")), timeout=20_000)
    app.qtbot.waitUntil(lambda: not app.session.worker.is_busy(AUTOSAVE_CHANNEL))
    QApplication.processEvents()
    assert open_document(next(copies.glob("*/work.springline"))).progress.answers[0].text == "7"
    teacher.do("save")
    assert teacher.suggested[-1] == "Lines - my answers.springline"


def test_a_step_has_its_own_data_and_an_outcome(app, teacher, tmp_path):
    def choose(text):
        app.entry(app.find("More").menu(), text).trigger()
        teacher.settle()

    app.session.go_to_step(1)
    (tmp_path / "other.csv").write_text("x,y\n0,9\n1,6\n2,3\n")
    teacher.names.append((tmp_path / "other.csv",))
    choose("Open other data…")
    choose("Use this view as the outcome")
    app.click("Preview")
    assert app.coefficients == pytest.approx([1, 2])
    app.click("down")
    app.click("Check")
    assert app.coefficients == pytest.approx([9, -3])
    assert "Not quite" in app.find("Result").text()


def test_a_new_lesson_is_ready_for_its_title(app, user):
    user.do("write_lesson")
    app.qtbot.waitUntil(lambda: app.window.focusWidget() is app.find("Lesson title"))


def test_the_students_copy_has_nothing_that_the_teacher_took_out_of_the_data(app, user, tmp_path):
    user.csv.write_text("Name,x,y,Private\nHIDDEN,0,1,a\nb,1,3,b\nc,2,5.4321,c\nd,3,7,d\n")
    user.do("open", name=user.csv)
    app.session.edit("Blank", SetCells(0, np.array([0]), Cells(np.array([np.nan]), None)))
    app.session.edit("Delete", DeleteColumn(3))
    user.edit(5.0)
    user.do("write_lesson")
    user.do("add_step")
    user.do("hand_out", "Hand out anyway", name=(handout := tmp_path / "out.springline"))
    with ZipFile(handout) as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    for removed in (b"HIDDEN", b"Private", b"5.4321", struct.pack("d", 5.4321)):
        assert removed not in content
    opened = open_document(handout)
    assert opened.table["y"].values.tolist() == [1, 3, 5, 7]
    assert all(step.setup.table is opened.table for step in opened.lesson.steps)
    assert app.session.table.changed_count == 2


def test_answers_to_a_bundled_lesson_are_not_lost_to_another_file_without_asking(app, user):
    for lesson in ("lesson.slope", "lesson.residuals"):
        user.do(lesson)
        app.session.go_to_step(2)
        app.settle()
        type_in(app, "Your number", "6")
    assert not user.heard
    user.do("open", "Cancel", name=user.csv)
    assert user.heard[0].startswith("Save your answers") and app.find("Your number").text() == "6"


def test_an_answer_in_own_words_is_not_lost_to_the_next_lesson_without_asking(app, user):
    user.do("lesson.anscombe")
    steps = app.session.document.lesson.steps
    app.session.go_to_step([step.question.kind for step in steps].index("text"))
    app.settle()
    type_in(app, "Your answer", "Plot it first", QTextEdit)
    user.do("lesson.residuals", "Cancel")
    assert user.heard[0].startswith("Save your answers")
    assert app.find("Your answer").toPlainText() == "Plot it first"


def test_hand_in_closes_when_another_file_replaces_the_lesson(app, user):
    user.do("lesson.residuals")
    user.do("hand_in")
    dialog = QApplication.activeModalWidget()
    closed = []
    dialog.rejected.connect(lambda: closed.append(True))
    app.open({"x": [1, 2, 3], "y": [2, 4, 7]})
    assert closed and QApplication.activeModalWidget() is None


def test_a_teacher_sees_only_the_descent_plots_that_the_step_has(app, teacher):
    plots = app.window.findChild(Workspace).plots
    assert app.session.document.guess and not plots.isVisible()
    app.pick("Controls", "Loss curve")
    assert plots.isVisible()


def test_a_teacher_can_try_a_goal_while_writing_it(app, teacher):
    standing = app.find("The goal in this view")
    assert standing.text() == "Not reached in this view. The MSE is 11.67."
    app.session.adjust(guess=(1.5, 2.0))
    app.settle()
    assert standing.text() == "Reached in this view. The MSE is 0.25."
    app.click("Previous step")
    assert not standing.isVisible()


def test_a_step_that_becomes_a_descent_gains_its_controls_once(app, user):
    user.do("write_lesson")
    user.do("solver.batch")
    app.click("Use this view")
    assert app.session.lesson_step.controls == (Control.TABLE, Control.PLAYBACK, Control.LOSS)
    app.pick("Controls", "Playback")
    user.do("step")
    app.click("Use this view")
    assert app.session.lesson_step.controls == (Control.TABLE, Control.LOSS)


def test_adding_moving_and_deleting_steps_can_be_undone_and_keep_what_was_typed(app, teacher):
    def texts():
        return [step.text for step in app.session.lesson.steps]

    app.session.go_to_step(1)
    teacher.edit(9.0)
    app.click("Add step")
    type_in(app, "Step text", "New", QTextEdit)
    app.pick("More", "Move step &earlier")
    type_in(app, "Step text", " step", QTextEdit)
    teacher.do("delete_step", "Delete")
    type_in(app, "Lesson title", " again")
    assert (texts(), teacher.value) == (["", "", ""], 5)
    teacher.do("undo")
    assert (texts(), teacher.value) == (["", "New step", "", ""], 9)
    assert app.find("Step text").toPlainText() == "New step"
    teacher.do("undo")
    assert texts() == ["", "", "New step", ""]
    teacher.do("undo")
    assert (texts(), app.session.document.progress.position) == (["", "", ""], 1)
    teacher.do("undo")
    assert teacher.value == 5
    teacher.do("redo")
    teacher.do("redo")
    assert (texts(), teacher.value) == (["", "", "New step", ""], 9)
    assert app.session.lesson.title == "Lines again" and app.session.is_modified


def test_deleting_the_only_step_can_be_undone(app, user):
    user.do("write_lesson")
    type_in(app, "Step text", "Kept", QTextEdit)
    user.do("delete_step", "Delete")
    assert app.session.lesson is None
    user.do("undo")
    assert app.session.is_writing and app.session.lesson_step.text == "Kept"
