"""The Working tab: the worked steps, the model as a neuron, and what each way of solving costs."""

from PySide6.QtWidgets import QStackedLayout

from gui.app.context import Context, View
from gui.views.working.cost import CostView
from gui.views.working.neuron import NeuronView
from gui.views.working.steps import StepsView
from gui.widgets.basics import column, row
from gui.widgets.buttons import segments

SECTION = "working.section"
_SECTIONS = {
    "steps": ("Steps", "The fit worked out with this table's numbers."),
    "neuron": ("Neuron", "The model drawn as one neuron, with a row flowing through it."),
    "cost": ("Cost", "The arithmetic that an exact solve and descent each need."),
}


class WorkingTab(View):
    view_keys = (SECTION,)

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.steps = StepsView(context)
        self._stack, self._buttons = QStackedLayout(), segments(self, dict(_SECTIONS.values()))
        self.neuron, self.cost = NeuronView(context), CostView(context)
        self._buttons.idClicked.connect(self._choose)
        bar = row(*self._buttons.buttons(), None, self.steps.copy_button, spacing=2)
        self.setLayout(column(bar, (self._stack, 1)))
        for view in (self.steps, self.neuron, self.cost):
            self._stack.addWidget(view)

    def refresh(self) -> None:
        names = list(_SECTIONS)
        wanted = self.session.view(SECTION, "")
        index = names.index(wanted) if wanted in names else 0
        self._buttons.button(index).setChecked(True)
        self._stack.setCurrentIndex(index)
        self.steps.copy_button.setVisible(index == 0)

    def _choose(self, index: int) -> None:
        self.session.set_view(SECTION, list(_SECTIONS)[index])
