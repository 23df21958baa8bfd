"""Choose the default target and inputs, and refuse choices that cannot be fitted."""

import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice, takewhile

from core.data.formulas.columns import first_error
from core.data.formulas.sources import fit_outputs, related_columns
from core.data.table import Column, Kind, Table
from core.errors import FitError
from core.model.design.profile import Profile, profile_of
from core.model.design.purposes import Purpose, Purposes, is_named_as_class, is_named_as_outcome
from core.model.design.spec import Input, ModelSpec
from core.model.design.target import class_labels
from core.wording import listed, quoted

_LARGEST_PENALTY = 1e30
# Default inputs may cost one row in this many.
_ROWS_PER_LOST_ROW = 20
# So may the columns that are added or ranked on request.
ROWS_PER_LOST_ROW_ON_REQUEST = 4
# With fewer columns, or fewer measurements among them, the default target is hardly a guess.
_MANY_COLUMNS, _MANY_MEASUREMENTS = 6, 4
_ANSWERS = ({"yes", "no"}, {"y", "n"}, {"true", "false"})
# In this order, columns that are otherwise no input become the only one.
_LAST_RESORTS = (
    Purpose.SAMPLE_SIZE,
    Purpose.COUNTER,
    Purpose.IDENTIFIER,
    Purpose.UNCERTAINTY,
    Purpose.CONSTANT,
)
_GAPS = "too many missing values"
_RELATED = "would reveal the target"
_CATEGORY = "category, which you can add"


def choose_roles(
    table: Table,
    target: str | None = None,
    features: Sequence[str] | None = None,
    weights: str | None = None,
    *,
    wants_classes: bool = False,
) -> tuple[ModelSpec, tuple[str, ...]]:
    """Match the names given, fill in the rest, and say which usable columns were not used.

    With `wants_classes`, the default target is the last column with two values, if there is one.
    """
    purposes = Purposes(table)
    weights = None if weights is None else table.find(weights).name
    chosen = None if features is None else [table.find(name).name for name in features]
    taken = {weights, *(chosen or ())}
    free = [column for column in table.columns if column.name not in taken]
    passed_over: dict[str, Purpose] = {}
    if target is not None:
        target = table.find(target).name
    elif wants_classes:
        two_valued = (c.name for c in reversed(free) if _has_two_values(purposes, c))
        target = next(two_valued, None)
    if target is None:
        # A computed column is the default target only if no other could be.
        outputs = fit_outputs(table)
        given = [column for column in free if not (column.formula or column.name in outputs)]
        has_numbers = any(column.kind is Kind.NUMBER for column in given)
        candidates = given if has_numbers else free
        related = related_columns(table, *chosen or ())
        candidates = [column for column in candidates if column.name not in related]
        target, passed_over = _default_target(purposes, candidates, has_inputs=bool(chosen))
    unused: dict[str, str] = {}
    if chosen is None:
        related = related_columns(table, target) if target else set()
        others = [c for c in free if c.name != target and c.name not in related]
        chosen, unused = _default_inputs(purposes, others, target, weights)
        unused |= {column.name: _RELATED for column in free if column.name in related}
    notes = (
        *_notes("input", unused),
        *_notes("target", {n: why for n, why in passed_over.items() if n not in unused}),
    )
    inputs = tuple(Input(name) for name in dict.fromkeys(chosen))
    return ModelSpec(target, inputs, weights=weights).with_suitable_loss(table), notes


def target_is_guess(table: Table, target: str | None) -> bool:
    """Whether many columns would do as well as this default target, or one might do better."""
    if target is None or is_named_as_outcome(target):
        return False
    purposes = Purposes(table)
    last = table.columns[-1]
    answers = purposes.profile.distinct(last.name) if last.kind is Kind.TEXT else None
    if last.name != target and {str(each).lower() for each in answers or ()} in _ANSWERS:
        return True
    if any(_is_named_yes_or_no(purposes, column) for column in table.columns):
        return True
    useful = (c for c in table.columns if c.kind is not Kind.NUMBER or not purposes.useless(c))
    return _has(useful, _MANY_COLUMNS) and _has(_measurements(purposes), _MANY_MEASUREMENTS)


