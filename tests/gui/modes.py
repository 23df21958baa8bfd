"""The states of the window that tests of the whole of it start from."""

from dataclasses import replace

import numpy as np
import pandas as pd

from core.project.lessons.copies import hand_in, students_copy
from core.project.lessons.model import Control, Goal, Key, Lesson, Question, QuestionKind, Step
from core.project.lessons.navigation import at_step, with_answer
from core.project.lessons.writing import captured
from core.project.sources.samples import SAMPLES
from core.project.storage.project_file import save_project

QUESTIONS = (
    Question(QuestionKind.NUMBER, "The slope?", key=Key(2, 0.5), explanation="It is *two*."),
    Question(QuestionKind.CHOICE, "It goes", ("down", "up"), Key(1)),
    Question(QuestionKind.TEXT, "Why?"),
    Question(QuestionKind.GOAL, "Come close.", goals=(Goal("mse", 0.1),)),
)
MODELS = {
    "exact": {"features": ["x"]},
    "descent": {"features": ["x", "z"], "solver": "minibatch", "epochs": 40},
    "logistic": {"target": "passed", "features": ["x"], "validation": 0.25},
    "lasso": {
        "features": ["x", "root", "colour"],
        "derive": {"root": "sqrt(abs(z))"},
        "lasso": 0.1,
    },
    "robust": {"features": ["x", "colour"], "loss": "huber", "ridge": 0.1},
    "forecast": {"features": ["day"]},
}
MODES = (*MODELS, "sample", "lesson", "writing", "stage")


def untidy_table(rows):
    rng = np.random.default_rng(0)
    x, z = rng.normal(5, 2, (2, rows)).round(2)
    columns = {
        "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(rows) % 900, "D"),
        "colour": rng.choice(["red", "green", "blue"], rows),
        "x": x,
        "z": z,
        "passed": np.where(x + rng.normal(0, 2, rows) > 5, "yes", "no"),
        "Длина <b>" + "очень " * 12: np.where(rng.random(rows) < 0.1, np.nan, rng.random(rows)),
        "y": (1 + 2 * x - z + rng.normal(size=rows)).round(2),
    }
    return pd.DataFrame(columns)


def enter(app, mode, folder, rows=30):
    """Bring the window into one of `MODES`. A lesson leaves a hand-in in `folder`."""
    if mode == "sample":
        app.open(SAMPLES[0].open())
    else:
        app.open(untidy_table(rows), **{"target": "y", **MODELS.get(mode, MODELS["exact"])})
    app.window.show_tab("fit")
    if mode in ("lesson", "writing"):
        document = app.session.document
        steps = (Step(captured(document), "Look.", each, tuple(Control)) for each in QUESTIONS)
        lesson = Lesson("Lines", tuple(steps), is_teachers_copy=True)
        students = students_copy(lesson)
        save_project(hand_in(with_answer(students, "2"), "A"), folder / "A.springline")
        teachers = at_step(replace(document, lesson=lesson), 0)
        app.session.open(students if mode == "lesson" else teachers)
    elif mode == "stage":
        app.context.commands["present"].trigger()
    app.settle()
