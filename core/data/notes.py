"""What the reader has to say about a table: facts, assumptions and questions."""

from dataclasses import dataclass

from core.errors import FitError
from core.messages import Message


@dataclass(frozen=True)
class Choice:
    """One way to read something: a column's setting, or one that concerns the whole file."""

    setting: str
    # What the note's example cells become.
    examples: tuple[str, ...] = ()


@dataclass(frozen=True)
class Note(Message):
    """An assumption has the other readings as its `choices`.

    A question has all of them, and the table holds the first until the user answers.
    """

    choices: tuple[Choice, ...] = ()
    is_question: bool = False
    # Cells that show the difference between the choices.
    cells: tuple[str, ...] = ()


class QuestionError(FitError):
    """The model uses cells or rows that can be read in more than one way."""

    def __init__(self, message: str, questions: tuple[Note, ...] = ()) -> None:
        super().__init__(message)
        self.questions = questions


def choices(*settings: str) -> tuple[Choice, ...]:
    return tuple(map(Choice, dict.fromkeys(settings)))
