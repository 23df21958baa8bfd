"""The Predict tab: one row, many rows, the next periods, or x read from y."""

from collections.abc import Callable, Mapping
from itertools import zip_longest
from typing import NamedTuple

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QGridLayout,
    QSizePolicy,
    QStackedWidget,
    QWidget,
)

from core.data.formulas.sources import source_columns
from core.model.prediction.calibration import readable_inputs
from core.model.prediction.coverage import Coverage
from core.model.prediction.forecast import Forecast, caveat_of, forecast_one
from core.model.prediction.periods import time_column
from core.model.result import Result
from core.present.asked import CALIBRATION_MODE, MODE, PERIODS_MODE
from core.present.tables.predictions import headline, interval_texts, level_text, point_table
from gui.app.context import Context, View
from gui.app.session import FITTING
from gui.app.view_keys import ANSWER_HIDDEN, BANDS, PREDICT_INPUTS, PREDICT_LEVEL
from gui.views.common.caveat import CaveatNotice
from gui.views.common.latest import Latest
from gui.views.predict.asked import CalibrationPage, PeriodsPage
from gui.views.predict.form import InputForm, Point
from gui.views.predict.rows import RowsPage
from gui.widgets.basics import (
    ElidedLabel,
    button,
    column,
    described,
    framed,
    label,
    row,
    scrolling,
    tooltip,
)
from gui.widgets.buttons import segments
from gui.widgets.choices import choice, offer
from gui.widgets.report_table import copy_table

_LEVELS = (0.5, 0.8, 0.9, 0.95, 0.99, 0.999)
# With up to this many terms, one prediction takes a millisecond or two.
_QUICK_TERMS = 40
_ROOMY_WIDTH = 520
# The name and the tip of each page. Projects save these keys, so they must not be renamed.
MODES = {
    "one": ("One row", "Type the inputs."),
    "many": ("Many rows", "Paste rows, or choose a file."),
    PERIODS_MODE: ("Next periods", "Forecast the periods that follow the data."),
    CALIBRATION_MODE: ("Read x from y", "Find the input that gives a measured value."),
}
_KEYS = list(MODES)


class _Prepared(NamedTuple):
    coverage: Coverage
    # Which of the pages that not every model has suit this one.
    modes: list[str]


