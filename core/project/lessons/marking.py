"""Marks a folder of hand-ins. Only a student's name, answers and models are read from a file:
keys, tolerances, marks and goals all come from the teacher's copy.
"""

import hashlib
import json
import time
from collections.abc import Mapping
from contextvars import copy_context
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from core.data.table import Column, Kind, Table
from core.errors import ReadError, SpringlineError
from core.present.markup import plain_text
from core.progress import Cancelled, report, watching
from core.project.document import Document
from core.project.lessons.answers import is_right
from core.project.lessons.goals import check_goal
from core.project.lessons.model import Answer, Lesson, QuestionKind, Step
from core.project.sources.opening import PROJECT_SUFFIX, is_project
from core.project.storage.project_file import load_project
from core.wording import quoted

# A student's model can be made to take any time, so checking one goal has a limit.
GOAL_SECONDS = 20.0
MAX_FILES = 5000


@dataclass(frozen=True)
class Mark:
    answer: str
    # None where the teacher must decide.
    automatic: float | None
    typed: float | None = None
    # A digest of the student's name, the step and the answer, so a new answer is marked afresh.
    id: str = ""

    @property
    def points(self) -> float | None:
        return self.automatic if self.typed is None else self.typed


@dataclass(frozen=True)
class MarkedHandIn:
    student: str
    file: str
    # One for each of the sheet's `steps`.
    marks: tuple[Mark, ...]
    notes: tuple[str, ...] = ()

    @property
    def total(self) -> float:
        return sum(mark.points or 0 for mark in self.marks)

    @property
    def unmarked(self) -> int:
        return sum(mark.points is None for mark in self.marks)


@dataclass(frozen=True)
class MarkSheet:
    # The steps that have a question, by their number in the lesson.
    steps: Mapping[int, Step]
    hand_ins: tuple[MarkedHandIn, ...]
    # Each file that was not marked, and why.
    skipped: tuple[tuple[str, str], ...]

    @property
    def out_of(self) -> int:
        return sum(map(points_for, self.steps.values()))

    def with_points(self, row: int, question: int, points: float | None) -> "MarkSheet":
        """The sheet with a mark that the teacher has typed or, for None, taken back."""
        hand_ins, marks = list(self.hand_ins), list(self.hand_ins[row].marks)
        marks[question] = replace(marks[question], typed=points)
        hand_ins[row] = replace(hand_ins[row], marks=tuple(marks))
        return replace(self, hand_ins=tuple(hand_ins))

    def table(self) -> Table:
        """For a spreadsheet. Answers are text columns, which the writers keep from being run."""
        rows, blank = self.hand_ins, [None] * len(self.skipped)

        def numbers(name: str, values: list[float | None]) -> Column:
            return Column(name, Kind.NUMBER, np.array([*values, *blank], dtype=np.float64))

        def texts(name: str, values: list[str], more: list[str] | None = None) -> Column:
            cells = np.array([text or None for text in (*values, *(more or blank))], dtype=object)
            return Column(name, Kind.TEXT, np.full(len(cells), np.nan), cells)

        columns = [
            texts("Student", [row.student for row in rows]),
            numbers(f"Total (of {self.out_of})", [row.total for row in rows]),
            numbers("Still to mark", [row.unmarked for row in rows]),
        ]
        for index, (number, step) in enumerate(self.steps.items()):
            marks = [row.marks[index] for row in rows]
            if most := points_for(step):
                columns.append(numbers(f"Step {number} (of {most})", [m.points for m in marks]))
            columns.append(texts(f"Step {number} answer", [mark.answer for mark in marks]))
        reasons = [f"Not marked. {reason}" for _, reason in self.skipped]
        columns.append(texts("File", [row.file for row in rows], [f for f, _ in self.skipped]))
        columns.append(texts("Notes", [" ".join(row.notes) for row in rows], reasons))
        return Table(tuple(columns))


def points_for(step: Step) -> int:
    return step.question.points if step.question and not step.question.is_practice else 0


def with_typed_mark(lesson: Lesson, mark: Mark) -> Lesson:
    """`lesson` keeping what was typed for `mark`, for the next time that hand-ins are marked."""
    marks = {**lesson.typed_marks, mark.id: mark.typed}
    return replace(lesson, typed_marks={key: n for key, n in marks.items() if n is not None})


def why_not_markable(lesson: Lesson | None, *, is_trusted: bool = False) -> str | None:
    """A students' copy may have been changed, unless it `is_trusted` as a bundled lesson is."""
    if lesson is None or not (lesson.is_teachers_copy or is_trusted):
        return "Open the teacher’s copy of the lesson first. Hand-ins are marked against it."
    if not any(step.question for step in lesson.steps):
        return "This lesson has no questions to mark."
    return None


