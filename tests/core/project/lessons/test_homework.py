import json
import shutil
from dataclasses import replace
from zipfile import ZipFile

import numpy as np
import pytest

from core.data.formulas.columns import with_formulas
from core.data.reading import read_table
from core.data.table import Column, Table
from core.data.writing import write_table
from core.errors import ReadError, WriteError
from core.model.design.spec import Input, ModelSpec
from core.project.document import Document
from core.project.lessons.answers import is_right
from core.project.lessons.copies import hand_in, students_copy
from core.project.lessons.goals import check_goal
from core.project.lessons.marking import mark_folder, with_typed_mark
from core.project.lessons.model import Control, Goal, Key, Lesson, Question, Step
from core.project.lessons.model import QuestionKind as Kind
from core.project.lessons.navigation import at_step, resumed, started, with_answer
from core.project.lessons.writing import unfinished
from core.project.storage.project_file import load_project, save_project

X, Y = np.arange(1.0, 7), np.array([3.0, 5, 8, 9, 11, 14])


def table(y=Y):
    return Table((Column.of_numbers("x", X), Column.of_numbers("y", y)))


LINE = Document(table(), ModelSpec("y", (Input("x"),)))
GUESS = replace(LINE, guess=(8.0, 0.0))
OUTCOME = replace(LINE, table=table(Y + 0.123456), view={"secret": "SECRET view"})
GOAL = Step(GUESS, "Drag.", Question(Kind.GOAL, goals=(Goal("mse", 1.0),), points=3))
LESSON = Lesson(
    "Homework",
    (
        Step(
            LINE, "", Question(Kind.NUMBER, "Slope?", key=Key(2.1143, 0.05), explanation="SECRET")
        ),
        Step(LINE, "", Question(Kind.CHOICE, "Sum?", ("one", "zero"), Key(1)), outcome=OUTCOME),
        GOAL,
        Step(LINE, "", Question(Kind.TEXT, "Why?", points=2)),
    ),
    withholds_answers=True,
    is_teachers_copy=True,
)


def done_by(name, number="2.1", choice="zero", text="Because.", lesson=LESSON, **goal_state):
    document = with_answer(students_copy(lesson), number)
    document = with_answer(resumed(document, 1), choice)
    document = with_answer(replace(resumed(document, 2), **goal_state), "Done", is_final=True)
    return hand_in(with_answer(resumed(document, 3), text), name)


def points(sheet):
    return {each.student: [mark.points for mark in each.marks] for each in sheet.hand_ins}


def test_a_lesson_comes_back_with_its_steps_sharing_their_table(tmp_path):
    save_project(started(LESSON), tmp_path / "a")
    document = load_project(tmp_path / "a")
    steps = document.lesson.steps
    assert [step.question for step in steps] == [step.question for step in LESSON.steps]
    assert all(step.setup.table is document.table for step in steps)
    assert steps[1].outcome.table["y"].values.tolist() == (Y + 0.123456).tolist()


def test_the_students_file_is_the_same_whatever_the_withheld_answers_are(tmp_path):
    def other(step):
        key = step.question.key and Key(0)
        question = replace(step.question, key=key, explanation="Something else")
        return replace(step, question=question, outcome=LINE)

    save_project(students_copy(LESSON), tmp_path / "a")
    save_project(students_copy(replace(LESSON, steps=(*map(other, LESSON.steps),))), tmp_path / "b")
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_a_hand_in_from_the_teachers_copy_holds_no_answers(tmp_path):
    showing_outcome = at_step(replace(started(LESSON), notes="SECRET"), 1, outcome=True)
    save_project(hand_in(showing_outcome, "A"), tmp_path / "a")
    content = (tmp_path / "a").read_bytes()
    assert b"SECRET" not in content and b"2.1143" not in content
    assert (Y + 0.123456).tobytes() not in content


