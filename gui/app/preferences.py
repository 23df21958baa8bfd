"""The location of the settings and autosaves."""

import os
from pathlib import Path

import platformdirs
from PySide6.QtCore import QSettings


def home() -> Path:
    """The folder for settings and autosaves. SPRINGLINE_HOME moves it, as for a USB stick."""
    return Path(
        os.environ.get("SPRINGLINE_HOME") or platformdirs.user_data_dir("Springline", False)
    )


def preferences() -> QSettings:
    return QSettings(str(home() / "settings.ini"), QSettings.Format.IniFormat)
