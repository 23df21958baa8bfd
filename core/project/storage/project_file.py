"""Saves and loads the `.springline` file that docs/reference/project-file.md describes."""

import json
import lzma
import zlib
from dataclasses import replace
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import msgspec
import numpy as np

from core.data.atomic import atomic_write
from core.data.written import Written
from core.errors import ReadError, WriteError
from core.model.design.holdout import held_out_rows
from core.model.design.spec import ModelSpec
from core.project.document import Document
from core.project.lessons.navigation import with_each_state
from core.project.storage.archive import MAX_MANIFEST_BYTES, ArchiveReader, ArchiveWriter
from core.project.storage.integrity import flaws
from core.project.storage.migration import VERSION, migrate
from core.project.storage.schema import SavedDocument, from_record, to_record
from core.wording import quoted

FORMAT = "springline-project"
# Springline does not compress, so this limits only files that another program has packed.
MAX_GROWTH_BYTES = 200_000_000
_MAX_DETAIL = 300
_BROKEN_ARCHIVE = (BadZipFile, EOFError, OSError, RuntimeError, lzma.LZMAError, zlib.error)


class _Header(msgspec.Struct):
    format: str
    version: int


def save_project(document: Document, path: Path) -> None:
    """Write `document` to `path`, which keeps its old content if that fails."""
    writer = ArchiveWriter()

    def stored(value: object) -> object:
        if isinstance(value, np.ndarray | Written):
            return writer.add(value)
        if isinstance(value, np.generic):
            return value.item()
        raise TypeError(f"A project cannot hold {type(value).__name__}")

    document = _prepared(document)
    fields = msgspec.to_builtins(to_record(document), enc_hook=stored)
    content = {"format": FORMAT, "version": VERSION, "document": fields}
    manifest = json.dumps(content, indent=1).encode()
    # A good file is never replaced by one that would not open.
    too_long = "its notes and settings are too long" if len(manifest) > MAX_MANIFEST_BYTES else None
    if flaw := next(flaws(document), too_long):
        raise WriteError(f"{quoted(path.name)} could not be saved: {flaw}.")
    with atomic_write(path) as file:
        writer.write(file, manifest)


def _prepared(document: Document) -> Document:
    """`document` with its held-out rows recorded and its reading notes up to date."""

    def with_rows(spec: ModelSpec) -> ModelSpec:
        # A sample has only some of the rows that were split.
        rows = None if document.read_only else held_out_rows(document.table, spec)
        return replace(spec, validation=replace(spec.validation, rows=rows))

    reading, pinned = document.reading, document.pinned_spec
    return replace(
        with_each_state(document, _prepared),
        spec=with_rows(document.spec),
        pinned_spec=pinned and with_rows(pinned),
        # Notes quote cells, so those about deleted rows must not be saved.
        reading=reading and replace(reading, messages=document.reading_messages),
    )


def load_project(path: Path) -> Document:
    name = quoted(path.name)
    try:
        file = path.open("rb")
    except OSError as error:
        raise ReadError(f"{name} cannot be read: {error.strerror}.") from error
    try:
        with file, ZipFile(file) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
            if unpacked > path.stat().st_size + MAX_GROWTH_BYTES:
                raise ReadError(
                    f"{name} would unpack to {unpacked / 1e6:,.0f} MB, far more than its own size, "
                    "so it was not opened. Springline does not write such files."
                )
            return _read(ArchiveReader(archive), name)
    except ReadError:
        raise
    except _BROKEN_ARCHIVE as error:
        raise ReadError(
            f"{name} is damaged, incomplete or not a Springline project. "
            "Copy or download it again, or use a backup."
        ) from error
    except (ValueError, OverflowError, msgspec.ValidationError) as error:
        detail = str(error)[:_MAX_DETAIL].rstrip(".")
        raise ReadError(f"{name} is damaged: {detail}.") from error


def _read(reader: ArchiveReader, name: str) -> Document:
    fields = reader.manifest()
    header = msgspec.convert(fields, _Header)
    if header.format != FORMAT or header.version < 1:
        raise ValueError("it does not state a known format")
    if header.version > VERSION:
        raise ReadError(
            f"{name} was saved by a newer Springline (format {header.version}; this one reads "
            f"up to {VERSION}). Update Springline to open it."
        )
    stored = fields.get("document")
    if not isinstance(stored, dict):
        raise ValueError("it holds no document")
    migrate(stored, header.version)

    def loaded(kind: type, member: object) -> object:
        return reader.written(member) if kind is Written else reader.array(member)

    record = msgspec.convert(stored, SavedDocument, dec_hook=loaded)
    document: Document = from_record(record)
    if flaw := next(flaws(document), None):
        raise ValueError(flaw)
    return document
