"""The confusion matrix, with the rates that follow from it."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QGridLayout, QLabel, QLayout, QSizePolicy, QWidget

from core.model.selection.classification import Classification, Confusion
from core.present.tables.classification import RATE_TIPS, amount_text, rates
from gui.widgets.basics import ElidedLabel, described, framed, label, row

# The line, the column, the name and the role that colours it.
_CELLS = (
    (1, 1, "true positives", "guide"),
    (1, 2, "false negatives", "notice"),
    (2, 1, "false positives", "notice"),
    (2, 2, "true negatives", "guide"),
)
# What has to fit across, with the rates beside the matrix.
_ONE_LINE = "Actually yes  00 false positives  00 false negatives  Specificity 00.0%"
_CENTRE = Qt.AlignmentFlag.AlignCenter


class ConfusionMatrix(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Confusion matrix")
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        grid = QGridLayout()
        grid.setSpacing(3)
        self._headings: list[tuple[QLabel, QLabel]] = []
        for place in (1, 2):
            predicted, actual = ElidedLabel(role="muted"), ElidedLabel(role="muted")
            predicted.setAlignment(_CENTRE)
            predicted.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            actual.setMaximumWidth(160)
            grid.addWidget(predicted, 0, place)
            grid.addWidget(actual, place, 0)
            grid.setColumnStretch(place, 1)
            self._headings.append((predicted, actual))
        self._counts: dict[str, QLabel] = {}
        for line, place, name, role in _CELLS:
            self._counts[name] = count = described(label(role="title"), name.capitalize())
            cell = framed(row(None, count, ElidedLabel(name), None), role, (4, 4))
            cell.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
            grid.addWidget(cell, line, place)
        self._rates = {
            name: described(label(role="heading"), name, tip) for name, tip in RATE_TIPS.items()
        }
        self._beside = beside = QGridLayout()
        self._lines: list[QLayout] = []
        beside.setVerticalSpacing(2)
        beside.setHorizontalSpacing(24)
        for name, value in self._rates.items():
            title = label(name, "muted")
            title.setToolTip(value.toolTip())
            value.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            # The matrix must not move as the threshold changes the digits.
            value.setMinimumWidth(value.fontMetrics().horizontalAdvance("00.00%"))
            self._lines.append(row(title, (value, 1)))
        self._halves = row((grid, 1), beside, spacing=12)
        self._halves.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        self.setLayout(self._halves)
        self._is_narrow: bool | None = None
        self._arrange(is_narrow=False)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange(is_narrow=self.width() < self.fontMetrics().horizontalAdvance(_ONE_LINE))

    def _arrange(self, *, is_narrow: bool) -> None:
        """Where they would cut the matrix's names short, the rates stand below it."""
        if is_narrow == self._is_narrow:
            return
        self._is_narrow, ways = is_narrow, QBoxLayout.Direction
        self._halves.setDirection(ways.TopToBottom if is_narrow else ways.LeftToRight)
        for index, line in enumerate(self._lines):
            self._beside.removeItem(line)
            line.setParent(None)
            self._beside.addLayout(line, *divmod(index, 1 + is_narrow))

    def show_counts(self, found: Classification, confusion: Confusion) -> None:
        levels = (found.positive, found.negative)
        for (predicted, actual), level in zip(self._headings, levels, strict=True):
            predicted.setText(f"Predicted {level}")
            actual.setText(f"Actually {level}")
        for name, count in self._counts.items():
            count.setText(amount_text(getattr(confusion, name.replace(" ", "_"))))
        for name, text in rates(confusion).items():
            self._rates[name].setText(text)
