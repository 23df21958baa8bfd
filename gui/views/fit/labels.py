"""The figure's title, and the clicks and keys that edit it and the axes."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, QPointF, QRect, Qt
from PySide6.QtGui import (
    QColor,
    QFontMetrics,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QApplication, QSizePolicy, QToolTip, QWidget

from core.project.lessons.model import Control
from gui.views.fit.flat import FlatPlot
from gui.widgets.basics import button, framed, left_to_right, row
from gui.widgets.look import Look

if TYPE_CHECKING:
    from gui.views.fit.surface import SurfacePlot

_TITLE_FLAGS = Qt.AlignmentFlag.AlignHCenter | Qt.TextFlag.TextWordWrap
TITLE_SIZE = 18


class Title(QWidget):
    """Hidden while it has no text. It wraps rather than lose any."""

    def __init__(self, look: Look, edit: Callable[[], None] | None) -> None:
        super().__init__()
        self._look, self._edit, self.text = look, edit, ""
        self.setAccessibleName("Title of the figure")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        if edit:
            self.setCursor(Qt.CursorShape.IBeamCursor)
            self.setToolTip("Click to edit the title.")
        self.hide()

    def display(self, text: str) -> None:
        if text or self.text:
            self.text = text
            self.setAccessibleDescription(text)
            self.setVisible(bool(text))
            self._fit_height()
            self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_height()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._edit and event.button() == Qt.MouseButton.LeftButton:
            self._edit()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setFont(self._look.font(TITLE_SIZE, bold=True))
            painter.setPen(QColor(self._look.theme.text))
            painter.drawText(self.rect(), _TITLE_FLAGS, left_to_right(self.text))

    def _fit_height(self) -> None:
        metrics = QFontMetrics(self._look.font(TITLE_SIZE, bold=True))
        needed = metrics.boundingRect(QRect(0, 0, self.width(), 0), _TITLE_FLAGS, self.text)
        self.setFixedHeight(min(needed.height(), 4 * metrics.lineSpacing()) + self._look.px(2))


class LabelClicks(QObject):
    """A click on an axis edits it, and so does F2. Pointing at the plot offers a title."""

    def __init__(
        self,
        plot: "FlatPlot | SurfacePlot",
        edit_axis: Callable[[int], None],
        edit_title: Callable[[], None],
        open_menu: Callable[[], None],
    ) -> None:
        super().__init__(plot)
        self._plot, self._edit_axis, self._open_menu = plot, edit_axis, open_menu
        self._pressed: QPointF | None = None
        self._is_over_axis = False
        link = button("Add a title", edit_title, role="link")
        # The Axes menu serves the keyboard.
        link.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        link.setCursor(Qt.CursorShape.PointingHandCursor)
        self.add_title = framed(row(link), margins=(0, 0))
        self.add_title.setParent(plot)
        self.add_title.hide()
        plot.session.opened.connect(self.add_title.hide)
        plot.installEventFilter(self)
        plot.viewport().installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind in (QEvent.Type.Enter, QEvent.Type.Leave) and watched is self._plot:
            self._offer_title(kind == QEvent.Type.Enter)
        elif kind == QEvent.Type.Resize:
            self._offer_title(self.add_title.isVisible())
        elif kind == QEvent.Type.KeyPress and isinstance(event, QKeyEvent):
            if event.key() == Qt.Key.Key_F2 and self._is_active:
                self._open_menu()
                return True
        elif kind == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            if self._axis_at(QPointF(event.pos())) is not None:
                QToolTip.showText(event.globalPos(), "Click to edit this axis.", self._plot)
                return True
        elif isinstance(event, QMouseEvent) and watched is not self._plot:
            return self._follow_mouse(event)
        return False

    @property
    def _is_active(self) -> bool:
        return self._plot.session.shows(Control.TOOLS)

    def _follow_mouse(self, event: QMouseEvent) -> bool:
        kind, place, viewport = event.type(), event.position(), self._plot.viewport()
        axis = self._axis_at(place)
        if kind == QEvent.Type.MouseMove and not event.buttons():
            if axis is not None:
                viewport.setCursor(Qt.CursorShape.IBeamCursor)
            elif self._is_over_axis:
                viewport.setCursor(self._plot.cursor())
            self._is_over_axis = axis is not None
            return self._is_over_axis
        if kind == QEvent.Type.MouseButtonPress:
            self._pressed = place if event.button() == Qt.MouseButton.LeftButton else None
        elif kind == QEvent.Type.MouseButtonRelease and self._pressed is not None:
            # A drag along an axis pans it.
            distance, self._pressed = (place - self._pressed).manhattanLength(), None
            if axis is not None and distance < QApplication.startDragDistance() / 2:
                self._edit_axis(axis)
        return False

    def _axis_at(self, place: QPointF) -> int | None:
        areas = self._plot.axis_areas().items() if self._is_active else ()
        return next((axis for axis, area in areas if area.contains(place)), None)

    def _offer_title(self, is_pointed_at: bool) -> None:
        content, link = self._plot.content, self.add_title
        # A nearly empty plot has a hint in that place.
        has_room = content is not None and content.scatter.size > 1 and not content.title
        is_wanted = has_room and self._plot.session.is_own_data
        link.adjustSize()
        link.move((self._plot.width() - link.width()) // 2, 0)
        link.setVisible(is_pointed_at and is_wanted and self._is_active)