def retargeted(table: Table, spec: ModelSpec, name: str) -> ModelSpec:
    """`spec` predicting `name`, with a loss that suits it.

    An input that becomes the target swaps places with the old target, if that is a useful input.
    Inputs that a formula ties to the new target are dropped. A model that would be left with no
    inputs gets the default ones, and so does one that was all a guess.
    """
    if name == spec.target:
        return spec
    old, new = spec.target, spec.with_target(name)
    if old in new.features and not _is_useful_input(table, table[old], new):
        new = new.without(old)
    for related in related_columns(table, name) & set(new.features):
        new = new.without(related)
    if not new.inputs or (name not in spec.features and _is_all_guessed(table, spec)):
        new = replace(new, inputs=choose_roles(table, name, weights=new.weights)[0].inputs)
    return new.with_suitable_loss(table)


def _is_all_guessed(table: Table, spec: ModelSpec) -> bool:
    return target_is_guess(table, spec.target) and spec == choose_roles(table)[0]


def why_no_target(table: Table, name: str) -> str:
    """Why no model could predict this column, or "" if one can."""
    profile = profile_of(table)
    if profile.missing(name) == profile.rows:
        return f"{quoted(name)} is empty, so there is nothing to predict."
    if profile.is_constant(name):
        return f"{quoted(name)} is the same in every row, so there is nothing to predict."
    if table[name].kind is Kind.TEXT and class_labels(table[name]) is None:
        return f"{quoted(name)} has too many different text values to be the target."
    return ""


def with_only_inputs(spec: ModelSpec, names: Sequence[str]) -> ModelSpec:
    """Those that are inputs already keep their transformations."""
    known = {item.name: item for item in spec.inputs}
    new = replace(spec, inputs=(), interactions=())
    for name in names:
        new = new.with_input(known.get(name, Input(name)))
    return new


def usable_inputs(table: Table, spec: ModelSpec, names: Sequence[str]) -> list[str]:
    """Those of `names` that are varying numbers or a few levels, and cost `spec` few rows."""
    purposes = Purposes(table)
    related = related_columns(table, spec.target) if spec.target else set()

    def is_usable(column: Column) -> bool:
        if column.kind is Kind.NUMBER:
            return not purposes.useless(column)
        return _is_grouping(purposes.profile, column)

    usable = [name for name in names if name not in related and is_usable(table[name])]
    return affordable(purposes.profile, usable, list(spec.columns), ROWS_PER_LOST_ROW_ON_REQUEST)


def degree_limits(table: Table, spec: ModelSpec) -> dict[str, int]:
    """The highest degree that each input supports.

    With k distinct values, a power above k − 1 repeats the lower ones: for 0 and 1, x² is x.
    """
    profile = profile_of(table)

    def limit(name: str) -> int:
        if table[name].kind is Kind.TEXT:
            return 1
        distinct = profile.distinct(name)
        return sys.maxsize if distinct is None else max(1, len(distinct) - 1)

    return {name: limit(name) for name in spec.features}


def with_limited_degree(spec: ModelSpec, degree: int, limits: Mapping[str, int]) -> ModelSpec:
    inputs = (replace(item, degree=min(degree, limits[item.name])) for item in spec.inputs)
    return replace(spec, inputs=tuple(inputs))


def with_supported_degree(table: Table, spec: ModelSpec, degree: int) -> ModelSpec:
    """Give each numeric input `degree`, or the highest that its distinct values support."""
    return with_limited_degree(spec, degree, degree_limits(table, spec))


