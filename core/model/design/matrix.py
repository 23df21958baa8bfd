"""The design: a table, a specification, and the rows and terms that follow from them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats
from core.data.table import Kind, Table
from core.errors import FitError, SpringlineError
from core.model.design.encoding import encode
from core.model.design.holdout import Split, UsableRows, wants_split
from core.model.design.matching import matched_columns, unseen_levels
from core.model.design.roles import check_roles
from core.model.design.rows import RowSet, RowState, usable_states
from core.model.design.spec import HoldOut, ModelSpec
from core.model.design.terms import Terms
from core.parallel import in_shares
from core.progress import report
from core.wording import count, listed, quoted

# Few enough numbers to stay in the processor's cache, and enough that threads seldom wait for
# the interpreter.
_BLOCK_CELLS = 1 << 19
_FEWEST_BLOCK_ROWS = 2048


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
        return int(np.count_nonzero(self.states == int(state)))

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
    usable = [UsableRows.of(table, states)] if wants_split(spec.validation) else []
    if split := Split.of(spec.validation, usable):
        split.apply(table, states)
    training = RowSet(table, states == int(RowState.TRAINING) if states.any() else None)
    if not len(training):
        raise FitError(_why_no_rows(table, notes))
    terms = encode(spec, training)
    validation = validation_rows(table, spec, terms, states, notes)
    notes += notes_on_dates(table, spec)
    return Design(table, spec, terms, states, training, validation, tuple(notes))


def notes_on_dates(table: Table, spec: ModelSpec) -> list[str]:
    dates = [name for name in spec.columns if table[name].kind is Kind.DATE]
    return [f"Dates in {listed(dates)} count as days since 1 January 1970."] if dates else []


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
    held_out = states == int(RowState.VALIDATION)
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
