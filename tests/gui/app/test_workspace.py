from argparse import ArgumentParser, Namespace

import numpy as np
import pandas as pd
import pytest
from PySide6.QtGui import QFontMetricsF
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLineEdit, QSlider

from core.cli.fit_options import add_fit_options
from core.data.reading import ReadOptions
from core.project.editing.pasting import replace_table
from core.project.sources.generator import Recipe, generate
from core.project.sources.samples import SAMPLES, with_finished_descent
from core.project.storage.project_file import load_project, save_project
from gui.app.start import show_first_document
from gui.app.window import MainWindow
from gui.views.solver.view import SolverPanel

FRAME = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 7))).add_prefix("column ")


def shown(app):
    names = ("data_panel", "solver_panel", "loss_view", "landscape_view", "playback")
    return {name for name in names if getattr(app.window, name).isVisible()}


FOLDED = {"data_panel"}
PLOTS = FOLDED | {"loss_view", "landscape_view"}
EVERYTHING = PLOTS | {"playback", "solver_panel"}


@pytest.fixture
def own(app):
    app.open(FRAME, target="column 0", features=["column 1"])
    app.window.show_tab("fit")
    return app


def test_an_exact_fit_of_a_users_file_gives_the_table_the_room_until_a_descent(own):
    assert shown(own) == FOLDED
    wide = own.window.data_panel.width()
    own.click("Watch gradient descent")
    assert own.player.is_playing and shown(own) == EVERYTHING
    assert own.window.focusWidget() is own.find("Pause")
    assert wide > 1.5 * own.window.data_panel.width()
    own.choose("Solver", "Exact (QR)")
    assert shown(own) == FOLDED and own.window.data_panel.width() == wide


def test_a_guess_or_a_request_brings_the_panels_back(own):
    for show_or_hide in (
        lambda: own.click("Guess"),
        own.context.commands["descent_panels"].trigger,
    ):
        show_or_hide()
        assert shown(own) == PLOTS | {"playback"}
        show_or_hide()
        assert shown(own) == FOLDED


def test_explore_has_the_whole_width_and_gives_way_to_a_descent(own):
    own.window.show_tab("explore")
    assert shown(own) == set()
    own.click("Watch gradient descent")
    assert own.window.fit_view.isVisible() and shown(own) == EVERYTHING


def test_an_example_is_still_one_after_saving(own, tmp_path):
    documents = (own.session.document, SAMPLES[1].open(), generate(Recipe()))
    for document, is_own in zip(documents, (True, False, False), strict=True):
        save_project(document, tmp_path / "saved.springline")
        own.open(load_project(tmp_path / "saved.springline"))
        assert own.session.is_own_data == is_own
        assert own.window.loss_view.isVisible() != is_own


def test_the_first_screen_has_a_loss_curve_and_few_controls(app):
    parser = ArgumentParser()
    add_fit_options(parser)
    show_first_document(app.window, parser.parse_args([], Namespace(file=None)))
    app.settle()
    assert shown(app) == FOLDED | {"loss_view"} and not app.session.is_modified
    losses = app.window.loss_view.plot.training.getData()[1]
    assert len(losses) > 20 and losses[0] > 10 * losses[-1]
    kinds = (QAbstractButton, QComboBox, QLineEdit, QSlider)
    controls = [
        each for kind in kinds for each in app.window.findChildren(kind) if each.isVisible()
    ]
    assert len(controls) <= 24
    assert list(app.window.fit_view.scores.values) == ["Average squared miss"]
    loss, landscape = app.window.loss_view, app.window.landscape_view
    assert loss.height() < 1.2 * loss.width() < app.window.fit_view.width() / 2
    app.click("Watch gradient descent")
    assert app.player.is_playing and shown(app) == EVERYTHING
    assert loss.width() == landscape.width()
    assert loss.height() == pytest.approx(landscape.height(), rel=0.2)


def test_a_table_pasted_over_the_first_screen_has_its_r_squared(app):
    app.open(with_finished_descent(SAMPLES[0].open()))
    app.session.apply(replace_table(app.session.document, "a\tb\n1\t1\n2\t3\n3\t2", ReadOptions()))
    app.settle()
    assert float(app.window.fit_view.scores.values["R²"]) == 0.25


def test_the_name_of_a_guess_is_whole_in_a_small_window(app):
    app.window.resize(1024, 700)
    app.click("Guess")
    shown = app.window.fit_view.equation.arrangement
    metrics = QFontMetricsF(app.context.look.font(shown.size, bold=True))
    assert shown.indent >= metrics.horizontalAdvance("Your guess") + app.context.look.px(11)


def test_a_guess_has_one_reveal_button_and_no_empty_learning_rate(app):
    app.open(with_finished_descent(SAMPLES[0].open()))
    app.click("Guess")
    assert shown(app) == PLOTS | {"playback"}
    for tab, text in (("results", "Reveal the answer"), ("fit", "Reveal the best line")):
        app.window.show_tab(tab)
        app.settle()
        buttons = [b.text() for b in app.window.findChildren(QAbstractButton) if b.isVisible()]
        assert [each for each in buttons if each.startswith("Reveal")] == [text]
    app.click("Reveal the best line")
    assert list(app.window.fit_view.scores.values) == ["Average squared miss", "best possible"]


def test_a_dragged_width_is_remembered(own):
    own.window.workspace.across.moveSplitter(600, 1)
    own.window.close()
    again = MainWindow()
    again.session.open(own.session.document)
    again.resize(own.window.size())
    again.show()
    assert again.workspace.across.sizes()[0] == pytest.approx(600, abs=3)
    again.close()
    again.deleteLater()


def test_writing_a_lesson_leaves_the_learning_rate_its_room(app):
    app.window.resize(1024, 700)
    app.open(SAMPLES[0].open(), solver="batch")
    app.context.commands["write_lesson"].trigger()
    app.choose("Kind of question", "A number")
    app.settle()
    panel = app.window.findChild(SolverPanel)
    assert panel.height() >= panel.sizeHint().height()
