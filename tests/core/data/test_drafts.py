"""What a killed save leaves behind is cleared away, and nothing else is."""

import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from core.data.atomic import atomic_write
from core.data.drafts import scratch_folder

SAVING = """
import os, sys
from pathlib import Path
from core.data.atomic import atomic_write
from core.data.drafts import scratch_folder
with atomic_write(Path(sys.argv[1])) as file, scratch_folder() as scratch:
    file.write(b"theirs")
    (scratch / "rows").write_bytes(b"1")
    print(os.getpid(), flush=True)
    input()
"""


@contextmanager
def half_saved(path):
    with subprocess.Popen(
        [sys.executable, "-c", SAVING, path],
        cwd=Path(__file__).parents[3],
        env=os.environ | {"TMPDIR": str(path.parent)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as process:
        # On Windows, a virtual environment's python.exe only starts the real process.
        yield process, int(process.stdout.readline())


def save(path):
    with atomic_write(path) as file:
        file.write(b"ours")


def names(folder):
    return {path.name for path in folder.iterdir()}


def test_the_next_save_clears_what_a_killed_one_left(tmp_path):
    (tmp_path / "a.csv").write_bytes(b"old")
    with half_saved(tmp_path / "a.csv") as (_, pid):
        os.kill(pid, 9)
    assert len(list(tmp_path.glob(".*.tmp"))) == 2
    save(tmp_path / "b.csv")
    assert names(tmp_path) == {"a.csv", "b.csv"}
    assert (tmp_path / "a.csv").read_bytes() == b"old"


def test_the_next_scratch_folder_clears_an_abandoned_one(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with half_saved(tmp_path / "a.xlsx") as (_, pid):
        os.kill(pid, 9)
    with scratch_folder() as scratch:
        assert list(tmp_path.glob(".*.tmp")) == [scratch]
    assert not names(tmp_path)


def test_the_draft_of_a_live_process_stays(tmp_path):
    with half_saved(tmp_path / "a.csv") as (process, _):
        before = names(tmp_path)
        save(tmp_path / "a.csv")
        assert names(tmp_path) == before | {"a.csv"}
        process.communicate(b"\n")
    assert (tmp_path / "a.csv").read_bytes() == b"theirs"
    assert names(tmp_path) == {"a.csv"}


def test_two_saves_in_one_process(tmp_path):
    with atomic_write(tmp_path / "a.csv"):
        save(tmp_path / "b.csv")
    assert names(tmp_path) == {"a.csv", "b.csv"}


def test_files_that_only_look_like_drafts_stay(tmp_path):
    alike = {".a.csv.0123abcd.tmp", ".a.csv.0123abcd.lock", ".a.csv.20240131.tmp", "a.tmp"}
    for name in alike:
        (tmp_path / name).write_bytes(b"mine")
    save(tmp_path / "a.csv")
    assert names(tmp_path) == alike | {"a.csv"}
