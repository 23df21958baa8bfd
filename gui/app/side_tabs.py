"""The left panel: the table, behind a lesson or long notes if there are any."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QTabWidget, QWidget

from core.project.lessons.model import Control
from gui.app.context import Context
from gui.views.notes.view import has_long_notes
from gui.views.table.panel import DataPanel
from gui.widgets.basics import column

if TYPE_CHECKING:
    from gui.views.lesson.panel import LessonPanel


class SideTabs(QTabWidget):
    def __init__(self, context: Context, notes: QWidget, table: DataPanel) -> None:
        super().__init__(usesScrollButtons=False)
        self._context, self._session = context, context.session
        self.data_panel = table
        self._page = QWidget()
        # Built when the first lesson opens, for a quick start.
        self.lesson: LessonPanel | None = None
        self._shown: object = False
        self.addTab(self._page, "Lesson")
        self.addTab(notes, "Notes")
        self.addTab(table, "Table")
        self.tabBar().setAccessibleName("Lesson or table")
        session = self._session
        for signal in (session.lesson_changed, session.document_changed, session.view_changed):
            signal.connect(self._show_pages)
        self._show_pages()

    def hasHeightForWidth(self) -> bool:
        """Its pages scroll, so their wrapped text must not take height from the card below."""
        return False

    def _show_pages(self) -> None:
        step = self._session.lesson_step
        if step and self.lesson is None:
            from gui.views.lesson.panel import LessonPanel

            self.lesson = LessonPanel(self._context)
            self._page.setLayout(column(self.lesson))
        has_notes = has_long_notes(self._session)
        pages = (step is not None, has_notes, self._session.shows(Control.TABLE))
        if self._shown == (shown := (step and step.id, pages)):
            return
        self._shown = shown
        for index, is_shown in enumerate(pages):
            self.setTabEnabled(index, is_shown)
            self.setTabVisible(index, is_shown)
        self.setCurrentIndex(pages.index(True))
        self.tabBar().setVisible(sum(pages) > 1)
