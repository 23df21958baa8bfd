"""What the exact methods start from, and what they find."""

from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats, Indices
from core.caching import cached_property
from core.model.design.terms import Terms
from core.model.losses.base import Loss
from core.model.objective.passes import Passes
from core.model.penalty import Penalty
from core.wording import count, listed

# A fit to this many rows, or to this many for each term, is the starting point for all the rows.
_SAMPLE_ROWS, _SAMPLE_ROWS_PER_TERM = 60_000, 100


@dataclass(frozen=True, eq=False)
class Minimisation:
    """A loss and a penalty to minimise over some rows."""

    rows: Passes
    loss: Loss
    penalty: Penalty
    # The terms that may change. The others depend on them.
    free: Indices
    # A with ‖A·d‖ the root mean square change in z that a change d of the coefficients makes.
    metric: Floats
    # Whether the answer is only the start for a fit to more rows.
    is_rough: bool = False
    # The minimum for nearly the same rows, such as those that a fold or a resample is drawn from.
    near: Floats | None = None

    @property
    def terms(self) -> Terms:
        return self.rows.design.terms

    @cached_property
    def lines(self) -> Indices | slice:
        """`free`, as a slice if possible, which picks lines of a block without copying them."""
        return slice(None) if len(self.free) == len(self.terms) else self.free

    @property
    def is_large(self) -> bool:
        """Whether a pass takes long enough to be worth saving."""
        return self.rows.count >= 3 * self._sample_size

    @property
    def _sample_size(self) -> int:
        return max(_SAMPLE_ROWS, _SAMPLE_ROWS_PER_TERM * len(self.terms))

    def change_in_z(self, step: Floats) -> float:
        """Its root mean square or, if that is larger, its size in the rows of any one level."""
        in_levels = np.abs(step[self.terms.indicators]).max(initial=0.0)
        return float(max(np.hypot.reduce(self.metric @ step), in_levels))

    def with_parameter(self, parameter: float) -> "Minimisation":
        return replace(self, loss=replace(self.loss, parameter=parameter))

    def on_sample(self) -> "Minimisation | None":
        """The same on a sample of the rows, or None if that would save little."""
        if self.is_rough or not (self.rows.chunks or self.is_large):
            return None
        rows = self.rows.some_chunks(self._sample_size) or self.rows.sample(self._sample_size)
        if rows.count < 5 * len(self.terms):
            return None
        # A sample may lack a rare level or separate the classes. A slight ridge keeps it solvable.
        penalty = replace(self.penalty, ridge=self.penalty.ridge + 0.1 / rows.count)
        free = np.arange(len(self.terms))
        return replace(self, rows=rows, penalty=penalty, free=free, is_rough=True)


@dataclass(frozen=True)
class Separation:
    """Some terms tell the classes apart without error, so the log loss has no minimum."""

    # Whether they do so in every row. Otherwise the separation is quasi-complete.
    is_complete: bool
    # The terms whose coefficients grow without limit, apart from the intercept.
    terms: tuple[str, ...]
    # How many rows are predicted with certainty.
    rows: int

    @property
    def explanation(self) -> str:
        if not self.terms:
            return "Every row has the same class, so the intercept has no best value."
        verb = "predicts" if len(self.terms) == 1 else "together predict"
        how = "completely" if self.is_complete else "partly (quasi-completely)"
        where = "every row" if self.is_complete else count(self.rows, "row")
        return (
            f"The classes are {how} separated: {listed(self.terms)} {verb} the class of {where} "
            "without error. Larger coefficients always fit better, so no best fit exists and "
            "their sizes mean nothing. A ridge penalty gives a finite fit."
        )


@dataclass(frozen=True, eq=False)
class Minimum:
    shifted: Floats
    # With its parameter chosen.
    loss: Loss
    # The mean loss, without the penalty, if the method had it at hand.
    training_loss: float | None = None
    # R with RᵀR the sum of ψ′·x·xᵀ over the free terms, if the method is Newton's.
    hessian_root: Floats | None = None
    separation: Separation | None = None
    # False if other coefficients fit exactly as well, although the terms are independent.
    is_unique: bool = True
    # True if the residuals give the loss's parameter no scale, because most of them are zero.
    is_degenerate: bool = False


def typical_size(values: Floats) -> float:
    """The median size of the values that are not 0, which no wild value can inflate."""
    sizes = np.abs(values[values != 0])
    return median(sizes) if len(sizes) else 1.0


def median(values: Floats) -> float:
    """As `np.median`, but several times quicker. It reorders `values`."""
    middle = len(values) // 2
    values.partition(middle)
    if len(values) % 2:
        return float(values[middle])
    return float(values[:middle].max() + values[middle]) / 2
