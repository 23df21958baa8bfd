"""A text field that grows with its text, so that it never scrolls inside the panel."""

import math

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QTextCursor, QWheelEvent
from PySide6.QtWidgets import QSizePolicy, QTextEdit

from core.project.lessons.model import MAX_TEXT
from gui.app.context import Context
from gui.widgets.basics import described, with_role


class TextBox(QTextEdit):
    # The user has changed the text.
    edited = Signal(str)

    def __init__(self, context: Context, name: str, hint: str, lines: int) -> None:
        super().__init__(tabChangesFocus=True, acceptRichText=False)
        self._session, self._lines, self._is_setting = context.session, lines, False
        with_role(described(self, name), "field").setPlaceholderText(hint)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.document().documentLayout().documentSizeChanged.connect(self.updateGeometry)
        self.textChanged.connect(self._changed)

    def set_text(self, text: str) -> None:
        self._is_setting = True
        self.setPlainText(text)
        self.moveCursor(QTextCursor.MoveOperation.End)
        self._is_setting = False

    def sizeHint(self) -> QSize:
        least = self._lines * self.fontMetrics().lineSpacing() + 10
        return QSize(1, max(least, math.ceil(self.document().size().height())) + 4)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def _changed(self) -> None:
        if self._is_setting:
            return
        if len(text := self.toPlainText()) > MAX_TEXT:
            self.set_text(text := text[:MAX_TEXT])
            self._session.announced.emit(
                f"The text is cut to its limit of {MAX_TEXT:,} characters."
            )
        self.edited.emit(text)
