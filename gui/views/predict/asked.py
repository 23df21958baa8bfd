"""The pages "Next periods" and "Read x from y": a few controls, a plot and a table."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QLayout, QPlainTextEdit, QSpinBox

from core.data.atomic import refuse_overwriting
from core.errors import SpringlineError
from core.export.predictions import PredictedRows, save_readings
from core.model.prediction.calibration import readable_inputs
from core.model.prediction.coverage import Coverage
from core.model.prediction.periods import time_column
from core.model.prediction.unknowns import unknown_rows
from core.model.result import Result
from core.present.asked import HELD, PERIODS, READ, SAMPLES, Asked
from core.present.plots.asked import CurvePicture, calibration_picture, forecast_picture
from core.present.tables.base import ReportTable
from core.present.tables.calibration import calibration_table
from core.present.tables.periods import periods_table
from core.wording import count, quoted
from gui.app.context import Context
from gui.app.view_keys import PREDICT_LEVEL
from gui.features.files.questions import TABLE_KINDS
from gui.views.common.result import ResultView
from gui.views.predict.form import InputForm
from gui.views.predict.plot import CurvePlot
from gui.widgets.basics import (
    ElidedLabel,
    Item,
    button,
    column,
    described,
    framed,
    label,
    row,
    scrolling,
)
from gui.widgets.choices import choice, offer
from gui.widgets.report_table import ReportTableView

_MOST_PERIODS = 1000
_LONGEST_NAME = 20
_PLOT_SHARE = 0.56


@dataclass(frozen=True, eq=False)
class Answer:
    coverage: Coverage
    # The same for only the inputs that are held.
    held: Coverage | None = None
    picture: CurvePicture | None = None
    table: ReportTable | None = None
    error: str = ""
    assumption: str = ""
    # Writes the table's numbers to a file.
    save: Callable[[Path], None] | None = None


class _AskedPage(ResultView[Answer]):
    """An exported copy is the plot alone."""

    view_keys = (PERIODS, SAMPLES, READ, HELD, PREDICT_LEVEL)

    def __init__(self, context: Context, name: str) -> None:
        super().__init__(context)
        self._is_picture = context.bare and not context.on_stage
        self._coverage: Coverage | None = None
        self.form, self._held = InputForm(), label("With the other inputs held at:", "muted")
        self.form.edited.connect(self._hold)
        self._notice = described(label(wrap=True), f"{name} notice")
        self._notice_box = framed(column(self._notice), "notice", (8, 5))
        self.plot, self.table = CurvePlot(context, name), ReportTableView(context.look, None)
        self.table.copied.connect(self.session.announced)
        if not context.bare:
            tip = "Save this table as CSV or Excel."
            save = button("Save…", partial(self._save, name.lower()), tip, "link")
            save.setAccessibleName(f"Save the {name.lower()}")
            self.table.title_row.insertWidget(1, save)

    def _save(self, what: str) -> None:
        files, sources = self.context.files, (self.session.path, self.session.source)
        save = self.content and self.content.save
        stem = f"{files.saver.stem} {what}"
        if save and (path := files.choose_destination(f"Save the {what}", stem, TABLE_KINDS)):

            def write() -> None:
                refuse_overwriting(path, sources)
                save(path)

            files.saver.export(path, write)

    def _lay_out(self, controls: QLayout, *answers: Item) -> None:
        if self._is_picture:
            # Without a parent, the controls would be deleted while they are still filled in.
            unused = framed(controls)
            self.body.setLayout(column(unused, self._notice_box, (self.plot, 1)))
            unused.hide()
            return
        area = scrolling(column(*answers, None, spacing=8))
        self.body.setLayout(column(controls, self._held, self.form, self._notice_box, (area, 1)))

    def answer(self, asked: Asked, result: Result, coverage: Coverage, level: float) -> Answer:
        raise NotImplementedError

    def free_input(self, asked: Asked, result: Result) -> str | None:
        """The one that is not held."""
        raise NotImplementedError

    def depends_on(self) -> tuple[Asked, float]:
        return Asked.of(self.session.document.view), self.session.document.interval_level

    def job(self, result: Result) -> Callable[[], Answer]:
        (asked, level), known = self.depends_on(), self._coverage

        def work() -> Answer:
            is_known = known is not None and known.problem is result.problem
            coverage = known if known and is_known else Coverage.of(result.problem)
            free = self.free_input(asked, result)
            others = {name: value for name, value in coverage.typical.items() if name != free}
            held = replace(coverage, typical=others)
            try:
                return replace(self.answer(asked, result, coverage, level), held=held)
            except SpringlineError as error:
                return Answer(coverage, held, error=str(error))

        return work

    def present(self, content: Answer) -> None:
        self._coverage, (asked, level) = content.coverage, self.depends_on()
        if not self._is_picture:
            self._show_form(content.held or content.coverage, asked)
            table = content.table
            if table and self.context.on_stage:
                # In large type, the notes would take the plot's room.
                table = replace(table, notes=())
            self.table.show_or_hide(table)
        self._say_fault(self.form.read()[1] or content.error)
        self.plot.setVisible(content.picture is not None)
        if content.picture:
            self.plot.show_picture(content.picture, level)

    def _show_form(self, held: Coverage, asked: Asked) -> None:
        shown = self.form.coverage
        is_same = shown and (shown.problem, shown.typical) == (held.problem, held.typical)
        # Filling the fields again would undo what is being typed.
        if not (is_same and self.form.isAncestorOf(self.focusWidget() or self)):
            self.form.show_inputs(held, asked.held)
        for widget in (self._held, self.form):
            widget.setVisible(bool(held.typical))

    def _say_fault(self, text: str) -> None:
        self._notice.setText(text)
        self._notice_box.setVisible(bool(text))

    def _hold(self) -> None:
        point, fault = self.form.read()
        self._say_fault(fault)
        self.session.set_view(HELD, {**self.depends_on()[0].held, **point})


class PeriodsPage(_AskedPage):
    def __init__(self, context: Context) -> None:
        super().__init__(context, "Forecast")
        tip = "How many periods to forecast, at the spacing of the data."
        self.periods = described(QSpinBox(minimum=1, maximum=_MOST_PERIODS), "Periods", tip)
        self.periods.valueChanged.connect(lambda value: self.session.set_view(PERIODS, value))
        self._assumption = described(label(role="muted", wrap=True), "Assumption")
        self._assumption.setIndent(context.look.px(12))
        controls = row(
            label("Next"), self.periods, label("periods"), (self._assumption, 1), spacing=8
        )
        controls.addWidget(self.updating)
        self._lay_out(controls, (self.plot, 1), self.table)

    def resizeEvent(self, event: QResizeEvent) -> None:
        # The table is longer than the page, and would leave the plot its least height.
        if not self._is_picture:
            self.plot.setMinimumHeight(max(round(_PLOT_SHARE * self.height()), self.look.px(200)))

    def free_input(self, asked: Asked, result: Result) -> str | None:
        return time_column(result.problem)

    def answer(self, asked: Asked, result: Result, coverage: Coverage, level: float) -> Answer:
        found = asked.forecast(result, level, coverage)
        picture, table = forecast_picture(result, found), periods_table(found)
        save = PredictedRows.of_periods(found).save
        return Answer(coverage, None, picture, table, assumption=found.assumption, save=save)

    def present(self, content: Answer) -> None:
        super().present(content)
        self._assumption.setText(content.assumption)
        usual = len(content.table.lines) if content.table else 1
        if (wanted := self.depends_on()[0].periods or usual) != self.periods.value():
            with QSignalBlocker(self.periods):
                self.periods.setValue(wanted)


class CalibrationPage(_AskedPage):
    def __init__(self, context: Context) -> None:
        super().__init__(context, "Calibration")
        tip = "One sample on each line, with spaces between its replicate readings."
        self.samples = described(QPlainTextEdit(tabChangesFocus=True), "Measured values", tip)
        self.samples.textChanged.connect(
            lambda: self.session.set_view(SAMPLES, self.samples.toPlainText())
        )
        self.read = choice("Input to read")
        self.read.activated.connect(lambda: self.session.set_view(READ, self.read.currentData()))
        self._measured = ElidedLabel()
        self.samples.setFrameShape(QFrame.Shape.NoFrame)
        sentence = row(label("Read"), self.read, (self._measured, 1), self.updating, spacing=8)
        controls = column(sentence, framed(column(self.samples), margins=(3, 2)))
        self._lay_out(controls, self.table, (self.plot, 100))

    def free_input(self, asked: Asked, result: Result) -> str | None:
        return asked.input_to_read(result.problem)

    def answer(self, asked: Asked, result: Result, coverage: Coverage, level: float) -> Answer:
        error = ""
        try:
            found = replace(asked, reads_table=True).calibration(result, level, coverage)
        except SpringlineError as fault:
            # The standards stay in view while a line is half typed.
            error = str(fault)
            found = replace(asked, samples="", reads_table=False).calibration(
                result, level, coverage
            )
        picture = calibration_picture(result, found)
        table = calibration_table(found) if found.readings else None
        return Answer(coverage, None, picture, table, error, save=partial(save_readings, found))

    def present(self, content: Answer) -> None:
        super().present(content)
        asked, problem = self.depends_on()[0], content.coverage.problem
        if asked.samples != self.samples.toPlainText():
            with QSignalBlocker(self.samples):
                self.samples.setPlainText(asked.samples)
        names = readable_inputs(problem)
        offer(self.read, [(n, n) for n in names], asked.input_to_read(problem))
        if problem.terms.classes:
            self._measured.setText("at which the probability is:")
            self.samples.setPlaceholderText("One on each line, such as 0.5")
        else:
            self._measured.setText(f"from the measured {problem.terms.target.column}:")
            hint = "One sample per line, with any replicates:\nA: 0.41 0.43"
            if rows := len(unknown_rows(problem)):
                hint = (
                    f"Below: the table's {count(rows, 'row')} with no {quoted(names[0])}.\n"
                    "Or type samples here, one on each line: A: 0.41 0.43"
                )
            self.samples.setPlaceholderText(hint)
        is_low = self.context.on_stage or not asked.samples
        self.samples.setFixedHeight(self.look.px(40 if is_low else 58))
        self.read.setMinimumContentsLength(min(len(self.read.currentText()), _LONGEST_NAME))
