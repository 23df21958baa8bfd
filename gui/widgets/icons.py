"""Icons that follow the theme."""

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QAbstractButton

from gui.look import Look


class _Icon(QObject):
    def __init__(self, owner: QAction | QAbstractButton, look: Look) -> None:
        super().__init__(owner)
        self._look = look
        self.name, self.colour = "", ""
        look.changed.connect(self.draw)

    def draw(self) -> None:
        import qtawesome

        theme, owner = self._look.theme, self.parent()
        assert isinstance(owner, QAction | QAbstractButton)
        colour = getattr(theme, self.colour)
        owner.setIcon(
            qtawesome.icon(f"mdi6.{self.name}", color=colour, color_disabled=theme.disabled)
        )


def show_icon(
    owner: QAction | QAbstractButton, name: str, look: Look, colour: str = "text"
) -> None:
    """Give `owner` the Material Design icon `name`, in the theme's colour of that name."""
    icon = owner.findChild(_Icon) or _Icon(owner, look)
    if (icon.name, icon.colour) != (name, colour):
        icon.name, icon.colour = name, colour
        icon.draw()
