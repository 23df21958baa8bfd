"""A yes/no target: which of a column's values counts as 1."""

from collections.abc import Sequence

import numpy as np

from core.data.table import Column, Kind, level_order, spell
from core.errors import FitError
from core.model.design.rows import RowSet
from core.model.design.spec import ModelSpec
from core.model.design.terms import BinaryTarget, Rows, Terms, Variable
from core.wording import listed, quoted

# A numeric column with more values than this holds measurements, not classes.
MAX_CLASSES = 50
_MAX_TEXT_CLASSES = 2000
_FIRST_ROWS = 1000


def class_labels(column: Column, most: int = MAX_CLASSES) -> tuple[str, ...] | None:
    """The sorted values that `ModelSpec.positive` may name, or None if there are over `most`."""
    if column.kind is Kind.TEXT:
        labels = column.categories[1]
        return labels if len(labels) <= most else None
    return _numeric_labels(column, slice(None), most)


def read_target(spec: ModelSpec, rows: RowSet) -> Variable:
    """The target, before any shift. The rows may be a chunk that lacks the positive class."""
    assert spec.target is not None
    if not spec.is_binary:
        return Variable(spec.target, spec.log_target)
    if spec.log_target:
        raise FitError(
            "Logistic regression predicts a class, which has no logarithm. "
            "Do not take the logarithm of the target."
        )
    column = rows.table[spec.target]
    if column.kind is Kind.TEXT:
        codes, levels = column.categories
        seen = np.flatnonzero(np.bincount(codes[rows.part()]))
        return _binary_target(spec, tuple(levels[code] for code in seen), is_numeric=False)
    labels = _numeric_labels(column, rows.part(), MAX_CLASSES)
    if labels is None or column.kind is Kind.DATE:
        raise _not_classes(spec.target)
    return _binary_target(spec, labels, is_numeric=True)


def merged_target(spec: ModelSpec, one: Variable, other: Variable) -> Variable:
    """The target of two chunks together. One whose positive class differs has none of its rows."""
    if not (isinstance(one, BinaryTarget) and isinstance(other, BinaryTarget)):
        return one
    if one.is_numeric != other.is_numeric:
        raise FitError(f"{quoted(one.column)} holds text in only some of the files.")
    labels = {*one.classes, *other.classes}
    classes = sorted(labels, key=float) if one.is_numeric else sorted(labels, key=level_order)
    return _binary_target(spec, tuple(classes), is_numeric=one.is_numeric)


def _binary_target(spec: ModelSpec, classes: tuple[str, ...], *, is_numeric: bool) -> BinaryTarget:
    assert spec.target is not None
    if len(classes) > (MAX_CLASSES if is_numeric else _MAX_TEXT_CLASSES):
        raise _not_classes(spec.target)
    positive = classes[-1]
    if spec.positive is not None:
        positive = _meant(spec.positive, classes, is_numeric=is_numeric) or spec.positive
    return BinaryTarget(spec.target, level=positive, classes=classes, is_numeric=is_numeric)


def check_classes(terms: Terms, spec: ModelSpec) -> None:
    """Refuse a yes/no target that does not divide all the training rows in two."""
    if (target := terms.classes) is None:
        return
    name, classes = quoted(target.column), target.classes
    if len(classes) < 2:
        raise FitError(
            f"{name} is constant: every training row has {listed(classes)}. "
            "Logistic regression needs rows of both classes, with a value in every input."
        )
    if target.positive not in classes:
        raise FitError(
            f"No training row has {quoted(target.positive)} in {name}, so it cannot be the "
            f"positive class. Choose {listed(classes, last='or')}."
        )
    if len(classes) > 2 and spec.positive is None:
        raise FitError(
            f"{name} has {len(classes):,} different values, and logistic regression needs two. "
            "Choose the positive class, which is compared with all the others: "
            f"{listed(classes, last='or')}."
        )


def _numeric_labels(column: Column, rows: Rows, most: int) -> tuple[str, ...] | None:
    values = column.values[rows]
    found = np.unique(values[:_FIRST_ROWS])
    if len(values) > _FIRST_ROWS and len(found) <= most + 1:
        # Comparing with a few known values is far quicker than sorting all.
        is_new = ~np.isnan(values)
        for value in found:
            is_new &= values != value
        found = np.union1d(found, values[is_new])
    found = found[~np.isnan(found)] + 0.0
    return tuple(spell(x, Kind.NUMBER) for x in found.tolist()) if len(found) <= most else None


def _meant(given: str, classes: Sequence[str], *, is_numeric: bool) -> str | None:
    """The class that `given` names. Case and spaces matter only between similar labels."""
    if given in classes:
        return given
    key = given.strip().casefold()
    if is_numeric:
        try:
            value = float({"true": "1", "false": "0"}.get(key, key))
        except ValueError:
            return None
        return next((label for label in classes if float(label) == value), None)
    return next((label for label in classes if label.strip().casefold() == key), None)


def _not_classes(name: str) -> FitError:
    return FitError(
        f"{quoted(name)} does not hold classes. Logistic regression needs a target with two "
        "values, such as yes and no, or 0 and 1. Choose another target or another loss."
    )
