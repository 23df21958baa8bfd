"""Combo boxes."""

from collections.abc import Iterable, Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QComboBox, QStyle, QStyleOptionComboBox, QStylePainter

from gui.widgets.basics import described

# The role of an item's shorter text, which the closed box shows and is sized to.
SHORT_TEXT = Qt.ItemDataRole.UserRole + 2


class _ComboBox(QComboBox):
    def sizeHint(self) -> QSize:
        if (text := self.currentData(SHORT_TEXT)) is None:
            return super().sizeHint()
        metrics = self.fontMetrics()
        width = metrics.horizontalAdvance(text) + round(2.4 * metrics.height())
        return QSize(width, super().sizeHint().height())

    def minimumSizeHint(self) -> QSize:
        is_short = self.currentData(SHORT_TEXT) is not None
        return self.sizeHint() if is_short else super().minimumSizeHint()

    def showPopup(self) -> None:
        if self.currentData(SHORT_TEXT) is not None:
            self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 2 * self.height())
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Ignore the wheel, so that scrolling a page does not change the selection."""
        event.ignore()

    def paintEvent(self, event: QPaintEvent) -> None:
        """Elide the current text, which Qt would clip."""
        option, style = QStyleOptionComboBox(), QStyle
        self.initStyleOption(option)
        control, field = style.ComplexControl.CC_ComboBox, style.SubControl.SC_ComboBoxEditField
        available = self.style().subControlRect(control, option, field, self).width()
        option.currentText = text = self.currentData(SHORT_TEXT) or self.currentText()
        if self.fontMetrics().horizontalAdvance(text) > available:
            option.currentText = self.fontMetrics().elidedText(
                text, Qt.TextElideMode.ElideRight, available
            )
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(control, option)
            painter.drawControl(style.ControlElement.CE_ComboBoxLabel, option)


def choice(name: str, items: Iterable[tuple[str, object]] = (), tip: str = "") -> QComboBox:
    """A combo box of (text, data) items, whose width does not grow with long items."""
    widget = described(_ComboBox(), name, tip)
    widget.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    widget.setIconSize(QSize(0, 0))
    for text, data in items:
        widget.addItem(text, data)
    longest = max((len(widget.itemText(index)) for index in range(widget.count())), default=8)
    widget.setMinimumContentsLength(min(longest * 2 // 3 + 1, 12))
    return widget


def offer(box: QComboBox, entries: Sequence[tuple[str, object]], chosen: object) -> None:
    """Set the (text, data) items and select `chosen`. Unchanged items keep the popup open."""
    if list(entries) != [(box.itemText(i), box.itemData(i)) for i in range(box.count())]:
        box.clear()
        for text, data in entries:
            box.addItem(text, data)
    box.setCurrentIndex(next((i for i, (_, data) in enumerate(entries) if data == chosen), -1))
