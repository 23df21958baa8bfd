"""A Start menu shortcut, and a file type in the user's own part of the registry."""

import ctypes
import os
import sys
from contextlib import suppress
from pathlib import Path

from core.launcher.base import NAME, PROJECT_KIND, SUMMARY, Launcher, run_tool, write_icon
from core.project.sources.opening import PROJECT_SUFFIX

_FILE_TYPE = "Springline.Project"
_SUFFIX_KEY = rf"Software\Classes\{PROJECT_SUFFIX}"
_TYPE_KEY = rf"Software\Classes\{_FILE_TYPE}"
# Paths arrive as environment variables, so that nothing in them is read as PowerShell.
_MAKE_SHORTCUT = "; ".join(
    (
        "$ErrorActionPreference = 'Stop'",
        "$link = (New-Object -ComObject WScript.Shell).CreateShortcut($env:LINK_FILE)",
        "$link.TargetPath = $env:LINK_TARGET",
        "$link.Arguments = [string]$env:LINK_ARGUMENTS",
        "$link.IconLocation = $env:LINK_ICON",
        "$link.Description = $env:LINK_SUMMARY",
        "$link.WorkingDirectory = $env:USERPROFILE",
        "$link.Save()",
    )
)


class WindowsLauncher(Launcher):
    place = "Start menu"

    def __init__(self, command: list[str]) -> None:
        super().__init__(command)
        roaming = os.environ.get("APPDATA") or Path.home() / "AppData/Roaming"
        local = os.environ.get("LOCALAPPDATA") or Path.home() / "AppData/Local"
        programs = Path(roaming, "Microsoft/Windows/Start Menu/Programs")
        self._shortcut = programs / f"{NAME}.lnk"
        self._icon = Path(local, NAME, "springline.ico")

    def add(self) -> None:
        for path in (self._icon, self._shortcut):
            path.parent.mkdir(parents=True, exist_ok=True)
        write_icon(self._icon)
        run_tool(
            *("powershell", "-NoProfile", "-NonInteractive", "-Command", _MAKE_SHORTCUT),
            LINK_FILE=str(self._shortcut),
            LINK_TARGET=self.command[0],
            LINK_ARGUMENTS=_quoted(self.command[1:]),
            LINK_ICON=f"{self._icon},0",
            LINK_SUMMARY=SUMMARY,
        )
        set_keys(self._keys())

    def remove(self) -> None:
        self._shortcut.unlink(missing_ok=True)
        self._icon.unlink(missing_ok=True)
        delete_keys(self._keys())

    def is_added(self) -> bool:
        return self._shortcut.exists()

    def _keys(self) -> dict[str, str]:
        """Each key with its default value, parents first."""
        return {
            _TYPE_KEY: PROJECT_KIND,
            rf"{_TYPE_KEY}\DefaultIcon": f"{self._icon},0",
            rf"{_TYPE_KEY}\shell": "open",
            rf"{_TYPE_KEY}\shell\open": "&Open",
            # Explorer reads %1, %L and the like as placeholders, and %% as a percent sign.
            rf"{_TYPE_KEY}\shell\open\command": _quoted(self.command).replace("%", "%%") + ' "%1"',
            _SUFFIX_KEY: _FILE_TYPE,
        }


def set_keys(keys: dict[str, str]) -> None:
    if sys.platform == "win32":
        import winreg

        for key, value in keys.items():
            winreg.SetValue(winreg.HKEY_CURRENT_USER, key, winreg.REG_SZ, value)
        _tell_explorer()


def delete_keys(keys: dict[str, str]) -> None:
    if sys.platform == "win32":
        import winreg

        for key in reversed(keys):
            # A key that another program has added to cannot be deleted, and should stay.
            with suppress(FileNotFoundError, PermissionError):
                winreg.DeleteKey(winreg.HKEY_CURRENT_USER, key)
        _tell_explorer()


def _tell_explorer() -> None:
    associations_changed = 0x08000000
    if sys.platform == "win32":
        ctypes.windll.shell32.SHChangeNotify(associations_changed, 0, None, None)


def _quoted(paths: list[str]) -> str:
    return " ".join(f'"{path}"' for path in paths)
