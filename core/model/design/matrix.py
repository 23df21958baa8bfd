"""The design: a table, a specification, and the rows and terms that follow from them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats, Mask
from core.data.cells import retype
from core.data.table import Column, Kind, Table, level_order
from core.errors import FitError, SpringlineError
from core.model.design.encoding import encode
from core.model.design.rows import RowSet, RowState, hold_out, usable_states
from core.model.design.spec import HoldOut, ModelSpec
from core.model.design.terms import Terms
from core.parallel import in_shares
from core.progress import report
from core.wording import count, listed, quoted

# Few enough numbers to stay in the processor's cache, and enough that threads seldom wait for
# the interpreter.
_BLOCK_CELLS = 1 << 19
_FEWEST_BLOCK_ROWS = 2048
_LARGEST_RIDGE = 1e30
_SMALLEST_TARGET = 1e-150


@dataclass(frozen=True, eq=False)
class Design:
    table: Table
    spec: ModelSpec
    terms: Terms
    # A `RowState` for each row of `table`.
    states: NDArray[np.uint8]
    training: RowSet
    # Rows of `table`, or of the second file.
    validation: RowSet | None
    notes: tuple[str, ...]

    def count(self, state: RowState) -> int:
        return int(np.count_nonzero(self.states == state))

    def blocks(
        self, rows: RowSet, *, weighted: bool = True, share: slice = slice(None)
    ) -> Iterator[tuple[slice, Floats]]:
        """The shifted matrix [1 X y], transposed, a few thousand rows at a time.

        Each block reuses the memory of the one before. With `weighted`, a row is multiplied by
        the root of its weight. `share` picks some of the blocks.
        """
        terms, lines = self.terms, len(self.terms.monomials) + 1
        size = max(_FEWEST_BLOCK_ROWS, _BLOCK_CELLS // lines)
        memory = np.empty(lines * min(size, len(rows)))
        for positions, part in list(rows.blocks(size))[share]:
            report("Fitting", positions.start / len(rows))
            block = memory[: lines * (positions.stop - positions.start)].reshape(lines, -1)
            with np.errstate(over="ignore", invalid="ignore"):
                terms.fill(terms.read(rows.table, part), block)
                np.subtract(terms.target.read(rows.table, part), terms.target.shift, out=block[-1])
                if weighted and self.spec.weights:
                    block *= np.sqrt(rows.table[self.spec.weights].values[part])
            yield positions, block

    def weights(self, rows: RowSet) -> Floats | None:
        return rows.table[self.spec.weights].values[rows.part()] if self.spec.weights else None

    def residuals(self, shifted: Floats, rows: RowSet) -> Floats:
        """Actual less fitted, unweighted, for each of `rows`."""
        out = np.empty(len(rows))

        def fill(share: slice) -> None:
            for positions, block in self.blocks(rows, weighted=False, share=share):
                out[positions] = block[-1] - shifted @ block[self.terms.active]

        in_shares(fill, len(rows) * len(self.terms))
        return out


def build_design(table: Table, spec: ModelSpec) -> Design:
    check_roles(table, spec)
    states, notes = usable_states(table, spec)
    hold_out(states, spec.validation)
    training = RowSet(table, states == RowState.TRAINING if states.any() else None)
    if not len(training):
        raise FitError(_why_no_rows(table, notes))
    _check_target_size(table, spec)
    terms = encode(spec, training)
    validation = validation_rows(table, spec, terms, states, notes)
    notes += notes_on_dates(table, spec)
    return Design(table, spec, terms, states, training, validation, tuple(notes))


def notes_on_dates(table: Table, spec: ModelSpec) -> list[str]:
    dates = [name for name in spec.columns if table[name].kind is Kind.DATE]
    return [f"Dates in {listed(dates)} count as days since 1 January 1970."] if dates else []


def check_roles(table: Table, spec: ModelSpec) -> None:
    if not table.row_count:
        raise FitError("The table has no rows. Type or paste some, or open a file.")
    if spec.target is None:
        if all(column.missing.all() for column in table.columns if column.kind is Kind.NUMBER):
            raise FitError(
                "There is no numeric column to predict. Check how the file was read, "
                "or add a column of numbers."
            )
        raise FitError("There is no target. Under Model, choose the numeric column to predict.")
    if len(set(spec.columns)) < len(spec.columns):
        twice = next(name for name in spec.columns if spec.columns.count(name) > 1)
        raise FitError(
            f"{quoted(twice)} has two roles. A target cannot also be an input or weight."
        )
    for name, role in ((spec.target, "the target"), (spec.weights, "row weights")):
        if name and table[name].kind is Kind.TEXT:
            raise FitError(f"{quoted(name)} holds text. Choose a numeric column as {role}.")
    if not spec.inputs:
        raise FitError(
            f"There is no input to predict {quoted(spec.target)} from. "
            "Choose another column as an input, or add one."
        )
    if not 0 <= spec.ridge <= _LARGEST_RIDGE:
        raise FitError("The ridge penalty must be zero or a positive number, up to 1e30.")


def _check_target_size(table: Table, spec: ModelSpec) -> None:
    """Squared errors that round to zero would pass for a perfect fit."""
    if spec.target is None or spec.log_target:
        return
    values = table[spec.target].values
    # The first cell nearly always settles it, without a pass over the rest.
    if not abs(values[0]) >= _SMALLEST_TARGET and 0 < np.nanmax(np.abs(values)) < _SMALLEST_TARGET:
        raise FitError(
            f"The numbers in {quoted(spec.target)} are too small to square (below about 1e-150). "
            "Express them in smaller units."
        )


def matched_columns(other: Table, like: Table, names: tuple[str, ...]) -> Table:
    """The columns `names` of another table, named, typed and spelled as they are in `like`."""
    columns = []
    for name in names:
        column = retype(replace(other.find(name), name=name), like[name].kind)
        is_text = column.kind is Kind.TEXT
        columns.append(_respelled(column, like[name].categories[1]) if is_text else column)
    return Table(tuple(columns))


def _respelled(column: Column, known: tuple[str, ...]) -> Column:
    """Read "adelie " as "Adelie" and "7" as "07", where only one known level can be meant."""

    def key(level: str) -> float | str:
        value, folded, _ = level_order(" ".join(level.split()))
        return value if abs(value) < 1e15 else folded

    codes, levels = column.categories
    if not (strangers := set(levels) - set(known)):
        return column
    meant: dict[float | str, str | None] = {}
    for level in known:
        meant[key(level)] = None if key(level) in meant else level
    spellings = [(level in strangers and meant.get(key(level))) or level for level in levels]
    return replace(column, texts=np.array([*spellings, None], dtype=object)[codes])


def unseen_levels(table: Table, terms: Terms, name: str) -> Mask:
    """Rows whose category in `name` no training row had."""
    codes, levels = table[name].categories
    known = set(terms.levels[name])
    return np.array([*(level not in known for level in levels), False])[codes]


def validation_rows(
    table: Table, spec: ModelSpec, terms: Terms, states: NDArray[np.uint8], notes: list[str]
) -> RowSet | None:
    if spec.validation.method is HoldOut.FILE and spec.validation.table is not None:
        if chosen := np.count_nonzero(states == RowState.VALIDATION):
            rows = count(chosen, "held-out row")
            notes.append(f"The validation file takes the place of the table's {rows}.")
        try:
            table = matched_columns(spec.validation.table, table, spec.columns)
            states, skipped = usable_states(table, spec)
        except SpringlineError as error:
            raise FitError(f"In the validation file: {error}") from error
        notes += [f"In the validation file: {note}" for note in skipped]
        states[states == RowState.TRAINING] = RowState.VALIDATION
    held_out = states == RowState.VALIDATION
    for name in terms.levels:
        if (unseen := unseen_levels(table, terms, name) & held_out).any():
            states[unseen], held_out[unseen] = RowState.SKIPPED, False
            rows = count(np.count_nonzero(unseen), "validation row")
            notes.append(f"Skipped {rows} whose {quoted(name)} occurs in no training row.")
    return RowSet(table, held_out) if held_out.any() else None


def _why_no_rows(table: Table, notes: list[str]) -> str:
    if notes:
        return f"No rows are left to fit. {notes[0]} Fill in the cells or choose other columns."
    return f"No rows are left to fit: all {table.row_count:,} are excluded or held out."
