"""The list of columns, with each one's distribution and its correlation with the target."""

import math
from dataclasses import astuple
from enum import IntEnum
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QEvent,
    QModelIndex,
    QPersistentModelIndex,
    QRectF,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QFontMetrics, QKeyEvent, QMouseEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from core.arrays import Indices
from core.data.table import Kind
from core.model.design.purposes import Purpose
from core.model.statistics.description import ColumnSummary
from core.present.plots.overview import Overview, Selected
from core.present.tables.description import STATISTIC_NAMES, contents, correlation_text
from core.wording import count, number
from gui.views.explore.grid import ENTER_KEYS, claims_enter, draw_bars, sign_colour
from gui.widgets.basics import left_to_right, tooltip
from gui.widgets.look import Look, blend, translucent

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_WIDEST_NAME, _MOST_WIDENING, _SCROLL_BAR = 165, 90, 10
_ROOM_FOR_DATE = 90
_MOST_NAMED_LEVELS, _LONGEST_LEVELS = 6, 40
_LEAST_HEIGHT, _MOST_HEIGHT = 34, 80


class Field(IntEnum):
    NAME = 0
    DISTRIBUTION = 1
    MEAN = 2
    SD = 3
    MIN = 4
    MEDIAN = 5
    MAX = 6
    MISSING = 7
    CORRELATION = 8


# The heading, its tooltip and the width.
_FIELDS = {
    Field.NAME: ("Column", "Click a column to predict it.", 0),
    Field.DISTRIBUTION: (
        "Distribution",
        "How the values are spread, from smallest to largest.",
        96,
    ),
    Field.MEAN: ("Mean", "The average.", 68),
    Field.SD: ("SD", "The standard deviation: a typical distance from the mean.", 62),
    Field.MIN: ("Min", "The smallest value.", 68),
    Field.MEDIAN: ("Median", "Half of the values are below this.", 68),
    Field.MAX: ("Max", "The largest value.", 68),
    Field.MISSING: ("Missing", "How many rows have no value.", 62),
    Field.CORRELATION: (
        "r with target",
        "Pearson’s correlation with the target: near 1 or −1, the points lie close to a line. A "
        "category has a grey bar and no sign: its r is the correlation of the target with the "
        "group means.",
        100,
    ),
}
_STATISTICS = (Field.MEAN, Field.SD, Field.MIN, Field.MEDIAN, Field.MAX)
# In the order in which they make way.
_OPTIONAL = (Field.MIN, Field.MAX, Field.MEDIAN, Field.SD, Field.MEAN)


class _Model(QAbstractTableModel):
    overview: Overview | None = None

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.overview.ranked) if self.overview and not parent.isValid() else 0

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(Field)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation is not Qt.Orientation.Horizontal:
            return None
        text, tip, _ = _FIELDS[Field(section)]
        return {0: text, Qt.ItemDataRole.ToolTipRole: tooltip(tip)}.get(role)

    def data(self, index: Index, role: int = 0) -> Any:
        if not (self.overview and index.isValid()):
            return None
        summary, field = self.overview.ranked[index.row()], Field(index.column())
        if role == Qt.ItemDataRole.DisplayRole:
            return _text(self.overview, summary, field)
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(_in_full(self.overview, summary))
        if role == Qt.ItemDataRole.AccessibleDescriptionRole:
            return _in_full(self.overview, summary)
        return None


def _text(overview: Overview, summary: ColumnSummary, field: Field) -> str:
    if field is Field.NAME:
        return summary.name
    if field is Field.MISSING:
        return f"{summary.missing:,}"
    if field is Field.CORRELATION:
        if summary.name == overview.target:
            return "target"
        r = overview.with_target.get(summary.name)
        return "" if r is None else correlation_text(r)
    if summary.kind is not Kind.NUMBER:
        return _contents(overview, summary) if field is Field.MEAN else ""
    if field not in _STATISTICS:
        return ""
    return _short(getattr(summary.statistics, field.name.lower()), 3 if field is Field.SD else 4)


def _contents(overview: Overview, summary: ColumnSummary) -> str:
    """A few levels are named, in the order of their bars."""
    if 0 < summary.levels <= _MOST_NAMED_LEVELS:
        names = ", ".join(overview.columns.bar_names(summary.name))
        if len(names) <= _LONGEST_LEVELS:
            return names
    return contents(summary)


def _short(value: float, digits: int) -> str:
    """Millions and billions are written as on the axes, to fit a narrow column."""
    for unit, suffix in ((1e6, "M"), (1e9, "B")):
        if 1 <= abs(value) / unit < 999.5:
            return number(value / unit, 3) + suffix
    return number(value, digits if 1e-2 <= abs(value) < 1e6 else 3)


