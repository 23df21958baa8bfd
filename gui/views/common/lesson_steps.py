"""Changes to a lesson's steps that both its panel and its menu make."""

from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QWidget

from core.project.document import Document
from core.project.lessons.navigation import at_step
from gui.app.context import Context
from gui.app.session import Session
from gui.features.files.questions import commit_editor
from gui.widgets.dialogs import Answer, ask


def change_lesson(session: Session, **fields: Any) -> None:
    if lesson := session.document.lesson:
        session.update_lesson(replace(lesson, **fields), session.document.progress)


def change_step(session: Session, **fields: Any) -> None:
    if (lesson := session.document.lesson) and (current := session.lesson_step):
        steps = (replace(s, **fields) if s.id == current.id else s for s in lesson.steps)
        change_lesson(session, steps=tuple(steps))


def may_leave_view(context: Context, widget: QWidget) -> bool:
    """Ask a teacher before changes to the data are lost because no step has them."""
    session, window = context.session, widget.window()
    commit_editor(window)
    lesson = session.document.lesson
    if not (lesson and session.is_writing):
        return True
    states: list[Document | None] = [s for step in lesson.steps for s in (step.setup, step.outcome)]
    if any(state and state.table is session.table for state in states):
        return True
    question = (
        "The current data is not saved in any step. To keep it, choose “Use this view” or “Add "
        "step” first."
    )
    return ask(window, question, destroy="Discard the changes") is Answer.DESTROY


def go_to(context: Context, widget: QWidget, position: int, *, outcome: bool = False) -> None:
    session, lesson = context.session, context.session.document.lesson
    if lesson and 0 <= position < len(lesson.steps) and may_leave_view(context, widget):
        if outcome:
            session.show_state(at_step(session.document, position, outcome=True))
        else:
            session.go_to_step(position)
