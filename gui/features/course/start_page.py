"""The start page: the course's tracks side by side."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog, QFrame, QWidget

from core.project.sources.lessons import LESSONS, TRACKS, BundledLesson, Track
from gui.features.course.lesson_button import LessonButton
from gui.features.course.progress import finished_lessons, forget_progress, suggested_lesson
from gui.widgets.basics import button, column, described, framed, label, row, scrolling
from gui.widgets.dialogs import lay_out
from gui.widgets.look import Look

_SIZE = QSize(960, 668)
_WELCOME = (
    "Each lesson takes a few minutes. You predict what will happen, and then you see it. It is "
    "fine to guess wrong."
)
# Across the tracks, and along one.
_MOVES = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}


class StartPage(QDialog):
    chosen = Signal(BundledLesson)

    def __init__(self, parent: QWidget, look: Look) -> None:
        super().__init__(parent)
        self.setWindowTitle("The course")
        self._look = look
        self._buttons: list[list[LessonButton]] = []
        cards = row(*((self._card(track), 1) for track in TRACKS), spacing=10)
        self._area = scrolling(cards)
        self._area.setFrameShape(QFrame.Shape.NoFrame)
        self._count = label(role="muted")
        tip = "Remove the ticks, for the next person at this computer."
        self._forget = button("Clear the ticks", self._forget_progress, tip, "link")
        self._start = button("Start", lambda: self._choose(suggested_lesson()), role="primary")
        heading = column(label("The course", "title"), label(_WELCOME, "muted", wrap=True))
        footer = row(self._count, self._forget, None, button("Close", self.reject), self._start)
        lay_out(self, heading, (self._area, 1), footer, spacing=10)
        self.resize((_SIZE * look.zoom).boundedTo(self.screen().availableSize() - QSize(16, 40)))
        self.finished.connect(self.deleteLater)
        self._show_progress()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Arrow keys move among the lessons, and Enter opens one."""
        if not (isinstance(watched, LessonButton) and isinstance(event, QKeyEvent)):
            return False
        if event.type() is not QEvent.Type.KeyPress:
            return False
        key = Qt.Key(event.key())
        if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            watched.click()
            return True
        if key in _MOVES:
            across, along = _MOVES[key]
            place = next(i for i, buttons in enumerate(self._buttons) if watched in buttons)
            line = self._buttons[place].index(watched) + along
            buttons = self._buttons[min(max(place + across, 0), len(self._buttons) - 1)]
            self._focus(buttons[min(max(line, 0), len(buttons) - 1)])
        return key in _MOVES

    def _card(self, track: Track) -> QFrame:
        buttons = [LessonButton(each, n, self._look) for n, each in enumerate(track.lessons, 1)]
        for each in buttons:
            each.clicked.connect(partial(self._choose, each.lesson))
            each.installEventFilter(self)
        self._buttons.append(buttons)
        title = label(track.title, "title")
        heading = column(title, label(track.hint, "muted", wrap=True), spacing=2)
        heading.setContentsMargins(8, 2, 8, 6)
        card = framed(column(heading, *buttons, None, spacing=0), margins=(6, 8))
        card.setAccessibleName(track.title)
        return card

    def _show_progress(self) -> None:
        finished, suggested = finished_lessons(), suggested_lesson()
        self._count.setText(
            f"{len(finished)} of {len(LESSONS)} lessons finished" if finished else ""
        )
        self._forget.setVisible(bool(finished))
        text = f"{'Continue' if finished else 'Start'}: {suggested.title}"
        described(self._start, text).setText(text)
        for buttons in self._buttons:
            for each in buttons:
                each.set_finished(each.lesson in finished)
                if each.lesson == suggested:
                    self._focus(each)

    def _focus(self, lesson_button: LessonButton) -> None:
        lesson_button.setFocus()
        self._area.ensureWidgetVisible(lesson_button, 0, 0)

    def _forget_progress(self) -> None:
        forget_progress()
        self._show_progress()

    def _choose(self, lesson: BundledLesson) -> None:
        self.accept()
        self.chosen.emit(lesson)
