"""From a specification and the training rows to the model's terms."""

import itertools
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from core.data.table import Kind
from core.errors import FitError
from core.model.design.rows import RowSet
from core.model.design.spec import MAX_DEGREE, MAX_TERMS, Input, ModelSpec
from core.model.design.target import read_target
from core.model.design.terms import Monomial, Terms, Variable
from core.wording import listed, quoted

# Relative row positions. Unlike a fixed stride, they do not alias with periodic data.
_SHIFT_SAMPLE = np.sort(np.arange(255) * (5**0.5 - 1) / 2 % 1)
_ROUNDING = 1e-15
# Whole numbers are exact, and stay distinct however far from zero they lie.
_LARGEST_TOLERANCE = 1e-5


def encode(
    spec: ModelSpec,
    training: RowSet,
    levels: Mapping[str, tuple[str, ...]] | None = None,
    target: Variable | None = None,
) -> Terms:
    """The terms of `spec`. Sorted `levels` and the `target` come from the rows unless given."""
    target = target or read_target(spec, training)
    variables: list[Variable] = []
    monomials: list[Monomial] = [()]
    crossable: dict[str, range] = {}
    ordered: dict[str, tuple[str, ...]] = {}
    for item in spec.inputs:
        first = len(variables)
        if training.table[item.name].kind is Kind.TEXT:
            found = levels[item.name] if levels else _levels_in(training, item.name)
            # As in R, the first category stands in for a missing intercept with all its levels.
            dropped = int(spec.intercept or bool(ordered))
            ordered[item.name] = _baseline_first(item, found)
            variables += [Variable(item.name, level=name) for name in ordered[item.name][dropped:]]
            monomials += [((index, 1),) for index in range(first, len(variables))]
            crossable[item.name] = range(first + 1 - dropped, len(variables))
        else:
            if not 1 <= item.degree <= MAX_DEGREE:
                raise FitError(f"The degree must be between 1 and {MAX_DEGREE}.")
            variables.append(Variable(item.name, item.log))
            monomials += [((first, power),) for power in range(1, item.degree + 1)]
            crossable[item.name] = range(first, first + 1)
    for pair in dict.fromkeys(frozenset(pair) for pair in spec.interactions):
        if len(pair) < 2 or not pair <= crossable.keys():
            raise FitError(
                f"An interaction needs two different inputs, not {listed(sorted(pair))}."
            )
        left, right = (crossable[name] for name in crossable if name in pair)
        _check_size(len(monomials) + len(left) * len(right))
        monomials += [((a, 1), (b, 1)) for b, a in itertools.product(right, left)]
    _check_size(len(monomials))
    if spec.intercept:
        *variables, target = (_shifted(variable, training) for variable in (*variables, target))
    return Terms(tuple(variables), tuple(monomials), target, spec.intercept, ordered)


def _levels_in(training: RowSet, name: str) -> tuple[str, ...]:
    codes, levels = training.table[name].categories
    seen = np.flatnonzero(np.bincount(codes[training.part()]))
    check_groups_rows(name, len(seen), len(training))
    return tuple(levels[code] for code in seen)


def check_groups_rows(name: str, levels: int, rows: int) -> None:
    if levels > max(10, rows / 2) or levels == rows > 3:
        raise FitError(
            f"{quoted(name)} has {levels:,} different values in {rows:,} rows, so it looks like "
            "an ID, not a category. Leave it out of the inputs."
        )


def _baseline_first(item: Input, levels: tuple[str, ...]) -> tuple[str, ...]:
    if len(levels) < 2:
        raise FitError(
            f"{quoted(item.name)} is constant: every training row has {listed(levels)}. "
            "Leave it out of the inputs."
        )
    if item.baseline is None:
        return levels
    if item.baseline not in levels:
        raise FitError(
            f"No training row has {quoted(item.baseline)} in {quoted(item.name)}, so it cannot "
            f"be the baseline. Choose one of {listed(levels)}."
        )
    return (item.baseline, *(level for level in levels if level != item.baseline))


def _check_size(terms: int) -> None:
    if terms - 1 > MAX_TERMS:
        raise FitError(
            f"This model has {terms - 1:,} terms; the limit is {MAX_TERMS:,}. "
            "Use fewer inputs, categories or powers."
        )


def _shifted(variable: Variable, training: RowSet) -> Variable:
    """Shift by a middle value of the data itself: subtracting it from its neighbours is exact."""
    if variable.level is not None:
        return variable
    rows = training.part()
    if len(training) > len(_SHIFT_SAMPLE):
        rows = training.at((_SHIFT_SAMPLE * len(training)).astype(np.intp))
    sample = np.sort(variable.read(training.table, rows))
    shift = float(sample[len(sample) // 2])
    # Centring would turn round-off error, as between 0.1 + 0.2 and 0.3, into a varying input.
    tolerance = min(_ROUNDING * abs(1.0 if variable.log else shift), _LARGEST_TOLERANCE)
    is_constant = shift - tolerance <= sample[0] and sample[-1] <= shift + tolerance
    return replace(variable, shift=shift, tolerance=tolerance if is_constant else 0.0)
