"""The rows that `hold_out` would choose, told apart one piece at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats, Indices, Mask
from core.model.design.rows import hold_out
from core.model.design.spec import HoldOut, Validation
from core.progress import report

_BINS = 1 << 14


@dataclass(frozen=True, eq=False)
class Usable:
    """Which rows of a piece are not skipped, at one bit a row and none where all are."""

    rows: int
    bits: NDArray[np.uint8] | None

    @classmethod
    def of(cls, mask: Mask) -> "Usable":
        return cls(len(mask), None if mask.all() else np.packbits(mask))

    def among(self, values: Floats) -> Floats:
        if self.bits is None:
            return values
        return values.compress(np.unpackbits(self.bits, count=self.rows))


@dataclass(frozen=True)
class Split:
    """Every row has a lot below 1, and usable rows with a lot of `least` or more are held out."""

    # None makes the lots rise with the row number.
    seed: int | None
    total: int
    least: float = 0.0

    @classmethod
    def of(cls, validation: Validation, pieces: Sequence[Usable], usable: int) -> "Split | None":
        if not splits(validation) or usable < 2:
            return None
        seed = validation.seed if validation.method is HoldOut.RANDOM else None
        split = cls(seed, sum(piece.rows for piece in pieces))

        def lots() -> Iterator[tuple[Floats, Indices]]:
            first_row = 0
            for piece in pieces:
                report("Choosing validation rows", first_row / split.total)
                drawn = piece.among(split._lots(first_row, piece.rows))
                yield drawn, (drawn * _BINS).astype(np.intp)
                first_row += piece.rows

        # Finding the right bin first keeps all but a few lots out of memory.
        training = usable - min(max(1, round(validation.fraction * usable)), usable - 1)
        counts = np.zeros(_BINS, np.intp)
        for _, bins in lots():
            counts += np.bincount(bins, minlength=_BINS)
        wanted = np.searchsorted(counts.cumsum(), training, side="right")
        close = np.sort(np.concatenate([drawn[bins == wanted] for drawn, bins in lots()]))
        return replace(split, least=float(close[training - counts[:wanted].sum()]))

    def holds(self, first_row: int, rows: int) -> Mask:
        return self._lots(first_row, rows) >= self.least

    def _lots(self, first_row: int, rows: int) -> Floats:
        if self.seed is None:
            return np.arange(first_row, first_row + rows) / self.total
        return np.random.Generator(np.random.PCG64(self.seed).advance(first_row)).random(rows)


def splits(validation: Validation) -> bool:
    """Whether a share of the rows is to be held out. Refuses an impossible share."""
    hold_out(np.zeros(0, np.uint8), validation)
    return validation.method in (HoldOut.RANDOM, HoldOut.LAST) and validation.fraction > 0
