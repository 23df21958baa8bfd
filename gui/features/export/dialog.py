"""The base class of the export dialogs."""

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QDialog, QFormLayout, QPushButton, QWidget

from gui.app.context import Context
from gui.widgets.basics import button, column, label, row
from gui.widgets.dialogs import lay_out


class ExportDialog(QDialog):
    """Options on the left and a preview on the right. Subclasses define `save`."""

    def __init__(self, context: Context, window: QWidget, title: str) -> None:
        super().__init__(window)
        self.context, self.owner = context, window
        self.setWindowTitle(title)
        self.finished.connect(self.deleteLater)
        self.form = QFormLayout()
        self.remark = label(role="muted", wrap=True)
        self.save_button = button("Save…", self.save, "Choose where to save it.")
        self.save_button.setDefault(True)

    def save(self) -> None:
        raise NotImplementedError

    def arrange(self, preview: QWidget, *others: QPushButton) -> None:
        look, cancel = self.context.look, button("Cancel", self.reject)
        choices = column(self.form, self.remark, None, spacing=look.px(10))
        choices.addStrut(look.px(240))
        buttons = row(None, *others, cancel, self.save_button)
        lay_out(self, (row(choices, (preview, 1), spacing=14), 1), buttons)
        self.resize(self.owner.size().boundedTo(QSize(look.px(940), look.px(520))))
