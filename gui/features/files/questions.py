"""File dialogs, and confirmation before overwriting a file."""

import os
import re
from pathlib import Path

from PySide6.QtCore import QStandardPaths
from PySide6.QtWidgets import QAbstractItemView, QFileDialog, QWidget

from core.project.sources.opening import PROJECT_SUFFIX
from core.wording import quoted
from gui.app.preferences import guide_folder, preferences
from gui.widgets.dialogs import Answer, ask

_DATA = "*.csv *.tsv *.tab *.txt *.dat *.data *.xlsx *.xlsm *.xls *.ods *.dta *.sav *.zsav *.arff"
DATA_FILES = f"Data files ({_DATA});;All files (*)"
ANY_FILES = (
    f"Data and projects ({_DATA} *{PROJECT_SUFFIX});;"
    f"Springline projects (*{PROJECT_SUFFIX});;All files (*)"
)
TABLE_KINDS = {".csv": "CSV file", ".xlsx": "Excel workbook", ".tsv": "Tab-separated text"}
_FOLDER = "files/folder"


def commit_editor(window: QWidget) -> None:
    """Commit the text in the focused editor, by taking the focus from it."""
    editor = window.focusWidget()
    if editor is None or not editor.hasFocus():
        return
    viewport = editor.parentWidget()
    view = viewport.parentWidget() if viewport else None
    editor.clearFocus()
    (view if isinstance(view, QAbstractItemView) else editor).setFocus()


def file_to_open(window: QWidget, title: str, filters: str) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(window, title, str(_folder()), filters)
    return _remembered(Path(name)) if name else None


def folder_to_open(window: QWidget, title: str) -> Path | None:
    name = QFileDialog.getExistingDirectory(window, title, str(_folder()))
    return _remembered(Path(name)) if name else None


def file_to_write(
    window: QWidget,
    title: str,
    stem: str,
    kinds: dict[str, str],
    source: Path | None,
    ending: str = "",
) -> Path | None:
    """Ask for a path. Also confirm overwriting the source, or a file with the added suffix.

    The name is made to end with `ending`, before its suffix.
    """
    filters = {f"{name} (*{suffix})": suffix for suffix, name in kinds.items()}
    stem = (
        re.sub(r'[\x00-\x1f\\/:*?"<>|]', "_", stem.replace("?", ""))[:100].strip(" .") or "Untitled"
    )
    path = _folder() / (stem.removesuffix(ending) + ending + next(iter(kinds)))
    if is_same_file(path, source):
        path = path.with_stem(f"{stem} (edited)")
    while True:
        name, kind = QFileDialog.getSaveFileName(window, title, str(path), ";;".join(filters))
        if not name:
            return None
        path = typed = Path(name)
        if path.suffix.lower() not in kinds:
            path = Path(name.rstrip(".") + filters.get(kind, next(iter(kinds))))
        path = path.with_stem(path.stem.removesuffix(ending) + ending)
        if is_same_file(path, source):
            question = "is the file that this table was read from. Replace the original?"
        elif path != typed and os.path.lexists(path):
            question = "already exists. Replace it?"
        else:
            return _remembered(path)
        if ask(window, f"{quoted(path.name)} {question}", destroy="Replace") is Answer.DESTROY:
            return _remembered(path)


def is_same_file(path: Path | None, other: Path | None) -> bool:
    try:
        return bool(path and other and path.samefile(other))
    except OSError:
        return False


def remember_folder(path: Path) -> None:
    """Make file dialogs start in the folder of `path`."""
    # Work saved beside the manual's examples would be lost in an upgrade.
    if not path.absolute().is_relative_to(guide_folder()):
        preferences().setValue(_FOLDER, str(path.absolute().parent))


def _remembered(path: Path) -> Path:
    remember_folder(path)
    return path


def _folder() -> Path:
    documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    choices = (str(preferences().value(_FOLDER, "")), documents)
    # Unlike Path.is_dir, this returns False rather than raising when permission is denied.
    return next((Path(name) for name in choices if os.path.isdir(name)), Path.home())  # noqa: PTH112
