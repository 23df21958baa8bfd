"""Checks of a document that the schema's types cannot express."""

import math
from collections.abc import Iterator

import numpy as np

from core.data.cells.numbers import DECIMALS, EITHER_DECIMAL
from core.data.formulas.columns import check_formulas
from core.data.formulas.tokens import FormulaError
from core.data.limits import MAX_CELLS, MAX_COLUMNS
from core.data.reading import Reading
from core.data.reading.wording import label, sentence
from core.data.table import Column, Kind, Reason, RowUse, Table
from core.model.design.spec import ModelSpec
from core.model.losses import LOSSES
from core.project.document import Document
from core.project.lessons.goals import MEASURES
from core.project.lessons.model import (
    MAX_CHOICES,
    MAX_GOALS,
    MAX_LINE,
    MAX_POINTS,
    MAX_STEPS,
    MAX_TEXT,
    Lesson,
    Progress,
    Question,
    QuestionKind,
)
from core.project.lessons.navigation import states_in
from core.project.remembered import FOLD_CHOICES
from core.wording import listed, quoted

_MAX_COMPARISON_RUNS = 20


def flaws(document: Document) -> Iterator[str]:
    """Each way in which the parts of `document` contradict each other."""
    if document.lesson:
        yield from _lesson_flaws(document.lesson, document.progress)
    elif document.progress != Progress():
        yield "it has answers but no lesson"
    states, checked = states_in(document), set[int]()
    if any(state.lesson or state.progress.answers for state in states):
        yield "a step holds a lesson of its own"
    if document.lesson and any(state.large_file for state in (document, *states)):
        yield "a step refers to a file outside the lesson"
    for state in (document, *states):
        yield from _state_flaws(state, checked)


def _lesson_flaws(lesson: Lesson, progress: Progress) -> Iterator[str]:
    if not 0 < len(lesson.steps) <= MAX_STEPS or len(progress.answers) > MAX_STEPS:
        yield f"a lesson needs from 1 to {MAX_STEPS} steps"
    if not 0 <= progress.position < len(lesson.steps):
        yield "the current step is not in the lesson"
    if len({step.id for step in lesson.steps}) < len(lesson.steps):
        yield "each step needs an id of its own"
    questions = [step.question for step in lesson.steps if step.question]
    texts = [each.text for each in lesson.steps] + [each.text for each in progress.answers]
    texts += [text for each in questions for text in (each.prompt, each.explanation)]
    lines = [lesson.title, progress.student, *(c for each in questions for c in each.choices)]
    if any(len(text) > MAX_TEXT for text in texts) or any(len(line) > MAX_LINE for line in lines):
        yield "a text of the lesson is too long"
    if not all(map(_is_well_formed, questions)):
        yield "a question of the lesson is malformed"


def _is_well_formed(question: Question) -> bool:
    if len(question.choices) > MAX_CHOICES or len(question.goals) > MAX_GOALS:
        return False
    if not all(goal.measure in MEASURES and math.isfinite(goal.value) for goal in question.goals):
        return False
    if not 0 <= question.points <= MAX_POINTS:
        return False
    if (key := question.key) is None:
        return True
    if question.kind is QuestionKind.CHOICE:
        return key.value in range(len(question.choices))
    is_number = question.kind is QuestionKind.NUMBER
    return is_number and math.isfinite(key.value) and 0 <= key.tolerance < math.inf


def _state_flaws(document: Document, checked: set[int]) -> Iterator[str]:
    """`checked` has the ids of the tables that need no second check."""
    specs = [spec for spec in (document.spec, document.pinned_spec) if spec]
    for table in (document.table, *(spec.validation.table for spec in specs)):
        if table is not None and id(table) not in checked:
            checked.add(id(table))
            yield from table_flaws(table)
    if document.reading:
        yield from _reading_flaws(document.reading)
    # A pinned model may outlive its columns.
    if absent := [name for name in document.spec.columns if name not in document.table]:
        yield f"the model uses {listed(absent)}, which the table does not have"
    for spec in specs:
        yield from _spec_flaws(spec)
        if held_out := spec.validation.rows:
            data_rows = document.table.row_count - len(document.table.not_data)
            if len(held_out.bits) != math.ceil(data_rows / 8):
                yield "the held-out rows do not match the table"
    runs = [document.settings, *(comparison.settings for comparison in document.comparison_runs)]
    steps = [document.step, *(comparison.step or 0 for comparison in document.comparison_runs)]
    steps += [step for settings in runs for step, _ in settings.rate_changes]
    if not all(0 <= step < 2**63 for step in steps):
        yield "a step number is out of range"
    if len(document.comparison_runs) > _MAX_COMPARISON_RUNS:
        yield f"it has more than {_MAX_COMPARISON_RUNS} pinned runs"
    if not all(comparison.settings.descends for comparison in document.comparison_runs):
        yield "a pinned run is not a descent"
    if not all(map(math.isfinite, document.guess or ())):
        yield "the guessed coefficients are not finite"
    if not 0 < document.interval_level < 1:
        yield "the level of the intervals is not between 0 and 1"
    if document.folds not in FOLD_CHOICES:
        yield f"the number of folds is not one of {listed(map(str, FOLD_CHOICES))}"


