"""The bundled samples and the generator of made-up data."""

from dataclasses import dataclass
from importlib import resources

import numpy as np

from core.data.reading import read_text
from core.data.table import Column, Table
from core.errors import SpringlineError
from core.project.document import Document

MOST_GENERATED_CELLS = 120_000_000


@dataclass(frozen=True)
class Sample:
    file: str
    title: str
    # One line on what to try.
    hint: str

    def open(self) -> Document:
        text = (resources.files("resources") / "samples" / self.file).read_text(encoding="utf-8")
        table = read_text(text).table
        return Document(table, title=self.title, notes=self.hint).with_default_roles()


SAMPLES = (
    Sample(
        "income.csv",
        "Income and education (generated)",
        "Drag a point and watch the line follow; then press Run to see descent find it.",
    ),
    Sample(
        "apartments_one_input.csv",
        "Apartments, one input",
        "Five rows, few enough to check by hand in the Working tab.",
    ),
    Sample(
        "apartments_two_inputs.csv",
        "Apartments, two inputs",
        "With two inputs the line becomes a plane: drag the picture to turn it.",
    ),
)


@dataclass(frozen=True)
class Recipe:
    rows: int = 100
    inputs: int = 1
    # The deviation of the noise, as a share of the deviation of the straight trend.
    noise: float = 0.3
    # The share of rows thrown far off the trend.
    outliers: float = 0.0
    # The deviation of a bend along the first input, on the same scale as the noise.
    curvature: float = 0.0
    # Between every two inputs.
    correlation: float = 0.0
    seed: int = 0


def generate(recipe: Recipe) -> Document:
    if recipe.rows * (recipe.inputs + 1) > MOST_GENERATED_CELLS:
        raise SpringlineError(
            f"That is more than {MOST_GENERATED_CELLS:,} numbers. Use fewer rows or inputs."
        )
    random = np.random.default_rng(recipe.seed)
    slopes = random.choice([-3.0, -2.0, -1.0, 1.0, 2.0, 3.0], recipe.inputs)
    slopes[0] = abs(slopes[0])
    common = np.sqrt(recipe.correlation) * random.standard_normal(recipe.rows)
    columns, trend = [], np.full(recipe.rows, 10.0)
    for index, slope in enumerate(slopes, 1):
        own = np.sqrt(1 - recipe.correlation) * random.standard_normal(recipe.rows)
        values = np.round(5 + 2 * (common + own), 3)
        columns.append(Column.of_numbers(f"x{index}" if recipe.inputs > 1 else "x", values))
        trend += slope * values
    departure = recipe.noise * random.standard_normal(recipe.rows)
    departure += recipe.curvature * (((columns[0].values - 5) / 2) ** 2 - 1) / np.sqrt(2)
    thrown = random.choice(recipe.rows, int(np.ceil(recipe.outliers * recipe.rows)), replace=False)
    departure[thrown] += random.choice([-1, 1], len(thrown)) * random.uniform(3, 6, len(thrown))
    target = np.round(trend + 2 * np.linalg.norm(slopes) * departure, 3)
    truth = " ".join(
        f"{'+' if slope > 0 else '−'} {abs(slope):g}·{column.name}"
        for slope, column in zip(slopes[:6], columns, strict=False)
    )
    hint = (
        f"Generated around y = 10 {truth}{' …' * (recipe.inputs > 6)}. How close does the fit get?"
    )
    table = Table((*columns, Column.of_numbers("y", target)))
    return Document(table, title="Generated data", notes=hint).with_default_roles()
