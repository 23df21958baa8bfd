"""The Checks tab: plots of the residuals, linked to the table's selection, and tests."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QGridLayout, QWidget

from core.arrays import Indices
from core.model.diagnostics import Diagnostics
from core.model.losses import loss_of
from core.model.result import Result
from core.model.statistics.residual_tests import ResidualTests
from core.present.plots.checks import (
    BLANK_PLOTS,
    CHOSEN_KEYS,
    CheckPlot,
    added_variable_plot,
    check_plots,
    column_plot,
    plot_keys,
)
from core.present.tables.influence import outlier_search_note, outlier_summary
from core.present.tables.residual_tests import TITLE, findings_line
from core.wording import count
from gui.app.context import Context
from gui.app.view_keys import CHECK_PLOT
from gui.views.checks.findings import Findings
from gui.views.checks.plot import CheckPanel
from gui.views.common.extras import Extras
from gui.views.common.result import ResultView
from gui.widgets.basics import ElidedLabel, button, column, described, framed, label, row, scrolling
from gui.widgets.choices import choice, offer

# Below this width the plots are stacked in one scrolling column.
_NARROW_WIDTH = 410
_EXCLUDE_TIP = (
    "Leave the selected rows out of the fit, or include them again. They stay in the table."
)
_ROBUST_TIP = "Fit with Huber loss, which limits the influence of outliers."
_ROBUST_LOSS = "huber"
# View keys: the column that the residuals are drawn against ("" is row order), and the term.
COLUMN, TERM = "checks.column", "checks.term"
# The value of `CHECK_PLOT` that shows the tests.
TESTS = "tests"


@dataclass(frozen=True, eq=False)
class _Checks:
    rows: Indices
    keys: tuple[str, ...]
    plots: list[CheckPlot]
    notes: tuple[str, ...]
    # Rows of the table, the farthest first, and what to say about them.
    outliers: Indices
    summary: str
    is_robust: bool
    tests: ResidualTests | None
    # The plot of the chosen column or term, if one is on show.
    chosen: CheckPlot | None


def _check(result: Result, key: str, subject: str, *, with_tests: bool) -> _Checks:
    checks, chosen = Diagnostics.of(result), None
    if key == "column":
        chosen = column_plot(checks, subject or None)
    elif key == "added":
        chosen = added_variable_plot(checks, subject)
    keys = plot_keys(result.loss)
    withheld = None if "leverage" in keys else checks.why_no_leverage
    return _Checks(
        checks.rows,
        keys,
        [] if chosen else check_plots(checks),
        checks.notes + tuple(filter(None, [outlier_search_note(checks), withheld])),
        checks.rows[checks.outliers.positions],
        outlier_summary(checks),
        result.loss.is_robust,
        result.residual_tests if with_tests and not chosen else None,
        chosen,
    )


def pages(keys: tuple[str, ...]) -> dict[str, str]:
    """The label for each value of `CHECK_PLOT`, given the keys of the loss's four plots."""
    plots = {key: BLANK_PLOTS[key].title for key in (*keys, *CHOSEN_KEYS)}
    return {"": "All four plots", **plots, TESTS: TITLE}


