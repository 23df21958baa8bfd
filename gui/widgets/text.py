"""Iterates over the blocks of a QTextDocument."""

from collections.abc import Iterator

from PySide6.QtGui import QTextBlock, QTextDocument


def blocks_of(document: QTextDocument) -> Iterator[QTextBlock]:
    block = document.begin()
    while block.isValid():
        yield block
        block = block.next()
