"""The model dialog's list of columns: tick the inputs, and shape the highlighted ones."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QHeaderView,
    QLineEdit,
    QSpinBox,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from core.data.cells import parse_column
from core.data.table import Column, Kind, level_order
from core.model.design.spec import MAX_DEGREE, Input
from core.project.editing.changes import Change, retype_column
from core.wording import count, quoted
from gui.app.session import Session
from gui.widgets.basics import ElidedLabel, button, column, described, framed, label, row
from gui.widgets.choices import choice, offer

_KINDS = {Kind.NUMBER: "number", Kind.DATE: "date", Kind.TEXT: "category"}
_FEW_COLUMNS = 10
_GLANCE = 50


class InputList(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._items: dict[str, QTreeWidgetItem] = {}
        self._category: Input | None = None
        self._filter = described(QLineEdit(placeholderText="Find a column"), "Find a column")
        self._filter.textChanged.connect(self._apply_filter)
        tick_all = button("All numbers", self._tick_all, "Tick every listed number.", "link")
        tick_none = button("None", self._tick_none, "Untick every listed column.", "link")
        self._list = described(QTreeWidget(), "Inputs", "The columns that predict the target.")
        self._list.setColumnCount(2)
        self._list.setStyleSheet("QTreeView::item { padding: 0.15em 0; }")
        self._list.setHeaderHidden(True)
        self._list.setRootIsDecorated(False)
        self._list.setUniformRowHeights(True)
        self._list.setAllColumnsShowFocus(True)
        self._list.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self._list.header().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self._list.itemChanged.connect(self._ticked)
        self._list.itemSelectionChanged.connect(self._show_shape)

        self._subject = ElidedLabel()
        self._degree = described(
            QSpinBox(minimum=1, maximum=MAX_DEGREE, prefix="Degree "),
            "Degree",
            "The highest power of the input: 1 gives a straight line, 2 a parabola.",
        )
        self._degree.setKeyboardTracking(False)
        self._degree.valueChanged.connect(self._set_degree)
        self._log = described(
            QCheckBox("Log"), "Log of the input", "Use the input's natural logarithm in its place."
        )
        self._log.clicked.connect(self._set_log)
        self._as_category = described(
            QCheckBox("Category"),
            "Treat as a category",
            "For numbers that are codes: each value gets a coefficient of its own.",
        )
        self._as_category.clicked.connect(self._retype)
        self._baseline = choice("Baseline", tip="The level that the others are compared with.")
        self._baseline.setMinimumContentsLength(20)
        self._baseline.hide()
        self._baseline.activated.connect(self._set_baseline)
        self.setLayout(
            column(
                row(label("Inputs", "heading"), None, self._filter, tick_all, tick_none),
                (framed(column(self._list), margins=(4, 4)), 1),
                self._subject,
                row(
                    self._degree,
                    self._log,
                    self._baseline,
                    self._as_category,
                    None,
                    spacing=12,
                ),
            )
        )

    def show_spec(self) -> None:
        spec, table = self._session.document.spec, self._session.table
        inputs = {item.name: item for item in spec.inputs}
        names = [name for name in table.names if name != spec.target]
        with QSignalBlocker(self._list):
            if names != list(self._items):
                self._list.clear()
                self._items = {name: QTreeWidgetItem(self._list, [name]) for name in names}
                if first := next((self._items[n] for n in names if n in inputs), None):
                    self._list.setCurrentItem(first)
                self._filter.setVisible(len(names) > _FEW_COLUMNS)
                self._filter.clear()
            for name, entry in self._items.items():
                state = Qt.CheckState.Checked if name in inputs else Qt.CheckState.Unchecked
                entry.setCheckState(0, state)
                shape = _shape(table[name].kind, inputs.get(name))
                entry.setText(1, "row weights" if name == spec.weights else shape)
        self._show_shape()

    def _show_shape(self) -> None:
        """Point the controls below the list at the highlighted inputs."""
        numbers, categories = self._highlighted(text=False), self._highlighted(text=True)
        is_category = len(categories) == 1 and not numbers
        shaped = categories if is_category else numbers
        if len(shaped) == 1:
            self._subject.setText(f"Shape of {quoted(shaped[0].name)}")
        else:
            several = f"Shape of {count(len(shaped), 'input')}"
            self._subject.setText(several if shaped else "Highlight a ticked input to shape it")
        # Hide before showing: with all three visible at once, the dialog would grow.
        if not is_category:
            self._baseline.hide()
        for control in (self._degree, self._log):
            control.setVisible(not is_category)
            control.setEnabled(bool(numbers))
        self._baseline.setVisible(is_category)
        with QSignalBlocker(self._degree):
            self._degree.setValue(max((item.degree for item in numbers), default=1))
        self._log.setChecked(bool(numbers) and all(item.log for item in numbers))
        self._category = categories[0] if is_category else None
        self._as_category.setChecked(is_category)
        self._as_category.setEnabled(self._retypable() is not None)
        self.show_levels()

    def show_levels(self) -> None:
        """The levels come from the fit, since sorting those of an identifier can take seconds."""
        if item := self._category:
            problem = self._session.snapshot.problem
            fitted = problem.terms.levels.get(item.name, ()) if problem else ()
            levels = sorted(filter(None, {*fitted, item.baseline}), key=level_order)
            entries = [(f"Baseline: {level}", level) for level in levels]
            offer(self._baseline, [("Baseline: first level", None), *entries], item.baseline)

    def _highlighted(self, *, text: bool) -> list[Input]:
        names, table = {e.text(0) for e in self._list.selectedItems()}, self._session.table
        return [
            item
            for item in self._session.document.spec.inputs
            if item.name in names and (table[item.name].kind is Kind.TEXT) == text
        ]

    def _reshape(self, action: str, *, text: bool = False, **changes: Any) -> None:
        spec, shaped = self._session.document.spec, set(self._highlighted(text=text))
        inputs = tuple(replace(item, **changes) if item in shaped else item for item in spec.inputs)
        if inputs != spec.inputs:
            self._session.edit(action, spec=replace(spec, inputs=inputs))

    def _set_degree(self, degree: int) -> None:
        self._reshape("Change degree", degree=degree)

    def _set_log(self, log: bool) -> None:
        self._reshape("Change logarithm", log=log)

    def _set_baseline(self) -> None:
        self._reshape("Change baseline", text=True, baseline=self._baseline.currentData())

    def _retypable(self) -> Column | None:
        """The one highlighted input, if it holds numbers, as such or as the names of levels."""
        items = self._highlighted(text=False) + self._highlighted(text=True)
        if len(items) != 1 or self._session.is_read_only:
            return None
        found = self._session.table[items[0].name]
        glance = [found.text_at(at) for at in range(min(len(found), _GLANCE))]
        is_numeric = found.kind is Kind.NUMBER or parse_column("", glance).kind is Kind.NUMBER
        return found if is_numeric else None

    def _retype(self, as_category: bool) -> None:
        session, before = self._session, self._session.document
        if (found := self._retypable()) is None:
            return

        def done(change: Change) -> None:
            if session.table is before.table and session.document.spec == before.spec:
                session.apply(change)
            self._show_shape()

        kind = Kind.TEXT if as_category else Kind.NUMBER
        job = partial(retype_column, before, before.table.names.index(found.name), kind)
        session.worker.submit("model.retype", job, done, task="Editing")

    def _ticked(self, entry: QTreeWidgetItem) -> None:
        spec, name = self._session.document.spec, entry.text(0)
        self._list.setCurrentItem(entry)
        if name in spec.features:
            self._session.edit("Remove input", spec=spec.without(name))
        else:
            self._session.edit("Add input", spec=spec.with_input(Input(name)))

    def _listed(self) -> list[str]:
        return [name for name, entry in self._items.items() if not entry.isHidden()]

    def _tick_all(self) -> None:
        spec, table = self._session.document.spec, self._session.table
        used = set(spec.columns)
        names = [n for n in self._listed() if table[n].kind is Kind.NUMBER and n not in used]
        if names:
            inputs = (*spec.inputs, *map(Input, names))
            self._session.edit("Add inputs", spec=replace(spec, inputs=inputs))

    def _tick_none(self) -> None:
        spec = self._session.document.spec
        if names := set(self._listed()) & set(spec.features):
            inputs = tuple(item for item in spec.inputs if item.name not in names)
            pairs = tuple(pair for pair in spec.interactions if names.isdisjoint(pair))
            spec = replace(spec, inputs=inputs, interactions=pairs)
            self._session.edit("Remove inputs", spec=spec)

    def _apply_filter(self, text: str) -> None:
        for name, entry in self._items.items():
            entry.setHidden(text.strip().casefold() not in name.casefold())


def _shape(kind: Kind, item: Input | None) -> str:
    parts = [_KINDS[kind]]
    if item and kind is Kind.TEXT:
        parts += [f"baseline {item.baseline}"] * (item.baseline is not None)
    elif item:
        parts += ["log"] * item.log + [f"degree {item.degree}"] * (item.degree > 1)
    return ", ".join(parts)
