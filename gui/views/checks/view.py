"""The Checks tab: four plots of the residuals, linked to the table's selection."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QGridLayout

from core.arrays import Indices
from core.model.diagnostics import Diagnostics
from core.model.losses import loss_of
from core.model.result import Result
from core.present.plots.checks import BLANK_PLOTS, CheckPlot, check_plots, plot_keys
from core.present.tables.influence import outlier_search_note, outlier_summary
from core.wording import count
from gui.app.context import Context
from gui.app.view_keys import CHECK_PLOT
from gui.views.checks.plot import CheckPanel
from gui.views.common.result import ResultView
from gui.widgets.basics import button, column, described, framed, label, row, scrolling
from gui.widgets.choices import choice, offer

# Below this width the plots are stacked in one scrolling column.
_NARROW_WIDTH = 410
_EXCLUDE_TIP = "Leave the selected rows out of the fit, or take them back. They stay in the table."
_ROBUST_TIP = "Fit by Huber loss, which limits how hard any one row can pull."
_ROBUST_LOSS = "huber"
_MOST_RINGS = 50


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


def _check(result: Result) -> _Checks:
    checks = Diagnostics.of(result)
    keys = plot_keys(result.loss)
    withheld = None if "leverage" in keys else checks.why_no_leverage
    return _Checks(
        checks.rows,
        keys,
        check_plots(checks),
        checks.notes + tuple(filter(None, [outlier_search_note(checks), withheld])),
        checks.rows[checks.outliers.positions],
        outlier_summary(checks),
        result.loss.is_robust,
    )


class ChecksTab(ResultView[_Checks]):
    view_keys = (CHECK_PLOT,)

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._keys = plot_keys(loss_of(self.session.document.spec))
        self.panels = [CheckPanel(context, BLANK_PLOTS[key]) for key in self._keys]
        self._grid = QGridLayout()
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._arranged: object = None
        self.notes = label(role="muted", wrap=True)
        self.which = choice("Plots", self._entries(), "Show all four plots, or one of them large.")
        self.which.activated.connect(self._choose)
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
            self.body.setLayout(column(controls, (area, 1)))
        self.panels[0].cloud.note_changed.connect(self._show_notes)
        self.panels[-1].cloud.note_changed.connect(self._show_notes)
        self.session.selection_changed.connect(self._update_buttons)
        self.session.document_changed.connect(self._update_buttons)
        self._update_buttons()

    def _entries(self) -> list[tuple[str, object]]:
        return [("All four plots", ""), *((BLANK_PLOTS[key].title, key) for key in self._keys)]

    def job(self, result: Result) -> Callable[[], _Checks]:
        return partial(_check, result)

    def refresh(self) -> None:
        self._arrange()
        super().refresh()

    def present(self, content: _Checks) -> None:
        for panel, plot in zip(self.panels, content.plots, strict=True):
            panel.show_plot(plot, content.rows, np.sort(content.outliers[:_MOST_RINGS]))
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
        key = self.session.document.view.get(CHECK_PLOT)
        offer(self.which, self._entries(), key if key in self._keys else "")
        chosen = self.which.currentIndex()
        shown = [self.panels[chosen - 1]] if chosen else self.panels
        is_narrow = self.width() < self.look.px(_NARROW_WIDTH) and not self.context.bare
        columns = 1 if chosen or is_narrow else 2
        if self._arranged == (arranged := (chosen, is_narrow, self.look.zoom)):
            return
        self._arranged = arranged
        direction = QBoxLayout.Direction
        self._controls.setDirection(direction.TopToBottom if is_narrow else direction.LeftToRight)
        for index, panel in enumerate(self.panels):
            self._grid.removeWidget(panel)
            self._grid.setRowStretch(index, int(index < len(shown) // columns))
            self._grid.setColumnStretch(index, int(index < columns))
            panel.canvas.setMinimumHeight(90 if self.context.bare else self.look.px(130))
        self._grid.setSpacing(self.look.px(8))
        for index, panel in enumerate(shown):
            self._grid.addWidget(panel, *divmod(index, columns))
        for panel in self.panels:
            panel.setVisible(panel in shown)

    def _choose(self) -> None:
        self.session.set_view(CHECK_PLOT, self.which.currentData())

    def _show_notes(self) -> None:
        dense = self.panels[0].cloud.note or self.panels[-1].cloud.note
        notes = [*(self.content.notes if self.content else ()), *([f"{dense}."] if dense else [])]
        if self.context.bare and self.content and len(self.content.outliers):
            notes.insert(0, "The ringed rows lie far from a robust fit to the others.")
        self.notes.setText(" ".join(notes))
        self.notes.setVisible(bool(notes))

    def _select_extremes(self) -> None:
        if self.content is not None:
            labelled = [panel.plot.labelled for panel in self.panels if panel.isVisible()]
            self.session.select(self.content.rows[np.concatenate(labelled)])
            rows = "; ".join(f"{row + 1:,}" for row in self.session.selection)
            why = "those with the largest residuals or the most pull on the fit"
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
