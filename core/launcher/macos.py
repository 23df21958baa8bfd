"""An application in the user's Applications folder, made known to Launch Services."""

import plistlib
import shlex
import shutil
import tempfile
from pathlib import Path
from typing import Any

from core.launcher.base import NAME, PROJECT_KIND, Launcher, run_tool, write_icon
from core.project.sources.opening import PROJECT_SUFFIX

BUNDLE_ID = "org.springline.Springline"
_APPLET_ID = f"{BUNDLE_ID}.launcher"
_PROJECT_TYPE = "org.springline.project"
_REGISTER = (
    "/System/Library/Frameworks/CoreServices.framework/Frameworks"
    "/LaunchServices.framework/Support/lsregister"
)
# Finder passes files as events, not arguments. An AppleScript applet can receive those.
_APPLET = """\
on launchWith(argument)
    do shell script "{command} " & argument & " >/dev/null 2>&1 &"
end launchWith

on run
    launchWith("")
end run

on open projects
    repeat with project in projects
        launchWith(quoted form of POSIX path of project)
    end repeat
end open
"""


def document_types() -> dict[str, Any]:
    """The part of an Info.plist that claims project files."""
    return {
        "CFBundleDocumentTypes": [
            {
                "CFBundleTypeName": PROJECT_KIND,
                "CFBundleTypeRole": "Editor",
                "LSHandlerRank": "Owner",
                "LSItemContentTypes": [_PROJECT_TYPE],
            }
        ],
        "UTExportedTypeDeclarations": [
            {
                "UTTypeIdentifier": _PROJECT_TYPE,
                "UTTypeDescription": PROJECT_KIND,
                "UTTypeConformsTo": ["public.data"],
                "UTTypeTagSpecification": {"public.filename-extension": [PROJECT_SUFFIX[1:]]},
            }
        ],
    }


class MacLauncher(Launcher):
    """For a copy that Python runs: a small application that starts it."""

    place = "Applications folder"

    def __init__(self, command: list[str]) -> None:
        super().__init__(command)
        self._entry = Path.home() / "Applications" / f"{NAME}.app"

    def add(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            applet = Path(folder, self._entry.name)
            self._build_applet(applet)
            self._make_room()
            shutil.move(applet, self._entry)
        run_tool(_REGISTER, "-f", self._entry)

    def remove(self) -> None:
        if self._entry.is_symlink():
            self._entry.unlink()
        elif self.is_added():
            shutil.rmtree(self._entry)

    def is_added(self) -> bool:
        """The downloaded application may lie at the same place, and is not an entry to remove."""
        info = self._entry / "Contents/Info.plist"
        return self._entry.is_symlink() or (
            info.is_file() and _APPLET_ID.encode() in info.read_bytes()
        )

    def _make_room(self) -> None:
        self.remove()
        if self._entry.exists():
            raise OSError(f"another copy is already at {self._entry}")
        self._entry.parent.mkdir(exist_ok=True)

    def _build_applet(self, applet: Path) -> None:
        command = shlex.join(self.command).replace("\\", "\\\\").replace('"', '\\"')
        run_tool("osacompile", "-o", applet, "-e", _APPLET.format(command=command))
        write_icon(applet / "Contents/Resources/springline.icns")
        info_file = applet / "Contents/Info.plist"
        info = plistlib.loads(info_file.read_bytes()) | document_types()
        info |= {"CFBundleIdentifier": _APPLET_ID, "CFBundleIconFile": "springline"}
        # It names the stock icon, and would take precedence.
        info.pop("CFBundleIconName", None)
        info_file.write_bytes(plistlib.dumps(info))
        # These changes broke the signature that osacompile gave it.
        run_tool("codesign", "--force", "--sign", "-", applet)


class MacBundleLauncher(MacLauncher):
    """For the downloaded application, which claims project files itself: a link to it."""

    def add(self) -> None:
        application = Path(self.command[0]).parents[2]
        # macOS runs a download that was never moved from a temporary place.
        if "AppTranslocation" in application.parts:
            raise OSError("drag it there from where it was downloaded, then start it again")
        if "Applications" not in application.parts:
            self._make_room()
            self._entry.symlink_to(application)
        run_tool(_REGISTER, "-f", application)
