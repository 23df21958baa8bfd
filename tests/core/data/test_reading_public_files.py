"""Public files, read as they are, give the fits that other programs found."""

import json

import numpy as np
import pytest

from core.data.reading import read_table
from main import main


def test_every_public_file_gives_its_fit(shared_data):
    for entry in json.loads((shared_data / "real" / "expected.json").read_text("utf-8")):
        table = read_table(shared_data / "real" / entry["file"]).table
        data = np.column_stack([table[n].values for n in (*entry["features"], entry["target"])])
        data = data[~np.isnan(data).any(axis=1)]
        design = np.column_stack([np.ones(len(data)), data[:, :-1]])
        assert len(data) == entry["rows_used"], entry["file"]
        found = np.linalg.lstsq(design, data[:, -1])[0]
        assert found == pytest.approx(entry["coefficients"], rel=1e-8), entry["file"]


def test_nist_files_open_below_their_prose(shared_data):
    for path in (shared_data / "nist").glob("*.dat"):
        table = read_table(path).table
        assert table.names[0] == "y", path.name
        found = np.column_stack([column.values for column in table.columns])
        assert np.array_equal(found, np.loadtxt(path, skiprows=60)), path.name


def test_every_public_file_through_the_command_line(shared_data, capsys):
    for entry in json.loads((shared_data / "real" / "expected.json").read_text("utf-8")):
        path = str(shared_data / "real" / entry["file"])
        roles = ["--target", entry["target"], "--features", *entry["features"]]
        assert main(["fit", path, "--json", *roles]) == 0
        found = json.loads(capsys.readouterr().out)
        assert found["rows_used"] == entry["rows_used"], entry["file"]
        assert found["coefficients"] == pytest.approx(entry["coefficients"], rel=1e-9)
        assert found["r2"] == pytest.approx(entry["r2"], rel=1e-9)
