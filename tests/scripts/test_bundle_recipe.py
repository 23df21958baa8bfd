import ast
import json
import re
import sys
import tomllib
from importlib.metadata import packages_distributions, requires
from pathlib import Path

import numpy
import PySide6.QtCore
import pytest
from PIL import Image

from resources.packaging import contents, identity, installer, notices

ROOT = contents.ROOT


@pytest.fixture(scope="module")
def imported():
    """Every dotted name that the application imports, at any depth of any file."""
    names = set()
    for path in (ROOT / "main.py", *ROOT.glob("core/**/*.py"), *ROOT.glob("gui/**/*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                names |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                names |= {f"{node.module}.{alias.name}" for alias in node.names}
    return names


def test_nothing_that_springline_imports_is_left_out_as_unused(imported):
    left_out = tuple(f"{name}." for name in contents.LISTS["unused"])
    assert [name for name in imported if f"{name}.".startswith(left_out)] == []


def test_every_imported_library_is_a_declared_dependency(imported):
    def plain(name):
        return re.match(r"[\w-]+", name)[0].lower().replace("_", "-")

    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    declared = set(map(plain, project["dependencies"]))
    # What a declared library always brings with it, as Numba brings llvmlite.
    declared |= {
        plain(need) for name in declared for need in requires(name) or () if ";" not in need
    }
    owners = packages_distributions()
    libraries = {name.partition(".")[0] for name in imported} - sys.stdlib_module_names
    libraries -= {"core", "gui", "resources", "dask", "distributed"}
    assert {name for name in libraries if declared.isdisjoint(map(plain, owners[name]))} == set()


def test_modules_imported_by_name_and_all_resources_are_included():
    assert {"core.cli.fit", "gui.features.selftest", "resources"} <= set(contents.own_modules())
    places = {
        (Path(folder) / Path(source).name).as_posix() for source, folder in contents.own_data()
    }
    assert {"resources/samples/income.csv", "resources/guide/install.md"} <= places
    assert not [place for place in places if "packaging" in place or place.endswith(".pyc")]


def test_notices_cover_exactly_the_packages_that_are_shipped():
    shipped = {Path(module.__file__).resolve() for module in (numpy, PySide6.QtCore)}
    found = dict(notices.package_notices(shipped))
    assert found.keys() == {
        f"numpy {numpy.__version__}",
        f"PySide6_Essentials {PySide6.__version__}",
    }
    assert "Redistribution and use" in found[f"numpy {numpy.__version__}"]
    assert "LGPL-3.0" in found[f"PySide6_Essentials {PySide6.__version__}"]


def test_the_large_icon_is_the_same_picture_as_the_small_one(qapp, tmp_path):
    with (
        Image.open(identity.large_icon(tmp_path)) as large,
        Image.open(ROOT / "resources/icons/springline.png") as small,
    ):
        assert (large.size, small.size) == ((1024, 1024), (256, 256))
        difference = numpy.asarray(large.reduce(4), float) - numpy.asarray(small, float)
    assert numpy.abs(difference).mean() < 1


def test_a_conda_python_gives_its_own_licence_and_those_of_its_libraries(tmp_path, monkeypatch):
    (tmp_path / "LICENSE_PYTHON.txt").write_text("Python's terms")
    (tmp_path / "cache/info/licenses").mkdir(parents=True)
    (tmp_path / "cache/info/licenses/LICENSE").write_text("The library's terms")
    (tmp_path / "conda-meta").mkdir()
    for name in ("shipped", "unshipped"):
        record = {"name": name, "version": "1", "license": "MIT", "files": [f"{name}.dll"]}
        record["extracted_package_dir"] = str(tmp_path / "cache")
        (tmp_path / f"conda-meta/{name}.json").write_text(json.dumps(record))
    found = dict(notices.conda_notices({tmp_path.resolve() / "shipped.dll"}, tmp_path))
    assert found == {"shipped 1": "Licence: MIT\n\nThe library's terms"}
    monkeypatch.setattr(sys, "base_prefix", str(tmp_path))
    monkeypatch.setattr(notices.sysconfig, "get_path", lambda name: str(tmp_path / "Lib"))
    assert notices._python_notice()[1] == "Python's terms"


def test_the_uninstaller_names_each_installed_file_and_deletes_no_folder_whole(tmp_path):
    (tmp_path / "a/b").mkdir(parents=True)
    (tmp_path / "a/b/$1.txt").touch()
    installing, removing = installer.file_macros(tmp_path).split("!macro RemoveFiles\n")
    assert r'File "/oname=$INSTDIR\a\b\$$1.txt"' in installing
    assert removing.splitlines() == [
        r'Delete "$INSTDIR\a\b\$$1.txt"',
        r'RMDir "$INSTDIR\a\b"',
        r'RMDir "$INSTDIR\a"',
        "!macroend",
    ]
