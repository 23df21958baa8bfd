"""The model's terms, and the shifted basis in which all arithmetic is done.

Users read coefficients of unshifted terms: x, x², x·z. Those are nearly parallel for x far from
zero, so the numbers are worked out on (x − c), (x − c)², … with c a typical value. The two bases
span the same models, and a triangular matrix converts between them. Vectors in the shifted basis
are called `shifted`; they give the target less its own shift.
"""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TypeVar

import numpy as np

from core.arrays import Floats, Indices, Mask
from core.caching import cached_property
from core.data.table import Table
from core.errors import FitError

INTERCEPT = "Intercept"

Rows = slice | Indices
# A product of powers, as (index of variable, power) pairs. The empty product is the intercept.
Monomial = tuple[tuple[int, int], ...]
Scalar = TypeVar("Scalar", float, Fraction)


@dataclass(frozen=True)
class Variable:
    """A number for each row: a column, its logarithm, or 1 where a category has `level`."""

    column: str
    log: bool = False
    level: str | None = None
    shift: float = 0.0
    # Values this near the shift count as equal to it: a computed constant has round-off error.
    tolerance: float = 0.0

    @property
    def name(self) -> str:
        if self.level is not None:
            return f"{self.column}[{self.level}]"
        return f"ln({self.column})" if self.log else self.column

    def read(self, table: Table, rows: Rows) -> Floats:
        column = table[self.column]
        if self.level is None:
            values = self.transform(column.values[rows])
            if self.tolerance:
                return np.where(np.abs(values - self.shift) <= self.tolerance, self.shift, values)
            return values
        codes, levels = column.categories
        code = column.level_codes.get(self.level, len(levels))
        return np.asarray(codes[rows] == code, dtype=np.float64)

    def transform(self, values: Floats) -> Floats:
        if not self.log:
            return values
        with np.errstate(all="ignore"):
            return np.log(values)


@dataclass(frozen=True)
class BinaryTarget(Variable):
    """1 where the column has the positive class, `level`, and 0 where it has another."""

    # The sorted labels of the training rows.
    classes: tuple[str, ...] = ()
    # Whether the labels spell numbers of a numeric column.
    is_numeric: bool = False

    @property
    def name(self) -> str:
        return self.column

    @property
    def positive(self) -> str:
        assert self.level is not None
        return self.level

    @property
    def is_against_rest(self) -> bool:
        return len(self.classes) > 2

    @property
    def negative(self) -> str:
        others = [label for label in self.classes if label != self.positive]
        return others[0] if len(others) == 1 else f"not {self.positive}"

    def read(self, table: Table, rows: Rows) -> Floats:
        if not self.is_numeric:
            return super().read(table, rows)
        value = float(self.positive) if self.positive in self.classes else math.nan
        return np.asarray(table[self.column].values[rows] == value, dtype=np.float64)

    def unseen(self, table: Table) -> Mask:
        """Rows that are in neither class. Against the rest there are none."""
        column = table[self.column]
        if self.is_against_rest:
            return np.zeros(len(column), bool)
        if self.is_numeric:
            return ~np.isin(column.values, list(map(float, self.classes))) & ~column.missing
        codes, levels = column.categories
        return np.array([*(level not in self.classes for level in levels), False])[codes]


