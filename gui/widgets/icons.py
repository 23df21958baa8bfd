"""Icons that follow the theme: Material Design glyphs, from the font that QtAwesome ships."""

import json
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QFont, QFontDatabase, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QAbstractButton

from gui.widgets.look import Look

# Twice the displayed size, for high-DPI screens.
_SIZE = 34


@cache
def _font() -> tuple[str, dict[str, str]]:
    """Load the one font directly: importing QtAwesome would take a fifth of the start-up time."""
    package = find_spec("qtawesome")
    assert package and package.submodule_search_locations
    fonts = Path(next(iter(package.submodule_search_locations))) / "fonts"
    loaded = QFontDatabase.addApplicationFont(str(max(fonts.glob("materialdesignicons*.ttf"))))
    glyphs = json.loads(max(fonts.glob("materialdesignicons*.json")).read_bytes())
    return QFontDatabase.applicationFontFamilies(loaded)[0], glyphs


@cache
def _icon(name: str, colour: str, disabled: str, size: int) -> QIcon:
    family, glyphs = _font()
    icon, font = QIcon(), QFont(family)
    font.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
    font.setPixelSize(size)
    for mode, pen_colour in ((QIcon.Mode.Normal, colour), (QIcon.Mode.Disabled, disabled)):
        picture = QPixmap(size, size)
        picture.fill(Qt.GlobalColor.transparent)
        with QPainter(picture) as painter:
            painter.setFont(font)
            painter.setPen(pen_colour)
            painter.drawText(
                picture.rect(), Qt.AlignmentFlag.AlignCenter, chr(int(glyphs[name], 16))
            )
        icon.addPixmap(picture, mode)
    return icon


class _Icon(QObject):
    def __init__(self, owner: QAction | QAbstractButton, look: Look) -> None:
        super().__init__(owner)
        self._look = look
        self.name, self.colour = "", ""
        look.changed.connect(self.draw)

    def draw(self) -> None:
        theme, owner = self._look.theme, self.parent()
        assert isinstance(owner, QAction | QAbstractButton)
        owner.setIcon(
            _icon(self.name, getattr(theme, self.colour), theme.disabled, self._look.px(_SIZE))
        )


def show_icon(
    owner: QAction | QAbstractButton, name: str, look: Look, colour: str = "text"
) -> None:
    """Give `owner` the Material Design icon `name`, in the theme's colour of that name."""
    icon = owner.findChild(_Icon) or _Icon(owner, look)
    if (icon.name, icon.colour) != (name, colour):
        icon.name, icon.colour = name, colour
        icon.draw()
