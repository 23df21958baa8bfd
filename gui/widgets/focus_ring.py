"""A ring around whatever has the focus, from a press of Tab until the next click."""

from PySide6.QtCore import QEvent, QMargins, QObject, QPoint, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen, QRegion
from PySide6.QtWidgets import QApplication, QWidget

_WIDTH, _RADIUS = 2, 6


class FocusRing(QWidget):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._is_on = False
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        app.focusChanged.connect(self._follow)

    def start(self) -> None:
        self._is_on = True
        # The native window gets every click, whichever widget it is for.
        if handle := self.window().windowHandle():
            handle.installEventFilter(self)
        self._follow()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() is QEvent.Type.MouseButtonPress:
            self._is_on = False
            self.hide()
        elif self._is_on and event.type() in (QEvent.Type.Move, QEvent.Type.Resize):
            self._place()
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        inset = _WIDTH / 2
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(self.palette().windowText(), _WIDTH))
            area = QRectF(self.rect()).adjusted(inset, inset, -inset, -inset)
            painter.drawRoundedRect(area, _RADIUS, _RADIUS)

    def _follow(self) -> None:
        widget = self.window().focusWidget() if self._is_on else None
        while widget and not widget.isWindow():
            widget.installEventFilter(self)
            widget = widget.parentWidget()
        self._place()

    def _place(self) -> None:
        window = self.window()
        widget = window.focusWidget()
        if not (self._is_on and widget and widget is not window and widget.isVisible()):
            self.hide()
            return
        area, parent = widget.rect().translated(widget.mapTo(window, QPoint())), widget
        # A scroll area may show only a part of it.
        while not parent.isWindow() and (outer := parent.parentWidget()):
            area &= outer.rect().translated(outer.mapTo(window, QPoint()))
            parent = outer
        self.setGeometry(area.marginsAdded(QMargins(1, 1, 1, 1)))
        # Without the mask, it would be painted again with every frame of a plot.
        inside = self.rect().adjusted(_RADIUS, _RADIUS, -_RADIUS, -_RADIUS)
        self.setMask(QRegion(self.rect()).subtracted(QRegion(inside)))
        self.raise_()
        self.setVisible(not area.isEmpty())
