"""A column's uncertainties, and the row weights that follow from them."""

from core.data.formulas.tokens import reference
from core.data.table import Column, Kind, Table
from core.model.design.purposes import Purposes, words

# For the target itself, and for its logarithm.
WEIGHTS_NAMES = "1/σ²", "(y/σ)²"
# A column that is named so is not a ± in the measurement's own units.
_NOT_ABSOLUTE = frozenset(words("rel relative percent pct low lo lower minus high hi upper plus"))


def uncertainty_column(table: Table, name: str) -> Column | None:
    """The column that gives σ for each value of the column `name`, if the table has one."""
    purposes = Purposes(table)
    for column in purposes.numeric:
        if column.name == name or (column.formula and column.name.startswith(WEIGHTS_NAMES)):
            continue
        measured = purposes.measured_by(column)
        is_relative = "%" in column.name + column.unit and "%" not in name + table[name].unit
        if measured and measured.name == name and not is_relative:
            values = purposes.profile[column.name]
            if values.low >= 0 < values.high and _NOT_ABSOLUTE.isdisjoint(words(column.name)):
                return column
    return None


def weights_formula(uncertainty: str, target: str, *, log_target: bool) -> str:
    """1/σ² on the scale that is fitted. The uncertainty of ln y is σ/y."""
    if log_target:
        return f"({reference(target)} / {reference(uncertainty)})^2"
    return f"1 / {reference(uncertainty)}^2"


def uncertainty_behind(table: Table, weights: str | None, target: str) -> tuple[str, bool] | None:
    """The σ column that `weights` is computed from, and whether for the logarithm of `target`."""
    formula = table[weights].formula if weights and weights in table else ""
    for column in table.columns if formula else ():
        for log in (False, True):
            if column.kind is Kind.NUMBER and formula == weights_formula(
                column.name, target, log_target=log
            ):
                return column.name, log
    return None
