"""The reader's questions that a document's model depends on, and what answering one does."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from core.data.edits import ReplaceTable
from core.data.formulas.columns import without_formulas
from core.data.formulas.sources import ancestry
from core.data.notes import Note, QuestionError
from core.data.reading import Loaded, Reading, ReadOptions
from core.data.reading.reparse import read_again, reread_column
from core.data.reading.scan import overrides_for
from core.data.reading.wording import sentence
from core.data.table import Reason, RowUse, Table, folded
from core.project.document import Document
from core.project.editing.changes import Change
from core.project.sources.opening import carried_over

_ROW_QUESTIONS = {
    "doubtful_summary": Reason.POSSIBLE_SUMMARY,
    "doubtful_table": Reason.POSSIBLE_TABLE,
}


def open_questions(document: Document) -> list[Note]:
    """Those about a column or rows that the model uses."""
    reading, table = document.reading, document.table
    if reading is None or not reading.questions:
        return []
    is_changed = not document.read_only and (document.edited or table.marks is not None)
    notes = document.reading_messages
    asked = questions_about(notes, table, ancestry(table, document.spec.columns))
    return [note for note in asked if not is_changed or _is_still_open(note, table, reading)]


def spared_questions(document: Document, notes: Collection[Note]) -> list[Note]:
    """Those about rows that the model skips anyway, but that summaries of columns include."""
    table, about_rows = document.table, [note for note in notes if note.code in _ROW_QUESTIONS]
    if not about_rows:
        return []
    asked = questions_about(about_rows, table, ancestry(table, document.spec.columns))
    return [note for note in questions_about(about_rows, table, ()) if note not in asked]


def questions_about(notes: Collection[Note], table: Table, columns: Collection[str]) -> list[Note]:
    def matters(note: Note) -> bool:
        if note.column is not None or note.code not in _ROW_QUESTIONS or table.reasons is None:
            return note.column is None or note.column in columns
        rows = np.flatnonzero(table.reasons == int(_ROW_QUESTIONS[note.code]))
        if table.marks is not None:
            rows = rows[table.marks[rows] != int(RowUse.EXCLUDED)]
        for name in filter(table.__contains__, columns):
            rows = rows[~table[name].missing[rows]]
        return len(rows) > 0

    return [note for note in notes if note.is_question and matters(note)]


def require_answers(questions: Collection[Note], where: str = "") -> None:
    if questions:
        raise QuestionError(where + sentence(next(iter(questions))), tuple(questions))


def _is_still_open(note: Note, table: Table, reading: Reading) -> bool:
    """Correcting the doubtful cells, or excluding their rows, answers a question too."""
    if note.column is None:
        return True
    old, (new, notes) = table[note.column], reread_column(table, reading, note.column)
    rows = slice(None) if table.marks is None else table.marks != int(RowUse.EXCLUDED)
    is_same = old.kind is new.kind and np.array_equal(old.values[rows], new.values[rows], True)
    return not is_same or any(each.is_question for each in notes)


def reread(document: Document, options: ReadOptions) -> Document:
    """`document` with its table read another way, and all choices that still apply."""
    assert document.reading is not None
    loaded = read_again(Loaded(without_formulas(document.table), document.reading), options)
    fresh = carried_over(document, Document(loaded.table, reading=loaded.reading))
    return replace(fresh, edited=document.edited)


def reread_change(document: Document, options: ReadOptions, label: str) -> Change:
    new = reread(document, options)
    names = ("reading", "spec", "role_notes", "pinned_spec", "edited")
    return Change(label, ReplaceTable(new.table), {name: getattr(new, name) for name in names})


def answered_by(document: Document, options: ReadOptions) -> Document:
    """Options that are meant for another file too may still answer a document's questions."""
    reading = document.reading
    if reading is None or not reading.questions or document.read_only:
        return document
    new = replace(reading.options, exclude_doubtful=options.exclude_doubtful)
    for name in dict.fromkeys(note.column for note in reading.questions if note.column):
        given = tuple(
            replace(c, name=name) for c in options.columns if folded(c.name) == folded(name)
        )
        [wish] = overrides_for([name], replace(options, columns=given))
        specified = {key: value for key, value in vars(wish).items() if value is not None}
        new = new.with_column(**specified) if len(specified) > 1 else new
    return document if new == reading.options else reread(document, new)
