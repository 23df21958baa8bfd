"""A square grid with a cell for each pair of columns, and the painting that Explore shares."""

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
)
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from core.arrays import Indices
from core.present.plots.overview import Overview
from core.present.tables.description import correlation_text
from gui.plotting.paint_cache import PaintCache
from gui.widgets.basics import left_to_right, tooltip
from gui.widgets.look import Look

# A row and a column of the grid.
Cell = tuple[int, int]
ENTER_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space)
# A name is set smaller before it is shortened.
_NAME_SIZES = (11.5, 11, 10)
_MOVES = {
    Qt.Key.Key_Up.value: (-1, 0),
    Qt.Key.Key_Down.value: (1, 0),
    Qt.Key.Key_Left.value: (0, -1),
    Qt.Key.Key_Right.value: (0, 1),
}


def claims_enter(event: QEvent) -> bool:
    """Keep Enter, Space and the arrows from the window's shortcuts."""
    if not (event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent)):
        return False
    is_plain = not event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
    event.setAccepted(is_plain and event.key() in (*ENTER_KEYS, *_MOVES))
    return event.isAccepted()


def sign_colour(look: Look, r: float) -> QColor:
    return QColor(look.theme.fit if r < 0 else look.theme.data)


def draw_bars(
    painter: QPainter, area: QRectF, counts: Indices, top: int, colour: QColor, gap: float = 0.0
) -> None:
    """`top` is the count that fills the height. `gap` is a share of a bar's width."""
    width = area.width() / max(1, len(counts))
    for place, amount in enumerate(counts.tolist()):
        if amount:
            height = max(1.0, area.height() * amount / top)
            left = area.left() + place * width
            painter.fillRect(
                QRectF(left, area.bottom() - height, width * (1 - gap), height), colour
            )


class PairGrid(QWidget):
    """Subclasses give the `names`, the `area` of the cells, and paint them in `draw`."""

    # The names of the row and of the column.
    chosen = Signal(str, str)

    def __init__(self, look: Look, name: str) -> None:
        super().__init__()
        self.look = look
        self.overview: Overview | None = None
        # The pair that the model fits, if it fits just one.
        self.fitted: tuple[str, str] | None = None
        self.current: Cell = (0, 1)
        self._hovered: Cell | None = None
        self._pressed: Cell | None = None
        self._shows_focus = False
        self._cache = PaintCache()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setMouseTracking(True)

    @property
    def names(self) -> tuple[str, ...]:
        raise NotImplementedError

    @property
    def area(self) -> QRectF:
        raise NotImplementedError

    @property
    def gap(self) -> float:
        return 0

    def draw(self, painter: QPainter, overview: Overview) -> None:
        """All that depends only on the overview and the look."""
        raise NotImplementedError

    def draw_over(self, painter: QPainter, overview: Overview) -> None:
        """What changes more often."""

    def show_overview(self, overview: Overview, fitted: tuple[str, str] | None) -> None:
        self.overview, self.fitted, self._hovered = overview, fitted, None
        self._move(0, 0)

    def cell_rect(self, cell: Cell) -> QRectF:
        area, size, gap = self.area, len(self.names), self.gap
        width, height = (area.width() + gap) / size, (area.height() + gap) / size
        return QRectF(
            area.left() + cell[1] * width, area.top() + cell[0] * height, width - gap, height - gap
        )

    def cell_at(self, position: QPointF) -> Cell | None:
        area, size = self.area, len(self.names)
        if not (size and area.isValid() and area.contains(position)):
            return None
        offset = position - area.topLeft()
        row, column = offset.y() / area.height(), offset.x() / area.width()
        return min(int(row * size), size - 1), min(int(column * size), size - 1)

    def draw_name(
        self,
        painter: QPainter,
        rect: QRectF,
        name: str,
        align: Qt.AlignmentFlag,
        *,
        up: bool = False,
    ) -> None:
        """With `up`, the text reads upwards."""
        is_target = self.overview is not None and name == self.overview.target
        painter.save()
        painter.setPen(QColor(self.look.theme.accent if is_target else self.look.theme.muted))
        if up:
            painter.translate(rect.bottomLeft())
            painter.rotate(-90)
            rect = QRectF(0, 0, rect.height(), rect.width())
        text = left_to_right(" ".join(name.split()))
        for size in _NAME_SIZES:
            painter.setFont(self.look.font(size, bold=is_target))
            if painter.fontMetrics().horizontalAdvance(text) < rect.width():
                break
        text = painter.fontMetrics().elidedText(
            text, Qt.TextElideMode.ElideMiddle, int(rect.width())
        )
        flags = align | Qt.AlignmentFlag.AlignVCenter
        painter.drawText(rect, flags.value | Qt.TextFlag.TextDontClip.value, text)
        painter.restore()

    def paintEvent(self, event: QPaintEvent) -> None:
        look, names = self.look, self.names
        if (overview := self.overview) is None or not names or not self.area.isValid():
            return
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            key = (overview, look.theme.name, look.zoom)
            self._cache.draw(painter, QRectF(self.rect()), key, lambda p: self.draw(p, overview))
            self.draw_over(painter, overview)
            fitted = None
            if self.fitted and set(self.fitted) <= set(names):
                fitted = names.index(self.fitted[0]), names.index(self.fitted[1])
            painter.setBrush(Qt.BrushStyle.NoBrush)
            for cell, pen in (
                (self._hovered, look.pen(look.theme.accent, 1.5)),
                (fitted, look.pen(look.theme.accent, 2.5)),
                (self._shows_focus and self.current, look.pen(look.theme.text, 2.5)),
            ):
                if cell:
                    painter.setPen(pen)
                    painter.drawRect(self.cell_rect(cell))

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            cell = self.cell_at(QPointF(event.pos()))
            QToolTip.showText(event.globalPos(), tooltip(self._tip(cell) if cell else ""), self)
            return True
        return claims_enter(event) or super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() is Qt.MouseButton.LeftButton:
            self._pressed, self._shows_focus = self.cell_at(event.position()), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._hover(self.cell_at(event.position()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        cell, self._pressed = self._pressed, None
        if cell and cell == self.cell_at(event.position()):
            self._choose(cell)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """The first click has moved the cells, so the second would choose another."""

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _MOVES:
            self._shows_focus = True
            self._move(*_MOVES[event.key()])
        elif event.key() in ENTER_KEYS and self.names:
            self._choose(self.current)
        else:
            event.ignore()

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._shows_focus = event.reason() is not Qt.FocusReason.MouseFocusReason
        self.update()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._shows_focus = False
        self.update()

    def forget_press(self) -> None:
        self._pressed = None

    def _hover(self, cell: Cell | None) -> None:
        if cell != self._hovered:
            self._hovered = cell
            self.setCursor(
                Qt.CursorShape.PointingHandCursor if cell else Qt.CursorShape.ArrowCursor
            )
            self.update()

    def _move(self, down: int, right: int) -> None:
        if (last := len(self.names) - 1) >= 0:
            row, column = self.current
            self.current = min(max(row + down, 0), last), min(max(column + right, 0), last)
            self.setAccessibleDescription(f"{self._tip(self.current)}. Arrows move, Enter chooses.")
        self.update()

    def _choose(self, cell: Cell) -> None:
        self.chosen.emit(self.names[cell[0]], self.names[cell[1]])

    def _tip(self, cell: Cell) -> str:
        up, across = self.names[cell[0]], self.names[cell[1]]
        if up == across or self.overview is None:
            return up
        return (
            f"{up} against {across}: r = {correlation_text(self.overview.correlation(up, across))}"
        )
