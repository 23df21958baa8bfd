"""What the launchers of all desktops share."""

import subprocess
import sys
from abc import ABC, abstractmethod
from importlib.resources import files
from pathlib import Path

NAME = "Springline"
SUMMARY = "Watch linear regression happen on your own data"
PROJECT_KIND = "Springline project"


class Launcher(ABC):
    # What this desktop's users call the launcher.
    place: str

    def __init__(self, command: list[str]) -> None:
        self.command = command

    @abstractmethod
    def add(self) -> None: ...

    @abstractmethod
    def remove(self) -> None:
        """Remove whatever there is of the entry, even a part."""

    @abstractmethod
    def is_added(self) -> bool: ...


def start_command() -> list[str]:
    """What opens this copy's window from any folder, with nothing on the PATH."""
    if getattr(sys, "frozen", False):
        return [sys.executable]
    # By path: `-m main` would run any main.py that lay beside a double-clicked project.
    return [sys.executable, str(Path(__file__).resolve().parents[2] / "main.py")]


def icon_bytes(suffix: str) -> bytes:
    return (files("resources") / "icons" / f"springline{suffix}").read_bytes()


def write_icon(path: Path) -> None:
    """Write the icon in the format that the suffix of `path` names."""
    from PIL import Image

    with (files("resources") / "icons" / "springline.png").open("rb") as picture:
        Image.open(picture).save(path)


def run_tool(*command: str | Path) -> None:
    """Run one of the system's own programs."""
    done = subprocess.run(
        command,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )
    if done.returncode:
        raise OSError(f"{Path(command[0]).name} failed: {done.stderr.strip().rstrip('.')}")
