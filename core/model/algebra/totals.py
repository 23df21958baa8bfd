"""What a pass over chunks adds up: the QR factors, the usable rows and the skipped rows."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Protocol

from core.arrays import Indices
from core.data.table import Table
from core.errors import FitError
from core.messages import Message
from core.model.algebra.chunk_factor import ChunkFactor, combined
from core.model.design.chunks import Chunk, RowSelection, RowSource
from core.model.design.encoding import check_groups_rows
from core.model.design.holdout import Split, UsableRows, wants_split
from core.model.design.matrix import no_rows_error, own_validation_rows
from core.model.design.notes import Code, RowError, merged
from core.model.design.roles import check_roles
from core.model.design.rows import RowSet, RowState, training_rows
from core.model.design.spec import ModelSpec
from core.model.design.target import check_classes
from core.model.design.terms import Terms

_PASSES_KEPT = 4


class SampledSource(RowSource, Protocol):
    @property
    def sampled(self) -> Indices:
        """The row number of each row of the sample that is kept in memory, in ascending order."""

    @property
    def passes(self) -> dict[RowSelection, "Totals"]:
        """A cache of recent passes, oldest first."""


@dataclass(eq=False)
class Totals:
    training: ChunkFactor | None = None
    validation: ChunkFactor | None = None
    # These two have one item for each chunk.
    usable: list[UsableRows] = field(default_factory=list)
    training_sizes: list[int] = field(default_factory=list)
    skipped: list[Message] = field(default_factory=list)
    # Not raised at once: later rows may change how the file is read, or the default inputs.
    error: Message | None = None

    @classmethod
    def of(cls, selection: RowSelection, table: Table, first_row: int = 0) -> "Totals":
        """The totals of one chunk."""
        if not table.row_count:
            return cls(usable=[UsableRows(0, 0, None)], training_sizes=[0])
        spec, terms = selection.spec, selection.terms
        if terms and terms.classes:
            spec = replace(spec, positive=terms.classes.positive)
        try:
            check_roles(table, spec)
            states, skipped = selection.states(table, first_row)
            if terms:
                skipped += own_validation_rows(table, terms, states)[1]
            training = training_rows(table, states)
            validation = RowSet(table, states == int(RowState.VALIDATION))
            return cls(
                ChunkFactor.of(training, spec) if training else None,
                ChunkFactor.of(validation, spec) if validation else None,
                [UsableRows.of(table, states)],
                [len(training)],
                skipped,
            )
        except FitError as error:
            return cls(error=_as_message(error))

    def add(self, other: "Totals", located: Callable[[Message], Message]) -> None:
        """Add the next chunk. `located` gives its error the file and the row number in it."""
        if other.error and not self.error:
            self.error = located(other.error)
        if self.error:
            return
        try:
            self.training = combined(self.training, other.training)
            self.validation = combined(self.validation, other.validation)
        except FitError as error:
            self.error = _as_message(error)
        self.usable += other.usable
        self.training_sizes += other.training_sizes
        self.skipped += other.skipped


def model_totals(source: SampledSource, spec: ModelSpec) -> tuple[RowSelection, Totals]:
    """The totals of all chunks, and a selection that has the model's split and terms."""
    selection, is_split = RowSelection.of(spec), wants_split(spec.validation)
    totals = _totals(source, selection)
    if is_split:
        # The split depends on which rows are usable, so it takes a second pass.
        selection = replace(selection, split=Split.of(spec.validation, totals.usable))
        totals = _totals(source, selection)
    if totals.training is None:
        rows = sum(chunk.rows for chunk in source.chunks)
        raise no_rows_error(rows, merged(totals.skipped, spec.columns))
    for name, levels in totals.training.levels.items():
        check_groups_rows(name, len(levels), totals.training.factor.rows)
    terms = totals.training.model_terms(spec)
    check_classes(terms, spec)
    selection = replace(selection, terms=terms)
    if totals.validation and _has_unseen_level(totals.validation, terms):
        # Validation rows with a level that no training row has are skipped, in a third pass.
        totals = _totals(source, selection)
    return selection, totals


def _has_unseen_level(held_out: ChunkFactor, terms: Terms) -> bool:
    own, known = held_out.terms.classes, terms.classes
    if own and known and {*own.classes} - {*known.classes}:
        return True
    return any({*levels} - {*terms.levels[name]} for name, levels in held_out.levels.items())


def _totals(source: SampledSource, selection: RowSelection) -> Totals:
    if (totals := source.passes.pop(selection, None)) is None:
        totals = Totals()
        for index, found in enumerate(source.each(partial(_of_chunk, selection), "Fitting")):
            totals.add(found, partial(source.located, index))
            if totals.error:
                break
    source.passes[selection] = totals
    for old in list(source.passes)[:-_PASSES_KEPT]:
        source.passes.pop(old, None)
    if totals.error:
        raise RowError(totals.error)
    return totals


def _of_chunk(selection: RowSelection, chunk: Chunk) -> Totals:
    return Totals.of(selection, chunk.table(), chunk.first_row)


def _as_message(error: FitError) -> Message:
    if isinstance(error, RowError):
        return error.message
    return Message(Code.FAILED, {"reason": str(error)})
