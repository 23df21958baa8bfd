"""Springline's entry in the desktop's launcher, for one user, and its claim on project files."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from core.errors import SpringlineError
from core.launcher.base import Launcher, start_command
from core.launcher.linux import LinuxLauncher
from core.launcher.macos import MacBundleLauncher, MacLauncher
from core.launcher.windows import WindowsLauncher


def this_launcher() -> Launcher:
    """The launcher of this desktop, for the copy of Springline that is running."""
    kinds: dict[str, type[Launcher]] = {
        "win32": WindowsLauncher,
        "darwin": MacBundleLauncher if getattr(sys, "frozen", False) else MacLauncher,
    }
    return kinds.get(sys.platform, LinuxLauncher)(start_command())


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
