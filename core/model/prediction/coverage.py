"""The ranges, typical values and maximum leverage of the training inputs."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.data.table import Kind
from core.model.design.levels import CodedTerms, LinearMap
from core.model.prediction.points import asked_columns
from core.model.problem import Problem

_TYPICAL_SAMPLE = 10_000


@dataclass(frozen=True, eq=False)
class Coverage:
    problem: Problem
    # The lowest and highest training value of each numeric input, and of each formula's sources.
    ranges: Mapping[str, tuple[float, float]]
    # For each column that a new row must have: its median, or its most common level.
    typical: Mapping[str, float | str]
    # The maximum training leverage. Infinite for a single input, where the range check suffices.
    most_leverage: float

    @classmethod
    def of(cls, problem: Problem) -> "Coverage":
        """Compute the coverage in a pass over the training rows."""
        design = problem.design
        rows = design.training
        ranges: dict[str, tuple[float, float]] = {}
        typical: dict[str, float | str] = {}
        asked = asked_columns(problem)
        for column in (design.table[name] for name in dict.fromkeys(asked + design.spec.features)):
            if column.kind is Kind.TEXT:
                codes, levels = column.categories
                counts = np.bincount(codes[rows.part()] + 1, minlength=2)[1:]
                typical[column.name] = levels[int(counts.argmax())] if levels else ""
            else:
                values = column.values[rows.part()]
                if not column.is_finite:
                    # A formula can have a value where its source has none.
                    values = values[np.isfinite(values)]
                    values = values if len(values) else np.zeros(1)
                ranges[column.name] = (float(values.min()), float(values.max()))
                typical[column.name] = _rounded_median(values, column.kind)
        most = math.inf
        if len(asked) > 1:
            coded = CodedTerms.of(design.terms)
            leverage = LinearMap(coded, problem.design_covariance_root.T).squared_lengths
            blocks = coded.blocks(design, rows, weighted=False)
            most = max(float(leverage(block).max()) for _, block, _ in blocks)
        return cls(problem, ranges, {name: typical[name] for name in asked}, most)


def _rounded_median(values: Floats, kind: Kind) -> float:
    """Return the median, rounded to a precision that suits the interquartile range."""
    sample = np.sort(values[:: 1 + len(values) // _TYPICAL_SAMPLE])
    low, middle, high = (float(sample[(len(sample) - 1) * k // 4]) for k in (1, 2, 3))
    if kind is Kind.DATE or low == high or len(repr(middle)) <= 8:
        return middle
    rounded = round(middle, 2 - math.floor(math.log10(high - low)))
    return rounded if low <= rounded <= high else middle
