"""Caches the static part of a plot as an image."""

from collections.abc import Callable

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QImage, QPaintEngine, QPainter, QTransform

_TRANSLATE = QTransform.TransformationType.TxTranslate
_RASTER = QPaintEngine.Type.Raster


class PaintCache:
    def __init__(self) -> None:
        self._key: object = None
        self._image: QImage | None = None

    def draw(
        self, painter: QPainter, area: QRectF, key: object, paint: Callable[[QPainter], None]
    ) -> None:
        """`key` must cover all that `paint` depends on. Vector and scaled output is not cached."""
        transform, ratio = painter.transform(), painter.deviceTransform().m11()
        is_unscaled = transform.type() in (QTransform.TransformationType.TxNone, _TRANSLATE)
        if not (painter.paintEngine().type() == _RASTER and is_unscaled):
            paint(painter)
            return
        key = (key, area, transform, ratio)
        if key != self._key:
            # Cache only on the second use of a key, so that animated content is not copied.
            self._key, self._image = key, None
            paint(painter)
            return
        pixels = transform.mapRect(area).toAlignedRect()
        corner = QPointF(pixels.topLeft()) - QPointF(transform.dx(), transform.dy())
        if self._image is None:
            self._image = QImage(pixels.size() * ratio, QImage.Format.Format_ARGB32_Premultiplied)
            self._image.setDevicePixelRatio(ratio)
            self._image.fill(0)
            with QPainter(self._image) as image_painter:
                image_painter.setRenderHints(painter.renderHints())
                image_painter.translate(-corner)
                paint(image_painter)
        painter.drawImage(corner, self._image)
