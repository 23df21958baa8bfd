"""The Working tab: the worked steps, the model as a neuron, and what each way of solving costs."""

from PySide6.QtWidgets import QStackedLayout, QWidget

from gui.app.context import Context, View
from gui.views.working.cost import CostView
from gui.views.working.neuron import NeuronView
from gui.views.working.steps import SchoolView, StepsView, WorkedView, has_controls
from gui.widgets.basics import column, row
from gui.widgets.buttons import segments

SECTION = "working.section"
# Projects save these keys, so they must not be renamed.
SECTIONS = {
    "steps": ("Steps", "The fit worked out with this table's numbers."),
    "school": ("No matrices", "A straight line from the means, Sxx, Sxy and r, as at school."),
    "neuron": ("Neuron", "The model drawn as one neuron, with a row flowing through it."),
    "cost": ("Cost", "Compare the amount of arithmetic in an exact solve and in gradient descent."),
}


class WorkingTab(View):
    view_keys = (SECTION,)

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.steps, self.school = StepsView(context), SchoolView(context)
        self.neuron, self.cost = NeuronView(context), CostView(context)
        self._stack, self._buttons = QStackedLayout(), segments(self, dict(SECTIONS.values()))
        self._buttons.idClicked.connect(self._choose)
        copies = self.steps.copy_button, self.school.copy_button
        self._bar = QWidget()
        self._bar.setLayout(row(*self._buttons.buttons(), None, *copies, spacing=2))
        self.setLayout(column(self._bar, (self._stack, 1)))
        self.session.lesson_changed.connect(self.invalidate)
        for view in (self.steps, self.school, self.neuron, self.cost):
            self._stack.addWidget(view)

    def advance(self) -> bool:
        """Reveal more of the working. False if there is no more."""
        view = self._stack.currentWidget()
        return isinstance(view, WorkedView) and view.advance()

    def refresh(self) -> None:
        names = list(SECTIONS)
        wanted = self.session.view(SECTION, "")
        index = names.index(wanted) if wanted in names else 0
        self._buttons.button(index).setChecked(True)
        self._stack.setCurrentIndex(index)
        for view in (self.steps, self.school):
            view.copy_button.setVisible(view is self._stack.currentWidget())
        self._bar.setVisible(has_controls(self.context))

    def _choose(self, index: int) -> None:
        self.session.set_view(SECTION, list(SECTIONS)[index])
