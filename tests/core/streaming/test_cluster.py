"""A real Dask cluster of worker processes on this machine, bound to loopback."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from core.data.reading import ReadOptions, sources
from core.errors import SpringlineError
from core.progress import watching
from core.project.analysis import fit_document
from core.project.choices import Choices
from core.project.sources.large_files import surveyed
from core.project.sources.opening import open_document
from core.streaming import cluster
from core.streaming.files import Files
from main import main

psutil = pytest.importorskip("psutil")
pytestmark = pytest.mark.usefixtures("needs_dask")
ROOT = Path(__file__).resolve().parents[3]
MODEL = Choices(features=["a", "g"], degree=2, validation=0.2, robust_errors=True)


@pytest.fixture(scope="module")
def workers():
    with cluster.connected(cluster.LOCAL, 2) as started:
        yield started


@pytest.fixture
def path(tmp_path, monkeypatch):
    """UTF-16, with a line break inside quotes in every row, in some hundred pieces."""
    monkeypatch.setattr(sources, "HEAD_LENGTH", 2000)
    monkeypatch.setattr(sources, "BLOCK_LENGTH", 4000)
    random = np.random.default_rng(0)
    a = random.normal(size=12_000).round(4)
    group = [*random.choice(["m", "ñ"], len(a) - 40), *["first"] * 40]
    y = (a + random.normal(size=len(a))).round(4)
    frame = pd.DataFrame({"remark": "one,\n2,3,4", "a": a, "g": group, "y": y})
    frame.to_csv(tmp_path / "rows.csv", index=False, encoding="utf-16")
    return tmp_path / "rows.csv"


def fit(path, workers=None, model=MODEL):
    files = Files([path], ReadOptions())
    if workers:
        workers.take_on(files)
    return fit_document(surveyed(files, model.applied_to, 0)).to_dict()


def assert_same(found, wanted):
    assert (found["terms"], found["rows_used"]) == (wanted["terms"], 9600)
    for key in ("coefficients", "std_errors"):
        numbers = (np.array(each[key], dtype=float) for each in (found, wanted))
        np.testing.assert_allclose(*numbers, rtol=1e-12)
    assert found["validation"]["mse"] == pytest.approx(wanted["validation"]["mse"], rel=1e-12)


def test_the_answer_equals_that_of_one_process(workers, path):
    assert_same(fit(path, workers), fit(path))


@pytest.mark.parametrize("options", [{"robust_errors": True}, {"lasso": 0.02}])
def test_logistic_regression_equals_that_of_one_process(workers, path, monkeypatch, options):
    monkeypatch.setattr(sources, "BLOCK_LENGTH", 100_000)
    frame = pd.read_csv(path, encoding="utf-16")
    frame.assign(y=np.where(frame.y > 0, "up", "down")).to_csv(path, index=False)
    model = Choices(target="y", features=["a", "g"], validation=0.2, **options)
    assert_same(fit(path, workers, model), fit(path, None, model))


@pytest.mark.parametrize("output", [[], ["--json"]])
def test_a_logistic_report_is_complete(workers, tmp_path, capsys, output):
    random = np.random.default_rng(0)
    a = random.normal(size=500).round(3)
    frame = pd.DataFrame({"a": a, "y": np.where(a + random.logistic(size=500) > 0, "up", "down")})
    frame.to_csv(tmp_path / "rows.csv", index=False)
    words = ["fit", str(tmp_path / "rows.csv"), "--target", "y", "--validation", "0.2", *output]
    assert main([*words, "--scheduler", workers.client.scheduler.address]) == 0
    on_cluster = capsys.readouterr().out
    assert main([*words, "--stream"]) == 0
    assert on_cluster == capsys.readouterr().out


def test_it_listens_on_loopback_only(workers):
    own = psutil.Process()
    sockets = [each for p in (own, *own.children(recursive=True)) for each in p.net_connections()]
    assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}


def test_a_worker_killed_midway_changes_nothing(workers, path):
    workers.client.wait_for_workers(2)
    victims = [psutil.Process(min(workers.client.run(os.getpid).values()))]

    def kill_once(task, fraction):
        if victims and task == "Reading" and (fraction or 0) > 0.2:
            victims.pop().kill()

    with watching(kill_once):
        found = fit(path, workers)
    assert not victims
    assert_same(found, fit(path))
    workers.client.wait_for_workers(2)


def test_the_command_uses_a_scheduler_by_its_address(workers, path, capsys):
    address = workers.client.scheduler.address
    words = ["fit", str(path), "--json", "--solver", "batch"]
    assert main([*words, "--scheduler", address]) == main(words) == 0
    shared, alone = map(json.loads, capsys.readouterr().out.splitlines())
    assert shared["coefficients"] == pytest.approx(alone["coefficients"], rel=1e-10)


def test_a_worker_that_lacks_something_is_named(workers, path):
    with pytest.raises(SpringlineError, match=r"worker at tcp.* cannot see “.*absent\.csv”"):
        workers.check({str(path.with_name("absent.csv")): 1})
    with pytest.raises(SpringlineError, match="has a different"):
        workers.check({str(path): 1})
    workers.client.run(lambda: sys.modules.update({"core.version": None}))
    try:
        with pytest.raises(SpringlineError, match="has no Springline"):
            fit(path, workers)
    finally:
        workers.client.run(lambda: sys.modules.pop("core.version"))


def refusal(capsys, path, *words):
    assert main(["fit", str(path), *words]) == 1
    return capsys.readouterr().err


def test_a_scheduler_that_does_not_answer(path, capsys, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.5)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        assert "No Dask scheduler answers" in refusal(capsys, path, "--scheduler", address)
    assert "tcp://HOST:8786" in refusal(capsys, path, "--scheduler", "")


def test_refusals_before_any_cluster_starts(path, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "“cluster” extra" in refusal(capsys, path, "--scheduler", "local")
    assert "one after another" in refusal(capsys, path, "--scheduler", "local", "--solver", "sgd")
    assert "needs --scheduler local" in refusal(capsys, path, "--workers", "2")


def test_streaming_alone_does_not_import_dask(path):
    code = "import main, sys; main.main(sys.argv[1:]); sys.exit('dask' in sys.modules)"
    words = [sys.executable, "-c", code, "fit", path, "--stream"]
    assert "≈".encode() in subprocess.run(words, cwd=ROOT, check=True, capture_output=True).stdout


def test_huber_loss_is_refused_by_name(path, workers):
    files = Files([path], ReadOptions())
    workers.take_on(files)
    document = surveyed(files, Choices(features=["a"], loss="huber").applied_to, 0)
    with pytest.raises(SpringlineError, match="Huber loss"):
        fit_document(document)


def test_formulas_on_a_cluster_are_those_in_memory(path, workers):
    derive = {"z": "(lag(a, 150) - mean(a)) / sd(a)", "same": "g = lag(g)"}
    model = Choices("y", ["z", "same"], derive=derive, validation=0.2)
    files = Files([path], ReadOptions())
    workers.take_on(files)
    found = fit_document(surveyed(files, model.applied_to, 0, model.formulas))
    wanted = fit_document(open_document(path, None, model.applied_to))
    np.testing.assert_allclose(found.coefficients, wanted.coefficients, rtol=1e-9)
