"""The location of the settings, the autosaves and the manual."""

import os
from importlib import resources
from pathlib import Path

import platformdirs
from PySide6.QtCore import QSettings


def home() -> Path:
    """The folder for settings and autosaves. SPRINGLINE_HOME moves it, as for a USB stick."""
    return Path(
        os.environ.get("SPRINGLINE_HOME") or platformdirs.user_data_dir("Springline", False)
    )


def guide_folder() -> Path:
    """The manual's folder: a resource when installed, and docs in a checkout."""
    package = Path(str(resources.files("resources")))
    return package / "guide" if (package / "guide").is_dir() else package.parent / "docs"


def preferences() -> QSettings:
    return QSettings(str(home() / "settings.ini"), QSettings.Format.IniFormat)
