"""A part of a picture that stays the same from frame to frame, and so is painted only once."""

from collections.abc import Callable

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QImage, QPaintEngine, QPainter, QTransform

_SHIFT = QTransform.TransformationType.TxTranslate
_RASTER = QPaintEngine.Type.Raster


class Backdrop:
    def __init__(self) -> None:
        self._key: object = None
        self._image: QImage | None = None

    def draw(
        self, painter: QPainter, area: QRectF, key: object, paint: Callable[[QPainter], None]
    ) -> None:
        """`key` is all that `paint` depends on. Vector and scaled exports are painted afresh."""
        placed, ratio = painter.transform(), painter.deviceTransform().m11()
        is_plain = placed.type() in (QTransform.TransformationType.TxNone, _SHIFT)
        if not (painter.paintEngine().type() == _RASTER and is_plain):
            paint(painter)
            return
        key = (key, area, placed, ratio)
        if key != self._key:
            # A picture that changes with every frame gains nothing from a copy.
            self._key, self._image = key, None
            paint(painter)
            return
        pixels = placed.mapRect(area).toAlignedRect()
        corner = QPointF(pixels.topLeft()) - QPointF(placed.dx(), placed.dy())
        if self._image is None:
            self._image = QImage(pixels.size() * ratio, QImage.Format.Format_ARGB32_Premultiplied)
            self._image.setDevicePixelRatio(ratio)
            self._image.fill(0)
            with QPainter(self._image) as own:
                own.setRenderHints(painter.renderHints())
                own.translate(-corner)
                paint(own)
        painter.drawImage(corner, self._image)
