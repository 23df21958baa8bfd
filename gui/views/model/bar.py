"""The model as a sentence: predict this from these, with this loss, by this solver."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QResizeEvent, QStandardItemModel

from core.model.losses import LOSSES
from core.solvers.settings import SOLVERS
from gui.app.context import Context, View
from gui.views.model.chips import ChipRow, parts_of
from gui.views.model.editor import ModelEditor
from gui.views.model.input_menus import fill_add_menu
from gui.views.model.loss_menu import fill_loss_menu, loss_text
from gui.views.model.offer import OfferLine
from gui.views.model.parameters import ParameterRow
from gui.views.model.target_menu import fill_level_menu, fill_target_menu, predicted_level
from gui.widgets.basics import button, column, described, label, row
from gui.widgets.choices import SHORT_TEXT, choice
from gui.widgets.icons import show_icon
from gui.widgets.menus import LiveMenu, MenuButton, close_menus

_WATCH = "Watch gradient descent"
_NO_LEVEL = "which level?"
_SOLVER_NAMES = {
    "qr": "Exact",
    "normal": "Normal equations",
    "pinv": "Pseudo-inverse",
    "batch": "Gradient descent",
    "minibatch": "Mini-batch",
    "sgd": "Stochastic",
}
# In a narrower bar, the sentence gets the room of the longer captions.
_ROOMY_WIDTH = 1180


class ModelBar(View):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._editor = editor = ModelEditor(self.session)
        tip = "The column to predict. Point at a column in the menu to choose its inputs too."
        self.target = MenuButton("Target", partial(fill_target_menu, editor), tip, "target")
        tip = "The level whose probability is predicted, against all the others."
        self.level = MenuButton("Predicted level", partial(fill_level_menu, editor), tip, "target")
        self._equals = label("=", "muted")
        self.add = MenuButton("Add input", self._fill_add_menu, "Add or remove inputs.", "add")
        self.add.show_text("+ Input")
        self.chips = ChipRow(self.look, self.add)
        tip = "Choose the loss function, a penalty and row weights."
        self.loss = MenuButton("Loss", partial(fill_loss_menu, editor), tip)
        tip = "The method that finds the coefficients: exactly, or step by step."
        self.solver = choice("Solver", [(each.label, key) for key, each in SOLVERS.items()], tip)
        self.solver.activated.connect(
            lambda: context.player.choose_solver(self.solver.currentData())
        )
        tip = "See the same fit found step by step, with its loss curve and landscape."
        self.watch = button(_WATCH, context.player.play, tip, "primary")
        show_icon(self.watch, "play", self.look, "on_accent")
        self.parameters, self.offer = ParameterRow(context, editor), OfferLine(context, editor)
        sentence = row(
            *(label("Predict", "muted"), self.target, self._equals, self.level),
            *(label("from", "muted"), (self.chips, 1)),
            *(label("Loss", "muted"), self.loss, label("Solver", "muted"), self.solver, self.watch),
            spacing=7,
        )
        self.setLayout(column(sentence, self.parameters, self.offer, spacing=5))
        described(self, "Model")
        self._shown: object = None
        self._table = self.session.table
        self.session.document_changed.connect(self.invalidate)
        self.session.lesson_changed.connect(self.invalidate)

    def open_target_menu(self) -> None:
        self.target.setFocus()
        self.target.showMenu()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_to_width()

    def refresh(self) -> None:
        document, snapshot = self.session.document, self.session.snapshot
        spec, level = document.spec, predicted_level(self._editor)
        self.watch.setEnabled(snapshot.problem is not None)
        self.parameters.refresh()
        self.offer.refresh()
        if document.table is not self._table:
            # An open menu may list columns that are gone.
            self._table = document.table
            close_menus(self)
        if self._editor.has_new_target and not self.session.is_stale:
            self._editor.has_new_target = False
            if level is None and len(snapshot.target_levels) > 2:
                QTimer.singleShot(0, self.level, self.level.showMenu)
        if self._shown == (shown := (spec, level, document.settings.solver, self.look.zoom)):
            return
        self._shown = shown
        name = f"ln({spec.target})" if spec.log_target else spec.target
        self.target.show_text(name or "which column?")
        self.level.show_text(level or _NO_LEVEL)
        for widget in (self._equals, self.level):
            widget.setVisible(spec.target is not None and LOSSES[spec.loss].is_binary)
        self.loss.show_text(loss_text(spec))
        self._show_solvers()
        self.chips.show_parts(parts_of(self._editor))
        self._fit_to_width()

    def _show_solvers(self) -> None:
        spec, entries = self.session.document.spec, self.solver.model()
        assert isinstance(entries, QStandardItemModel)
        for index, solver in enumerate(SOLVERS.values()):
            entry = entries.item(index)
            entry.setText(solver.label_for(spec))
            entry.setData(_SOLVER_NAMES.get(solver.key, solver.label), SHORT_TEXT)
            entry.setToolTip(solver.description_for(spec))
            entry.setEnabled(solver.applies_to(spec))
        self.solver.setCurrentIndex(self.solver.findData(self.session.document.settings.solver))
        self.solver.updateGeometry()

    def _fit_to_width(self) -> None:
        is_roomy = self.width() >= self.look.px(_ROOMY_WIDTH)
        self.watch.setText(_WATCH if is_roomy else "Watch descent")
        self.target.setMaximumWidth(max(self.width() // 6, self.look.px(120)))
        # The question must stay readable.
        least = self.level.sizeHint().width() * (self.level.shown_text == _NO_LEVEL)
        self.level.setMinimumWidth(least)
        self.level.setMaximumWidth(max(self.width() // 9, self.look.px(110), least))

    def _fill_add_menu(self, menu: LiveMenu) -> None:
        fill_add_menu(self._editor, self.context.commands["rank_inputs"], menu)
