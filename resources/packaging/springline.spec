"""PyInstaller's recipe. It gives this file the names Analysis, EXE, SPECPATH and so on."""

import sys
from itertools import chain
from pathlib import Path

sys.path.insert(0, str(Path(SPECPATH).parents[1]))

from PyInstaller.utils.hooks import collect_data_files

from core.launcher.base import NAME
from core.launcher.macos import BUNDLE_ID, document_types
from core.version import __version__
from resources.packaging import contents, identity
from resources.packaging.notices import notices

recipe, work = Path(SPECPATH), Path(workpath)
icon = str(identity.large_icon(work))

found = Analysis(
    [str(recipe / "entry.py")],
    pathex=[str(contents.ROOT)],
    hiddenimports=contents.own_modules(),
    datas=[
        *contents.own_data(),
        *chain(*map(collect_data_files, contents.LISTS["libraries_with_data"])),
    ],
    hookspath=[str(recipe / "hooks")],
    excludes=[*contents.LISTS["not_shipped"], *contents.LISTS["unused"]],
    # Numba files compiled code under the path of its source.
    module_collection_mode={"core.solvers.kernel": "py"},
)
# Springline speaks English.
found.datas = [entry for entry in found.datas if not entry[0].endswith(".qm")]
shipped = [*found.scripts, *found.pure, *found.binaries, *found.datas]
notices_file = work / contents.NOTICES
notices_file.write_text(notices(source for _, source, _ in shipped if source), encoding="utf-8")

modules, on_windows = PYZ(found.pure), sys.platform == "win32"


def executable(name, console):
    return EXE(
        modules,
        found.scripts,
        exclude_binaries=True,
        name=name,
        console=console,
        icon=None if sys.platform == "linux" else icon,
        version=identity.windows_version() if on_windows else None,
        # The two Windows programs share one Springline.pkg, which holds the Python code.
        append_pkg=not on_windows,
    )


program = executable(NAME, console=False)
# A console neither waits for a windowed program nor shows its output. It prefers .com to .exe,
# so typing "springline" starts this one.
console = [(f"{NAME}.com", executable("console", True).name, "EXECUTABLE")] if on_windows else []
# A folder, because a single file would unpack itself at every start.
folder = COLLECT(
    program,
    console,
    found.binaries,
    found.datas,
    [(contents.NOTICES, str(notices_file), "DATA")],
    name=NAME,
)
if sys.platform == "darwin":
    BUNDLE(
        folder,
        name=f"{NAME}.app",
        icon=icon,
        bundle_identifier=BUNDLE_ID,
        version=__version__,
        info_plist={
            "LSApplicationCategoryType": "public.app-category.education",
            "LSMinimumSystemVersion": identity.least_macos(
                source for _, source, kind in found.binaries if kind in ("BINARY", "EXTENSION")
            ),
            **document_types(),
        },
    )
