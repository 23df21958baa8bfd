"""Group texts by shape, with digits masked: "$1,250" and "$7,003" are both "$9,999".

A million cells have only a few dozen shapes. Each regular expression is matched once per shape, and
the digits of all its cells are then extracted together by position.
"""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from core.arrays import Indices
from core.lazy import pd

_ZERO, _NINE = ord("0"), ord("9")
# Longer texts are never numbers or dates.
LONGEST_VALUE = 400
# Maps East Asian full-width digits and punctuation to ASCII.
NARROW = str.maketrans("０１２３４５６７８９．，－＋％／：", "0123456789.,-+%/:")
_ANY_BUT_LEADING_ZERO = re.compile("[1-9]|(?<=[0-9])0")


def shape_of(text: str) -> str:
    """Replace each digit with 9. A leading 0 is kept: it shows that "0,435" is not grouped."""
    return _ANY_BUT_LEADING_ZERO.sub("9", text.translate(NARROW))


class Shapes:
    """Vectorised `shape_of`. `names` are the distinct shapes, and `ids` maps texts to them."""

    def __init__(self, texts: Sequence[str]) -> None:
        joined = "\0".join([*texts, ""])
        if joined.count("\0") > len(texts):
            joined = "".join(text.replace("\0", "\ufffd") + "\0" for text in texts)
        self.has_wide_digits = not joined.isascii() and any(chr(code) in joined for code in NARROW)
        if self.has_wide_digits:
            joined = joined.translate(NARROW)
        self._code_points = np.frombuffer(joined.encode("utf-32-le", "replace"), np.uint32)
        self._starts = np.append(0, np.flatnonzero(self._code_points == 0)[:-1] + 1)
        is_digit = self._code_points - np.uint32(_ZERO) < 10
        hidden = is_digit & (self._code_points != _ZERO)
        hidden[1:] |= is_digit[1:] & is_digit[:-1]
        masked = np.where(hidden, np.uint32(_NINE), self._code_points).tobytes().decode("utf-32-le")
        self.ids, names = pd.factorize(np.array(masked.split("\0")[:-1], dtype=object))
        self.names: list[str] = names.tolist()
        self._order = np.argsort(self.ids, kind="stable")
        self._bounds = np.searchsorted(self.ids[self._order], np.arange(len(names) + 1))

    def members(self, shape: int) -> Indices:
        return self._order[self._bounds[shape] : self._bounds[shape + 1]]

    def code_points(self, members: Indices, positions: Sequence[int]) -> NDArray[np.uint32]:
        """Return the code points at `positions`, with one row per member."""
        where: Indices = self._starts[members, None] + np.array(positions, np.intp)
        return self._code_points[where]

    def integers(self, members: Indices, positions: Sequence[int]) -> NDArray[np.int64]:
        starts, numbers = self._starts[members], np.zeros(len(members), np.int64)
        for position in positions:
            numbers = numbers * 10 + (self._code_points[position:].take(starts) - _ZERO)
        return numbers
