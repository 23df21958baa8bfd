"""Where the self-contained application starts."""

import os
import sys
from pathlib import Path


def prepare_process() -> None:
    # A program with no console has no standard streams, and libraries expect them.
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open("w", encoding="utf-8"))  # noqa: SIM115
    # The application's own folder may be read-only, and on macOS a write breaks its signature.
    os.environ.setdefault("NUMBA_CACHE_LOCATOR_CLASSES", "UserWideCacheLocator")
    # Programs started from here, such as a browser, must load the system's libraries, not ours.
    if sys.platform == "linux":
        os.environ.pop("LD_LIBRARY_PATH", None)
        if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
            os.environ["LD_LIBRARY_PATH"] = original
    os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"


if __name__ == "__main__":
    prepare_process()

    if sys.argv[1:2] == ["--isolated-call"]:
        from core.data.isolated import answer_call

        answer_call(sys.argv[2])
        sys.exit()

    from main import main

    sys.exit(main())
