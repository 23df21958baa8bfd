"""Drop-downs."""

from collections.abc import Iterable, Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QComboBox, QStyle, QStyleOptionComboBox, QStylePainter

from gui.widgets.basics import described


class _Choice(QComboBox):
    def wheelEvent(self, event: QWheelEvent) -> None:
        """Scrolling past a drop-down must not change the model."""
        event.ignore()

    def paintEvent(self, event: QPaintEvent) -> None:
        """Qt would cut a long entry in mid-letter."""
        option, style = QStyleOptionComboBox(), QStyle
        self.initStyleOption(option)
        control, field = style.ComplexControl.CC_ComboBox, style.SubControl.SC_ComboBoxEditField
        room = self.style().subControlRect(control, option, field, self).width()
        if self.fontMetrics().horizontalAdvance(text := self.currentText()) > room:
            option.currentText = self.fontMetrics().elidedText(
                text, Qt.TextElideMode.ElideRight, room
            )
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(control, option)
            painter.drawControl(style.ControlElement.CE_ComboBoxLabel, option)


def choice(name: str, items: Iterable[tuple[str, object]] = (), tip: str = "") -> QComboBox:
    """A drop-down of (text, data) pairs that long entries cannot widen."""
    widget = described(_Choice(), name, tip)
    widget.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    widget.setIconSize(QSize(0, 0))
    for text, data in items:
        widget.addItem(text, data)
    longest = max((len(widget.itemText(index)) for index in range(widget.count())), default=8)
    widget.setMinimumContentsLength(min(longest * 2 // 3 + 1, 12))
    return widget


def offer(box: QComboBox, entries: Sequence[tuple[str, object]], chosen: object) -> None:
    """Show (text, data) `entries` with `chosen` picked. An unchanged list stays open if it is."""
    if list(entries) != [(box.itemText(i), box.itemData(i)) for i in range(box.count())]:
        box.clear()
        for text, data in entries:
            box.addItem(text, data)
    box.setCurrentIndex(next((i for i, (_, data) in enumerate(entries) if data == chosen), -1))
