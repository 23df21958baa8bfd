"""The grid's headers. Custom-painted, as QHeaderView queries every row of a selected column."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QMouseEvent, QPainter
from PySide6.QtWidgets import QHeaderView, QWidget

from core.data.table import RowUse
from core.model.design.rows import RowState
from core.present.table_use import Role
from gui.views.table.model import TableModel
from gui.views.table.name_lines import name_lines, narrowest_width
from gui.widgets.look import Look

_ALIGN = Qt.AlignmentFlag
_RIGHT = _ALIGN.AlignRight | _ALIGN.AlignVCenter | Qt.TextFlag.TextSingleLine
_LINE_HEIGHT, _ROLE_HEIGHT, _PADDING, _SORT_WIDTH = 14, 20, 4, 12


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
    """Table row numbers, with a marker on added rows, validation rows and the current batch.

    A row that the reader excluded has a plus sign, which includes it again.
    """

    include_requested = Signal(int)

    def __init__(self, parent: QWidget, model: TableModel, look: Look) -> None:
        super().__init__(Qt.Orientation.Vertical, parent, model, look)
        self.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)

    def sizeHint(self) -> QSize:
        digits = "0" * max(2, len(str(self._model.table.row_count)))
        width = QFontMetrics(self._look.font(11, bold=True)).horizontalAdvance(digits)
        return QSize(width + self._look.px(21 if len(self._model.table.not_data) else 14), 0)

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
        is_added = row is not None and self._model.is_added(row)
        if is_added:
            painter.fillRect(
                rect.x(), rect.y(), look.px(2), rect.height() - 1, QColor(theme.accent)
            )
        font = look.font(11, bold=is_selected or is_added)
        font.setStrikeOut(state is RowState.EXCLUDED)
        painter.setFont(font)
        painter.setPen(QColor(theme.text if is_selected else theme.muted))
        text = "+" if row is None else str(row + 1)
        painter.drawText(rect.adjusted(look.px(4), 0, 0, 0), _ALIGN.AlignVCenter, text)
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
    """Shows each column's name, and below it its role, which opens the column's menu."""

    menu_requested = Signal(int, QPoint)
    rename_requested = Signal(int)

    def __init__(self, parent: QWidget, model: TableModel, look: Look, *, roles: bool) -> None:
        super().__init__(Qt.Orientation.Horizontal, parent, model, look)
        self._shows_roles, self.has_menus = roles, True
        self._hovered: int | None = None
        # How many lines the names have room for.
        self.line_count = 1
        self.setMouseTracking(True)

    def sizeHint(self) -> QSize:
        return QSize(0, self._names_height + self._look.px(_ROLE_HEIGHT))

    def name_widths(self, position: int) -> tuple[int, int]:
        """The widths that the name needs in two lines and in one."""
        name, metrics = self._model.table.names[position], self._name_metrics
        margin = self._name_margin(position)
        return narrowest_width(name, metrics) + margin, metrics.horizontalAdvance(name) + margin

    def caption_width(self, position: int) -> int:
        text = QFontMetrics(self._look.font(11)).horizontalAdvance(self._caption(position))
        return text + self._look.px(2 * _PADDING)

    def chip(self, position: int) -> QRect:
        """The area under the name that opens the menu."""
        left, width = self.sectionViewportPosition(position), self.sectionSize(position)
        return QRect(left, self._names_height, width, self._look.px(_ROLE_HEIGHT) - 2)

    def paintSection(self, painter: QPainter, rect: QRect, position: int) -> None:
        theme = self._look.theme
        if position in self._model.folded:
            painter.fillRect(rect, QColor(theme.grid))
            return
        painter.fillRect(rect, QColor(theme.card))
        painter.fillRect(rect.left(), rect.bottom(), rect.width(), 1, QColor(theme.border))
        # As in the cells, keep the text inside the viewport.
        visible = rect.intersected(self.viewport().rect())
        self._paint_name(painter, visible, position)
        self._paint_caption(painter, self.chip(position).intersected(visible), position)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        position = self._chip_at(event)
        if position is None or event.button() is not Qt.MouseButton.LeftButton:
            super().mousePressEvent(event)
        else:
            self.open_menu(position)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        self._hover(self.logicalIndexAt(event.position().toPoint()))
        if self._chip_at(event) is None:
            self.viewport().unsetCursor()
        else:
            self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self._hover(None)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        position = self.logicalIndexAt(event.position().toPoint())
        if self._is_on_edge():
            super().mouseDoubleClickEvent(event)
        elif position >= 0 and self._chip_at(event) is None:
            self.rename_requested.emit(position)

    def open_menu(self, position: int) -> None:
        self.menu_requested.emit(position, self.mapToGlobal(self.chip(position).bottomLeft()))

    @property
    def _names_height(self) -> int:
        return self._look.px(2 + _LINE_HEIGHT * self.line_count)

    @property
    def _name_metrics(self) -> QFontMetrics:
        return QFontMetrics(self._look.font(11, bold=True))

    def _name_margin(self, position: int) -> int:
        is_sorted = self._model.order.column == self._model.table.names[position]
        return self._look.px(2 * _PADDING + _SORT_WIDTH * is_sorted)

    def _hover(self, position: int | None) -> None:
        if position != self._hovered:
            self._hovered = position
            self.viewport().update()

    def _chip_at(self, event: QMouseEvent) -> int | None:
        point = event.position().toPoint()
        position = self.logicalIndexAt(point)
        is_hit = position >= 0 and not self._is_on_edge() and self.chip(position).contains(point)
        return position if is_hit and self.has_menus else None

    def _caption(self, position: int) -> str:
        column, role = self._model.table.columns[position], self._model.role(position)
        if not self._shows_roles:
            return f"{column.kind}{' ▾' * self.has_menus}"
        if column.computation.error:
            return "ƒ error"
        if column.formula:
            return "ƒ" if role is Role.UNUSED else f"ƒ {role}"
        return "" if role is Role.UNUSED else role.value

    def _paint_name(self, painter: QPainter, rect: QRect, position: int) -> None:
        look, order, name = self._look, self._model.order, self._model.table.names[position]
        width, height = rect.width() - self._name_margin(position), look.px(_LINE_HEIGHT)
        if self.line_count > 1:
            lines = name_lines(name, self._name_metrics, width)
        elif self._name_metrics.horizontalAdvance(name) > width:
            lines = [self._name_metrics.elidedText(name, Qt.TextElideMode.ElideRight, width)]
        else:
            lines = [name]
        top = self._names_height - height * len(lines)
        painter.setFont(look.font(11, bold=True))
        painter.setPen(QColor(look.theme.text))
        for index, line in enumerate(lines):
            area = QRect(rect.x(), top + index * height, look.px(_PADDING) + width, height)
            painter.drawText(area, _RIGHT | Qt.TextFlag.TextDontClip, line)
        if order.column == name:
            tip = 1 if order.descending else -1
            centre = QPointF(rect.right() - look.px(7), self._names_height - height / 2)
            corners = [(-1, -tip * 0.7), (1, -tip * 0.7), (0, tip * 0.9)]
            _draw_marker(painter, centre, 4 * look.zoom, look.theme.accent, corners)

    def _paint_caption(self, painter: QPainter, area: QRect, position: int) -> None:
        look, theme, caption = self._look, self._look.theme, self._caption(position)
        if position == self._hovered and self.has_menus:
            painter.save()
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.selection))
            painter.drawRoundedRect(QRectF(area), look.px(4), look.px(4))
            painter.restore()
            caption = caption or "▾"
        is_target = self._shows_roles and self._model.role(position) is Role.TARGET
        painter.setFont(look.font(11, bold=is_target))
        has_error = self._model.table.columns[position].computation.error
        colour = theme.error if has_error else theme.accent if self.has_menus else theme.muted
        painter.setPen(QColor(colour))
        if painter.fontMetrics().horizontalAdvance(caption) <= area.width() - look.px(_PADDING):
            painter.drawText(area.adjusted(0, 0, -look.px(_PADDING), 0), _RIGHT, caption)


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