@pytest.mark.parametrize(
    ("text", "right"),
    [("2.1", True), ("1,9", True), (" 2e0 ", True), ("2%", True), ("2.1001", False), ("−2", False)]
    + [(text, False) for text in ("", "nan", "inf", "two", "1e999", "2 or 3")],
)
def test_a_number_is_right_within_its_tolerance(text, right):
    assert is_right(Question(Kind.NUMBER, key=Key(2.0, 0.1)), text) is right


@pytest.mark.parametrize("seed", range(10))
def test_a_goal_agrees_with_numpy(seed):
    a, b = np.random.default_rng(seed).normal((1, 2.1), 0.3)
    wanted = np.mean((a + b * X - Y) ** 2) < 1
    assert check_goal(GOAL, replace(GUESS, guess=(a, b))).is_met == wanted


def test_a_formula_counts_unless_it_is_computed_from_the_target():
    question = Question(Kind.GOAL, goals=(Goal("r2", 0.9999, is_below=False),))
    step = Step(replace(LINE, table=table(np.log(X))), "", question, (Control.MODEL,))
    for formula, is_met in (("ln(x)", True), ("y + 0", False)):
        theirs = with_formulas(step.setup.table, {"z": formula})
        assert check_goal(step, Document(theirs, ModelSpec("y", (Input("z"),)))).is_met is is_met


def test_marks_come_from_the_teachers_copy_alone(tmp_path):
    first, second, goal, last = LESSON.steps
    lenient = (
        replace(first, question=replace(first.question, key=Key(9, 100), points=50)),
        second,
        replace(goal, question=replace(goal.question, goals=(Goal("mse", 1e9),))),
        last,
    )
    forged = replace(LESSON, steps=lenient, withholds_answers=False)
    for document in (
        done_by("Honest", guess=(1.0, 2.1)),
        done_by("Forged", "9", "one", "", forged),
        done_by("Flat data", table=table(np.full(6, 8.0))),
        done_by("Exact", guess=None),
    ):
        save_project(document, tmp_path / f"{document.progress.student}.springline")
    assert points(mark_folder(LESSON, tmp_path)) == {
        "Exact": [1, 1, 0, None],
        "Flat data": [1, 1, 0, None],
        "Forged": [0, 0, 0, 0],
        "Honest": [1, 1, 3, None],
    }


def test_other_files_are_listed_and_do_not_stop_the_marking(tmp_path):
    (tmp_path / "late").mkdir()
    save_project(done_by("A"), good := tmp_path / "a.springline")
    save_project(done_by("a", "7"), tmp_path / "late" / "again.springline")
    shutil.copy(good, tmp_path / "a (1).springline")
    (tmp_path / "cut.springline").write_bytes(good.read_bytes()[:500])
    (tmp_path / "essay.docx").write_text("text")
    (tmp_path / "a.pdf").write_text("pages")
    for name, document in {
        "foreign": done_by("B", lesson=replace(LESSON, id="other")),
        "plain": LINE,
        "blank": students_copy(LESSON),
        "mine": started(LESSON),
    }.items():
        save_project(document, tmp_path / f"{name}.springline")
    sheet = mark_folder(LESSON, tmp_path)
    assert [each.file for each in sheet.hand_ins] == ["a.springline", "late/again.springline"]
    assert all("Another hand-in has this name" in each.notes[0] for each in sheet.hand_ins)
    skipped = {name.split(".")[0] for name, _ in sheet.skipped}
    assert skipped == {"a (1)", "cut", "essay", "foreign", "plain", "blank", "mine"}


def test_a_students_text_stays_text_in_a_spreadsheet(tmp_path):
    save_project(done_by("=1+1", text="@SUM(A1)"), tmp_path / "a.springline")
    marks = mark_folder(LESSON, tmp_path).with_points(0, 3, 1.5).table()
    write_table(marks, tmp_path / "m.xlsx")
    write_table(marks, tmp_path / "m.csv")
    line = [
        column.texts[0]
        for column in read_table(tmp_path / "m.xlsx").table.columns
        if column.texts is not None
    ]
    assert line[0] == "=1+1" and "@SUM(A1)" in line
    with ZipFile(tmp_path / "m.xlsx") as book:
        assert b"<f>" not in book.read("xl/worksheets/sheet1.xml")
    text = (tmp_path / "m.csv").read_text("utf-8-sig")
    assert "'=1+1,3.5" in text and "'@SUM" in text


