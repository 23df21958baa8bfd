"""Dialogs in the house style, and messages that interrupt: a refusal or a question."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QMessageBox, QWidget

from gui.widgets.basics import Item, column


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


def ask(
    window: QWidget,
    text: str,
    *,
    accept: str = "",
    other: str = "",
    destroy: str = "",
    reject: str = "Cancel",
) -> str:
    """The label of the chosen button. Escape rejects, and Enter never destroys."""
    box, role = message_box(window, text), QMessageBox.ButtonRole
    roles = {
        accept: role.AcceptRole,
        other: role.ActionRole,
        destroy: role.DestructiveRole,
        reject: role.RejectRole,
    }
    buttons = {name: box.addButton(name, kind) for name, kind in roles.items() if name}
    for name, button in buttons.items():
        button.setShortcut(QKeySequence.mnemonic(f"&{name}"))
    box.setDefaultButton(buttons[accept or reject])
    box.setEscapeButton(buttons[reject])
    chosen = [reject]
    box.buttonClicked.connect(lambda button: chosen.append(button.text()))
    box.exec()
    return chosen[-1]


def lay_out(dialog: QDialog, *items: Item, spacing: int = 12) -> None:
    layout = column(*items, spacing=spacing)
    layout.setContentsMargins(14, 14, 14, 12)
    dialog.setLayout(layout)
