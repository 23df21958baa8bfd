"""Messages that interrupt: a refusal, a question, or a fault of Springline's own."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget


def message_box(
    parent: QWidget | None, text: str, icon: QMessageBox.Icon = QMessageBox.Icon.Warning
) -> QMessageBox:
    """A box of plain text that deletes itself once closed. Show it with `open` or `exec`."""
    box = QMessageBox(icon, "Springline", text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box.finished.connect(box.deleteLater)
    return box


def show_refusal(parent: QWidget | None, text: str) -> None:
    message_box(parent, text).open()
