"""The cells of a report table: as tall as its rows, and fitted to the width that it is given."""

from heapq import nlargest

from PySide6.QtCore import QEvent, QModelIndex, QPoint, QSize, Qt, Signal
from PySide6.QtGui import QFontMetrics, QKeyEvent, QKeySequence, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QHeaderView, QScrollArea, QSizePolicy, QTableView

from core.present.tables.base import for_reading
from gui.widgets.keys import claim_key
from gui.widgets.look import Look
from gui.widgets.report_table.model import Index, ReportModel
from gui.widgets.report_table.painting import IntervalDelegate, ReportHeader

# Only this many of a column's longest texts are measured.
_MEASURED_CELLS = 20
_MIN_LABEL_WIDTH, _FAIR_LABEL_WIDTH = 76, 170
_MIN_PLOT_WIDTH, _MAX_PLOT_WIDTH = 92, 360
_ROW_HEIGHT, _HEADER_HEIGHT = 23, 24
_NO_CORNER = "QAbstractScrollArea::corner { border: none; }"
# A font size and a number of digits. A table uses the first style that fits its width.
Style = tuple[int, int]
_STYLES = ((13, 4), (12, 4), (11, 4), (11, 3))
_COMPACT_STYLE = (12, 4)
_PAGES = {QTableView.CursorAction.MovePageUp: -1, QTableView.CursorAction.MovePageDown: 1}


