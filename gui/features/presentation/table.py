"""The table on the stage: its cells alone, linked to the plots."""

import numpy as np
from PySide6.QtCore import Qt

from gui.app.context import Context, View
from gui.views.table.editor import Editor
from gui.views.table.grid import Grid
from gui.widgets.basics import column


class TableCard(View):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.grid = Grid(self.look)
        self.grid.setAccessibleName("Data table")
        self.grid.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        Editor(self.session, self.grid)
        self.setLayout(column(self.grid))

    def refresh(self) -> None:
        snapshot, cells = self.session.snapshot, self.grid.cells
        design = snapshot.problem.design if snapshot.problem and not self.session.is_stale else None
        batch = snapshot.training_state.batch if snapshot.training_state else None
        cells.states = design.states if design else None
        cells.batch = design.training.at(batch) if design and batch is not None else np.arange(0)
        if len(cells.batch) and not self.context.player.is_playing:
            self.grid.scroll_to_rows(np.sort(cells.batch))
        self.grid.redraw()
