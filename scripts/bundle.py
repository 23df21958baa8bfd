"""Build, pack and check the self-contained application: python3 scripts/bundle.py"""

import os
import platform
import runpy
import shutil
import sys
import tarfile
import time
from contextlib import chdir
from ctypes.util import find_library
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from scripts.clean_environment import CleanEnvironment, clean_environment, require_screen_libraries
from scripts.environment import (
    ROOT,
    Argument,
    prepare,
    require_programs,
    require_system,
    run_step,
    say,
)

from resources.packaging.contents import NOTICES

BUILD, DIST = ROOT / "build", ROOT / "dist"
MOST_BYTES = 200_000_000
SYSTEM = {"win32": "windows", "darwin": "macos"}.get(sys.platform, "linux")
APPLICATION = "Springline.app" if SYSTEM == "macos" else "Springline"
PROGRAM = {"windows": "Springline.com", "macos": "Contents/MacOS/Springline"}.get(
    SYSTEM, "Springline"
)


def build(python: Path) -> Path:
    if SYSTEM == "linux":
        # PyInstaller copies these libraries from this machine, and finds them with objdump.
        require_screen_libraries()
        require_programs(objdump="binutils")
        # Debian's own Python comes without the shared library that the application embeds.
        library = f"python3.{sys.version_info.minor}"
        if sys.base_prefix == "/usr" and not find_library(library):
            require_system({"Python's shared library": f"lib{library}"})
    recipe = ROOT / "resources/packaging/springline.spec"
    options = (
        "--noconfirm",
        "--clean",
        "--log-level=WARN",
        "--distpath",
        DIST,
        "--workpath",
        BUILD,
    )
    run_step(python, "-m", "PyInstaller", *options, recipe)
    if SYSTEM == "linux":
        # Strip only these. Stripping breaks libraries that wheels have patched, such as OpenBLAS.
        heavy = ("libpython*", "python3*/lib-dynload/*", "llvmlite/binding/*.so", "pyreadstat/*.so")
        inside = DIST / APPLICATION / "_internal"
        run_step("strip", *(path for pattern in heavy for path in inside.glob(pattern)))
    if SYSTEM != "macos":
        (DIST / APPLICATION / "_internal" / NOTICES).rename(DIST / APPLICATION / NOTICES)
    return DIST / APPLICATION


def pack(application: Path) -> Path:
    name = _download_name()
    archive = BUILD / (f"{name}.tar.gz" if SYSTEM == "linux" else f"{name}.zip")
    if SYSTEM == "linux":
        with tarfile.open(archive, "w:gz", compresslevel=6) as tar:
            tar.add(application, application.name, filter=_unowned)
    elif SYSTEM == "macos":
        # ditto preserves the symbolic links that the code signature covers.
        run_step("ditto", "-c", "-k", "--keepParent", application, archive)
    else:
        shutil.make_archive(str(BUILD / name), "zip", application.parent, application.name)
    return _within_budget(archive)


def find_makensis() -> str:
    folders = [os.environ.get("PATH", ""), os.environ.get("PROGRAMFILES(X86)", "") + "/NSIS"]
    return shutil.which("makensis", path=os.pathsep.join(folders)) or sys.exit(
        "The installer is built with NSIS 3. Install it with: winget install NSIS.NSIS"
    )


def make_installer(application: Path, python: Path, makensis: str) -> Path:
    installer = BUILD / f"{_download_name()}-setup.exe"
    with chdir(ROOT):
        run_step(python, "-m", "resources.packaging.installer", makensis, application, installer)
    return _within_budget(installer)


def check(archive: Path, python: Path) -> None:
    """Unpack the download as a user would, and run its self-test."""
    with clean_environment() as sandbox:
        if SYSTEM == "macos":
            run_step("ditto", "-x", "-k", archive, sandbox.folder)
        elif SYSTEM == "linux":
            run_step("tar", "-xf", archive, "-C", sandbox.folder)
        else:
            shutil.unpack_archive(archive, sandbox.folder)
        bundled = sandbox.folder / APPLICATION / PROGRAM
        say(sandbox.run(bundled, "selftest", "--pictures", BUILD / "pictures"))
        starts = [
            (_start(sandbox, bundled), _start(sandbox, python, ROOT / "main.py")) for _ in range(3)
        ]
        quickest = map(min, zip(*starts, strict=True))
        say("Opening and closing the window: {:.2f} s; from source {:.2f} s.".format(*quickest))


def _download_name() -> str:
    version = runpy.run_path(str(ROOT / "core/version.py"))["__version__"]
    return f"Springline-{version}-{SYSTEM}-{platform.machine().lower()}"


def _within_budget(download: Path) -> Path:
    if (size := download.stat().st_size) > MOST_BYTES:
        sys.exit(f"{download} has {size:,} bytes, and the limit is {MOST_BYTES:,}.")
    return download


def _start(sandbox: CleanEnvironment, *command: Argument) -> float:
    began = time.perf_counter()
    sandbox.run(*command, "selftest", "window")
    return time.perf_counter() - began


def _unowned(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    entry.uid = entry.gid = 0
    entry.uname = entry.gname = ""
    return entry


if __name__ == "__main__":
    makensis = find_makensis() if SYSTEM == "windows" else None
    python = prepare("bundle")
    say("Building the application. This takes a few minutes.")
    application = build(python)
    downloads = [pack(application)]
    check(downloads[0], python)
    if makensis:
        downloads.append(make_installer(application, python, makensis))
    # Move the downloads to dist/ only after the application has passed.
    for built in downloads:
        download = built.replace(DIST / built.name)
        print(f"{download} ({download.stat().st_size / 1e6:.0f} MB)")
