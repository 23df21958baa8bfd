"""The item delegate that paints and edits cells."""

from PySide6.QtCore import QAbstractItemModel, QEvent, QObject, QPoint, Qt, Signal
from PySide6.QtGui import QColor, QFont, QKeyEvent, QPainter
from PySide6.QtWidgets import (
    QAbstractItemView,
    QLineEdit,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from core.model.design.rows import RowState
from gui.views.table.model import Index, TableModel
from gui.widgets.look import Look, blend

_ALIGN, _KEY = Qt.AlignmentFlag, Qt.Key
_NAVIGATION_KEYS = (
    *(_KEY.Key_Return, _KEY.Key_Enter, _KEY.Key_Tab, _KEY.Key_Backtab),
    *(_KEY.Key_Up, _KEY.Key_Down),
)
_MAX_TEXT_LENGTH = 1 << 24


def cell_font(look: Look, *, italic: bool = False, bold: bool = False) -> QFont:
    """The font of the cells, with tabular figures so that digits line up."""
    font = look.font(13, bold=bold)
    font.setFeature(QFont.Tag("tnum"), 1)
    font.setItalic(italic)
    return font


class CellDelegate(QStyledItemDelegate):
    # The view row, the column position and the text that was committed there.
    text_committed = Signal(int, int, str)
    # Enter, Tab, Up or Down was pressed in the cell editor: the key and its modifiers.
    navigation_requested = Signal(int, object)

    def __init__(self, view: QAbstractItemView, model: TableModel, look: Look) -> None:
        super().__init__(view)
        self._view, self._look, self._model = view, look, model
        self.update_fonts()

    def update_fonts(self) -> None:
        self._fonts = {
            (italic, bold): cell_font(self._look, italic=italic, bold=bold)
            for italic in (False, True)
            for bold in (False, True)
        }

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        look, theme, model, rect = self._look, self._look.theme, self._model, option.rect
        if index.column() in model.folded:
            painter.fillRect(rect, QColor(theme.grid))
            return
        row, column = model.row_at(index.row()), model.table.columns[index.column()]
        state = RowState.TRAINING if row is None else model.state(row)
        is_invalid = row is not None and state is not RowState.EXCLUDED and column.is_stray(row)
        if option.state & QStyle.StateFlag.State_Selected or model.is_selected_externally(row):
            painter.fillRect(rect, QColor(theme.selection))
        elif is_invalid:
            painter.fillRect(rect, QColor(theme.notice))
        elif state is RowState.VALIDATION:
            painter.fillRect(rect, blend(theme.card, theme.validation, 0.14))
        elif state is not RowState.TRAINING:
            painter.fillRect(rect, QColor(theme.hover))
        elif row is not None and row in model.batch:
            painter.fillRect(rect, blend(theme.card, theme.fit, 0.22))
        painter.fillRect(rect.left(), rect.bottom(), rect.width(), 1, QColor(theme.grid))
        if option.state & QStyle.StateFlag.State_HasFocus:
            painter.setPen(QColor(theme.accent))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(rect.adjusted(0, 0, -1, -1))
        if row is None:
            return
        is_unused = state in (RowState.SKIPPED, RowState.EXCLUDED)
        colour = blend(theme.card, theme.muted, 0.8) if is_unused else QColor(theme.text)
        if state is RowState.EXCLUDED:
            painter.fillRect(rect.left(), rect.center().y(), rect.width(), 1, colour)
        if is_invalid:
            colour = QColor(theme.warning)
            _mark_corner(painter, rect.topLeft(), look.px(7), colour)
        is_changed = model.is_changed(row, index.column())
        if is_changed:
            _mark_corner(painter, rect.topRight() + QPoint(1, 0), -look.px(7), QColor(theme.accent))
        painter.setPen(colour)
        area = rect.adjusted(look.px(2), 0, -look.px(4), 0)
        # Elide at the viewport's edge, since a clipped number looks like a different number.
        area.setRight(min(area.right(), self._view.viewport().width() - look.px(2)))
        text = model.display(index.column()).text(row)
        painter.setFont(self._fonts[state is RowState.SKIPPED, is_changed])
        if is_changed and painter.fontMetrics().horizontalAdvance(text) > area.width():
            # Columns are measured in the regular font.
            painter.setFont(self._fonts[state is RowState.SKIPPED, False])
        text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, area.width())
        is_sliver = text == "…" and rect.right() >= self._view.viewport().width()
        if not is_sliver:
            painter.drawText(area, _ALIGN.AlignVCenter | _ALIGN.AlignRight, text)

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        column = self._model.table.columns[index.column()]
        editor = QLineEdit(parent, maxLength=_MAX_TEXT_LENGTH)
        editor.setAccessibleName(f"Value of {column.name}")
        return editor

    def updateEditorGeometry(
        self, editor: QWidget, option: QStyleOptionViewItem, index: Index
    ) -> None:
        """Widen the editor if the full value does not fit in the cell."""
        available, area = self._view.viewport().width(), option.rect.adjusted(0, 0, 0, 0)
        text = index.data(Qt.ItemDataRole.EditRole) or ""
        needed = editor.fontMetrics().horizontalAdvance(text[:200]) + self._look.px(16)
        area.setWidth(min(available, max(area.width(), needed)))
        area.moveRight(min(area.right(), available - 1))
        editor.setGeometry(area)

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        assert isinstance(editor, QLineEdit)
        if editor.text().strip() != (index.data(Qt.ItemDataRole.EditRole) or ""):
            self.text_committed.emit(index.row(), index.column(), editor.text())

    def eventFilter(self, editor: QObject, event: QEvent) -> bool:
        is_press = event.type() is QEvent.Type.KeyPress
        if is_press and isinstance(event, QKeyEvent) and event.key() in _NAVIGATION_KEYS:
            self.navigation_requested.emit(event.key(), event.modifiers())
            return True
        return super().eventFilter(editor, event)


def _mark_corner(painter: QPainter, corner: QPoint, width: int, colour: QColor) -> None:
    """Fill a triangle at a top corner. `width` is negative for the right one."""
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawPolygon([corner, corner + QPoint(width, 0), corner + QPoint(0, abs(width))])
