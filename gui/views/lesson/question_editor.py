"""The fields in which a teacher writes a step's question."""

import math
from functools import partial

from PySide6.QtWidgets import (
    QCheckBox,
    QFrame,
    QLineEdit,
    QRadioButton,
    QSizePolicy,
    QSpinBox,
    QWidget,
)

from core.project.lessons.answers import readings
from core.project.lessons.goals import MEASURES, GoalCheck, check_goal
from core.project.lessons.model import (
    MAX_CHOICES,
    MAX_GOALS,
    MAX_LINE,
    MAX_POINTS,
    Goal,
    Key,
    Question,
    QuestionKind,
)
from gui.app.context import Context
from gui.views.common.lesson_steps import change_step
from gui.views.lesson.text_box import TextBox
from gui.widgets.basics import Item, column, described, label, row, with_role
from gui.widgets.buttons import ButtonGroup
from gui.widgets.choices import choice

_KINDS = {
    None: "No question",
    QuestionKind.NUMBER: "A number",
    QuestionKind.CHOICE: "A choice",
    QuestionKind.TEXT: "Free text",
    QuestionKind.GOAL: "A goal to reach",
}


class QuestionEditor(QFrame):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._session, self._is_loading = context.session, False
        self._kind = choice("Kind of question", ((name, None) for name in _KINDS.values()))
        self._kind.activated.connect(self._store)
        self._prompt = TextBox(context, "Question text", "The question", lines=1)
        self._value = self._field("Right answer", "Right answer")
        self._tolerance = self._field("Tolerance", "Tolerance")
        self._number = _line(self._value, label("±"), self._tolerance)
        self._right = ButtonGroup(self)
        self._right.idClicked.connect(self._store)
        self._choices = []
        for index in range(MAX_CHOICES):
            radio = described(QRadioButton(), f"Choice {index + 1} is right", "The right choice")
            self._right.addButton(radio, index)
            field = self._field(f"Choice {index + 1}", "Add a choice")
            self._choices.append((_line(radio, field), field))
        self._goals = []
        for number in range(1, MAX_GOALS + 1):
            measure = choice(f"Measure {number}", ((m.label, key) for key, m in MEASURES.items()))
            side = choice(f"Side {number}", (("below", True), ("above", False)))
            for box in (measure, side):
                box.activated.connect(self._store)
            field = self._field(f"Goal {number}", "Value" if number == 1 else "And…")
            # The longest measure's name must not squeeze the value out of a narrow panel.
            measure.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            self._goals.append((_line((measure, 3), side, (field, 2)), measure, side, field))
        tip = (
            "If this is off, the goal is checked on the step’s original data, even if a student "
            "edits it."
        )
        self._changes_data = self._check("Reached by changing the data", tip)
        self._problem = label(role="warning", wrap=True)
        self._standing = described(label(role="muted", wrap=True), "The goal in this view")
        self._channel = self._session.worker.own_channel(self)
        self._explanation = TextBox(context, "Explanation", "An explanation, shown afterwards", 1)
        for box_of_text in (self._prompt, self._explanation):
            box_of_text.edited.connect(self._store)
        self._points = described(QSpinBox(maximum=MAX_POINTS), "Marks")
        self._points.valueChanged.connect(self._store)
        self._practice = self._check(
            "Practice", "A practice question earns no marks, and its answer is never withheld."
        )
        self._marks = _line(label("Marks"), self._points, None, self._practice)
        layout = column(
            row(label("Question", "heading"), (self._kind, 1), spacing=10),
            self._prompt,
            self._number,
            *(line for line, *_ in (*self._choices, *self._goals)),
            self._standing,
            self._changes_data,
            self._problem,
            self._explanation,
            self._marks,
        )
        layout.setContentsMargins(10, 9, 10, 9)
        with_role(self, "question").setLayout(layout)
        for changed in (self._session.snapshot_changed, self._session.lesson_changed):
            changed.connect(self._check_goal)

    def load(self, question: Question | None) -> None:
        self._is_loading = True
        self._kind.setCurrentIndex(list(_KINDS).index(question.kind if question else None))
        question = question or Question(QuestionKind.TEXT)
        self._prompt.set_text(question.prompt)
        self._explanation.set_text(question.explanation)
        key, is_number = question.key, question.kind is QuestionKind.NUMBER
        self._value.setText(_typed(key.value) if key and is_number else "")
        self._tolerance.setText(_typed(key.tolerance) if key and key.tolerance else "")
        self._right.setExclusive(False)
        for index, (_, field) in enumerate(self._choices):
            field.setText("".join(question.choices[index : index + 1]))
            self._right.button(index).setChecked(bool(key and not is_number and key.value == index))
        self._right.setExclusive(True)
        usual = "mse" if self._session.document.spec.loss == "squared" else "loss"
        for index, (_, measure, side, field) in enumerate(self._goals):
            goal = question.goals[index] if index < len(question.goals) else None
            measure.setCurrentIndex(measure.findData(goal.measure if goal else usual))
            side.setCurrentIndex(int(goal is not None and not goal.is_below))
            field.setText(_typed(goal.value) if goal else "")
        self._changes_data.setChecked(question.changes_data)
        self._points.setValue(question.points)
        self._practice.setChecked(question.is_practice)
        self._is_loading = False
        self._show_fields()

    @property
    def _chosen_kind(self) -> QuestionKind | None:
        return list(_KINDS)[self._kind.currentIndex()]

    def _store(self) -> None:
        if not self._is_loading:
            change_step(self._session, question=self._question())
            self._show_fields()

    def _question(self) -> Question | None:
        if (kind := self._chosen_kind) is None:
            return None
        key, choices, goals = None, dict[int, str](), list[Goal]()
        if kind is QuestionKind.NUMBER and (value := _number(self._value)) is not None:
            key = Key(value, abs(_number(self._tolerance) or 0.0))
        elif kind is QuestionKind.CHOICE:
            texts = (field.text().strip() for _, field in self._choices)
            choices = {index: text for index, text in enumerate(texts) if text}
            if (right := self._right.checkedId()) in choices:
                key = Key(list(choices).index(right))
        elif kind is QuestionKind.GOAL:
            goals = [
                Goal(measure.currentData(), value, side.currentData())
                for _, measure, side, field in self._goals
                if (value := _number(field)) is not None
            ]
        return Question(
            kind,
            self._prompt.toPlainText(),
            tuple(choices.values()),
            key,
            tuple(goals),
            kind is QuestionKind.GOAL and self._changes_data.isChecked(),
            self._explanation.toPlainText(),
            self._points.value(),
            self._practice.isChecked(),
        )

    def _show_fields(self) -> None:
        """Show the fields of the chosen kind, with one empty choice or goal to add to."""
        kind = self._chosen_kind
        for widget in (self._prompt, self._explanation, self._marks):
            widget.setVisible(kind is not None)
        self._points.setEnabled(not self._practice.isChecked())
        self._number.setVisible(kind is QuestionKind.NUMBER)
        self._changes_data.setVisible(kind is QuestionKind.GOAL)
        choices = [(line, field) for line, field in self._choices]
        goals = [(line, field) for line, *_, field in self._goals]
        for lines, own_kind in ((choices, QuestionKind.CHOICE), (goals, QuestionKind.GOAL)):
            used = max((i + 1 for i, (_, field) in enumerate(lines) if field.text()), default=0)
            for index, (line, _) in enumerate(lines):
                line.setVisible(kind is own_kind and index <= used)
        fields = (self._value, self._tolerance, *(field for _, field in goals))
        typed = (field for field in fields if field.isVisibleTo(self) and field.text().strip())
        problem = next(filter(None, map(_why_unclear, typed)), "")
        self._problem.setText(problem)
        self._problem.setVisible(bool(problem))

    def _check_goal(self) -> None:
        """Let the teacher try the goal, as it will be checked for a student."""
        session, step, worker = self._session, self._session.lesson_step, self._session.worker
        if not (session.is_writing and step and step.question and step.question.goals):
            worker.cancel(self._channel)
            self._standing.hide()
        elif not session.is_stale:
            check = partial(check_goal, step, session.snapshot.document, session.snapshot)
            worker.submit(self._channel, check, self._show_goal, task=None, keep_running=True)

    def _show_goal(self, check: GoalCheck) -> None:
        verdict = "Reached" if check.is_met else "Not reached"
        self._standing.setText(f"{verdict} in this view. {check.text}")
        self._standing.show()

    def _field(self, name: str, hint: str) -> QLineEdit:
        field = described(QLineEdit(maxLength=MAX_LINE, placeholderText=hint), name)
        field.textEdited.connect(self._store)
        return field

    def _check(self, name: str, tip: str) -> QCheckBox:
        box = described(QCheckBox(name), name, tip)
        box.clicked.connect(self._store)
        return box


def _line(*items: Item) -> QWidget:
    widget = QWidget()
    widget.setLayout(row(*items))
    return widget


def _typed(value: float) -> str:
    return repr(float(value)).removesuffix(".0")


def _number(field: QLineEdit) -> float | None:
    found = readings(field.text())
    return float(found[0]) if found and math.isfinite(found[0]) else None


def _why_unclear(field: QLineEdit) -> str:
    if (value := _number(field)) is None:
        return f"“{field.text()}” is not a number."
    return f"“{field.text()}” is read as {_typed(value)}." * (len(readings(field.text())) > 1)