def table_flaws(table: Table) -> Iterator[str]:
    if len(table.columns) > MAX_COLUMNS or len(table.columns) * table.row_count > MAX_CELLS:
        yield f"a table has more than {MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells"
    if len(set(table.names)) < len(table.names) or "" in table.names:
        yield "each column needs a name of its own"
    for column in table.columns:
        name, texts = quoted(column.name), column.texts
        if column.values.dtype != np.float64 or (texts is not None and texts.dtype != object):
            yield f"column {name} holds the wrong kind of array"
        elif len(column) != table.row_count or (texts is not None and len(texts) != len(column)):
            yield f"column {name} does not have the same number of rows as the others"
        elif column.kind is Kind.TEXT and not np.isnan(column.values).all():
            yield f"text column {name} holds numbers"
        if column.decimal not in (".", ","):
            yield f"the decimal mark of column {name} is neither a point nor a comma"
        if column.written and column.written.count() != len(column):
            yield f"the written cells of column {name} do not match its rows"
        if not _originals_match(column):
            yield f"the originals of the changed cells of column {name} do not match its rows"
    try:
        check_formulas(table)
    except FormulaError as error:
        yield str(error)[0].lower() + str(error)[1:].rstrip(".")
    if not 0 <= table.deleted_count < 2**63:
        yield "the number of deleted rows is out of range"
    by_row = ((table.marks, max(RowUse)), (table.reasons, max(Reason)), (table.added, 1))
    for codes, highest in by_row:
        if codes is not None and not (
            codes.dtype == np.uint8
            and (len(codes) == table.row_count or not table.columns)
            and codes.max(initial=0) <= highest
        ):
            yield "the marks of excluded and held-out rows do not match the table"


def _originals_match(column: Column) -> bool:
    if (old := column.originals) is None:
        return True
    rows, texts = old.rows, old.texts
    return bool(
        rows.dtype.kind == "i"
        and old.values.dtype == np.float64
        and 0 < len(rows) == len(old.values)
        and 0 <= rows[0] <= rows[-1] < len(column)
        and (rows[1:] > rows[:-1]).all()
        and (texts is None or (texts.dtype == object and len(texts) == len(rows)))
        and (column.kind is not Kind.TEXT or np.isnan(old.values).all())
        and (old.written is None) == (column.written is None)
        and (old.written is None or old.written.count() == len(rows))
    )


def _reading_flaws(reading: Reading) -> Iterator[str]:
    try:
        for note in reading.messages:
            sentence(note)
            for choice in note.choices:
                label(choice.setting)
                reading.options.with_setting(note.column, choice.setting)
    except (KeyError, ValueError, TypeError):
        yield "a note on how the table was read is malformed"
    if not all(note.choices for note in reading.questions):
        yield "a question has no answers"
    marks = {reading.options.decimal, reading.context.decimal}
    marks |= {each.decimal for each in reading.options.columns}
    if not marks <= {None, *DECIMALS, EITHER_DECIMAL}:
        yield "a decimal mark is neither a point nor a comma"


def _spec_flaws(spec: ModelSpec) -> Iterator[str]:
    """A model that cannot be fitted is still valid: the user can correct it in the window."""
    if "" in (spec.target, spec.weights, *spec.features):
        yield "a role names no column"
    if spec.loss not in LOSSES:
        yield f"there is no loss {quoted(spec.loss)}"
    if spec.huber_delta is not None and not 0 < spec.huber_delta < math.inf:
        yield "the Huber delta is not a positive number"
    if not all(abs(item.degree) < 2**31 for item in spec.inputs):
        yield "a degree is out of range"
    if not (math.isfinite(spec.ridge) and 0 <= spec.lasso < math.inf):
        yield "the ridge penalty or the lasso penalty is out of range"
    if (choice := spec.penalty_choice) and not (choice.folds > 1 and 0 <= choice.seed < 2**63):
        yield "the folds or the seed that chose the penalty are out of range"
    if not abs(spec.validation.fraction) <= 100:
        yield "the held-out share is out of range"
    if not 0 <= spec.validation.seed < 2**63:
        yield "the seed of the held-out rows is out of range"
