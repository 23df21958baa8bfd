"""A project saves which rows a random hold-out drew."""

from dataclasses import replace

import numpy as np
import pytest

from core.data.edits import Cells, DeleteRows, InsertRows, MarkRows, SetCells
from core.data.table import RowUse
from core.model.design.rows import RowState
from core.model.design.spec import HoldOut, Validation
from core.project.analysis import Analysis
from core.project.pinned import fit_pinned
from core.project.sources.generator import Recipe, generate
from core.project.storage.project_file import load_project, save_project


@pytest.fixture
def fresh():
    document = generate(Recipe(rows=50, inputs=2))
    spec = replace(document.spec, validation=Validation(HoldOut.RANDOM, 0.3, 4))
    pinned = replace(spec.without("x2"), validation=Validation(HoldOut.RANDOM, 0.2, 9))
    return replace(document, spec=spec, pinned_spec=pinned)


@pytest.fixture
def reopen(tmp_path):
    def reopen(document):
        save_project(document, tmp_path / "work")
        return load_project(tmp_path / "work")

    return reopen


def held_out(document, analysis=None):
    """The rows that the model and the pinned model hold out."""
    model = (analysis or Analysis()).snapshot(document).result
    return [
        np.flatnonzero(result.problem.design.states == RowState.VALIDATION).tolist()
        for result in (model, fit_pinned(document.table, document.pinned_spec))
    ]


def with_validation(**changes):
    def change(document):
        validation = replace(document.spec.validation, **changes)
        return replace(document, spec=replace(document.spec, validation=validation))

    return change


def with_edit(edit):
    return lambda document: replace(document, table=edit.apply(document.table)[0])


def test_another_random_stream_does_not_change_a_saved_split(fresh, reopen, monkeypatch):
    before, reopened = held_out(fresh), reopen(fresh)
    monkeypatch.setattr(np.random, "PCG64", np.random.PCG64DXSM)
    assert all(old != new for old, new in zip(before, held_out(fresh), strict=True))
    assert held_out(reopened) == held_out(reopen(reopened)) == before


CHANGES = {
    "seed": with_validation(seed=5),
    "fraction": with_validation(fraction=0.5),
    "method": with_validation(method=HoldOut.LAST),
    "edit a cell": with_edit(SetCells(0, np.array([3]), Cells(np.array([9.0]), None))),
    "clear a cell": with_edit(SetCells(0, np.array([3]), Cells.blank(1))),
    "exclude rows": with_edit(MarkRows(np.arange(5), RowUse.EXCLUDED)),
    "hold out rows": with_edit(MarkRows(np.arange(5), RowUse.HELD_OUT)),
    "delete rows": with_edit(DeleteRows(np.arange(10))),
    "insert rows": with_edit(InsertRows(np.arange(10))),
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_a_reopened_project_follows_a_change_like_a_fresh_one(fresh, reopen, change):
    reopened, analysis = reopen(fresh), Analysis()
    expected = held_out(change(fresh))
    assert held_out(reopened, analysis) == held_out(fresh)
    assert held_out(change(reopened), analysis) == expected
    assert held_out(reopen(change(reopened))) == expected
    # Undo
    assert held_out(reopened, analysis) == held_out(fresh)


def test_a_sample_of_a_large_file_saves_no_rows(fresh, reopen):
    assert reopen(replace(fresh, read_only=True)).spec.validation.rows is None
