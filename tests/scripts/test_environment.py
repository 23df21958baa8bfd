import subprocess
import sys

import pytest

from scripts import environment

PYPROJECT = '[project]\ndependencies = ["{}"]\n[dependency-groups]\ntest = ["pytest"]\n'


@pytest.fixture
def installs(tmp_path, monkeypatch):
    """A checkout of its own, with a real .venv. Gives what each install was asked for."""
    root, asked = tmp_path / "my 100% checkout", []
    root.mkdir()
    (root / "pyproject.toml").write_text(PYPROJECT.format("numpy>=2"))
    monkeypatch.setattr(environment, "ROOT", root)
    monkeypatch.setattr(environment, "VENV", root / ".venv")
    monkeypatch.setattr(environment, "install", lambda python, *wanted: asked.append(wanted))
    return asked


def test_set_up_is_redone_only_when_the_dependencies_change(installs):
    python = environment.prepare()
    prefix = subprocess.check_output([python, "-c", "import sys; print(sys.prefix)"], text=True)
    assert environment.VENV.samefile(prefix.strip())
    environment.prepare()
    assert installs == [("numpy>=2",)]
    environment.prepare("test")
    environment.prepare()
    environment.prepare("test")
    assert installs[1:] == [("numpy>=2", "pytest")]
    (environment.ROOT / "pyproject.toml").write_text(PYPROJECT.format("numpy>=3"))
    environment.prepare()
    assert installs[2:] == [("numpy>=3",)]


def test_an_environment_that_lost_its_python_is_made_again(installs):
    environment.prepare().unlink()
    assert environment.prepare().exists()
    assert len(installs) == 2


def test_a_failed_install_is_tried_again(installs, monkeypatch):
    with monkeypatch.context() as offline, pytest.raises(SystemExit):
        offline.setattr(environment, "install", lambda *_: sys.exit(1))
        environment.prepare()
    environment.prepare()
    assert len(installs) == 1


def test_without_the_right_to_install_the_exact_line_is_given(monkeypatch):
    monkeypatch.setattr(environment.shutil, "which", lambda name: name)
    monkeypatch.setattr(environment, "_is_root", lambda: False)
    monkeypatch.setattr(environment, "_succeeds", lambda *_: False)
    with pytest.raises(SystemExit, match=r"sudo apt-get install -y libegl1 libgl1\n"):
        environment.require_system({"libEGL.so.1": "libegl1", "libGL.so.1": "libgl1"})


@pytest.mark.parametrize(
    ("requirement", "pins"),
    [
        ("numpy>=2", ["numpy==2"]),
        ("PySide6-Essentials!=6.9.1,>=6.8.3,<7", ["PySide6-Essentials==6.8.3"]),
        ("a>=1.2; os_name == 'nt'", ["a==1.2; os_name == 'nt'"]),
        ("a<3; python_version >= '3.12'", []),
    ],
)
def test_the_lowest_versions_are_the_declared_bounds(installs, requirement, pins):
    (environment.ROOT / "pyproject.toml").write_text(PYPROJECT.format(requirement))
    assert environment.lowest_versions() == pins
