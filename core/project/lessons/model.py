"""A lesson's steps and questions, and a student's answers to them."""

import os
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from core.project.document import Document

MAX_STEPS, MAX_CHOICES, MAX_GOALS, MAX_POINTS = 200, 12, 4, 100
# In characters.
MAX_TEXT, MAX_LINE = 20_000, 300


def new_id() -> str:
    return os.urandom(8).hex()


class Control(StrEnum):
    """A part of the window that a step can show. The step's own tab is always shown."""

    TABLE = "table"
    MODEL = "model"
    TABS = "tabs"
    # The buttons above the Fit plot, and the one that reveals a hidden fit.
    TOOLS = "tools"
    SOLVER = "solver"
    PLAYBACK = "playback"
    LOSS = "loss"
    LANDSCAPE = "landscape"


class QuestionKind(StrEnum):
    NUMBER = "number"
    CHOICE = "choice"
    TEXT = "text"
    GOAL = "goal"


@dataclass(frozen=True)
class Goal:
    """One of `goals.MEASURES` must be below or above a value."""

    measure: str
    value: float
    is_below: bool = True


@dataclass(frozen=True)
class Key:
    """The right number, or the index of the right choice."""

    value: float
    tolerance: float = 0.0


@dataclass(frozen=True)
class Question:
    kind: QuestionKind
    prompt: str = ""
    choices: tuple[str, ...] = ()
    # None for text, a goal, a prediction with no right answer, and a withheld answer.
    key: Key | None = None
    # All of them must hold at once.
    goals: tuple[Goal, ...] = ()
    # The goal is reached by changing the data. Otherwise it is checked on the step's own data.
    changes_data: bool = False
    # Shown after answering.
    explanation: str = ""
    points: int = 1
    # It earns no marks, and its answer is never withheld.
    is_practice: bool = False


@dataclass(frozen=True)
class Step:
    # The data, model, solver and view that the step starts from. Steps may share a table.
    setup: "Document"
    # In the format of `core.present.markup`, as are a question's prompt, choices and explanation.
    text: str = ""
    question: Question | None = None
    controls: tuple[Control, ...] = (Control.TABLE,)
    # What the window changes to once the question is answered.
    outcome: "Document | None" = None
    # The name of a built-in diagram, drawn under the text.
    diagram: str = ""
    # Links answers to the step, wherever it is moved.
    id: str = field(default_factory=new_id)


@dataclass(frozen=True)
class Lesson:
    title: str
    steps: tuple[Step, ...]
    # The same in the teacher's copy, the students' copies and their hand-ins.
    id: str = field(default_factory=new_id)
    locks_data: bool = False
    # The students' copy has no keys, explanations or outcomes, except for practice questions.
    withholds_answers: bool = False
    # It opens for writing.
    is_teachers_copy: bool = False
    # The marks that the teacher has typed, by `Mark.id`.
    typed_marks: dict[str, float] = field(default_factory=dict)

    def withholds(self, step: Step) -> bool:
        return (
            self.withholds_answers and step.question is not None and not step.question.is_practice
        )


@dataclass(frozen=True)
class Answer:
    step_id: str
    # What was typed, or the text of the chosen choice.
    text: str = ""
    # The answer has been checked or the goal reached, so it can no longer change.
    is_final: bool = False
    # The window when the answer was given or, with no answer, when the step was left.
    state: "Document | None" = None


@dataclass(frozen=True)
class Progress:
    """Where a student is in a lesson, and what they have answered."""

    position: int = 0
    shows_outcome: bool = False
    student: str = ""
    answers: tuple[Answer, ...] = ()

    def answer_to(self, step: Step) -> Answer:
        return next((each for each in self.answers if each.step_id == step.id), Answer(step.id))

    @property
    def has_answers(self) -> bool:
        return any(each.text or each.is_final for each in self.answers)

    def has_free_text(self, lesson: Lesson) -> bool:
        """Whether the student has answered a question in their own words."""
        return any(
            step.question and step.question.kind is QuestionKind.TEXT and self.answer_to(step).text
            for step in lesson.steps
        )
