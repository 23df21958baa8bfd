"""Sliders for the numbers in the objective: a penalty's λ and Huber's δ."""

import math
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QWidget

from core.data.table import spell
from core.errors import EditError
from core.model.design.spec import PENALTIES
from core.present.parameters import PARAMETERS, Parameter
from core.project.lessons.model import Control
from core.wording import number
from gui.app.context import Context
from gui.views.common.typed import typed_setting
from gui.views.model.editor import ModelEditor
from gui.widgets.basics import button, described, label, row
from gui.widgets.sliders import LogSlider


class _Control(QWidget):
    def __init__(self, context: Context, editor: ModelEditor, parameter: Parameter) -> None:
        super().__init__()
        self._session, self._look = context.session, context.look
        self._editor, self.parameter = editor, parameter
        # A whole drag is one undo step.
        self._drag = object()
        self.slider = described(LogSlider(), f"{parameter.label} slider", parameter.meaning)
        self.slider.chosen.connect(self._slide)
        self.slider.sliderReleased.connect(self._end_drag)
        self.field = described(QLineEdit(), parameter.label, parameter.meaning)
        self.field.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.field.editingFinished.connect(self._type)
        tip = "Set the value from the spread of the residuals."
        self.automatic = button("Auto", partial(self._set, None), tip, "link")
        self.automatic.setAccessibleName(f"Automatic {parameter.label}")
        policy = self.automatic.sizePolicy()
        # Otherwise the slider would shrink under the pointer when a drag starts.
        policy.setRetainSizeWhenHidden(parameter.is_automatic)
        self.automatic.setSizePolicy(policy)
        self.setLayout(
            row(label(parameter.label, "muted"), (self.slider, 1), self.field, self.automatic)
        )

    def refresh(self) -> None:
        parameter, snapshot = self.parameter, self._session.snapshot
        given, bounds = (
            getattr(self._editor.spec, parameter.field),
            snapshot.ranges.get(parameter.field),
        )
        value = given or (snapshot.result and parameter.fitted_value(snapshot.result.problem))
        self.setMaximumWidth(self._look.px(460))
        self.field.setFixedWidth(self._look.px(76))
        self.automatic.setVisible(parameter.is_automatic and given is not None)
        self.slider.setEnabled(bool(bounds and value))
        if bounds and value:
            self.slider.show_value(value, *bounds)
        if not self.field.isModified():
            self.field.setText(spell(float(f"{value:.4g}")) if value else "")

    def _set(self, value: float | None, gesture: object = None) -> None:
        parameter = self.parameter
        self._editor.change(f"Change {parameter.label}", gesture, **{parameter.field: value})

    def _slide(self, value: float) -> None:
        self._set(value, self._drag)

    def _end_drag(self) -> None:
        self._drag = object()
        self._session.end_gesture()

    def _type(self) -> None:
        if not self.field.isModified():
            return
        self.field.setModified(False)
        try:
            value = typed_setting(self.field.text().strip() or "0")
        except EditError:
            value = math.nan
        if 0 <= value <= self.parameter.largest:
            self._set(None if self.parameter.is_automatic and not value else value)
        else:
            name, largest = self.parameter.label, number(self.parameter.largest)
            self._session.announced.emit(f"{name} must be a number from 0 to {largest}.")
        self.refresh()


class ParameterRow(QWidget):
    """Hidden unless the objective has a parameter."""

    def __init__(self, context: Context, editor: ModelEditor) -> None:
        super().__init__()
        self._session = context.session
        self._controls = [_Control(context, editor, each) for each in PARAMETERS.values()]
        actions = (context.commands[key] for key in ("choose_penalty", "rank_inputs"))
        self._links = [
            button(each.text().replace("&", ""), each.trigger, each.toolTip(), "link")
            for each in actions
        ]
        controls = ((control, 10) for control in self._controls)
        self.setLayout(row(*controls, *self._links, None, spacing=14))

    def refresh(self) -> None:
        spec = self._session.document.spec
        applies = [control.parameter.applies_to(spec) for control in self._controls]
        for control, is_shown in zip(self._controls, applies, strict=True):
            control.setVisible(is_shown)
            if is_shown:
                control.refresh()
        is_penalised = any(getattr(spec, name) for name in PENALTIES)
        # The links open another tab, which a lesson's step may not offer.
        has_tabs = self._session.shows(Control.TABS)
        self._links[0].setVisible(has_tabs and is_penalised)
        self._links[1].setVisible(has_tabs and bool(spec.lasso) and len(spec.inputs) > 1)
        self.setVisible(any(applies))
