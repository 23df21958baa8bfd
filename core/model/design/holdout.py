"""Choose the validation rows, with the same outcome however the rows are divided into chunks.

Row numbers here count the rows of data in all chunks. Totals and other rows that the reader
excluded are not counted, so a file with them is split like one without.
"""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from core.arrays import Mask
from core.data.table import Table
from core.errors import FitError
from core.model.design.rows import RowState, States, usable_states
from core.model.design.spec import HeldOutRows, HoldOut, ModelSpec, Validation
from core.progress import report

_LARGEST_KEY = 2**64 - 1


@dataclass(frozen=True, eq=False)
class UsableRows:
    """The rows of one chunk that may be held out, at one bit a row."""

    rows: int
    count: int
    # None if all rows are usable.
    bits: NDArray[np.uint8] | None

    @classmethod
    def of(cls, table: Table, states: States) -> "UsableRows":
        mask = _data_rows(table, states == int(RowState.TRAINING))
        count = int(np.count_nonzero(mask))
        return cls(len(mask), count, None if count == len(mask) else np.packbits(mask))

    @property
    def mask(self) -> Mask:
        return np.ones(self.rows, bool) if self.bits is None else _unpacked(self.bits, self.rows)


@dataclass(frozen=True)
class Split:
    """Each row has a key. Usable rows with a key of `threshold` or more are held out."""

    threshold: int
    # The keys are uniform random numbers from this seed or, without one, the row numbers.
    seed: int | None = None
    # `HeldOutRows.bits`, which take the place of the keys.
    recorded: bytes | None = None

    @classmethod
    def of(cls, validation: Validation, chunks: Sequence[UsableRows]) -> "Split | None":
        """The split that `validation` asks for, or None if it holds out no rows."""
        usable = sum(chunk.count for chunk in chunks)
        if not wants_split(validation) or usable < 2:
            return None
        held_out = min(max(1, round(validation.fraction * usable)), usable - 1)
        if validation.method is HoldOut.LAST:
            return cls(_nth_usable_row(chunks, usable - held_out))
        if validation.rows and _applies(validation.rows, validation, chunks, held_out):
            return cls(0, recorded=validation.rows.bits)
        return cls(_nth_key(chunks, validation.seed, usable - held_out), validation.seed)

    def mask(self, first_row: int, rows: int) -> Mask:
        """Which of these rows are held out, if they are usable."""
        if self.recorded is not None:
            return _unpacked(self.recorded, first_row + rows)[first_row:]
        if self.seed is None:
            return np.arange(first_row, first_row + rows) >= self.threshold
        return _random_keys(self.seed, first_row, rows) >= np.uint64(self.threshold)

    def apply(self, table: Table, states: States, first_row: int = 0) -> None:
        """Mark the held-out rows in the `states` of one chunk."""
        held, others = self.mask(first_row, len(states) - len(table.not_data)), table.not_data
        if len(others):
            held = np.insert(held, others - np.arange(len(others)), False)
        hold_out(states, held)


def apply_split(table: Table, states: States, validation: Validation) -> None:
    """Mark the held-out fraction, if there is one, in the `states` of a whole table."""
    if wants_split(validation) and (split := Split.of(validation, [UsableRows.of(table, states)])):
        split.apply(table, states)


def hold_out(states: States, mask: Mask) -> None:
    """Turn the training rows in `mask` into validation rows."""
    # Training is state 0. Adding is several times faster than assigning through a random mask.
    states += (mask & (states == int(RowState.TRAINING))) * np.uint8(RowState.VALIDATION)


def wants_split(validation: Validation) -> bool:
    """Whether a fraction of the rows is to be held out. Refuses an impossible fraction."""
    if validation.method not in (HoldOut.RANDOM, HoldOut.LAST):
        return False
    if not 0 <= validation.fraction < 1:
        raise FitError("The validation fraction must be at least 0 and below 1, such as 0.2.")
    return validation.fraction > 0


