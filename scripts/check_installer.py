"""Install, upgrade and uninstall silently, on Windows: py scripts/check_installer.py SETUP.exe"""

import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from scripts.clean_environment import clean_environment
from scripts.environment import say

APP_KEY = r"Software\Microsoft\Windows\CurrentVersion\Uninstall\Springline"
SUFFIX_KEY = r"Software\Classes\.springline"
TYPE_KEY = r"Software\Classes\Springline.Project"
IN_USE_EXIT_CODE = 3


def check(installer: Path) -> None:
    if _value(APP_KEY, "InstallLocation"):
        sys.exit("Springline is installed for this account, and the check would remove it.")
    shortcut = Path(os.environ["APPDATA"], "Microsoft/Windows/Start Menu/Programs/Springline.lnk")
    with clean_environment() as sandbox:
        folder = sandbox.folder / "Springline"
        program = folder / "Springline.exe"
        # NSIS takes the folder last and unquoted, even if it has spaces.
        _expect(subprocess.call(f'"{installer}" /S /D={folder}') == 0, "It installs")
        _expect(shortcut.is_file(), "The Start menu has it")
        command = _value(rf"{TYPE_KEY}\shell\open\command").replace("%%", "%")
        _expect(_value(SUFFIX_KEY) and command == f'"{program}" "%1"', "It opens projects")

        own_files = [folder / "mine.springline", folder / "_internal" / "mine.csv"]
        for path in own_files:
            path.write_text("mine")
        home = {"SPRINGLINE_HOME": str(sandbox.folder / "home")}
        with subprocess.Popen([program], env=os.environ | home) as running:
            code = subprocess.call([installer, "/S"])
            running.kill()
        _expect(code == IN_USE_EXIT_CODE, "A running copy is left alone")
        program.write_bytes(b"an older version")
        _expect(subprocess.call([installer, "/S"]) == 0, "It upgrades")
        _expect(program.read_bytes().startswith(b"MZ"), "The upgrade is in the same folder")
        _expect("works" in sandbox.run(folder / "Springline.com", "selftest", "window"), "It runs")

        # The uninstaller returns at once, and a copy of it does the work.
        subprocess.call(_value(APP_KEY, "QuietUninstallString"))
        deadline = time.monotonic() + 120
        while _value(SUFFIX_KEY) and time.monotonic() < deadline:
            time.sleep(0.2)
        left = {path for path in folder.rglob("*") if path.is_file()}
        _expect(left == set(own_files), "Uninstalling leaves the user's files, and no others")
        entries = shortcut.exists(), _value(APP_KEY, "DisplayName"), _value(TYPE_KEY)
        _expect(not any(entries), "Uninstalling removes its entries")


def _value(key: str, name: str = "") -> str:
    """A value of the user's registry, or "" if there is none."""
    value = ""
    if sys.platform == "win32":
        import winreg

        with suppress(FileNotFoundError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, key) as opened:
            value = winreg.QueryValueEx(opened, name)[0]
    return value


def _expect(condition: object, claim: str) -> None:
    if not condition:
        sys.exit(f"FAILED  {claim}")
    say(f"ok      {claim}")


if __name__ == "__main__":
    check(Path(sys.argv[1]).resolve())