def _in_full(overview: Overview, summary: ColumnSummary) -> str:
    purpose = overview.columns.purposes.get(summary.name, Purpose.MEASUREMENT)
    lines = [
        summary.name + ("" if purpose is Purpose.MEASUREMENT else f" ({purpose})"),
        f"{count(summary.count, 'value')}, {summary.missing:,} missing",
    ]
    if summary.statistics and summary.kind is Kind.NUMBER:
        pairs = zip(STATISTIC_NAMES, astuple(summary.statistics), strict=True)
        lines += [f"{name}: {number(value, 6)}" for name, value in pairs]
    else:
        lines += [contents(summary), *overview.columns.commonest(summary.name)]
    return "\n".join(lines)


class _Delegate(QStyledItemDelegate):
    def __init__(self, view: "ColumnList") -> None:
        super().__init__(view)
        self._view = view

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        view, field = self._view, Field(index.column())
        if (overview := view.overview) is None:
            return
        look, summary = view.look, overview.ranked[index.row()]
        theme, is_target = look.theme, summary.name == overview.target
        cell = QRectF(view.visualRect(index))
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setClipRect(cell)
        self._draw_row(painter, index.row(), cell, is_target=is_target)
        area = cell.adjusted(look.px(6 + 4 * (field is Field.NAME)), 0, -look.px(2), 0)
        painter.setFont(look.font(13, bold=is_target and field in (Field.NAME, Field.CORRELATION)))
        colour = theme.text
        if field is Field.DISTRIBUTION:
            self._draw_distribution(painter, area, summary, overview.columns.counts[summary.name])
        elif field is Field.CORRELATION and is_target:
            colour = theme.accent
        elif field is Field.CORRELATION:
            r = overview.with_target.get(summary.name, math.nan)
            if not math.isnan(r):
                bar = QRectF(area.left(), area.center().y(), max(1, abs(r) * look.px(42)), 0)
                fill = QColor(theme.residual) if summary.kind is Kind.TEXT else sign_colour(look, r)
                painter.fillRect(bar.adjusted(0, -look.px(6), 0, look.px(6)), fill)
            area.setLeft(area.left() + look.px(47))
        elif field is Field.MEAN and summary.kind is not Kind.NUMBER:
            colour = theme.muted
        painter.setPen(QColor(colour))
        text = left_to_right(" ".join(index.data().split()))
        is_wide = field is Field.MEAN and area.width() > look.px(_ROOM_FOR_DATE)
        if is_wide and painter.fontMetrics().horizontalAdvance(text) > area.width():
            painter.setFont(look.font(11.5))
            painter.drawText(
                area,
                _LEFT.value | Qt.TextFlag.TextWordWrap.value,
                text.replace("-", "\N{NON-BREAKING HYPHEN}"),
            )
            text = ""
        mode = Qt.TextElideMode.ElideMiddle if field is Field.NAME else Qt.TextElideMode.ElideRight
        painter.drawText(
            area, _LEFT, painter.fontMetrics().elidedText(text, mode, int(area.width()))
        )
        painter.restore()

    def _draw_row(self, painter: QPainter, row: int, cell: QRectF, *, is_target: bool) -> None:
        view = self._view
        look, theme = view.look, view.look.theme
        has_focus = view.hasFocus() and view.shows_focus and row == view.currentIndex().row()
        if not (is_target or has_focus or row == view.hovered):
            return
        edge = blend(theme.selection, theme.accent, 0.3).name() if is_target else theme.hover
        painter.setPen(look.pen(theme.accent, 2) if has_focus else look.pen(edge))
        painter.setBrush(QColor(theme.selection if is_target else theme.hover))
        whole = QRectF(1, cell.top() + 1.5, view.viewport().width() - 2, cell.height() - 3)
        painter.drawRoundedRect(whole, look.px(7), look.px(7))

    def _draw_distribution(
        self, painter: QPainter, area: QRectF, summary: ColumnSummary, counts: Indices
    ) -> None:
        look, selected = self._view.look, self._view.selected
        margin = 0.19 * area.height()
        area = area.adjusted(0, margin, -look.px(10), -margin)
        colour = look.theme.residual if summary.kind is Kind.TEXT else look.theme.data
        top = counts.max(initial=0)
        draw_bars(
            painter, area, counts, top, translucent(colour, 0.3 if selected else 0.8), gap=0.14
        )
        if selected:
            draw_bars(painter, area, selected.counts[summary.name], top, QColor(colour), gap=0.14)


