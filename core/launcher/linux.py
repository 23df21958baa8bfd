"""A desktop entry, a MIME type and an icon, where freedesktop.org's standards put them."""

import os
import re
import shlex
import shutil
from pathlib import Path

from platformdirs.unix import Unix

from core.launcher.base import NAME, PROJECT_KIND, SUMMARY, Launcher, icon_bytes, run_tool
from core.project.sources.opening import PROJECT_SUFFIX

ENTRY_NAME = "springline"
MIME_TYPE = "application/x-springline"
_MIME_PACKAGE = f"""\
<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="{MIME_TYPE}">
    <comment>{PROJECT_KIND}</comment>
    <icon name="{ENTRY_NAME}"/>
    <glob pattern="*{PROJECT_SUFFIX}"/>
  </mime-type>
</mime-info>
"""


class LinuxLauncher(Launcher):
    place = "applications menu"

    def __init__(self, command: list[str]) -> None:
        super().__init__(command)
        self._data = Unix().user_data_path
        self._entry = self._data / "applications" / f"{ENTRY_NAME}.desktop"

    def add(self) -> None:
        for path, content in self._files().items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        self._refresh()

    def remove(self) -> None:
        if present := [path for path in self._files() if path.exists()]:
            for path in present:
                path.unlink()
            self._refresh()

    def is_added(self) -> bool:
        return self._entry.exists()

    def _files(self) -> dict[Path, bytes]:
        # Desktops disagree on quotes and % in an Exec line, so a script holds the real command.
        script = self._entry.with_suffix(".sh")
        entry = {
            "Type": "Application",
            "Name": NAME,
            "GenericName": "Linear regression",
            "Comment": SUMMARY,
            "Icon": ENTRY_NAME,
            # The entry hides itself once the program is deleted.
            "TryExec": self.command[0],
            "Exec": f"sh {_exec_word(str(script))} %f",
            "Terminal": "false",
            "Categories": "Education;Math;",
            "Keywords": "statistics;least squares;gradient descent;",
            "MimeType": f"{MIME_TYPE};",
            "StartupWMClass": NAME,
        }
        lines = "".join(f"{key}={_escaped(value)}\n" for key, value in entry.items())
        return {
            script: os.fsencode(f'exec {shlex.join(self.command)} "$@"\n'),
            self._data / f"icons/hicolor/scalable/apps/{ENTRY_NAME}.svg": icon_bytes(".svg"),
            self._data / f"mime/packages/{ENTRY_NAME}.xml": _MIME_PACKAGE.encode(),
            self._entry: f"[Desktop Entry]\n{lines}".encode(errors="replace"),
        }

    def _refresh(self) -> None:
        for tool, folder in (
            ("update-mime-database", self._data / "mime"),
            ("update-desktop-database", self._entry.parent),
        ):
            if shutil.which(tool) and folder.is_dir():
                run_tool(tool, folder)
        # A newer date on the theme's folder makes desktops look past their cache of icons.
        if (theme := self._data / "icons/hicolor").is_dir():
            os.utime(theme)


def _exec_word(word: str) -> str:
    if re.fullmatch(r"[\w/.-]+", word):
        return word
    return '"' + re.sub(r'["`$\\]', r"\\\g<0>", word).replace("%", "%%") + '"'


def _escaped(value: str) -> str:
    return value.replace("\\", "\\\\").replace("\n", "\\n")
