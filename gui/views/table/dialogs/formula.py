"""Writing or changing a column's formula, with a preview of its values."""

import re
from dataclasses import dataclass, replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit

from core.data.edits import Prepared
from core.data.formulas.columns import failure_sentence, fixed_values
from core.data.formulas.syntax import names_in
from core.data.formulas.tokens import FormulaError, reference
from core.data.order import RowOrder
from core.data.table import Kind, Table, distinct_names, folded
from core.errors import SpringlineError
from core.model.design.spec import ModelSpec
from core.present.table_use import Role, column_roles
from core.project.document import Document
from core.project.editing.changes import Change
from core.project.editing.formulas import set_formula
from core.wording import count
from gui.app.editing import QUICK_CELLS
from gui.views.table.dialogs.base import TableDialog
from gui.views.table.dialogs.formula_field import FormulaField
from gui.views.table.editor import Editor
from gui.widgets.basics import button, described, label, row
from gui.widgets.choices import choice

_PREVIEW_ROWS, _PREVIEW_SOURCES, _LONGEST_NAME = 100, 3, 30
_ROLES = (Role.UNUSED, Role.INPUT, Role.TARGET, Role.WEIGHTS)


@dataclass(frozen=True)
class _Outcome:
    change: Change
    # The first rows of the sources, and of the column itself.
    preview: Table
    summary: str
    has_failures: bool


class FormulaDialog(TableDialog):
    def __init__(self, editor: Editor, position: int | None = None, text: str = "") -> None:
        """It replaces the column at `position`, or else adds one."""
        table, look = editor.session.table, editor.grid.look
        old = None if position is None else table.columns[position]
        words = ("Edit formula", "Apply") if old and old.formula else ("New formula column", "Add")
        super().__init__(editor.grid, editor.session, *words)
        self._editor, self._position = editor, position
        self._others = [column.name for column in table.columns if column is not old]
        self._outcome: _Outcome | None = None
        self._span: tuple[int, int] | None = None
        self._is_confirmed = False
        # A name that nobody chose, such as "Column 4" or the formula itself, follows the formula.
        unchosen = (
            distinct_names([*self._others, ""])[-1],
            _default_name(old.formula if old else ""),
        )
        is_named = old is not None and folded(old.name) not in map(folded, unchosen)
        self._name = described(QLineEdit(old.name if old and is_named else ""), "Column name")
        roles = column_roles(self.session.document.spec)
        self._old_role = roles.get(old.name, Role.UNUSED) if old else Role.UNUSED
        self._role = choice("Use as", [(role.capitalize(), None) for role in _ROLES])
        self._role.setCurrentIndex(_ROLES.index(self._old_role))
        self.field = FormulaField(look, self._others)
        self.field.setPlaceholderText(_example(table, self._others))
        self.field.set_formula(text or (old.formula if old else ""))
        self.preview = self.preview_grid(look, 7)
        columns = button("Insert column…", self.field.list_columns, role="link")
        functions = button("Insert function…", self.field.list_functions, role="link")
        for link in (columns, functions):
            link.setAutoDefault(False)
        self.lay_out(
            row(label("Name"), (self._name, 1), label("Use as"), self._role),
            self.field,
            self.status,
            row(columns, functions, None),
            (self.preview, 1),
        )
        self.status.setMinimumHeight(2 * self.status.fontMetrics().lineSpacing())
        self.status.setAlignment(Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignLeft)
        for signal in (self._name.textChanged, self.field.textChanged, self._role.activated):
            signal.connect(self._compute)
        self.field.submitted.connect(self.accept)
        self.setMinimumWidth(look.px(520))
        self.field.setFocus()
        self._compute()

    def accept(self) -> None:
        """If the values are still being computed, it closes once they are."""
        if self._outcome is None:
            self._is_confirmed = self.session.worker.is_busy(self.channel)
            if not self._is_confirmed:
                self.field.underline(self._span)
                self.set_status(self.status.text(), "error")
            return
        super().accept()
        self._editor.apply(self._outcome.change)

    def _compute(self) -> None:
        text, document, position = self.field.toPlainText(), self.session.document, self._position
        role = _ROLES[self._role.currentIndex()]
        default = distinct_names([*self._others, _default_name(text)])[-1]
        self._name.setPlaceholderText(default if text.strip() else "Optional")
        name, new_role = (
            self._name.text().strip() or default,
            None if role is self._old_role else role,
        )
        self._outcome, self._is_confirmed = None, False
        self.session.worker.submit(
            self.channel,
            lambda: _outcome(document, set_formula(document, position, name, text, new_role)),
            self._show,
            self._show_error,
            task=None,
            quick=self.table.row_count <= QUICK_CELLS,
        )

    def _show(self, outcome: _Outcome) -> None:
        self._outcome = outcome
        self.field.underline(None)
        self.preview.show_table(outcome.preview, RowOrder(), ModelSpec())
        self.set_status(outcome.summary, "warning" if outcome.has_failures else "muted")
        self.confirm.setEnabled(True)
        if self._is_confirmed:
            self.accept()

    def _show_error(self, error: SpringlineError) -> None:
        text, span, reason = self.field.toPlainText(), None, str(error)
        if isinstance(error, FormulaError):
            span, reason = error.span, error.reason
        if not text.strip():
            reason = "Combine columns with + − * / ^. Type the start of a name to complete it."
        # A fault at the very end may only be unfinished typing.
        is_open = span is not None and (span[1] >= len(text.rstrip()) or text[span[0]] == "(")
        is_open, self._span = is_open and not self._is_confirmed, span
        self.field.underline(None if is_open else span)
        self.set_status(reason, "muted" if is_open or not text.strip() else "error")
        shown = Table(tuple(self.table[name] for name in self._others[:50]))
        self.preview.show_table(shown.take(slice(_PREVIEW_ROWS)), RowOrder(), ModelSpec())
        self.confirm.setEnabled(False)


def _outcome(document: Document, change: Change) -> _Outcome:
    assert change.edit is not None
    assert change.column is not None
    edited, undo = change.edit.apply(document.table)
    table = replace(document, table=edited, **change.fields).table
    column = table[change.column]
    sources = (table[name] for name in names_in(column.formula)[:_PREVIEW_SOURCES])
    preview = Table((*sources, column)).take(slice(_PREVIEW_ROWS))
    filled = table.row_count - len(column.unusable)
    parts = [
        f"{filled:,} of {count(table.row_count, 'row')} have a value.",
        failure_sentence(column),
    ]
    if column.kind is Kind.TEXT:
        parts.append(f"It has {count(len(column.categories[1]), 'category', 'categories')}.")
    if fixed := fixed_values(column)[:4]:
        parts.append(f"In the training rows, {', '.join(f'{a} = {b}' for a, b in fixed)}.")
    change = replace(change, edit=Prepared((table, undo)))
    return _Outcome(change, preview, " ".join(filter(None, parts)), bool(parts[1]))


def _default_name(formula: str) -> str:
    name = " ".join(re.sub(r"^\s*=|[\[\]]", "", formula).split())
    return name if 0 < len(name) <= _LONGEST_NAME else "Formula"


def _example(table: Table, names: list[str]) -> str:
    numeric = [reference(name) for name in names[:50] if table[name].kind is Kind.NUMBER]
    if len(numeric) < 2:
        return f"Such as ln({[*numeric, 'x'][0]})"
    return f"Such as {numeric[1]} / {numeric[0]} or ln({numeric[0]})"
