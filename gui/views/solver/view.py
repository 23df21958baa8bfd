"""The settings of a descent: only those that its solver reads."""

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QSpinBox, QWidget

from core.data.table import spell
from core.errors import EditError, SpringlineError
from core.present.runs import limit_text
from core.solvers.optimizers import OPTIMIZERS
from core.solvers.settings import SOLVERS
from core.wording import listed, number
from gui.app.context import Context, View
from gui.views.common.typed import typed_setting, use_typed_rate
from gui.views.solver.rate_slider import RateSlider
from gui.widgets.basics import (
    ElidedLabel,
    button,
    column,
    described,
    label,
    row,
    scrolling,
    tooltip,
)
from gui.widgets.choices import choice
from gui.widgets.icons import show_icon

_LARGEST = 2**31 - 1


class SolverPanel(View):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        player = context.player
        rate_tip = "How far each step moves the weights, as a multiple of the gradient."
        self.rate = described(QLineEdit(), "Learning rate", rate_tip)
        self.rate.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.rate.editingFinished.connect(self._type_rate)
        self.automatic = button(
            "Auto",
            context.commands["rate_auto"].trigger,
            "Let Springline choose the rate from the data, and reduce it during stochastic and "
            "mini-batch runs.",
            "link",
        )
        self.slider = described(RateSlider(self.look), "Learning rate slider", rate_tip)
        self.slider.chosen.connect(player.set_rate)
        self.limit = ElidedLabel(role="muted")
        self.limit.setToolTip(tooltip("Above this rate, steps overshoot and the loss grows."))
        self.scale = self._switch("Scale inputs", "scale", context.commands["scale"].toolTip())
        self.more = button("More settings", self._show_settings, role="link")
        self.more.setCheckable(True)

        self.batch_size = self._counter(
            "Batch size", "Automatic", "The number of rows that one step uses."
        )
        self.batch_size.valueChanged.connect(lambda size: player.restart(batch_size=size or None))
        self.epochs = self._counter(
            "Epochs", "Until converged", "An epoch is one pass over all rows."
        )
        self.epochs.valueChanged.connect(lambda epochs: player.set_epochs(epochs or None))
        self.rule = choice(
            "Optimizer",
            [(optimizer.label, key) for key, optimizer in OPTIMIZERS.items()],
            "How the gradient is turned into a step.",
        )
        for index, optimizer in enumerate(OPTIMIZERS.values()):
            self.rule.setItemData(index, optimizer.description, Qt.ItemDataRole.ToolTipRole)
        self.rule.activated.connect(
            lambda index: player.restart(rule=self.rule.itemData(index), learning_rate=None)
        )
        self.seed = self._counter("Seed", "", "The same seed shuffles the rows in the same way.")
        self.seed.valueChanged.connect(lambda seed: player.restart(seed=seed))
        self.shuffle = self._switch("Shuffle rows", "shuffle", "Reorder the rows for each epoch.")
        self.start = described(
            QLineEdit(placeholderText="All zero"),
            "Starting weights",
            "The coefficients at step 0, in the data's units, separated by spaces.",
        )
        self.start.editingFinished.connect(self._type_start)

        self._form = QFormLayout()
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._form.setVerticalSpacing(4)
        self._extras: dict[str, QWidget] = {}
        for setting, text, field in (
            ("batch_size", "Batch size", self.batch_size),
            ("epochs", "Epochs", self.epochs),
            ("rule", "Optimizer", self.rule),
            ("start", "Start at", self.start),
            ("seed", "Seed", self.seed),
            ("shuffle", "", self.shuffle),
        ):
            field.setMinimumWidth(60)
            self._form.addRow(text, field)
            self._extras[setting] = field
        self._contents = QWidget()
        self._contents.setLayout(
            column(
                row(label("Learning rate", "heading"), None, self.automatic, self.rate, spacing=4),
                self.slider,
                self.limit,
                row(self.scale, None, self.more, spacing=0),
                self._form,
                spacing=3,
            )
        )
        self._area = scrolling(column(self._contents, None))
        self._area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._contents.installEventFilter(self)
        self.setLayout(column(self._area))
        self._shown: object = None
        self.session.document_changed.connect(self.invalidate)
        self._show_settings()

    def sizeHint(self) -> QSize:
        """As tall as its contents; it scrolls only when the window has no room for that."""
        return QSize(self.look.px(230), self._contents.sizeHint().height() + 2)

    def minimumSizeHint(self) -> QSize:
        return QSize(
            max(self._contents.minimumSizeHint().width() + self.look.px(4), self.look.px(225)),
            self.look.px(60),
        )

    def resizeEvent(self, event: QResizeEvent) -> None:
        # Left to itself, the scroll bar would appear briefly whenever the contents grew.
        policy, is_short = Qt.ScrollBarPolicy, self.height() < self.sizeHint().height()
        self._area.setVerticalScrollBarPolicy(
            policy.ScrollBarAsNeeded if is_short else policy.ScrollBarAlwaysOff
        )

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize):
            self.updateGeometry()
        return False

    def refresh(self) -> None:
        settings = self.session.document.settings
        if self._shown != (settings, self.look.zoom):
            self._shown = (settings, self.look.zoom)
            self._show_settings()
        training_state = self.session.snapshot.training_state
        self.slider.setEnabled(training_state is not None)
        if training_state is None:
            self.rate.setText(number(settings.learning_rate) if settings.learning_rate else "")
            self.limit.setText("")
        elif not self.session.is_stale:
            plan = training_state.plan
            rate = plan.segment(training_state.step)[0]
            self.slider.show_rate(rate, plan.stable_limit, plan.suggested_rate)
            if not self.rate.isModified() and self.rate.text() != number(rate):
                self.rate.setText(number(rate))
            self.limit.setText(limit_text(plan))
            self.batch_size.setSpecialValueText(f"Auto ({plan.batch_size:,})")

    def _show_settings(self) -> None:
        settings = self.session.document.settings
        solver = SOLVERS[settings.solver]
        self.rate.setFixedWidth(self.look.px(72))
        self.automatic.setVisible(bool(settings.learning_rate or settings.rate_changes))
        is_open = self.more.isChecked()
        show_icon(self.more, "chevron-down" if is_open else "chevron-right", self.look, "accent")
        for setting, field in self._extras.items():
            wanted = setting in solver.settings and (is_open or setting == "batch_size")
            self._form.setRowVisible(field, wanted)
        self.scale.setChecked(settings.scale)
        self.shuffle.setChecked(settings.shuffle)
        self.rule.setCurrentIndex(list(OPTIMIZERS).index(settings.rule))
        self.start.setText(
            "  ".join(spell(float(f"{value:.6g}")) for value in settings.start or ())
        )
        self.start.setCursorPosition(0)
        for counter, value in (
            (self.batch_size, settings.batch_size),
            (self.epochs, settings.epochs),
            (self.seed, settings.seed),
        ):
            with QSignalBlocker(counter):
                counter.setValue(min(value or 0, _LARGEST))

    def _switch(self, text: str, setting: str, tip: str) -> QCheckBox:
        box = described(QCheckBox(text), text, tip)
        box.clicked.connect(lambda on: self.context.player.restart(**{setting: on}))
        return box

    @staticmethod
    def _counter(name: str, at_zero: str, tip: str) -> QSpinBox:
        box = QSpinBox(maximum=_LARGEST)
        box.setSpecialValueText(at_zero)
        box.setKeyboardTracking(False)
        return described(box, name, tip)

    def _type_rate(self) -> None:
        if not self.rate.isModified():
            return
        self.rate.setModified(False)
        use_typed_rate(self.context, self.rate.text())
        self.refresh()

    def _type_start(self) -> None:
        problem = self.session.snapshot.problem
        if not self.start.isModified() or problem is None:
            return
        words = self.start.text().replace(";", " ").replace(", ", " ").split()
        names = problem.terms.names
        try:
            if words and len(words) != len(names):
                raise EditError(f"Type {len(names)} numbers separated by spaces: {listed(names)}.")
            self.context.player.restart(start=tuple(map(typed_setting, words)) or None)
        except SpringlineError as error:
            self.session.announced.emit(str(error))
        self._show_settings()
