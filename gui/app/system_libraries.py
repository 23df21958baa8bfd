"""Checks for the Linux libraries that Qt needs, since Qt aborts if one is missing.

The set-up scripts import this before anything is installed, so it uses only the standard library.
"""

import ctypes
import os
import shutil
import sys
from collections.abc import Iterable

# Each library, and the Debian or Ubuntu package that holds it.
_ALWAYS = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libdbus-1.so.3": "libdbus-1-3",
    # This package also installs a font.
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxkbcommon.so.0": "libxkbcommon0",
}
_BY_PLATFORM = {
    "xcb": {
        "libX11-xcb.so.1": "libx11-xcb1",
        "libxcb-cursor.so.0": "libxcb-cursor0",
        "libxcb-icccm.so.4": "libxcb-icccm4",
        "libxcb-keysyms.so.1": "libxcb-keysyms1",
        "libxcb-randr.so.0": "libxcb-randr0",
        "libxcb-shape.so.0": "libxcb-shape0",
        "libxcb-sync.so.1": "libxcb-sync1",
        "libxcb-xfixes.so.0": "libxcb-xfixes0",
        "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    },
    "wayland": {
        "libwayland-client.so.0": "libwayland-client0",
        "libwayland-cursor.so.0": "libwayland-cursor0",
    },
}


def screen_platform() -> str | None:
    """The Qt platform plugin that will be used on Linux, or None if there is no display."""
    if chosen := os.environ.get("QT_QPA_PLATFORM"):
        return chosen.split(";")[0]
    if os.environ.get("WAYLAND_DISPLAY"):
        return "wayland"
    return "xcb" if os.environ.get("DISPLAY") else None


def lacks_screen() -> bool:
    return sys.platform == "linux" and screen_platform() is None


def missing_libraries(platforms: Iterable[str | None] = ()) -> dict[str, str]:
    """The libraries that these Qt platforms need and that do not load, with their packages."""
    needed = dict(_ALWAYS)
    for platform in platforms:
        needed |= _BY_PLATFORM.get(platform or "", {})
    on_linux = sys.platform == "linux"
    return {name: package for name, package in needed.items() if on_linux and not _loads(name)}


def how_to_install(missing: dict[str, str]) -> str:
    """Installation advice. `missing` maps each missing item to the package that provides it."""
    lack = f"Springline needs {', '.join(missing)}, which this system lacks."
    if not shutil.which("apt-get"):
        return f"{lack}\nUse the system's package manager to install what is missing."
    line = f"sudo apt-get update && sudo apt-get install -y {' '.join(missing.values())}"
    return f"{lack} Run this, then try again:\n\n    {line}\n"


def why_no_window() -> str | None:
    """A message that says why no window can open, or None. Call it before importing Qt."""
    if missing := missing_libraries([screen_platform()]):
        return how_to_install(missing)
    if lacks_screen():
        return (
            "There is no screen to open a window on: neither DISPLAY nor WAYLAND_DISPLAY is set.\n"
            "`springline fit FILE` works without one."
        )
    return None


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
