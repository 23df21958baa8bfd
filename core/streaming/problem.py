"""The problem of all the rows, beside the design of a sample."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

import numpy as np

from core.arrays import Floats
from core.data.table import Column, Table
from core.errors import FitError
from core.model.algebra.qr_factor import summarise
from core.model.algebra.refine import Refined, refine, worth_refining
from core.model.design.encoding import check_groups_rows
from core.model.design.holdout import Split, wants_split
from core.model.design.matrix import Design, notes_on_dates, validation_rows
from core.model.design.roles import check_roles
from core.model.design.rows import RowSet, RowState, usable_states
from core.model.design.spec import HoldOut, ModelSpec
from core.model.problem import Problem
from core.streaming.files import Piece
from core.streaming.survey import SampledTable, Survey
from core.streaming.totals import Recipe, Totals, training_rows
from core.wording import count

Answer = TypeVar("Answer")


@dataclass(frozen=True, eq=False)
class Training:
    """All the training rows, as one design for each piece."""

    survey: Survey
    recipe: Recipe
    rows_by_piece: list[int]

    def each(self, work: Callable[[Design], Answer], task: str) -> Iterator[Answer]:
        return self.survey.files.each(partial(_on_design, self.recipe, work), task)

    def stretch(
        self, work: Callable[[Design], Floats], rows: range, seed: list[int] | None
    ) -> Floats:
        """These `rows` of all that `work` gives. With a `seed`, the pieces are shuffled first."""
        files, sizes = self.survey.files, np.array(self.rows_by_piece)
        order = np.arange(len(sizes))
        if seed is not None:
            np.random.default_rng(seed).shuffle(order)
        ends = sizes[order].cumsum()
        first, last = np.searchsorted(ends, [rows.start, rows.stop - 1], side="right")
        pieces = [files.pieces[index] for index in order[first : last + 1]]
        at, out = int(ends[first] - sizes[order[first]]) - rows.start, np.empty((0, 0))
        for part in files.each(partial(_on_design, self.recipe, work), "", pieces):
            out = out if len(out) else np.empty((len(rows), part.shape[1]))
            wanted = part[max(0, -at) : len(rows) - at]
            out[max(0, at) :][: len(wanted)] = wanted
            at += len(part)
        return out


def _on_design(recipe: Recipe, work: Callable[[Design], Answer], piece: Piece) -> Answer:
    return work(recipe.design(piece))


@dataclass(frozen=True, eq=False)
class StreamedProblem(Problem):
    training: Training

    @property
    def rows_excluded(self) -> int:
        return self.training.survey.rows_excluded

    def _refined(self, shifted: Floats) -> Refined | None:
        if self.has_all_rows:
            return super()._refined(shifted)
        if not worth_refining(self.design, self.rank, shifted, self.summary.rows):
            return None
        return refine(self.design, self.rank, shifted, partial(self.training.each, task="Refining"))


def problem_of(table: Table, spec: ModelSpec) -> Problem:
    """Like `Problem.of`, but a sample stands for all the rows of its files."""
    if not isinstance(table, SampledTable):
        return Problem.of(table, spec)
    survey = table.survey
    check_roles(survey.outline, spec)
    recipe, totals = _summarise(survey, spec)
    assert totals.training is not None
    for name, levels in totals.training.levels.items():
        check_groups_rows(name, len(levels), totals.training.summary.rows)
    terms = totals.training.terms_of(spec)
    recipe = replace(recipe, terms=terms)
    held = totals.validation
    if held and any({*levels} - {*terms.levels[name]} for name, levels in held.levels.items()):
        totals = survey.totals(recipe)
        held = totals.validation
    assert totals.training is not None
    summary = totals.training.summary_in(terms)
    validation = held.summary_in(terms) if held else None
    design = _design(table, spec, recipe, totals.notes(spec))
    skipped = survey.row_count - summary.rows - (validation.rows if validation else 0)
    if spec.validation.method is HoldOut.FILE and design.validation:
        validation = summarise(design, design.validation)
    training = Training(survey, recipe, totals.training_rows)
    return StreamedProblem(design, summary, validation, skipped, training)


def _summarise(survey: Survey, spec: ModelSpec) -> tuple[Recipe, Totals]:
    """A split needs to know which rows are usable, and so takes a second pass."""
    recipe, is_split = Recipe.of(spec), wants_split(spec.validation)
    totals = survey.totals(recipe)
    if totals.training is None:
        why = totals.notes(spec)[0]
        raise FitError(f"No rows are left to fit. {why} Choose other columns.")
    if is_split:
        split = Split.of(spec.validation, totals.usable)
        recipe = replace(recipe, split=split)
    return recipe, survey.totals(recipe)


def _design(sample: SampledTable, spec: ModelSpec, recipe: Recipe, notes: list[str]) -> Design:
    """The sample's rows, each with the part that it plays in the whole."""
    survey, terms = sample.survey, recipe.terms
    assert terms is not None
    states, _ = usable_states(sample, spec)
    for piece in survey.files.pieces if recipe.split and len(states) else ():
        assert recipe.split is not None
        own = slice(*survey.sampled.searchsorted([piece.first_row, piece.first_row + piece.rows]))
        held = recipe.split.mask(piece.first_row, piece.rows)[survey.sampled[own] - piece.first_row]
        states[own][held & (states[own] == RowState.TRAINING)] = RowState.VALIDATION
    validation: RowSet | None
    if spec.validation.method is HoldOut.FILE and spec.validation.table is not None:
        # The second file is matched with every level, and the sample may lack some.
        levels = {name: Column.of_texts(name, [*known]) for name, known in terms.levels.items()}
        like = Table(tuple(levels.get(column.name, column) for column in sample.columns))
        validation = validation_rows(like, spec, terms, states, notes)
    else:
        validation = validation_rows(sample, spec, terms, states, [])
    notes += notes_on_dates(sample, spec)
    if 0 < sample.row_count < survey.row_count:
        notes.insert(
            0,
            f"The file is too large to edit. The fit covers all {count(survey.row_count, 'row')}; "
            f"the table and plots show a sample of {sample.row_count:,}.",
        )
    training = training_rows(sample, states)
    return Design(sample, spec, terms, states, training, validation, tuple(notes))
