"""Column widths: as the contents need or the user dragged them, and filling the grid."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtGui import QFontMetrics

if TYPE_CHECKING:
    from gui.views.table.grid import Grid

# Past this many columns, the rest get one width unseen.
_MOST_MEASURED = 250
_USUAL, _WIDEST = 90, 160


class Widths(QObject):
    def __init__(self, grid: "Grid") -> None:
        super().__init__(grid)
        self._grid = grid
        # By name. They only grow, so that an edit does not make the columns jump.
        self._needed: dict[str, int] = {}
        # The least that shows the cells and the role, if not the whole name.
        self._least: dict[str, int] = {}
        self._dragged: dict[str, int] = {}
        self._measured: dict[str, object] = {}
        self._is_applying = False
        grid.header.sectionResized.connect(self._remember)
        grid.header.sectionHandleDoubleClicked.connect(self._release)

    def forget(self) -> None:
        self._needed, self._least, self._dragged, self._measured = {}, {}, {}, {}

    def measure(self) -> None:
        grid, cells, look = self._grid, self._grid.cells, self._grid.look
        metrics, measured = QFontMetrics(grid.cell_fonts[0]), {}
        for position, name in enumerate(cells.table.names[:_MOST_MEASURED]):
            display = cells.display(position)
            measured[name] = key = display, cells.role(position), cells.order.column == name
            if self._measured.get(name) != key:
                text = max(map(metrics.horizontalAdvance, display.long_texts()), default=0)
                self._least[name] = least = max(
                    self._least.get(name, 0),
                    grid.header.chip_width(position) + look.px(2),
                    min(text + look.px(11), look.px(_WIDEST)),
                )
                named = grid.header.name_width(position)
                self._needed[name] = max(self._needed.get(name, 0), least, named)
        self._measured = dict(measured)
        self.apply()

    def apply(self) -> None:
        grid, names = self._grid, self._grid.cells.table.names
        if self._is_applying:
            return
        self._is_applying = True
        for position, width in enumerate(self._fitted(names[:_MOST_MEASURED])):
            grid.header.resizeSection(position, width)
        # Qt keeps the offset in pixels, which would now cut the first column in two.
        grid.header.setOffsetToSectionPosition(grid.horizontalScrollBar().value())
        grid.viewport().update()
        self._is_applying = False

    def _fitted(self, names: tuple[str, ...]) -> list[int]:
        """Squeeze the names if all columns then fit. Stretch the last screenful to fill the grid,
        so that scrolling to the end leaves no column cut in two.
        """
        room, usual = self._grid.viewport().width(), self._grid.look.px(_USUAL)
        widths, least = (
            [self._dragged.get(name) or known.get(name, usual) for name in names]
            for known in (self._needed, self._least)
        )
        if sum(least) <= room < sum(widths):
            spare, wanted = room - sum(least), sum(widths) - sum(least)
            pairs = zip(least, widths, strict=True)
            return [low + (high - low) * spare // wanted for low, high in pairs]
        if sum(widths) > room:
            # A long name must not make the table look like one of a single column.
            widths = [
                max(low, min(high, room // 2)) for low, high in zip(least, widths, strict=True)
            ]
        first = len(widths)
        while first and widths[first - 1] <= room:
            first -= 1
            room -= widths[first]
        free = [at for at in range(first, len(names)) if names[at] not in self._dragged]
        for done, at in enumerate(free):
            share = room // (len(free) - done)
            widths[at] += share
            room -= share
        return widths

    def _remember(self, position: int, _: int, width: int) -> None:
        if not self._is_applying and self._grid.header.underMouse():
            self._dragged[self._grid.cells.table.names[position]] = max(width, _USUAL // 4)

    def _release(self, position: int) -> None:
        self._dragged.pop(self._grid.cells.table.names[position], None)
        self.apply()
