"""The Results tab: the statistics of the fit, and its comparison with a pinned model."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache, partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QCheckBox, QWidget

from core.arrays import Indices
from core.model.estimate import Status
from core.model.result import Result
from core.present.tables.fit import headline, model_sentence
from core.present.tables.influence import down_weighted_rows
from core.present.tables.results import ResultTables
from core.wording import count
from gui.app.context import Context
from gui.views.common.caveat import CaveatNotice
from gui.views.common.result import ResultView
from gui.views.results.comparison import (
    COMMON_ROWS,
    Compared,
    ComparisonPanel,
    compare,
    pinned_or_why,
)
from gui.views.results.meanings import Meanings
from gui.widgets.basics import button, column, described, label, row, scrolling
from gui.widgets.report_table import ReportTableView

# With more terms than this, one sentence at a time is shown, and links lead past the long tables.
_FEW_TERMS = 12
# From this width on, two narrow tables stand side by side.
_WIDE = 560
_ROBUST_TIP = (
    "HC3 standard errors, which stay valid when the residuals spread more in some rows than others."
)
# The model bar has the full explanation.
_SEPARATED = (
    "The classes are separated: larger coefficients always fit better, so their sizes mean nothing."
)
_PIN_TIP = "Keep this model, then change the inputs or terms and compare the two side by side."


@dataclass(frozen=True, eq=False)
class _Report:
    model: str
    headline: str
    tables: ResultTables
    down_weighted: Indices
    notes: tuple[str, ...]
    why_not_best: str | None
    allows_robust_errors: bool
    compared: Compared


class ResultsTab(ResultView[_Report]):
    view_keys = (COMMON_ROWS,)

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        # Playback changes the result many times a second, but never the pinned fit.
        self._fit_pinned = lru_cache(maxsize=1)(pinned_or_why)
        self.robust = described(QCheckBox("Robust errors"), "Robust errors", _ROBUST_TIP)
        self.robust.clicked.connect(self._set_robust)
        self.pin = button("Pin this model", self._pin, _PIN_TIP, "link")
        self.unpin = button("Unpin", self._unpin, "Remove the pinned model.", "link")
        self.model = described(label(role="heading", wrap=True), "Model")
        self.headline = described(label(wrap=True), "Summary")
        self.notes = label(role="muted", wrap=True)
        self.caveat = CaveatNotice(context)
        self.comparison = ComparisonPanel(context)
        # Keyed by the fields of `ResultTables`.
        self.tables = {name: self._table() for name in ResultTables.__annotations__}
        self._lay_out()
        self._add_table_controls()
        self.session.document_changed.connect(self._follow_document)
        self.session.opened.connect(self._rewind)
        self.look.changed.connect(self._arrange)
        self._follow_document()

    def _table(self) -> ReportTableView:
        view = ReportTableView(self.look, None, bare=self.context.bare)
        view.copied.connect(self.session.announced)
        return view

    def _lay_out(self) -> None:
        tables = self.tables
        self.meanings, self.selected_meaning = Meanings("What they mean"), Meanings()
        beside = column(tables["down_weighted"], tables["collinearity"], None, spacing=14)
        self._pair = row((column(tables["fit"], None), 1), (beside, 1), spacing=20)
        page = column(
            column(self.model, self.headline, self.notes, spacing=2),
            self.comparison,
            tables["coefficients"],
            tables["odds_ratios"],
            tables["categories"],
            tables["natural_form"],
            self.meanings,
            self._pair,
            tables["anova"],
            None,
            spacing=14,
        )
        page.setContentsMargins(0, 0, 4, 0)
        self.area = scrolling(page)
        self.area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._links = [
            button(text, partial(self._go_to, tables[name]), f"Scroll to the {what}.", "link")
            for text, name, what in (
                ("Terms", "coefficients", "coefficients"),
                ("Whole model", "fit", "measures of the whole fit"),
            )
        ]
        controls = row(*self._links, (self.updating, 1), self.robust, self.unpin, self.pin)
        controls.setSpacing(10)
        bar = QWidget()
        bar.setLayout(controls)
        # The caveat concerns every number, so it does not scroll away.
        self.body.setLayout(column(bar, self.caveat, (self.area, 1), self.selected_meaning))
        bar.setVisible(not self.context.bare)

    def _add_table_controls(self) -> None:
        for name in ("coefficients", "odds_ratios"):
            grid = self.tables[name].grid
            grid.allow_sorting()
            grid.selectionModel().currentChanged.connect(partial(self._explain, name))
        tip = "Select every down-weighted row, in the table and the plots."
        select = button("Select", self._select_down_weighted, tip, "link")
        self._select = described(select, "Select the down-weighted rows", tip)
        self.tables["down_weighted"].title_row.insertWidget(1, select)

    def depends_on(self) -> object:
        pinned, session = self.session.snapshot.document.pinned_spec, self.session
        return pinned, session.answer_hidden, session.view(COMMON_ROWS, False)

    def job(self, result: Result) -> Callable[[], _Report]:
        document, refit = self.session.snapshot.document, self._fit_pinned
        hidden, on_common_rows = self.session.answer_hidden, self.session.view(COMMON_ROWS, False)

        def work() -> _Report:
            compared = Compared()
            if document.pinned_spec and hidden:
                compared = Compared(("The pinned model is hidden while the answer is hidden.",))
            elif document.pinned_spec:
                pinned = refit(document.table, document.pinned_spec)
                compared = compare(pinned, result, common_rows=on_common_rows)
            return _Report(
                model_sentence(result).replace(" = ", "\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}"),
                headline(result),
                ResultTables.of(result),
                down_weighted_rows(result),
                # A descent's remarks name the minimum, and the status line has them anyway.
                result.notes if result.status is Status.EXACT else result.problem.design.notes,
                _SEPARATED if result.status is Status.SEPARATED else result.why_not_best,
                not (result.problem.penalty or result.loss.is_robust),
                compared,
            )

        return work

    def present(self, content: _Report) -> None:
        for name, view in self.tables.items():
            view.show_or_hide(getattr(content.tables, name))
        self._select.setVisible(len(content.down_weighted) > 0 and not self.context.bare)
        self.comparison.show_compared(content.compared)
        self.model.setText(content.model)
        self.headline.setText(content.headline)
        self.notes.setText("\n".join(content.notes))
        self.notes.setVisible(bool(content.notes))
        self.caveat.say(content.why_not_best)
        self.robust.setVisible(content.allows_robust_errors or self.robust.isChecked())
        is_long = len(content.tables.coefficients.lines) > _FEW_TERMS
        self.meanings.setVisible(not is_long)
        for widget in (self.selected_meaning, *self._links):
            widget.setVisible(is_long)
        self._explain("coefficients")

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._arrange()

    def _arrange(self) -> None:
        way = QBoxLayout.Direction
        is_wide = self.width() >= self.look.px(_WIDE)
        self._pair.setDirection(way.LeftToRight if is_wide else way.TopToBottom)

    def _explain(self, name: str, *_: object) -> None:
        view = self.tables[name]
        lines, current = view.table.lines, view.grid.currentIndex().row()
        if not self.selected_meaning.isHidden():
            hint = "Select a term to read what it means. Click a heading to sort."
            self.selected_meaning.show_lines(lines[current:][:1] if current >= 0 else (), hint)
        elif name == "coefficients":
            self.meanings.show_lines(lines)

    def _go_to(self, view: ReportTableView) -> None:
        self.area.verticalScrollBar().setValue(view.y())

    def _select_down_weighted(self) -> None:
        if self.content is not None:
            self.session.select(rows := self.content.down_weighted)
            self.session.announced.emit(f"Selected {count(len(rows), 'down-weighted row')}.")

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
        self.area.verticalScrollBar().setValue(0)

    def _rewind(self) -> None:
        self.area.verticalScrollBar().setValue(0)
        for view in self.tables.values():
            view.grid.source.order = None

    def _unpin(self) -> None:
        self.pin.setFocus()
        self.session.edit("Unpin the model", pinned_spec=None)