def test_a_step_cannot_refer_to_a_file_outside_the_lesson(tmp_path):
    lesson = Lesson("A", (Step(LINE), Step(replace(LINE, large_file="other.csv"))))
    with pytest.raises(WriteError, match="outside"):
        save_project(started(lesson), tmp_path / "a")


def test_a_key_that_names_no_choice_is_refused(tmp_path):
    save_project(started(LESSON), tmp_path / "a")
    with ZipFile(tmp_path / "a") as old, ZipFile(tmp_path / "b", "w") as new:
        manifest = json.loads(old.read("springline.json"))
        manifest["document"]["lesson"]["steps"][1]["question"]["key"]["value"] = 5
        new.writestr("springline.json", json.dumps(manifest))
        for name in old.namelist()[1:]:
            new.writestr(name, old.read(name))
    with pytest.raises(ReadError, match="malformed"):
        load_project(tmp_path / "b")


def test_marking_speaks_of_changes_that_do_not_count_only_if_there_were_some(tmp_path):
    save_project(done_by("A", guess=(1.0, 2.1)), tmp_path / "a.springline")
    save_project(done_by("B", guess=(1.0, 2.1), table=table(Y + 1)), tmp_path / "b.springline")
    fair, changed = (each.marks[2].answer for each in mark_folder(LESSON, tmp_path).hand_ins)
    assert fair.startswith("Reached. The MSE is") and "only the changes" in changed


def test_a_typed_mark_holds_for_that_students_answer_alone(tmp_path):
    for name in "AB":
        save_project(done_by(name), tmp_path / f"{name}.springline")
    mark = mark_folder(LESSON, tmp_path).with_points(0, 3, 1.5).hand_ins[0].marks[3]
    lesson = with_typed_mark(LESSON, mark)
    assert points(mark_folder(lesson, tmp_path)) == {"A": [1, 1, 0, 1.5], "B": [1, 1, 0, None]}
    assert students_copy(lesson).lesson.typed_marks == {}
    assert with_typed_mark(lesson, replace(mark, typed=None)) == LESSON

    *others, last = lesson.steps
    cheaper = replace(last, question=replace(last.question, points=1))
    marked = mark_folder(replace(lesson, steps=(*others, cheaper)), tmp_path).hand_ins[0]
    assert marked.marks[3].points is None and "1.5 is no longer valid" in marked.notes[0]

    forged = done_by("B")
    ids = {each.id: 2.0 for each in mark_folder(LESSON, tmp_path).hand_ins[1].marks}
    forged = replace(forged, lesson=replace(forged.lesson, typed_marks=ids))
    save_project(forged, tmp_path / "B.springline")
    save_project(done_by("A", text="A new answer."), tmp_path / "A.springline")
    assert points(mark_folder(lesson, tmp_path)) == {"A": [1, 1, 0, None], "B": [1, 1, 0, None]}


@pytest.mark.parametrize(
    ("setup", "below", "controls", "fault"),
    [
        (LINE, 1, (Control.MODEL,), "already reached"),
        (LINE, 0.01, (Control.TABLE,), "none of its controls"),
        (LINE, 0.01, (Control.MODEL,), None),
        (GUESS, 1, (), None),
    ],
)
def test_a_goal_that_asks_nothing_or_cannot_be_worked_on_is_listed(setup, below, controls, fault):
    step = Step(setup, "", Question(Kind.GOAL, goals=(Goal("mse", below),)), controls)
    faults = list(unfinished(Lesson("Goal", (step,))))
    assert [fault in each for each in faults] == [True] * bool(fault)
