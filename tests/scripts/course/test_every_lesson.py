"""What must hold for every bundled lesson."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

from scripts.make_lessons import FOLDER, make

from core.present.markup import MarkupWriter, plain_text
from core.project.lessons.goals import check_goal
from core.project.lessons.model import QuestionKind
from core.project.sources.lessons import LESSONS, TRACKS, bundled_lesson, lesson_after
from core.project.sources.opening import open_document
from core.project.storage.project_file import save_project
from tests.scripts.course.claims import snapshot

each_lesson = pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.name)


def test_the_folder_holds_the_course_and_every_lesson_has_its_claims_tested():
    assert {path.name for path in FOLDER.iterdir()} == {lesson.file for lesson in LESSONS}
    tests = "".join(path.read_text("utf-8") for path in Path(__file__).parent.glob("test_*.py"))
    assert set(re.findall(r'with lesson\("([a-z-]+)"\)', tests)) == {x.name for x in LESSONS}


@each_lesson
def test_the_file_is_what_the_script_makes(lesson, tmp_path):
    save_project(lesson.open(), tmp_path / "kept")
    save_project(make(lesson), tmp_path / "made.springline")
    # Reading turns a whole number into a float.
    save_project(open_document(tmp_path / "made.springline"), tmp_path / "made.springline")
    assert (tmp_path / "kept").read_bytes() == (tmp_path / "made.springline").read_bytes()


@each_lesson
def test_the_steps_are_short_and_well_formed(lesson):
    steps = lesson.open().lesson.steps
    assert 3 <= len(steps) <= 6
    assert re.search("made.up|generated|computer makes", steps[0].text), "Name the data's source."
    for step in steps:
        question, writer = step.question, MarkupWriter()
        asked = [question.prompt, *question.choices] if question else []
        for text in (step.text, *asked, question.explanation if question else ""):
            writer.html(text)
        assert not writer.problems, step.id
        assert len(plain_text(" ".join([step.text, *asked]))) <= 400, step.id
        assert question is None or question.explanation, step.id


@each_lesson
def test_every_state_has_a_fit_and_every_goal_is_open_and_reachable(lesson):
    for step in lesson.open().lesson.steps:
        assert snapshot(step.setup).result, step.id
        if step.outcome and step.id != "dependent-columns-3":
            assert snapshot(step.outcome).result, step.id
        if step.question and step.question.kind is QuestionKind.GOAL:
            assert not check_goal(step, step.setup).is_met, step.id
            assert check_goal(step, step.outcome).is_met, step.id


@pytest.mark.parametrize("track", TRACKS, ids=lambda track: track.name)
def test_a_track_varies_its_questions(track):
    steps = [step for lesson in track.lessons for step in lesson.open().lesson.steps]
    questions = [step.question for step in steps if step.question]
    assert {question.kind for question in questions} == set(QuestionKind)
    places = [each.key.value for each in questions if each.kind is QuestionKind.CHOICE]
    assert max(map(places.count, places)) <= 0.6 * len(places)


def test_each_lesson_leads_to_the_next():
    assert [lesson_after(lesson.open()) for lesson in LESSONS] == [*LESSONS[1:], None]
    first = LESSONS[0].open()
    namesake = replace(first, lesson=replace(first.lesson, id="a teacher's own"))
    assert bundled_lesson(first) is LESSONS[0] and lesson_after(namesake) is None
