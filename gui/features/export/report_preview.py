"""The pages of a report, one below the other."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea

from gui.features.export.typesetting import PagedDocument
from gui.widgets.look import Look

_GAP = 12


class PagePreview(QAbstractScrollArea):
    """Fits the pages to its width, and paints only those in view."""

    def __init__(self, look: Look) -> None:
        super().__init__()
        self._look = look
        self.pages: PagedDocument | None = None
        self.message = "Laying out the report…"
        self._images: dict[int, QImage] = {}
        self.setAccessibleName("Preview")
        self.setMinimumSize(320, 220)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.verticalScrollBar().setSingleStep(40)

    def show_pages(self, pages: PagedDocument | None, message: str = "") -> None:
        self.pages, self.message = pages, message
        self.setAccessibleDescription(message)
        self._measure()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._measure()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, view = self._look.theme, self.viewport().rect()
        with QPainter(self.viewport()) as painter:
            painter.fillRect(view, QColor(theme.window))
            if self.pages is None:
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.setPen(QColor(theme.muted))
                painter.drawText(view.adjusted(20, 0, -20, 0), flags, self.message)
                return
            images = {}
            painter.setPen(QColor(theme.border))
            for index in range(self.pages.page_count):
                area = self._area(self.pages, index).translated(
                    0, -self.verticalScrollBar().value()
                )
                if area.intersects(QRectF(view)):
                    images[index] = self._images.get(index) or self._image(self.pages, index)
                    painter.drawImage(area.topLeft().toPoint(), images[index])
                    painter.drawRect(area)
            self._images = images

    def _area(self, pages: PagedDocument, index: int) -> QRectF:
        width = self.viewport().width() - 2 * _GAP
        height = round(width * pages.page_size.height() / pages.page_size.width())
        return QRectF(_GAP, _GAP + index * (height + _GAP), width, height)

    def _image(self, pages: PagedDocument, index: int) -> QImage:
        size = (self._area(pages, index).size() * self.devicePixelRatioF()).toSize()
        image = QImage(size, QImage.Format.Format_ARGB32_Premultiplied)
        image.fill(Qt.GlobalColor.white)
        with QPainter(image) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.scale(*[size.width() / pages.page_size.width()] * 2)
            pages.paint_page(painter, index)
        image.setDevicePixelRatio(self.devicePixelRatioF())
        return image

    def _measure(self) -> None:
        height = self._area(self.pages, self.pages.page_count).top() if self.pages else 0
        self.verticalScrollBar().setRange(0, max(0, round(height) - self.viewport().height()))
        self.verticalScrollBar().setPageStep(self.viewport().height())
        self._images = {}
        self.viewport().update()
