"""Breaks a column's name into two lines, so that it does not widen the column."""

import re

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics

# After a separator, before a bracket, or where a capital starts a word. Never inside a number.
_BREAK = re.compile(
    r"(?<=[ _/-])(?=[^ _/-])|(?<=\D\.)(?=\w)|(?<=\w)(?=[(\[])|(?<=[a-z])(?=[A-Z][a-z])"
)
_MAX_LENGTH = 120


def narrowest_width(name: str, metrics: QFontMetrics) -> int:
    """The least width that shows the whole name in two lines."""
    return min(max(map(metrics.horizontalAdvance, lines)) for lines in _layouts(name))


def name_lines(name: str, metrics: QFontMetrics, width: int) -> list[str]:
    """One or two lines that fit in `width`. What does not fit is elided."""
    layouts = _layouts(name)

    def overflow(lines: list[str]) -> list[int]:
        return [max(0, metrics.horizontalAdvance(line) - width) for line in lines]

    best = min(layouts, key=lambda lines: max(overflow(lines)))
    return [
        metrics.elidedText(line, Qt.TextElideMode.ElideRight, width) if excess else line
        for line, excess in zip(best, overflow(best), strict=True)
    ]


def _layouts(name: str) -> list[list[str]]:
    """The name in one line, and then in two with the longest first line first."""
    name = name[:_MAX_LENGTH]
    breaks = [match.start() for match in _BREAK.finditer(name)]
    return [[name], *([name[:at].rstrip(), name[at:]] for at in reversed(breaks))]
