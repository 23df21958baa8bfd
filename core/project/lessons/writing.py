"""Starts a lesson, and finds what a teacher should put right before handing it out."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from core.errors import EditError
from core.project.document import VIEW_FIELDS, Document
from core.project.lessons.goals import can_change_fit, check_goal
from core.project.lessons.model import MAX_TEXT, Control, Lesson, Progress, QuestionKind, Step
from core.project.lessons.navigation import state_of
from core.project.sources.samples import is_example

# The name of a teacher's file ends with this, so that it is not handed out by mistake.
TEACHER_ONLY = " (TEACHER ONLY)"


def captured(document: Document) -> Document:
    """The window's state, for a step's setup or outcome."""
    if document.large_file or document.read_only:
        raise EditError("A lesson holds its own data, and this file is too large for that.")
    return state_of(document)


def _with_tab(document: Document) -> Document:
    return replace(document, view={"tab": "fit", **document.view})


def has_view_of(document: Document, state: Document) -> bool:
    """Whether the window, which shows `document`, looks as `state` would."""
    document, state = _with_tab(document), _with_tab(state)
    names = (
        "table",
        "spec",
        "settings",
        "guess",
        "step",
        "comparison_runs",
        "figure",
        *VIEW_FIELDS,
    )
    return all(getattr(document, name) == getattr(state, name) for name in names)


def new_step(document: Document) -> Step:
    """A step that shows the window as it is, with the controls that it is likely to need."""
    setup = captured(document)
    return Step(setup, controls=(Control.TABLE, *_controls_for(setup)))


def controls_with(step: Step, setup: Document) -> tuple[Control, ...]:
    """The step's controls for a new setup. It gains those of a descent if it becomes one."""
    gained = (each for each in _controls_for(setup) if each not in _controls_for(step.setup))
    return tuple(dict.fromkeys((*step.controls, *gained)))


def _controls_for(setup: Document) -> tuple[Control, ...]:
    return (Control.PLAYBACK, Control.LOSS) if setup.settings.descends else ()


def with_new_lesson(document: Document) -> Document:
    """The user's own notes become the text of the first step. A sample's hint does not."""
    step, notes = new_step(document), "" if is_example(document) else document.notes
    if len(notes) <= MAX_TEXT:
        step, notes = replace(step, text=notes), ""
    return replace(document, lesson=Lesson("", (step,), is_teachers_copy=True), notes=notes)


def with_steps(document: Document, steps: Sequence[Step], position: int) -> Document:
    """With the same view, and the step at `position` current. With no steps it is no lesson."""
    assert document.lesson is not None
    lesson = replace(document.lesson, steps=tuple(steps)) if steps else None
    return replace(document, lesson=lesson, progress=Progress(position))


def with_latest_writing(earlier: Document, now: Document) -> Document:
    """`earlier`, with its own order of steps, but with all that has been written since."""
    if not (earlier.lesson and now.lesson):
        return replace(earlier, notes=now.notes)
    latest = {step.id: step for step in now.lesson.steps}
    steps = tuple(latest.get(step.id, step) for step in earlier.lesson.steps)
    return replace(earlier, lesson=replace(now.lesson, steps=steps), notes=now.notes)


def unfinished(lesson: Lesson) -> Iterator[str]:
    """What would puzzle a student, or could not be marked. It fits each step with a goal."""
    if not lesson.title.strip():
        yield "The lesson has no title."
    for number, step in enumerate(lesson.steps, 1):
        yield from (f"Step {number} {fault}." for fault in _faults(step))


def _faults(step: Step) -> Iterator[str]:
    if (question := step.question) is None:
        if not step.text.strip():
            yield "has no text"
        return
    is_marked = question.points and not question.is_practice
    if question.kind is QuestionKind.GOAL:
        if not question.goals:
            yield "has no value for its goal"
        elif check_goal(step, step.setup).is_met:
            yield "starts with its goal already reached"
        elif not can_change_fit(step):
            yield "has a goal, but none of its controls can change the fit"
    elif not question.prompt.strip():
        yield "has an empty question"
    if question.kind is QuestionKind.CHOICE:
        if len(question.choices) < 2:
            yield "needs at least two choices"
        if len(set(question.choices)) < len(question.choices):
            yield "has the same choice twice"
    if (
        is_marked
        and question.kind in (QuestionKind.NUMBER, QuestionKind.CHOICE)
        and not question.key
    ):
        yield "earns marks but has no right answer"
