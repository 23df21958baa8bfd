"""The grid's headers. Custom-painted, as QHeaderView queries every row of a selected column."""

from collections.abc import Sequence

from PySide6.QtCore import QPoint, QPointF, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QMouseEvent, QPainter
from PySide6.QtWidgets import QHeaderView, QWidget

from core.data.table import Kind, RowUse
from core.model.design.rows import RowState
from core.present.table_use import Role
from gui.views.table.model import TableModel
from gui.widgets.look import Look, blend

_KIND_TAGS = {Kind.NUMBER: "123", Kind.TEXT: "abc", Kind.DATE: "date"}
_ALIGN = Qt.AlignmentFlag
_SINGLE_LINE = Qt.TextFlag.TextSingleLine


class _Header(QHeaderView):
    # A section was pressed, or dragged over; the flag says whether that extends the selection.
    section_selected = Signal(int, bool)

    def __init__(
        self, orientation: Qt.Orientation, parent: QWidget, model: TableModel, look: Look
    ) -> None:
        super().__init__(orientation, parent)
        self._look, self._model = look, model
        self._is_selecting = False
        self.setMinimumSectionSize(1)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        section = self.logicalIndexAt(event.position().toPoint())
        self._is_selecting = (
            event.button() is Qt.MouseButton.LeftButton and section >= 0 and not self._is_on_edge()
        )
        if self._is_selecting:
            self.section_selected.emit(
                section, bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
            )
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._is_selecting &= bool(event.buttons() & Qt.MouseButton.LeftButton)
        if not self._is_selecting:
            super().mouseMoveEvent(event)
        elif (section := self.logicalIndexAt(event.position().toPoint())) >= 0:
            self.section_selected.emit(section, True)

    def _is_on_edge(self) -> bool:
        return self.cursor().shape() is Qt.CursorShape.SplitHCursor


class RowHeader(_Header):
    """Table row numbers, with a marker on validation rows and rows of the current batch.

    A row that the reader excluded has a plus sign, which includes it again.
    """

    include_requested = Signal(int)

    def __init__(self, parent: QWidget, model: TableModel, look: Look) -> None:
        super().__init__(Qt.Orientation.Vertical, parent, model, look)
        self.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)

    def sizeHint(self) -> QSize:
        digits = "0" * max(2, len(str(self._model.table.row_count)))
        width = QFontMetrics(self._look.font(11, bold=True)).horizontalAdvance(digits)
        return QSize(width + self._look.px(20 if len(self._model.table.not_data) else 13), 0)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        row = self._model.row_at(self.logicalIndexAt(point))
        is_on_sign = point.x() >= self.width() - self._look.px(14)
        if (
            is_on_sign
            and event.button() is Qt.MouseButton.LeftButton
            and self._is_excluded_by_reader(row)
        ):
            self.include_requested.emit(row)
        else:
            super().mousePressEvent(event)

    def _is_excluded_by_reader(self, row: int | None) -> bool:
        table = self._model.table
        if row is None or row < 0 or not self._model.editable:
            return False
        return bool(table.reason_of(row)) and table.use_of(row) is RowUse.EXCLUDED

    def paintSection(self, painter: QPainter, rect: QRect, view_row: int) -> None:
        look, theme, row = self._look, self._look.theme, self._model.row_at(view_row)
        state = RowState.TRAINING if row is None else self._model.state(row)
        is_selected = row is not None and self._model.is_row_selected(row)
        painter.fillRect(rect, QColor(theme.selection if is_selected else theme.card))
        painter.fillRect(rect.left(), rect.bottom(), rect.width(), 1, QColor(theme.grid))
        font = look.font(11, bold=is_selected)
        font.setStrikeOut(state is RowState.EXCLUDED)
        painter.setFont(font)
        painter.setPen(QColor(theme.text if is_selected else theme.muted))
        text = "+" if row is None else str(row + 1)
        painter.drawText(rect.adjusted(look.px(2), 0, 0, 0), _ALIGN.AlignVCenter, text)
        centre, size = QPointF(rect.right() - look.px(4), rect.center().y() + 0.5), 3.5 * look.zoom
        if self._is_excluded_by_reader(row):
            painter.setFont(look.font(13, bold=True))
            painter.setPen(QColor(theme.accent))
            sign = rect.adjusted(rect.width() - look.px(14), 0, 0, 0)
            painter.drawText(sign, _ALIGN.AlignCenter, "+")
        elif state is RowState.VALIDATION:
            _draw_marker(
                painter, centre, size, theme.validation, [(-1, 0), (0, -1), (1, 0), (0, 1)]
            )
        elif row is not None and row in self._model.batch:
            _draw_marker(painter, centre, size, theme.fit, [(-0.7, -1.1), (1, 0), (-0.7, 1.1)])


