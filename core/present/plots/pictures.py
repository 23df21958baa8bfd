"""Which picture of a fit suits a model: a line, two classes, a surface, or its predictions."""

from collections import Counter
from dataclasses import dataclass
from enum import StrEnum

from core.data.formulas.sources import single_row_columns
from core.data.table import Column, Kind, Table
from core.model.design.spec import Input, ModelSpec

# With more levels than this, a line for each is unreadable.
MOST_GROUPS = 8


class Form(StrEnum):
    LINE = "line"
    CLASSES = "classes"
    SURFACE = "surface"
    PREDICTED = "predicted"


@dataclass(frozen=True)
class Picture:
    form: Form
    # The inputs along the axes.
    inputs: tuple[str, ...] = ()
    # A category whose levels get their own colour and, in a line picture, their own line.
    group: str | None = None
    # The inputs that are held at their means.
    held: tuple[str, ...] = ()
    # In a line picture, the inputs that formulas compute from the column along the axis.
    derived: tuple[str, ...] = ()


def numeric_inputs(table: Table, spec: ModelSpec) -> list[str]:
    return [name for name in spec.features if table[name].kind is not Kind.TEXT]


def formula_sources(table: Table, spec: ModelSpec) -> dict[str, str]:
    """For each input that a formula computes from one number or date, that column."""
    sources = {}
    for name in (name for name in spec.features if table[name].formula):
        match single_row_columns(table, [name]):
            case [source] if (
                source not in (name, spec.target) and table[source].kind is not Kind.TEXT
            ):
                sources[name] = source
    return sources


def line_columns(table: Table, spec: ModelSpec) -> list[str]:
    """The columns that a line picture can run along, the most telling first.

    That is one which gives several inputs or a season, as the fit is a single curve along it.
    """
    sources = formula_sources(table, spec)
    roots = Counter(sources.get(name, name) for name in spec.features)
    shared = [
        source
        for name, source in sources.items()
        if roots[source] > 1 or (table[name].kind is Kind.TEXT and table[source].kind is Kind.DATE)
    ]
    return list(dict.fromkeys([*shared, *numeric_inputs(table, spec), *spec.features, *roots]))


def possible_forms(table: Table, spec: ModelSpec) -> list[Form]:
    if len(spec.inputs) < 2:
        return [Form.LINE]
    numbers = len(numeric_inputs(table, spec))
    suits = {
        Form.CLASSES: spec.is_binary and numbers == len(spec.inputs) == 2,
        Form.SURFACE: numbers > 1,
    }
    return [form for form in Form if suits.get(form, True)]


def choose_picture(
    table: Table, spec: ModelSpec, form: str = "", first: str = "", second: str = ""
) -> Picture:
    """The picture asked for, as far as it suits the model."""
    features, numeric, forms = (
        spec.features,
        numeric_inputs(table, spec),
        possible_forms(table, spec),
    )
    columns = line_columns(table, spec)
    across = first if first in columns else next(iter(columns), None)
    derived = tuple(
        name for name, source in formula_sources(table, spec).items() if source == across
    )
    texts = (name for name in features if table[name].kind is Kind.TEXT)
    small = [name for name in texts if len(table.levels(name)) <= MOST_GROUPS]
    group = next((name for name in small if name not in (across, *derived)), None)
    held = tuple(name for name in features if name not in (across, group, *derived))
    if form not in forms:
        form = forms[1] if len(numeric) == len(features) == 2 else Form.PREDICTED
        form = form if held else Form.LINE
    if form == Form.PREDICTED:
        return Picture(Form.PREDICTED, group=None if spec.is_binary else next(iter(small), None))
    if form == Form.LINE:
        return Picture(Form.LINE, () if across is None else (across,), group, held, derived)
    pair = tuple(dict.fromkeys(n for n in (first, second, *numeric[:2]) if n in numeric))[:2]
    return Picture(Form(form), pair, held=tuple(n for n in features if n not in pair))


def drawable(table: Table, spec: ModelSpec) -> tuple[Table, ModelSpec] | None:
    """The table and roles to plot; None if there is nothing to plot or to draw points on.

    A table without data gets the columns and roles that points drawn by hand would fill.
    """
    if spec.target and spec.inputs:
        usable = all(name in table for name in spec.columns)
        usable = usable and (spec.is_binary or table[spec.target].kind is not Kind.TEXT)
        return (table, spec) if usable else None
    if not table.columns:
        table = Table((Column.of_numbers("x", []), Column.of_numbers("y", [])))
    names = [column.name for column in table.columns if column.kind is Kind.NUMBER]
    if len(names) < 2 or not all(table[name].missing.all() for name in names):
        return None
    target = spec.target if spec.target in names else names[-1]
    return table, ModelSpec(target, (Input(next(name for name in names if name != target)),))
