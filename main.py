"""Springline: watch linear regression happen on your own data."""

import argparse
import gc
import os
import re
import sys
from importlib import import_module
from pathlib import Path

# Each command is a module with `add_arguments(parser)` and `run(args)`.
COMMANDS = {
    "fit": ("core.cli.fit", "fit a file without a window"),
    "predict": ("core.cli.predict", "apply a project's model to the rows of a file"),
    "checks": ("core.cli.checks", "list a fit's most influential rows, or save them all"),
    "compare": ("core.cli.compare", "show two models of one file side by side"),
    "report": ("gui.features.export.command", "write a report on a fit, as HTML or PDF"),
    "launcher": ("core.cli.launcher", "add an entry to the desktop's launcher, or remove it"),
    "selftest": ("gui.features.selftest", "check that every part of this installation works"),
}


def main(argv: list[str] | None = None) -> int:
    # Before NumPy loads. Its threads spin while they wait, which starves the window.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Having freed one large block, the C library keeps such blocks rather than asking the system
    # for fresh pages each time, which takes a quarter off the reading of a large file.
    bytes(26 << 20)
    # Imports make many objects and no garbage; collecting meanwhile would only slow the start.
    gc.disable()
    from core.cli.fit_options import add_fit_options
    from core.cli.terminal import run_command
    from core.version import __version__

    words = sys.argv[1:] if argv is None else argv
    if words and words[0] in COMMANDS:
        module, purpose = COMMANDS[words[0]]
        command = import_module(module)
        parser = _parser(f"springline {words[0]}", f"{purpose.capitalize()}.")
        command.add_arguments(parser)
        gc.freeze()
        gc.enable()
        return run_command(lambda: command.run(parser.parse_args(words[1:])))

    parser = _parser("springline", "Open the Springline window.")
    parser.epilog = "commands (each has its own --help):\n" + "\n".join(
        f"  springline {name:<9}{purpose}" for name, (_, purpose) in COMMANDS.items()
    )
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="data or a project")
    parser.add_argument("--version", action="version", version=f"Springline {__version__}")
    add_fit_options(parser)
    args = parser.parse_args(words)

    from gui.app.system_libraries import why_no_window

    if reason := why_no_window():
        sys.exit(reason)

    from gui.app.start import run_window

    return run_window(args)


def _parser(name: str, description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        name,
        usage="%(prog)s [FILE] [options]",
        description=description,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    # Before Python 3.13, argparse takes -1e3 for an option.
    parser._negative_number_matcher = re.compile(r"-\.?\d")
    return parser


if __name__ == "__main__":
    sys.exit(main())
