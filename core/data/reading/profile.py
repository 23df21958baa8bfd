"""The column types of the data rows, inferred from a sample that may include titles."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from core.data.cells.forms import form_of
from core.data.cells.marks import DITTO_MARKS, is_absence, is_bound
from core.data.cells.shapes import shape_of
from core.data.reading.rows import (
    DATE,
    EMPTY,
    MARK,
    NUMBER,
    VALUES,
    WORD,
    Row,
    cell_types,
    filled_count,
    texts_of,
    value_count,
)

# Under a header, "1000 t" is a unit rather than a value.
_UNIT_FACTORS = ("1000", "1 000", "1,000", "'000", "000", "100 ")


@dataclass(frozen=True)
class Profile:
    """The type of each column. `types` has one character per column: NUMBER, DATE or WORD."""

    types: str
    # Whitespace-delimited: empty cells are invisible, so only the cell count shows a mismatch.
    spaced: bool = False

    @classmethod
    def of(cls, row_types: Sequence[str], *, spaced: bool) -> "Profile":
        rows = Counter(types for types in row_types if filled_count(types))
        weights = {types: repeats * _weight(types) for types, repeats in rows.items()}
        widths = dict.fromkeys(map(len, rows), 0.0)
        for types, weight in weights.items():
            widths[len(types)] += weight
        width = max(widths, key=lambda each: (widths[each], each), default=1)
        if spaced and rows:
            # Multi-word labels add cells, so the shortest similar row gives the width.
            usual = max((each for each in rows if len(each) == width), key=weights.__getitem__)
            alike = [each for each in rows if _without_runs(each) == _without_runs(usual)]
            width = min(map(len, alike)) if value_count(usual) else width
        votes = [dict.fromkeys((WORD, NUMBER, DATE), 0.0) for _ in range(width)]
        for types, weight in weights.items():
            if len(types) == width:
                for vote, cell_type in zip(votes, types, strict=True):
                    if cell_type in vote:
                        vote[cell_type] += weight
        return cls("".join(max(vote, key=vote.__getitem__) for vote in votes), spaced)

    @property
    def width(self) -> int:
        return len(self.types)

    @property
    def value_columns(self) -> int:
        """The number of numeric and date columns."""
        return value_count(self.types)

    def compare(self, types: str) -> tuple[int, int]:
        """Count the cells that match, and that do not match, their numeric or date column."""
        pairs = [
            (wanted, found)
            for wanted, found in zip(self.types, types, strict=False)
            if wanted in VALUES and found in VALUES + WORD
        ]
        right = sum(wanted == found for wanted, found in pairs)
        return right, len(pairs) - right

    def lenient_types(self, row: Row) -> str:
        """Return the row's cell types, accepting the text that is usual in numeric columns.

        That is annotated numbers and words for a missing value. Return "" if the row has other text
        in those columns, or no text there.
        """
        types, changed = list(cell_types(row)), False
        for position, (wanted, text) in enumerate(zip(self.types, texts_of(row), strict=False)):
            if wanted in VALUES and types[position] == WORD:
                changed = True
                if is_absence(text) or is_bound(text) or text in DITTO_MARKS:
                    types[position] = MARK
                elif form_of(shape_of(text)).is_annotated and not text.startswith(_UNIT_FACTORS):
                    types[position] = NUMBER
                else:
                    return ""
        return "".join(types) * changed

    def is_data(self, types: str) -> bool:
        right, wrong = self.compare(types)
        if self.spaced and len(types) != self.width:
            is_short = len(types) < self.width and right > 0 and not wrong
            return is_short or _without_runs(types) == _without_runs(self.types)
        return right > 0 and right >= wrong


def _weight(types: str) -> float:
    """Return a row's voting weight: highest if all numeric, lowest for a single word."""
    share = value_count(types) / filled_count(types)
    # A lone cell counts less, since titles, notes and working beside a table are often one cell.
    return 0.2 + share**2 if len(types.rstrip(EMPTY)) > 1 else 0.05 + share**2 / 2


def _without_runs(types: str) -> str:
    while WORD * 2 in types:
        types = types.replace(WORD * 2, WORD)
    return types
