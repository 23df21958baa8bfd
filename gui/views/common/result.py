"""The base of views whose content is worked out from the result, on the worker."""

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QSizePolicy, QWidget

from core.model.result import Result
from gui.app.context import Context, View
from gui.app.view_keys import ANSWER_HIDDEN
from gui.views.common.latest import Latest
from gui.widgets.basics import ElidedLabel, column, described, label

Content = TypeVar("Content")
# During playback, numbers that changed more often could not be read anyway.
_PLAYBACK_MILLISECONDS = 100
_PATIENCE_MILLISECONDS = 200


class ResultView(View, Generic[Content]):
    """Subclasses fill `body`, and place `updating`, which says when the content lags behind."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.body = QWidget()
        self.body.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.updating = ElidedLabel(role="warning")
        self.message = described(label(role="muted", wrap=True), "Why nothing is shown")
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setLayout(column((self.message, 1), (self.body, 1)))
        self.body.hide()
        self._work = Latest[Content](self, self.session.worker, None)
        self._work.changed.connect(self._arrive)
        self._asked: tuple[Result, object] | None = None
        self._pace = QTimer(self, singleShot=True, interval=_PLAYBACK_MILLISECONDS)
        self._pace.timeout.connect(self.invalidate)
        self._patience = QTimer(self, singleShot=True, interval=_PATIENCE_MILLISECONDS)
        self._patience.timeout.connect(self._show_updating)
        context.player.changed.connect(self._catch_up)
        self.session.opened.connect(self._clear)
        self.session.view_changed.connect(self._follow_hiding)

    @property
    def content(self) -> Content | None:
        return self._work.value

    def depends_on(self) -> object:
        """Whatever the content follows from, besides the result."""
        return None

    def job(self, result: Result) -> Callable[[], Content]:
        raise NotImplementedError

    def present(self, content: Content) -> None:
        raise NotImplementedError

    def refresh(self) -> None:
        snapshot, before = self.session.snapshot, self._asked
        result = snapshot.result
        if result is None:
            self._say(self.session.why_no_result)
        elif self.session.hides(result):
            self._say("The answer is hidden. Make a guess, run a descent or show the answer.")
        elif (asked := (result, self.depends_on())) != before:
            # Only the coefficients moved, so an answer under way is still worth having.
            goes_on = bool(before and before[0].problem is result.problem and before[1] == asked[1])
            if goes_on and self._pace.isActive() and self.context.player.is_playing:
                return
            self._asked = asked
            self._pace.start()
            self.message.clear()
            if not self._patience.isActive():
                self._patience.start()
            self._work.want(asked, self.job(result), keep_running=goes_on)

    def _arrive(self) -> None:
        if self.content is None:
            self._say(self._work.error)
            return
        if self._work.is_current:
            self._patience.stop()
            self.updating.clear()
        self.present(self.content)
        self.message.hide()
        self.body.show()

    def _say(self, text: str) -> None:
        self._work.clear()
        self._patience.stop()
        self._asked = None
        self.body.hide()
        self.message.setText(text)
        self.message.show()

    def _clear(self) -> None:
        self._say("")
        self.invalidate()

    def _follow_hiding(self, key: str) -> None:
        if key != ANSWER_HIDDEN:
            return
        if self.session.answer_hidden:
            # Old content would otherwise show until the worker has replaced it.
            self._say("")
        self.invalidate()

    def _show_updating(self) -> None:
        self.message.setText("Working…")
        self.updating.setText("Updating…")

    def _catch_up(self) -> None:
        if not self.context.player.is_playing:
            self.invalidate()
