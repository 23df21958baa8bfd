"""Dialog layout, and message boxes for errors and questions."""

from enum import Enum

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QMessageBox, QWidget

from gui.widgets.basics import Item, column


class Answer(Enum):
    """Which button of a question was clicked."""

    ACCEPT = QMessageBox.ButtonRole.AcceptRole
    OTHER = QMessageBox.ButtonRole.ActionRole
    DESTROY = QMessageBox.ButtonRole.DestructiveRole
    REJECT = QMessageBox.ButtonRole.RejectRole


def message_box(
    parent: QWidget | None, text: str, icon: QMessageBox.Icon = QMessageBox.Icon.Warning
) -> QMessageBox:
    """A plain-text message box that deletes itself once closed. Show it with `open` or `exec`."""
    box = QMessageBox(icon, "Springline", text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box.finished.connect(box.deleteLater)
    return box


def show_error(parent: QWidget | None, text: str) -> None:
    message_box(parent, text).open()


def ask(
    window: QWidget,
    text: str,
    *,
    accept: str = "",
    other: str = "",
    destroy: str = "",
    reject: str = "Cancel",
) -> Answer:
    """Ask a question, with a button for each label given. Escape rejects; Enter never destroys."""
    box = message_box(window, text)
    labels = {
        Answer.ACCEPT: accept,
        Answer.OTHER: other,
        Answer.DESTROY: destroy,
        Answer.REJECT: reject,
    }
    buttons = {answer: box.addButton(name, answer.value) for answer, name in labels.items() if name}
    for button in buttons.values():
        button.setShortcut(QKeySequence.mnemonic(f"&{button.text()}"))
    box.setDefaultButton(buttons.get(Answer.ACCEPT, buttons[Answer.REJECT]))
    box.setEscapeButton(buttons[Answer.REJECT])
    chosen = [Answer.REJECT]
    box.buttonClicked.connect(lambda button: chosen.append(Answer(box.buttonRole(button))))
    box.exec()
    return chosen[-1]


def lay_out(dialog: QDialog, *items: Item, spacing: int = 12) -> None:
    layout = column(*items, spacing=spacing)
    layout.setContentsMargins(14, 14, 14, 12)
    dialog.setLayout(layout)
