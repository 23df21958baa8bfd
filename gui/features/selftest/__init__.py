"""`springline selftest`: uses the window by script, to show that this copy is complete."""

import argparse
import os
import tempfile
from pathlib import Path

from core.errors import SpringlineError
from core.wording import listed, quoted
from gui.app.system_libraries import lacks_screen, why_no_window


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [STEP ...] [--pictures FOLDER]"
    parser.add_argument("steps", nargs="*", metavar="STEP", help="run only these steps")
    parser.add_argument(
        "--pictures", type=Path, metavar="FOLDER", help="keep pictures of the window there"
    )


def run(args: argparse.Namespace) -> int:
    if lacks_screen():
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    if problem := why_no_window():
        raise SpringlineError(problem)

    # Otherwise Qt may give its reason for aborting to the system's log alone.
    os.environ.setdefault("QT_FORCE_STDERR_LOGGING", "1")
    try:
        from gui.features.selftest.steps import STEPS
        from gui.features.selftest.trial import run_steps
    except ImportError as error:
        raise SpringlineError(f"The window cannot be built: {error}") from error

    if unknown := [name for name in args.steps if name not in STEPS]:
        known = listed(STEPS, len(STEPS))
        raise SpringlineError(f"There is no step {quoted(unknown[0])}. Use {known}.")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        # The user's settings and autosaves are neither read nor changed.
        os.environ["SPRINGLINE_HOME"] = scratch
        chosen = {name: STEPS[name] for name in args.steps or STEPS}
        return 0 if run_steps(chosen, Path(scratch), args.pictures) else 1
