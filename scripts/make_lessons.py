"""Write the lessons in resources/lessons. Run it as `python -m scripts.make_lessons`.

In their notes, {this|that} reads "this" in the window and "that" in a presentation.
"""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from core.data.table import Column, RowUse, Table
from core.model.design.spec import Input, ModelSpec
from core.project.document import ComparisonRun, Document
from core.project.sources.lessons import LESSONS, Lesson
from core.project.sources.samples import SAMPLES, as_example
from core.project.storage.project_file import save_project
from core.solvers.settings import Settings

FOLDER = Path(__file__).resolve().parents[1] / "resources" / "lessons"
_EITHER = re.compile(r"{(.*?)\|(.*?)}")
_WITH_LANDSCAPE = {"present.views": ["landscape", "loss", "fit"]}


def normal_equations() -> Document:
    return Document(
        *_sample("apartments_one_input.csv"),
        Settings("normal"),
        view={"tab": "working", "present.views": ["fit", "working"], "working.revealed": 1},
        notes=_guide(
            "The best line solves XᵀX w = XᵀY.",
            "On paper, work out XᵀX, XᵀY, the inverse and w. {Check each below|Page Down reveals "
            "each}.",
            "{Change a price|Page Up to XᵀX, and drag a point up}. Why does XᵀX stay the same?",
            "{Tick Derivation|Press V} to see where the equations come from.",
        ),
    )


def line_to_plane() -> Document:
    table, spec = _sample("apartments_two_inputs.csv")
    return Document(
        table,
        spec.without("Bedrooms"),
        notes=_guide(
            "By Floor alone, prices seem to fall with height, and R² is 0.04.",
            "{Click + Input and choose Bedrooms|Choose Show ▸ Model ▸ Inputs ▸ "
            "Bedrooms}. The line becomes a plane, and R² rises to 0.42. Drag to turn it.",
            "Floor’s weight is now positive. Can you see why? Look at which floors have the most "
            "bedrooms.",
        ),
    )


def learning_rate() -> Document:
    return Document(
        *_sample("income.csv"),
        Settings("batch", learning_rate=2.1),
        view={"loss.log": True, **_WITH_LANDSCAPE},
        notes=_guide(
            "The rate sets the stride. Here it is stable only below 2.",
            "Press {Run|R}. At 2.1 each step overshoots more, and the loss explodes.",
            "{Press Reset, set Learning rate to 0.002 and Run|Press N, enter 0.002, then R}. It "
            "crawls for thousands of steps.",
            "{Reset, and try|Press 0, then N, and try} 0.5: about 20 steps. What does 1.8 do?",
        ),
    )


def scaling() -> Document:
    return Document(
        *_sample("income.csv"),
        Settings("batch", learning_rate=0.0002, epochs=100, scale=False),
        view={"loss.log": True, **_WITH_LANDSCAPE},
        notes=_guide(
            "A flat loss curve does not prove that you have arrived.",
            "Press {Run|R}. The curve flattens at an MSE of 63, yet the minimum is 23. The path "
            "is stuck in a long, narrow valley.",
            "{Tick Scale inputs|Press Z to scale the inputs}: the contours become circles. Press "
            "{Auto|A} for a rate that suits them, and {Run|R}. The same 100 steps now reach the "
            "minimum.",
        ),
    )


def batch_and_stochastic() -> Document:
    settings = Settings("sgd", learning_rate=0.1, epochs=40)
    return Document(
        *_sample("income.csv"),
        settings,
        comparison_runs=(ComparisonRun(replace(settings, solver="batch")),),
        view={"loss.log": True, "loss.by_epoch": True, **_WITH_LANDSCAPE},
        notes=_guide(
            "In an epoch, batch descent takes one step on all 30 rows, and stochastic 30 steps of "
            "one row.",
            "Press {Step|Page Down} a few times: one row pulls at a time.",
            "Press {Run|R}. Stochastic leads, but keeps jumping. Batch is slow and smooth.",
            "Press {Reset, Auto and Run|0, A and R}. A shrinking rate calms the jumps.",
        ),
    )


def why_descend() -> Document:
    return Document(
        *_sample("income.csv"),
        view={
            "tab": "working",
            "working.section": "cost",
            "cost.epochs": 20,
            "present.views": ["cost"],
        },
        notes=_guide(
            "Here an exact solve costs about as much as one epoch.",
            "Drag Rows to 1 million. Both grow alike: exact still wins.",
            "Drag Inputs to 1,000. An epoch grows with the inputs, the exact solve with their "
            "square. It now costs about 250 epochs, so 20 epochs are a bargain.",
        ),
    )


def outlier() -> Document:
    table = _table(
        {"x": [*range(1, 10), 12], "y": [3.2, 3.7, 5.3, 5.8, 7.1, 7.8, 9.3, 9.8, 11.1, 1]}
    )
    return Document(
        table,
        ModelSpec("y", (Input("x"),)),
        view={"fit.residuals": "springs"},
        notes=_guide(
            "Each point pulls like a spring: the further off, the harder.",
            "Right-click the stray point at x = 12 and exclude it. The slope jumps from 0.21 to 1.",
            "{Undo|Undo (Ctrl+Z)}, then drag that point sideways to x = 5, the middle. It lowers "
            "the line but cannot tilt it. Points at the ends have the most leverage.",
        ),
    )


