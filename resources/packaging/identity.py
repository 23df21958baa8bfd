"""The icon and the version, in the forms that Windows and macOS show."""

from collections.abc import Iterable
from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

from core.launcher.base import NAME
from core.version import __version__
from resources.packaging.contents import ROOT


def large_icon(folder: Path) -> Path:
    """A picture big enough for every size of .ico and .icns, which PyInstaller makes from it."""
    reader = QImageReader(str(ROOT / "resources/icons/springline.svg"))
    reader.setScaledSize(QSize(1024, 1024))
    path = folder / "springline.png"
    if not reader.read().save(str(path)):
        raise OSError(f"The icon could not be drawn: {reader.errorString()}")
    return path


def least_macos(binaries: Iterable[str]) -> str:
    """The oldest macOS that all these files were built for. A wheel's tag can claim less."""
    from PyInstaller.utils.osx import macosx_version_min

    return ".".join(map(str, max(map(macosx_version_min, binaries))))


def version_numbers() -> tuple[int, ...]:
    return (*map(int, __version__.split(".")[:3]), 0)


def windows_version() -> object:
    from PyInstaller.utils.win32 import versioninfo as info

    numbers = version_numbers()
    fields = {
        "FileDescription": NAME,
        "FileVersion": __version__,
        "OriginalFilename": f"{NAME}.exe",
        "ProductName": NAME,
        "ProductVersion": __version__,
    }
    english, unicode = 0x0409, 0x04B0
    strings = [info.StringStruct(*field) for field in fields.items()]
    return info.VSVersionInfo(
        ffi=info.FixedFileInfo(filevers=numbers, prodvers=numbers),
        kids=[
            info.StringFileInfo([info.StringTable(f"{english:04X}{unicode:04X}", strings)]),
            info.VarFileInfo([info.VarStruct("Translation", [english, unicode])]),
        ],
    )
