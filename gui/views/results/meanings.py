"""What coefficients mean, in sentences."""

from collections.abc import Sequence
from html import escape

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from core.present.tables.base import Line
from gui.widgets.basics import column, described, label


class Meanings(QWidget):
    def __init__(self, title: str = "") -> None:
        super().__init__()
        self.sentences = described(label(wrap=True), "What the coefficients mean")
        self.sentences.setTextFormat(Qt.TextFormat.RichText)
        self.sentences.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        heading = [label(title, "heading")] if title else []
        self.setLayout(column(*heading, self.sentences, spacing=3))

    def show_lines(self, lines: Sequence[Line], otherwise: str = "") -> None:
        told = [f"<b>{escape(line.label)}</b>&ensp;{escape(line.tip)}" for line in lines]
        paragraphs = told or [f"<i>{escape(otherwise)}</i>"]
        self.sentences.setText(
            "".join(f'<p dir="ltr" style="margin: 3px 0">{each}</p>' for each in paragraphs)
        )
