"""Draw sample after sample, and watch the fits fan out."""

import time
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from core.present.plots.sampling import SamplingPicture, Study
from core.present.plots.sampling.choices import BIAS, DEGREE
from core.present.plots.sampling.trade_off import spec_with
from core.progress import portion
from core.sampling.experiment import TASK
from gui.app.context import Context, View
from gui.app.view_keys import ANSWER_HIDDEN
from gui.plotting.legend import Legend
from gui.views.common.latest import Latest
from gui.views.sampling import keys
from gui.views.sampling.chart_plot import ChartPlot
from gui.views.sampling.controls import Controls
from gui.views.sampling.fan_plot import FanPlot
from gui.widgets.basics import ElidedLabel, column, described, label, row

# New samples appear over this many frames, unless there are too many to watch.
_FRAMES, _FRAME_MILLISECONDS, _MOST_WATCHED = 34, 35, 1000
# Frames that take this long follow each other without a pause, under one progress bar.
_SLOW_SECONDS = 0.15
# What `advance` draws up to, in turn.
_STAGES = (1, 2, 3, 10, 100, 1000)
_MOST_NOTES = 3
# In less width, the chart gets as much as the fits.
_NARROW = 520


class SamplingTab(View):
    view_keys = (keys.PREFIX, ANSWER_HIDDEN)

    def __init__(self, context: Context, *, with_buttons: bool = True) -> None:
        """An export is made without buttons."""
        super().__init__(context)
        look = self.look
        self.controls = Controls(context)
        self.fan, self.chart = FanPlot(look), ChartPlot(look)
        self._fan_legend, self._chart_legend = Legend(look), Legend(look)
        self.title, self.summary = ElidedLabel(role="heading"), label(role="muted", wrap=True)
        self.sentence = described(label(wrap=True), "What the samples show")
        self.notes = label(role="muted", wrap=True)
        self._why_no_chart = label(role="muted", wrap=True)
        self.message = described(label(role="muted", wrap=True), "Why nothing is shown")
        for each in (self.message, self._why_no_chart):
            each.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.body = self._arranged()
        self.setLayout(column(self.controls, (self.message, 1), (self.body, 1), spacing=8))
        self.body.hide()
        self._with_buttons = with_buttons
        self._study: Study | None = None
        self._made_for: object = None
        self._work = Latest[SamplingPicture](self, self.session.worker, TASK)
        self._work.changed.connect(self._arrive)
        self._frames: list[int] = []
        self._frame_total, self._asked_at, self._busy_since = 0, 0.0, 0.0
        self._next_frame = QTimer(self, singleShot=True, interval=_FRAME_MILLISECONDS)
        self._next_frame.timeout.connect(self._ask)
        self.chart.chosen.connect(self._adopt)
        self.session.opened.connect(self._forget)
        self.session.snapshot_changed.connect(self._stop_if_hidden)
        self.session.lesson_changed.connect(self._show_sentence)

    def _arranged(self) -> QWidget:
        for part in (self.fan, self.chart, self.title, self.summary, self._why_no_chart):
            part.setSizePolicy(QSizePolicy.Policy.Ignored, part.sizePolicy().verticalPolicy())
        left = column(self._fan_legend, (self.fan, 1), spacing=2)
        heading = self.title, self.summary, self._chart_legend
        right = column(*heading, (self.chart, 1), (self._why_no_chart, 1), spacing=2)
        self._plots = plots = row((left, 3), (right, 2), spacing=12)
        body = QWidget()
        body.setLayout(column((plots, 1), self.sentence, self.notes, spacing=3))
        return body

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._plots.setStretch(0, 2 if self.width() < self.look.px(_NARROW) else 3)

    @property
    def picture(self) -> SamplingPicture | None:
        return self._work.value

    @property
    def is_drawing(self) -> bool:
        return bool(self._frames)

    @property
    def why_empty(self) -> str:
        if self.picture is None:
            return self.message.text()
        return "" if self.picture.count else "No samples yet. Draw some in the Sampling tab."

    def advance(self) -> bool:
        """Draw the next few samples of a talk. False once there is nothing new to see."""
        now = keys.count_of(self.session)
        stage = next((stage for stage in _STAGES if stage > now), None)
        if stage is None or self.picture is None or self.picture.chart is None:
            return False
        keys.draw_more(self.session, stage - now)
        return True

    def refresh(self) -> None:
        session, snapshot = self.session, self.session.snapshot
        if snapshot.result is None:
            self._say(session.why_no_result)
            return
        if session.answer_hidden:
            self._say("The answer is hidden, and the samples' fits would give it away.")
            return
        made_for = snapshot.result.problem, snapshot.document.truth, keys.choices_of(session)
        if self._study is None or made_for != self._made_for:
            self._study, self._made_for, self._frames = Study(*made_for, self._study), made_for, []
        self.controls.follow(self._study)
        self.controls.setVisible(self._with_buttons)
        wanted, shown = keys.count_of(session), self._shown_count()
        if wanted in self._frames[-1:]:
            return
        self._frames = [wanted]
        if shown is not None and 0 < (new := wanted - shown) <= _MOST_WATCHED:
            frames = 8 if self._study.choices.show == BIAS else _FRAMES
            self._frames = sorted({shown - (-new * n // frames) for n in range(1, frames + 1)})
        self._frame_total = len(self._frames)
        self._ask()

    def _stop_if_hidden(self) -> None:
        """Samples of a model that has since changed would never be shown."""
        study = self._study
        if study and not self.isVisible() and study.problem is not self.session.snapshot.problem:
            self._forget()

    def _shown_count(self) -> int | None:
        """None if the picture is of another model or other choices."""
        key = self._work.key
        return int(key[1]) if isinstance(key, tuple) and key[0] is self._study else None

    def _ask(self, *, goes_on: bool = False) -> None:
        if self._study and self._frames:
            self._asked_at = time.monotonic()
            self._busy_since = self._busy_since if goes_on else self._asked_at
            count, total = self._frames[0], self._frame_total
            job = partial(_frame, self._study, count, total - len(self._frames), total)
            self._work.want((self._study, count), job, since=self._busy_since)
            if self._work.is_current:
                self._arrive()

    def _arrive(self) -> None:
        if self._work.is_stopped:
            # The user cancelled: keep the samples that are on show.
            self._frames = []
            self._work.give_up()
            self.session.set_view(keys.COUNT, self._shown_count() or 0)
            return
        if self.picture is None:
            self._frames = []
            self._show_message(self._work.error)
            return
        self._present(self.picture)
        if self._work.is_current:
            self._frames = [each for each in self._frames if each != self._shown_count()]
            if time.monotonic() - self._asked_at > _SLOW_SECONDS:
                self._ask(goes_on=True)
            elif self._frames:
                self._next_frame.start()

    def _present(self, picture: SamplingPicture) -> None:
        assert self._study is not None
        study, chart = self._study, picture.chart
        self.fan.show_fan(picture.fan)
        points = f"this {study.noun}" if picture.count else "the table's rows"
        self._fan_legend.set_entries(self.fan.entries(points, study.reference_name))
        if chart is not None:
            self.chart.show_chart(chart)
        self.chart.setVisible(chart is not None)
        self.chart.setAccessibleDescription(f"{picture.title}: {picture.summary}")
        self._chart_legend.set_entries(self.chart.entries() if chart else [])
        self._chart_legend.setVisible(bool(self._chart_legend.entries))
        self._why_no_chart.setText(picture.sentence)
        self._why_no_chart.setVisible(chart is None)
        self.title.setText(picture.title)
        self.summary.setText(
            _kept_together(picture.summary) or (" " if picture.count else "Press Draw 1")
        )
        self.sentence.setText(picture.sentence)
        self._show_sentence()
        self.notes.setText(" ".join(picture.notes[:_MOST_NOTES]))
        self.notes.setVisible(bool(picture.notes))
        self.message.hide()
        self.body.show()

    def _show_sentence(self) -> None:
        self.sentence.setVisible(not (self.chart.isHidden() or self.session.has_open_question))

    def _forget(self) -> None:
        self._say("")

    def _say(self, text: str) -> None:
        self._frames, self._study = [], None
        self._work.clear()
        self.controls.hide()
        self._show_message(text)

    def _show_message(self, text: str) -> None:
        self.body.hide()
        self.message.setText(text)
        self.message.show()

    def _adopt(self, varied: str, value: float) -> None:
        if self._study is None or self.session.is_stale:
            return
        spec = spec_with(self._study.problem, varied, value)
        if spec != self.session.document.spec:
            self.session.edit("Change degree" if varied == DEGREE else "Change λ", spec=spec)


def _frame(study: Study, count: int, index: int, total: int) -> SamplingPicture:
    with portion(TASK, index / total, (index + 1) / total):
        return study.picture(count)


def _kept_together(summary: str) -> str:
    """A line may break between two figures, but not between a figure and its name."""
    first, gap, second = summary.partition("    ")
    return gap.join(x.replace(" ", "\N{NO-BREAK SPACE}") for x in (first, second)) if gap else first
