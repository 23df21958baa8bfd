"""Formula columns that join the model in one step: a season, or weights from an uncertainty."""

from dataclasses import replace

from core.data.table import Kind, NameIndex
from core.errors import FitError
from core.model.design.seasons import Season, season_of
from core.model.design.uncertainties import WEIGHTS_NAMES, weights_formula
from core.present.table_use import Role
from core.project.document import Document
from core.project.editing.changes import Change
from core.project.editing.formulas import add_formula
from core.wording import quoted


def add_season(document: Document, date: str, season: Season) -> Change:
    """It replaces another season of the same cycle: quarters add nothing to months."""
    spec = document.spec
    for other in spec.features:
        found = season_of(document.table[other])
        if found and found[0] is not season and (found[0].cycle, found[1]) == (season.cycle, date):
            spec = spec.without(other)
    document = replace(document, spec=spec)
    is_taken = NameIndex(document.table.names).places(season.column_name)
    name = season.label if is_taken else season.column_name
    return replace(
        add_formula(document, name, season.formula(date), Role.INPUT), label="Add season"
    )


def weight_by_uncertainty(document: Document, uncertainty: str) -> Change:
    """Weight each row by 1/σ², on the scale that is fitted. σ stops being an input."""
    spec = document.spec
    if spec.loss == "logistic":
        raise FitError(
            "A yes/no target has no measurement uncertainty. To count some rows more than "
            "others, use row weights."
        )
    if document.table[uncertainty].kind is not Kind.NUMBER or spec.target in (None, uncertainty):
        raise FitError(
            f"{quoted(uncertainty)} cannot be the uncertainty. Choose a numeric column other "
            "than the target."
        )
    assert spec.target is not None
    formula = weights_formula(uncertainty, spec.target, log_target=spec.log_target)
    name = WEIGHTS_NAMES[spec.log_target]
    freed = replace(document, spec=replace(spec.without(uncertainty), weights=None))
    return replace(add_formula(freed, name, formula, Role.WEIGHTS), label="Weight by 1/σ²")


def with_change(document: Document, change: Change) -> Document:
    table = change.edit.apply(document.table)[0] if change.edit else document.table
    return replace(document, table=table, **change.fields)
