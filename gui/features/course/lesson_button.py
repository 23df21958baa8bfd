"""One lesson on the start page: its number or a tick, its title and its hint."""

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QSizePolicy

from core.project.sources.lessons import BundledLesson
from gui.widgets.basics import literal, tooltip
from gui.widgets.look import Look

_HEIGHT, _LEAST_WIDTH, _RADIUS, _TEXT_LEFT = 42, 230, 11, 38
_TICK = ((-5, 0.5), (-1.5, 4), (5, -3.5))


class LessonButton(QAbstractButton):
    def __init__(self, lesson: BundledLesson, number: int, look: Look) -> None:
        super().__init__()
        self.lesson, self._number, self._look = lesson, number, look
        self.is_finished = False
        self.setText(literal(lesson.title))
        self.setAccessibleName(lesson.title)
        self.setToolTip(tooltip(f"{lesson.title}\n{lesson.hint}"))
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def set_finished(self, is_finished: bool) -> None:
        self.is_finished = is_finished
        self.setAccessibleDescription("Finished. " * is_finished + self.lesson.hint)
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(self._look.px(_LEAST_WIDTH), self._look.px(_HEIGHT))

    def paintEvent(self, event: QPaintEvent) -> None:
        look, theme = self._look, self._look.theme
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.hasFocus() or self.underMouse():
                painter.setPen(look.pen(theme.accent if self.hasFocus() else theme.hover))
                painter.setBrush(QColor(theme.selection if self.hasFocus() else theme.hover))
                outline = QRectF(self.rect()).adjusted(1, 1, -1, -1)
                painter.drawRoundedRect(outline, look.px(6), look.px(6))
            self._draw_badge(painter)
            left, middle = look.px(_TEXT_LEFT), self.height() / 2
            width = self.width() - left - look.px(4)
            flags = Qt.AlignmentFlag
            for text, font, colour, top, alignment in (
                (self.lesson.title, look.font(13, bold=True), theme.text, 0, flags.AlignBottom),
                (self.lesson.hint, look.font(12), theme.muted, middle, flags.AlignTop),
            ):
                painter.setFont(font)
                painter.setPen(QColor(colour))
                text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, width)
                painter.drawText(QRectF(left, top, width, middle), alignment, text)

    def _draw_badge(self, painter: QPainter) -> None:
        look, theme = self._look, self._look.theme
        centre, radius = QPointF(look.px(_TEXT_LEFT) / 2, self.height() / 2), look.px(_RADIUS)
        painter.setPen(look.pen(theme.accent if self.is_finished else theme.disabled))
        painter.setBrush(QColor(theme.accent if self.is_finished else theme.card))
        painter.drawEllipse(centre, radius, radius)
        if self.is_finished:
            painter.setPen(look.pen(theme.on_accent, 2))
            painter.drawPolyline([centre + QPointF(x, y) * look.zoom for x, y in _TICK])
            return
        painter.setPen(QColor(theme.text))
        painter.setFont(look.font(11, bold=True))
        box = QRectF(centre.x() - radius, centre.y() - radius, 2 * radius, 2 * radius)
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, str(self._number))
