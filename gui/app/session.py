"""Owns the document, the selection, the undo stack and the latest result."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from PySide6.QtCore import QObject, Signal

from core.arrays import Indices
from core.data.edits import Edit
from core.data.table import RowUse, Table
from core.errors import EditError
from core.model.result import Result
from core.project.analysis import Analysis, FitSnapshot
from core.project.document import VIEW_FIELDS, Document
from core.project.editing.changes import Change, mark_rows
from core.project.lessons import navigation
from core.project.lessons.copies import for_students
from core.project.lessons.model import Control, Lesson, Progress, QuestionKind, Step
from core.project.lessons.writing import has_view_of, with_latest_writing
from core.project.sources.lessons import bundled_lesson
from core.project.sources.samples import is_example
from core.solvers.settings import SOLVERS
from core.wording import quoted
from gui.app.undo import Swap, UndoStack
from gui.app.view_keys import ANSWER_HIDDEN, DOCUMENT_FIELDS
from gui.app.worker import Worker

FIT_CHANNEL, EDIT_CHANNEL = "fit", "edit"
FITTING = "Fitting…"
_OTHER_TERMS = "The guess or starting weights did not match the model’s terms, and were cleared."
Value = TypeVar("Value")


class Session(QObject):
    # Another document, or another step of a lesson, is on show. Views reset their zoom, sorting
    # and other local state.
    opened = Signal()
    # Another document was opened. It comes before `opened`.
    replaced = Signal()
    # The lesson, the step on show or an answer changed.
    lesson_changed = Signal()
    # The table, the model or a setting changed. Parts that did not change keep their identity.
    document_changed = Signal()
    # `snapshot` is new. Its own document may lag behind `document`: see `is_stale`.
    snapshot_changed = Signal()
    selection_changed = Signal()
    # The value of this view key changed.
    view_changed = Signal(str)
    modified_changed = Signal()
    # A short, temporary message for the user.
    announced = Signal(str)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.worker = Worker(self)
        self.undo_stack = UndoStack(self.worker, lambda: self.table, self._revert)
        self.undo_stack.cleanChanged.connect(self.modified_changed)
        self.document = Document()
        # The project file that Save writes, and the data file that the table was read from.
        self.path: Path | None = None
        self.source: Path | None = None
        # Selected rows of the table, ascending.
        self.selection: Indices = np.arange(0)
        self._analysis = Analysis()
        self.snapshot: FitSnapshot = self._analysis.snapshot(self.document)
        self._gesture: object = None
        self._adjusted = False
        # The teacher is trying the lesson as a student.
        self.is_previewing = False
        self._was_file = False

    @property
    def table(self) -> Table:
        return self.document.table

    @property
    def is_read_only(self) -> bool:
        return self.document.read_only or self.is_data_locked

    @property
    def is_data_locked(self) -> bool:
        lesson, step = self.document.lesson, self.lesson_step
        if lesson is None or step is None or self.is_writing:
            return False
        question = step.question
        needs_edits = question and question.kind is QuestionKind.GOAL and question.changes_data
        return lesson.locks_data and not needs_edits

    @property
    def is_writing(self) -> bool:
        """Whether the teacher's copy of a lesson is open for writing."""
        lesson = self.document.lesson
        return bool(lesson and lesson.is_teachers_copy and not self.is_previewing)

    @property
    def is_in_course(self) -> bool:
        """Whether this is a bundled lesson as it comes, not a file or a teacher's copy of one."""
        lesson = self.document.lesson
        is_plain = lesson and not (lesson.is_teachers_copy or self._was_file)
        return bool(is_plain and bundled_lesson(self.document))

    @property
    def lesson(self) -> Lesson | None:
        """The lesson as its reader may see it: a preview has no withheld answers."""
        lesson = self.document.lesson
        return for_students(lesson) if lesson and self.is_previewing else lesson

    @property
    def lesson_step(self) -> Step | None:
        lesson = self.lesson
        return lesson.steps[self.document.progress.position] if lesson else None

    def shows(self, control: Control) -> bool:
        """False if the lesson's step leaves `control` out. It can change with `lesson_changed`."""
        step = navigation.current_step(self.document)
        return step is None or self.is_writing or control in step.controls

    @property
    def has_open_question(self) -> bool:
        """While a step's question is open, views leave out advice that could answer it."""
        step, progress = navigation.current_step(self.document), self.document.progress
        if step is None or step.question is None or progress.shows_outcome:
            return False
        return not progress.answer_to(step).is_final

    @property
    def guess_name(self) -> str:
        """A line that a lesson has placed is not the student's guess until they move it."""
        step, guess = navigation.current_step(self.document), self.snapshot.document.guess
        states = (step.setup, step.outcome) if step else ()
        return "Candidate" if any(s and s.guess == guess for s in states) else "Your guess"

    @property
    def is_own_data(self) -> bool:
        """False for a sample, a lesson or generated data, and for a project saved from one."""
        return not is_example(self.document)

    @property
    def is_stale(self) -> bool:
        """Whether the current snapshot was made for another table, model or solver."""
        shown, now = self.snapshot.document, self.document
        same = shown.table is now.table and shown.spec == now.spec
        return not (same and shown.settings == now.settings)

    @property
    def selection_is_excluded(self) -> bool:
        marks, rows = self.table.marks, self.selection
        return bool(marks is not None and len(rows) and (marks[rows] == RowUse.EXCLUDED).all())

    @property
    def is_race(self) -> bool:
        """Whether a comparison run advances with the current run instead of staying at a step."""
        return any(comparison.step is None for comparison in self.document.comparison_runs)

    @property
    def answer_hidden(self) -> bool:
        return self.view(ANSWER_HIDDEN, False)

    def hides(self, result: Result) -> bool:
        """Hiding the answer hides an exact fit, but not a guess or a descent."""
        is_exact = not (result.is_guess or SOLVERS[result.solver].descends)
        return is_exact and self.answer_hidden

    @property
    def why_no_result(self) -> str:
        return str(self.snapshot.error or FITTING)

    @property
    def is_modified(self) -> bool:
        """Changed solver settings count only in a project file, not in a sample or data file."""
        return not self.undo_stack.isClean() or (self._adjusted and self.path is not None)

    def open(
        self,
        document: Document,
        path: Path | None = None,
        source: Path | None = None,
        *,
        unsaved: bool = False,
    ) -> None:
        """Show another document. Ask about unsaved changes first: this does not.

        An `unsaved` one exists nowhere else, so it counts as modified from the start.
        """
        self.document, self.path, self.source = document, path, source
        self._adjusted = self.is_previewing = False
        self._was_file = path is not None
        lesson, progress = document.lesson, document.progress
        if lesson and not (lesson.is_teachers_copy or progress.has_answers or progress.student):
            # The class may share the file that was handed out, so Save must ask for another name.
            self.path = None
        self.replaced.emit()
        self._start_afresh(document, unsaved)

    def go_to_step(self, position: int) -> bool:
        """Show a step of the lesson as the student left it. False if there is no such step."""
        document, lesson = self.document, self.document.lesson
        if lesson is None or not 0 <= position < len(lesson.steps):
            return False
        move = navigation.at_step if self.is_writing else navigation.resumed
        self.show_state(move(document, position))
        return True

    def show_outcome(self, *, from_step: int | None = None) -> bool:
        """Reveal the step's answer, explanation and outcome. False if there is none to reveal.

        `from_step` shows the outcome's descent at that step, for playing the rest.
        """
        step, progress = self.lesson_step, self.document.progress
        if step is None or progress.shows_outcome:
            return False
        question = step.question
        if not self.is_writing:
            self.document = navigation.with_state_recorded(self.document)
            progress = self.document.progress
        if step.outcome:
            outcome = navigation.at_step(self.document, progress.position, outcome=True)
            self.show_state(outcome if from_step is None else replace(outcome, step=from_step))
        elif question and (question.key or question.explanation):
            self.document = replace(self.document, progress=replace(progress, shows_outcome=True))
            self.lesson_changed.emit()
        return self.document.progress.shows_outcome

    def restart_step(self) -> None:
        """Show the step as the teacher set it up. Its answer is kept."""
        self.show_state(navigation.at_step(self.document, self.document.progress.position))

    def show_state(self, document: Document) -> None:
        """Show another state of the same project. Undo does not reach back past it."""
        self._start_afresh(document, not self.undo_stack.isClean())

    def rearrange_steps(self, label: str, document: Document) -> None:
        """Show the lesson with steps added, moved or deleted, as one undo step."""
        self.undo_stack.record(label, self._swap_steps((None, vars(document))), self._swap_steps)

    def _swap_steps(self, change: Swap) -> Swap:
        before, self._gesture = self.document, None
        document = with_latest_writing(Document(**change[1]), before)
        if has_view_of(document, before):
            self.document = document
            self.lesson_changed.emit()
        else:
            self._replace_state(document)
        return None, vars(before)

    def update_lesson(self, lesson: Lesson | None, progress: Progress) -> None:
        """Change the lesson or the answers, which Undo does not cover."""
        # Answers given in a preview are thrown away, but changes to the lesson are not.
        is_kept = not self.is_previewing or lesson is not self.document.lesson
        self.document = replace(self.document, lesson=lesson, progress=progress)
        if is_kept:
            self.undo_stack.resetClean()
        self.lesson_changed.emit()
        self.modified_changed.emit()

    def answer(self, text: str, *, is_final: bool = False, state: Document | None = None) -> None:
        answered = navigation.with_answer(self.document, text, is_final=is_final, state=state)
        self.update_lesson(answered.lesson, answered.progress)

    def _start_afresh(self, document: Document, unsaved: bool) -> None:
        # Clearing marks the stack as saved for a moment, which would delete the autosave.
        self.undo_stack.cleanChanged.disconnect(self.modified_changed)
        self.undo_stack.clear()
        if unsaved:
            self.undo_stack.resetClean()
        self.undo_stack.cleanChanged.connect(self.modified_changed)
        self._replace_state(document)

    def _replace_state(self, document: Document) -> None:
        self.worker.cancel(FIT_CHANNEL)
        self.worker.cancel(EDIT_CHANNEL)
        self.document, self._analysis, self._gesture = document, Analysis(), None
        self.selection = np.arange(0)
        self.snapshot = FitSnapshot(Document())
        self.opened.emit()
        self.document_changed.emit()
        self.lesson_changed.emit()
        self.selection_changed.emit()
        self.modified_changed.emit()
        self.refit()
        if self.is_stale:
            self.snapshot_changed.emit()

    def mark_saved(self, path: Path, saved: Document | None = None) -> None:
        """`saved` is what `path` now holds. Changes made since then are still unsaved."""
        self.path, self._adjusted, self._gesture = path, False, None
        now = vars(self.document)
        names = now.keys() - {"step", *VIEW_FIELDS}
        if saved is None or all(now[name] == getattr(saved, name) for name in names):
            self.undo_stack.setClean()
        else:
            self.undo_stack.resetClean()
        self.modified_changed.emit()

    def edit(
        self, label: str, edit: Edit | None = None, *, gesture: object = None, **fields: Any
    ) -> None:
        """Edit the table and set `fields` of the document (`spec=…`), as one undo step.

        Calls with the same `gesture` share the first one's undo step, so they must touch only
        cells and fields that the first one did. A refused edit raises and changes nothing.
        """
        if self.is_data_locked and (edit is not None or "table" in fields):
            raise EditError("The data of this lesson is locked.")
        if "spec" in fields:
            fields.setdefault("role_notes", ())
        continues = gesture is not None and gesture is self._gesture
        self._gesture = gesture
        target, undo = self.document.spec.target, self._swap(edit, fields)
        if not continues:
            self.undo_stack.record(label, undo)
        if target and target in self.document.spec.features:
            self.announced.emit(f"The previous target, {quoted(target)}, is now an input.")

    def apply(self, change: Change) -> None:
        self.edit(change.label, change.edit, **change.fields)

    def toggle_exclusion(self) -> None:
        """Leave the selected rows out of the fit or, if they all are, include them again."""
        use = RowUse.INCLUDED if self.selection_is_excluded else RowUse.EXCLUDED
        self.apply(mark_rows(self.selection, use))

    def end_gesture(self) -> None:
        self._gesture = None

    def _revert(self, change: Swap) -> Swap:
        self.end_gesture()
        return self._swap(*change)

    def _swap(self, edit: Edit | None, fields: dict[str, Any]) -> Swap:
        """Make a change outside the undo stack, and return its inverse."""
        before = self.document
        table, inverse = edit.apply(before.table) if edit else (before.table, None)
        if table.columns != before.table.columns:
            fields = {"edited": True, **fields}
        self.document = replace(before, **{"table": table, **fields})
        outdated = self.document.hand_placed and not self.document.has_terms_of(before)
        if outdated:
            self._clear_hand_placed()
        # Row numbers no longer mean the same rows.
        renumbered = self.table.row_count != before.table.row_count and len(self.selection)
        if renumbered:
            self.selection = np.arange(0)
        self.document_changed.emit()
        if renumbered:
            self.selection_changed.emit()
        self.refit(keep_running=self._gesture is not None)
        if outdated:
            self.announced.emit(_OTHER_TERMS)
        return inverse, {name: getattr(before, name) for name in fields}

    def _clear_hand_placed(self) -> None:
        document = self.document
        if document.guess is not None and document.lesson is None:
            # The answer was hidden for the guess, and the plot would now be empty.
            document = replace(document, view={**document.view, ANSWER_HIDDEN: False})
        self.document = document.without_hand_placed()

    def adjust(self, **fields: Any) -> None:
        """Set `settings`, `step`, `guess` or `comparison_runs`, which Undo does not cover."""
        self.document = replace(self.document, **fields)
        only_step = fields.keys() == {"step"}
        if not only_step:
            self._adjusted = True
            self.document_changed.emit()
            self.modified_changed.emit()
        self.refit(keep_running=only_step or "guess" in fields)

    def follow_step(self, step: int) -> None:
        """Set `step` without refitting, when the current snapshot is already for that step."""
        self.document = replace(self.document, step=step)

    def refit(self, *, keep_running: bool = False) -> None:
        document, analysis = self.document, self._analysis
        self.worker.submit(
            FIT_CHANNEL,
            lambda: analysis.snapshot(document),
            self._show,
            task="Fitting",
            quick=not self.worker.is_busy(FIT_CHANNEL) and analysis.is_quick(document),
            keep_running=keep_running,
        )

    def _show(self, snapshot: FitSnapshot) -> None:
        self.snapshot = snapshot
        self.snapshot_changed.emit()
        # The number of terms also follows the categories that the rows hold.
        sizes = {len(coefficients) for coefficients in self.document.hand_placed}
        if snapshot.problem and not self.is_stale and sizes - {len(snapshot.problem.terms)}:
            self._clear_hand_placed()
            self.document_changed.emit()
            self.refit()
            self.announced.emit(_OTHER_TERMS)

    def select(self, rows: Iterable[int] | Indices) -> None:
        chosen = np.asarray(rows if isinstance(rows, np.ndarray) else list(rows), dtype=np.intp)
        if not (np.diff(chosen) > 0).all():
            chosen = np.unique(chosen)
        chosen = chosen[(chosen >= 0) & (chosen < self.table.row_count)]
        if not np.array_equal(chosen, self.selection):
            self.selection = chosen
            self.selection_changed.emit()

    def view(self, key: str, default: Value) -> Value:
        """The value stored under a view key, or `default` if it is missing or of another type."""
        value = self._view_value(key)
        if isinstance(default, float) and type(value) is int:
            value = float(value)
        return value if isinstance(value, type(default)) else default

    def set_view(self, key: str, value: object) -> None:
        """Store a JSON value in the document. Use a stable key as the value, never a label."""
        if self._view_value(key) == value:
            return
        fields: dict[str, Any]
        if key in DOCUMENT_FIELDS:
            fields = {DOCUMENT_FIELDS[key]: value}
        else:
            fields = {"view": {**self.document.view, key: value}}
        self.document = replace(self.document, **fields)
        self.view_changed.emit(key)

    def _view_value(self, key: str) -> object:
        if key in DOCUMENT_FIELDS:
            return getattr(self.document, DOCUMENT_FIELDS[key])
        return self.document.view.get(key)

    def flip_view(self, key: str) -> None:
        """Toggle a boolean view key whose default is False."""
        self.set_view(key, not self.view(key, False))
