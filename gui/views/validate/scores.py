"""Hold rows out, compare scores, and choose a degree."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QResizeEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from core.model.design.roles import with_limited_degree
from core.model.estimate import Status
from core.model.problem import Problem
from core.model.result import Result
from core.model.selection.cross_validation import (
    CrossValidation,
    FoldCount,
    cross_validate,
    folds_name,
)
from core.model.selection.degrees import USUAL_TOP, DegreeCurve, common_degree, degree_curve
from core.model.statistics.scores import Scores, scores
from core.present.tables.base import Heading, ReportTable
from core.present.tables.validation import (
    curve_source,
    curve_verdict,
    degree_change,
    score_table,
    transposed,
)
from core.project.remembered import fold_count, possible_folds
from core.wording import number
from gui.app.context import Context, View
from gui.app.view_keys import ANSWER_HIDDEN, FOLDS
from gui.plotting.legend import Entry, Legend
from gui.plotting.rows import selection_marker
from gui.views.common.extras import Extras
from gui.views.common.latest import Latest
from gui.views.validate.degrees import DegreePlot, curve_pens
from gui.views.validate.hold_out import HoldOutBar
from gui.widgets.basics import ElidedLabel, button, column, described, label, row, scrolling
from gui.widgets.choices import choice, offer
from gui.widgets.report_table import ReportTableView

# Up to this many numbers, a pass over the rows takes about a millisecond.
_QUICK_CELLS = 50_000
# In a lower panel, the plot needs the room more than its heading does.
_ROOM_FOR_HEADING = 400
_HIDDEN = "The answer is hidden."
_STOPPED = "Stopped before it was finished."


class ScoresPanel(View):
    view_keys = (FOLDS, ANSWER_HIDDEN)

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        worker = self.session.worker
        self._scores = Latest[tuple[Problem, Scores]](self, worker, None)
        self._crossed = Latest[CrossValidation](self, worker, "Cross-validating")
        self._curve = Latest[DegreeCurve](self, worker, "Comparing degrees")
        self._work = (self._scores, self._crossed, self._curve)
        for each in self._work:
            each.changed.connect(self.invalidate)
        self.session.opened.connect(self._forget)
        self.session.lesson_changed.connect(self.invalidate)

        self.plot, self._legend = DegreePlot(self.look), Legend(self.look)
        self.plot.degree_chosen.connect(self._use_degree)
        self.obstacle = label(role="muted", wrap=True)
        self.obstacle.setAlignment(Qt.AlignmentFlag.AlignCenter)
        stack = QGridLayout()
        for part in (self.plot, self.obstacle):
            stack.addWidget(part, 0, 0)
        if context.bare:
            self.summary = label(role="heading", wrap=True)
            self.setLayout(column(self.summary, (stack, 1), self._legend))
            self.summary.setVisible(context.on_stage)
            return

        self.table = ReportTableView(self.look)
        self.table.copied.connect(self.session.announced)
        self._folds = choice(
            "Cross-validation",
            tip="Cross-validation splits the training rows into folds, and predicts each fold "
            "from the others.",
        )
        self._folds.setMinimumContentsLength(10)
        self._folds.activated.connect(self._set_folds)
        self.table.title_row.insertWidget(1, ElidedLabel("Cross-validation", "muted"))
        self.table.title_row.insertWidget(2, self._folds)
        tip = "Give every numeric input the lowest degree that predicts about as well as the best."
        self._use_best = button("Use the best degree", self._use_best_degree, tip)
        self._resume = button("Continue", self._ask_again, "Finish the work that was stopped.")
        self._verdict = label(wrap=True)
        self._verdict.setAccessibleName("Verdict")
        heading = described(
            label("Error against degree", "heading"),
            "Error against degree",
            "The error of the exact fit when every numeric input has powers up to this degree.",
        )
        self._hint = ElidedLabel("Click a degree to use it", "muted")
        self._heading = QWidget()
        self._heading.setLayout(row(heading, None, self._hint))
        page = column(
            Extras(self.session, HoldOutBar(context), self.table, spacing=3),
            self._heading,
            (stack, 1),
            row((self._legend, 1), self._resume, self._use_best),
            self._verdict,
            spacing=3,
        )
        self.setLayout(column(scrolling(page)))

    def refresh(self) -> None:
        snapshot = self.session.snapshot
        result, is_hidden = snapshot.result, self.session.answer_hidden
        if result is None or is_hidden:
            self._crossed.clear()
            self._curve.clear()
        absent = self.session.why_no_result if result is None else _HIDDEN * is_hidden
        if result is not None and not is_hidden:
            self._ask_for_curve(result.problem)
        self._show_curve(absent)
        if self.context.on_stage:
            self._show_summary(result)
        if self.context.bare:
            return
        if result is None or self.session.hides(result):
            self.table.show_table(ReportTable("Scores", (Heading(""),), (), ()))
        else:
            self._show_scores(result, cross=not is_hidden)
        self._resume.setVisible(any(each.is_stopped for each in self._work))

    def _show_summary(self, result: Result | None) -> None:
        if result is None or self.session.hides(result):
            self.summary.clear()
            return
        name, losses = result.loss.mean_name, (result.training_loss, result.validation_loss)
        if losses[1] is None:
            self.summary.setText(f"{result.loss.title()} {number(losses[0])}")
        else:
            self.summary.setText(
                f"Training {name} {number(losses[0])} · validation {name} {number(losses[1])}"
            )

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if not self.context.bare:
            self._heading.setVisible(self.height() >= self.look.px(_ROOM_FOR_HEADING))

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        for each in self._work:
            each.give_up()
        self._outdated = True

    def _fold_count(self, problem: Problem) -> FoldCount:
        return fold_count(self.session.document, problem.qr.rows)

    def _ask_for_curve(self, problem: Problem) -> None:
        spec, folds = problem.spec, self._fold_count(problem)
        # Taking a degree from the curve leaves the curve as it is.
        reach = max(USUAL_TOP, *(item.degree for item in spec.inputs))
        key = (
            problem.design.table,
            spec.with_degree(1),
            reach,
            problem.validation is None and folds,
        )
        self._curve.want(key, lambda: degree_curve(problem, folds, spec.validation.seed))

    def _show_curve(self, absent: str) -> None:
        work, problem = self._curve, self.session.snapshot.problem
        curve = work.value if work.is_current and not absent else None
        degree = common_degree(problem.design, curve.limits) if problem and curve else None
        waiting = _STOPPED if work.is_stopped else "Comparing degrees…"
        self.obstacle.setText(absent or (work.error if work.is_current else waiting))
        self.obstacle.setVisible(curve is None)
        self.plot.setVisible(curve is not None)
        self.plot.setMinimumHeight(self.plot.sizeHint().height())
        advises = not self.session.has_open_question
        if curve:
            self.plot.show_curve(curve, degree, advises=advises)
        self._legend.set_entries(self._legend_entries(curve, advises=advises) if curve else [])
        if not self.context.bare:
            self._verdict.setText(curve_verdict(curve, degree) if curve and advises else "")
            self._hint.setVisible(curve is not None)
            self._use_best.setVisible(curve is not None and advises)
            if curve:
                scope = " for all" * (len(curve.inputs) > 1)
                self._use_best.setText(f"Use degree {curve.recommended}{scope}")
                self._use_best.setEnabled(curve.recommended != degree)

    def _legend_entries(self, curve: DegreeCurve, *, advises: bool) -> list[Entry]:
        training, validation = curve_pens(self.look)
        # As small as it gets, to fit a legend's line.
        ring = selection_marker(self.look, 10**6)
        advised = Entry(
            "Recommended", ring, "The lowest degree that predicts about as well as the best."
        )
        return [
            Entry("Training", training),
            Entry(curve_source(curve), validation, "The error on rows that the fit did not see."),
            *[advised] * advises,
        ]

    def _show_scores(self, result: Result, *, cross: bool) -> None:
        problem, folds = result.problem, self._fold_count(result.problem)
        entries = [
            (folds_name(each).capitalize(), each) for each in possible_folds(problem.qr.rows)
        ]
        offer(self._folds, entries, folds)
        rows = problem.qr.rows + (problem.validation.rows if problem.validation else 0)
        quick = rows * len(problem.terms) <= _QUICK_CELLS
        self._scores.want(result, lambda: (problem, scores(result)), quick=quick, keep_running=True)
        work = self._crossed
        if cross:
            key = (problem, folds, result.status is Status.EXACT)
            work.want(key, lambda: cross_validate(result, folds, problem.spec.validation.seed))
        if self._scores.value is None:
            self.table.show_table(ReportTable("Scores", (Heading(""),), (), ("Scoring…",)))
            return
        scored, found = self._scores.value
        is_current = scored is problem and not self.session.is_stale
        crossed = work.value if work.is_current and scored is problem else None
        table = transposed(score_table(scored.terms, found, crossed, scored.objective.loss))
        skipped = scored.design.validation_notes
        notes = (*skipped, *table.notes, work.error * work.is_current)
        title = table.title if is_current else "Scores (out of date)"
        self.table.show_table(replace(table, title=title, notes=tuple(filter(None, notes))))

    def _set_folds(self) -> None:
        self.session.set_view(FOLDS, self._folds.currentData())

    def _use_degree(self, degree: int) -> None:
        spec, curve = self.session.document.spec, self.plot.curve
        if curve is None or curve.limits.keys() != set(spec.features):
            return
        if (changed := with_limited_degree(spec, degree, curve.limits)) != spec:
            self.session.edit("Change degree", spec=changed)
            if len(curve.inputs) > 1:
                self.session.announced.emit(degree_change(curve, spec, degree))

    def _use_best_degree(self) -> None:
        if self._curve.value:
            self._use_degree(self._curve.value.recommended)

    def _ask_again(self) -> None:
        for each in self._work:
            if each.is_stopped:
                each.give_up()
        self.invalidate()

    def _forget(self) -> None:
        for each in self._work:
            each.clear()
