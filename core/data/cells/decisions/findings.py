"""The evidence about one column, and the notes that deciding on it leaves."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from core.arrays import Floats
from core.data.cells.conventions import ColumnOptions, Context
from core.data.cells.tally import Tally
from core.data.notes import Note, choices
from core.messages import Value

_EXAMPLES = 4


@dataclass
class Findings:
    tally: Tally
    wish: ColumnOptions
    context: Context
    notes: list[Note] = field(default_factory=list)

    def note(self, code: str, *alternatives: str, **values: Value) -> None:
        self.notes.append(Note(code, values, self.wish.name, choices=choices(*alternatives)))

    def ask(
        self, code: str, settings: Sequence[str], cells: Iterable[str], **values: Value
    ) -> None:
        """The first setting is the one in force, and the first cell is the one in doubt."""
        shown = tuple(dict.fromkeys(filter(None, cells)))[:_EXAMPLES]
        values = {"cell": shown[0], **values}
        self.notes.append(Note(code, values, self.wish.name, (), choices(*settings), True, shown))


def gap(one: Collection[int], other: Collection[int]) -> int:
    """How many orders of magnitude lie between two sets of them; 0 where they overlap."""
    return max(0, min(one) - max(other), min(other) - max(one)) if one and other else 0


def is_sorted(values: Floats, *, rising: bool = False) -> bool:
    steps = np.diff(values)
    return bool((steps >= 0).all() or (not rising and (steps <= 0).all()))
