"""For a model with several inputs: which picture to show, and over which inputs."""

from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QWidget

from core.present.plots.pictures import Form, line_columns, numeric_inputs, possible_forms
from core.present.plots.scatter import Scatter
from gui.app.session import Session
from gui.views.fit.keys import PICTURE_KEYS
from gui.widgets.basics import label, row
from gui.widgets.choices import choice, offer
from gui.widgets.look import Look

_FORM_NAMES = {
    Form.LINE: "Line",
    Form.CLASSES: "Classes",
    Form.SURFACE: "Surface",
    Form.PREDICTED: "Predicted against actual",
}
_BINARY_NAMES = _FORM_NAMES | {Form.LINE: "Curve", Form.PREDICTED: "All inputs as log-odds"}


class Chooser(QWidget):
    def __init__(self, session: Session, look: Look) -> None:
        super().__init__()
        self._session, self._look = session, look
        self._form = choice("Picture", tip="How to draw a fit that has several inputs.")
        self._inputs = [choice(f"{place} input shown") for place in ("First", "Second")]
        for box in self._inputs:
            box.setMinimumContentsLength(2)
        self._words = [label(word, "muted") for word in ("over", "and")]
        (first, second), (over, also) = self._inputs, self._words
        self.setLayout(row(self._form, over, (first, 9), also, (second, 9), None))
        for box in (self._form, first, second):
            box.activated.connect(self._remember)
        self._shown: tuple[str, ...] = ()
        self.hide()

    def display(self, scatter: Scatter | None) -> None:
        forms = possible_forms(scatter.table, scatter.spec) if scatter else []
        columns = line_columns(scatter.table, scatter.spec) if scatter else []
        self.setVisible(len(forms) > 1 or len(columns) > 1)
        if scatter is None:
            return
        picture, spec = scatter.picture, scatter.spec
        titles = _BINARY_NAMES if scatter.target.classes else _FORM_NAMES
        offer(self._form, [(titles[form], form.value) for form in forms], picture.form.value)
        # As wide as its present entry, which leaves the rest of the line to the inputs' names.
        metrics = QFontMetrics(self._look.font(13))
        widths = {
            form: metrics.horizontalAdvance(text) + self._look.px(44)
            for form, text in titles.items()
        }
        self._form.setFixedWidth(widths[picture.form])
        self._form.view().setMinimumWidth(max(widths.values()))
        names = numeric_inputs(scatter.table, spec) if len(picture.inputs) > 1 else columns
        self._shown = picture.inputs
        for index, (word, box) in enumerate(zip(self._words, self._inputs, strict=True)):
            word.setVisible(index < len(picture.inputs))
            box.setVisible(index < len(picture.inputs))
            box.setMaximumWidth(self._look.px(220))
            if index < len(picture.inputs):
                offer(box, [(name, name) for name in names], picture.inputs[index])

    def _remember(self) -> None:
        names = [box.currentData() for box in self._inputs[: len(self._shown)]]
        if len(names) == 2 and names[0] == names[1]:
            names = list(self._shown[::-1])
        for key, value in zip(PICTURE_KEYS, [self._form.currentData(), *names], strict=False):
            self._session.set_view(key, value)
