"""Synthetic data around a known trend."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.data.table import Column, Table
from core.errors import SpringlineError
from core.model.design.spec import MAX_TERMS
from core.progress import report
from core.project.document import Document
from core.project.sources.samples import as_example
from core.sampling.truth import TrueInput, Truth

MOST_GENERATED_CELLS = 120_000_000


@dataclass(frozen=True)
class Recipe:
    rows: int = 100
    inputs: int = 1
    # The standard deviation of the noise, relative to that of the linear trend.
    noise: float = 0.3
    # The fraction of rows that are outliers.
    outliers: float = 0.0
    # The standard deviation of a quadratic term in the first input, on the scale of `noise`.
    curvature: float = 0.0
    # Between every two inputs.
    correlation: float = 0.0
    seed: int = 0

    @property
    def objection(self) -> str:
        """Why this cannot be generated; empty if it can."""
        for item in INGREDIENTS:
            if not item.least <= getattr(self, item.name) <= item.most:
                return f"{item.label} must be between {item.least:,} and {item.most:,}."
        if self.rows * (self.inputs + 1) > MOST_GENERATED_CELLS:
            return f"That is more than {MOST_GENERATED_CELLS:,} numbers. Use fewer rows or inputs."
        return ""


@dataclass(frozen=True)
class Ingredient:
    """A field of `Recipe`, as the window offers it."""

    name: str
    label: str
    least: float
    most: float
    step: float
    meaning: str

    @property
    def is_whole(self) -> bool:
        return isinstance(self.step, int)


INGREDIENTS = (
    Ingredient("rows", "Rows", 2, 20_000_000, 10, "How many points."),
    Ingredient("inputs", "Inputs", 1, MAX_TERMS, 1, "One input gives a line. Two give a plane."),
    Ingredient("noise", "Noise", 0, 10, 0.1, "Random scatter: at 1 it is as large as the trend."),
    Ingredient(
        "outliers",
        "Outliers",
        0,
        0.5,
        0.01,
        "The share of rows that are outliers: 0.05 is one in 20.",
    ),
    Ingredient(
        "curvature", "Curvature", -5, 5, 0.1, "A bend along the first input: 0 is straight."
    ),
    Ingredient(
        "correlation",
        "Correlation",
        0,
        1,
        0.1,
        "How strongly the inputs are correlated: at 1 they are identical.",
    ),
    Ingredient("seed", "Seed", 0, 999_999, 1, "The same seed gives the same table."),
)


def generate(recipe: Recipe) -> Document:
    if recipe.objection:
        raise SpringlineError(recipe.objection)
    random = np.random.default_rng(recipe.seed)
    slopes = random.choice([-3.0, -2.0, -1.0, 1.0, 2.0, 3.0], recipe.inputs)
    slopes[0] = abs(slopes[0])
    common = np.sqrt(recipe.correlation) * random.standard_normal(recipe.rows)
    columns, trend = [], np.full(recipe.rows, 10.0)
    for index, slope in enumerate(slopes, 1):
        report("Generating", index / (recipe.inputs + 1))
        own = np.sqrt(1 - recipe.correlation) * random.standard_normal(recipe.rows)
        values = np.round(5 + 2 * (common + own), 3)
        columns.append(Column.of_numbers(f"x{index}" if recipe.inputs > 1 else "x", values))
        trend += slope * values
    error = recipe.noise * random.standard_normal(recipe.rows)
    error += recipe.curvature * (((columns[0].values - 5) / 2) ** 2 - 1) / np.sqrt(2)
    outliers = max(round(recipe.outliers * recipe.rows), int(recipe.outliers > 0))
    outlier_rows = random.choice(recipe.rows, outliers, replace=False)
    error[outlier_rows] += random.choice([-1, 1], outliers) * random.uniform(3, 6, outliers)
    target = np.round(trend + 2 * np.linalg.norm(slopes) * error, 3)
    truth = _truth(recipe, slopes, [column.name for column in columns])
    hint = f"Generated from {truth.equation}. How close does the fit get?"
    table = Table((*columns, Column.of_numbers("y", target)))
    document = Document(table, title="Generated data", notes=hint, truth=truth)
    return as_example(document.with_default_roles())


def _truth(recipe: Recipe, slopes: Floats, names: list[str]) -> Truth:
    size = 2 * float(np.linalg.norm(slopes))
    bend = size * recipe.curvature / 2**0.5
    powers: list[tuple[float, ...]] = [(slope,) for slope in slopes.tolist()]
    if bend:
        # The bend is ((x − 5) / 2)² − 1, multiplied out.
        powers[0] = powers[0][0] - 2.5 * bend, 0.25 * bend
    inputs = (TrueInput(*each, 1.0, 9.0, True) for each in zip(names, powers, strict=True))
    scatter = size * recipe.noise, recipe.outliers, size, recipe.correlation
    return Truth("y", 10 + 5.25 * bend, tuple(inputs), *scatter)
