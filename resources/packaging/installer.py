"""Compiles the Windows installer: python -m resources.packaging.installer MAKENSIS FOLDER OUTPUT"""

import subprocess
import sys
import tempfile
from pathlib import Path, PureWindowsPath

from PIL import Image

from core.launcher.base import NAME, PROJECT_KIND, SUMMARY, write_icon
from core.project.sources.opening import PROJECT_SUFFIX
from core.version import __version__
from resources.packaging import identity

# Twice the size of the installer's side panel, so that it is sharp on a scaled display.
_SIDE_PIXELS = (328, 628)
_SIDE_COLOUR = "#eef2f8"


def compile_installer(makensis: str, application: Path, output: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        (work / "files.nsh").write_text(file_macros(application.resolve()), encoding="utf-8")
        write_icon(work / "icon.ico")
        _side_picture(identity.large_icon(work)).save(work / "side.bmp")
        size = sum(path.stat().st_size for path in application.rglob("*") if path.is_file())
        definitions = {
            "NAME": NAME,
            "SUMMARY": SUMMARY,
            "PROJECT_KIND": PROJECT_KIND,
            "SUFFIX": PROJECT_SUFFIX,
            "VERSION": __version__,
            "VERSION_NUMBERS": ".".join(map(str, identity.version_numbers())),
            "KILOBYTES": size // 1024,
            "FILE_LIST": work / "files.nsh",
            "ICON": work / "icon.ico",
            "SIDE_PICTURE": work / "side.bmp",
            "OUTPUT": output.resolve(),
        }
        options = [f"-D{name}={value}" for name, value in definitions.items()]
        script = Path(__file__).with_suffix(".nsi")
        subprocess.run([makensis, "-V2", "-WX", *options, script], check=True)


def file_macros(application: Path) -> str:
    """NSIS macros that install each file of `application`, and that delete those files only."""

    def installed(path: Path) -> str:
        inside = str(PureWindowsPath("/", path.relative_to(application))).rstrip("\\")
        return "$INSTDIR" + inside.replace("$", "$$")

    paths = sorted(application.rglob("*"))
    folders = [path for path in paths if path.is_dir()]
    files = [path for path in paths if path.is_file()]
    lines = [
        "!macro InstallFiles",
        *(f'CreateDirectory "{installed(folder)}"' for folder in folders),
        *(f'File "/oname={installed(file)}" "{file}"' for file in files),
        "!macroend",
        "!macro RemoveFiles",
        *(f'Delete "{installed(file)}"' for file in files),
        *(f'RMDir "{installed(folder)}"' for folder in reversed(folders)),
        "!macroend",
    ]
    return "\n".join(lines) + "\n"


def _side_picture(icon_file: Path) -> Image.Image:
    picture = Image.new("RGB", _SIDE_PIXELS, _SIDE_COLOUR)
    margin = picture.width // 5
    with Image.open(icon_file) as large:
        icon = large.convert("RGBA").resize((picture.width - 2 * margin,) * 2)
    picture.paste(icon, (margin, margin), icon)
    return picture


if __name__ == "__main__":
    compile_installer(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
