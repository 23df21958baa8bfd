"""Licence notices for the files that really are in the application, from their own packages."""

import json
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib.metadata import distribution, distributions
from pathlib import Path

_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
_QT = (
    "Qt and its Python bindings are © The Qt Company Ltd. and others, and are used unchanged "
    "under LGPL-3.0, which builds on GPL-3.0. They are separate library files that you may "
    "replace. Source: https://download.qt.io/official_releases/. Qt holds code by others, such as "
    "ICU, credited at https://doc.qt.io/qt-6/licenses-used-in-qt.html."
)
# What the packages' own licence files leave unsaid.
_REMARKS = {
    "pyside6_essentials": _QT,
    "shiboken6": _QT,
    "latex2mathml": "© Ronie Martinez, under MIT. Its table of symbols is © Günter Milde, under "
    "LPPL-1.3c.",
    "pyreadstat": "On Windows it includes zlib, © Jean-loup Gailly and Mark Adler, and GNU "
    "libiconv, © Free Software Foundation, under LGPL-3.0. Its modules are separate files that you "
    "may replace. Source: https://github.com/Roche/pyreadstat and "
    "https://www.gnu.org/software/libiconv/.",
    "qtawesome": "Icon fonts: Material Design Icons and Remix Icon under Apache-2.0, Font Awesome "
    "and Elusive Icons under OFL-1.1, Phosphor under MIT, Microsoft's Codicons under CC-BY-4.0.",
    "ziamath": "The font STIX Two Math is © The STIX Fonts Project Authors, under OFL-1.1.",
    "ziafont": "The font DejaVu Sans is © Bitstream, Inc. and others; its file holds its licence.",
}
STANDARD_LICENCES = [
    "Apache-2.0",
    "CC-BY-4.0",
    "GPL-3.0",
    "ICU",
    "LGPL-3.0",
    "LPPL-1.3c",
    "MIT",
    "OFL-1.1",
]


def notices(shipped: Iterable[str]) -> str:
    """The notices for the files at these paths, followed by the standard licences."""
    files = {Path(path).resolve() for path in shipped}
    texts = distribution("spdx").locate_file("spdx/data")
    sections = [
        _python_notice(),
        *package_notices(files),
        *conda_notices(files, Path(sys.base_prefix)),
        *_system_notices(files),
        *((name, _read(Path(str(texts), f"{name}.txt"))) for name in STANDARD_LICENCES),
    ]
    contents = "".join(f"  {title}\n" for title, _ in sections)
    rule = "=" * 78
    return f"Springline includes the following work by others.\n\n{contents}" + "".join(
        f"\n{rule}\n{title}\n{rule}\n\n{text.strip()}\n" for title, text in sections
    )


def package_notices(files: set[Path]) -> Iterator[tuple[str, str]]:
    """A title and a text for each installed package that owns one of `files`."""
    for package in sorted(distributions(), key=lambda package: package.name.lower()):
        root = Path(str(package.locate_file(""))).resolve()
        owned = [root / file for file in package.files or ()]
        if files.isdisjoint(owned):
            continue
        about = [path for path in owned if ".dist-info" in path.relative_to(root).parts[0]]
        parts = [
            _read(path)
            for path in about
            if _LICENCE_FILE.search(path.relative_to(root).as_posix().partition("/")[2])
        ]
        if remark := _REMARKS.get(package.name.lower()):
            parts.append(remark)
        if not parts:
            sys.exit(f"{package.name} has no licence file. Give its terms in {__file__}.")
        yield f"{package.name} {package.version}", "\n\n".join([*parts, *_crates(about)])


def _crates(about: list[Path]) -> Iterator[str]:
    """The Rust libraries compiled into a package, as its bill of materials lists them."""
    for path in about:
        if path.name.endswith(".cyclonedx.json"):
            yield "It includes:\n" + "\n".join(
                f"  {part['name']} {part['version']}: "
                + ", ".join(each.get("expression", "") for each in part.get("licenses", ()))
                for part in json.loads(_read(path))["components"]
            )


def _python_notice() -> tuple[str, str]:
    for folder in (sysconfig.get_path("stdlib"), sys.base_prefix):
        # The second name is conda's on Windows.
        for path in (Path(folder, "LICENSE.txt"), Path(folder, "LICENSE_PYTHON.txt")):
            if path.is_file():
                return f"Python {platform.python_version()}", _read(path)
    sys.exit(f"The Python in {sys.base_prefix} has no licence file. Build with another.")


def conda_notices(files: set[Path], prefix: Path) -> Iterator[tuple[str, str]]:
    """Libraries such as OpenSSL, which conda installs as packages apart from Python."""
    for record in sorted(prefix.glob("conda-meta/*.json")):
        package = json.loads(_read(record))
        owned = (prefix.resolve() / file for file in package["files"])
        if package["name"] == "python" or files.isdisjoint(owned):
            continue
        parts = [f"Licence: {package.get('license', 'not stated')}"]
        # The texts are only in conda's cache of packages, which may have been emptied.
        if cached := package.get("extracted_package_dir"):
            texts = sorted(Path(cached, "info/licenses").rglob("*"))
            parts += [_read(path) for path in texts if path.is_file()]
        yield f"{package['name']} {package['version']}", "\n\n".join(parts)


def _system_notices(files: set[Path]) -> Iterator[tuple[str, str]]:
    """Libraries copied from a Debian or Ubuntu machine."""
    # By name, because the package list may say /lib where the file is found in /usr/lib.
    libraries = [f"*/{path.name}" for path in files if path.match("/usr/lib/*/lib*.so*")]
    if not (libraries and shutil.which("dpkg-query")):
        return
    owners = subprocess.run(["dpkg-query", "--search", *libraries], capture_output=True, text=True)
    cited = set()
    for name in sorted(set(re.findall(r"^([\w.+-]+):", owners.stdout, re.MULTILINE))):
        text = _read(Path("/usr/share/doc", name, "copyright"))
        cited |= set(re.findall(r"/usr/share/common-licenses/[\w.-]*\w", text))
        yield name, text
    yield from ((path, _read(Path(path))) for path in sorted(cited) if Path(path).exists())


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")