class ColumnList(QTableView):
    chosen = Signal(str)

    def __init__(self, look: Look) -> None:
        super().__init__()
        self.look = look
        self.selected: Selected | None = None
        self.hovered = self._pressed = -1
        self.shows_focus = False
        self._model = _Model(self)
        self.setModel(self._model)
        self.setItemDelegate(_Delegate(self))
        self.setAccessibleName("Columns")
        self.setAccessibleDescription("Click a column, or press Enter on it, to predict it.")
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setMouseTracking(True)
        self.setSelectionMode(self.SelectionMode.NoSelection)
        self.setVerticalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.verticalHeader().hide()
        header = self.horizontalHeader()
        header.setDefaultAlignment(_LEFT)
        header.setSectionsClickable(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header.setSectionResizeMode(Field.NAME, QHeaderView.ResizeMode.Stretch)
        look.changed.connect(self._arrange)

    @property
    def overview(self) -> Overview | None:
        return self._model.overview

    def show_overview(self, overview: Overview) -> None:
        old, row = self.overview, self.currentIndex().row()
        if overview is old:
            return
        is_same = old is not None and old.target == overview.target
        scrolled = self.verticalScrollBar().value()
        self._model.beginResetModel()
        self._model.overview, self.selected = overview, None
        self._model.endResetModel()
        self.clearSpans()
        for place, summary in enumerate(overview.ranked):
            if summary.kind is not Kind.NUMBER:
                self.setSpan(place, Field.MEAN, 1, len(_STATISTICS))
        self._arrange()
        self.setCurrentIndex(self._model.index(max(row, 0) if is_same else 0, 0))
        self.verticalScrollBar().setValue(scrolled if is_same else 0)

    def show_selected(self, selected: Selected | None) -> None:
        self.selected = selected
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._arrange()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.shows_focus = True
        if event.key() in ENTER_KEYS:
            self._choose(self.currentIndex().row())
        else:
            super().keyPressEvent(event)
        self.viewport().update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.shows_focus = False
        if event.button() is Qt.MouseButton.LeftButton:
            self._pressed = self.rowAt(event.position().toPoint().y())
        super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """The first click has moved the rows, so the second would choose another column."""
        event.accept()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, self._pressed = self._pressed, -1
        super().mouseReleaseEvent(event)
        if pressed == self.rowAt(event.position().toPoint().y()):
            self._choose(pressed)

    def event(self, event: QEvent) -> bool:
        if claims_enter(event):
            return True
        if event.type() in (QEvent.Type.FocusIn, QEvent.Type.FocusOut):
            self.shows_focus = True
            self.viewport().update()
        return super().event(event)

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.MouseMove, QEvent.Type.Leave):
            row = (
                self.rowAt(event.position().toPoint().y()) if isinstance(event, QMouseEvent) else -1
            )
            if row != self.hovered:
                self.hovered = row
                self.viewport().update()
        return super().viewportEvent(event)

    def _choose(self, row: int) -> None:
        if self.overview and row >= 0:
            self.chosen.emit(self.overview.ranked[row].name)

    @property
    def wanted_width(self) -> int:
        """With whole names, and all but the optional statistics."""
        fixed = sum(width for field, (*_, width) in _FIELDS.items() if field not in _OPTIONAL[:3])
        return self._name_width + self.look.px(fixed + _SCROLL_BAR)

    def _arrange(self) -> None:
        """Statistics make way for the names where the list is narrow."""
        px, rows = self.look.px, self._model.rowCount()
        widths = {field: px(width) for field, (*_, width) in _FIELDS.items() if width}
        spare = self.width() - px(_SCROLL_BAR) - self._name_width - sum(widths.values())
        for field in _OPTIONAL:
            if spare < 0 or (field is Field.MAX and Field.MIN not in widths):
                spare += widths.pop(field)
        widths[Field.DISTRIBUTION] += min(max(spare // 2, 0), px(_MOST_WIDENING))
        for field in list(Field)[1:]:
            self.setColumnHidden(field, field not in widths)
            self.setColumnWidth(field, widths.get(field, 0))
        height = (self.height() - self.horizontalHeader().height()) // max(1, rows)
        self.verticalHeader().setDefaultSectionSize(
            min(max(height, px(_LEAST_HEIGHT)), px(_MOST_HEIGHT))
        )

    @property
    def _name_width(self) -> int:
        names = [each.name for each in self.overview.ranked] if self.overview else []
        longest = max(names, key=len, default="")[: 2 * _WIDEST_NAME]
        width = QFontMetrics(self.look.font(13, bold=True)).horizontalAdvance(longest)
        return min(max(width + self.look.px(14), self.look.px(70)), self.look.px(_WIDEST_NAME))
