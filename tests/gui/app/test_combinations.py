"""Features used together: looking, undoing and reopening leave the figure as it was set up."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtWidgets import QFileDialog

from core.present.plots.slices import typed_point
from gui.app.tabs import TABS
from gui.app.view_keys import PREDICT_INPUTS
from tests.gui.views.test_figure import exported, fill, pick

MODELS = {
    "logistic lasso of a formula": {
        "target": "cured",
        "features": ["ln dose", "גיל"],
        "derive": {"ln dose": "ln([<b>dose</b>])"},
        "lasso": 0.01,
    },
    "Huber ridge by group": {
        "target": "score",
        "features": ["גיל", "cured"],
        "loss": "huber",
        "ridge": 0.1,
    },
    "absolute loss with held-out rows": {
        "target": "score",
        "features": ["<b>dose</b>"],
        "loss": "absolute",
        "validation": 0.25,
    },
}


def patients():
    rng = np.random.default_rng(0)
    age, dose = rng.uniform(20, 80, 40).round(), rng.lognormal(3, 0.5, 40).round(1)
    score = (dose - age / 2 + 5 * rng.standard_t(3, 40)).round(1)
    cured = np.where(score + rng.normal(0, 10, 40) > 0, "yes", "no")
    return pd.DataFrame({"גיל": age, "<b>dose</b>": dose, "score": score, "cured": cured})


@pytest.mark.parametrize("model", MODELS)
def test_a_figure_outlasts_looking_undoing_and_reopening(app, model, tmp_path, monkeypatch):
    app.open(patients(), **MODELS[model])
    app.window.show_tab("fit")
    pick(app, "Axes", "Title…")
    fill(app, Title="Trial <i>A</i>")
    path = tmp_path / "trial.springline"
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))
    app.context.commands["save"].trigger()
    app.settle()
    figure = exported(app)
    assert "Trial &lt;i&gt;A" in figure

    for key in (*TABS, "fit"):
        app.window.show_tab(key)
        app.settle()
    assert not app.session.is_modified
    assert exported(app) == figure

    app.pick("Target", "<b>dose</b>")
    assert exported(app) != figure
    app.context.commands["undo"].trigger()
    app.settle()
    assert exported(app) == figure

    app.context.files.open_path(path)
    app.settle()
    assert exported(app) == figure


def test_a_prediction_is_marked_when_the_only_input_is_a_constant_formula(app):
    app.open(patients(), target="score", features=["two"], derive={"two": "2"}, intercept=False)
    app.session.set_view(PREDICT_INPUTS, {"גיל": 30.0})
    for key in ("predict", "fit"):
        app.window.show_tab(key)
        app.settle()
    point = typed_point(app.session.snapshot.result, {}, None)
    assert point.value == pytest.approx(patients()["score"].mean())


def test_a_new_model_ends_a_guess_and_shows_its_fit(app):
    app.open(patients(), target="score", features=["גיל"])
    app.click("Guess")
    app.pick("Target", "cured")
    view = app.window.fit_view
    assert view.guess_bar.isHidden()
    assert view.equation.text.startswith("P(cured = yes)") and "?" not in view.equation.text
