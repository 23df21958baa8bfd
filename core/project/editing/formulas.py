"""Add and change formula columns. Each change is one undo step."""

from dataclasses import dataclass, replace

from core.data.edits import Edit, InsertColumn, ReplaceColumn
from core.data.formulas.columns import failure_sentence, formula_column, with_formulas
from core.data.formulas.sources import formulas_of
from core.data.formulas.tokens import reference
from core.data.table import Column, Kind, Table, distinct_names
from core.errors import EditError
from core.model.design.derived import with_current_formulas
from core.model.design.roles import retargeted
from core.model.design.spec import Input, ModelSpec
from core.present.table_use import Role
from core.project.document import Document
from core.project.editing.changes import Change, following_renames, retyped_spec
from core.wording import quoted


@dataclass(frozen=True)
class UsualFormula:
    """A formula of one column. In `name` and `formula`, {0} stands for that column."""

    label: str
    kind: Kind
    name: str
    formula: str


USUAL_FORMULAS = {
    "ln": UsualFormula("Natural logarithm, ln", Kind.NUMBER, "ln {0}", "ln({0})"),
    "log10": UsualFormula("Logarithm to base 10, log₁₀", Kind.NUMBER, "log10 {0}", "log10({0})"),
    "sqrt": UsualFormula("Square root", Kind.NUMBER, "√{0}", "sqrt({0})"),
    "square": UsualFormula("Square", Kind.NUMBER, "{0} squared", "{0}^2"),
    "reciprocal": UsualFormula("Reciprocal, 1/x", Kind.NUMBER, "1/{0}", "1 / {0}"),
    "standardise": UsualFormula(
        "Standardise", Kind.NUMBER, "{0} standardised", "({0} - mean({0})) / sd({0})"
    ),
    "lag": UsualFormula("Previous row", Kind.NUMBER, "Previous {0}", "lag({0})"),
    "month": UsualFormula("Month", Kind.DATE, "Month", "category(month({0}))"),
    "weekday": UsualFormula("Weekday", Kind.DATE, "Weekday", "category(weekday({0}))"),
    "year": UsualFormula("Year", Kind.DATE, "Year", "year({0})"),
}


def add_usual_formula(document: Document, position: int, key: str) -> Change:
    usual, source = USUAL_FORMULAS[key], document.table.names[position]
    name, formula = usual.name.format(source), usual.formula.format(reference(source))
    return add_formula(document, name, formula, position=position + 1)


def add_formula(
    document: Document,
    name: str,
    formula: str,
    role: Role | None = None,
    position: int | None = None,
) -> Change:
    """Add a column, by default at the end. One that has this formula already is used instead.

    A `name` that is taken gets a number.
    """
    if document.large_file:
        raise EditError(
            "The file is too large to edit. To add a formula, open the file from the command "
            "line with the --derive option."
        )
    table = document.table
    name = distinct_names([*table.names, name])[-1]
    column = with_formulas(table, {name: formula})[name]
    same = [other for other, text in formulas_of(table).items() if text == column.formula]
    if same:
        name, edit, remark = same[0], None, f"{quoted(same[0])} has this formula already."
    else:
        position = len(table.columns) if position is None else position
        edit, remark = InsertColumn(position, column), _remark("Added", column)
        table = edit.apply(table)[0]
    spec = with_role(table, document.spec, name, role)
    fields = {} if spec == document.spec else {"spec": spec}
    return Change("Add formula", edit, fields, remark, column=name)


def set_formula(
    document: Document, position: int | None, name: str, formula: str, role: Role | None = None
) -> Change:
    """Make the column at `position`, or a new last one, a formula column called `name`."""
    table, name = document.table, " ".join(name.split())
    old = None if position is None else table.columns[position]
    position = len(table.columns) if position is None else position
    put = InsertColumn if old is None else ReplaceColumn
    # The blank formula takes the name first, so that other formulas follow a new one.
    table = put(position, formula_column(name, "0", table.row_count)).apply(table)[0]
    table = with_formulas(table, {name: formula})
    fields = following_renames(document, {old.name: name} if old and old.name != name else {})
    spec = fields.get("spec", document.spec)
    if old and old.kind is not table[name].kind:
        spec = retyped_spec(spec, table, name)
    spec = with_role(table, spec, name, role)
    fields |= {} if spec == document.spec else {"spec": spec}
    column = with_current_formulas(table, spec)[name]
    edit: Edit = put(position, column)
    verb, label = ("Changed", "Edit formula") if old and old.formula else ("Added", "Add formula")
    return Change(label, edit, fields, _remark(verb, column), column=name)


def replace_by_values(table: Table, position: int) -> Change:
    column = table.columns[position]
    edit = ReplaceColumn(position, column.as_values())
    return Change("Replace formula", edit, remark=f"{quoted(column.name)} now holds plain values.")


def with_role(table: Table, spec: ModelSpec, name: str, role: Role | None) -> ModelSpec:
    if role is Role.TARGET:
        return retargeted(table, spec, name)
    if role is Role.WEIGHTS:
        return replace(spec.without(name), weights=name)
    if role is Role.INPUT and name not in spec.features:
        return spec.with_input(Input(name))
    return spec.without(name) if role is Role.UNUSED else spec


def _remark(verb: str, column: Column) -> str:
    is_shown = column.name != column.formula and len(column.formula) < 60
    formula = f" = {column.formula}" if is_shown else ""
    return f"{verb} {quoted(column.name)}{formula}. {failure_sentence(column)}".strip()
