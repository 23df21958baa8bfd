"""A segment for each step, filled once the step is done. Clicking one goes to that step."""

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from core.project.lessons.copies import unanswered
from gui.app.context import Context
from gui.views.common.lesson_steps import go_to
from gui.widgets.basics import described

_KEYS = {Qt.Key.Key_Left.value: -1, Qt.Key.Key_Right.value: 1}


class StepBar(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context, self._session, self._look = context, context.session, context.look
        described(self, "Steps", "Click a step to go to it, or use ← and →.")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self._session.lesson_changed.connect(self.update)

    @property
    def _count(self) -> int:
        lesson = self._session.document.lesson
        return len(lesson.steps) if lesson else 1

    @property
    def _done(self) -> list[bool]:
        """A step is done once it is answered or, if it asks nothing, reached."""
        document, is_writing = self._session.document, self._session.is_writing
        missing = unanswered(document)
        return [
            index + 1 not in missing
            if step.question and not is_writing
            else index <= document.progress.position
            for index, step in enumerate(document.lesson.steps if document.lesson else ())
        ]

    def sizeHint(self) -> QSize:
        return QSize(self._look.px(60), self._look.px(18))

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, position = self._look.theme, self._session.document.progress.position
        pitch = self.width() / self._count
        gap = min(self._look.px(6), pitch / 4)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for index, is_done in enumerate(self._done):
                height = self._look.px(12 if index == position else 6)
                is_ringed = self.hasFocus() and index == position
                outline = self._look.pen(theme.text if is_ringed else theme.accent)
                painter.setPen(outline if index == position else Qt.PenStyle.NoPen)
                painter.setBrush(QColor(theme.accent if is_done else theme.grid))
                area = QRectF(index * pitch + 1, (self.height() - height) / 2, pitch - gap, height)
                painter.drawRoundedRect(area, height / 2, height / 2)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        position = int(event.position().x() * self._count / self.width())
        if position != self._session.document.progress.position:
            go_to(self._context, self, position)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if way := _KEYS.get(event.key()):
            go_to(self._context, self, self._session.document.progress.position + way)
        else:
            super().keyPressEvent(event)
