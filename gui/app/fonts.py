"""Tells the user, once, when a document has text that no installed font can show."""

import re
import sys
import unicodedata
from collections.abc import Iterator

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QFontMetrics, QGuiApplication

from core.project.document import Document
from gui.app.session import Session

# This runs after every edit, so it reads only the corner of the table that is seen first.
_ROWS, _COLUMNS = 100, 30
# Unicode names a letter after its script: DEVANAGARI LETTER KA.
_SCRIPT = re.compile(r"(.+?) (?:SMALL|CAPITAL|LETTER|SYLLAB|CHARACTER|UNIFIED)")
_EVERYDAY_NAMES = {
    "Cjk": "Chinese",
    "Hangul": "Korean",
    "Hiragana": "Japanese",
    "Katakana": "Japanese",
}


class FontWatch(QObject):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._reported: set[str] = set()
        # Queued, because a change of document clears the status line.
        session.document_changed.connect(self._check, Qt.ConnectionType.QueuedConnection)

    def _check(self) -> None:
        if scripts := scripts_without_font(self._session.document) - self._reported:
            self._reported |= scripts
            self._session.announced.emit(font_hint(scripts))
            if sys.stderr:
                print(font_hint(scripts), file=sys.stderr)


def scripts_without_font(document: Document) -> set[str]:
    letters = set("".join(text for text in _texts(document) if not text.isascii()))
    examples = {
        found[1].title(): letter
        # The first letters of a script are its commonest.
        for letter in sorted(letters, reverse=True)
        if letter.isalpha() and (found := _SCRIPT.match(unicodedata.name(letter, "")))
    }
    return {
        _EVERYDAY_NAMES.get(script, script)
        for script, letter in examples.items()
        if not _has_glyph(letter)
    }


def font_hint(scripts: set[str]) -> str:
    return (
        f"No font for {' or '.join(sorted(scripts))} text is installed, so it shows as boxes. "
        "Install one, for example from the Noto family, and start Springline again."
    )


def _has_glyph(letter: str) -> bool:
    """Qt looks in its fallback fonts too."""
    return QFontMetrics(QGuiApplication.font()).inFontUcs4(ord(letter))


def _texts(document: Document) -> Iterator[str]:
    yield document.notes
    if document.lesson:
        yield from (step.text for step in document.lesson.steps)
    yield from document.table.names
    for column in document.table.columns[:_COLUMNS]:
        if column.texts is not None:
            yield from filter(None, column.texts[:_ROWS])