def mark_folder(lesson: Lesson, folder: Path) -> MarkSheet:
    """Mark every hand-in in `folder` and the folders inside it against `lesson`."""
    steps = {number: step for number, step in enumerate(lesson.steps, 1) if step.question}
    paths, marked, skipped = _files_in(folder), list[MarkedHandIn](), list[tuple[str, str]]()
    for index, path in enumerate(paths):
        report("Marking", index / len(paths))
        name = path.relative_to(folder).as_posix()
        try:
            new = _marked(steps, lesson.typed_marks, _hand_in_at(path, lesson), name)
        except ReadError as error:
            skipped.append((name, str(error)))
            continue
        namesakes = [old for old in marked if _folded(old.student) == _folded(new.student)]
        if same := next((old for old in namesakes if old.marks == new.marks), None):
            skipped.append((name, f"It has the same name and answers as {quoted(same.file)}."))
        else:
            marked.append(new)
    names = [_folded(each.student) for each in marked]
    twice = ("Another hand-in has this name, with different answers.",)
    marked = [
        replace(each, notes=each.notes + twice * (names.count(name) > 1))
        for each, name in zip(marked, names, strict=True)
    ]
    marked.sort(key=lambda each: _folded(each.student))
    return MarkSheet(steps, tuple(marked), tuple(skipped))


def _folded(name: str) -> list[str]:
    return name.casefold().split()


def _files_in(folder: Path) -> list[Path]:
    """All but hidden files and PDFs. Shorter names come first, as a copy's name is the longer."""
    paths = []
    for path in folder.rglob("*"):
        report("Looking for hand-ins")
        is_hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
        if not is_hidden and path.suffix.lower() != ".pdf" and path.is_file():
            paths.append(path)
        if len(paths) > MAX_FILES:
            raise ReadError(
                f"The folder has over {MAX_FILES:,} files. Choose the folder that holds only the "
                "hand-ins."
            )
    return sorted(paths, key=lambda path: (len(path.name), path))


def _hand_in_at(path: Path, lesson: Lesson) -> Document:
    if path.suffix.lower() != PROJECT_SUFFIX and not is_project(path):
        raise ReadError("It is not a Springline project.")
    document = load_project(path)
    if document.lesson is None:
        raise ReadError("It is a project with no lesson.")
    if document.lesson.id != lesson.id:
        raise ReadError(f"It is from another lesson, {quoted(document.lesson.title)}.")
    if document.lesson.is_teachers_copy:
        raise ReadError("It is a teacher’s copy.")
    if not (document.progress.student or document.progress.has_answers):
        raise ReadError("It has no name and no answers.")
    return document


def _marked(
    steps: Mapping[int, Step], typed_marks: Mapping[str, float], document: Document, file: str
) -> MarkedHandIn:
    assert document.lesson is not None
    progress, theirs = document.progress, {step.id: step for step in document.lesson.steps}
    notes = [] if progress.student.strip() else ["It was saved, not handed in, so it has no name."]
    for number, step in steps.items():
        if step.id not in theirs:
            notes.append(f"Step {number} is not in this student’s copy.")
        elif _as_asked(theirs[step.id]) != _as_asked(step):
            notes.append(f"Step {number} asks something else in this student’s copy.")
    student, marks = progress.student.strip() or Path(file).stem, []
    for number, step in steps.items():
        mark = mark_answer(step, progress.answer_to(step))
        identity = json.dumps([_folded(student), step.id, mark.answer])
        mark_id = hashlib.blake2b(identity.encode(), digest_size=12).hexdigest()
        typed = typed_marks.get(mark_id)
        if typed is not None and not 0 <= typed <= points_for(step):
            notes.append(
                f"Your mark of {typed:g} is no longer valid for step {number}, so it is not "
                "counted."
            )
            typed = None
        marks.append(replace(mark, typed=typed, id=mark_id))
    return MarkedHandIn(student, file, tuple(marks), tuple(notes))


def _as_asked(step: Step) -> object:
    asked = step.question
    return asked and (asked.kind, asked.prompt, sorted(asked.choices), asked.goals)


def mark_answer(step: Step, answer: Answer) -> Mark:
    question, most = step.question, points_for(step)
    assert question is not None
    if question.kind is QuestionKind.GOAL:
        return _mark_goal(step, answer.state) if answer.state else Mark("", 0)
    if not (text := answer.text.strip()):
        return Mark("", 0)
    right = is_right(question, answer.text)
    shown = plain_text(text) if question.kind is QuestionKind.CHOICE else text
    return Mark(shown, None if right is None and most else most * bool(right))


def _mark_goal(step: Step, state: Document) -> Mark:
    deadline, outside = time.monotonic() + GOAL_SECONDS, copy_context()

    def listen(_task: str, _fraction: float | None) -> None:
        outside.run(report, "Marking")
        if time.monotonic() > deadline:
            raise SpringlineError("The fit takes too long.")

    try:
        with watching(listen):
            check = check_goal(step, state)
    except Cancelled:
        raise
    except Exception as error:
        # One student's model must not stop the marking of the others.
        reason = error if isinstance(error, SpringlineError) else "The model cannot be fitted."
        return Mark(f"Not checked. {reason}", None)
    verdict = "Reached." if check.is_met else "Not reached."
    return Mark(f"{verdict} {check.text}", points_for(step) * check.is_met)
