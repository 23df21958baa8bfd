"""Run an installed Springline in a clean environment, without the checkout or Python on PATH."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from scripts.environment import Argument, require_programs, require_system

from gui.app.system_libraries import missing_libraries
from resources.packaging.contents import own_data

_WINDOWS_FOLDERS = ("APPDATA", "LOCALAPPDATA", "SYSTEMROOT", "USERPROFILE", "WINDIR")
_KEPT = (*_WINDOWS_FOLDERS, "PROCESSOR_ARCHITECTURE", "TEMP", "TMP", "TMPDIR")
_TIMEOUT_SECONDS = 900


class CleanEnvironment:
    def __init__(self, folder: Path, screen: dict[str, str]) -> None:
        self.folder = folder
        home = folder / "home"
        home.mkdir()
        self._variables = {name: os.environ[name] for name in _KEPT if name in os.environ}
        self._variables |= screen | {"HOME": str(home), "PATH": str(home), "LANG": "C.UTF-8"}
        if os.name == "nt":
            # Or piped output would be in the console's code page.
            self._variables["PYTHONUTF8"] = "1"

    def run(self, *command: Argument) -> str:
        """Run `command` and return its output. Exit this script if it fails."""
        done = subprocess.run(
            command,
            cwd=self._variables["HOME"],
            env=self._variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            timeout=_TIMEOUT_SECONDS,
        )
        if done.returncode:
            sys.exit(f"{done.stdout}{command[0]} failed with exit code {done.returncode}.")
        return done.stdout


def require_resources(installed: Path) -> None:
    """Exit unless all samples, lessons and other resources were installed."""
    wanted = (installed / folder / Path(source).name for source, folder in own_data())
    if missing := [str(path) for path in wanted if not path.is_file()]:
        sys.exit("These files were not installed:\n" + "\n".join(missing))


def require_screen_libraries() -> None:
    require_system(missing_libraries(["xcb", "wayland"]))


@contextmanager
def clean_environment() -> Iterator[CleanEnvironment]:
    # The space, percent sign and accent expose path-handling bugs.
    with (
        tempfile.TemporaryDirectory(prefix="Springline 100% é ") as folder,
        _screen() as screen,
    ):
        yield CleanEnvironment(Path(folder), screen)


@contextmanager
def _screen() -> Iterator[dict[str, str]]:
    """Yield the environment variables for a display. On Linux, this starts Xvfb."""
    if not sys.platform.startswith("linux"):
        yield {}
        return
    require_screen_libraries()
    require_programs(Xvfb="xvfb")
    command = [
        "Xvfb",
        "-displayfd",
        "1",
        "-screen",
        "0",
        "1280x768x24",
        "-nolisten",
        "tcp",
        "-noreset",
    ]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as server:
        try:
            number = server.stdout.readline().strip() if server.stdout else ""
            if not number:
                sys.exit("Xvfb did not start.")
            yield {"DISPLAY": f":{number}"}
        finally:
            server.terminate()
