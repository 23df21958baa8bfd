"""Sets up the checkout's own .venv and the system packages that it needs."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from gui.app.system_libraries import how_to_install, missing_libraries, screen_platform

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
Argument = str | Path


def program(name: str, venv: Path | None = None) -> Path:
    venv = venv or VENV
    return venv / "Scripts" / f"{name}.exe" if os.name == "nt" else venv / "bin" / name


def prepare(*groups: str) -> Path:
    """Install the application's dependencies and `groups` into .venv, and return its Python."""
    python = program("python")
    if not _succeeds(python, "-c", "import tomllib"):
        create_venv(VENV)
    settings = _settings()
    wanted = {"application": settings["project"]["dependencies"]}
    wanted |= {group: settings["dependency-groups"][group] for group in groups}
    stamps = {VENV / f"installed-{name}.txt": "\n".join(each) for name, each in wanted.items()}
    if not all(stamp.is_file() and stamp.read_text() == text for stamp, text in stamps.items()):
        say(f"Installing libraries into {VENV}. Later runs skip this step.")
        install(python, *(requirement for each in wanted.values() for requirement in each))
        for stamp, text in stamps.items():
            stamp.write_text(text)
    return python


def lowest_versions() -> list[str]:
    """Each of the application's dependencies, pinned to its lower bound."""
    pins = []
    for requirement in _settings()["project"]["dependencies"]:
        versions, separator, marker = requirement.partition(";")
        if bound := re.match(r"([\w.-]+).*>=\s*([\w.]+)", versions):
            pins.append(f"{bound[1]}=={bound[2]}{separator}{marker}")
    return pins


def create_venv(folder: Path) -> None:
    # Use the base interpreter, since a venv's Python cannot recreate its own venv.
    python = getattr(sys, "_base_executable", sys.executable)
    run_step(python, "-m", "venv", "--clear", "--without-pip", folder)


def install(python: Path, *arguments: Argument) -> None:
    """Run `pip install` for `python`, using uv if available because it is much faster."""
    if uv := shutil.which("uv"):
        run_step(uv, "pip", "install", "--python", python, *arguments)
        return
    if not _succeeds(python, "-c", "import pip"):
        # Debian ships ensurepip in a separate package.
        if find_spec("ensurepip") is None:
            venv = {"Python's venv module": f"python3.{sys.version_info.minor}-venv"}
            # Include Qt's libraries, so that the user has only one install command to run.
            require_system(venv | missing_libraries([screen_platform()]))
        run_step(python, "-m", "ensurepip")
    run_step(python, "-m", "pip", "install", "--disable-pip-version-check", *arguments)


def require_system(missing: dict[str, str]) -> None:
    """Install the Debian packages in `missing.values()`, or exit with instructions."""
    if not install_system(missing.values()):
        sys.exit(how_to_install(missing))


def require_programs(**packages: str) -> None:
    require_system({name: package for name, package in packages.items() if not shutil.which(name)})


def install_system(packages: Iterable[str]) -> bool:
    """Install Debian packages if no password is needed. Return whether that succeeded."""
    names = list(packages)
    if not names:
        return True
    if not shutil.which("apt-get"):
        return False
    as_root = [] if _is_root() else ["sudo", "--non-interactive"]
    if as_root and not _succeeds(*as_root, "true"):
        return False
    say(f"Installing system packages: {' '.join(names)}")
    apt = [*as_root, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    # Ignore a failed update: one source may be unreachable while another has the packages.
    _run_to_stderr(*apt, "update")
    return _run_to_stderr(*apt, "install", "-y", "--no-install-recommends", *names) == 0


def run_step(*command: Argument) -> None:
    if code := _run_to_stderr(*command):
        sys.exit(f"This step failed with exit code {code}: {' '.join(map(str, command))}")


def exec_command(*command: Argument) -> None:
    """Replace this process with `command`."""
    words = [str(word) for word in command]
    if os.name == "nt":
        # On Windows, exec returns to the prompt at once and splits arguments at spaces.
        sys.exit(subprocess.call(words))
    os.execv(words[0], words)


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def _settings() -> dict[str, Any]:
    return tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))


def _run_to_stderr(*command: Argument) -> int:
    """Run with output sent to stderr, so that a first `run.py fit --json` prints only JSON."""
    return subprocess.call(command, stdin=subprocess.DEVNULL, stdout=2)


def _succeeds(*command: Argument) -> bool:
    try:
        return subprocess.run(command, capture_output=True).returncode == 0
    except OSError:
        return False


def _is_root() -> bool:
    return hasattr(os, "geteuid") and os.geteuid() == 0
