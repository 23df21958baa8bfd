"""Long runs of samples in the Sampling tab."""

import pytest

from core.progress import report
from core.sampling.experiment import Experiment
from gui.views.sampling import keys
from tests.gui.views.test_sampling import open_tab, watch


@pytest.fixture
def tab(app, monkeypatch):
    return open_tab(app, monkeypatch)


def test_slow_frames_share_one_progress_bar(app, tab, monkeypatch):
    monkeypatch.setattr("gui.views.sampling.view._SLOW_SECONDS", 0)
    worker, seen, draw = app.session.worker, [], Experiment.draw

    def watched(self, samples):
        report("Fitting", 0.5)
        request = worker.longest_running()
        seen.append((request.task, request.started, request.fraction))
        return draw(self, samples)

    monkeypatch.setattr(Experiment, "draw", watched)
    app.click("Draw 100")
    assert watch(app, tab).count == 100
    tasks, starts, fractions = zip(*seen, strict=True)
    assert (set(tasks), len(set(starts))) == ({"Drawing samples"}, 1)
    assert fractions == pytest.approx([1 / 6, 3 / 6, 5 / 6])


def test_a_hidden_tab_stops_drawing_once_the_model_changes(app, tab):
    keys.draw_more(app.session, 100)
    app.window.show_tab("fit")
    app.session.edit("Ridge", spec=app.session.document.spec.with_strength("ridge", 1.0))
    assert not tab.is_drawing
    app.window.show_tab("sampling")
    assert watch(app, tab).count == 100
