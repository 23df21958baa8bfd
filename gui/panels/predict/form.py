"""One field for each input of the model."""

import math
from collections.abc import Mapping

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QComboBox, QGridLayout, QLineEdit, QScrollArea, QSizePolicy, QWidget

from core.data.cells import parse_entry
from core.data.table import spell
from core.errors import EditError
from core.model.prediction.coverage import Coverage
from core.model.prediction.forecast import range_text
from core.wording import quoted
from gui.widgets.basics import ElidedLabel, described, tooltip
from gui.widgets.choices import choice, offer

Point = dict[str, float | str]
_ACROSS, _LINES_SHOWN = 2, 4.5


class InputForm(QScrollArea):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.coverage: Coverage | None = None
        self._fields: dict[str, QLineEdit | QComboBox] = {}
        self._shape: object = None

    def show_inputs(self, coverage: Coverage, point: Mapping[str, object]) -> None:
        """Fill the fields from `point`, and with typical values where it has none."""
        self.coverage = coverage
        table, levels = coverage.problem.design.table, coverage.problem.terms.levels
        shape = [(name, name in levels) for name in coverage.typical]
        if shape != self._shape:
            self._shape = shape
            self._build(shape)
        for name, field in self._fields.items():
            value, typical = point.get(name), coverage.typical[name]
            if isinstance(field, QComboBox):
                level = value if isinstance(value, str) else str(typical)
                known = dict.fromkeys((*levels[name], level))
                offer(field, [(each, each) for each in known], level)
                continue
            kind = table[name].kind
            text = spell(float(value if isinstance(value, int | float) else typical), kind)
            if text != field.text():
                field.setText(text)
                field.setCursorPosition(0)
            span = range_text(*coverage.ranges[name], kind)
            field.setPlaceholderText(span)
            described(field, name, f"{name}: the training rows run from {span}.")

    def read(self) -> tuple[Point, str]:
        """The values that can be read, and what is wrong with the first that cannot."""
        assert self.coverage is not None
        table = self.coverage.problem.design.table
        point: Point = {}
        faults = []
        for name, field in self._fields.items():
            if isinstance(field, QComboBox):
                point[name] = field.currentData()
                continue
            try:
                value = parse_entry(field.text(), table[name])
            except EditError as error:
                faults.append(f"{name}: {error}")
                continue
            if math.isfinite(value):
                point[name] = value
            else:
                faults.append(f"Type a {table[name].kind} for {quoted(name)}.")
        return point, faults[0] if faults else ""

    def sizeHint(self) -> QSize:
        """As tall as its fields; past a few lines, half a line shows that there are more."""
        contents, lines = self.widget(), math.ceil(len(self._fields) / _ACROSS)
        if contents is None or not lines:
            return QSize(0, 0)
        return QSize(0, round(contents.sizeHint().height() * min(1, _LINES_SHOWN / lines)))

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def _build(self, shape: list[tuple[str, bool]]) -> None:
        contents = QWidget()
        contents.setObjectName("contents")
        grid = QGridLayout(contents)
        grid.setContentsMargins(0, 0, 2, 0)
        self._fields = {}
        previous: QWidget = self
        for index, (name, is_category) in enumerate(shape):
            field: QLineEdit | QComboBox
            if is_category:
                field = choice(name)
                field.activated.connect(self.edited)
            else:
                field = QLineEdit()
                field.textEdited.connect(self.edited)
            title = ElidedLabel(name)
            title.setToolTip(tooltip(name))
            title.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            line, place = divmod(index, _ACROSS)
            for offset, part in enumerate((title, field)):
                part.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
                grid.addWidget(part, line, 2 * place + offset)
            self._fields[name] = field
        for place in range(2 * _ACROSS):
            grid.setColumnStretch(place, 4 if place % 2 else 5)
        self.setWidget(contents)
        # Fields made later than their neighbours would otherwise come last for the Tab key.
        for field in self._fields.values():
            self.setTabOrder(previous, field)
            previous = field
        self.updateGeometry()
