"""The reader's messages about a table: facts, assumptions and questions."""

from dataclasses import dataclass

from core.errors import FitError
from core.messages import Message


@dataclass(frozen=True)
class Choice:
    """One interpretation: a setting for a column or for the whole file."""

    setting: str
    # The note's example cells as parsed with this setting.
    examples: tuple[str, ...] = ()


@dataclass(frozen=True)
class Note(Message):
    """A reader message with optional alternatives.

    For an assumption, `choices` has the interpretations not taken. For a question it has all of
    them, and the table uses the first until the user answers.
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
