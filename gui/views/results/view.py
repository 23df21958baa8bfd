"""The Results tab: the statistics of the fit, and its comparison with a pinned model."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from html import escape

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QCheckBox

from core.data.table import Table
from core.errors import FitError
from core.model.design.spec import ModelSpec
from core.model.estimate import Status
from core.model.result import Result
from core.model.selection.comparison import Comparison
from core.present.tables.base import ReportTable
from core.present.tables.comparison import comparison_tables
from core.present.tables.results import (
    anova_table,
    coefficient_table,
    collinearity_table,
    fit_table,
)
from core.project.pinned import fit_pinned
from gui.app.context import Context
from gui.views.common.caveat import CaveatNotice
from gui.views.common.result import ResultView
from gui.widgets.basics import button, column, described, framed, label, row, scrolling
from gui.widgets.report_table import ReportTableView

_MOST_SENTENCES = 6
# From this width on, two narrow tables stand side by side.
_WIDE = 560
_ROBUST_TIP = (
    "HC3 standard errors, which stay valid when the residuals spread more in some rows than others."
)
_PIN_TIP = "Keep this model, then change the inputs or terms and compare the two side by side."


@dataclass(frozen=True)
class _Report:
    # Coefficients, fit, collinearity and ANOVA.
    tables: list[ReportTable | None]
    notes: tuple[str, ...]
    why_not_best: str | None
    compared: list[ReportTable]
    # Why the comparison is missing or misleading.
    warnings: tuple[str, ...]


class ResultsTab(ResultView[_Report]):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        # Playback changes the result many times a second, but never the pinned fit.
        self._fit_pinned = lru_cache(maxsize=1)(_pinned_or_why)
        self.robust = described(QCheckBox("Robust errors"), "Robust errors", _ROBUST_TIP)
        self.robust.clicked.connect(self._set_robust)
        self.pin = button("Pin this model", self._pin, _PIN_TIP)
        self.unpin = button("Unpin", self._unpin, "Forget the pinned model.")
        self.warnings, self.notes = label(wrap=True), label(role="muted", wrap=True)
        self._notice = framed(column(self.warnings), "notice", (8, 5))
        self.caveat = CaveatNotice(context)
        self.sentences = described(label(wrap=True), "What the coefficients mean")
        self.sentences.setTextFormat(Qt.TextFormat.RichText)
        self.sentences.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.compared = [self._table(16), self._table(12)]
        self.tables = coefficients, fit, collinearity, anova = [
            self._table(lines) for lines in (12, 13, 13, 12)
        ]
        coefficients.grid.selectionModel().currentChanged.connect(self._explain)
        self._pair = row((column(fit, None), 1), (column(collinearity, None), 1), spacing=16)
        meaning = column(label("What they mean", "heading"), self.sentences, spacing=3)
        above = (self._notice, *self.compared, self.notes)
        page = column(*above, coefficients, meaning, self._pair, anova, None, spacing=14)
        page.setContentsMargins(0, 0, 4, 0)
        self.area = scrolling(page)
        self.area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        controls = row(self.robust, (self.updating, 1), self.unpin, self.pin)
        # The caveat concerns every number, so it does not scroll away.
        self.body.setLayout(column(controls, self.caveat, (self.area, 1)))
        self.session.document_changed.connect(self._follow_document)
        self.session.opened.connect(self._rewind)
        self.look.changed.connect(self._arrange)
        self._follow_document()

    def _table(self, max_lines: int) -> ReportTableView:
        view = ReportTableView(self.look, max_lines)
        view.copied.connect(self.session.announced)
        return view

    def depends_on(self) -> object:
        return self.session.snapshot.document.pinned_spec, self.session.answer_hidden

    def job(self, result: Result) -> Callable[[], _Report]:
        document, hidden, refit = (
            self.session.snapshot.document,
            self.session.answer_hidden,
            self._fit_pinned,
        )

        def work() -> _Report:
            pinned: Result | str | None = None
            if document.pinned_spec and hidden:
                pinned = "The pinned model's fit is hidden, like the answer."
            elif document.pinned_spec:
                pinned = refit(document.table, document.pinned_spec)
            makers = (coefficient_table, fit_table, collinearity_table, anova_table)
            tables = [make(result) for make in makers]
            # A descent's remarks name the minimum, and the status line has them anyway.
            notes = result.notes if result.status is Status.EXACT else result.problem.design.notes
            if not isinstance(pinned, Result):
                return _Report(tables, notes, result.why_not_best, [], (pinned,) if pinned else ())
            comparison = Comparison(pinned, result)
            compared = comparison_tables(comparison)
            return _Report(tables, notes, result.why_not_best, compared, comparison.warnings)

        return work

    def present(self, content: _Report) -> None:
        tables = [*content.tables, *content.compared]
        for index, view in enumerate([*self.tables, *self.compared]):
            table = tables[index] if index < len(tables) else None
            if table:
                view.show_table(table)
            view.setVisible(table is not None)
        self.notes.setText("\n".join(content.notes))
        self.notes.setVisible(bool(content.notes))
        self.warnings.setText("\n".join(content.warnings))
        self._notice.setVisible(bool(content.warnings))
        self.caveat.say(content.why_not_best)
        self._explain()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._arrange()

    def _arrange(self) -> None:
        way = QBoxLayout.Direction
        is_wide = self.width() >= self.look.px(_WIDE)
        self._pair.setDirection(way.LeftToRight if is_wide else way.TopToBottom)

    def _explain(self) -> None:
        view = self.tables[0]
        lines = view.table.lines
        first = max(view.grid.currentIndex().row(), 0) if len(lines) > _MOST_SENTENCES else 0
        told = [
            f"<b>{escape(line.label)}</b>&ensp;{escape(line.tip)}"
            for line in lines[first : first + _MOST_SENTENCES]
        ]
        if len(lines) > _MOST_SENTENCES:
            told.append("<i>Select a term above to read about it.</i>")
        self.sentences.setText(
            "".join(f'<p dir="ltr" style="margin: 3px 0">{each}</p>' for each in told)
        )

    def _follow_document(self) -> None:
        document = self.session.document
        self.robust.setChecked(document.spec.robust_errors)
        self.unpin.setVisible(document.pinned_spec is not None)

    def _set_robust(self, wanted: bool) -> None:
        spec = replace(self.session.document.spec, robust_errors=wanted)
        self.session.edit("Use robust errors" if wanted else "Use classical errors", spec=spec)

    def _pin(self) -> None:
        document = self.session.document
        if document.pinned_spec != document.spec:
            self.session.edit("Pin the model", pinned_spec=document.spec)
        self.session.announced.emit("Pinned. Now change the model to compare the two.")
        self._rewind()

    def _rewind(self) -> None:
        self.area.verticalScrollBar().setValue(0)

    def _unpin(self) -> None:
        self.pin.setFocus()
        self.session.edit("Unpin the model", pinned_spec=None)


def _pinned_or_why(table: Table, spec: ModelSpec) -> Result | str:
    try:
        return fit_pinned(table, spec)
    except FitError as error:
        return str(error)
