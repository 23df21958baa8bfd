import json
import plistlib
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from core.launcher import macos
from core.launcher.base import start_command
from core.launcher.linux import MIME_TYPE, LinuxLauncher
from main import main

AWKWARD = '50%f off, 100% $HOME `id` it\'s "a=b" \\é'
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs a Linux desktop's files")
on_posix = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell and links")


def needs(*tools):
    return pytest.mark.skipif(not all(map(shutil.which, tools)), reason=f"needs {tools}")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    home = tmp_path / "home"
    home.mkdir()
    for name in ("HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(home))
    monkeypatch.setenv("XDG_DATA_HOME", str(home / "data"))
    return home


class Recorder:
    """A program in an awkward folder that notes its arguments."""

    def __init__(self, parent):
        folder = parent / AWKWARD
        folder.mkdir()
        (folder / "python").symlink_to(sys.executable)
        (folder / "main.py").write_text(
            "import json, pathlib, sys\n"
            "draft = pathlib.Path(__file__).with_name('draft')\n"
            "draft.write_text(json.dumps(sys.argv[1:]))\n"
            "draft.rename(draft.with_name('arguments'))\n"
        )
        self.command = [str(folder / "python"), str(folder / "main.py")]
        self.project = folder / "my 5%u fit.springline"
        self.project.write_bytes(b"PK\x03\x04")

    def arguments(self):
        note, deadline = self.project.with_name("arguments"), time.monotonic() + 60
        while not note.exists() and time.monotonic() < deadline:
            time.sleep(0.02)
        return json.loads(note.read_text())


def test_the_start_command_ignores_a_main_py_beside_the_project(tmp_path):
    (tmp_path / "main.py").write_text("raise SystemExit('the wrong main')")
    output = subprocess.check_output([*start_command(), "--version"], cwd=tmp_path, text=True)
    assert output.startswith("Springline ")


def test_the_application_starts_itself(monkeypatch):
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    assert start_command() == [sys.executable]


@on_linux
def test_remove_leaves_no_trace(home, capsys):
    def traces():
        files = (path for path in home.rglob("*") if path.is_file())
        return [path for path in files if b"springline" in path.name.encode() + path.read_bytes()]

    assert main(["launcher", "add"]) == main(["launcher", "add"]) == 0
    assert home / "data/applications/springline.desktop" in traces()
    assert main(["launcher", "remove"]) == 0
    assert traces() == []
    assert main(["launcher", "remove"]) == 0
    assert "no entry" in capsys.readouterr().out.splitlines()[-1]


@on_linux
def test_a_folder_that_cannot_be_written_is_named(home, capsys):
    (home / "data").write_text("a file in the way")
    assert main(["launcher", "add"]) == 1
    assert re.search(r"could not be added.*data/applications", capsys.readouterr().err)


@on_linux
@needs("gio", "desktop-file-validate", "update-mime-database", "update-desktop-database")
@pytest.mark.parametrize("data", ["data", AWKWARD])
def test_the_desktop_opens_a_project_whatever_the_paths(data, home, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(home / data))
    monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", "disabled:")
    program = Recorder(tmp_path)
    LinuxLauncher(program.command).add()
    entry = home / data / "applications/springline.desktop"
    assert subprocess.check_output(["desktop-file-validate", entry]) == b""
    assert MIME_TYPE.encode() in subprocess.check_output(["gio", "info", program.project])
    subprocess.run(["gio", "open", program.project], check=True)
    assert program.arguments() == [str(program.project)]


def test_windows_is_pointed_to_the_installer(monkeypatch, capsys, home):
    monkeypatch.setattr("core.launcher.sys", SimpleNamespace(platform="win32"))
    assert main(["launcher", "add"]) == 1
    assert "installer" in capsys.readouterr().err
    assert not list(home.iterdir())


@pytest.fixture
def mac_tools(monkeypatch):
    """Stands in for the programs of macOS, and gives the last arguments of each."""
    calls = {}

    def run_tool(tool, *arguments):
        calls[Path(tool).name] = arguments
        if tool == "osacompile":
            (arguments[1] / "Contents/Resources").mkdir(parents=True)
            stock = plistlib.dumps({"CFBundleExecutable": "droplet", "CFBundleIconName": "droplet"})
            (arguments[1] / "Contents/Info.plist").write_bytes(stock)

    monkeypatch.setattr(macos, "run_tool", run_tool)
    return calls


@on_posix
def test_macos_gets_an_application_that_claims_projects(home, tmp_path, mac_tools):
    program = Recorder(tmp_path)
    launcher = macos.MacLauncher(program.command)
    launcher.add()
    launcher.add()
    application = home / "Applications/Springline.app"
    info = plistlib.loads((application / "Contents/Info.plist").read_bytes())
    (declared,) = info["UTExportedTypeDeclarations"]
    assert declared["UTTypeTagSpecification"] == {"public.filename-extension": ["springline"]}
    assert info["CFBundleDocumentTypes"][0]["LSItemContentTypes"] == [declared["UTTypeIdentifier"]]
    assert (application / f"Contents/Resources/{info['CFBundleIconFile']}.icns").is_file()
    assert mac_tools["lsregister"] == ("-f", application)
    # AppleScript escapes quotes and backslashes in a string as JSON does.
    literal = re.search(r'do shell script ("(?:\\.|[^"\\])*")', mac_tools["osacompile"][-1])[1]
    subprocess.run(json.loads(literal) + "project", shell=True, check=True)
    assert program.arguments() == ["project"]
    launcher.remove()
    assert not application.exists()


@on_posix
@pytest.mark.parametrize("folder", ["Applications", "Desktop"])
def test_macos_never_removes_the_downloaded_application(folder, home, mac_tools):
    program = home / folder / "Springline.app/Contents/MacOS/Springline"
    program.parent.mkdir(parents=True)
    program.touch()
    info = plistlib.dumps({"CFBundleIdentifier": macos.BUNDLE_ID})
    (program.parents[1] / "Info.plist").write_bytes(info)
    launcher = macos.MacBundleLauncher([str(program)])
    launcher.add()
    assert (home / "Applications/Springline.app").samefile(program.parents[2])
    launcher.remove()
    assert program.exists()
    if folder == "Applications":
        with pytest.raises(OSError, match="another copy"):
            macos.MacLauncher(["python"]).add()
        assert program.exists()
    else:
        assert not list((home / "Applications").iterdir())
