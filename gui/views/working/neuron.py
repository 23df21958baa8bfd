"""The model as a neuron, with the selected row flowing through it."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSpinBox

from core.present.working.neuron import default_row, neuron_of
from gui.app.context import Context, View
from gui.app.view_keys import ANSWER_HIDDEN
from gui.views.working.neuron_diagram import Diagram
from gui.widgets.basics import column, described, label, row

_KEY = "Thick wire: large weight. Dashed: negative."


class NeuronView(View):
    view_keys = (ANSWER_HIDDEN,)

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.diagram = Diagram(self.look)
        self._arithmetic = label(role="heading", wrap=True)
        self._arithmetic.setAlignment(Qt.AlignmentFlag.AlignCenter)
        tip = (
            "The row that flows through the neuron. You can also select a row in the table or a "
            "plot."
        )
        self._row = described(QSpinBox(minimum=1), "Row to follow", tip)
        self._row.setWrapping(True)
        self._row.setKeyboardTracking(False)
        self._row.valueChanged.connect(self._select)
        layout = column((self.diagram, 1), self._arithmetic)
        if not context.bare:
            layout.insertLayout(
                0, row(label("Row"), self._row, (label(_KEY, "muted", wrap=True), 1))
            )
        self.setLayout(layout)
        self.session.selection_changed.connect(self._follow_selection)
        self.diagram.room_changed.connect(self.invalidate)

    def refresh(self) -> None:
        snapshot, selection = self.session.snapshot, self.session.selection
        result, rows = snapshot.result, snapshot.document.table.row_count
        self._row.setEnabled(result is not None)
        if result is None:
            self.diagram.show_neuron(None)
            self._arithmetic.setText(self.session.why_no_result)
            return
        is_selected = len(selection) and selection[0] < rows
        chosen = int(selection[0]) if is_selected else default_row(result, snapshot.training_state)
        neuron = neuron_of(result, chosen, self.diagram.most_wires)
        hidden = self.session.hides(result)
        self.diagram.show_neuron(neuron.without_answer() if hidden else neuron, hidden=hidden)
        self._arithmetic.setText("The weights are hidden." if hidden else neuron.arithmetic)
        # Room for two lines, or the picture would jump as the numbers change length.
        self._arithmetic.setMinimumHeight(self.look.px(36))
        with QSignalBlocker(self._row):
            if self._row.maximum() != rows:
                self._row.setMaximum(rows)
            if self._row.value() != chosen + 1:
                self._row.setValue(chosen + 1)

    def _select(self, number: int) -> None:
        self.session.select([number - 1])

    def _follow_selection(self) -> None:
        self.invalidate()
        if self.isVisible():
            self.diagram.pulse()
