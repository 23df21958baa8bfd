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
    filled_count,
    outline,
    texts_of,
    value_count,
)

# Under a header, "1000 t" is a unit rather than a value.
_UNIT_FACTORS = ("1000", "1 000", "1,000", "'000", "000", "100 ")


@dataclass(frozen=True)
class Profile:
    """The type of each column. `types` has one character per column: NUMBER, DATE or WORD."""

    letters: str
    # Whitespace-delimited: empty cells are invisible, so only the cell count shows a mismatch.
    spaced: bool = False

    @classmethod
    def of(cls, outlines: Sequence[str], *, spaced: bool) -> "Profile":
        rows = Counter(letters for letters in outlines if filled_count(letters))
        weights = {letters: repeats * _weight(letters) for letters, repeats in rows.items()}
        widths = dict.fromkeys(map(len, rows), 0.0)
        for letters, weight in weights.items():
            widths[len(letters)] += weight
        width = max(widths, key=lambda each: (widths[each], each), default=1)
        if spaced and rows:
            # Multi-word labels add cells, so the shortest similar row gives the width.
            usual = max((each for each in rows if len(each) == width), key=weights.__getitem__)
            alike = [each for each in rows if _without_runs(each) == _without_runs(usual)]
            width = min(map(len, alike)) if value_count(usual) else width
        votes = [dict.fromkeys((WORD, NUMBER, DATE), 0.0) for _ in range(width)]
        for letters, weight in weights.items():
            if len(letters) == width:
                for vote, letter in zip(votes, letters, strict=True):
                    if letter in vote:
                        vote[letter] += weight
        return cls("".join(max(vote, key=vote.__getitem__) for vote in votes), spaced)

    @property
    def width(self) -> int:
        return len(self.letters)

    @property
    def valued(self) -> int:
        """The number of numeric and date columns."""
        return value_count(self.letters)

    def compare(self, letters: str) -> tuple[int, int]:
        """Count the cells that match, and that do not match, their numeric or date column."""
        pairs = [
            (wanted, found)
            for wanted, found in zip(self.letters, letters, strict=False)
            if wanted in VALUES and found in VALUES + WORD
        ]
        right = sum(wanted == found for wanted, found in pairs)
        return right, len(pairs) - right

    def lenient(self, row: Row) -> str:
        """Return the row's cell types, accepting the text that is usual in numeric columns.

        That is annotated numbers and words for a missing value. Return "" if the row has other text
        in those columns, or no text there.
        """
        letters, changed = list(outline(row)), False
        for place, (wanted, text) in enumerate(zip(self.letters, texts_of(row), strict=False)):
            if wanted in VALUES and letters[place] == WORD:
                changed = True
                if is_absence(text) or is_bound(text) or text in DITTO_MARKS:
                    letters[place] = MARK
                elif form_of(shape_of(text)).is_annotated and not text.startswith(_UNIT_FACTORS):
                    letters[place] = NUMBER
                else:
                    return ""
        return "".join(letters) * changed

    def is_data(self, letters: str) -> bool:
        right, wrong = self.compare(letters)
        if self.spaced and len(letters) != self.width:
            is_short = len(letters) < self.width and right > 0 and not wrong
            return is_short or _without_runs(letters) == _without_runs(self.letters)
        return right > 0 and right >= wrong


def _weight(letters: str) -> float:
    """Return a row's voting weight: highest if all numeric, lowest for a single word."""
    share = value_count(letters) / filled_count(letters)
    return (0.2 if len(letters.rstrip(EMPTY)) > 1 else 0.05) + share**2


def _without_runs(letters: str) -> str:
    while WORD * 2 in letters:
        letters = letters.replace(WORD * 2, WORD)
    return letters
