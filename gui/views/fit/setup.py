"""The pop-ups in which the title, and an axis's label and range, are typed."""

import math
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QCloseEvent, QKeyEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QLineEdit, QWidget

from core.data.cells import parse_entry
from core.data.table import Column, spell
from core.errors import EditError
from core.present.plots.dimensions import AxisKind, Dimension
from core.present.plots.figure import ColumnSetup
from core.wording import excerpt
from gui.app.context import Context
from gui.plotting.scales import Scale
from gui.views.fit.keys import RANGE_KEY
from gui.widgets.basics import button, column, described, label, row, with_role

_LONGEST_TEXT = 200


class _Popup(QFrame):
    """Enter, or a click elsewhere, keeps what was typed as one undo step. Esc drops it."""

    def __init__(self, context: Context, parent: QWidget, name: str, column_name: str) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.session, self.look = context.session, context.look
        self.setup = self.session.document.figure[column_name]
        self._is_settled = False
        self.setAccessibleName(name)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMouseReplay)
        self.grid, self.fault = QGridLayout(), label(role="error", wrap=True)
        self._heading = label(name, "heading")
        with_role(self, "card")

    def typed(self) -> ColumnSetup:
        """Raises `EditError` for text that cannot be used."""
        raise NotImplementedError

    def keep(self, setup: ColumnSetup) -> None:
        raise NotImplementedError

    def add_field(self, name: str, text: str, automatic: str, place: tuple[int, ...]) -> QLineEdit:
        """`place` is the line, the first column and the number of columns."""
        field = described(QLineEdit(text, maxLength=_LONGEST_TEXT), name)
        field.setPlaceholderText(automatic)
        self.grid.addWidget(label(name, "muted"), place[0], place[1])
        self.grid.addWidget(field, place[0], place[1] + 1, 1, place[2])
        return field

    def open_at(self, anchor: QPoint, first: QLineEdit, clear_text: str) -> None:
        """Centred on `anchor`, which is in screen coordinates, but kept inside the window."""
        clear = button(clear_text, self._clear, role="link")
        done = button("Done", self._finish, role="primary")
        layout = column(self._heading, self.grid, self.fault, row(clear, None, done), spacing=8)
        layout.setContentsMargins(*[self.look.px(12)] * 4)
        self.setLayout(layout)
        self.fault.hide()
        self.setFixedWidth(self.look.px(350))
        self.adjustSize()
        parent = self.parentWidget()
        assert parent is not None
        room, corner = parent.window().geometry(), anchor - self.rect().center()
        self.move(
            max(min(corner.x(), room.right() - self.width() - 8), room.left()),
            max(min(corner.y(), room.bottom() - self.height() - 8), room.top()),
        )
        self.show()
        first.setFocus()
        first.selectAll()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._finish()
        elif event.key() == Qt.Key.Key_Escape:
            self._is_settled = True
            self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._is_settled and (fault := self._apply()):
            self.session.announced.emit(f"Nothing was changed. {fault}")

    def _apply(self) -> str:
        """Returns what is wrong, if anything is."""
        try:
            setup = self.typed()
        except EditError as error:
            return str(error)
        self._is_settled = True
        if setup != self.setup:
            self.keep(setup)
        return ""

    def _finish(self) -> None:
        if fault := self._apply():
            self.fault.setText(fault)
            self.fault.show()
            self.adjustSize()
        else:
            self.close()

    def _clear(self) -> None:
        for field in self.findChildren(QLineEdit):
            field.clear()
        self._finish()


class TitlePopup(_Popup):
    def __init__(self, context: Context, parent: QWidget, target: str, anchor: QPoint) -> None:
        super().__init__(context, parent, "Title of the figure", target)
        self._title = self.add_field("Title", self.setup.title, "", (0, 0, 1))
        self.open_at(anchor, self._title, "No title")

    def typed(self) -> ColumnSetup:
        return replace(self.setup, title=" ".join(self._title.text().split()))

    def keep(self, setup: ColumnSetup) -> None:
        self.session.edit("Change the title", figure=self.session.document.figure.with_setup(setup))


class AxisPopup(_Popup):
    def __init__(
        self, context: Context, parent: QWidget, axis: Dimension, shown: Scale, anchor: QPoint
    ) -> None:
        super().__init__(context, parent, f"Axis of {excerpt(axis.name)}", axis.name)
        self._axis, table = axis, context.session.table
        is_plain = axis.classes or axis.kind is AxisKind.LN or axis.name not in table
        self._like = Column.of_numbers(axis.name, []) if is_plain else table[axis.name]
        automatic = axis.title() if axis.classes else axis.name
        self._label = self.add_field("Label", self.setup.label or automatic, automatic, (0, 0, 3))
        self._ends: list[QLineEdit] = []
        self._first_texts = [self._text(end) for end in (self.setup.low, self.setup.high)]
        now = axis.value_at(np.array([shown.low, shown.high])).tolist()
        for i, name in enumerate(() if axis.levels else ("From", "To")):
            hint = self._text(now[i], (shown.high - shown.low) / 100)
            self._ends.append(self.add_field(name, self._first_texts[i], hint, (1, 2 * i, 1)))
        self.open_at(anchor, self._label, "Automatic")

    def typed(self) -> ColumnSetup:
        text = " ".join(self._label.text().split())
        setup = replace(self.setup, label="" if text == self._label.placeholderText() else text)
        if not self._ends or [field.text() for field in self._ends] == self._first_texts:
            return setup
        low, high = (self._value(field.text()) for field in self._ends)
        if low is not None and high is not None and low >= high:
            raise EditError("“From” must be less than “To”.")
        return replace(setup, low=low, high=high)

    def keep(self, setup: ColumnSetup) -> None:
        session = self.session
        session.edit("Change the axis", figure=session.document.figure.with_setup(setup))
        if (setup.low, setup.high) != (self.setup.low, self.setup.high):
            # A zoom would hide the new range.
            session.set_view(RANGE_KEY, {})

    def _text(self, value: float | None, precision: float = 0) -> str:
        """As the ticks would show it. `precision` is a distance along the axis."""
        if value is None or (self._axis.is_log and value <= 0):
            return ""
        if self._axis.kind is AxisKind.LN:
            value = round(math.log(value), 12)
        elif self._axis.is_log:
            precision *= value
        if 0 < precision < math.inf:
            digits = -math.floor(math.log10(precision))
            # Whole days, unless the axis covers less than a day.
            value = round(value, 0 if self._axis.dates and digits <= 2 else digits)
        return spell(value + 0.0, self._like.kind)

    def _value(self, text: str) -> float | None:
        if not text.strip():
            return None
        value = parse_entry(text, self._like)
        if self._axis.kind is AxisKind.LN:
            value = float(self._axis.value_at(np.array(value)))
        if not abs(value) < 1e300:
            raise EditError(f"Type a {self._like.kind}, or leave it empty for an automatic limit.")
        if self._axis.is_log and value <= 0:
            raise EditError("The limits of a log axis must be above zero.")
        return value
