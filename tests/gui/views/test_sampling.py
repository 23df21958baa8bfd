"""The Sampling tab, through its widgets."""

import threading
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QApplication, QPushButton, QTabBar

import core
from core.progress import report
from core.project.document import Document
from core.project.sources.generator import Recipe, generate
from core.sampling.experiment import Experiment
from core.sampling.truth import TrueInput, Truth
from gui.app.view_keys import ANSWER_HIDDEN
from gui.features.export.subjects import MEDIA, picture_of
from gui.views.sampling import keys
from gui.views.sampling.view import SamplingTab

LINE = Truth("y", 3.0, (TrueInput("x", (2.0,)),), 2.5)


def watch(app, tab):
    app.qtbot.waitUntil(lambda: not tab.is_drawing, timeout=60_000)
    app.settle()
    return tab.picture


def open_tab(app, monkeypatch):
    monkeypatch.setattr("gui.views.sampling.view._FRAMES", 3)
    app.open(Document(LINE.table(20, 1), truth=LINE))
    tab = app.window.show_tab("sampling")
    watch(app, tab)
    return tab


@pytest.fixture
def tab(app, monkeypatch):
    return open_tab(app, monkeypatch)


def test_samples_are_drawn_added_to_and_cleared(app, tab):
    assert (tab.title.text(), tab.picture.fan.points.shape) == ("0 slopes", (2, 20))
    assert not tab.chart.entries()
    assert tab.chart.axes["left"].tickStrings([0.0, 1.0], 1, 0.5) == ["0", "1"]
    app.click("Draw 1")
    first = watch(app, tab).fan.latest
    assert tab.title.text() == "1 slope"
    app.click("Draw 100")
    picture = watch(app, tab)
    assert (tab.title.text(), picture.chart.counts.sum()) == ("101 slopes", 101)
    np.testing.assert_allclose(picture.fan.lines[0], first)
    np.testing.assert_allclose(picture.fan.reference, [3, 23])
    app.pick("Rows in a sample", "80")
    assert watch(app, tab).fan.points.shape == (2, 80)
    assert tab.picture.figures["sd"] < 0.7 * picture.figures["sd"]
    app.click("Clear")
    assert watch(app, tab).count == 0
    assert not app.session.is_modified


def test_own_rows_give_the_numbers_of_the_bootstrap(app, tab):
    frame = pd.DataFrame({each.name: each.values for each in LINE.table(30).columns})
    app.open(frame, seed=4, validation=0.2)
    app.window.show_tab("sampling")
    app.pick("Sampling options", "Draw 1,000")
    figures = watch(app, tab).figures
    expected = core.fit(frame, seed=4, validation=0.2, bootstrap=1000).bootstrap
    assert figures["sd"] == pytest.approx(expected.std_errors[1], rel=1e-12)
    np.testing.assert_allclose([figures["low"], figures["high"]], expected.confidence_intervals[1])
    assert "bootstrap interval" in tab.sentence.text()


def test_each_question_is_two_clicks_away_and_paints(app, tab):
    app.click("Draw 100")
    for entry, words in (
        ("Confidence intervals", "contain it"),
        ("Shuffle test", "p = 0.0099"),
        ("Bias and variance", "lowest error at degree 1"),
    ):
        app.pick("What to show", entry)
        watch(app, tab)
        assert words in " ".join(tab.summary.text().split())
        assert not tab.grab().isNull()
    app.qtbot.keyClick(tab.chart, Qt.Key_Right)
    assert app.session.document.spec.inputs[0].degree == 2
    assert watch(app, tab).chart.current == 1
    app.session.undo_stack.undo()
    assert watch(app, tab).chart.current == 0


def test_a_step_sets_it_up_through_view_keys(app, tab):
    view = {"tab": "sampling", keys.COUNT: 40, keys.ROWS: 9, keys.CONTROLS: ["draw"]}
    app.open(replace(generate(Recipe()), view=view | {keys.LEVEL: "high", keys.SEED: -3}))
    assert (watch(app, tab).count, tab.picture.fan.points.shape) == (40, (2, 9))
    assert app.find("Draw 1").isVisible()
    with pytest.raises(LookupError):
        app.find("What to show")
    assert [tab.advance(), tab.advance(), tab.advance()] == [True, True, False]
    assert watch(app, tab).count == 1000


def test_a_hidden_answer_stays_hidden(app, tab):
    app.session.set_view(ANSWER_HIDDEN, True)
    assert not tab.fan.isVisible()
    assert "hidden" in tab.message.text()


def test_cancelling_keeps_the_samples_on_show(app, tab, monkeypatch):
    app.click("Draw 1")
    watch(app, tab)
    started, draw = threading.Event(), Experiment.draw

    def endless(self, samples):
        while samples > 1:
            started.set()
            report("Drawing samples", 0.5)
        return draw(self, samples)

    monkeypatch.setattr(Experiment, "draw", endless)
    keys.draw_more(app.session, 5000)
    app.qtbot.waitUntil(started.is_set)
    app.session.worker.cancel(app.session.worker.longest_running().channel)
    assert watch(app, tab).count == keys.count_of(app.session) == 1


def test_every_tab_label_is_whole_at_1024_pixels(app):
    app.window.resize(1024, 768)
    app.settle()
    bar = app.find("Views", QTabBar)
    assert all(bar.tabRect(i).width() >= bar.tabSizeHint(i).width() for i in range(bar.count()))


@pytest.mark.parametrize("width", [900, 1024, 1280])
def test_no_control_is_cut_short(app, tab, width):
    app.window.resize(width, 768)
    app.pick("What to show", "Confidence intervals")
    watch(app, tab)
    buttons = tab.controls.findChildren(QPushButton)
    assert all(each.width() >= each.sizeHint().width() for each in buttons)


def test_an_export_is_drawn_and_its_copy_of_the_tab_leaves_nothing_behind(app, tab):
    app.click("Draw 100")
    watch(app, tab)
    drawings = []
    steps = picture_of(app.context, "sampling", MEDIA[0])
    app.session.worker.submit("export", steps, drawings.append)
    app.settle()
    assert not drawings[0].image().isNull()
    copy = SamplingTab(replace(app.context, bare=True))
    copy.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.DeferredDelete)
    app.open(generate(Recipe()))
