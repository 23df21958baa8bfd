"""What the views that show typeset HTML share: its colours and its images."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from core.present.svg import SvgImage
from core.present.working.typeset import Style
from gui.widgets.look import Theme


def page_style(theme: Theme, zoom: float = 1.0) -> Style:
    return Style(theme.text, theme.muted, theme.fit, theme.hover, zoom, theme.data)


class SvgImages(dict[str, SvgImage]):
    """Maps the `src` of each <img> tag to its image. Equal images get the same address."""

    def address(self, image: SvgImage) -> str:
        self[name := f"formula:{hash(image)}"] = image
        return name

    def rendered(self, address: str, ratio: float) -> QImage:
        """An unknown address gives a clear pixel. For a null image, Qt would look for a file."""
        source = self.get(address)
        size = QSize(source.width, source.height) * ratio if source else QSize(1, 1)
        image = QImage(size, QImage.Format.Format_ARGB32_Premultiplied)
        image.fill(Qt.GlobalColor.transparent)
        if source:
            with QPainter(image) as painter:
                QSvgRenderer(source.svg.encode()).render(painter)
        image.setDevicePixelRatio(ratio)
        return image
