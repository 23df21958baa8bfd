"""Icon-only buttons and segmented buttons."""

from collections.abc import Mapping

from PySide6.QtCore import QEvent, QObject, QSize
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractButton, QButtonGroup, QPushButton, QToolButton, QWidget

from gui.widgets.basics import described, with_role
from gui.widgets.icons import show_icon
from gui.widgets.keys import ARROWS
from gui.widgets.look import Look


class IconButton(QToolButton):
    def __init__(self, name: str, icon: str, tip: str, look: Look) -> None:
        super().__init__()
        self._look = look
        with_role(described(self, name, tip), "link")
        show_icon(self, icon, look, "muted")
        look.changed.connect(self._restyle)
        self._restyle()

    def _restyle(self) -> None:
        self.setIconSize(QSize(1, 1) * self._look.px(15))


class ButtonGroup(QButtonGroup):
    """An arrow key clicks the next button. Qt would check it and emit no click."""

    def addButton(self, button: QAbstractButton, /, id: int = -1) -> None:
        super().addButton(button, id)
        button.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        is_press = event.type() is QEvent.Type.KeyPress
        if not (is_press and isinstance(event, QKeyEvent) and event.key() in ARROWS):
            return False
        right, up = ARROWS[event.key()]
        offered = [each for each in self.buttons() if each.isVisible() and each.isEnabled()]
        if isinstance(watched, QAbstractButton) and watched in offered:
            following = offered[(offered.index(watched) + right - up) % len(offered)]
            following.setFocus()
            following.click()
        return True


def segments(owner: QWidget, tips: Mapping[str, str]) -> QButtonGroup:
    """An exclusive button for each name in `tips`. Ids count from 0, and the first is checked."""
    group = ButtonGroup(owner)
    for index, (name, tip) in enumerate(tips.items()):
        segment = described(QPushButton(name, autoDefault=False), name, tip)
        segment.setCheckable(True)
        segment.setChecked(not index)
        group.addButton(segment, index)
    return group
