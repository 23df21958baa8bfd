"""The Cost section: an exact solve against descent, as rows, inputs and epochs grow."""

from functools import partial

from PySide6.QtCore import QRectF, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from core.present.glossary import meaning
from core.present.working.cost import Cost, amount, cost_page, epochs_taken
from core.wording import count
from gui.app.context import Context, View
from gui.views.working.page import PageView
from gui.widgets.basics import button, column, described, label, row
from gui.widgets.look import Look
from gui.widgets.sliders import Slider

# Each dial's name, its largest power of ten, and its tooltip.
_DIALS = {
    "rows": ("Rows", 9, "The number of training rows in the cost estimate."),
    "inputs": ("Inputs", 6, "The number of inputs in the cost estimate."),
    "epochs": ("Epochs", 4, meaning("Epoch")),
}
_USUAL_EPOCHS = 20
DETAILS = "cost.details"
_ROOMY = 330


class CostView(View):
    """The view keys "cost.rows", "cost.inputs" and "cost.epochs" stand in for the table's own."""

    view_keys = ("cost.",)

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.cost, self.epochs = Cost(0, 0), 0
        self.reader, self.bars = (
            PageView(context, "Operation counts", numbered=False),
            Bars(self.look),
        )
        self._verdict, self._whose = label(wrap=True), label(role="muted", wrap=True)
        self._sliders = {key: Slider() for key in _DIALS}
        self._readings = {key: label(role="heading") for key in _DIALS}
        self._stops: dict[str, list[int]] = {}
        dials = QGridLayout()
        dials.setVerticalSpacing(2)
        for line, (key, (name, _, tip)) in enumerate(_DIALS.items()):
            slider = described(self._sliders[key], name, tip)
            slider.setPageStep(3)
            slider.valueChanged.connect(partial(self._turn, key))
            for place, widget in enumerate((label(name), slider, self._readings[key])):
                dials.addWidget(widget, line, place)
        self._dials = dials
        self._own = button(
            "Back to this table", self._forget, "Use the size of the open table.", "link"
        )
        self.setLayout(
            column(
                row((self._whose, 1), self._own),
                dials,
                self.bars,
                self._verdict,
                (self.reader, 100),
                None,
            )
        )
        self.look.changed.connect(self._restyle)

    def refresh(self) -> None:
        snapshot = self.session.snapshot
        problem, taken = snapshot.problem, epochs_taken(snapshot.training_state)
        intercept = problem.terms.intercept if problem else True
        own = {
            "rows": problem.qr.rows if problem else 1000,
            "inputs": len(problem.terms) - intercept if problem else 1,
            "epochs": taken or _USUAL_EPOCHS,
        }
        values = {key: self._set_dial(key, value) for key, value in own.items()}
        is_own = problem is not None and all(values[key] == own[key] for key in ("rows", "inputs"))
        whose = (
            "Multiplications for this table"
            if is_own
            else "Multiplications for a table of this size"
        )
        if is_own and taken == values["epochs"]:
            whose += ", and the epochs that this run needed"
        self._whose.setText(whose)
        self._whose.setMinimumHeight(self._own.sizeHint().height())
        self._own.setVisible(values != own)
        self._dials.setHorizontalSpacing(self.look.px(8))
        self._dials.setColumnMinimumWidth(2, self.look.px(84))
        cost, self.epochs = Cost.of(values["rows"], values["inputs"], problem), values["epochs"]
        self._verdict.setText(cost.verdict(self.epochs))
        self.bars.show_cost(cost, self.epochs)
        self._show_details()
        if cost != self.cost:
            self.cost = cost
            self._restyle()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show_details()

    def _show_details(self) -> None:
        """A short stage has no room for the formulas, and a lesson may ask for them first."""
        has_room = not self.context.bare or self.height() >= self.look.px(_ROOMY)
        self.reader.setVisible(has_room and self.session.view(DETAILS, True))

    def _restyle(self) -> None:
        if self.cost.rows:
            self.reader.show_page(partial(cost_page, self.cost))

    def _set_dial(self, key: str, own: int) -> int:
        top = _DIALS[key][1]
        wanted = self.session.view(f"cost.{key}", 0)
        value = int(wanted) if 0 < wanted <= 10**top else own
        ladder = (digit * 10**power for power in range(top) for digit in (1, 2, 5))
        stops = self._stops[key] = sorted({*ladder, 10**top, own, value})
        with QSignalBlocker(self._sliders[key]):
            self._sliders[key].setRange(0, len(stops) - 1)
            self._sliders[key].setValue(stops.index(value))
        self._readings[key].setText(amount(value))
        return value

    def _turn(self, key: str, index: int) -> None:
        self.session.set_view(f"cost.{key}", self._stops[key][index])

    def _forget(self) -> None:
        for key in _DIALS:
            self.session.set_view(f"cost.{key}", 0)


class Bars(QWidget):
    """The three counts on one linear scale."""

    def __init__(self, look: Look) -> None:
        super().__init__()
        self._look = look
        self.lengths: list[tuple[str, int]] = []
        self.setAccessibleName("Multiplications compared")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(0, self._look.px(72))

    def show_cost(self, cost: Cost, epochs: int) -> None:
        run = (count(epochs, "epoch"), epochs * cost.epoch)
        self.lengths = [("Exact solve", cost.exact), ("One epoch", cost.epoch), run]
        said = (f"{name}: {amount(length)}" for name, length in self.lengths)
        self.setAccessibleDescription("; ".join(said))
        self.updateGeometry()
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        look, theme = self._look, self._look.theme
        left, pitch = look.px(98), self.height() / 3
        room = max(1, self.width() - left - look.px(112))
        longest = max((length for _, length in self.lengths), default=1)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(look.font(13))
            for place, (name, length) in enumerate(self.lengths):
                top, width = place * pitch, max(look.px(2), room * length / longest)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(theme.fit if place else theme.exact))
                painter.drawRoundedRect(QRectF(left, top + 0.18 * pitch, width, 0.64 * pitch), 2, 2)
                painter.setPen(QColor(theme.text))
                for x, text in ((0, name), (left + width + look.px(6), amount(length))):
                    area = QRectF(x, top, self.width(), pitch)
                    painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, text)
