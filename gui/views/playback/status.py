"""One line that says what is happening: the coach, temporary messages, and progress with Cancel."""

import re
import time

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar

from core.model.estimate import Status
from core.present.coach import Verdict
from core.project.lessons.model import Control
from core.project.sources.samples import PLAYBACK_FOLDED
from core.wording import count
from gui.app.context import Context, View
from gui.app.session import FIT_CHANNEL
from gui.app.view_keys import ANSWER_HIDDEN, FIT_TAB, TAB
from gui.widgets.basics import button, described, label, row, with_role

# Work shorter than this is over before a progress bar could be read.
_PATIENCE_SECONDS = 0.3
_REMARK_MILLISECONDS = 7000
_ROLES = {
    Verdict.DIVERGED: "error",
    Verdict.UNSTABLE: "warning",
    Verdict.OSCILLATES: "warning",
    Verdict.CRAWLS: "warning",
    Verdict.STOPPED: "warning",
    Verdict.SEPARATED: "warning",
}
# These concern only the rate or the data. The others say how far off the minimum is.
_DISCREET = (Verdict.DIVERGED, Verdict.UNSTABLE, Verdict.OSCILLATES, Verdict.SEPARATED)
_REVEAL = "Reveal the answer"


class StatusLine(View):
    """With `context.bare`, it shows text only when something needs attention."""

    view_keys = (ANSWER_HIDDEN, TAB)

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.message = described(label(wrap=True), "Status")
        self.fix = button("", self._fix)
        self.bar = described(QProgressBar(textVisible=False), "Progress")
        self.cancel = button("Cancel", self._cancel, "Stop this work. Nothing is lost.")
        self.setLayout(row((self.message, 1), self.fix, self.bar, self.cancel, spacing=10))
        self._remark = ""
        self._remark_timer = QTimer(self, singleShot=True, interval=_REMARK_MILLISECONDS)
        self._remark_timer.timeout.connect(self._forget_remark)
        self._poll = QTimer(self, singleShot=True, interval=100)
        self._poll.timeout.connect(self.invalidate)
        context.player.changed.connect(self.invalidate)
        self.session.lesson_changed.connect(self.invalidate)
        self.session.announced.connect(self._announce)
        self.session.document_changed.connect(self._forget_remark)
        self.session.worker.activity_changed.connect(self._look_again_soon)

    def refresh(self) -> None:
        session = self.session
        request = session.worker.longest_running()
        if request is not None:
            self._look_again_soon()
        is_slow = request is not None and time.monotonic() - request.started > _PATIENCE_SECONDS
        self.setMinimumHeight(0 if self.context.bare else self.cancel.sizeHint().height())
        self.bar.setFixedWidth(self.look.px(180))
        self.bar.setVisible(is_slow)
        self.cancel.setVisible(is_slow)
        if request is not None and is_slow:
            self.bar.setMaximum(0 if request.fraction is None else 1000)
            self.bar.setValue(round(1000 * (request.fraction or 0)))
            outdated = " The results shown are out of date." if session.is_stale else ""
            self._say(f"{request.task}…{outdated}", "")
        elif self._remark:
            self._say(self._remark, "remark")
        elif session.is_stale and not session.worker.is_busy(FIT_CHANNEL):
            self._say("The results shown are out of date.", "warning", "Fit again")
        else:
            self._say(*self._comment())

    def _comment(self) -> tuple[str, str, str]:
        snapshot, bare = self.session.snapshot, self.context.bare
        advice, result = snapshot.advice, snapshot.result
        if result is None:
            return "There is no fit yet.", "muted", ""
        is_guess, has_tools = result.is_guess, self.session.shows(Control.TOOLS)
        # In a lesson, a comment could spoil a prediction or offer a way round the step.
        if not (has_tools or self.session.shows(Control.PLAYBACK)):
            return "", "muted", ""
        if self.session.answer_hidden and not (advice and advice.verdict in _DISCREET):
            # The Fit tab has a button of its own.
            is_offered = has_tools and self.session.view(TAB, FIT_TAB) != FIT_TAB
            return "The answer is hidden.", "muted", _REVEAL * is_offered
        player = self.context.player
        if advice and not (advice.fix or player.is_playing) and (report := player.race_report):
            # In large type it wraps, and a number at the start of a line reads as a list.
            report = re.sub(r" (?=\d)", "\N{NO-BREAK SPACE}", report) if bare else report
            return report + " Press Run to continue." * (not player.at_end), "", ""
        if (
            advice
            and advice.verdict is Verdict.CONVERGED
            and self.session.view(PLAYBACK_FOLDED, False)
        ):
            return f"Gradient descent found this fit in {count(result.steps, 'step')}.", "muted", ""
        if advice is not None:
            # The end of a run is reported in presentation mode too.
            calm = "" if player.at_end else "muted"
            return advice.sentence, _ROLES.get(advice.verdict, calm), advice.fix
        if is_guess:
            return "Press Run to improve this fit by gradient descent.", "muted", ""
        if result.status is Status.SEPARATED:
            return "The classes are separated, so there is no best fit.", "warning", ""
        if bare and result.remarks:
            return result.remarks[0], "warning", ""
        return "Solved exactly. Gradient descent finds the same fit step by step.", "muted", ""

    def _say(self, text: str, role: str, fix: str = "") -> None:
        with_role(self.message, role).setText(text)
        self.message.setIndent(self.look.px(6) * (role == "remark"))
        self.fix.setText(fix)
        self.fix.setAccessibleName(fix)
        is_wanted = role != "muted" or not self.context.bare
        self.message.setVisible(is_wanted)
        self.fix.setVisible(is_wanted and bool(fix))

    def _fix(self) -> None:
        if self.session.is_stale:
            self.session.refit()
        elif self.fix.text() == _REVEAL:
            self.session.set_view(ANSWER_HIDDEN, False)
        else:
            self.context.player.follow_advice()

    def _cancel(self) -> None:
        if request := self.session.worker.longest_running():
            if request.channel == FIT_CHANNEL:
                self.context.player.cancel()
            self.session.worker.cancel(request.channel)

    def _announce(self, text: str) -> None:
        self._remark = text
        self._remark_timer.start()
        self.invalidate()

    def _forget_remark(self) -> None:
        if self._remark:
            self._remark = ""
            self.invalidate()

    def _look_again_soon(self) -> None:
        if not self._poll.isActive():
            self._poll.start()
