"""A path becomes a document."""

from pathlib import Path
from zipfile import BadZipFile, ZipFile

from core.data.reading import ReadOptions, read_table
from core.project.archive import MANIFEST
from core.project.document import Document

PROJECT_SUFFIX = ".springline"
# Where a ZIP archive gives the name of its first member.
_FIRST_NAME = 30


def open_document(path: Path, options: ReadOptions | None = None) -> Document:
    """A project as it was saved, or a data file with default roles."""
    if is_project(path):
        from core.project.project_file import load_project

        return load_project(path)
    loaded = read_table(path, options or ReadOptions())
    return Document(loaded.table, title=path.name, reading=loaded.reading).with_default_roles()


def is_project(path: Path) -> bool:
    """Whether the content is a project's, even a damaged one's, or the name claims so."""
    if path.suffix.lower() == PROJECT_SUFFIX:
        return True
    try:
        # Looking into a pipe would use up its data.
        if not path.is_file():
            return False
        with path.open("rb") as file:
            start = file.read(_FIRST_NAME + len(MANIFEST))
            if not start.startswith(b"PK"):
                return False
            return start.endswith(MANIFEST.encode()) or MANIFEST in ZipFile(file).namelist()
    except (OSError, BadZipFile, ValueError, NotImplementedError):
        return False
