"""One field for each input of the model."""

import math
from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import QSize, Qt, QTimer, Signal
from PySide6.QtWidgets import QComboBox, QGridLayout, QLineEdit, QScrollArea, QSizePolicy, QWidget

from core.data.cells import parse_entry
from core.data.table import Kind, spell
from core.errors import EditError
from core.model.prediction.coverage import Coverage
from core.model.prediction.forecast import range_text
from core.wording import quoted
from gui.widgets.basics import ElidedLabel, column, described, tooltip
from gui.widgets.choices import choice, offer

Point = dict[str, float | str]
_ACROSS, _LINES_SHOWN = 2, 3.5
# More fields than this would hold up the window, so the rest follow in turns.
_FIELDS_AT_ONCE = 50
_MILLISECONDS_BETWEEN_DELETIONS = 20


class InputForm(QScrollArea):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.coverage: Coverage | None = None
        self._fields: dict[str, QLineEdit | QComboBox] = {}
        self._shape: list[tuple[str, bool]] = []
        # What each input holds, whether or not its field is built yet.
        self._values: Point = {}
        self._faults: dict[str, str] = {}
        self._batches = column()
        self._builder = QTimer(self, singleShot=True, interval=0)
        self._builder.timeout.connect(self._add_fields)

    def show_inputs(self, coverage: Coverage, point: Mapping[str, object]) -> None:
        """Fill the fields from `point`, and with typical values where it has none."""
        self.coverage, self._values, self._faults = coverage, dict(coverage.typical), {}
        table = coverage.problem.design.table
        levels = {name for name in coverage.typical if table[name].kind is Kind.TEXT}
        for name in coverage.typical:
            value = point.get(name)
            if name in levels and isinstance(value, str):
                self._values[name] = value
            elif name not in levels and isinstance(value, int | float) and math.isfinite(value):
                self._values[name] = float(value)
        shape = [(name, name in levels) for name in coverage.typical]
        if shape != self._shape:
            self._shape = shape
            self._start_afresh()
        else:
            for name in self._fields:
                self._fill(name)

    def clear(self) -> None:
        """Remove the fields, a batch at a time: deleting hundreds at once holds up the window."""
        self._builder.stop()
        self.coverage, self._shape = None, []
        self._fields, self._values, self._faults = {}, {}, {}
        for turn in range(self._batches.count()):
            if (item := self._batches.takeAt(0)) and (batch := item.widget()):
                batch.hide()
                QTimer.singleShot(turn * _MILLISECONDS_BETWEEN_DELETIONS, batch, batch.deleteLater)
        self.updateGeometry()

    def read(self) -> tuple[Point, str]:
        """The values that can be read, and what is wrong with the first that cannot."""
        point = {name: value for name, value in self._values.items() if name not in self._faults}
        return point, next((self._faults[n] for n in self._values if n in self._faults), "")

    def sizeHint(self) -> QSize:
        """As tall as its fields; past a few lines, half a line shows that there are more."""
        contents, lines = self.widget(), math.ceil(len(self._fields) / _ACROSS)
        if contents is None or not lines:
            return QSize(0, 0)
        return QSize(0, round(contents.sizeHint().height() * min(1, _LINES_SHOWN / lines)))

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def _fill(self, name: str) -> None:
        assert self.coverage is not None
        problem, field, value = self.coverage.problem, self._fields[name], self._values[name]
        if isinstance(field, QComboBox):
            known = dict.fromkeys(
                (*(problem.terms.levels.get(name) or problem.design.table.levels(name)), str(value))
            )
            offer(field, [(each, each) for each in known], value)
            return
        kind = problem.design.table[name].kind
        if (text := spell(float(value), kind)) != field.text():
            field.setText(text)
            field.setCursorPosition(0)
        span = range_text(*self.coverage.ranges[name], kind)
        field.setPlaceholderText(span)
        described(field, name, f"{name}: the training values range from {span}.")

    def _take(self, name: str, *_: object) -> None:
        assert self.coverage is not None
        field, like = self._fields[name], self.coverage.problem.design.table[name]
        self._faults.pop(name, None)
        if isinstance(field, QComboBox):
            self._values[name] = field.currentData()
        else:
            try:
                self._values[name] = value = parse_entry(field.text(), like)
                if not math.isfinite(value):
                    self._faults[name] = f"Type a {like.kind} for {quoted(name)}."
            except EditError as error:
                self._faults[name] = f"{name}: {error}"
        self.edited.emit()

    def _start_afresh(self) -> None:
        contents = QWidget()
        contents.setObjectName("contents")
        self._fields, self._batches = {}, column()
        contents.setLayout(self._batches)
        self.setWidget(contents)
        self._add_fields()
        self.updateGeometry()

    def _add_fields(self) -> None:
        # A grid of their own, or each field would have all the others laid out again.
        batch, start = QWidget(self.widget()), len(self._fields)
        batch.setObjectName("contents")
        grid = QGridLayout(batch)
        grid.setContentsMargins(0, 0, 2, 0)
        grid.setVerticalSpacing(self._batches.spacing())
        for place in range(2 * _ACROSS):
            grid.setColumnStretch(place, 4 if place % 2 else 5)
        for index, (name, is_category) in enumerate(self._shape[start:][:_FIELDS_AT_ONCE]):
            field: QLineEdit | QComboBox
            if is_category:
                field = choice(name)
                field.activated.connect(partial(self._take, name))
            else:
                field = QLineEdit()
                field.textEdited.connect(partial(self._take, name))
            self._fields[name] = field
            self._fill(name)
            title = ElidedLabel(name)
            title.setToolTip(tooltip(name))
            title.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            line, place = divmod(index, _ACROSS)
            for offset, part in enumerate((title, field)):
                part.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
                grid.addWidget(part, line, 2 * place + offset)
        self._batches.addWidget(batch)
        batch.show()
        if len(self._fields) < len(self._shape):
            self._builder.start()
