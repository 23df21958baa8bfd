"""A question about how to read the table, shown in place of a fit that would depend on it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QGridLayout, QPushButton, QSizePolicy, QWidget

from core.data.notes import Choice, Note, QuestionError
from core.data.reading.wording import label as choice_label
from core.data.reading.wording import sentence
from gui.app.context import Context
from gui.views.table.rereading import Rereader
from gui.widgets.basics import ElidedLabel, Item, column, described, label, with_role

_ADVICE = "The fit depends on your answer. You can change it later, above the table."
_MAX_WIDTH = 760


class _ChoiceButton(QPushButton):
    """A button for one interpretation, with its name and the parsed example cells."""

    def __init__(self, note: Note, choice: Choice, choose: Callable[[], object]) -> None:
        super().__init__(autoDefault=False)
        name = choice_label(choice.setting)
        examples = QGridLayout()
        examples.setHorizontalSpacing(8)
        examples.setVerticalSpacing(3)
        pairs = list(zip(note.cells, choice.examples, strict=False))
        for line, (cell, value) in enumerate(pairs):
            shown = ElidedLabel(value or "missing", "" if value else "warning")
            parts = (ElidedLabel(" ".join(cell.split()), "muted"), label("→", "muted"), shown)
            for position, part in enumerate(parts):
                examples.addWidget(part, line, position)
        examples.setColumnStretch(2, 1)
        self._contents = column(label(name, "heading", wrap=True), examples, None, spacing=8)
        self._contents.setContentsMargins(12, 10, 12, 10)
        self.setLayout(self._contents)
        for child in self.findChildren(QWidget):
            child.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Minimum)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        tip = "\n".join(f"{cell} is read as {value or 'missing'}" for cell, value in pairs)
        with_role(described(self, name, tip), "choice")
        self.clicked.connect(lambda: choose())

    def sizeHint(self) -> QSize:
        return self._contents.sizeHint()

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self._contents.sizeHint().height())


class QuestionView(QWidget):
    """Replaces `views` while the model has an unanswered question."""

    def __init__(self, context: Context, rereader: Rereader, views: QWidget) -> None:
        super().__init__()
        self._session, self._look = context.session, context.look
        self._rereader, self._views = rereader, views
        self._questions: tuple[Note, ...] = ()
        self._card: QWidget | None = None
        self._layout = column()
        self.setLayout(self._layout)
        self.setAccessibleName("Question")
        self.hide()
        self._session.snapshot_changed.connect(self._refresh)

    def _refresh(self) -> None:
        error = self._session.snapshot.error
        questions = error.questions if isinstance(error, QuestionError) else ()
        if questions == self._questions:
            return
        self._questions = questions
        focus = self.window().focusWidget()
        has_focus = focus is None or focus is self.window() or self.isAncestorOf(focus)
        if self._card is not None:
            self._card.hide()
            self._card.deleteLater()
        self._card = self._card_for(questions) if questions else None
        self.setVisible(bool(questions))
        self._views.setVisible(not questions)
        if self._card is not None:
            self._layout.addWidget(self._card)
            self._card.show()
        if has_focus:
            # Do not focus a button, or pressing Space to run would answer the question.
            (self._card or self._views).setFocus()

    def _card_for(self, questions: tuple[Note, ...]) -> QWidget:
        note, px = questions[0], self._look.px
        choices = QGridLayout()
        choices.setSpacing(px(10))
        columns = len(note.choices) if len(note.choices) <= 3 else 2
        for index, choice in enumerate(note.choices):
            button = _ChoiceButton(note, choice, partial(self._rereader.choose, note, choice))
            choices.addWidget(button, *divmod(index, columns))
            choices.setColumnStretch(index % columns, 1)
        number = f"Question 1 of {len(questions)}" if len(questions) > 1 else "One question"
        title = described(label(sentence(note), "title", wrap=True), "The question")
        rows = [ElidedLabel(cell, "muted") for cell in note.cells if note.column is None]
        parts: tuple[Item, ...] = (
            label(f"{number} about your file", "muted"),
            title,
            *rows,
            choices,
        )
        layout = column(
            None, *parts, label(_ADVICE, "muted", wrap=True), None, None, spacing=px(12)
        )
        layout.setContentsMargins(px(10), 0, px(10), 0)
        card = QWidget()
        card.setLayout(layout)
        card.setMaximumWidth(px(_MAX_WIDTH))
        return card
