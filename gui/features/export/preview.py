"""A live preview of an export."""

from collections.abc import Callable

from PySide6.QtCore import QRectF, QSizeF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QHideEvent, QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from gui.app.worker import Steps, Worker
from gui.features.export.drawing import UNITS_PER_INCH, Drawing
from gui.widgets.look import Look

_DEBOUNCE_MILLISECONDS = 60


class Preview(QWidget):
    # `drawing` is ready, or is out of date and has been set to None.
    changed = Signal()

    def __init__(self, look: Look, worker: Worker, make: Callable[[], Steps[Drawing]]) -> None:
        super().__init__()
        self._look, self._make = look, make
        self.drawing: Drawing | None = None
        self.message = "Drawing…"
        self._image = QImage()
        self._worker, self._channel = worker, worker.own_channel(self)
        self._debounce = QTimer(self, singleShot=True, interval=_DEBOUNCE_MILLISECONDS)
        self._debounce.timeout.connect(self._start)
        self.setAccessibleName("Preview")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(320, 220)

    def redraw(self) -> None:
        self._stop()
        self.drawing = None
        self._debounce.start()
        self.changed.emit()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._stop()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._rasterise()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = self._look.theme
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.window))
            if self._image.isNull():
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.setPen(QColor(theme.muted))
                painter.drawText(self.rect().adjusted(20, 0, -20, 0), flags, self.message)
                return
            area = QRectF(self.rect().topLeft(), self._image.deviceIndependentSize())
            area.moveCenter(QRectF(self.rect()).center())
            corner = area.topLeft().toPoint()
            painter.drawImage(corner, self._image)
            painter.setPen(QColor(theme.border))
            painter.drawRect(QRectF(corner, area.size()))

    def _start(self) -> None:
        self._worker.submit(
            self._channel,
            self._make(),
            self._show,
            lambda error: self._show(None, str(error)),
            task=None,
        )

    def _stop(self) -> None:
        self._debounce.stop()
        self._worker.cancel(self._channel)

    def _show(self, drawing: Drawing | None, message: str = "") -> None:
        self.drawing, self.message, self._image = drawing, message, QImage()
        self.setAccessibleDescription(message)
        self._rasterise()
        self.changed.emit()

    def _rasterise(self) -> None:
        if self.drawing:
            available, ratio = QSizeF(self.size()) - QSizeF(24, 24), self.devicePixelRatioF()
            size = self.drawing.size
            scale = min(available.width() / size.width(), available.height() / size.height(), 2.0)
            self._image = self.drawing.image(UNITS_PER_INCH * scale * ratio)
            self._image.setDevicePixelRatio(ratio)
        self.update()
