"""What a class sees in the window: hidden answers, races, levels and a larger type."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog

from core.data.frames import table_from_frame
from core.project.document import Document
from core.project.sources.samples import SAMPLES, as_example
from gui.app.commands import Menu
from gui.app.tabs import TABS
from gui.views.descent.badges import badge_places
from gui.views.descent.landscape import LandscapeView


def status(app):
    return app.find("Status").text()


@pytest.mark.parametrize("solver", ["qr", "batch"])
@pytest.mark.parametrize(
    ("tab", "reveal"), [("fit", "Reveal the best line"), ("results", "Reveal the answer")]
)
def test_nothing_gives_a_hidden_answer_away(app, solver, tab, reveal):
    app.open(SAMPLES[1].open(), solver=solver)
    app.window.show_tab(tab)
    app.click("Log")
    app.player.seek(2)
    app.context.commands["hide_answer"].trigger()
    app.settle()
    landscape, loss = app.window.landscape_view, app.window.loss_view.plot
    assert status(app) == "The answer is hidden."
    assert not (landscape.contours.isVisible() or loss.minimum.isVisible())
    assert loss.box.viewRange()[1][0] > np.log10(0.0012) + 1
    app.click(reveal)
    assert landscape.contours.isVisible()
    assert loss.minimum_label.toPlainText().endswith(" 0.0012")


def example(columns):
    return as_example(Document(table_from_frame(pd.DataFrame(columns))))


def test_a_perfect_fit_has_no_loss_but_a_tiny_one_is_shown(app):
    x = np.array([0.1, 0.7, 1.3, 2.9, 3.3])
    app.open(example({"x": x, "y": 0.3 * x + 1 / 3}))
    assert app.window.fit_view.scores.values["MSE"] == "0"
    assert app.window.loss_view.plot.minimum_label.toPlainText().endswith(" 0")
    app.open(example({"x": range(5), "y": 1e-20 * np.array([0.4, 0.7, 1.1, 1.4, 1.65])}))
    assert app.window.fit_view.scores.values["MSE"] == "1.2e−43"


def test_the_bands_and_the_prediction_follow_the_chosen_level(app):
    app.open(SAMPLES[1].open())
    for key, value in {
        "fit.bands": True,
        "fit.prediction": True,
        "predict.inputs": {"Floor": 5},
    }.items():
        app.session.set_view(key, value)
    app.settle()
    app.session.set_view("predict.level", 0.8)
    view = app.window.fit_view
    # Student's t with 3 degrees of freedom: 1.637744 at 80%, 3.182446 at 95%.
    reach = (2.216246 - 2.01) * 1.637744 / 3.182446
    assert view.plot.marks.forecast[1] == pytest.approx([2.01, 2.01 - reach, 2.01 + reach])
    assert {"80% prediction", "80% confidence"} <= {entry.text for entry in view.legend.entries}


def test_a_race_pauses_once_decided_and_names_the_winner(app):
    app.choose("Speed", "Speed 16×")
    app.click("Race")
    app.qtbot.waitUntil(lambda: not app.player.is_playing, timeout=60_000)
    app.settle()
    assert not app.player.at_end
    # In a round bowl, a rate of 0.15 leaves 0.85² of the excess a step. From 123 times the
    # minimum to 5% of it, that takes 25 steps.
    assert ", Batch 25" in status(app) and "minimum: Stochastic" in status(app)
    assert status(app).endswith("Press Run to continue.")
    app.click("Run")
    app.qtbot.waitUntil(lambda: app.player.at_end, timeout=60_000)


def test_racers_stay_on_the_plot_when_the_theme_changes(app):
    app.click("Race")
    app.click("Pause")
    app.context.commands["theme_dark"].trigger()
    view, theme = app.window.loss_view, app.window.look.theme
    colours = [entry.handle.color().name() for entry in view.legend.entries]
    assert colours == [theme.fit, *theme.comparison_runs[:2]]
    assert len(view.plot.comparison_runs) == 2


def test_a_race_does_not_inherit_a_rate_that_diverges(app):
    app.open(SAMPLES[0].open(), solver="batch", learning_rate=3)
    app.click("Race")
    assert app.session.document.settings.learning_rate is None


def test_a_narrow_legend_names_what_differs_between_pinned_runs(app):
    app.open(SAMPLES[1].open(), solver="batch", learning_rate=0.1)
    app.click("Step")
    app.click("Pin run")
    app.click("Reset")
    app.context.commands["rate_up"].trigger()
    app.settle()
    entries = app.window.loss_view.legend.entries
    assert [entry.text for entry in entries] == ["rate 0.2", "A  rate 0.1"]


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(0, 10**6), st.integers(2, 5), st.sampled_from([0, 0.5, 20]))
def test_the_numbers_of_pinned_runs_stay_apart_and_in_sight(seed, runs, stride):
    steps = np.random.default_rng(seed).normal(0, stride, (runs, 30, 2))
    extent, radius = np.array([180.0, 120.0]), 7.5
    paths = list(30 + np.cumsum(steps, axis=1) - steps[:, :1])
    centres = [centre for _, centre in badge_places(paths, [], extent, radius).values()]
    assert len(centres) == runs
    assert all(np.hypot(*(a - b)) >= 2 * radius for a, b in combinations(centres, 2))
    assert (np.abs(centres - extent / 2) <= extent / 2 - radius).all()


def test_the_model_menu_chooses_the_solver_and_follows_the_panel(app):
    commands = app.context.commands
    commands["solver.sgd"].trigger()
    commands["scale"].trigger()
    app.settle()
    assert app.find("Solver").currentText() == "Stochastic gradient descent"
    assert not app.find("Scale inputs").isChecked()
    app.choose("Solver", "Exact (pseudo-inverse)")
    ticked = [
        action.text() for action in commands.menus[Menu.MODEL].actions() if action.isChecked()
    ]
    assert ticked == ["Exact (pseudo-inverse)"]


def test_an_enlarged_landscape_follows_the_run(app):
    app.open(SAMPLES[1].open(), solver="batch", scale=False, learning_rate=0.1)
    app.click("Enlarge loss landscape")
    large = app.window.findChild(QDialog).findChild(LandscapeView)
    assert large.width() > 2 * app.window.landscape_view.width()
    app.click("Step")
    assert large.terrain.path[-1] == pytest.approx([0.105, 0.274])
    assert "→ downhill" in [entry.text for entry in large.legend.entries]


def test_zoom_stops_before_the_window_outgrows_a_small_screen(app):
    app.open(SAMPLES[2].open(), solver="sgd")
    app.player.seek(1200)
    for _ in range(6):
        app.context.commands["zoom_in"].trigger()
    assert app.window.look.zoom > 1
    for name in TABS:
        app.window.show_tab(name)
        app.settle()
    needed = app.window.minimumSizeHint()
    assert needed.width() <= 1024 and needed.height() <= 700


def test_a_plot_shows_that_tab_has_brought_the_focus(app):
    plot = app.window.landscape_view.contours
    app.qtbot.waitActive(app.window)
    plot.setFocus(Qt.TabFocusReason)
    assert plot.grab().toImage().pixelColor(0, 40).name() == app.window.look.theme.accent
