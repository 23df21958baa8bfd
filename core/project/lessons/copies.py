"""The copies of a lesson that leave a teacher's or a student's hands."""

from dataclasses import replace

from core.data.table import Table
from core.project.document import Document
from core.project.lessons.model import Lesson, Step
from core.project.lessons.navigation import (
    at_step,
    showing,
    started,
    with_each_state,
    with_state_recorded,
)


def for_students(lesson: Lesson) -> Lesson:
    """`lesson` without its marks, and the keys, explanations and outcomes that it withholds."""

    def stripped(step: Step) -> Step:
        if step.question is None or not lesson.withholds(step):
            return step
        question = replace(step.question, key=None, explanation="")
        return replace(step, question=question, outcome=None)

    steps = tuple(map(stripped, lesson.steps))
    return replace(lesson, steps=steps, is_teachers_copy=False, typed_marks={})


def students_copy(lesson: Lesson) -> Document:
    """Built from the lesson alone, since the teacher's window may be showing an outcome."""
    # Steps that share a table must go on sharing it.
    tables: dict[int, Table] = {}

    def without_history(state: Document) -> Document:
        if not (state.edited or state.table.changed_count):
            return state
        table = tables.setdefault(id(state.table), state.table.without_originals())
        # The reader's notes can quote cells and columns that the teacher has since removed.
        return replace(state, table=table, reading=None, role_notes=(), edited=False)

    return at_step(with_each_state(started(for_students(lesson)), without_history), 0)


def hand_in(document: Document, student: str) -> Document:
    """The project that `student` hands in."""
    assert document.lesson is not None
    progress = replace(with_state_recorded(document).progress, student=student)
    notes = "" if document.lesson.is_teachers_copy else document.notes
    handed = replace(students_copy(document.lesson), progress=progress, notes=notes)
    handed = at_step(handed, progress.position)
    state = progress.answer_to(document.lesson.steps[progress.position]).state
    return showing(handed, state) if state else handed


def unanswered(document: Document) -> list[int]:
    """The numbers of the steps whose question has no answer yet."""
    steps = document.lesson.steps if document.lesson else ()
    asked = ((number, step) for number, step in enumerate(steps, 1) if step.question)
    return [number for number, step in asked if not document.progress.answer_to(step).text.strip()]
