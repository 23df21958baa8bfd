"""Call a function in a subprocess, so that a crash in a C library does not end the program.

multiprocessing is avoided because it would run the user's main script again.
"""

import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from core.data.drafts import scratch_folder
from core.progress import report

Answer = TypeVar("Answer")

_START = (
    "import sys; sys.path[:] = sys.argv[2:]; "
    "from core.data.isolated import answer_call; answer_call(sys.argv[1])"
)


class CrashError(Exception):
    """The subprocess ended during the call."""


def call_isolated(function: Callable[[], Answer], task: str) -> Answer:
    """Call a picklable `function` in a subprocess. Return its result or raise its exception."""
    with scratch_folder() as folder:
        (folder / "call").write_bytes(pickle.dumps(function))
        # The frozen application has no separate interpreter, so it starts itself.
        is_frozen = getattr(sys, "frozen", False)
        words = (
            ["--isolated-call", str(folder)]
            if is_frozen
            else ["-c", _START, str(folder), *sys.path]
        )
        with subprocess.Popen(
            [sys.executable, *words],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        ) as process:
            try:
                while process.returncode is None:
                    report(task)
                    with suppress(subprocess.TimeoutExpired):
                        process.wait(0.05)
            finally:
                process.kill()
        if (folder / "call").exists():
            raise OSError("Its helper process did not start")
        if process.returncode:
            raise CrashError
        with (folder / "answer").open("rb") as file:
            answer: Answer | Exception = pickle.load(file)
    if isinstance(answer, Exception):
        raise answer
    return answer


def answer_call(folder: str) -> None:
    """Run the pickled call. This is the entry point of the subprocess."""
    call = Path(folder, "call")
    function = pickle.loads(call.read_bytes())
    call.unlink()
    try:
        answer = function()
    except Exception as error:
        answer = error
    with Path(folder, "answer").open("wb") as file:
        pickle.dump(answer, file, pickle.HIGHEST_PROTOCOL)
