import errno
import sys
from pathlib import Path

import pytest

from core.data import atomic
from core.errors import WriteError


@pytest.fixture
def target(tmp_path):
    (tmp_path / "fit.csv").write_bytes(b"old")
    return tmp_path / "fit.csv"


def save(target):
    with atomic.atomic_write(target) as file:
        file.write(b"new")


def refuse_renames(monkeypatch, times, winerror):
    """Make the first renames fail, and return a list that collects the pauses."""
    pauses, rename = [], Path.replace

    def replace(path, target):
        if len(pauses) >= times:
            return rename(path, target)
        error = PermissionError(errno.EACCES, "Access is denied")
        error.winerror = winerror
        raise error

    monkeypatch.setattr(Path, "replace", replace)
    monkeypatch.setattr(atomic.time, "sleep", pauses.append)
    return pauses


@pytest.mark.parametrize("winerror", [5, 32])
def test_a_file_held_for_a_moment_is_saved(winerror, target, monkeypatch):
    refuse_renames(monkeypatch, 3, winerror)
    save(target)
    assert target.read_bytes() == b"new"


@pytest.mark.parametrize(("winerror", "most_seconds"), [(32, 3), (None, 0)])
def test_a_lasting_refusal_keeps_the_old_file(winerror, most_seconds, target, monkeypatch):
    pauses = refuse_renames(monkeypatch, 1000, winerror)
    with pytest.raises(WriteError, match="another program"):
        save(target)
    assert sum(pauses) <= most_seconds
    assert [path.read_bytes() for path in target.parent.iterdir()] == [b"old"]


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows refuses to replace an open file")
def test_a_file_that_is_really_open_is_saved_once_it_is_closed(target, monkeypatch):
    with target.open("rb") as reader:
        monkeypatch.setattr(atomic.time, "sleep", lambda seconds: reader.close())
        save(target)
        assert reader.closed
    assert target.read_bytes() == b"new"
