"""Calls in a process of their own."""

import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest

from core.data.isolated import CrashError, call_isolated
from core.progress import Cancelled, watching


def test_an_answer_an_error_and_a_sudden_end():
    assert call_isolated(os.getpid, "Reading") != os.getpid()
    with pytest.raises(ValueError, match="seven"):
        call_isolated(partial(int, "seven"), "Reading")
    with pytest.raises(CrashError):
        call_isolated(partial(os._exit, 11), "Reading")


def test_cancelling_ends_the_process():
    def cancel(task, fraction):
        raise Cancelled

    start = time.monotonic()
    with watching(cancel), pytest.raises(Cancelled):
        call_isolated(partial(time.sleep, 60), "Reading")
    assert time.monotonic() - start < 30


def test_no_module_is_taken_from_the_current_folder(tmp_path, monkeypatch):
    (tmp_path / "numpy.py").write_text("raise SystemExit(1)")
    monkeypatch.setattr(sys, "path", [os.path.realpath(each) for each in sys.path])
    monkeypatch.chdir(tmp_path)
    assert call_isolated(partial(abs, -1), "Reading") == 1


def test_the_self_contained_application_answers_its_own_calls(monkeypatch):
    start, root = subprocess.Popen, Path(__file__).parents[3]

    def as_application(command, **options):
        entry = [sys.executable, "-m", "resources.packaging.entry"]
        return start([*entry, *command[1:]], cwd=root, **options)

    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(subprocess, "Popen", as_application)
    assert call_isolated(partial(abs, -1), "Reading") == 1