class PredictTab(View):
    view_keys = (MODE, PREDICT_INPUTS, PREDICT_LEVEL, BANDS, ANSWER_HIDDEN)

    def __init__(self, context: Context, make_plot: Callable[[], QWidget]) -> None:
        """`make_plot` gives a copy of the fit view, so that the mark is in sight."""
        super().__init__(context)
        self._make_plot = make_plot
        self.plot: QWidget | None = None
        self._coverage = Latest[_Prepared](self, self.session.worker, None)
        self._forecast = Latest[Forecast](self, self.session.worker, None)
        # What the form holds, and what was last stored in the document.
        self._point: Point = {}
        self._published: Mapping[str, object] | None = None
        self._fault = ""
        # Whether typing marks the point. Only typing or ticking does, since a mark is exported.
        self._marks_typing = True
        self.rows, self._caveat = RowsPage(context), CaveatNotice(context)
        self._pages = QStackedWidget()
        self._modes = modes = segments(self, dict(MODES.values()))
        modes.idToggled.connect(self._switch)
        # Built when they are first shown.
        self.asked: dict[str, PeriodsPage | CalibrationPage] = {}
        self._level = choice("Level", tip="How often such intervals contain the true value.")
        self._level.setMinimumContentsLength(5)
        self._level.activated.connect(self._set_level)
        self._pages.addWidget(self._one_row_page())
        self._pages.addWidget(scrolling(column(self.rows)))
        top, self._level_label = QWidget(), label("Level", "muted")
        top.setLayout(row(*modes.buttons(), None, self._level_label, self._level))
        top.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setLayout(column(top, self._caveat, (self._pages, 1), spacing=8))
        for widget in (top, self._typical, self._plot_choices) if context.bare else ():
            widget.hide()
        for key in (PERIODS_MODE, CALIBRATION_MODE):
            modes.button(_KEYS.index(key)).hide()
        for source in (self._coverage, self._forecast, self.rows):
            source.changed.connect(self.invalidate)
        self.session.opened.connect(self._forget)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._level_label.setVisible(self.width() >= self.look.px(_ROOMY_WIDTH))

    def _show_caveat(self, result: Result | None) -> None:
        caveat = caveat_of(result) if result else None
        self._caveat.say(caveat.sentence if caveat else None)

    def _one_row_page(self) -> QWidget:
        self.form = InputForm()
        self.form.edited.connect(self._take_edit)
        self._answer = ElidedLabel(role="title")
        # A long name gives way, never the number after it.
        self._answer.elide_mode = Qt.TextElideMode.ElideMiddle
        self._answer.setAccessibleName("Prediction")
        self._copy = button("Copy", self._copy_answer, "Copy the inputs and the answer.", "link")
        self._intervals = [(label(role="muted"), label(wrap=True)) for _ in range(2)]
        intervals = QGridLayout()
        intervals.setVerticalSpacing(2)
        intervals.setHorizontalSpacing(12)
        intervals.setColumnStretch(1, 1)
        for line, pair in enumerate(self._intervals):
            for place, part in enumerate(pair):
                intervals.addWidget(part, line, place)
        self._notes = label(role="muted", wrap=True)
        self._notice = label(wrap=True)
        self._notice.setAccessibleName("Notice")
        self._notice_box = framed(column(self._notice), "notice", (8, 5))
        self._mark = described(
            QCheckBox("Mark"), "Mark", "Mark this prediction on the plot, and put it in reports."
        )
        self._mark.clicked.connect(self._set_marked)
        self._bands = described(
            QCheckBox("Bands"), "Bands", "Draw confidence and prediction bands on the fit plot."
        )
        self._bands.clicked.connect(self._set_bands)
        tip = "Reset each input to its middle value or its most common level."
        self._typical = button("Typical values", self._reset, tip, "link")
        self._plot_slot, self._plot_choices = column(), QWidget()
        self._plot_choices.setLayout(
            row(label("On the plot:", "muted"), self._mark, self._bands, None, spacing=10)
        )
        answer = column(
            row((self._answer, 1), self._typical, self._copy),
            intervals,
            self._notice_box,
            self._notes,
            (self._plot_slot, 1),
            self._plot_choices,
        )
        self._plot_slot.addStretch()
        # The form scrolls by itself, so it stays out of the area that scrolls in a small window.
        page = QWidget()
        page.setLayout(column(self.form, (scrolling(answer), 1)))
        return page

    def _add_plot(self) -> None:
        if self.plot is None:
            self.plot = self._make_plot()
            # It gives way to the numbers, down to a size that can still be read.
            self.plot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            self.plot.setMinimumHeight(self.look.px(170))
            self._plot_slot.takeAt(0)
            self._plot_slot.addWidget(self.plot)

    def refresh(self) -> None:
        session, snapshot = self.session, self.session.snapshot
        level = session.document.interval_level
        offer(self._level, [(level_text(each), each) for each in sorted({*_LEVELS, level})], level)
        self._bands.setChecked(session.view(BANDS, False))
        # Bands lie around a line, which is what the plot of a single input shows.
        self._bands.setVisible(self._bands.isChecked() or self._has_one_input)
        result, coverage, absent = snapshot.result, None, self.session.why_no_result
        if result is not None:
            self._coverage.want(result.problem, lambda: _prepared(result))
            if session.hides(result):
                absent = "The answer is hidden."
            elif self._coverage.is_current and not session.is_stale:
                prepared, absent = self._coverage.value, self._coverage.error
                coverage = prepared and prepared.coverage
        mode = self._show_mode()
        self._show_caveat(result)
        if mode in self.asked:
            return
        if mode == "many":
            self.rows.show_for(result, coverage, level, absent)
        elif result is None or coverage is None:
            self._show_answer(None, absent, is_waiting=absent == FITTING)
        else:
            self._show_one(result, coverage, level)
            if self.plot is None:
                # Built together with the form, it would hold up the window.
                QTimer.singleShot(0, self, self._add_plot)

    @property
    def _has_one_input(self) -> bool:
        document = self.session.snapshot.document
        return len(source_columns(document.table, document.spec.features)) == 1

    def _show_mode(self) -> str:
        """Offer the pages that suit the model. One that is on show stays, and says why not."""
        mode = self.session.view(MODE, "")
        mode = mode if mode in _KEYS else _KEYS[0]
        suitable = self._coverage.value.modes if self._coverage.value else ()
        for key, page in ((PERIODS_MODE, PeriodsPage), (CALIBRATION_MODE, CalibrationPage)):
            self._modes.button(_KEYS.index(key)).setVisible(key == mode or key in suitable)
            if key == mode and key not in self.asked:
                self.asked[key] = page(self.context)
                self._pages.addWidget(self.asked[key])
        with QSignalBlocker(self._modes):
            self._modes.button(_KEYS.index(mode)).setChecked(True)
        shown = self.asked.get(mode) or self._pages.widget(_KEYS.index(mode))
        assert shown is not None
        self._pages.setCurrentWidget(shown)
        return mode

    def _show_one(self, result: Result, coverage: Coverage, level: float) -> None:
        stored = self.session.document.prediction_inputs
        if stored != self._published or coverage is not self.form.coverage:
            self._forecast.clear()
            self.form.show_inputs(coverage, self._point if stored == self._published else stored)
            self._published, (self._point, self._fault) = stored, self.form.read()
        self._mark.setChecked(bool(stored) and stored == self._point)
        if self._fault:
            self._show_answer(None, self._fault)
            return
        point, work = self._point, self._forecast
        work.want(
            (result, point, level),
            lambda: forecast_one(result, point, level, coverage),
            quick=len(result.terms) <= _QUICK_TERMS,
            keep_running=True,
        )
        is_waiting = work.key is None
        self._show_answer(
            work.value, "Predicting…" if is_waiting else work.error, is_waiting=is_waiting
        )

    def _show_answer(
        self, found: Forecast | None, notice: str, *, is_waiting: bool = False
    ) -> None:
        has_value = found is not None and not found.rows_failed
        text = headline(found) if found and has_value else "No prediction"
        self._answer.setText(notice if is_waiting else text)
        notice = "" if is_waiting else notice or (found and found.row_notes[0]) or ""
        self._notice.setText(notice)
        self._notice_box.setVisible(bool(notice))
        self._copy.setVisible(has_value and not self.context.bare)
        lines = interval_texts(found) if found else []
        for (title, ends), line in zip_longest(self._intervals, lines):
            title.setVisible(line is not None)
            ends.setVisible(line is not None)
            if line:
                title.setText(line.label)
                title.setToolTip(tooltip(line.tip))
                described(ends, line.label, line.tip).setText(str(line.cells[0]))
        self._notes.setText("\n".join(found.remarks) if found else "")
        self._notes.setVisible(bool(self._notes.text()))

    def _copy_answer(self) -> None:
        if self._forecast.value and self._forecast.is_current:
            copy_table(point_table(self._forecast.value, self._point, self.session.table))
            self.session.announced.emit("Copied the prediction.")

    def _take_edit(self) -> None:
        self._point, self._fault = self.form.read()
        self._set_marked(self._marks_typing)

    def _set_marked(self, on: bool) -> None:
        self._marks_typing, self._published = on, self._point if on else {}
        self.session.set_view(PREDICT_INPUTS, self._published)
        self.invalidate()

    def _reset(self) -> None:
        if self.form.coverage:
            self.form.show_inputs(self.form.coverage, {})
            self._take_edit()

    def _switch(self, index: int, is_on: bool) -> None:
        if is_on:
            self.session.set_view(MODE, _KEYS[index])
            if _KEYS[index] == "many":
                self.rows.setFocus()

    def _set_level(self) -> None:
        self.session.set_view(PREDICT_LEVEL, self._level.currentData())

    def _set_bands(self, on: bool) -> None:
        self.session.set_view(BANDS, on)

    def _forget(self) -> None:
        self._point, self._published, self._marks_typing = {}, None, True
        # Otherwise the last table's fields would be restyled when the tab is next shown.
        self.form.clear()
        self._coverage.clear()
        self._forecast.clear()


def _prepared(result: Result) -> _Prepared:
    """Intervals need SciPy, which takes half a second to load: better here, on the worker."""
    import scipy.special  # noqa: F401

    problem = result.problem
    suits = {PERIODS_MODE: time_column(problem), CALIBRATION_MODE: readable_inputs(problem)}
    return _Prepared(Coverage.of(problem), [mode for mode, found in suits.items() if found])
