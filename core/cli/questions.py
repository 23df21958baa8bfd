"""A question on the terminal: each reading, with the option that chooses it."""

import os
import shlex
import subprocess
from collections.abc import Iterable

from core.data.notes import Choice, Note, QuestionError
from core.data.reading.encodings import ENCODING_HINT
from core.data.reading.wording import label, sentence
from core.wording import excerpt

_FILE_OPTIONS = {
    "include-rows": "--doubtful-rows include",
    "exclude-rows": "--doubtful-rows exclude",
    "start": "--skip-rows {}",
}


def option_for(note: Note, choice: Choice) -> str:
    if note.column is None:
        name, _, value = choice.setting.partition(":")
        return _FILE_OPTIONS[name].format(value)
    word = f"{note.column}={choice.setting}"
    word = subprocess.list2cmdline([word]) if os.name == "nt" else shlex.quote(word)
    return f"--column={word}" if note.column.startswith("-") else f"--column {word}"


def option_hints(notes: Iterable[Note]) -> Iterable[str]:
    """The options that act on these notes, which the window shows as buttons."""
    for note in notes:
        if note.code == "possible_code":
            code = note.values["cell"]
            yield f"To read {code} as a missing value, add: --missing {code}"
        elif note.code == "encoding_assumed":
            yield ENCODING_HINT


def asked(error: QuestionError) -> str:
    first, *others = error.questions
    parts = [[str(error), *_choices(first)], *([sentence(n), *_choices(n)] for n in others)]
    return "\n".join(line for part in parts for line in part)


def _choices(note: Note) -> Iterable[str]:
    options = [option_for(note, choice) for choice in note.choices]
    width = max(map(len, options))
    yield "Run again with one of these options:"
    for option, choice in zip(options, note.choices, strict=True):
        pairs = list(zip(note.cells, choice.examples, strict=False))[:2]
        shown = ", ".join(f"{excerpt(cell)} is {value or 'missing'}" for cell, value in pairs)
        yield f"  {option:<{width}}  {label(choice.setting)}" + f": {shown}" * bool(shown)