class ChecksTab(ResultView[_Checks]):
    view_keys = (CHECK_PLOT, COLUMN, TERM)

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._keys = plot_keys(loss_of(self.session.document.spec))
        self.panels = [CheckPanel(context, BLANK_PLOTS[key]) for key in self._keys]
        self.chosen_panel = CheckPanel(context, BLANK_PLOTS["column"])
        self.findings = Findings(self._show_plot_of_test)
        self._grid = QGridLayout()
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._arranged: object = None
        self.notes = label(role="muted", wrap=True)
        tip = "Show all four plots, one plot large, or the tests."
        self.which = choice("Plots", self._entries(), tip)
        self.which.setMinimumContentsLength(19)
        self.which.setMinimumWidth(120)
        self.which.activated.connect(self._choose)
        self.subject = choice("Column or term")
        self.subject.setMinimumContentsLength(19)
        self.subject.activated.connect(self._choose_subject)
        self._subject_label = label(role="muted")
        self._subject_row = QWidget()
        self._subject_row.setLayout(row(self._subject_label, self.subject, None))
        self.verdict = described(ElidedLabel(), "What the tests found")
        self.see_tests = button("See the tests", self._show_tests, role="link")
        self._verdict_row = QWidget()
        self._verdict_row.setLayout(row(self.verdict, self.see_tests, None, spacing=10))
        tip = "Select the numbered rows. Click a point, or drag a box, to select others."
        self.extremes = button("Select extremes", self._select_extremes, tip)
        self.exclude = button("Exclude rows", self.session.toggle_exclusion, _EXCLUDE_TIP)
        halves = (row(self.which, (self.updating, 1)), 1), row(self.extremes, self.exclude)
        self._controls = controls = row(*halves)
        self.summary = described(label(wrap=True), "Outliers")
        tip = "Select these rows, to look at them in the table or to exclude them."
        select = button("Select outliers", self._select_outliers, tip, "link")
        self.use_robust = button("Use Huber loss", self._use_robust_loss, _ROBUST_TIP, "link")
        offers = row(select, self.use_robust, None, spacing=12)
        self._notice = framed(column(self.summary, offers, spacing=1), "notice", (8, 5))
        if context.bare:
            self.body.setLayout(column((self._grid, 1), self.notes))
        else:
            area = scrolling(column(self._notice, (self._grid, 1), self.notes))
            area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            above, below = (Extras(self.session, part) for part in (controls, self._verdict_row))
            self.body.setLayout(column(above, self._subject_row, (area, 1), below))
        for panel in self._every_panel:
            panel.cloud.note_changed.connect(self._show_notes)
        self.session.selection_changed.connect(self._update_buttons)
        self.session.document_changed.connect(self._update_buttons)
        self._update_buttons()

    def _entries(self) -> list[tuple[str, object]]:
        return [(text, key) for key, text in pages(self._keys).items()]

    @property
    def _every_panel(self) -> list[CheckPanel]:
        return [*self.panels, self.chosen_panel]

    @property
    def _key(self) -> str:
        """What is on show."""
        key = self.session.view(CHECK_PLOT, "")
        return key if key in pages(self._keys) else ""

    def _subjects(self) -> tuple[list[str], str]:
        """The columns or terms that the plot on show can be drawn for, and the chosen one."""
        result, names = self.session.snapshot.result, [""]
        if result and self._key == "column":
            names += result.problem.design.table.names
        elif result and self._key == "added":
            names = list(result.terms[result.problem.terms.intercept :] or result.terms)
        stored = self.session.view(TERM if self._key == "added" else COLUMN, "")
        return names, stored if stored in names else names[0]

    def depends_on(self) -> tuple[str, str, bool]:
        key = self._key if self._key in CHOSEN_KEYS else ""
        return key, self._subjects()[1], self._key == TESTS or not self.context.bare

    def job(self, result: Result) -> Callable[[], _Checks]:
        key, subject, with_tests = self.depends_on()
        return partial(_check, result, key, subject, with_tests=with_tests)

    def refresh(self) -> None:
        self._arrange()
        self._show_notes()
        super().refresh()

    def present(self, content: _Checks) -> None:
        pairs = zip(self.panels, content.plots, strict=False)
        for panel, plot in [(self.chosen_panel, content.chosen)] if content.chosen else pairs:
            panel.show_plot(plot, content.rows, content.outliers)
        if content.tests:
            self.findings.show_tests(content.tests)
            self.verdict.setText(findings_line(content.tests))
        self._keys = content.keys
        self._arrange()
        self.summary.setText(content.summary)
        self.use_robust.setVisible(not content.is_robust)
        self._notice.setVisible(bool(content.summary) and not self.context.bare)
        self._show_notes()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._arrange()

    def _arrange(self) -> None:
        key, (names, subject) = self._key, self._subjects()
        offer(self.which, self._entries(), key)
        offer(self.subject, [(name or "Row order", name) for name in names], subject)
        self._subject_label.setText("For the term" if key == "added" else "Against")
        if not self.context.bare:
            self._subject_row.setVisible(key in CHOSEN_KEYS)
            self._verdict_row.setVisible(not key and bool(self.verdict.text()))
            self.extremes.setEnabled(key != TESTS)
        alone: dict[str, QWidget] = dict(zip(self._keys, self.panels, strict=True))
        alone |= {TESTS: self.findings} | dict.fromkeys(CHOSEN_KEYS, self.chosen_panel)
        shown = [alone[key]] if key else list[QWidget](self.panels)
        is_narrow = self.width() < self.look.px(_NARROW_WIDTH) and not self.context.bare
        columns = 1 if key or is_narrow else 2
        if self._arranged == (arranged := (shown, is_narrow, self.look.zoom)):
            return
        self._arranged = arranged
        direction = QBoxLayout.Direction
        self._controls.setDirection(direction.TopToBottom if is_narrow else direction.LeftToRight)
        for index in range(len(self.panels)):
            self._grid.setRowStretch(index, int(index < len(shown) // columns))
            self._grid.setColumnStretch(index, int(index < columns))
        for panel in self._every_panel:
            panel.canvas.setMinimumHeight(90 if self.context.bare else self.look.px(130))
        self._grid.setSpacing(self.look.px(8))
        for part in (*self._every_panel, self.findings):
            self._grid.removeWidget(part)
            self._grid.addWidget(part, *divmod(shown.index(part) if part in shown else 0, columns))
            part.setVisible(part in shown)

    def _choose(self) -> None:
        self.session.set_view(CHECK_PLOT, self.which.currentData())

    def _choose_subject(self) -> None:
        self.session.set_view(TERM if self._key == "added" else COLUMN, self.subject.currentData())

    def _show_tests(self) -> None:
        self.which.setFocus()
        self.session.set_view(CHECK_PLOT, TESTS)

    def _show_plot_of_test(self, key: str) -> None:
        self.which.setFocus()
        if key == "column":
            self.session.set_view(COLUMN, "")
        self.session.set_view(CHECK_PLOT, key)

    def _show_notes(self) -> None:
        dense = max("" if panel.isHidden() else panel.cloud.note for panel in self._every_panel)
        notes = [*(self.content.notes if self.content else ()), *([f"{dense}."] if dense else [])]
        if self.context.bare and self.content and len(self.content.outliers):
            notes.insert(0, "The circled rows lie far from a robust fit to the other rows.")
        self.notes.setText(" ".join(notes))
        self.notes.setVisible(bool(notes) and self._key != TESTS)

    def _select_extremes(self) -> None:
        if self.content is not None:
            labelled = [panel.plot.labelled for panel in self._every_panel if panel.isVisible()]
            self.session.select(self.content.rows[np.concatenate(labelled)])
            rows = "; ".join(f"{row + 1:,}" for row in self.session.selection)
            why = "those with the largest residuals or the most influence on the fit"
            self.session.announced.emit(f"Selected rows {rows}: {why}.")

    def _select_outliers(self) -> None:
        if self.content is not None:
            self.session.select(rows := np.sort(self.content.outliers))
            self.session.announced.emit(f"Selected {count(len(rows), 'outlier')}.")

    def _use_robust_loss(self) -> None:
        self.extremes.setFocus()
        self.session.edit("Use Huber loss", spec=self.session.document.spec.with_loss(_ROBUST_LOSS))

    def _update_buttons(self) -> None:
        rows = len(self.session.selection)
        verb = "Include" if self.session.selection_is_excluded else "Exclude"
        self.exclude.setText(f"{verb} {count(rows, 'row') if 0 < rows < 1000 else 'rows'}")
        self.exclude.setAccessibleName(self.exclude.text())
        if not rows and self.exclude.hasFocus():
            self.extremes.setFocus()
        self.exclude.setEnabled(rows > 0 and not self.session.is_read_only)
