"""The design: a table, a specification, and the rows and terms that follow from them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats
from core.data.table import Column, Kind, Table
from core.errors import FitError, SpringlineError
from core.messages import Message
from core.model.design.derived import with_current_formulas
from core.model.design.encoding import encode
from core.model.design.holdout import apply_split
from core.model.design.matching import matched_columns, unseen_levels
from core.model.design.notes import Code, is_about_validation, sentence
from core.model.design.roles import check_roles
from core.model.design.rows import RowSet, RowState, States, training_rows, usable_states
from core.model.design.spec import HoldOut, ModelSpec
from core.model.design.target import check_classes
from core.model.design.terms import Terms
from core.parallel import map_slices
from core.progress import report

# Small enough for the processor's cache, and large enough that threads seldom wait for the GIL.
_BLOCK_CELLS = 1 << 20
# Blocks hold whole panels. Each line of a panel starts on a cache line, which BLAS reads faster.
PANEL_ROWS, _FEWEST_PANELS, _CACHE_LINE = 1000, 2, 64


@dataclass(frozen=True, eq=False)
class Design:
    table: Table
    spec: ModelSpec
    terms: Terms
    states: States
    training: RowSet
    # Rows of `table`, or of the validation file.
    validation: RowSet | None = None
    messages: tuple[Message, ...] = ()

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(map(sentence, self.messages))

    @property
    def validation_notes(self) -> tuple[str, ...]:
        return tuple(map(sentence, filter(is_about_validation, self.messages)))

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
        size = PANEL_ROWS * max(_FEWEST_PANELS, _BLOCK_CELLS // lines // PANEL_ROWS)
        memory = np.empty(lines * min(size, len(rows)) + _CACHE_LINE)
        memory = memory[-memory.ctypes.data % _CACHE_LINE // memory.itemsize :]
        for positions, part in list(rows.blocks(size))[share]:
            report("Fitting", positions.start / len(rows))
            block = memory[: lines * (positions.stop - positions.start)].reshape(lines, -1)
            with np.errstate(over="ignore", invalid="ignore"):
                terms.fill_rows(rows.table, part, block)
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

        map_slices(fill, len(rows) * len(self.terms))
        return out


def build_design(table: Table, spec: ModelSpec) -> Design:
    table = with_current_formulas(table, spec)
    check_roles(table, spec)
    states, skipped = usable_states(table, spec)
    apply_split(table, states, spec.validation)
    training = training_rows(table, states)
    if not len(training):
        raise no_rows_error(table.row_count, skipped)
    terms = encode(spec, training)
    check_classes(terms, spec)
    validation, messages = _file_validation_rows(table, spec, terms, states) or (
        own_validation_rows(table, terms, states)
    )
    messages = [*skipped, *messages, *_date_messages(table, spec)]
    return Design(table, spec, terms, states, training, validation, tuple(messages))


def sample_design(
    sample: Table, spec: ModelSpec, terms: Terms, states: States, messages: Sequence[Message]
) -> Design:
    """The design of a sample, given the `terms` and `messages` that all the rows have."""
    # A validation file is matched against every level, and the sample may lack some.
    known = dict(terms.levels)
    if terms.classes and not terms.classes.is_numeric:
        known[terms.classes.column] = terms.classes.classes
    levels = {
        name: replace(
            Column.of_texts(name, [*labels]),
            formula=sample[name].formula,
            computation=sample[name].computation,
        )
        for name, labels in known.items()
    }
    like = Table(tuple(levels.get(column.name, column) for column in sample.columns))
    validation, on_file = _file_validation_rows(like, spec, terms, states) or (
        own_validation_rows(sample, terms, states)[0],
        [],
    )
    messages = (*messages, *on_file, *_date_messages(sample, spec))
    return Design(sample, spec, terms, states, training_rows(sample, states), validation, messages)


def own_validation_rows(
    table: Table, terms: Terms, states: States
) -> tuple[RowSet | None, list[Message]]:
    """The held-out rows. Those with a level that `terms` lack become skipped in `states`."""
    held_out, messages = states == int(RowState.VALIDATION), []
    if not held_out.any():
        return None, []
    unknown = {name: unseen_levels(table, terms, name) for name in terms.levels}
    if terms.classes:
        unknown[terms.classes.column] = terms.classes.unseen(table)
    for name, rows in unknown.items():
        if (unseen := rows & held_out).any():
            states[unseen], held_out[unseen] = RowState.SKIPPED, False
            messages.append(Message(Code.UNSEEN_LEVEL, {"count": int(unseen.sum())}, name))
    return RowSet(table, held_out) if held_out.any() else None, messages


def no_rows_error(rows: int, skipped: Sequence[Message]) -> FitError:
    if skipped:
        why = sentence(skipped[0])
        return FitError(
            f"No rows are left to fit. {why} Fill in the cells or choose other columns."
        )
    return FitError(f"No rows are left to fit: all {rows:,} are excluded or held out.")


def _file_validation_rows(
    like: Table, spec: ModelSpec, terms: Terms, states: States
) -> tuple[RowSet | None, list[Message]] | None:
    """The rows of the validation file, read as those of `like`. None if there is no such file."""
    if spec.validation.method is not HoldOut.FILE or spec.validation.table is None:
        return None
    held_out = int(np.count_nonzero(states == int(RowState.VALIDATION)))
    messages = [Message(Code.HELD_OUT_REPLACED, {"count": held_out})] if held_out else []
    try:
        table = matched_columns(spec.validation.table, like, spec.columns)
        states, skipped = usable_states(table, spec)
    except SpringlineError as error:
        raise FitError(f"In the validation file: {error}") from error
    messages += [replace(m, values={**m.values, "in_validation_file": True}) for m in skipped]
    states[states == int(RowState.TRAINING)] = RowState.VALIDATION
    rows, unseen = own_validation_rows(table, terms, states)
    return rows, messages + unseen


def _date_messages(table: Table, spec: ModelSpec) -> list[Message]:
    """Other date inputs are shown as `Stated` counts them."""
    stated = {item.name for item in spec.inputs if not item.log}
    dates = tuple(n for n in spec.columns if table[n].kind is Kind.DATE and n not in stated)
    return [Message(Code.DATES, {"columns": dates})] if dates else []
