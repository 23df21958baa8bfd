"""Replacements for the shortcuts that macOS keeps for itself.

On a Mac, Qt's Ctrl is Command, its Meta is Control and its Alt is Option.
"""

import sys

from PySide6.QtGui import QKeyEvent, QKeySequence

_ON_A_MAC = {
    # Minimises the window.
    "Ctrl+M": "Ctrl+T",
    # Opens Spotlight. Control+Space changes the input source.
    "Ctrl+Space": "Alt+Space",
    # Settings and Cancel, in every application.
    "Ctrl+,": "Ctrl+Alt+Left",
    "Ctrl+.": "Ctrl+Alt+Right",
    # Most Mac keyboards have no forward delete.
    "Ctrl+Del": "Ctrl+Backspace",
}


def key_sequence(keys: str) -> QKeySequence:
    """The shortcut `keys`, or the one that takes its place on this system."""
    return QKeySequence(_ON_A_MAC.get(keys, keys) if sys.platform == "darwin" else keys)


def is_pressed(event: QKeyEvent, keys: str) -> bool:
    return QKeySequence(event.keyCombination()) == key_sequence(keys)


def in_system_words(keys: str) -> str:
    """Keys that are not one shortcut, such as "Ctrl+Arrows", as this system names them."""
    if sys.platform != "darwin":
        return keys
    return keys.replace("Ctrl+Tab", "⌃Tab").replace("Ctrl+", "⌘").replace("Shift+", "⇧")
