"""The bundled samples."""

import csv
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from importlib import resources
from typing import Any

from core.data.table import Column, Table
from core.data.written import Written, pack
from core.project.choices import Choices
from core.project.document import Document
from core.solvers.plan import THE_END

# The view key that marks a sample, a lesson or generated data, as opposed to a user's own data.
EXAMPLE = "example"
# Whether an exact fit is shown with the loss, the landscape and playback. Examples are by default.
DESCENT_SHOWN = "descent.shown"
# Set while a finished descent is shown with its loss curve alone.
PLAYBACK_FOLDED = "descent.playback_folded"


def as_example(document: Document) -> Document:
    return replace(document, view={**document.view, EXAMPLE: True})


def is_example(document: Document) -> bool:
    """An example has no reading, unless the user has pasted a table over it."""
    return document.view.get(EXAMPLE) is True and document.reading is None


def with_finished_descent(document: Document) -> Document:
    """For the first screen: the fit with a loss curve that leads to it, and nothing to set."""
    settings = replace(document.settings, solver="batch")
    view = {**document.view, PLAYBACK_FOLDED: True}
    return replace(document, settings=settings, step=THE_END, view=view)


def _column(name: str, *cells: str) -> Column:
    try:
        column = Column.of_numbers(name, [float(cell) for cell in cells])
    except ValueError:
        column = Column.of_texts(name, [*cells])
    return replace(column, written=Written.of(pack(cells)))


@dataclass(frozen=True)
class Sample:
    file: str
    title: str
    # One line on what to try.
    hint: str
    # Options of `core.fit`, where the default model is not the one to show.
    options: Mapping[str, Any] = field(default_factory=dict)
    # A landscape says little about a model of many inputs.
    shows_descent: bool = True

    def open(self) -> Document:
        text = (resources.files("resources") / "samples" / self.file).read_text(encoding="utf-8")
        # The samples are tidy. The full reader would import pandas, which delays the start.
        columns = zip(*csv.reader(text.splitlines()), strict=True)
        table = Table(tuple(_column(*cells) for cells in columns))
        view = {} if self.shows_descent else {DESCENT_SHOWN: False}
        document = Document(table, title=self.title, notes=self.hint, view=view)
        return as_example(Choices(**self.options).applied_to(document))


SAMPLES = (
    Sample(
        "income.csv",
        "Income and education (generated)",
        "Drag a point to move the line.",
    ),
    Sample(
        "apartments_one_input.csv",
        "Apartments, one input",
        "Five rows: check the fit by hand in the Working tab.",
    ),
    Sample(
        "apartments_two_inputs.csv",
        "Apartments, two inputs",
        "The line becomes a plane: drag the picture to turn it.",
    ),
    Sample(
        "exam.csv",
        "Pass or fail, one input (generated)",
        "The line becomes an S-curve: the probability of a pass.",
        {"target": "Result"},
    ),
    Sample(
        "fruit.csv",
        "Ripe or not, two inputs (generated)",
        "Press Run, and watch the boundary between the classes settle.",
        {"target": "Ripe"},
    ),
    Sample(
        "deliveries.csv",
        "Deliveries with outliers (generated)",
        "Four late deliveries tilt the line. Set Loss to Huber.",
    ),
    Sample(
        "genes.csv",
        "More inputs than rows (generated)",
        "Four of these 60 inputs matter. Drag λ to find them.",
        {"target": "Growth", "features": [f"Gene {n}" for n in range(1, 61)], "lasso": 0.3},
        shows_descent=False,
    ),
)
