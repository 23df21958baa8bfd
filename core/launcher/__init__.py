"""Springline's entry in the desktop's launcher, for one user, and its claim on project files."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from core.errors import SpringlineError
from core.launcher.base import Launcher, start_command
from core.launcher.linux import LinuxLauncher
from core.launcher.macos import MacBundleLauncher, MacLauncher


def has_launcher() -> bool:
    """On Windows, the installer makes the entry."""
    return sys.platform != "win32"


def this_launcher() -> Launcher:
    """The launcher of this desktop, for the copy of Springline that is running."""
    if not has_launcher():
        raise SpringlineError(
            "On Windows, Springline's installer adds it to the Start menu. "
            "To remove it, open Settings, Apps."
        )
    mac = MacBundleLauncher if getattr(sys, "frozen", False) else MacLauncher
    return (mac if sys.platform == "darwin" else LinuxLauncher)(start_command())


def add_launcher() -> str:
    """Add the entry, or point it at this copy. Returns a sentence for the user."""
    launcher = this_launcher()
    with _explained(f"Springline could not be added to the {launcher.place}"):
        launcher.add()
    return f"Springline is now in the {launcher.place}, and a double-click opens its projects."


def remove_launcher() -> str:
    """Take back all that `add_launcher` did. Returns a sentence for the user."""
    launcher = this_launcher()
    with _explained(f"Springline could not be removed from the {launcher.place}"):
        was_added = launcher.is_added()
        launcher.remove()
    if was_added:
        return f"Springline's entry is gone from the {launcher.place}."
    return f"Springline had added no entry to the {launcher.place}."


@contextmanager
def _explained(failure: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        where = f" ({error.filename})" if error.filename else ""
        raise SpringlineError(f"{failure}: {error.strerror or error}{where}.") from error
