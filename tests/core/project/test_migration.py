"""Projects that Springline 0.2.0 saved, in format 1. `results.json` holds what it computed."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from core.data.edits import DeleteRows
from core.model.design.rows import RowState
from core.project.analysis import Analysis
from core.project.pinned import fit_pinned
from core.project.storage.migration import migrate
from core.project.storage.project_file import load_project, save_project

FOLDER = Path(__file__).parent / "saved" / "release-0.2.0"
RESULTS = json.loads((FOLDER / "results.json").read_text())


def opened(name):
    return load_project(FOLDER / f"{name}.springline")


def migrated(**document):
    migrate(document, 1)
    return document


@pytest.mark.parametrize("name", RESULTS)
@pytest.mark.parametrize("saved_again", [False, True])
def test_a_project_gives_the_numbers_of_its_release(tmp_path, name, saved_again):
    document = opened(name)
    if saved_again:
        save_project(document, tmp_path / "again")
        document = load_project(tmp_path / "again")
    snapshot = Analysis().snapshot(document)
    results = [snapshot.result, *(run.result for run in snapshot.comparison_runs)]
    if document.pinned_spec:
        results.append(fit_pinned(document.table, document.pinned_spec))
    for result, expected in zip(results, RESULTS[name], strict=True):
        assert result.coefficients == pytest.approx(expected["coefficients"], rel=1e-11)
        held_out = result.problem.design.states == RowState.VALIDATION
        assert np.flatnonzero(held_out).tolist() == expected["held_out"]
        if expected["validation_mse"] is not None:
            mse = result.to_dict()["validation"]["mse"]
            assert mse == pytest.approx(expected["validation_mse"], rel=1e-11)


def test_labels_become_keys_and_shared_choices_become_fields():
    document = opened("view")
    assert document.prediction_inputs == {"area": 80, "age": 12, "town": "N"}
    assert (document.interval_level, document.folds) == (0.8, 10)
    assert document.view == {
        "tab": "checks",
        "working.section": "neuron",
        "checks.plot": "qq",
        "present.views": ["equation", "landscape", "degrees"],
        "loss.measure": "sum",
        "fit.picture": "surface",
        "fit.first": "area",
        "fit.residuals": "squares",
        "speed": 0.5,
    }


@pytest.mark.parametrize("value", [None, True, 7, 1.5, "seven", [[]]])
def test_a_view_value_that_format_1_ignored_is_still_ignored(value):
    view = dict.fromkeys(("predict.inputs", "predict.level", "validate.folds", "tab"), value)
    assert migrated(view=view) == {"view": {"tab": value}}


def test_the_note_on_a_stray_cell_appears_once_and_follows_the_table():
    document = opened("view")
    assert [note.code for note in document.reading_messages] == ["stray", "stored"]
    table = DeleteRows(np.array([4])).apply(document.table)[0]
    assert [note.code for note in replace(document, table=table).reading_messages] == ["stored"]


def test_only_the_notes_on_stray_cells_are_dropped():
    assumption = "“x” could be read as “1.250”."
    kept = [
        "“x” has amounts in “$” and “€”, which were not converted.",
        "In “x”, “3 kg” was read without its unit.",
        "“id” was read as text: 2 of its 5 cells are not numbers, such as “A1”.",
        assumption,
    ]
    stray = "“x” has 2 cells that are not numbers, such as “n/a?” in row 3."
    document = migrated(
        table={"columns": [{"name": "x", "kind": "number"}, {"name": "id", "kind": "text"}]},
        reading={"notes": [stray, *kept], "assumptions": [{"sentence": assumption}]},
    )
    assert [note["values"]["text"] for note in document["reading"]["messages"]] == kept
