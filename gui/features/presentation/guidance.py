"""The text beside the stage's views: a lesson's step with its question, or the project's notes."""

import math
from functools import partial
from string import ascii_uppercase

from PySide6.QtCore import QEvent, QObject, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QFrame

from core.project.lessons.answers import key_text
from core.project.lessons.goals import GoalCheck, check_goal, goal_sentence
from core.project.lessons.model import Question, QuestionKind
from gui.app.context import Context
from gui.views.common.formatted import FormattedText
from gui.widgets.basics import column, described, framed, label, row, scrolling, with_role
from gui.widgets.diagrams import DIAGRAMS, Diagram

# The most of the stage's height that text above the views takes.
_BAND = 0.31
_LEAST_SIZE, _GREATEST_SIZE = 12, 15
# The area that a character takes, with the gaps between paragraphs, in squares of the type's size.
_AREA = 0.9
_MARGIN = 10


class Guidance(QFrame):
    # Other text is on show, which may need another place.
    changed = Signal()

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._session, self._look = context.session, context.look
        self.heading = described(label(role="muted", wrap=True), "Lesson and step")
        self.notes = described(label(wrap=True), "Notes")
        self.text = FormattedText(context, "Step")
        self.prompt = FormattedText(context, "Question", bold=True)
        self.choices = FormattedText(context, "Choices")
        self.goal = described(label(wrap=True), "Goal")
        self.outcome = FormattedText(context, "Outcome")
        self._texts = (self.text, self.prompt, self.choices, self.outcome)
        self._diagrams = {name: Diagram(name, self._look) for name in DIAGRAMS}
        asked = column(self.prompt, self.choices, self.goal, None, spacing=2)
        self._question = framed(asked, "guide", (8, 6))
        self._answer = framed(column(self.outcome, None, spacing=0), "notice", (8, 6))
        told = (self.heading, self.notes, self.text, *self._diagrams.values())
        self._told = framed(column(*told, None), "", (0, 0))
        self._parts = column(self._told, self._question, self._answer, None, spacing=10)
        self.area = scrolling(self._parts)
        self.area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        layout = row(self.area)
        layout.setContentsMargins(*[_MARGIN] * 4)
        self.setLayout(layout)
        with_role(self, "card")
        self._shown: object = None
        self._tallest = 0
        self._channel = self._session.worker.own_channel(self)
        for watched in filter(None, (self.area.widget(), self.area.viewport())):
            watched.installEventFilter(self)
        self._follows_outcome = self._is_above = False
        self.area.verticalScrollBar().rangeChanged.connect(self._keep_outcome_in_view)
        self._session.document_changed.connect(self._update)
        self._session.lesson_changed.connect(self._update)
        self._session.snapshot_changed.connect(self._show_goal)
        self._look.changed.connect(self._choose_size)
        self._update()

    def column_width(self, whole: int) -> int:
        """Its share of the stage's width. A diagram is never set smaller than the other text."""
        shown = (each for each in self._diagrams.values() if not each.isHidden())
        diagram = max((each.sizeHint().width() for each in shown), default=0)
        least = max(self._look.px(220), diagram + 2 * _MARGIN + self._look.px(10))
        return min(max(round(0.3 * whole), least), whole // 2)

    def place(self, room: QSize, *, is_above: bool) -> None:
        """Become a band above the views, with the question beside the text, or else a column."""
        self._is_above = is_above
        ways = QBoxLayout.Direction
        self._parts.setDirection(ways.LeftToRight if is_above else ways.TopToBottom)
        has_long_text = len(self.text.source) > 2 * len(self.prompt.source + self.choices.source)
        for index, share in enumerate(
            (2 + 2 * has_long_text, 2, 2, 0) if is_above else (0, 0, 0, 1)
        ):
            self._parts.setStretch(index, share)
        self.setMinimumSize(0, 0)
        self.setMaximumSize(room)
        if not is_above:
            self.setFixedWidth(self.column_width(room.width()))
        self._tallest = round(_BAND * room.height())
        self._fit_height()
        self._choose_size()
        self._make_way()

    def release(self) -> None:
        """The reader is about to scroll, so the outcome no longer holds the page."""
        self._follows_outcome = False

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._choose_size()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize):
            QTimer.singleShot(0, self, self._fit_height)
        return False

    def _fit_height(self) -> None:
        room = self.area.viewport().size()
        needed = max(self._parts.heightForWidth(room.width()), 0) or self._parts.sizeHint().height()
        if self._is_above:
            self.setFixedHeight(min(needed + 2 * _MARGIN + self._look.px(3), self._tallest))
        elif needed > room.height() and not self._answer.isHidden():
            self._told.hide()

    def _update(self) -> None:
        session, step = self._session, self._session.lesson_step
        lesson, progress = session.lesson, session.document.progress
        shown = (step, progress.position, progress.shows_outcome, session.document.notes)
        if shown == self._shown:
            return
        self._shown, question = shown, step.question if step else None
        self.notes.setText(session.document.notes)
        self.notes.setVisible(step is None)
        self.heading.setVisible(step is not None)
        if lesson:
            position = (
                f"{progress.position + 1}\N{NO-BREAK SPACE}of\N{NO-BREAK SPACE}{len(lesson.steps)}"
            )
            self.heading.setText(f"{lesson.title} · {position}")
        asked = (
            (question.prompt or goal_sentence(question), _choices(question))
            if question
            else ("", "")
        )
        answer = _answer(question) if question and progress.shows_outcome else ""
        for widget, text in zip(
            self._texts, (step.text if step else "", *asked, answer), strict=True
        ):
            widget.set_text(text)
            widget.setVisible(bool(text))
        for name, diagram in self._diagrams.items():
            diagram.setVisible(step is not None and step.diagram == name)
        self._question.setVisible(question is not None)
        self._answer.setVisible(bool(answer))
        self._follows_outcome = bool(answer)
        if not answer:
            self.area.verticalScrollBar().setValue(0)
        QTimer.singleShot(0, self, self._keep_outcome_in_view)
        self._session.worker.cancel(self._channel)
        self.goal.clear()
        self._show_goal()
        self._choose_size()
        self.changed.emit()

    def _make_way(self) -> None:
        """The answer takes the place of the text in a band, and in a column that overflows."""
        self._told.setVisible(not self._is_above or self._answer.isHidden())

    def _show_goal(self) -> None:
        session, step = self._session, self._session.lesson_step
        question = step.question if step else None
        is_goal = question is not None and question.kind is QuestionKind.GOAL
        self.goal.setVisible(is_goal)
        if step and question and is_goal and not session.is_stale:
            job = partial(check_goal, step, session.snapshot.document, session.snapshot)
            session.worker.submit(self._channel, job, self._say_goal, task=None, keep_running=True)

    def _say_goal(self, found: GoalCheck) -> None:
        self.goal.setText("✓ Reached. " * found.is_met + found.text)

    def _choose_size(self) -> None:
        """The largest type in which the step is likely to fit, with room for its answer."""
        step, zoom = self._session.lesson_step, self._look.zoom
        if step is None:
            return
        question = step.question
        letters = len(step.text) + 70 + 300 * (step.diagram in DIAGRAMS)
        if question:
            letters += len(question.prompt + _choices(question) + _answer(question)) + 120
        area = 0 if self._is_above else self.width() * self.height()
        size = math.sqrt(area / (_AREA * letters)) / zoom
        for widget in self._texts:
            widget.set_size(min(max(int(size), _LEAST_SIZE), _GREATEST_SIZE))

    def _keep_outcome_in_view(self) -> None:
        if self._follows_outcome:
            bar = self.area.verticalScrollBar()
            bar.setValue(min(bar.maximum(), self._answer.y()))


def _choices(question: Question) -> str:
    """Lettered, so that a class can vote."""
    choices = question.choices if question.kind is QuestionKind.CHOICE else ()
    return "\n".join(map("**{}.**\N{EN SPACE}{}".format, ascii_uppercase, choices))


def _answer(question: Question) -> str:
    key = key_text(question)
    if question.key and question.kind is QuestionKind.CHOICE:
        key = f"{ascii_uppercase[int(question.key.value)]}, {key}"
    return "\n\n".join(filter(None, [key and f"**Answer:** {key}", question.explanation]))
