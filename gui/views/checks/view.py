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
from core.model.result import Result
from core.present.plots.checks import BLANK_PLOTS, CheckPlot, check_plots
from core.wording import count
from gui.app.context import Context
from gui.app.view_keys import CHECK_PLOT
from gui.views.checks.plot import CheckPanel
from gui.views.common.result import ResultView
from gui.widgets.basics import button, column, label, row, scrolling
from gui.widgets.choices import choice

# Below this width the plots are stacked in one scrolling column.
_NARROW_WIDTH = 410
_EXCLUDE_TIP = "Leave the selected rows out of the fit, or take them back. They stay in the table."
# Projects save these keys, so they must not be renamed.
CHECK_PLOTS = dict(zip(("residuals", "qq", "scale_location", "leverage"), BLANK_PLOTS, strict=True))


@dataclass(frozen=True, eq=False)
class _Checks:
    rows: Indices
    plots: list[CheckPlot]
    notes: tuple[str, ...]


def _check(result: Result) -> _Checks:
    checks = Diagnostics.of(result)
    return _Checks(checks.rows, check_plots(checks), checks.notes)


class ChecksTab(ResultView[_Checks]):
    view_keys = (CHECK_PLOT,)

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.panels = [CheckPanel(context, plot) for plot in BLANK_PLOTS]
        self._grid = QGridLayout()
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._arranged: object = None
        self.notes = label(role="muted", wrap=True)
        entries = [
            ("All four plots", ""),
            *((plot.title, key) for key, plot in CHECK_PLOTS.items()),
        ]
        self.which = choice("Plots", entries, "Show all four plots, or one of them large.")
        self.which.activated.connect(self._choose)
        tip = "Select the numbered rows. Click a point, or drag a box, to select others."
        self.extremes = button("Select extremes", self._select_extremes, tip)
        self.exclude = button("Exclude rows", self.session.toggle_exclusion, _EXCLUDE_TIP)
        halves = (row(self.which, (self.updating, 1)), 1), row(self.extremes, self.exclude)
        self._controls = controls = row(*halves)
        if context.bare:
            self.body.setLayout(column((self._grid, 1), self.notes))
        else:
            area = scrolling(self._grid)
            area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            self.body.setLayout(column(controls, (area, 1), self.notes))
        self.panels[0].cloud.note_changed.connect(self._show_notes)
        self.session.selection_changed.connect(self._update_buttons)
        self.session.document_changed.connect(self._update_buttons)
        self._update_buttons()

    def job(self, result: Result) -> Callable[[], _Checks]:
        return partial(_check, result)

    def refresh(self) -> None:
        self._arrange()
        super().refresh()

    def present(self, content: _Checks) -> None:
        for panel, plot in zip(self.panels, content.plots, strict=True):
            panel.show_plot(plot, content.rows)
        self._show_notes()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._arrange()

    def _arrange(self) -> None:
        key = self.session.document.view.get(CHECK_PLOT)
        self.which.setCurrentIndex(max(self.which.findData(key), 0))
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
        dense = self.panels[0].cloud.note
        notes = [*(self.content.notes if self.content else ()), *([f"{dense}."] if dense else [])]
        self.notes.setText(" ".join(notes))
        self.notes.setVisible(bool(notes))

    def _select_extremes(self) -> None:
        if self.content is not None:
            labelled = [panel.plot.labelled for panel in self.panels if panel.isVisible()]
            self.session.select(self.content.rows[np.concatenate(labelled)])
            rows = "; ".join(f"{row + 1:,}" for row in self.session.selection)
            why = "those with the largest residuals or the most pull on the fit"
            self.session.announced.emit(f"Selected rows {rows}: {why}.")

    def _update_buttons(self) -> None:
        rows = len(self.session.selection)
        verb = "Include" if self.session.selection_is_excluded else "Exclude"
        self.exclude.setText(f"{verb} {count(rows, 'row') if 0 < rows < 1000 else 'rows'}")
        self.exclude.setAccessibleName(self.exclude.text())
        if not rows and self.exclude.hasFocus():
            self.extremes.setFocus()
        self.exclude.setEnabled(rows > 0 and not self.session.is_read_only)
