"""Short ways to write a step, its question and the window that it starts from."""

import inspect
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from core.data.table import Column, RowUse, Table
from core.model.design.spec import Input, ModelSpec
from core.present.plots.figure import ColumnSetup
from core.project.document import Document
from core.project.lessons.model import Control, Goal, Key, Question, QuestionKind, Step
from core.project.sources.samples import SAMPLES, as_example
from core.sampling.truth import Truth
from core.solvers.plan import THE_END

View = Mapping[str, Any]

POINTS_ONLY: View = {"answer_hidden": True}
LINES: View = {"fit.residuals": "lines"}
SQUARES: View = {"fit.residuals": "squares"}
SPRINGS: View = {"fit.residuals": "springs"}
NO_SCORES: View = {"fit.scores": False}
NO_EQUATION: View = {"fit.equation": False}
NO_TRUTH: View = {"fit.truth": False}
RESIDUAL_PLOT: View = {"tab": "checks", "checks.plot": "residuals"}
SCORES: View = {"tab": "validate", "validate.section": "scores"}

MODEL, SOLVER = (Control.MODEL,), (Control.SOLVER,)
LOSS, LANDSCAPE, PLAYBACK = (Control.LOSS,), (Control.LANDSCAPE,), (Control.PLAYBACK,)

# Marks the right one among a question's choices.
_RIGHT = "✓ "
_CODE = re.compile(r"(```.*?```)", re.DOTALL)
# A displayed formula, or terms joined by signs.
_SUM = re.compile(r"\$\$.*?\$\$|\S+(?: [=+−×÷] \S+)+")
# In characters: what fits across the text on a small projector.
_LONGEST_UNBROKEN = 26


def step(
    setup: Document,
    text: str,
    question: Question | None = None,
    *,
    then: Document | None = None,
    show: tuple[Control, ...] = (),
    diagram: str = "",
) -> Step:
    """`then` is the outcome. For a goal, it is one way to reach it."""
    return Step(setup, _unwrapped(text), question, show, then, diagram)


def choice(prompt: str, *choices: str, because: str) -> Question:
    (right,) = (place for place, text in enumerate(choices) if text.startswith(_RIGHT))
    plain = tuple(text.removeprefix(_RIGHT) for text in choices)
    return Question(QuestionKind.CHOICE, prompt, plain, Key(right), explanation=_unwrapped(because))


def number(prompt: str, value: float, within: float = 0.0, *, because: str) -> Question:
    key = Key(value, within)
    return Question(QuestionKind.NUMBER, prompt, key=key, explanation=_unwrapped(because))


def goal(prompt: str, *goals: Goal, because: str, changes_data: bool = False) -> Question:
    why = _unwrapped(because)
    return Question(
        QuestionKind.GOAL, prompt, goals=goals, changes_data=changes_data, explanation=why
    )


def own_words(prompt: str, *, because: str) -> Question:
    return Question(QuestionKind.TEXT, prompt, explanation=_unwrapped(because))


def data(columns: Mapping[str, ArrayLike]) -> Document:
    """Predicts the last column from the others."""
    made = (Column.of_numbers(name, np.array(cells, float)) for name, cells in columns.items())
    return _fitted(Table(tuple(made)))


def drawn_from(truth: Truth, rows: int, seed: int = 0, decimals: int = 1) -> Document:
    return replace(_fitted(truth.table(rows, seed, decimals)), truth=truth)


def sample(file: str) -> Document:
    opened = next(each for each in SAMPLES if each.file == file).open()
    return replace(_fitted(opened.table), spec=opened.spec)


def noise(seed: int, spread: float, rows: int) -> np.ndarray[Any, np.dtype[np.float64]]:
    # Unlike NumPy's newer generators, this one gives the same numbers in every version.
    return np.random.RandomState(seed).normal(0, spread, rows)


def viewed(document: Document, *views: View) -> Document:
    merged = {key: value for view in (document.view, *views) for key, value in view.items()}
    return replace(document, view=merged)


def axis(document: Document, column: str, **setup: Any) -> Document:
    """With these fields of `ColumnSetup` for the column's axis."""
    return replace(document, figure=document.figure.with_setup(ColumnSetup(column, **setup)))


def working(section: str, *parts: int) -> View:
    """A section of the Working tab, or only these parts of it."""
    only = {"working.only": list(parts)} if parts else {}
    return {"tab": "working", "working.section": section, **only}


def model(document: Document, **changes: Any) -> Document:
    return replace(document, spec=replace(document.spec, **changes))


def degree(document: Document, power: int) -> Document:
    return replace(document, spec=document.spec.with_degree(power))


def solver(document: Document, **changes: Any) -> Document:
    return replace(document, settings=replace(document.settings, **changes))


def guessed(document: Document, *coefficients: float) -> Document:
    return replace(document, guess=tuple(map(float, coefficients)))


def after(document: Document, steps: int = THE_END) -> Document:
    """A descent after so many steps."""
    return replace(document, step=steps)


def marked(document: Document, use: RowUse, rows: slice | list[int]) -> Document:
    marks = np.full(document.table.row_count, RowUse.INCLUDED, np.uint8)
    marks[rows] = use
    return replace(document, table=replace(document.table, marks=marks))


def moved(document: Document, row: int, **cells: float) -> Document:
    """With new values in these columns of one row."""

    def changed(column: Column) -> Column:
        values = column.values.copy()
        values[row] = cells[column.name]
        return Column.of_numbers(column.name, values)

    columns = (changed(each) if each.name in cells else each for each in document.table.columns)
    return replace(document, table=replace(document.table, columns=tuple(columns)))


def _fitted(table: Table) -> Document:
    *inputs, target = table.names
    spec = ModelSpec(target, tuple(map(Input, inputs)))
    return as_example(Document(table, spec, view={"fit.residuals": "none"}))


def _unwrapped(text: str) -> str:
    """Join each paragraph's lines, broken to fit this source. Code and tables are kept."""
    parts = _CODE.split(inspect.cleandoc(text))
    joined = (re.sub(r"(?<=\S)\n(?=[^\s|])", " ", part) for part in parts[::2])
    parts[::2] = [_SUM.sub(_on_one_line, part) for part in joined]
    return "".join(parts)


def _on_one_line(match: re.Match[str]) -> str:
    is_short = len(match[0]) <= _LONGEST_UNBROKEN and not match[0].startswith("$$")
    return match[0].replace(" ", "\N{NO-BREAK SPACE}") if is_short else match[0]
