"""Choosing the target and ticking inputs in one list, for tables too wide to scroll through."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTreeWidget, QTreeWidgetItem

from core.data.table import Kind
from core.explain.table_use import ROLE_MEANINGS, Role
from core.model.spec import Input
from core.wording import count
from gui.table.dialogs.base import TableDialog
from gui.table.editor import Editor
from gui.widgets.basics import button, choice, described, label, row

_TICKED, _CLEAR = Qt.CheckState.Checked, Qt.CheckState.Unchecked


class RolesDialog(TableDialog):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor.grid, editor.session, "Target and inputs", "OK")
        self._editor, self._spec = editor, self.session.document.spec
        numeric = [(c.name, c.name) for c in self.table.columns if c.kind is not Kind.TEXT]
        self._target = choice("Target", numeric, ROLE_MEANINGS[Role.TARGET])
        self._target.setCurrentIndex(self._target.findData(self._spec.target))
        self._target.currentIndexChanged.connect(self._retarget)
        search = QLineEdit(placeholderText="Find a column", clearButtonEnabled=True)
        described(search, "Find a column").textChanged.connect(self._filter)
        self._list = QTreeWidget(columnCount=2)
        self._list.setRootIsDecorated(False)
        self._list.setUniformRowHeights(True)
        self._list.setAccessibleName("Inputs")
        header = self._list.header()
        header.hide()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        header.resizeSection(1, editor.grid.look.px(70))
        self._items = {c.name: QTreeWidgetItem([c.name, c.kind]) for c in self.table.columns}
        self._list.addTopLevelItems(list(self._items.values()))
        self._show_spec()
        self._list.itemChanged.connect(self._read_ticks)
        inputs = described(label("from these inputs x", "heading"), "", ROLE_MEANINGS[Role.INPUT])
        self.lay_out(
            row(label("Predict y", "heading"), (self._target, 1)),
            inputs,
            row(
                (search, 1),
                button("All", lambda: self._tick_listed(_TICKED), "Tick every listed column"),
                button("None", lambda: self._tick_listed(_CLEAR), "Untick every listed column"),
            ),
            (self._list, 1),
        )
        self.resize(editor.grid.look.px(380), min(editor.grid.look.px(460), 680))

    def accept(self) -> None:
        self._editor.set_roles(self._spec)
        super().accept()

    def _show_spec(self) -> None:
        spec, features = self._spec, set(self._spec.features)
        taken = {spec.weights: Role.WEIGHTS.value, spec.target: Role.TARGET.value}
        self._list.blockSignals(True)
        for name, item in self._items.items():
            item.setCheckState(0, _TICKED if name in features else _CLEAR)
            item.setText(1, taken.get(name, self.table[name].kind.value))
            item.setDisabled(name in taken)
        self._list.blockSignals(False)
        self.say(f"{count(len(features), 'input')} of {count(len(self._items), 'column')}")

    def _retarget(self) -> None:
        self._spec = self._spec.with_target(self._target.currentData())
        self._show_spec()

    def _filter(self, text: str) -> None:
        for name, item in self._items.items():
            item.setHidden(text.strip().casefold() not in name.casefold())

    def _tick_listed(self, state: Qt.CheckState) -> None:
        self._list.blockSignals(True)
        for item in self._items.values():
            if not item.isHidden() and not item.isDisabled():
                item.setCheckState(0, state)
        self._read_ticks()

    def _read_ticks(self) -> None:
        """Inputs that stay keep their order, powers and baselines."""
        ticked = [name for name, item in self._items.items() if item.checkState(0) is _TICKED]
        spec, wanted, had = self._spec, set(ticked), set(self._spec.features)
        self._spec = replace(
            spec,
            inputs=(
                *(item for item in spec.inputs if item.name in wanted),
                *(Input(name) for name in ticked if name not in had),
            ),
            interactions=tuple(pair for pair in spec.interactions if wanted.issuperset(pair)),
        )
        self._show_spec()
