"""The generated help pages: shortcuts, glossary and credits."""

import platform
from collections.abc import Iterator
from html import escape

import numpy as np
from PySide6.QtCore import Qt, qVersion
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from core.present.glossary import GLOSSARY
from core.version import __version__
from gui.app.commands import Commands
from gui.features.presentation.keys import KEYS
from gui.widgets.look import Look
from gui.widgets.system_keys import in_system_words

# Widgets handle these keys themselves, so no command lists them.
_OTHER_KEYS = {
    "Between controls": (
        ("Go to the next or previous control", "Tab", "Shift+Tab"),
        ("Leave the table", "Ctrl+Tab"),
        ("Press the control", "Space"),
        ("Choose within a row of tabs or buttons", "Left", "Right"),
    ),
    "In the fit plot": (
        ("Select a point (with Shift on a surface)", "Left", "Right"),
        ("Move the point", "Shift+Arrows"),
        ("Add a point", "Enter"),
        ("Delete the selected points", "Delete"),
        ("Exclude or include them", "X"),
        ("Move a guess", "Up", "Down"),
        ("Rotate a surface", "Arrows"),
        ("Edit the title and axes", "F2"),
    ),
    "In the fit plot and the loss landscape": (
        ("Pan", "Ctrl+Arrows"),
        ("Zoom", "+", "−"),
        ("Show everything", "Home"),
    ),
    "In other plots": (
        ("Choose a pair of columns, a degree, λ or the start of a descent", "Arrows"),
        ("Select rows with a box, in Explore and Checks", "Shift+Arrows"),
        ("Resize the box", "Ctrl+Shift+Arrows"),
    ),
}


def keys_page(commands: Commands, look: Look, *, presenting: bool) -> str:
    """Every shortcut, grouped by menu, and the presentation's shortcuts."""
    groups, remaining = {}, [action for action in commands.actions.values() if action.shortcuts()]
    for menu in commands.menus.values():
        actions = [action for action in _actions_in(menu) if action in remaining]
        remaining = [action for action in remaining if action not in actions]
        groups[menu.menuAction().iconText()] = [
            (action.iconText(), _shortcut_text(action.shortcuts())) for action in actions
        ]
    for title, others in _OTHER_KEYS.items():
        groups[title] = [
            (text, "  or  ".join(map(in_system_words, keys))) for text, *keys in others
        ]
    presentation = {
        "While presenting": [
            (text, _shortcut_text(list(map(QKeySequence, keys)))) for text, *keys in KEYS.values()
        ]
    }
    lines = []
    for title, entries in (presentation if presenting else groups | presentation).items():
        if entries:
            lines.append(f'<tr><td colspan="2"><h3>{escape(title)}</h3></td></tr>')
        for text, shortcuts in entries:
            lines.append(
                f"<tr><td>{escape(text)}</td>"
                f'<td style="color: {look.theme.accent}">{escape(shortcuts)}</td></tr>'
            )
    return f'<table width="100%" cellpadding="{look.px(3)}">{"".join(lines)}</table>'


def glossary_page(query: str, look: Look) -> str:
    paragraphs = []
    for entry in GLOSSARY:
        if entry.mentions(query):
            also = f" &nbsp;also {escape(', '.join(entry.synonyms))}" if entry.synonyms else ""
            paragraphs.append(
                f'<p><b>{escape(entry.term)}</b><i style="color: {look.theme.muted}">{also}</i>'
                f"<br>{escape(entry.sentence)}</p>"
            )
    return "".join(paragraphs) or "<p>No term matches.</p>"


def about_page() -> str:
    return (
        f"<h2>Springline {__version__}</h2>"
        "<p>Watch linear regression happen on your own data.</p>"
        "<p>The name comes from the picture behind least squares: every point pulls on the line "
        "through a spring.</p>"
        f"<p>Running on Python {platform.python_version()}, Qt {qVersion()} and NumPy "
        f"{np.__version__}. Built with PySide6, pyqtgraph, pandas, SciPy and Numba. Formulas are "
        "set by ziamath in STIX Two Math; the icons are Material Design Icons.</p>"
    )


def _actions_in(menu: QMenu) -> Iterator[QAction]:
    for action in menu.actions():
        inner = QMenu.menuInAction(action)
        yield from _actions_in(inner) if inner else (action,)


def _shortcut_text(sequences: list[QKeySequence]) -> str:
    """The shortcuts as text, without keys that ordinary keyboards lack, such as F16 or Undo."""
    # PySide's type hints leave out that a key sequence can be indexed.
    keys = [key for key in sequences if key[0].key() <= Qt.Key.Key_F12]  # type: ignore[index]
    names = (key.toString(QKeySequence.SequenceFormat.NativeText) for key in keys)
    return "  or  ".join(dict.fromkeys(names))
