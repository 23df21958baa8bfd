"""Moving through a lesson and recording answers. Each function returns a new document."""

from collections.abc import Callable
from dataclasses import replace

from core.project.document import Document
from core.project.lessons.model import Answer, Lesson, Progress, Step


def state_of(document: Document) -> Document:
    """The data, model, solver and view alone, as a step or an answer keeps them."""
    return replace(document, lesson=None, progress=Progress(), notes="")


def current_step(document: Document) -> Step | None:
    return document.lesson.steps[document.progress.position] if document.lesson else None


def showing(document: Document, state: Document) -> Document:
    """`document` with the data, model, solver and view of `state`."""
    return replace(
        state,
        title=document.title,
        notes=document.notes,
        lesson=document.lesson,
        progress=document.progress,
    )


def started(lesson: Lesson) -> Document:
    """The project that opens `lesson` at its first step, with nothing answered."""
    return showing(Document(title=lesson.title, lesson=lesson), lesson.steps[0].setup)


def at_step(document: Document, position: int, *, outcome: bool = False) -> Document:
    """The step as the teacher set it up or, with `outcome`, its outcome if it has one."""
    assert document.lesson is not None
    step = document.lesson.steps[position]
    progress = replace(document.progress, position=position, shows_outcome=outcome)
    return showing(replace(document, progress=progress), (outcome and step.outcome) or step.setup)


def resumed(document: Document, position: int) -> Document:
    """The step as the student left it."""
    document = with_state_recorded(document)
    assert document.lesson is not None
    answer = document.progress.answer_to(document.lesson.steps[position])
    document = at_step(document, position)
    return showing(document, answer.state) if answer.state else document


def with_answer(
    document: Document, text: str, *, is_final: bool = False, state: Document | None = None
) -> Document:
    """Answer the current step. `state`, or else the document's own, is kept with the answer."""
    step, progress = current_step(document), document.progress
    assert step is not None
    others = (each for each in progress.answers if each.step_id != step.id)
    answer = Answer(step.id, text, is_final, state_of(state or document))
    return replace(document, progress=replace(progress, answers=(*others, answer)))


def with_state_recorded(document: Document) -> Document:
    """Keep the window's state for the current step, unless an answer has kept one."""
    step = current_step(document)
    assert step is not None
    answer = document.progress.answer_to(step)
    is_kept = answer.text or answer.is_final or document.progress.shows_outcome
    return document if is_kept else with_answer(document, "")


def states_in(document: Document) -> list[Document]:
    """Every setup, outcome and answer's state."""
    steps = document.lesson.steps if document.lesson else ()
    found = [state for step in steps for state in (step.setup, step.outcome)]
    found += [answer.state for answer in document.progress.answers]
    return [state for state in found if state]


def with_each_state(document: Document, change: Callable[[Document], Document]) -> Document:
    """`document` with `change` applied to each of `states_in` it."""
    if (lesson := document.lesson) is None:
        return document
    steps = tuple(
        replace(step, setup=change(step.setup), outcome=step.outcome and change(step.outcome))
        for step in lesson.steps
    )
    answers = tuple(
        replace(each, state=each.state and change(each.state)) for each in document.progress.answers
    )
    progress = replace(document.progress, answers=answers)
    return replace(document, lesson=replace(lesson, steps=steps), progress=progress)
