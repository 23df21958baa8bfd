"""The left panel: the table alone or, in a lesson, the lesson with the table behind it."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QTabWidget, QWidget

from core.project.lessons.model import Control
from gui.app.context import Context
from gui.widgets.basics import column

if TYPE_CHECKING:
    from gui.views.lesson.panel import LessonPanel

_LESSON, _TABLE = 0, 1


class SideTabs(QTabWidget):
    def __init__(self, context: Context, table: QWidget) -> None:
        super().__init__(usesScrollButtons=False)
        self._context, self._session = context, context.session
        self._page = QWidget()
        # Built when the first lesson opens, for a quick start.
        self.lesson: LessonPanel | None = None
        self._shown: object = False
        self.addTab(self._page, "Lesson")
        self.addTab(table, "Table")
        self.tabBar().setAccessibleName("Lesson or table")
        self._session.lesson_changed.connect(self._follow_lesson)
        self._follow_lesson()

    def _follow_lesson(self) -> None:
        step = self._session.lesson_step
        if step and self.lesson is None:
            from gui.views.lesson.panel import LessonPanel

            self.lesson = LessonPanel(self._context)
            self._page.setLayout(column(self.lesson))
        has_both = step is not None and self._session.shows(Control.TABLE)
        self.tabBar().setVisible(has_both)
        if self._shown != (shown := step and (step.id, has_both)):
            self._shown = shown
            self.setTabEnabled(_LESSON, step is not None)
            self.setTabEnabled(_TABLE, step is None or has_both)
            self.setCurrentIndex(_LESSON if step else _TABLE)
