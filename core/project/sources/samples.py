"""The bundled samples."""

from dataclasses import dataclass, replace
from importlib import resources

from core.data.reading import read_text
from core.project.document import Document

# The view key that marks a sample, a lesson or generated data, as opposed to a user's own data.
EXAMPLE = "example"


def as_example(document: Document) -> Document:
    return replace(document, view={**document.view, EXAMPLE: True})


@dataclass(frozen=True)
class Sample:
    file: str
    title: str
    # One line on what to try.
    hint: str

    def open(self) -> Document:
        text = (resources.files("resources") / "samples" / self.file).read_text(encoding="utf-8")
        table = read_text(text).table
        return as_example(Document(table, title=self.title, notes=self.hint).with_default_roles())


SAMPLES = (
    Sample(
        "income.csv",
        "Income and education (generated)",
        "Drag a point to move the line, then press Run.",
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
)
