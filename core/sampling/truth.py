"""The true function behind generated data, and how rows scatter around it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats
from core.data.table import Column, Kind, Table
from core.model.design.spec import MAX_DEGREE, MAX_TERMS, ModelSpec
from core.model.design.terms import Terms
from core.sampling.random_numbers import normals, uniforms
from core.wording import MINUS, number, superscript

_LARGEST = 1e12
_MOST_TERMS_SHOWN = 6


@dataclass(frozen=True)
class TrueInput:
    name: str
    # Of x, x², x³ and so on.
    coefficients: tuple[float, ...]
    low: float = 0.0
    high: float = 10.0
    # Normal, with `low` and `high` two standard deviations from the mean. Otherwise uniform.
    is_normal: bool = False


@dataclass(frozen=True)
class Truth:
    """target = intercept + a polynomial in each input + normal noise."""

    target: str
    intercept: float
    inputs: tuple[TrueInput, ...]
    # The standard deviation of the noise.
    noise: float = 1.0
    # The share of rows that are thrown 3 to 6 times `outlier_size` up or down.
    outliers: float = 0.0
    outlier_size: float = 0.0
    # Between every two normal inputs.
    correlation: float = 0.0
    # The function gives the log-odds of a 1, the target is 0 or 1, and there is no other noise.
    is_binary: bool = False

    def __post_init__(self) -> None:
        numbers = [self.intercept, self.noise, self.outlier_size]
        numbers += [x for each in self.inputs for x in (each.low, each.high, *each.coefficients)]
        is_valid = (
            all(abs(x) <= _LARGEST for x in numbers)
            and 0 < len(self.inputs) == len({*self.names} - {self.target}) <= MAX_TERMS
            and all(e.low < e.high and len(e.coefficients) <= MAX_DEGREE for e in self.inputs)
            and all(0 <= share <= 1 for share in (self.outliers, self.correlation))
            and self.noise >= 0
        )
        if not is_valid:
            raise ValueError("The true function is not valid.")

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(each.name for each in self.inputs)

    @property
    def equation(self) -> str:
        """As in "y = 3 + 2·x"."""
        parts = [
            f"{'+' if value > 0 else MINUS} {number(abs(value))}·{each.name}"
            + superscript(power) * (power > 1)
            for each in self.inputs
            for power, value in enumerate(each.coefficients, 1)
            if value
        ]
        if len(parts) > _MOST_TERMS_SHOWN:
            parts[_MOST_TERMS_SHOWN:] = ["…"]
        left = f"log-odds of {self.target}" if self.is_binary else self.target
        return " ".join([left, "=", number(self.intercept), *parts])

    @property
    def noise_variance(self) -> float:
        # The mean square of a number that is uniform between 3 and 6 is 21.
        return self.noise**2 + 21 * self.outliers * self.outlier_size**2

    def renamed(self, old: str, new: str) -> "Truth":
        if new in (self.target, *self.names):
            return self
        inputs = tuple(replace(e, name=new) if e.name == old else e for e in self.inputs)
        return replace(self, target=new if self.target == old else self.target, inputs=inputs)

    def describes(self, table: Table, spec: ModelSpec) -> bool:
        """Whether the model predicts this target from some of these inputs, and nothing else."""
        return (
            spec.target == self.target
            and {*spec.columns} <= {self.target, *self.names}
            and spec.is_binary == self.is_binary
            and spec.positive in (None, "1")
            and all(name in table and table[name].kind is Kind.NUMBER for name in spec.columns)
        )

    def at(self, inputs: Mapping[str, Floats | float]) -> Floats:
        """The true mean of the target. An input that is not given is in the middle of its range."""
        total = np.asarray(self.intercept)
        for each in self.inputs:
            x = inputs.get(each.name, (each.low + each.high) / 2)
            total = total + np.polyval([*reversed(each.coefficients), 0.0], x)
        return np.asarray(np.exp(-np.logaddexp(0, -total)) if self.is_binary else total)

    def coefficients(self, terms: Terms) -> Floats | None:
        """The true value of each term's coefficient. None if the terms cannot express the truth."""
        if terms.target.log or any(variable.log for variable in terms.variables):
            return None
        true: dict[tuple[tuple[str, int], ...], float] = {(): self.intercept}
        for each in self.inputs:
            true |= {((each.name, power),): x for power, x in enumerate(each.coefficients, 1)}
        found = [
            true.pop(tuple((terms.variables[i].column, power) for i, power in monomial), 0.0)
            for monomial in terms.monomials[terms.active]
        ]
        return None if any(true.values()) else np.array(found, dtype=np.float64)

    def draw(self, seed: int, samples: range, rows: int) -> dict[str, Floats]:
        """Each column's values, with a line for each of these samples."""
        width = 2 * len(self.inputs) + 6
        numbers = uniforms(seed, samples, width * rows).reshape(len(samples), width, rows)
        lines = iter(numbers.swapaxes(0, 1))
        common = math.sqrt(self.correlation) * normals(next(lines), next(lines))
        columns = {}
        for each in self.inputs:
            share, second = next(lines), next(lines)
            if each.is_normal:
                own = math.sqrt(1 - self.correlation) * normals(share, second)
                share = 0.5 + (common + own) / 4
            columns[each.name] = each.low + (each.high - each.low) * share
        mean, (first, second, chance, throw) = self.at(columns), lines
        if self.is_binary:
            return columns | {self.target: (first < mean).astype(np.float64)}
        thrown = np.copysign(3 + 6 * np.abs(throw - 0.5), throw - 0.5) * (chance < self.outliers)
        noise = self.noise * normals(first, second) + self.outlier_size * thrown
        return columns | {self.target: mean + noise}

    def table(self, rows: int, seed: int = 0, decimals: int = 2) -> Table:
        """One sample, rounded. With seed 0 it is the first that the Sampling tab draws."""
        columns = self.draw(seed, range(1), rows)
        return Table(tuple(Column.of_numbers(n, x[0].round(decimals)) for n, x in columns.items()))