def dependent_columns() -> Document:
    celsius = np.array([12, 15, 17, 20, 22, 25, 27, 30, 33])
    sales = [31, 44, 46, 63, 66, 83, 85, 102, 110]
    table = _table({"Celsius": celsius, "Fahrenheit": (18 * celsius + 320) / 10, "Sales": sales})
    return Document(
        table,
        ModelSpec("Sales", (Input("Celsius"), Input("Fahrenheit"))),
        notes=_guide(
            "Fahrenheit = 32 + 1.8·Celsius adds nothing, so many planes fit these made-up sales "
            "equally well. QR leaves it out.",
            "Under {Solver|Show ▸ Solver}, choose Exact (normal equations). It refuses; {the "
            "Working tab shows|press 4 to see} why.",
            "Choose Exact (pseudo-inverse): other weights, same MSE.",
        ),
    )


def anscombe() -> Document:
    # F. J. Anscombe, "Graphs in Statistical Analysis", The American Statistician 27 (1973), 17–21.
    x = [10, 8, 13, 9, 11, 14, 6, 4, 12, 7, 5]
    y1 = [8.04, 6.95, 7.58, 8.81, 8.33, 9.96, 7.24, 4.26, 10.84, 4.82, 5.68]
    y2 = [9.14, 8.14, 8.74, 8.77, 9.26, 8.10, 6.13, 3.10, 9.13, 7.26, 4.74]
    y3 = [7.46, 6.77, 12.74, 7.11, 7.81, 8.84, 6.08, 5.39, 8.15, 6.42, 5.73]
    x4 = [8, 8, 8, 8, 8, 8, 8, 19, 8, 8, 8]
    y4 = [6.58, 5.76, 7.71, 8.84, 8.47, 7.04, 5.25, 12.50, 5.56, 7.91, 6.89]
    # The fourth set has other x values, so it gets rows of its own under the same x column.
    gap = [np.nan] * len(x)
    table = _table({"x": x + x4, "y1": y1 + gap, "y2": y2 + gap, "y3": y3 + gap, "y4": gap + y4})
    return Document(
        table,
        ModelSpec("y1", (Input("x"),)),
        notes=_guide(
            "Four data sets by F. J. Anscombe (1973) all give y = 3 + 0.5·x and R² = 0.67. Only "
            "this first one suits a line.",
            "{Click y1 after “Predict” and choose y2, then y3, then y4, which has rows of its "
            "own|Press Y for y2, again for y3, and again for y4}.",
            "What is wrong in each?{ The Checks tab helps you see it.|}",
        ),
    )


def overfitting() -> Document:
    x = np.arange(25) / 2
    # Unlike NumPy's newer generators, this one gives the same numbers in every version.
    noise = np.random.RandomState(239).normal(0, 3, len(x))
    y = np.round(20 + 0.12 * (x - 1.5) * (x - 6) * (x - 10.5) + noise, 1)
    marks = np.resize(np.array([RowUse.INCLUDED, RowUse.HELD_OUT], np.uint8), len(x))
    return Document(
        replace(_table({"x": x, "y": y}), marks=marks),
        ModelSpec("y", (Input("x"),)),
        view={"present.views": ["degrees", "fit"]},
        notes=_guide(
            "A line underfits this wave. Half the rows are held out.",
            "{Open Validate and click|Click} degree 10 in the {plot|right-hand plot}. Training "
            "error falls, but {Fit shows the curve chasing|the curve chases} noise.",
            "Click degree 3: it does best on the held-out rows.",
        ),
    )


MAKERS = {
    "normal-equations": normal_equations,
    "line-to-plane": line_to_plane,
    "learning-rate": learning_rate,
    "scaling": scaling,
    "batch-and-stochastic": batch_and_stochastic,
    "why-descend": why_descend,
    "outlier": outlier,
    "dependent-columns": dependent_columns,
    "anscombe": anscombe,
    "overfitting": overfitting,
}


def make(lesson: Lesson) -> Document:
    document = as_example(MAKERS[lesson.name]())
    cards = document.view.get("present.views", ["loss", "fit"])
    # The equation would give away what is yet to be revealed.
    equation = [] if "working.revealed" in document.view else ["equation"]
    view = {
        **document.view,
        "present.views": [*equation, *cards, "guidance"],
        "notes.stage": _EITHER.sub(r"\2", document.notes),
    }
    return replace(
        document, title=lesson.title, notes=_EITHER.sub(r"\1", document.notes), view=view
    )


def _guide(idea: str, *steps: str) -> str:
    return "\n".join([idea, *(f"{place}. {step}" for place, step in enumerate(steps, 1))])


def _sample(file: str) -> tuple[Table, ModelSpec]:
    document = next(sample for sample in SAMPLES if sample.file == file).open()
    return document.table, document.spec


def _table(columns: dict[str, ArrayLike]) -> Table:
    return Table(
        tuple(Column.of_numbers(name, np.array(cells, float)) for name, cells in columns.items())
    )


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for each in LESSONS:
        save_project(make(each), FOLDER / each.file)