def check_roles(table: Table, spec: ModelSpec) -> None:
    if not table.row_count:
        raise FitError("The table has no rows. Type or paste some, or open a file.")
    if spec.target is None:
        if all(column.missing.all() for column in table.columns if column.kind is Kind.NUMBER):
            raise FitError(
                "There is no numeric column to predict. Check how the file was read, "
                "or add a column of numbers."
            )
        raise FitError("There is no target. Choose the column to predict.")
    if error := first_error(table, spec.columns):
        raise FitError(str(error))
    if len(set(spec.columns)) < len(spec.columns):
        twice = next(name for name in spec.columns if spec.columns.count(name) > 1)
        raise FitError(
            f"{quoted(twice)} has two roles. A target cannot also be an input or weight."
        )
    if table[spec.target].kind is Kind.TEXT and not spec.is_binary:
        raise FitError(
            f"{quoted(spec.target)} holds text. Use logistic loss to predict one of its levels, "
            "or choose a numeric column as the target."
        )
    if spec.weights and table[spec.weights].kind is Kind.TEXT:
        raise FitError(f"{quoted(spec.weights)} holds text. Row weights must be numbers.")
    if not spec.inputs:
        raise FitError(
            f"There is no input to predict {quoted(spec.target)} from. "
            "Choose another column as an input, or add one."
        )
    for name, strength in (("ridge", spec.ridge), ("lasso", spec.lasso)):
        if not 0 <= strength <= _LARGEST_PENALTY:
            raise FitError(f"The {name} penalty must be zero or a positive number, up to 1e30.")


def _default_target(
    purposes: Purposes, free: list[Column], *, has_inputs: bool
) -> tuple[str | None, dict[str, Purpose]]:
    """The last measurement, and the columns after it with their purposes."""
    numeric = [column for column in free if column.kind is Kind.NUMBER]
    if numeric and (outcome := _yes_or_no_outcome(purposes, free, has_inputs=has_inputs)):
        return outcome.name, {}
    found: dict[str, Purpose] = {}
    for column in reversed(numeric):
        if (purpose := purposes.of(column)) is Purpose.MEASUREMENT:
            if _starts_with_target(purposes, free, column, found):
                return free[0].name, found
            return column.name, found
        found[column.name] = purpose
    order = list(Purpose)
    usable = [name for name, purpose in found.items() if purpose is not Purpose.EMPTY]
    return min(usable, key=lambda name: order.index(found[name]), default=None), {}


def _yes_or_no_outcome(
    purposes: Purposes, free: list[Column], *, has_inputs: bool
) -> Column | None:
    """A text of two levels after the last number, if it is named as an outcome or the only one."""
    for column in takewhile(lambda column: column.kind is not Kind.NUMBER, reversed(free)):
        if _is_named_yes_or_no(purposes, column):
            return column
    last = free[-1]
    is_alone = not has_inputs and not _has((c for c in free if c.kind is not Kind.TEXT), 2)
    return last if is_alone and last.kind is Kind.TEXT and _has_two_values(purposes, last) else None


def _is_named_yes_or_no(purposes: Purposes, column: Column) -> bool:
    is_named = column.kind is Kind.TEXT and is_named_as_class(column.name)
    return is_named and _has_two_values(purposes, column)


def _starts_with_target(
    purposes: Purposes, free: list[Column], last: Column, after: dict[str, Purpose]
) -> bool:
    """A table that ends with its rows' codes and names is in reverse order: the target is first."""
    return (
        free[-1].kind is Kind.TEXT
        and Purpose.CODE in after.values()
        and not is_named_as_outcome(last.name)
        and free[0].kind is Kind.NUMBER
        and purposes.of(free[0]) is Purpose.MEASUREMENT
        and _has(_measurements(purposes), _MANY_MEASUREMENTS + 1)
    )


def _default_inputs(
    purposes: Purposes, candidates: list[Column], target: str | None, weights: str | None
) -> tuple[list[str], dict[str, str]]:
    """The inputs, and why each other numeric column or usable category is not one."""
    numeric = [c for c in candidates if c.kind is Kind.NUMBER and not c.is_time]
    unused: dict[str, str] = {
        column.name: why for column in numeric if (why := _why_no_input(purposes, column, target))
    }
    useful = [column.name for column in numeric if column.name not in unused]
    profile = purposes.profile
    inputs = affordable(profile, useful, [name for name in (target, weights) if name])
    kept = set(inputs)
    unused |= {name: _GAPS for name in useful if name not in kept}
    groupings = [column.name for column in candidates if _is_grouping(profile, column)]
    if not inputs:
        # With nothing else to go on, a date, a time or a counter is the time axis of a series,
        # and a category gives the means of its groups.
        dates = [column.name for column in candidates if column.kind is Kind.DATE or column.is_time]
        fullest = sorted(useful, key=profile.missing)
        inputs = [
            *(name for name in dates if 2 * profile.missing(name) <= profile.rows),
            *fullest,
            *dates,
            *groupings,
            *(name for why in _LAST_RESORTS for name in unused if unused[name] == why),
        ][:1]
    for name in groupings:
        if profile.missing(name) <= profile.rows // ROWS_PER_LOST_ROW_ON_REQUEST:
            unused[name] = _CATEGORY
    return inputs, {name: why for name, why in unused.items() if name not in inputs[:1]}


