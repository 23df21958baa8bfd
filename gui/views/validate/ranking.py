"""Which inputs matter? Every candidate column, ranked by the lasso path, to tick and apply."""

from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QEvent,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
    Signal,
)
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHeaderView, QTableView, QWidget

from core.data.table import Table
from core.model.design.spec import ModelSpec
from core.model.selection.ranking import TASK, Ranking, ranking_basis
from core.present.regularisation import OPTIMISTIC, ranking_error_tip, ranking_verdict
from core.project.ranking import ranking_of
from core.wording import count, number
from gui.app.context import Context
from gui.views.validate.path_panel import PathPanel
from gui.views.validate.path_plots import WeightPaths, named_paths
from gui.widgets.basics import (
    ElidedLabel,
    button,
    column,
    described,
    label,
    left_to_right,
    row,
    tooltip,
)
from gui.widgets.keys import claim_key

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
_ROOT = QModelIndex()
_ORDER_TIP = "The inputs, in the order in which the lasso selects them as λ decreases."


class _Inputs(QAbstractTableModel):
    ticks_changed = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.ranking: Ranking | None = None
        # The index of the marked λ.
        self.point = 0
        self.ticked: set[str] = set()

    def show(self, ranking: Ranking) -> None:
        self.beginResetModel()
        self.ranking = ranking
        self.endResetModel()
        self.tick_first(ranking.fewest or ranking.best_size)

    def tick_at(self, point: int) -> None:
        assert self.ranking is not None
        self.tick_first(int(self.ranking.entered[point]), point)

    def tick_first(self, size: int, point: int | None = None) -> None:
        assert self.ranking is not None
        self.point = self.ranking.point_of(size) if point is None else point
        self.ticked = set(self.ranking.first(size))
        self.dataChanged.emit(self.index(0, 0), self.index(self.rowCount() - 1, 1))
        self.ticks_changed.emit()

    def toggle(self, place: int) -> None:
        assert self.ranking is not None
        self.ticked ^= {self.ranking.inputs[place].name}
        self.dataChanged.emit(self.index(place, 0), self.index(place, 0))
        self.ticks_changed.emit()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.ranking.inputs) if self.ranking and not parent.isValid() else 0

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else 2

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        return flags if index.column() else flags | Qt.ItemFlag.ItemIsUserCheckable

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        assert self.ranking is not None
        name = self.ranking.inputs[index.row()].name
        if role == Role.TextAlignmentRole:
            return _alignment(index.column())
        if role == Role.ToolTipRole:
            return tooltip(name)
        if index.column() and role == Role.DisplayRole:
            error = self.ranking.error_with(index.row() + 1)
            return "–" if error is None else number(error, steady=True)
        if index.column():
            return None
        if role == Role.CheckStateRole:
            return Qt.CheckState.Checked if name in self.ticked else Qt.CheckState.Unchecked
        return left_to_right(f"{index.row() + 1}. {name}") if role == Role.DisplayRole else None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if role == Role.CheckStateRole:
            self.toggle(index.row())
        return role == Role.CheckStateRole

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> Any:
        if orientation is Qt.Orientation.Vertical or self.ranking is None:
            return None
        text, tip = "Input", _ORDER_TIP
        if section:
            text, tip = f"CV {self.ranking.error_name}", ranking_error_tip(self.ranking)
        values = {Role.DisplayRole: text, Role.ToolTipRole: tooltip(tip)}
        return _alignment(section) if role == Role.TextAlignmentRole else values.get(Role(role))


def _alignment(position: int) -> Qt.AlignmentFlag:
    side = Qt.AlignmentFlag.AlignRight if position else Qt.AlignmentFlag.AlignLeft
    return side | Qt.AlignmentFlag.AlignVCenter


class _List(QTableView):
    def __init__(self, inputs: _Inputs) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self._inputs = inputs
        self.setModel(inputs)
        described(self, "Ranked inputs").setAccessibleDescription("Space ticks an input.")
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Space:
            return claim_key(event, lambda: self._inputs.toggle(max(self.currentIndex().row(), 0)))
        return super().event(event)


