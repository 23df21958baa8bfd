"""The model dialog: every choice that shapes the model, applied as it is made."""

import math
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QDialog, QFormLayout, QLineEdit, QListWidget, QWidget

from core.data.table import Kind, spell
from core.errors import EditError
from core.model.design.spec import ModelSpec
from core.model.losses import LOSSES
from core.present.equation import equation_text
from gui.app.context import Context
from gui.app.session import FITTING
from gui.views.common.typed import typed_setting
from gui.views.model.inputs import InputList
from gui.widgets.basics import button, column, described, framed, label, row, scrolling, with_role
from gui.widgets.choices import choice, offer
from gui.widgets.dialogs import lay_out

_TERMS_SHOWN = 8
_PAIRS_SHOWN = 3
_FORMULA_HEIGHT = 48


class ModelDialog(QDialog):
    def __init__(self, context: Context, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Model")
        self._session, self._look = context.session, context.look
        # All that is typed into the penalty before leaving it is one undo step.
        self._typing = object()
        self._target = choice("Target", tip="The column to predict.")
        self._target.activated.connect(self._set_target)
        self._log_target = described(
            QCheckBox("Log"),
            "Log of the target",
            "Fit the target's natural logarithm, so that inputs multiply it rather than add to it.",
        )
        self._log_target.clicked.connect(self._set_log_target)
        self._inputs = InputList(self._session)
        form = self._further_choices()
        self._formula = label(wrap=True)
        self._formula.setAccessibleName("Formula")
        self._formula.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        # A fixed height keeps the controls above from moving under the pointer.
        formula = scrolling(column(self._formula))
        formula.setFixedHeight(self._look.px(_FORMULA_HEIGHT))
        lay_out(
            self,
            row(label("Target", "heading"), (self._target, 1), self._log_target, spacing=10),
            (self._inputs, 1),
            form,
            framed(column(formula), "guide"),
            row(label("Changes apply at once.", "muted"), None, button("Close", self.close)),
        )
        self.addActions([context.commands["undo"], context.commands["redo"]])
        self._session.document_changed.connect(self._show_spec)
        self._session.snapshot_changed.connect(self._show_fit)
        self._session.view_changed.connect(self._show_fit)
        self.resize(self._look.px(450), min(self._look.px(580), self.screen().size().height() - 90))
        if parent is not None:
            # At the side and low down, where it leaves the equation and most of the fit in sight.
            room = parent.size() - self.size()
            self.move(parent.mapToGlobal(QPoint(room.width(), max(0, room.height() - 30))))

    def _further_choices(self) -> QFormLayout:
        tip = (
            "An interaction lets the effect of one input depend on another. "
            "For an input's square, raise its degree."
        )
        self._first, self._second = (choice(f"{n} input", tip=tip) for n in ("First", "Second"))
        self._add_pair = button("Add", self._add_interaction, tip)
        for box in (self._first, self._second):
            box.activated.connect(self._show_pair)
        self._pairs = described(QListWidget(), "Interactions", tip)
        self._remove_pair = button(
            "Remove", self._remove_interaction, "Remove the highlighted interaction."
        )
        self._weights = choice(
            "Row weights", tip="A column that says how much each row's error counts."
        )
        self._weights.activated.connect(self._set_weights)
        self._loss = choice("Loss", tip="How much each miss counts. The fit minimises its mean.")
        self._loss.activated.connect(self._set_loss)
        self._ridge = described(
            QLineEdit(placeholderText="0 (no penalty)"),
            "Ridge λ",
            "Adds λ times the sum of the squared standardised weights to the loss, "
            "which shrinks them towards zero.",
        )
        self._ridge.textEdited.connect(self._set_ridge)
        self._ridge.editingFinished.connect(self._leave_ridge)
        self._intercept = described(
            QCheckBox("Intercept"), "Intercept", "A constant term; without it the fit starts at 0."
        )
        self._intercept.clicked.connect(self._set_intercept)
        self._form = form = QFormLayout()
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        pair = row((self._first, 1), label("×"), (self._second, 1), self._add_pair)
        self._pair_list = row((self._pairs, 1), column(self._remove_pair, None))
        form.addRow("Interaction", pair)
        form.addRow("", self._pair_list)
        weights_and_loss = row((self._weights, 1), label("Loss"), (self._loss, 1), spacing=10)
        form.addRow("Row weights", weights_and_loss)
        form.addRow("Ridge λ", row((self._ridge, 1), self._intercept, spacing=14))
        return form

    @property
    def _spec(self) -> ModelSpec:
        return self._session.document.spec

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._show_spec()
        self._show_fit()

    def _show_spec(self) -> None:
        if not self.isVisible():
            return
        spec, table = self._spec, self._session.table
        numeric = [each for each in table.columns if each.kind is not Kind.TEXT]
        offer(self._target, [(each.name, each.name) for each in numeric], spec.target)
        self._log_target.setChecked(spec.log_target)
        self._inputs.show_spec()
        names = spec.features
        for box, other in ((self._first, self._second), (self._second, self._first)):
            default = next((name for name in names if name != other.currentData()), None)
            kept = box.currentData() if box.currentData() in names else default
            offer(box, [(name, name) for name in names], kept)
            box.setEnabled(len(names) > 1)
        self._show_pair()
        self._pairs.clear()
        self._pairs.addItems([f"{first} × {second}" for first, second in spec.interactions])
        self._pairs.setCurrentRow(self._pairs.count() - 1)
        lines = min(self._pairs.count(), _PAIRS_SHOWN)
        self._pairs.setFixedHeight(max(0, lines * self._pairs.sizeHintForRow(0)) + self._look.px(4))
        self._form.setRowVisible(self._pair_list, bool(lines))
        weights = [c.name for c in numeric if c.kind is Kind.NUMBER and c.name != spec.target]
        offer(self._weights, [("All equal", None), *((n, n) for n in weights)], spec.weights)
        offer(self._loss, [(loss.label, key) for key, loss in LOSSES.items()], spec.loss)
        self._intercept.setChecked(spec.intercept)
        if self._typed_ridge() != spec.ridge:
            self._ridge.setText(spell(float(spec.ridge)) if spec.ridge else "")

    def _show_pair(self) -> None:
        pair = {self._first.currentData(), self._second.currentData()} - {None}
        self._add_pair.setEnabled(len(pair) == 2 and pair not in map(set, self._spec.interactions))

    def _show_fit(self) -> None:
        if not self.isVisible():
            return
        snapshot = self._session.snapshot
        result = snapshot.result
        if snapshot.error:
            text = str(snapshot.error)
        elif result is None or self._session.is_stale:
            text = FITTING
        elif self._session.hides(result):
            text = "The answer is hidden."
        else:
            text = "\n".join([equation_text(result, 4, _TERMS_SHOWN), *result.remarks[:1]])
        self._say(text, is_error=snapshot.error is not None)
        self._inputs.show_levels()

    def _say(self, text: str, *, is_error: bool) -> None:
        with_role(self._formula, "error" if is_error else "").setText(text)

    def _edit(self, action: str, spec: ModelSpec, gesture: object = None, **changes: Any) -> None:
        if (spec := replace(spec, **changes)) != self._spec:
            self._session.edit(action, spec=spec, gesture=gesture)

    def _set_target(self) -> None:
        self._edit("Change target", self._spec.with_target(self._target.currentData()))

    def _set_log_target(self, log: bool) -> None:
        self._edit("Change logarithm", self._spec, log_target=log)

    def _set_intercept(self, intercept: bool) -> None:
        self._edit("Change intercept", self._spec, intercept=intercept)

    def _set_weights(self) -> None:
        name = self._weights.currentData()
        self._edit("Change row weights", self._spec.without(name or ""), weights=name)

    def _set_loss(self) -> None:
        if (key := self._loss.currentData()) != self._spec.loss:
            # A parameter that was fixed for the earlier loss goes with it.
            name = LOSSES[self._spec.loss].parameter_name
            cleared = {name: None} if hasattr(self._spec, name) else {}
            self._edit("Change loss", self._spec, loss=key, **cleared)

    def _add_interaction(self) -> None:
        pair = (self._first.currentData(), self._second.currentData())
        self._edit("Add interaction", self._spec, interactions=(*self._spec.interactions, pair))

    def _remove_interaction(self) -> None:
        place = self._pairs.currentRow()
        pairs = tuple(pair for index, pair in enumerate(self._spec.interactions) if index != place)
        self._edit("Remove interaction", self._spec, interactions=pairs)

    def _typed_ridge(self) -> float | None:
        try:
            penalty = typed_setting(self._ridge.text().strip() or "0")
        except EditError:
            return None
        return penalty if 0 <= penalty < math.inf else None

    def _set_ridge(self) -> None:
        if (penalty := self._typed_ridge()) is None:
            self._say("Ridge λ must be zero or a positive number, such as 0.1.", is_error=True)
        else:
            self._edit("Change ridge penalty", self._spec, self._typing, ridge=penalty)
            self._show_fit()

    def _leave_ridge(self) -> None:
        self._typing = object()
        self._show_spec()
        self._show_fit()
