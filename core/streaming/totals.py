"""What one pass finds out about a model: its summaries, and which rows took no part."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from core.data.table import Table
from core.errors import FitError
from core.model.design.holdout import Split, UsableRows
from core.model.design.matching import unseen_levels
from core.model.design.matrix import Design
from core.model.design.roles import check_roles
from core.model.design.rows import RowSet, RowState, usable_states
from core.model.design.spec import ModelSpec, Validation
from core.model.design.terms import Terms
from core.streaming.files import Piece
from core.streaming.parts import Part, joined
from core.wording import count, listed, quoted


@dataclass(frozen=True)
class Recipe:
    """How any piece becomes rows of a model."""

    spec: ModelSpec
    split: Split | None = None
    # Once they are known. Validation rows of a level that they lack are skipped.
    terms: Terms | None = None

    @classmethod
    def of(cls, spec: ModelSpec) -> "Recipe":
        """Without the choices that leave the summaries as they are."""
        inputs = tuple(replace(item, baseline=None) for item in spec.inputs)
        bare = replace(spec, inputs=inputs, ridge=0.0, robust_errors=False, validation=Validation())
        return cls(bare)

    def states(self, table: Table, first_row: int) -> NDArray[np.uint8]:
        states, _ = usable_states(table, self.spec)
        if self.split:
            self.split.apply(table, states, first_row)
        return states

    def design(self, piece: Piece) -> Design:
        """The piece's training rows, in the terms of the whole."""
        assert self.terms is not None
        table = piece.table()
        states = self.states(table, piece.first_row)
        return Design(table, self.spec, self.terms, states, training_rows(table, states), None, ())

    def read(self, piece: Piece) -> "Totals":
        return self.totals(piece.table(), piece.first_row)

    def totals(self, table: Table, first_row: int) -> "Totals":
        spec = self.spec
        if not table.row_count:
            return Totals(usable=[UsableRows(0, 0, None)], training_rows=[0])
        try:
            check_roles(table, spec)
            states = self.states(table, first_row)
            found = Totals(usable=[UsableRows.of(table, states)])
            if (states == RowState.SKIPPED).any():
                found.count_skipped(table, spec)
            held = states == RowState.VALIDATION
            for name in self.terms.levels if self.terms else ():
                assert self.terms is not None
                unseen = unseen_levels(table, self.terms, name) & held
                found.unseen[name], held[unseen] = int(unseen.sum()), False
            training = training_rows(table, states)
            found.training_rows = [len(training)]
            found.training = Part.of(training, spec)
            found.validation = Part.of(RowSet(table, held), spec)
        except FitError as error:
            return Totals(refusal=str(error))
        return found


@dataclass(eq=False)
class Totals:
    training: Part | None = None
    validation: Part | None = None
    # One for each piece.
    usable: list[UsableRows] = field(default_factory=list)
    training_rows: list[int] = field(default_factory=list)
    incomplete: int = 0
    gaps: set[str] = field(default_factory=set)
    weightless: int = 0
    unseen: Counter[str] = field(default_factory=Counter)
    # Kept rather than raised: it may rest on a convention or a role that later rows overturn.
    refusal: str = ""

    def count_skipped(self, table: Table, spec: ModelSpec) -> None:
        missing = [table[name].missing for name in spec.columns]
        self.gaps = {name for name, gap in zip(spec.columns, missing, strict=True) if gap.any()}
        self.incomplete = int(np.any(missing, axis=0).sum())
        if spec.weights:
            self.weightless = int((table[spec.weights].values == 0).sum())

    def add(self, other: "Totals", prefix: str, in_file: Callable[[int], int]) -> None:
        """Take in the next piece. `prefix` names its file, and `in_file` numbers its rows there."""
        if other.refusal and not self.refusal:
            self.refusal = prefix + renumbered(other.refusal, in_file)
        if self.refusal:
            return
        try:
            self.training = joined(self.training, other.training)
            self.validation = joined(self.validation, other.validation)
        except FitError as error:
            self.refusal = str(error)
        self.usable += other.usable
        self.training_rows += other.training_rows
        self.incomplete += other.incomplete
        self.gaps |= other.gaps
        self.weightless += other.weightless
        self.unseen += other.unseen

    def notes(self, spec: ModelSpec) -> list[str]:
        gaps = listed((name for name in spec.columns if name in self.gaps), last="or")
        causes = [
            (self.incomplete, "row", f"with no usable value in {gaps}"),
            (self.weightless, "row", "of weight 0"),
            *(
                (rows, "validation row", f"whose {quoted(name)} occurs in no training row")
                for name, rows in self.unseen.items()
            ),
        ]
        return [f"Skipped {count(rows, noun)} {why}." for rows, noun, why in causes if rows]


def training_rows(table: Table, states: NDArray[np.uint8]) -> RowSet:
    return RowSet(table, states == RowState.TRAINING if states.any() else None)


def renumbered(message: str, in_file: Callable[[int], int]) -> str:
    """A message that starts with a row of a piece, now with that row's number in the file."""

    def numbered(found: re.Match[str]) -> str:
        return f"Row {in_file(int(found[1].replace(',', '')) - 1) + 1:,}"

    return re.sub(r"^Row ([\d,]+)", numbered, message)