class RankingPanel(PathPanel[Ranking]):
    def __init__(self, context: Context) -> None:
        super().__init__(context, TASK)
        # The key after a choice was applied, and that of the ranking, which then stays in view.
        self._applied: tuple[object, object] | None = None
        self._inputs = _Inputs(self)
        self._inputs.ticks_changed.connect(self._show_ticks)
        self.list = _List(self._inputs)
        self.plot = WeightPaths(self.look, is_interactive=not context.bare)
        self.plot.setAccessibleDescription(
            "Click a λ, or press Left and Right, to tick its inputs."
        )
        self.plot.strength_chosen.connect(self._inputs.tick_at)
        self._verdict = described(label(wrap=True), "Verdict")
        hint = ElidedLabel("or click the plot", "muted")
        self._notes = described(label(role="muted", wrap=True), "Notes on the ranking")
        self._fewest = button(
            "Fewest",
            lambda: self._tick_advised(is_best=False),
            "Tick the fewest inputs whose error is within one standard error of the lowest.",
            "link",
        )
        self._best = button(
            "Lowest error",
            lambda: self._tick_advised(is_best=True),
            "Tick the inputs with the lowest cross-validated error.",
            "link",
        )
        self._apply = button(
            "Use these inputs", self._use, "Use the ticked inputs in the model.", "primary"
        )
        warning = described(label(OPTIMISTIC, "warning", wrap=True), "Caution")
        ticks = row(label("Tick:", "muted"), self._fewest, self._best, hint, None, spacing=2)
        middle = row((self.list, 4), (self.plot, 5))
        if context.bare:
            self.body.setLayout(column(self._verdict, (middle, 1)))
        else:
            ending = row((warning, 1), self._apply)
            self.body.setLayout(
                column(self._verdict, ticks, (middle, 1), self._notes, ending, spacing=4)
            )
        self.arrange()

    def refresh(self) -> None:
        document = self.session.document
        key = _key(document.table, document.spec)
        is_applied = self._applied == (key, self.work.key)
        ranking = self.ask(self.work.key if is_applied else key, lambda: ranking_of(document))
        if ranking is None:
            return
        self.list.verticalHeader().setDefaultSectionSize(self.look.px(23))
        if ranking is not self._inputs.ranking:
            self._inputs.show(ranking)
            self._verdict.setText(ranking_verdict(ranking))
            self._notes.setText(" ".join(ranking.notes))
            self._notes.setVisible(bool(ranking.notes) and not self.context.bare)
            self._fewest.setText(f"Fewest ({ranking.fewest:,})")
            self._best.setText(f"Lowest error ({ranking.best_size:,})")
        self._show_ticks()

    def _show_ticks(self) -> None:
        ranking, point, ticked = self._inputs.ranking, self._inputs.point, self._inputs.ticked
        assert ranking is not None
        colours = len(self.look.theme.groups)
        model = self.session.snapshot.problem
        named = named_paths(ranking.path, ranking.main_terms[:colours], model, colours)
        self.plot.show_path(ranking.path, None, named)
        self.plot.mark(ranking.path.strengths[point])
        is_used = ticked == set(self.session.document.spec.features)
        these = "this input" if len(ticked) == 1 else f"these {len(ticked):,} inputs"
        self._apply.setText("In use" if is_used and ticked else f"Use {these}")
        if not ticked:
            self._apply.setText("Tick an input")
        if is_used and self._apply.hasFocus():
            self.list.setFocus()
        for each in (self._fewest, self._best, self._apply):
            each.setAccessibleName(each.text())
        self._apply.setEnabled(bool(ticked) and not is_used)

    def _tick_advised(self, *, is_best: bool) -> None:
        if ranking := self._inputs.ranking:
            self._inputs.tick_first(ranking.best_size if is_best else ranking.fewest)

    def _use(self) -> None:
        if ranking := self._inputs.ranking:
            spec = ranking.applied_to(self.session.document.spec, self._inputs.ticked)
            self._applied = _key(self.session.table, spec), self.work.key
            self.session.edit("Choose inputs", spec=spec)
            self.session.announced.emit(f"The model now has {count(len(spec.inputs), 'input')}.")
            self.invalidate()


def _key(table: Table, spec: ModelSpec) -> object:
    return table, ranking_basis(table, spec)
