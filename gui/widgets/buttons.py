"""Icon-only buttons and segmented buttons."""

from collections.abc import Mapping

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QButtonGroup, QPushButton, QToolButton, QWidget

from gui.widgets.basics import described, with_role
from gui.widgets.icons import show_icon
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


def segments(owner: QWidget, tips: Mapping[str, str]) -> QButtonGroup:
    """An exclusive button for each name in `tips`. Ids count from 0, and the first is checked."""
    group = QButtonGroup(owner)
    for index, (name, tip) in enumerate(tips.items()):
        segment = described(QPushButton(name, autoDefault=False), name, tip)
        segment.setCheckable(True)
        segment.setChecked(not index)
        group.addButton(segment, index)
    return group
