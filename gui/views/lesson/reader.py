"""A step as a student reads it."""

from PySide6.QtWidgets import QWidget

from core.project.lessons.model import Step
from gui.app.context import Context
from gui.views.common.formatted import FormattedText
from gui.views.lesson.question import QuestionCard
from gui.widgets.basics import button, column, row
from gui.widgets.diagrams import DIAGRAMS, Diagram


class StepReader(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._session, self._look = context.session, context.look
        self.text, self.card = FormattedText(context, "Step"), QuestionCard(context)
        self._diagram: Diagram | None = None
        self._diagram_name, self._diagram_box = "", column()
        self._outcome = button("See what happens", context.player.show_outcome, role="primary")
        parts = (self.text, self._diagram_box, self.card, row(self._outcome, None))
        self.setLayout(column(*parts, None, spacing=14))

    def display(self, step: Step) -> None:
        self.text.set_text(step.text)
        self.text.setVisible(bool(step.text))
        if step.diagram != self._diagram_name:
            if self._diagram:
                self._diagram.hide()
                self._diagram.deleteLater()
            self._diagram_name, self._diagram = step.diagram, None
            if step.diagram in DIAGRAMS:
                self._diagram = Diagram(step.diagram, self._look)
                self._diagram_box.addWidget(self._diagram)
        self.card.display(step)
        is_shown = self._session.document.progress.shows_outcome
        self._outcome.setVisible(bool(step.outcome and not step.question and not is_shown))
