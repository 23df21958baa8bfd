"""Commands end without a traceback, whatever their output is connected to."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]
FIT = [sys.executable, ROOT / "main.py", "fit", ROOT / "resources" / "samples" / "income.csv"]


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_closed_pipe_ends_the_command_quietly(unbuffered):
    reader, writer = os.pipe()
    os.close(reader)
    environment = os.environ | {"PYTHONUNBUFFERED": unbuffered}
    done = subprocess.run(FIT, stdout=writer, stderr=subprocess.PIPE, env=environment, check=False)
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, b"")


@pytest.mark.skipif(sys.platform == "win32", reason="its arguments are Unicode")
def test_an_argument_in_another_encoding_is_quoted_back():
    done = subprocess.run([*FIT, "--target", b"caf\xe9"], capture_output=True, check=False)
    assert done.returncode == 1
    assert done.stderr.startswith("springline: There is no column “caf".encode() + b"\xe9")
