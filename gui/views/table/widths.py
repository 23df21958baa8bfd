"""Column widths: fitted to the contents or set by the user, and stretched to fill the viewport."""

from itertools import groupby

from PySide6.QtCore import QObject
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QTableView

from gui.views.table.delegate import cell_font
from gui.views.table.headers import ColumnHeader
from gui.views.table.model import TableModel
from gui.widgets.look import Look

# Further columns are not measured, and get the default width.
_MAX_MEASURED = 250
_DEFAULT_WIDTH, _MAX_WIDTH, _MAX_NAME_WIDTH = 90, 140, 110
# The width that a run of folded columns shares.
_FOLD_WIDTH = 8


class ColumnWidths(QObject):
    def __init__(
        self, view: QTableView, header: ColumnHeader, model: TableModel, look: Look
    ) -> None:
        super().__init__(view)
        self._view, self._header, self._cells, self._look = view, header, model, look
        # By column name. Widths only grow, so that an edit does not shift the columns.
        self._preferred: dict[str, int] = {}
        # The minimum width that shows the cells, the role, and the name in two lines.
        self._minimum: dict[str, int] = {}
        self._user_set: dict[str, int] = {}
        self._measured: dict[str, object] = {}
        self._may_fold = False
        # The unused columns that the user has opened again.
        self._unfolded: set[str] = set()
        self._is_applying = False
        self._header.sectionResized.connect(self._on_section_resized)
        self._header.sectionHandleDoubleClicked.connect(self._reset_width)

    def reset(self) -> None:
        self._preferred, self._minimum, self._user_set, self._measured = {}, {}, {}, {}
        self._unfolded = set()

    def allow_folding(self, wanted: bool) -> bool:
        """Let unused columns fold, if they push the model's out of view. Tells if that is new."""
        if wanted == self._may_fold:
            return False
        self._may_fold, self._unfolded = wanted, set()
        self.apply()
        return True

    def unfold(self, position: int) -> None:
        """Open the run of folded columns that this position is in."""
        folded, names = self._cells.folded, self._cells.table.names
        if position not in folded:
            return
        for step in (-1, 1):
            at = position
            while at in folded:
                self._unfolded.add(names[at])
                at += step
        self.apply()

    def measure(self) -> None:
        cells, look = self._cells, self._look
        metrics, measured = QFontMetrics(cell_font(look)), {}
        for position, name in enumerate(cells.table.names[:_MAX_MEASURED]):
            display = cells.display(position)
            measured[name] = key = display, cells.role(position), cells.order.column == name
            if self._measured.get(name) != key:
                text = max(map(metrics.horizontalAdvance, display.long_texts()), default=0)
                wrapped, whole = self._header.name_widths(position)
                self._minimum[name] = minimum = max(
                    self._minimum.get(name, 0),
                    self._header.caption_width(position) + look.px(2),
                    min(text + look.px(14), look.px(_MAX_WIDTH)),
                    min(wrapped, look.px(_MAX_NAME_WIDTH)),
                )
                self._preferred[name] = max(self._preferred.get(name, 0), minimum, whole)
        self._measured = dict(measured)
        self.apply()

    def apply(self) -> None:
        view, names = self._view, self._cells.table.names
        if self._is_applying:
            return
        self._is_applying = True
        widths = self._fitted(names[:_MAX_MEASURED])
        for position, width in enumerate(widths):
            self._header.resizeSection(position, width)
        # Height follows the names alone: a scroll bar that came and went would change the widths.
        lines = 1 + any(low < self._preferred[name] for name, low in self._minimum.items())
        if lines != self._header.line_count:
            self._header.line_count = lines
            self._header.geometriesChanged.emit()
        # Qt keeps the scroll offset in pixels, which would now clip the first column.
        self._header.setOffsetToSectionPosition(view.horizontalScrollBar().value())
        view.viewport().update()
        self._is_applying = False

    def _fitted(self, names: tuple[str, ...]) -> list[int]:
        """Compute the widths, wrapping names unless all columns fit without that.

        The last screenful is stretched to fill the viewport, so that no column is clipped there.
        """
        available, default = self._view.viewport().width(), self._look.px(_DEFAULT_WIDTH)
        widths, minimum = (
            [self._user_set.get(name) or known.get(name, default) for name in names]
            for known in (self._preferred, self._minimum)
        )
        folded = self._folded(names, minimum, available)
        self._cells.folded = frozenset(folded)
        for at, width in folded.items():
            widths[at] = minimum[at] = width
        if sum(minimum) <= available < sum(widths):
            spare, shortfall = available - sum(minimum), sum(widths) - sum(minimum)
            pairs = zip(minimum, widths, strict=True)
            return [low + (high - low) * spare // shortfall for low, high in pairs]
        if sum(widths) > available:
            widths = minimum
        first = len(widths)
        while first and widths[first - 1] <= available:
            first -= 1
            available -= widths[first]
        free = [
            at
            for at in range(first, len(names))
            if names[at] not in self._user_set and at not in folded
        ]
        for done, at in enumerate(free):
            share = available // (len(free) - done)
            widths[at] += share
            available -= share
        return widths

    def _folded(self, names: tuple[str, ...], widths: list[int], available: int) -> dict[int, int]:
        """By position, the widths of the unused columns that stand between the model's."""
        columns = set(self._cells.spec.columns)
        used = [at for at, name in enumerate(names) if name in columns]
        if not (self._may_fold and used) or sum(widths[used[0] : used[-1] + 1]) <= available:
            return {}
        kept, folded = columns | self._unfolded | set(self._user_set), dict[int, int]()
        for is_kept, places in groupby(range(used[0], used[-1]), lambda at: names[at] in kept):
            if not is_kept:
                run = list(places)
                folded |= dict.fromkeys(run, max(self._look.px(_FOLD_WIDTH) // len(run), 1))
        return folded

    def _on_section_resized(self, position: int, _: int, width: int) -> None:
        if not self._is_applying and self._header.underMouse():
            self._user_set[self._cells.table.names[position]] = max(width, _DEFAULT_WIDTH // 4)
            self._cells.folded -= {position}

    def _reset_width(self, position: int) -> None:
        self._user_set.pop(self._cells.table.names[position], None)
        self.apply()
