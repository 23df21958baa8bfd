"""A recorded QPicture, and its conversion to QImage, PNG, SVG and PDF on any thread."""

import html
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import pyqtgraph as pg
from PySide6.QtCore import QBuffer, QMarginsF, QPoint, QRect, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontInfo,
    QImage,
    QPageSize,
    QPainter,
    QPdfWriter,
    QPen,
    QPicture,
    QRegion,
)
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QGraphicsPathItem, QWidget

from core.errors import WriteError
from core.version import __version__
from gui.plotting.canvas import Canvas

# Sizes are in CSS pixels.
UNITS_PER_INCH = 96
MAX_PIXELS = 64_000_000
# Painting holds the GIL, so a large image is painted in bands, with pauses for the window's thread.
_BAND_PIXELS, _PAUSE_SECONDS = 3_000_000, 0.04
_METRES_PER_INCH = 0.0254
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass(frozen=True, eq=False)
class Drawing:
    picture: QPicture
    size: QSize
    # The text of an equation that was too long to draw.
    omitted_equation: str = ""

    @property
    def remark(self) -> str:
        return "The equation is too long to draw, so it is left out." * bool(self.omitted_equation)

    @classmethod
    def record(cls, size: QSize, background: str, paint: Callable[[QPainter], object]) -> "Drawing":
        picture, area = QPicture(), QRect(QPoint(), size)
        picture.setBoundingRect(area)
        with QPainter(picture) as painter:
            painter.fillRect(area, QColor(background))
            paint(painter)
        return cls(picture, size)

    @classmethod
    def of_widget(cls, widget: QWidget, background: str) -> "Drawing":
        """Record a widget. Rendered directly into a PDF, it would become a bitmap."""
        children = QWidget.RenderFlag.DrawChildren
        with _curves_in_pixels(widget):
            return cls.record(
                widget.size(),
                background,
                lambda on: widget.render(on, QPoint(), QRegion(), children),
            )

    def paint(self, painter: QPainter, area: QRectF) -> None:
        # Qt scales a QPicture by the ratio of the device's DPI to the screen's.
        device = painter.device()
        width = self.size.width() * device.logicalDpiX() / self.picture.logicalDpiX()
        height = self.size.height() * device.logicalDpiY() / self.picture.logicalDpiY()
        painter.save()
        painter.translate(area.topLeft())
        painter.scale(area.width() / width, area.height() / height)
        painter.drawPicture(0, 0, self.picture)
        painter.restore()

    def pixels_at(self, dpi: float) -> QSize:
        return self.size * (dpi / UNITS_PER_INCH)

    def image(self, dpi: float = UNITS_PER_INCH) -> QImage:
        size = self.pixels_at(dpi)
        if size.width() * size.height() > MAX_PIXELS:
            raise WriteError(
                f"That makes more than {MAX_PIXELS // 10**6} million pixels. "
                "Choose a smaller size or resolution, or save as SVG or PDF."
            )
        image = QImage(size, QImage.Format.Format_RGB32)
        # An alpha channel turns off subpixel antialiasing, which leaves coloured fringes on text.
        band_size = size.boundedTo(QSize(size.width(), _BAND_PIXELS // size.width()))
        band = QImage(band_size, QImage.Format.Format_ARGB32_Premultiplied)
        with QPainter(image) as whole:
            for top in range(0, size.height(), band.height()):
                time.sleep(_PAUSE_SECONDS if top else 0)
                band.fill(Qt.GlobalColor.white)
                with QPainter(band) as painter:
                    self.paint(painter, QRectF(image.rect()).translated(0, -top))
                whole.drawImage(0, top, band)
        image.setDotsPerMeterX(round(dpi / _METRES_PER_INCH))
        image.setDotsPerMeterY(image.dotsPerMeterX())
        return image

    def png(self, dpi: float) -> bytes:
        buffer = QBuffer()
        self.image(dpi).save(buffer, "PNG")  # type: ignore[call-overload]
        return contents(buffer)

    def svg(self, title: str) -> bytes:
        # The default version of SVG cannot clip.
        buffer, svg = QBuffer(), QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
        area = QRect(QPoint(), self.size)
        svg.setOutputDevice(buffer)
        svg.setResolution(UNITS_PER_INCH)
        svg.setSize(self.size)
        svg.setViewBox(area)
        svg.setTitle(title)
        svg.setDescription("Made with Springline")
        with QPainter(svg) as painter:
            self.paint(painter, QRectF(area))
        text = re.sub(r'font-family="([^"]*)"', _with_fallback, contents(buffer).decode())
        return _NOT_IN_XML.sub(" ", text).encode()

    def pdf(self, title: str) -> bytes:
        inches = QSizeF(self.size) / UNITS_PER_INCH
        page = QPageSize(inches, QPageSize.Unit.Inch, "", QPageSize.SizeMatchPolicy.ExactMatch)
        buffer = QBuffer()
        writer = pdf_writer(buffer, page, title)
        with QPainter(writer) as painter:
            self.paint(painter, QRectF(0, 0, writer.width(), writer.height()))
        return contents(buffer)


def _with_fallback(attribute: re.Match[str]) -> str:
    """The resolved font family, with a sans-serif fallback."""
    family = html.escape(QFontInfo(QFont(attribute[1])).family())
    return f"font-family=\"'{family}', sans-serif\""


def pdf_writer(buffer: QBuffer, page: QPageSize, title: str) -> QPdfWriter:
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setResolution(UNITS_PER_INCH)
    writer.setPageSize(page)
    writer.setPageMargins(QMarginsF())
    writer.setTitle(title)
    writer.setCreator(f"Springline {__version__}")
    return writer


def contents(buffer: QBuffer) -> bytes:
    return bytes(buffer.data().data())


@contextmanager
def _curves_in_pixels(widget: QWidget) -> Iterator[None]:
    """Temporarily replace pyqtgraph's curves with paths in pixel coordinates.

    Curves are drawn in data coordinates, where only a cosmetic pen has an even width, and a
    cosmetic pen does not scale with the export.
    """
    swapped = []
    for canvas in widget.findChildren(Canvas):
        canvas.scene().prepareForPaint()
        for curve in canvas.scene().items():
            if isinstance(curve, pg.PlotCurveItem) and curve.isVisible():
                # PlotCurveItem has no getter for its pen.
                pen = QPen(curve.opts["pen"])
                pen.setCosmetic(False)
                pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
                path = QGraphicsPathItem(curve.mapToItem(canvas.box, curve.getPath()))
                path.setParentItem(canvas.box)
                path.setPen(pen)
                path.setZValue(curve.parentItem().zValue() - 1 / (2 + curve.zValue()))
                curve.hide()
                swapped.append((canvas, curve, path))
        canvas.setRenderHint(QPainter.RenderHint.Antialiasing)
    try:
        yield
    finally:
        for canvas, curve, path in swapped:
            canvas.scene().removeItem(path)
            curve.show()