class ColumnHeader(_Header):
    """Shows each column's name, and below it a chip with its role that opens the column's menu."""

    menu_requested = Signal(int, QPoint)
    rename_requested = Signal(int)

    def __init__(self, parent: QWidget, model: TableModel, look: Look, *, roles: bool) -> None:
        super().__init__(Qt.Orientation.Horizontal, parent, model, look)
        self._shows_roles = roles

    def sizeHint(self) -> QSize:
        return QSize(0, self._look.px(42))

    def name_width(self, position: int) -> int:
        look, column = self._look, self._model.table.columns[position]
        name = QFontMetrics(look.font(12, bold=True)).horizontalAdvance(column.name)
        if self._model.order.column == column.name:
            name += look.px(12)
        tag = look.px(26) if self._shows_roles and column.kind is not Kind.NUMBER else 0
        return min(name + tag, look.px(130)) + look.px(9)

    def chip(self, position: int) -> QRect:
        look, width = self._look, self.sectionSize(position)
        size = min(self.chip_width(position), width - 2)
        left = self.sectionViewportPosition(position) + self._indent(position, width - size)
        return QRect(left, look.px(20), size, look.px(18))

    def paintSection(self, painter: QPainter, rect: QRect, position: int) -> None:
        theme = self._look.theme
        painter.fillRect(rect, QColor(theme.card))
        painter.fillRect(rect.left(), rect.bottom(), rect.width(), 1, QColor(theme.border))
        self._paint_name(painter, QRect(rect.x(), 0, rect.width(), self._look.px(19)), position)
        self._paint_chip(painter, position)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        position = self._chip_at(event)
        if position is None or event.button() is not Qt.MouseButton.LeftButton:
            super().mousePressEvent(event)
        else:
            self.open_menu(position)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        if self._chip_at(event) is None:
            self.viewport().unsetCursor()
        else:
            self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        position = self.logicalIndexAt(event.position().toPoint())
        if self._is_on_edge():
            super().mouseDoubleClickEvent(event)
        elif position >= 0 and self._chip_at(event) is None:
            self.rename_requested.emit(position)

    def open_menu(self, position: int) -> None:
        self.menu_requested.emit(position, self.mapToGlobal(self.chip(position).bottomLeft()))

    def _indent(self, position: int, slack: int) -> int:
        """Left-align the headers of text columns, which are often wide and only partly visible."""
        is_text = self._model.table.columns[position].kind is Kind.TEXT
        return min(slack // 2, self._look.px(3)) if is_text else slack // 2

    def _chip_at(self, event: QMouseEvent) -> int | None:
        point = event.position().toPoint()
        position = self.logicalIndexAt(point)
        is_hit = position >= 0 and not self._is_on_edge() and self.chip(position).contains(point)
        return position if is_hit else None

    def _caption(self, position: int) -> tuple[Role, str]:
        if self._shows_roles:
            return self._model.role(position)
        return Role.UNUSED, self._model.table.columns[position].kind.value

    def chip_width(self, position: int) -> int:
        text = QFontMetrics(self._look.font(11)).horizontalAdvance(self._caption(position)[1])
        return text + self._look.px(17)

    def _paint_name(self, painter: QPainter, area: QRect, position: int) -> None:
        look, order, column = self._look, self._model.order, self._model.table.columns[position]
        area = area.adjusted(1, 0, -1, 0)
        if order.column == column.name:
            tip = 1 if order.descending else -1
            centre = QPointF(area.right() - look.px(5), area.center().y() + 1)
            corners = [(-1, -tip * 0.7), (1, -tip * 0.7), (0, tip * 0.9)]
            _draw_marker(painter, centre, 4 * look.zoom, look.theme.accent, corners)
            area.setRight(area.right() - look.px(12))
        small, tag = look.font(10), _KIND_TAGS[column.kind]
        for size in (12, 11):
            font = look.font(size, bold=True)
            metrics = QFontMetrics(font)
            if metrics.horizontalAdvance(column.name) <= area.width():
                break
        tag_width = QFontMetrics(small).horizontalAdvance(tag) + look.px(4)
        has_room = metrics.horizontalAdvance(column.name) + tag_width <= area.width() - look.px(8)
        if not self._shows_roles or (column.kind is Kind.NUMBER and not has_room):
            tag, tag_width = "", 0
        name = column.name
        if metrics.horizontalAdvance(name) > area.width() - tag_width:
            name = metrics.elidedText(name, Qt.TextElideMode.ElideRight, area.width() - tag_width)
        slack = area.width() - tag_width - metrics.horizontalAdvance(name)
        left, baseline = area.left() + self._indent(position, slack), area.bottom() - look.px(4)
        is_unused = self._shows_roles and self._caption(position)[0] is Role.UNUSED
        painter.setFont(font)
        painter.setPen(QColor(look.theme.muted if is_unused else look.theme.text))
        painter.drawText(left, baseline, name)
        painter.setFont(small)
        painter.setPen(QColor(look.theme.muted))
        painter.drawText(left + metrics.horizontalAdvance(name) + look.px(4), baseline, tag)

    def _paint_chip(self, painter: QPainter, position: int) -> None:
        look, theme, chip = self._look, self._look.theme, self.chip(position)
        role, caption = self._caption(position)
        fill, edge, colour = {
            Role.TARGET: (theme.accent, theme.accent, theme.on_accent),
            Role.INPUT: (theme.selection, blend(theme.card, theme.accent, 0.5).name(), theme.text),
            Role.WEIGHTS: (theme.hover, theme.muted, theme.text),
            Role.UNUSED: (theme.card, theme.border, theme.muted),
        }[role]
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QColor(edge))
        painter.setBrush(QColor(fill))
        painter.drawRoundedRect(QRectF(chip).adjusted(0.5, 0.5, -0.5, -0.5), look.px(5), look.px(5))
        painter.setFont(look.font(11))
        painter.setPen(QColor(colour))
        text_area = chip.adjusted(look.px(4), 0, 0, 0)
        painter.drawText(text_area, _ALIGN.AlignVCenter | _SINGLE_LINE, caption)
        painter.restore()
        centre = QPointF(chip.right() - look.px(6), chip.center().y() + 1.5)
        _draw_marker(painter, centre, 3 * look.zoom, colour, [(-1, -0.6), (1, -0.6), (0, 0.7)])


def _draw_marker(
    painter: QPainter,
    centre: QPointF,
    size: float,
    colour: str,
    corners: Sequence[tuple[float, float]],
) -> None:
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colour))
    painter.drawPolygon([centre + QPointF(x, y) * size for x, y in corners])
    painter.restore()
