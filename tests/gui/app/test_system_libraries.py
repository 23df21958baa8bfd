import pytest

from gui.app import system_libraries
from gui.app.system_libraries import why_no_window


@pytest.fixture
def absent(monkeypatch):
    """A Debian with no screen. Libraries added to the set do not load."""
    names = set()
    monkeypatch.setattr(system_libraries.sys, "platform", "linux")
    monkeypatch.setattr(system_libraries, "_loads", lambda name: name not in names)
    monkeypatch.setattr(system_libraries.shutil, "which", lambda name: name)
    for name in ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    return names


def test_only_the_libraries_of_the_screen_in_use_are_asked_for(absent, monkeypatch):
    absent.add("libxcb-cursor.so.0")
    monkeypatch.setenv("DISPLAY", ":0")
    assert "apt-get install -y libxcb-cursor0\n" in why_no_window()
    monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-0")
    assert why_no_window() is None
    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    assert "libxcb-cursor0" in why_no_window()


def test_other_distributions_get_the_names_of_the_libraries(absent, monkeypatch):
    absent.add("libEGL.so.1")
    monkeypatch.setattr(system_libraries.shutil, "which", lambda name: None)
    assert "libEGL.so.1" in why_no_window()
    assert "apt-get" not in why_no_window()


def test_no_screen_is_named_as_the_cause(absent, monkeypatch):
    assert "no screen" in why_no_window()
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    assert why_no_window() is None


@pytest.mark.parametrize("system", ["win32", "darwin"])
def test_windows_and_macos_need_nothing(absent, monkeypatch, system):
    absent.add("libEGL.so.1")
    monkeypatch.setattr(system_libraries.sys, "platform", system)
    assert why_no_window() is None
