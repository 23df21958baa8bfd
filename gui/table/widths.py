"""Column widths: as the contents need or the user dragged them, and filling the grid."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtGui import QFontMetrics

if TYPE_CHECKING:
    from gui.table.grid import Grid

# Past this many columns, the rest get one width unseen.
_MOST_MEASURED = 250
_USUAL, _WIDEST = 90, 160


class Widths(QObject):
    def __init__(self, grid: "Grid") -> None:
        super().__init__(grid)
        self._grid = grid
        # By name. They only grow, so that an edit does not make the columns jump.
        self._needed: dict[str, int] = {}
        self._dragged: dict[str, int] = {}
        self._measured: dict[str, object] = {}
        self._is_applying = False
        grid.header.sectionResized.connect(self._remember)
        grid.header.sectionHandleDoubleClicked.connect(self._release)

    def forget(self) -> None:
        self._needed, self._dragged, self._measured = {}, {}, {}

    def measure(self) -> None:
        grid, cells, look = self._grid, self._grid.cells, self._grid.look
        metrics, measured = QFontMetrics(grid.cell_fonts[0]), {}
        for position, name in enumerate(cells.table.names[:_MOST_MEASURED]):
            display = cells.display(position)
            measured[name] = key = display, cells.role(position), cells.order.column == name
            if self._measured.get(name) != key:
                text = max(map(metrics.horizontalAdvance, display.long_texts()), default=0)
                self._needed[name] = max(
                    self._needed.get(name, 0),
                    grid.header.wanted_width(position),
                    min(text + look.px(11), look.px(_WIDEST)),
                )
        self._measured = dict(measured)
        self.apply()

    def apply(self) -> None:
        grid, names = self._grid, self._grid.cells.table.names
        if self._is_applying:
            return
        usual = grid.look.px(_USUAL)
        measured = names[:_MOST_MEASURED]
        widths = [self._dragged.get(name) or self._needed.get(name, usual) for name in measured]
        free = sum(name not in self._dragged for name in measured)
        extra = max(0, grid.viewport().width() - sum(widths)) // max(1, free)
        self._is_applying = True
        for position, (name, width) in enumerate(zip(measured, widths, strict=True)):
            grid.header.resizeSection(position, width + (name not in self._dragged) * extra)
        self._is_applying = False

    def _remember(self, position: int, _: int, width: int) -> None:
        if not self._is_applying and self._grid.header.underMouse():
            self._dragged[self._grid.cells.table.names[position]] = max(width, _USUAL // 4)

    def _release(self, position: int) -> None:
        self._dragged.pop(self._grid.cells.table.names[position], None)
        self.apply()