def _is_grouping(profile: Profile, column: Column) -> bool:
    """Whether the column is a text with a few levels that recur."""
    if column.kind is not Kind.TEXT:
        return False
    levels = len(profile.distinct(column.name) or ())
    return 2 <= levels <= (profile.rows - profile.missing(column.name)) / 2


def _why_no_input(purposes: Purposes, column: Column, target: str | None) -> Purpose | None:
    if purpose := purposes.useless(column):
        return purpose
    # Elsewhere, a bare name such as "sigma" may well be a parameter.
    measured = purposes.measured_by(column)
    is_uncertainty = measured and (measured.name == target or purposes.named_in(column))
    return Purpose.UNCERTAINTY if is_uncertainty else None


def _is_useful_input(table: Table, column: Column, spec: ModelSpec) -> bool:
    purposes = Purposes(table)
    if column.kind is Kind.TEXT:
        is_useful = _has_two_values(purposes, column)
    else:
        is_useful = column.kind is Kind.DATE or purposes.of(column) is Purpose.MEASUREMENT
    others = [name for name in spec.columns if name != column.name]
    return is_useful and bool(affordable(purposes.profile, [column.name], others))


def affordable(
    profile: Profile,
    names: list[str],
    needed: list[str],
    rows_per_lost_row: int = _ROWS_PER_LOST_ROW,
) -> list[str]:
    """Those of `names` that together cost few of the rows that have the `needed` columns."""
    missing = {name: profile.missing(name) for name in names}
    # Counting as if no two gaps were in one row can only overstate the cost.
    allowed = max(0, profile.rows - sum(map(profile.missing, needed))) // rows_per_lost_row
    if sum(missing.values()) <= allowed:
        return names
    groups = [(frozenset([name]), rows) for name, rows in missing.items()]
    if (patterns := profile.patterns) is not None:
        groups = [(lacks, rows) for lacks, rows in patterns.items() if lacks.isdisjoint(needed)]
        unusable = patterns.total() - sum(rows for _, rows in groups)
        allowed = (profile.rows - unusable) // rows_per_lost_row
    lost_by = defaultdict[str, set[int]](set)
    for group, (lacks, _) in enumerate(groups):
        for name in lacks:
            lost_by[name].add(group)

    def cost(lost: set[int]) -> int:
        return sum(groups[group][1] for group in lost)

    kept, lost = set[str](), set[int]()
    for name in sorted(names, key=lambda name: cost(lost_by[name])):
        if (more := cost(lost_by[name] - lost)) <= allowed:
            kept.add(name)
            lost |= lost_by[name]
            allowed -= more
    return [name for name in names if name in kept]


def _has_two_values(purposes: Purposes, column: Column) -> bool:
    return len(purposes.profile.distinct(column.name) or ()) == 2


def _measurements(purposes: Purposes) -> Iterator[Column]:
    return (column for column in purposes.numeric if purposes.of(column) is Purpose.MEASUREMENT)


def _has(columns: Iterator[Column], amount: int) -> bool:
    return len(list(islice(columns, amount))) == amount


def _notes(role: str, reasons: Mapping[str, str]) -> Iterator[str]:
    for why in (_CATEGORY, *Purpose, _GAPS, _RELATED):
        if names := [name for name, reason in reasons.items() if reason == why]:
            yield f"Not used as {role} ({why}): {listed(names)}."
