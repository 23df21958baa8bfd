"""The `.springline` file, as docs/projects.md describes it.

The manifest mirrors `Document` and the dataclasses inside it, so their field names are part of
the format: add a field with a default, and never rename one.
"""

import json
import lzma
import zlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import msgspec
import numpy as np
import pandas as pd

from core.data.atomic import atomic_write
from core.data.table import Table
from core.data.written import Written
from core.errors import ReadError, WriteError
from core.project.document import Document
from core.project.storage.archive import MAX_MANIFEST_BYTES, ArchiveReader, ArchiveWriter
from core.project.storage.integrity import flaws
from core.project.storage.migration import migrate
from core.wording import quoted

FORMAT = "springline-project"
VERSION = 2
# Springline does not compress, so this limits only files that another program has packed.
MAX_GROWTH_BYTES = 200_000_000
_BROKEN_ARCHIVE = (BadZipFile, EOFError, OSError, RuntimeError, lzma.LZMAError, zlib.error)


@dataclass(frozen=True)
class _Header:
    format: str
    version: int


@dataclass(frozen=True)
class _Manifest(_Header):
    document: Document


def save_project(document: Document, path: Path) -> None:
    """Write `document` to `path`, which keeps its old content if that fails."""
    writer = ArchiveWriter()

    def stored(value: object) -> object:
        if isinstance(value, np.ndarray | Written):
            return writer.add(value)
        if isinstance(value, np.generic):
            return value.item()
        # A column's `owner` only keeps memory alive.
        if isinstance(value, pd.Series):
            return None
        raise TypeError(f"A project cannot hold {type(value).__name__}")

    # A sample leaves behind what it knows of its file.
    table, reading = document.table, document.reading
    # Notes quote cells. Those of deleted rows must not stay in the file.
    reading = reading and replace(reading, messages=document.reading_messages)
    table = Table(table.columns, table.marks, table.reasons)
    document = replace(document, table=table, reading=reading)
    fields = msgspec.to_builtins(_Manifest(FORMAT, VERSION, document), enc_hook=stored)
    manifest = json.dumps(fields, indent=1).encode()
    # A good file is never replaced by one that would not open.
    too_long = "its notes and settings are too long" if len(manifest) > MAX_MANIFEST_BYTES else None
    if flaw := next(flaws(document), too_long):
        raise WriteError(f"{quoted(path.name)} could not be saved: {flaw}.")
    with atomic_write(path) as file:
        writer.write(file, manifest)


def load_project(path: Path) -> Document:
    name = quoted(path.name)
    try:
        file = path.open("rb")
    except OSError as error:
        raise ReadError(f"{name} cannot be read: {(error.strerror or '').lower()}.") from error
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
        detail = str(error).replace("$.document.", "").replace("`", "").rstrip(".")
        raise ReadError(f"{name} is damaged: {detail[:1].lower()}{detail[1:300]}.") from error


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
    migrate(fields, header.version)

    def loaded(kind: type, part: object) -> object:
        if kind is object:
            return None
        return reader.written(part) if kind is Written else reader.array(part)

    document = msgspec.convert(fields, _Manifest, dec_hook=loaded).document
    if flaw := next(flaws(document), None):
        raise ValueError(flaw)
    return _with_one_second_table(document, fields["document"])


def _with_one_second_table(document: Document, stored: dict[str, Any]) -> Document:
    """Tables compare by identity, so two models that shared their validation rows still must."""
    pinned, table = document.pinned_spec, document.spec.validation.table
    if pinned is None or table is None or pinned.validation.table is None:
        return document
    if stored["spec"]["validation"]["table"] != stored["pinned_spec"]["validation"]["table"]:
        return document
    validation = replace(pinned.validation, table=table)
    return replace(document, pinned_spec=replace(pinned, validation=validation))
