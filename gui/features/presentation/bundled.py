"""Going from one sample or lesson to the next, with no question on the projector."""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from core.project.sources.lessons import LESSONS, bundled_lesson
from gui.app.context import Context


class Bundled(QObject):
    def __init__(self, context: Context, stage: QWidget) -> None:
        super().__init__(stage)
        self._session, self._commands, self._stage = context.session, context.commands, stage
        self._session.replaced.connect(self._note_start)
        self._session.document_changed.connect(self._note_change)
        self._note_start()

    def open(self, key: str) -> None:
        """Changes made on the stage to a bundled table are discarded without asking."""
        if self._is_scratch and self._session.path is None:
            self._session.undo_stack.setClean()
        self._commands[key].trigger()

    def turn_lesson(self, way: int) -> None:
        lesson = bundled_lesson(self._session.document)
        place = LESSONS.index(lesson) + way if lesson else 0
        if 0 <= place < len(LESSONS):
            self.open(f"lesson.{LESSONS[place].name}")

    def _note_start(self) -> None:
        session = self._session
        self._is_scratch = not (session.is_modified or session.source)

    def _note_change(self) -> None:
        """On a second display the window stays in use, and edits made there must be kept."""
        window = self._stage.parentWidget()
        if window is not None and window.screen() is not self._stage.screen():
            self._is_scratch = False
