"""The evidence about one column, and the notes collected while deciding how to parse it."""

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
    override: ColumnOptions
    context: Context
    notes: list[Note] = field(default_factory=list)

    def note(self, code: str, *alternatives: str, **values: Value) -> None:
        self.notes.append(Note(code, values, self.override.name, choices=choices(*alternatives)))

    def ask(
        self, code: str, settings: Sequence[str], cells: Iterable[str], **values: Value
    ) -> None:
        """Add a question.

        The first setting is the one applied; the first cell is the ambiguous one.
        """
        shown = tuple(dict.fromkeys(filter(None, cells)))[:_EXAMPLES]
        values = {"cell": shown[0], **values}
        self.notes.append(
            Note(code, values, self.override.name, (), choices(*settings), True, shown)
        )


def gap(one: Collection[int], other: Collection[int]) -> int:
    """Return the distance between two sets of orders of magnitude, or 0 if they overlap."""
    return max(0, min(one) - max(other), min(other) - max(one)) if one and other else 0


def is_sorted(values: Floats, *, rising: bool = False) -> bool:
    steps = np.diff(values)
    return bool((steps >= 0).all() or (not rising and (steps <= 0).all()))
