"""Springline: watch linear regression happen on your own data."""

import gc
import os
import sys
from importlib import import_module
from pathlib import Path

# Each command is a module with `add_arguments(parser)` and `run(args)`.
COMMANDS = {
    "fit": ("core.cli.fit", "fit a file without a window"),
    "describe": ("core.cli.describe", "summarise the columns of a file"),
    "predict": (
        "core.cli.predict",
        "apply a model to new rows, or forecast the next periods",
    ),
    "calibrate": ("core.cli.calibrate", "read x from a measured y, with its interval"),
    "checks": ("core.cli.checks", "list a fit's most influential rows, or save them all"),
    "compare": ("core.cli.compare", "show two models of one file side by side"),
    "report": ("gui.features.export.command", "write a report on a fit, as HTML or PDF"),
    "launcher": ("core.cli.launcher", "add an entry to the desktop's launcher, or remove it"),
    "selftest": ("gui.features.selftest", "check that every part of this installation works"),
}


def main(argv: list[str] | None = None) -> int:
    # Set before NumPy loads. Idle BLAS threads busy-wait, which slows the window.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Freeing one large block raises glibc's mmap threshold, so that it reuses the reader's buffers
    # instead of mapping new pages. Fitting a 100 MB CSV on Linux then has half the page faults and
    # takes 14% less CPU time (10% with --stream), for 60 MB more at its peak (none with --stream).
    bytes(26 << 20)
    # Imports make many objects and no garbage; collecting meanwhile would only slow the start.
    gc.disable()
    from core.cli.fit_options import add_fit_options
    from core.cli.parser import make_parser
    from core.cli.streams import set_output_encoding
    from core.cli.terminal import run_command
    from core.version import __version__

    set_output_encoding()
    words = sys.argv[1:] if argv is None else argv
    if words and words[0] in COMMANDS:
        module, purpose = COMMANDS[words[0]]
        command = import_module(module)
        parser = make_parser(f"springline {words[0]}", f"{purpose.capitalize()}.")
        command.add_arguments(parser)
        gc.freeze()
        # A wide table makes millions of small objects. Collecting every 700 took a quarter of
        # the time.
        gc.set_threshold(50_000)
        gc.enable()
        code = run_command(lambda: command.run(parser.parse_args(words[1:])))
        # Python's last collections would spend 70 ms on the objects of pandas and SciPy.
        gc.freeze()
        return code

    parser = make_parser("springline", "Open the Springline window.")
    parser.epilog = "commands (each has its own --help):\n" + "\n".join(
        f"  springline {name:<11}{purpose}" for name, (_, purpose) in COMMANDS.items()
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


if __name__ == "__main__":
    sys.exit(main())
