"""The tests of the residuals: for each, its question, its numbers and one sentence."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from core.model.statistics.residual_tests import ResidualTest, ResidualTests
from core.present.tables.residual_tests import P_TIP, QUESTIONS, p_text, statistic_text
from gui.widgets.basics import ElidedLabel, button, column, label, row, tooltip, with_role

# The plot that shows what each test measures.
_PLOTS = {
    "lack_of_fit": "residuals",
    "durbin_watson": "column",
    "breusch_pagan": "scale_location",
    "shapiro_wilk": "qq",
}
_CAUTION = (
    "With few rows, a test can miss a real problem. With many rows, it can flag a harmless one."
)


class _Finding(QWidget):
    def __init__(self, key: str, show_plot: Callable[[str], None]) -> None:
        super().__init__()
        self.numbers, self.sentence = label(role="muted", wrap=True), label(wrap=True)
        self.numbers.setToolTip(tooltip(f"p: {P_TIP}"))
        for text in (self.numbers, self.sentence):
            text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.link = button("See the plot", partial(show_plot, _PLOTS[key]), role="link")
        self.link.setAccessibleName(f"See the plot: {QUESTIONS[key]}")
        head = row(ElidedLabel(QUESTIONS[key], "heading"), self.link, None, spacing=10)
        self.setLayout(column(head, self.sentence, self.numbers, spacing=1))

    def show_test(self, test: ResidualTest) -> None:
        numbers = f": {statistic_text(test)}, {p_text(test)}" * test.holds
        self.numbers.setText(test.name + numbers)
        with_role(self.sentence, "warning" if test.finding else "").setText(test.sentence)


class Findings(QWidget):
    def __init__(self, show_plot: Callable[[str], None]) -> None:
        super().__init__()
        self.items = {key: _Finding(key, show_plot) for key in QUESTIONS}
        self.note = label(role="muted", wrap=True)
        self.setLayout(column(*self.items.values(), self.note, None, spacing=14))

    def show_tests(self, tests: ResidualTests) -> None:
        shown = {} if tests.why_withheld else {test.key: test for test in tests.each}
        for key, item in self.items.items():
            item.setVisible(key in shown)
            if key in shown:
                item.show_test(shown[key])
        self.note.setText(tests.why_withheld or _CAUTION)