@dataclass(frozen=True, eq=False)
class Terms:
    variables: tuple[Variable, ...]
    # Always starts with the empty product, even without an intercept: means come from it.
    monomials: tuple[Monomial, ...]
    target: Variable
    intercept: bool
    # Every level that training saw for each categorical input, the baseline first.
    levels: Mapping[str, tuple[str, ...]]

    @property
    def classes(self) -> BinaryTarget | None:
        """The target, if it is a yes/no one."""
        return self.target if isinstance(self.target, BinaryTarget) else None

    @property
    def active(self) -> slice:
        """The monomials that have a coefficient."""
        return slice(0 if self.intercept else 1, len(self.monomials))

    def __len__(self) -> int:
        return len(self.monomials[self.active])

    @cached_property
    def names(self) -> tuple[str, ...]:
        return self._named(self.variables)

    @cached_property
    def sources(self) -> tuple[str, ...]:
        """Each term's name without its levels, which a category's terms therefore share."""
        bare = [v if v.level is None else Variable(v.column) for v in self.variables]
        return self._named(bare)

    @cached_property
    def indicators(self) -> Mask:
        """Which terms are 1 for the rows of a level, and 0 for the others."""
        return np.array(
            [
                bool(monomial) and all(self.variables[i].level is not None for i, _ in monomial)
                for monomial in self.monomials[self.active]
            ]
        )

    def _named(self, variables: Sequence[Variable]) -> tuple[str, ...]:
        def factor(index: int, power: int) -> str:
            return variables[index].name + (f"^{power}" if power > 1 else "")

        return tuple(
            ":".join(itertools.starmap(factor, monomial)) or INTERCEPT
            for monomial in self.monomials[self.active]
        )

    def read(self, table: Table, rows: Rows) -> list[Floats]:
        return [variable.read(table, rows) for variable in self.variables]

    def fill_rows(self, table: Table, rows: Rows, out: Floats) -> None:
        """Write each shifted monomial of these rows into its line of `out`."""
        self._fill(lambda index: self.variables[index].read(table, rows), out)

    def _fill(self, values_of: Callable[[int], Floats | float], out: Floats) -> None:
        out[0] = 1.0
        for line, monomial in enumerate(self.monomials[1:], 1):
            if factors := self.factors[line]:
                np.multiply(out[factors[0]], out[factors[1]], out=out[line])
            else:
                index = monomial[0][0]
                np.subtract(values_of(index), self.variables[index].shift, out=out[line])

    def basis(self, values: Sequence[Floats | float]) -> Floats:
        """The shifted terms at `values`, one line for each coefficient."""
        out = np.empty((len(self.monomials), *np.broadcast_shapes(*map(np.shape, values), (1,))))
        with np.errstate(all="ignore"):
            self._fill(values.__getitem__, out)
        return out[self.active]

    def evaluate(self, shifted: Floats, basis: Floats) -> Floats:
        """z at `basis`: the target, or its logarithm or log-odds if that is what is fitted."""
        with np.errstate(all="ignore"):
            return np.tensordot(shifted, basis, 1) + self.target.shift

    @cached_property
    def factors(self) -> tuple[tuple[int, int] | None, ...]:
        """For each monomial that is a product, the two earlier ones that make it."""

        def split(monomial: Monomial) -> tuple[int, int] | None:
            if sum(power for _, power in monomial) < 2:
                return None
            *rest, (index, power) = monomial
            lower = (*rest, (index, power - 1)) if power > 1 else tuple(rest)
            return self._lines[lower], self._lines[((index, 1),)]

        return tuple(map(split, self.monomials))

    @cached_property
    def _lines(self) -> dict[Monomial, int]:
        return {monomial: line for line, monomial in enumerate(self.monomials)}

    def only(self, lines: Iterable[int]) -> "Terms":
        """With just these monomials, which must include the factors of any product."""
        return replace(self, monomials=tuple(self.monomials[line] for line in lines))

    def line_of(self, variable: int) -> int:
        """Where a variable's first power stands among the monomials."""
        return self._lines[((variable, 1),)]

    def expansion(self, offsets: Sequence[Scalar]) -> Iterator[tuple[int, int, Scalar | int]]:
        """(i, j, a): with `offsets` added to the variables, monomial j holds a × monomial i."""
        yield 0, 0, 1
        for line, monomial in enumerate(self.monomials[1:], 1):
            # Most terms are first powers, which need none of the counting below.
            if not self.factors[line]:
                if offset := offsets[monomial[0][0]]:
                    yield 0, line, offset
                yield line, line, 1
                continue
            for powers in itertools.product(*(range(power + 1) for _, power in monomial)):
                amount: Scalar | int = 1
                for (index, power), kept in zip(monomial, powers, strict=True):
                    amount *= math.comb(power, kept) * offsets[index] ** (power - kept)
                if amount:
                    pairs = zip(monomial, powers, strict=True)
                    lower = tuple((index, kept) for (index, _), kept in pairs if kept)
                    yield self._lines[lower], line, amount

    def expansion_matrix(self, offsets: Floats) -> Floats:
        matrix = np.zeros((len(self.monomials),) * 2)
        with np.errstate(over="ignore", invalid="ignore"):
            for lower, line, amount in self.expansion(list(offsets)):
                matrix[lower, line] = amount
        if not np.isfinite(matrix).all():
            raise FitError(
                "The powers of these numbers are too large. "
                "Express the columns in larger units, or lower the degree."
            )
        return matrix[self.active, self.active]

    @cached_property
    def shifts(self) -> Floats:
        return np.array([variable.shift for variable in self.variables])

    @cached_property
    def to_coef(self) -> Floats:
        return self.expansion_matrix(-self.shifts)

    @cached_property
    def from_coef(self) -> Floats:
        return self.expansion_matrix(self.shifts)

    @cached_property
    def target_offset(self) -> Floats:
        """The target's shift as a vector of coefficients: it lies in the intercept."""
        return np.where(np.arange(len(self)) == 0, self.target.shift, 0.0)

    def coef(self, shifted: Floats) -> Floats:
        """Coefficients in the user's units, for one vector or a stack of them."""
        return shifted @ self.to_coef.T + self.target_offset

    def shifted(self, coef: Floats) -> Floats:
        return coef @ self.from_coef.T - self.target_offset
