"""The base of the panels that show a path of λ, which the worker computes."""

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QLayout, QSizePolicy, QWidget

from gui.app.context import Context, View
from gui.app.view_keys import ANSWER_HIDDEN
from gui.views.common.latest import Latest
from gui.widgets.basics import button, column, described, label, row

Content = TypeVar("Content")


class PathPanel(View, Generic[Content]):
    """Subclasses fill `body`, call `arrange`, and `ask` for their content when they refresh."""

    view_keys: tuple[str, ...] = (ANSWER_HIDDEN,)

    def __init__(self, context: Context, task: str) -> None:
        super().__init__(context)
        self._task = task
        self.work = Latest[Content](self, self.session.worker, task)
        self.work.changed.connect(self.invalidate)
        self.session.opened.connect(self.work.clear)
        self.body = QWidget()
        self.body.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.message = described(label(role="muted", wrap=True), "Why nothing is shown")
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._resume = button("Start again", self._ask_again)
        self._waiting = QWidget()
        self._waiting.setLayout(column(None, self.message, row(None, self._resume, None), None))

    def arrange(self, heading: QLayout | None = None) -> None:
        """`heading` stays in view while there is no content."""
        parts = [heading] if heading else []
        self.setLayout(column(*parts, (self._waiting, 1), (self.body, 1), spacing=4))
        self.body.hide()

    def ask(self, key: object, job: Callable[[], Content]) -> Content | None:
        """The content for `key`. Until there is any, the panel says why."""
        work = self.work
        if self.session.answer_hidden:
            self.say("The answer is hidden.")
            return None
        work.want(key, job)
        if not work.is_current:
            self._show("Stopped before it was finished." if work.is_stopped else f"{self._task}…")
            return None
        self._show(work.error)
        return work.value

    def say(self, why_not: str) -> None:
        self.work.give_up()
        self._show(why_not)

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self.work.give_up()
        self._outdated = True

    def _show(self, message: str) -> None:
        self.message.setText(message)
        self._resume.setVisible(self.work.is_stopped)
        # Hide first, so that the layout never needs room for both.
        hidden, shown = (self.body, self._waiting) if message else (self._waiting, self.body)
        hidden.hide()
        shown.show()

    def _ask_again(self) -> None:
        self.work.give_up()
        self.invalidate()
