"""The window on a file that is too large to edit, with the limit lowered to suit a test."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import core
from core.data import limits
from core.data.reading import sources
from core.model.design.rows import RowState
from core.model.design.spec import HoldOut, Input, Validation
from core.project.analysis import fit_document
from core.project.pinned import fit_pinned
from core.project.sources import large_files
from core.project.sources.opening import open_document
from core.solvers.settings import Settings
from tests.gui.labels import visible_text

ROWS = 6000


@pytest.fixture
def frame():
    random = np.random.default_rng(0)
    x, z = np.linspace(0, 10, ROWS).round(4), random.normal(size=ROWS).round(4)
    group = [*random.choice(["m", "n"], ROWS - 2), "a", "a"]
    y = (x**2 + z + random.normal(size=ROWS)).round(4)
    return pd.DataFrame({"id": range(ROWS), "x": x, "z": z, "g": group, "y": y})


@pytest.fixture
def large(user, frame, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 50_000)
    monkeypatch.setattr(sources, "HEAD_LENGTH", 2000)
    monkeypatch.setattr(sources, "BLOCK_LENGTH", 20_000)
    monkeypatch.setattr(large_files, "SAMPLE_ROWS", 300)
    frame.to_csv(tmp_path / "large.csv", index=False)
    user.do("open", name=tmp_path / "large.csv")
    return tmp_path / "large.csv"


def test_it_fits_all_rows_and_shows_a_labelled_sample(app, large, frame):
    table = app.session.table
    assert app.coefficients == pytest.approx(core.fit(frame).coefficients, rel=1e-10)
    assert app.session.is_read_only
    assert 200 < table.row_count < 400
    assert np.histogram(table["id"].values, 5, (0, ROWS))[0].min() > 30
    assert (table["z"].values.min(), table["z"].values.max()) == (frame.z.min(), frame.z.max())
    assert table["y"].values.tolist() == frame.y[table["id"].values.astype(int)].tolist()
    assert "too large to edit. The fit covers all 6,000 rows" in visible_text(app.window)
    assert "Sample of" in visible_text(app.window)


def test_other_roles_refit_all_rows_in_every_tab(app, large, frame):
    old = app.session.document.spec
    held = Validation(HoldOut.RANDOM, 0.25, 3)
    spec = replace(old.without("z").with_input(Input("g")), robust_errors=True, validation=held)
    app.session.edit("Model", spec=spec, pinned_spec=old)
    app.settle()
    wanted = core.fit(frame, features=["x", "g"], robust_errors=True, validation=0.25, seed=3)
    found = app.session.snapshot.result
    assert found.terms == wanted.terms
    assert found.std_errors == pytest.approx(wanted.std_errors, rel=1e-9, nan_ok=True)
    assert found.validation_mse == pytest.approx(wanted.validation_mse, rel=1e-10)
    rows, states = app.session.table["id"].values.astype(int), found.problem.design.states
    assert states.tolist() == wanted.problem.design.states[rows].tolist()
    assert RowState.VALIDATION in states
    assert fit_pinned(app.session.table, old).problem.qr.rows == ROWS
    for index in range(app.window.tabs.count()):
        app.window.tabs.setCurrentIndex(index)
        app.settle()


def test_batch_descent_plays_and_single_rows_are_refused(app, large):
    app.session.adjust(settings=Settings("sgd"))
    app.settle()
    assert app.session.snapshot.error.try_solver == "batch"
    app.session.adjust(settings=Settings("batch"), step=5)
    app.settle()
    assert app.session.snapshot.training_state.step == 5


def test_a_project_goes_back_to_the_whole_file(app, user, large, tmp_path):
    wanted = app.coefficients
    user.do("save", name=user.project)
    assert fit_document(open_document(user.project)).coefficients == pytest.approx(wanted)
    moved = tmp_path / "moved"
    moved.mkdir()
    large.rename(moved / large.name)
    user.do("open", name=user.project)
    assert "holds only a sample of" in user.heard[-1]
    user.do("open", name=user.project.rename(moved / user.project.name))
    assert app.session.snapshot.problem.qr.rows == ROWS


def test_exporting_the_table_says_that_it_is_a_sample(app, user, large, tmp_path):
    user.do("export_table", "Export the sample", name=tmp_path / "out.csv")
    assert "only a sample" in user.heard[-1]
    assert user.suggested[-1] == "large (sample).csv"
    assert len(pd.read_csv(tmp_path / "out.csv")) == app.session.table.row_count


def test_a_file_that_changes_gives_a_message_and_no_numbers(app, large):
    large.write_text("x,y\n1,2\n")
    app.session.edit("Model", spec=app.session.document.spec.without("z"))
    app.settle()
    assert app.session.snapshot.result is None
    assert "has changed since it was opened" in visible_text(app.window)
