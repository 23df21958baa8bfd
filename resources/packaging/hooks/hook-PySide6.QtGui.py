"""Takes the place of PyInstaller's hook, which collects every plug-in and all that they link to."""

import re
from pathlib import Path

from PyInstaller.utils.hooks.qt import add_qt6_dependencies

_USED_PLUGINS = re.compile(
    r"""
    platforms/(lib)?q(xcb|wayland|windows|cocoa|offscreen)
    | platforminputcontexts/lib(compose|ibus)
    | platformthemes/libqxdgdesktopportal
    | wayland-(decoration-client|shell-integration)/
    | iconengines/
    | imageformats/(lib)?q(svg|jpeg|gif|ico)
    """,
    re.VERBOSE,
)

hiddenimports, _found, datas = add_qt6_dependencies(__file__)
binaries = [
    (source, folder)
    for source, folder in _found
    if "plugins" not in Path(folder).parts or _USED_PLUGINS.search(Path(source).as_posix())
]
