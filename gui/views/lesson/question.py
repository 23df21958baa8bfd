"""A step's question, the student's answer and what follows from it."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtWidgets import QButtonGroup, QFrame, QLineEdit, QRadioButton, QWidget

from core.present.markup import plain_text
from core.project.document import Document
from core.project.lessons.answers import is_right, key_text, readings
from core.project.lessons.goals import GoalCheck, check_goal, goal_sentence, is_as_allowed
from core.project.lessons.model import MAX_LINE, Answer, Question, QuestionKind, Step
from gui.app.context import Context
from gui.views.common.formatted import FormattedText
from gui.views.lesson.text_box import TextBox
from gui.widgets.basics import button, column, described, label, row, with_role


class _Choice(QWidget):
    """A radio button whose text is formatted and wraps."""

    def __init__(self, context: Context, text: str) -> None:
        super().__init__()
        self.radio = described(QRadioButton(), plain_text(text))
        self._text = FormattedText(context, "Choice")
        self._text.set_text(text)
        self._text.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._text.viewport().setCursor(Qt.CursorShape.ArrowCursor)
        self._text.viewport().installEventFilter(self)
        layout = row(self.radio, (self._text, 1), spacing=2)
        layout.setAlignment(self.radio, Qt.AlignmentFlag.AlignTop)
        self.radio.setFixedHeight(context.look.px(21))
        self.setLayout(layout)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if is_press := event.type() is QEvent.Type.MouseButtonPress:
            self.radio.click()
        return is_press


class QuestionCard(QFrame):
    # The answer has been checked, or the goal reached.
    answered = Signal()

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, self._session = context, context.session
        self._channel = self._session.worker.own_channel(self)
        self._asked: object = None
        self._goal = GoalCheck(False, "")
        self._prompt = FormattedText(context, "Question", bold=True)
        self._choices, self._radios = column(spacing=5), QButtonGroup(self)
        self._radios.idToggled.connect(self._choose)
        self.number = described(QLineEdit(maxLength=MAX_LINE), "Your number")
        self.number.setPlaceholderText("A number")
        self.number.textEdited.connect(self._session.answer)
        self.text = TextBox(context, "Your answer", "Type your answer.", lines=4)
        self.text.edited.connect(self._session.answer)
        self.action = button("", self._act, role="primary")
        self.number.returnPressed.connect(self.action.click)
        self.verdict = described(label(wrap=True), "Result")
        self._explanation = FormattedText(context, "Explanation")
        self._button_row = QWidget()
        self._button_row.setLayout(row(self.action, None))
        parts = (self.number, self.text, self.verdict, self._explanation, self._button_row)
        layout = column(self._prompt, self._choices, *parts, spacing=9)
        layout.setContentsMargins(13, 13, 13, 13)
        with_role(self, "question").setLayout(layout)
        self._session.snapshot_changed.connect(self._check_goal)
        self._session.opened.connect(self._forget)

    def display(self, step: Step) -> None:
        self.setVisible(step.question is not None)
        if (question := step.question) is None:
            return
        progress = self._session.document.progress
        answer = progress.answer_to(step)
        if self._asked != (step.id, question):
            self._ask(step, question, answer)
        is_over = answer.is_final or progress.shows_outcome
        for radio in self._radios.buttons():
            radio.setEnabled(not is_over)
        self.number.setReadOnly(is_over)
        self.text.setReadOnly(is_over)
        text, role = self._verdict(step, question, answer, is_over=is_over)
        with_role(self.verdict, role).setText(text)
        self.verdict.setVisible(bool(text))
        tells_key = is_over and question.key and not is_right(question, answer.text)
        lines = (
            f"The answer is **{key_text(question)}**" if tells_key else "",
            question.explanation,
        )
        self._explanation.set_text("\n\n".join(filter(None, lines)) if is_over else "")
        self._explanation.setVisible(bool(self._explanation.source))
        name = self._action_name(step, question, is_over=is_over)
        self.action.setText(name)
        self.action.setAccessibleName(name)
        is_goal = question.kind is QuestionKind.GOAL
        with_role(self.action, "" if is_goal else "primary")
        self.action.setEnabled(is_over or is_goal or _is_complete(question, answer.text))
        self._button_row.setVisible(bool(name))

    @property
    def end(self) -> QWidget:
        """The last thing that it shows about the answer."""
        parts = (self._button_row, self._explanation, self.verdict)
        return next((part for part in parts if part.isVisible()), self)

    def _forget(self) -> None:
        self._asked, self._goal = None, GoalCheck(False, "")
        self._session.worker.cancel(self._channel)

    def _ask(self, step: Step, question: Question, answer: Answer) -> None:
        self._asked = (step.id, question)
        is_goal = question.kind is QuestionKind.GOAL
        self._prompt.set_text(question.prompt or (goal_sentence(question) if is_goal else ""))
        for radio in self._radios.buttons():
            self._radios.removeButton(radio)
        while item := self._choices.takeAt(0):
            if widget := item.widget():
                widget.hide()
                widget.deleteLater()
        choices = question.choices if question.kind is QuestionKind.CHOICE else ()
        for index, text in enumerate(choices):
            choice = _Choice(self._context, text)
            choice.radio.setChecked(text == answer.text)
            self._choices.addWidget(choice)
            self._radios.addButton(choice.radio, index)
        self.number.setVisible(question.kind is QuestionKind.NUMBER)
        self.text.setVisible(question.kind is QuestionKind.TEXT)
        self.number.setText(answer.text)
        self.text.set_text(answer.text)

    def _verdict(
        self, step: Step, question: Question, answer: Answer, *, is_over: bool
    ) -> tuple[str, str]:
        if question.kind is QuestionKind.GOAL:
            if answer.is_final:
                return "✓ Goal reached.", "success"
            return "" if is_over else self._goal.text, "muted"
        if not answer.text:
            return "", ""
        if not _is_complete(question, answer.text):
            return "Type only a number, such as 2.5.", "warning"
        if not is_over:
            is_kept = not self._action_name(step, question, is_over=False)
            return (
                "Your answer is recorded. You can change it until you hand in." * is_kept,
                "muted",
            )
        if (right := is_right(question, answer.text)) is None:
            return "", ""
        return ("✓ That’s right.", "success") if right else ("✗ Not quite.", "warning")

    def _action_name(self, step: Step, question: Question, *, is_over: bool) -> str:
        if is_over:
            is_due = step.outcome and not self._session.document.progress.shows_outcome
            return "See the outcome" if is_due else ""
        if question.kind is QuestionKind.GOAL:
            return "Show me" if step.outcome else ""
        if question.key:
            return "Check"
        if step.outcome:
            return "See what happens"
        return "Compare answers" * bool(question.explanation)

    def _choose(self, index: int, is_chosen: bool) -> None:
        step = self._session.lesson_step
        if is_chosen and step and step.question:
            self._session.answer(step.question.choices[index])

    def _act(self) -> None:
        session, step = self._session, self._session.lesson_step
        if step is None or not self.action.text():
            return
        # The button may be about to hide, and Qt would move the focus to wherever comes next.
        self._prompt.setFocus()
        answer = session.document.progress.answer_to(step)
        if answer.text and not answer.is_final:
            session.answer(answer.text, is_final=True)
        self._context.player.show_outcome()
        self.answered.emit()

    def _check_goal(self) -> None:
        session, step, snapshot = self._session, self._session.lesson_step, self._session.snapshot
        if not (step and step.question and step.question.kind is QuestionKind.GOAL):
            return
        progress, run = session.document.progress, snapshot.training_state
        is_settled = progress.answer_to(step).is_final and self._context.player.is_playing
        if session.is_writing or session.is_stale or progress.shows_outcome or is_settled:
            return
        # The document may already be a step or a drag ahead of the fit that is on show.
        state = replace(
            session.document, guess=snapshot.document.guess, step=run.step if run else 0
        )
        is_quick = state.table is step.setup.table and is_as_allowed(step, state)
        session.worker.submit(
            self._channel,
            partial(check_goal, step, state, snapshot),
            partial(self._show_goal, step, state),
            task=None,
            quick=is_quick,
            keep_running=True,
        )

    def _show_goal(self, step: Step, state: Document, check: GoalCheck) -> None:
        """The answer is the latest state that reached the goal."""
        self._goal, answer = check, self._session.document.progress.answer_to(step)
        if check.is_met and check.text != answer.text:
            self._session.answer(check.text, is_final=True, state=state)
            if not answer.is_final:
                self.answered.emit()
        else:
            self.display(step)


def _is_complete(question: Question, text: str) -> bool:
    return bool(readings(text) if question.kind is QuestionKind.NUMBER else text.strip())
