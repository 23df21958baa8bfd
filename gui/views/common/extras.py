"""Parts of a tab that a lesson's step leaves out, unless it lets students choose their tab."""

from PySide6.QtWidgets import QWidget

from core.project.lessons.model import Control
from gui.app.session import Session
from gui.widgets.basics import Item, column


class Extras(QWidget):
    def __init__(self, session: Session, *items: Item, spacing: int = 6) -> None:
        super().__init__()
        self._session = session
        self.setLayout(column(*items, spacing=spacing))
        session.lesson_changed.connect(self._follow_step)
        # Not shown here: without a parent, it would be a top-level window.
        if not session.shows(Control.TABS):
            self.hide()

    def _follow_step(self) -> None:
        if self.parentWidget():
            self.setVisible(self._session.shows(Control.TABS))