class Grid(QTableView):
    """It scrolls beyond `max_lines` rows. Without a limit, it moves with the page around it."""

    copy_requested = Signal()
    # The headings of the optional columns that there is no room for.
    columns_hidden = Signal(list)

    def __init__(self, look: Look, max_lines: int | None) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setAlternatingRowColors(True)
        # Terms differ at their ends: weight^2, species[Gentoo].
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self._look, self._max_lines = look, max_lines
        self._measured: dict[Style, list[int]] = {}
        self._previous: dict[Style, list[int]] = {}
        self._longest: dict[int, list[list[str]]] = {}
        self._page: QScrollArea | None = None
        self.source = ReportModel(self)
        # A reset may resize the viewport, which must not find the old table's widths.
        self.source.modelAboutToBeReset.connect(self._forget_widths)
        self._plot = IntervalDelegate(self.source, look, self)
        self.setHorizontalHeader(ReportHeader(self.source, look, self))
        self.setModel(self.source)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        if max_lines is None:
            self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalHeader().hide()
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
            header.setMinimumSectionSize(1)
            header.setHighlightSections(False)
        self.horizontalHeader().setSectionsClickable(True)
        look.changed.connect(self.measure)

    def allow_sorting(self) -> None:
        """A click on a heading, or Enter in its column, then sorts instead of selecting."""
        header = self.horizontalHeader()
        header.sectionPressed.disconnect()
        header.sectionEntered.disconnect()
        header.sectionClicked.connect(self._sort)
        header.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setProperty("sortable", True)
        self.setAccessibleDescription("Press Enter, or click a heading, to sort by a column.")

    def _sort(self, column: int) -> None:
        # The plot shows the last column of numbers.
        self.source.cycle_order(min(column, len(self.source.table.headings) - 1))
        self._fit_columns()
        self.setCurrentIndex(self.source.index(0, column))

    def measure(self, *, only_grow: bool = False) -> None:
        """Recompute the widths. `only_grow` keeps them from jittering as the numbers change."""
        self._previous = self._previous | self._measured if only_grow else {}
        self._measured, self._longest = {}, {}
        self._fit_columns()

    def _forget_widths(self) -> None:
        self._measured, self._previous, self._longest = {}, {}, {}

    def _longest_texts(self, digits: int) -> list[list[str]]:
        if digits not in self._longest:
            self._longest[digits] = [
                nlargest(_MEASURED_CELLS, (for_reading(cell, digits) for cell in cells), key=len)
                for _, *cells in zip(*self.source.table.grid, strict=True)
            ]
        return self._longest[digits]

    def _preferred_widths(self, style: Style) -> list[int]:
        if style not in self._measured:
            table, (size, digits), px = self.source.table, style, self._look.px
            metrics, widths = QFontMetrics(self._look.font(size)), []
            arrow = px(7) if self.property("sortable") else 0
            columns = zip(table.headings, self._longest_texts(digits), strict=True)
            for position, (heading, texts) in enumerate(columns):
                widest = max(map(metrics.horizontalAdvance, texts), default=0)
                widest = max(widest, metrics.horizontalAdvance(heading.text) + arrow) + px(11)
                widths.append(min(widest, px(260 if position else 320)))
            self._measured[style] = list(map(max, widths, self._previous.get(style, widths)))
        return self._measured[style]

    def _arrangement(self, available: int) -> tuple[Style, int] | None:
        """The first style that fits, and the highest `Heading.optional` that it can show."""
        table, px = self.source.table, self._look.px
        ranks = [heading.optional for heading in (*table.headings, *filter(None, [table.plot]))]
        # Optional columns give way before digits are lost or the labels get short.
        for styles, label_width in ((_STYLES[:3], _FAIR_LABEL_WIDTH), (_STYLES, _MIN_LABEL_WIDTH)):
            for most in sorted(set(ranks), reverse=True):
                for style in styles:
                    labels, *widths = self._preferred_widths(style)
                    pairs = zip([*widths, px(_MIN_PLOT_WIDTH)], ranks[1:], strict=False)
                    needed = sum(width for width, rank in pairs if rank <= most)
                    if min(labels, px(label_width)) + needed <= available:
                        return style, most
        return None

    def _fit_columns(self) -> None:
        px, available, table = self._look.px, self.viewport().width(), self.source.table
        fitting = self._arrangement(available)
        # A table that must scroll anyway gains nothing from a small font or elided labels.
        style, most = fitting or (_COMPACT_STYLE, 0)
        self.source.digits = style[1]
        sheet = f"QTableView, QHeaderView {{ font-size: {px(style[0])}px; }} {_NO_CORNER}"
        if self.styleSheet() != sheet:
            self.setStyleSheet(sheet)
        pairs = enumerate(zip(self._preferred_widths(style), table.headings, strict=True))
        widths = {place: width for place, (width, heading) in pairs if heading.optional <= most}
        plot = {}
        if table.plot and table.plot.optional <= most:
            spare = (available - sum(widths.values())) * 3 // 4
            plot[len(table.headings)] = min(max(spare, px(_MIN_PLOT_WIDTH)), px(_MAX_PLOT_WIDTH))
        extra = min(max(available - sum((widths | plot).values()), 0) // len(widths), px(60))
        numbers = {place: width + extra for place, width in widths.items() if place} | plot
        labels = available - sum(numbers.values()) if fitting else min(widths[0], available // 2)
        widths = {0: labels} | numbers
        for place in range(self.source.columnCount()):
            self.setColumnHidden(place, place not in widths)
            self.setItemDelegateForColumn(place, self._plot if place in plot else None)  # type: ignore[arg-type]
            if place in widths:
                self.setColumnWidth(place, widths[place])
        hidden = (each.text for each in table.headings if each.optional > most)
        self.columns_hidden.emit(list(hidden))
        self.verticalHeader().setDefaultSectionSize(px(_ROW_HEIGHT))
        self.horizontalHeader().setFixedHeight(px(_HEADER_HEIGHT))
        lines = min(len(table.lines), self._max_lines or len(table.lines))
        self.setFixedHeight(px(_HEADER_HEIGHT) + lines * px(_ROW_HEIGHT) + px(11) * (not fitting))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, 0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_columns()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        parent = self.parentWidget()
        while parent and not self._page and self._max_lines is None:
            if isinstance(parent, QScrollArea):
                self._page = parent
                parent.verticalScrollBar().valueChanged.connect(self._keep_header_in_view)
            parent = parent.parentWidget()

    def updateGeometries(self) -> None:
        super().updateGeometries()
        self._keep_header_in_view()

    def _keep_header_in_view(self) -> None:
        if self._page is not None:
            header, above = self.horizontalHeader(), -self.mapTo(self._page, QPoint()).y()
            header.move(header.x(), max(min(above, self.height() - 2 * header.height()), 0))
            header.raise_()

    def scrollTo(
        self, index: Index, hint: QTableView.ScrollHint = QTableView.ScrollHint.EnsureVisible
    ) -> None:
        super().scrollTo(index, hint)
        if self._page is not None and index.isValid() and (contents := self._page.widget()):
            centre = self.viewport().mapTo(contents, self.visualRect(index).center())
            self._page.ensureVisible(0, centre.y(), 0, self._look.px(_HEADER_HEIGHT + 12))

    def moveCursor(
        self, action: QTableView.CursorAction, modifiers: Qt.KeyboardModifier
    ) -> QModelIndex:
        current = self.currentIndex()
        if self._page is None or action not in _PAGES or not current.isValid():
            return super().moveCursor(action, modifiers)
        rows = _PAGES[action] * max(self._page.height() // self._look.px(_ROW_HEIGHT) - 2, 1)
        return current.siblingAtRow(min(max(current.row() + rows, 0), self.source.rowCount() - 1))

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent):
            if event.matches(QKeySequence.StandardKey.Copy):
                return claim_key(event, self.copy_requested.emit)
            if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.property("sortable"):
                return claim_key(event, lambda: self._sort(max(self.currentIndex().column(), 0)))
        return super().event(event)
