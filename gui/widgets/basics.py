"""Themed labels, buttons and layouts. The user's text is always shown as plain text."""

import html
import re
from collections.abc import Callable, Iterable
from typing import TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

Widget = TypeVar("Widget", bound=QWidget)
Box = TypeVar("Box", bound=QBoxLayout)
# A widget or layout, optionally with its stretch factor, or None for a stretchable spacer.
Item = QWidget | QLayout | tuple[QWidget | QLayout, int] | None


_LETTER = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"
# A sequence of Hebrew or Arabic words, with any unit in brackets.
_RIGHT_TO_LEFT = re.compile(rf"{_LETTER}+(?:[ _]{_LETTER}+| ?\({_LETTER}+\))*")
_MARK = "\N{LEFT-TO-RIGHT MARK}"


class _Label(QLabel):
    def setText(self, text: str) -> None:
        super().setText(left_to_right(text))
        if self.accessibleName():
            self.setAccessibleDescription(text)

    def setAccessibleName(self, name: str) -> None:
        """A screen reader gets the name in place of the text, which becomes the description."""
        super().setAccessibleName(name)
        self.setAccessibleDescription(self.text())


class Button(QPushButton):
    """Its name stays the same, so a screen reader gets any other text through its description."""

    tip = ""

    def setText(self, text: str) -> None:
        super().setText(text)
        self._describe()

    def setAccessibleName(self, name: str) -> None:
        super().setAccessibleName(name)
        self._describe()

    def _describe(self) -> None:
        text = self.text().replace("&&", "&")
        parts = (text * (text != self.accessibleName()), self.tip)
        self.setAccessibleDescription(". ".join(filter(None, parts)))


def with_role(widget: Widget, role: str) -> Widget:
    """Roles pick a style from the style sheet: card, notice, heading, muted, primary, link …"""
    if widget.property("role") != role:
        widget.setProperty("role", role)
        if widget.testAttribute(Qt.WidgetAttribute.WA_WState_Polished):
            widget.style().unpolish(widget)
            widget.style().polish(widget)
    return widget


def left_to_right(text: str) -> str:
    """Add direction marks, so that a Hebrew or Arabic name does not reorder the text around it."""
    marked = _RIGHT_TO_LEFT.sub(f"\\g<0>{_MARK}", text)
    return text if marked == text else _MARK + marked


def tooltip(text: str) -> str:
    """Escape a tooltip and mark it as rich text, so that Qt does not guess and long ones wrap."""
    return "<qt>" + html.escape(left_to_right(text)).replace("\n", "<br>") + "</qt>" if text else ""


def literal(text: str) -> str:
    """Escape & for buttons, menus and tabs, where it would mark a mnemonic."""
    return text.replace("&", "&&")


def described(widget: Widget, name: str, tip: str = "") -> Widget:
    widget.setAccessibleDescription(tip)
    widget.setAccessibleName(name)
    widget.setToolTip(tooltip(tip))
    return widget


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    widget = _Label(textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setText(text)
    if wrap:
        # One very long word must not widen the window.
        widget.setMinimumWidth(1)
    return with_role(widget, role)


def button(text: str, run: Callable[[], object], tip: str = "", role: str = "") -> QPushButton:
    widget = Button(literal(text), autoDefault=False)
    widget.tip = tip
    widget.clicked.connect(lambda: run())
    return with_role(described(widget, text, tip), role)


def row(*items: Item, spacing: int = 6) -> QHBoxLayout:
    return _filled(QHBoxLayout(), items, spacing)


def column(*items: Item, spacing: int = 6) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, spacing)


def _filled(box: Box, items: Iterable[Item], spacing: int) -> Box:
    box.setContentsMargins(0, 0, 0, 0)
    box.setSpacing(spacing)
    for item in items:
        part, stretch = item if isinstance(item, tuple) else (item, 0)
        if part is None:
            box.addStretch(1)
        elif isinstance(part, QLayout):
            box.addLayout(part, stretch)
        else:
            box.addWidget(part, stretch)
    return box


def framed(layout: QLayout, role: str = "card", margins: tuple[int, int] = (10, 8)) -> QFrame:
    frame = with_role(QFrame(), role)
    layout.setContentsMargins(*margins, *margins)
    frame.setLayout(layout)
    return frame


def scrolling(layout: QLayout) -> QScrollArea:
    contents = QWidget()
    contents.setObjectName("contents")
    contents.setLayout(layout)
    area = QScrollArea(widgetResizable=True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(contents)
    return area


class ElidedLabel(_Label):
    """One line of plain text that ends in "…" rather than widening its panel."""

    elide_mode = Qt.TextElideMode.ElideRight

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        with_role(self, role)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        fits = self.fontMetrics().horizontalAdvance(self.text()) <= area.width()
        elided = self.fontMetrics().elidedText(self.text(), self.elide_mode, area.width())
        with QPainter(self) as painter:
            painter.drawText(area, self.alignment(), self.text() if fits else elided)
