"""The dialog for generating synthetic data."""

from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QDoubleSpinBox, QFormLayout, QWidget

from core.project.sources.generator import INGREDIENTS, Recipe
from gui.widgets.basics import described, label, row
from gui.widgets.dialogs import lay_out


class GeneratorDialog(QDialog):
    chosen = Signal(Recipe)

    def __init__(self, parent: QWidget, recipe: Recipe) -> None:
        super().__init__(parent)
        self.setWindowTitle("Generate data")
        self._boxes: dict[str, QDoubleSpinBox] = {}
        form = QFormLayout(horizontalSpacing=12, verticalSpacing=8)
        for item in INGREDIENTS:
            box = described(QDoubleSpinBox(), item.label, item.meaning)
            box.setDecimals(0 if item.is_whole else 2)
            box.setRange(item.least, item.most)
            box.setSingleStep(item.step)
            box.setValue(getattr(recipe, item.name))
            box.setGroupSeparatorShown(True)
            box.setAlignment(Qt.AlignmentFlag.AlignRight)
            box.setCorrectionMode(QDoubleSpinBox.CorrectionMode.CorrectToNearestValue)
            box.valueChanged.connect(self._check)
            self._boxes[item.name] = box
            form.addRow(item.label, row(box, (label(item.meaning, "muted"), 1), spacing=12))
        widest = max(box.sizeHint().width() for box in self._boxes.values())
        for box in self._boxes.values():
            box.setFixedWidth(widest)
        self._error = label(role="error", wrap=True)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self._generate = buttons.addButton("Generate", QDialogButtonBox.ButtonRole.AcceptRole)
        self._generate.setDefault(True)
        buttons.accepted.connect(self._choose)
        buttons.rejected.connect(self.reject)
        purpose = label(
            "Generate a table from a known function, and see how well a fit recovers it."
        )
        lay_out(self, purpose, form, row((self._error, 1), buttons))
        self.finished.connect(self.deleteLater)
        self._check()

    def _recipe(self) -> Recipe:
        values: dict[str, Any] = {}
        for item in INGREDIENTS:
            value = self._boxes[item.name].value()
            values[item.name] = round(value) if item.is_whole else value
        return Recipe(**values)

    def _check(self) -> None:
        recipe = self._recipe()
        self._boxes["correlation"].setEnabled(recipe.inputs > 1)
        self._error.setText(recipe.objection)
        self._generate.setEnabled(not recipe.objection)

    def _choose(self) -> None:
        recipe = self._recipe()
        self.accept()
        self.chosen.emit(recipe)
