"""A path becomes a document."""

from pathlib import Path

from core.data.reading import ReadOptions, read_table
from core.project.document import Document


def open_document(path: Path, options: ReadOptions | None = None) -> Document:
    """A data file with default roles."""
    loaded = read_table(path, options or ReadOptions())
    return Document(loaded.table, title=path.name, reading=loaded.reading).with_default_roles()
