import errno
import os
import sys
from types import SimpleNamespace

import pytest

from core.cli import streams

LINE = "café − “数” ≤ R²"


@pytest.fixture
def pipe():
    reader, writer = os.pipe()
    with os.fdopen(reader, "rb", buffering=0) as source, os.fdopen(writer, "w") as sink:
        yield source, sink


def windows_with(monkeypatch, stdout, code_page=None):
    system = SimpleNamespace(platform="win32", stdout=stdout, stderr=None)
    monkeypatch.setattr(streams, "sys", system)
    monkeypatch.setattr(streams, "_console_code_page", lambda: code_page)


@pytest.mark.parametrize(
    ("code_page", "expected"),
    [
        (850, 'café - "\\u6570" <= R²'.encode("cp850")),
        (932, "caf\\xe9 − “数” <= R^2".encode("cp932")),
        (None, LINE.encode()),
        (12345, LINE.encode()),
    ],
)
def test_a_pipe_gets_the_code_page_of_its_console(code_page, expected, pipe, monkeypatch):
    source, sink = pipe
    windows_with(monkeypatch, sink, code_page)
    streams.set_output_encoding()
    print(LINE, end="", file=sink, flush=True)
    assert source.read(100) == expected


def test_a_file_gets_utf8_in_any_console(tmp_path, monkeypatch):
    with (tmp_path / "out").open("w", encoding="cp1252") as file:
        windows_with(monkeypatch, file, 850)
        streams.set_output_encoding()
        file.write(LINE)
    assert (tmp_path / "out").read_bytes() == LINE.encode()


def test_einval_means_a_closed_pipe_only_on_windows_and_for_a_pipe(pipe, monkeypatch):
    error = OSError(errno.EINVAL, "Invalid argument")
    assert sys.platform == "win32" or not streams.is_closed_pipe(error)
    windows_with(monkeypatch, pipe[1])
    assert streams.is_closed_pipe(error)
    assert not streams.is_closed_pipe(OSError(errno.EINVAL, "Invalid argument", "a?.csv"))
    assert not streams.is_closed_pipe(OSError(errno.ENOSPC, "No space left"))
