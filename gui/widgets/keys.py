"""Key handling for widgets that override window shortcuts."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent

# The (right, up) direction of each arrow key.
ARROWS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, 1),
    Qt.Key.Key_Down: (0, -1),
}


def claim_key(event: QKeyEvent, run: Callable[[], object]) -> bool:
    """Call `run` on KeyPress. Accepting ShortcutOverride keeps window shortcuts from firing."""
    event.accept()
    if event.type() is QEvent.Type.KeyPress:
        run()
    return True
