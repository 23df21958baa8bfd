"""What every command does on a terminal: progress, Ctrl+C, and errors without a traceback."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from core.cli.questions import asked
from core.cli.streams import is_closed_pipe
from core.data.notes import QuestionError
from core.errors import SpringlineError
from core.progress import watching

DIVERGED_EXIT_CODE = 3
_BAR_DELAY_SECONDS = 0.5


class _ProgressBar:
    """Appears once the work has taken half a second, and only on a terminal."""

    def __init__(self) -> None:
        self._due = time.monotonic() + _BAR_DELAY_SECONDS
        self._bar: Any = None

    def __call__(self, task: str, fraction: float | None) -> None:
        if time.monotonic() < self._due or not (sys.stderr and sys.stderr.isatty()):
            return
        if self._bar is None:
            from tqdm import tqdm

            self._bar = tqdm(total=1.0, leave=False, bar_format="{desc}")
        meter = "" if fraction is None else " {percentage:3.0f}% |{bar}|"
        self._bar.bar_format = "{desc}" + meter + " {elapsed} (Ctrl+C stops)"
        self._bar.desc, self._bar.n = task, fraction or 0.0
        self._bar.refresh()
        self._due = time.monotonic() + 0.1

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


@contextmanager
def progress_bar() -> Iterator[None]:
    bar = _ProgressBar()
    try:
        with watching(bar):
            yield
    finally:
        bar.close()


def _option_hints(error: BaseException | None) -> Iterator[str]:
    while isinstance(error, SpringlineError):
        if error.option_hint:
            yield error.option_hint
        error = error.__cause__


def run_command(command: Callable[[], int]) -> int:
    try:
        code = command()
        print(end="", flush=True)
        return code
    except OSError as error:
        # A reader such as `head` closes the pipe early, which is not worth a message.
        if not is_closed_pipe(error):
            print(f"springline: {error}", file=sys.stderr)
        # Python would otherwise try the unwritten output again as it exits.
        sys.stdout = None
    except QuestionError as error:
        print(f"springline: {asked(error)}", file=sys.stderr)
    except SpringlineError as error:
        print(f"springline: {error}", *_option_hints(error), sep="\n", file=sys.stderr)
    except MemoryError:
        print("springline: There is not enough memory for this table.", file=sys.stderr)
    except KeyboardInterrupt:
        print("springline: Stopped.", file=sys.stderr)
        return 130
    return 1
