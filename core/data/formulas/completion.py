"""What may follow the start of a name in a formula."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from core.data.formulas.functions import FUNCTIONS
from core.data.formulas.tokens import FormulaError, reference, tokens

_MOST = 300


@dataclass(frozen=True)
class Suggestion:
    shown: str
    inserted: str


def unfinished_name(text: str) -> str:
    """The word, or the name with its opening bracket, that `text` ends in. It may be empty."""
    try:
        *found, _ = tokens(text)
    except FormulaError as error:
        rest = text[error.span[0] :] if error.span else ""
        return rest if rest.startswith("[") else ""
    is_open = found and found[-1].type == "word" and found[-1].span[1] == len(text)
    return found[-1].value if is_open else ""


def suggestions(typed: str, names: Sequence[str], *, functions: bool = True) -> list[Suggestion]:
    """Columns that start with `typed`, then functions, then columns with a word that does."""
    start = typed.removeprefix("[").casefold()
    later_word = re.compile(rf"[\W_]{re.escape(start)}")
    first = [name for name in names if name.casefold().startswith(start)]
    later = [
        n for n in names if later_word.search(n.casefold()) and not n.casefold().startswith(start)
    ]
    calls = [
        Suggestion(f"{function.example}: {function.meaning}", f"{name}(")
        for name, function in FUNCTIONS.items()
        # Whoever types "log" is offered both logarithms.
        if functions and not typed.startswith("[")
        if name.startswith(start) or (name == "ln" and "log".startswith(start))
    ]
    columns = [
        [Suggestion(name, reference(name)) for name in each[:_MOST]] for each in (first, later)
    ]
    return [*columns[0], *calls, *columns[1]]
