"""Column widths: as the contents need or the user dragged them, and filling the grid."""

from PySide6.QtCore import QObject
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QTableView

from gui.views.table.delegate import cell_font
from gui.views.table.headers import ColumnHeader
from gui.views.table.model import TableModel
from gui.widgets.look import Look

# Past this many columns, the rest get one width unseen.
_MOST_MEASURED = 250
_USUAL, _WIDEST = 90, 160


class Widths(QObject):
    def __init__(
        self, view: QTableView, header: ColumnHeader, model: TableModel, look: Look
    ) -> None:
        super().__init__(view)
        self._view, self._header, self._cells, self._look = view, header, model, look
        # By name. They only grow, so that an edit does not make the columns jump.
        self._needed: dict[str, int] = {}
        # The least that shows the cells and the role, if not the whole name.
        self._least: dict[str, int] = {}
        self._dragged: dict[str, int] = {}
        self._measured: dict[str, object] = {}
        self._is_applying = False
        self._header.sectionResized.connect(self._remember)
        self._header.sectionHandleDoubleClicked.connect(self._release)

    def forget(self) -> None:
        self._needed, self._least, self._dragged, self._measured = {}, {}, {}, {}

    def measure(self) -> None:
        cells, look = self._cells, self._look
        metrics, measured = QFontMetrics(cell_font(look)), {}
        for position, name in enumerate(cells.table.names[:_MOST_MEASURED]):
            display = cells.display(position)
            measured[name] = key = display, cells.role(position), cells.order.column == name
            if self._measured.get(name) != key:
                text = max(map(metrics.horizontalAdvance, display.long_texts()), default=0)
                self._least[name] = least = max(
                    self._least.get(name, 0),
                    self._header.chip_width(position) + look.px(2),
                    min(text + look.px(11), look.px(_WIDEST)),
                )
                named = self._header.name_width(position)
                self._needed[name] = max(self._needed.get(name, 0), least, named)
        self._measured = dict(measured)
        self.apply()

    def apply(self) -> None:
        view, names = self._view, self._cells.table.names
        if self._is_applying:
            return
        self._is_applying = True
        for position, width in enumerate(self._fitted(names[:_MOST_MEASURED])):
            self._header.resizeSection(position, width)
        # Qt keeps the offset in pixels, which would now cut the first column in two.
        self._header.setOffsetToSectionPosition(view.horizontalScrollBar().value())
        view.viewport().update()
        self._is_applying = False

    def _fitted(self, names: tuple[str, ...]) -> list[int]:
        """Squeeze the names if all columns then fit. Stretch the last screenful to fill the grid,
        so that scrolling to the end leaves no column cut in two.
        """
        room, usual = self._view.viewport().width(), self._look.px(_USUAL)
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
        if not self._is_applying and self._header.underMouse():
            self._dragged[self._cells.table.names[position]] = max(width, _USUAL // 4)

    def _release(self, position: int) -> None:
        self._dragged.pop(self._cells.table.names[position], None)
        self.apply()
