"""Which picture of a fit suits a model: a line, a surface, or predicted against actual."""

from dataclasses import dataclass
from enum import StrEnum

from core.data.table import Column, Kind, Table
from core.model.design.spec import Input, ModelSpec

# With more levels than this, a line for each is unreadable.
MOST_GROUPS = 8


class Form(StrEnum):
    LINE = "line"
    SURFACE = "surface"
    PREDICTED = "predicted"


@dataclass(frozen=True)
class Picture:
    form: Form
    # The inputs along the axes.
    inputs: tuple[str, ...] = ()
    # A category that gets a line for each level.
    group: str | None = None
    # The inputs that are held at their means.
    held: tuple[str, ...] = ()


def numeric_inputs(table: Table, spec: ModelSpec) -> list[str]:
    return [name for name in spec.features if table[name].kind is not Kind.TEXT]


def possible_forms(table: Table, spec: ModelSpec) -> list[Form]:
    if len(spec.inputs) < 2:
        return [Form.LINE]
    has_surface = len(numeric_inputs(table, spec)) > 1
    return [form for form in Form if has_surface or form is not Form.SURFACE]


def choose_picture(
    table: Table, spec: ModelSpec, form: str = "", first: str = "", second: str = ""
) -> Picture:
    """The picture asked for, as far as it suits the model."""
    features, numeric = spec.features, numeric_inputs(table, spec)
    across = first if first in features else next(iter([*numeric, *features]), None)
    others = tuple(name for name in features if name != across)
    grouped = len(others) == 1 and others[0] not in numeric
    grouped = grouped and len(table.levels(others[0])) <= MOST_GROUPS
    if form not in possible_forms(table, spec):
        form = Form.SURFACE if len(numeric) == len(features) == 2 else Form.PREDICTED
        form = Form.LINE if grouped or not others else form
    if form == Form.PREDICTED:
        return Picture(Form.PREDICTED)
    if form == Form.SURFACE:
        pair = tuple(dict.fromkeys(n for n in (first, second, *numeric) if n in numeric))[:2]
        return Picture(Form.SURFACE, pair, held=tuple(n for n in features if n not in pair))
    inputs = () if across is None else (across,)
    return Picture(Form.LINE, inputs, *((others[0], ()) if grouped else (None, others)))


def drawable(table: Table, spec: ModelSpec) -> tuple[Table, ModelSpec] | None:
    """The table and roles to plot; None if there is nothing to plot or to draw points on.

    A table without data gets the columns and roles that points drawn by hand would fill.
    """
    if spec.target and spec.inputs:
        usable = all(name in table for name in spec.columns)
        return (table, spec) if usable and table[spec.target].kind is not Kind.TEXT else None
    if not table.columns:
        table = Table((Column.of_numbers("x", []), Column.of_numbers("y", [])))
    names = [column.name for column in table.columns if column.kind is Kind.NUMBER]
    if len(names) < 2 or not all(table[name].missing.all() for name in names):
        return None
    target = spec.target if spec.target in names else names[-1]
    return table, ModelSpec(target, (Input(next(name for name in names if name != target)),))
