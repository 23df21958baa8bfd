from PySide6.QtWidgets import QLabel


def visible_text(widget):
    return " ".join(label.text() for label in widget.findChildren(QLabel) if label.isVisible())