def held_out_rows(table: Table, spec: ModelSpec) -> HeldOutRows | None:
    """The value for `Validation.rows`, or None if `spec` holds out no random rows of `table`.

    To save a model, store this value; to load it, pass the value as `Validation(rows=...)`.
    `table` must have all the rows, so store None for a sample of a large file.
    """
    validation = spec.validation
    if validation.method is not HoldOut.RANDOM or not all(name in table for name in spec.columns):
        return None
    try:
        usable = UsableRows.of(table, usable_states(table, spec)[0])
        split = Split.of(validation, [usable])
    except FitError:
        # A model that cannot be fitted can still be saved.
        return None
    if split is None:
        return None
    bits = np.packbits(split.mask(0, usable.rows) & usable.mask).tobytes()
    return HeldOutRows(validation.fraction, validation.seed, _digest([usable]), bits)


def _applies(
    rows: HeldOutRows, validation: Validation, chunks: Sequence[UsableRows], held_out: int
) -> bool:
    if (rows.fraction, rows.seed) != (validation.fraction, validation.seed):
        return False
    if rows.usable_digest != _digest(chunks):
        return False
    # The bits may come from a damaged file.
    usable = np.concatenate([chunk.mask for chunk in chunks])
    if len(rows.bits) != (len(usable) + 7) // 8:
        return False
    return int(np.count_nonzero(_unpacked(rows.bits, len(usable)) & usable)) == held_out


def _digest(chunks: Sequence[UsableRows]) -> str:
    """Saved projects hold this value, so its definition must not change."""
    digest = hashlib.sha256()
    for chunk in chunks:
        digest.update(chunk.mask.tobytes())
    return digest.hexdigest()


def _nth_usable_row(chunks: Sequence[UsableRows], n: int) -> int:
    for first_row, chunk in _with_first_rows(chunks):
        if n < chunk.count:
            return first_row + int(np.flatnonzero(chunk.mask)[n])
        n -= chunk.count
    raise IndexError(n)


def _nth_key(chunks: Sequence[UsableRows], seed: int, n: int) -> int:
    """The usable rows' n-th smallest key. Only keys near its expected value are kept in memory."""
    usable = sum(chunk.count for chunk in chunks)
    # At least six standard deviations, so a second attempt is very rare.
    margin = 3 / usable**0.5
    while True:
        ends = (int((n / usable + side) * _LARGEST_KEY) for side in (-margin, margin))
        low, high = (np.uint64(min(max(end, 0), _LARGEST_KEY)) for end in ends)
        below, near = 0, []
        for index, (first_row, chunk) in enumerate(_with_first_rows(chunks)):
            report("Choosing validation rows", index / len(chunks))
            keys, mask = _random_keys(seed, first_row, chunk.rows), chunk.mask
            below += int(np.count_nonzero((keys < low) & mask))
            near.append(keys[(keys >= low) & (keys <= high) & mask])
        if 0 <= n - below < sum(map(len, near)):
            return int(np.sort(np.concatenate(near))[n - below])
        margin *= 2


def _random_keys(seed: int, first_row: int, rows: int) -> NDArray[np.uint64]:
    """One key for every row, usable or not, so that an edit to one row leaves the others' keys."""
    # NumPy guarantees the stream of PCG64 across versions, but not that of `Generator`.
    return np.random.PCG64(seed).advance(first_row).random_raw(rows)


def _with_first_rows(chunks: Sequence[UsableRows]) -> Iterator[tuple[int, UsableRows]]:
    first_row = 0
    for chunk in chunks:
        yield first_row, chunk
        first_row += chunk.rows


def _data_rows(table: Table, mask: Mask) -> Mask:
    return np.delete(mask, table.not_data) if len(table.not_data) else mask


def _unpacked(bits: bytes | NDArray[np.uint8], rows: int) -> Mask:
    return np.unpackbits(np.frombuffer(bits, np.uint8), count=rows).view(bool)
