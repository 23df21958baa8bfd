"""Finding rows by a simple condition, such as "horsepower is greater than 200"."""

from enum import StrEnum

import numpy as np

from core.arrays import Indices, Mask
from core.data.cells import parse_entry
from core.data.table import Column, Kind
from core.errors import EditError


class Relation(StrEnum):
    ABOVE = "is greater than"
    AT_LEAST = "is at least"
    BELOW = "is less than"
    AT_MOST = "is at most"
    EQUAL = "is"
    UNEQUAL = "is not"
    CONTAINS = "contains"
    MISSING = "has no value"


_COMPARISONS: dict[Relation, np.ufunc] = {
    Relation.ABOVE: np.greater,
    Relation.AT_LEAST: np.greater_equal,
    Relation.BELOW: np.less,
    Relation.AT_MOST: np.less_equal,
    Relation.EQUAL: np.equal,
    Relation.UNEQUAL: np.not_equal,
}


def relations_for(kind: Kind) -> tuple[Relation, ...]:
    if kind is Kind.TEXT:
        return Relation.EQUAL, Relation.UNEQUAL, Relation.CONTAINS, Relation.MISSING
    return (*_COMPARISONS, Relation.MISSING)


def matching_rows(column: Column, relation: Relation, text: str = "") -> Indices:
    """Return the matching rows, ignoring case. Missing cells match only `MISSING`."""
    if relation is Relation.MISSING:
        return np.flatnonzero(column.missing)
    if not text.strip():
        raise EditError("Type a value to compare with.")
    if column.kind is Kind.TEXT:
        return np.flatnonzero(_matching_words(column, relation, text.strip().casefold()))
    value = parse_entry(text, column)
    if np.isnan(value):
        raise EditError(f"Type a {column.kind} to compare with.")
    return np.flatnonzero(_COMPARISONS[relation](column.values, value) & ~column.missing)


def _matching_words(column: Column, relation: Relation, wanted: str) -> Mask:
    codes, levels = column.categories
    if relation is Relation.CONTAINS:
        matches = [wanted in level.casefold() for level in levels]
    else:
        matches = [(level.casefold() == wanted) == (relation is Relation.EQUAL) for level in levels]
    return np.array([*matches, False])[codes]
