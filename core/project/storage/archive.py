"""The members of a project file: a ZIP archive of one JSON manifest and the tables' arrays."""

import json
from itertools import chain
from typing import IO, Any
from zipfile import ZipFile, ZipInfo

import numpy as np
from numpy.typing import NDArray

from core.data.written import Written, check_packed
from core.progress import report

MANIFEST = "springline.json"
MAX_MANIFEST_BYTES = 50_000_000
# A member's suffix says what it holds.
_NUMBERS: dict[str, np.dtype[Any]] = {
    "f64": np.dtype("<f8"),
    "i64": np.dtype("<i8"),
    "u8": np.dtype("u1"),
}
_TEXTS, _WRITTEN = "jsonl", "cells"
# Small chunks release the GIL often, so that other threads can run.
_CHUNK_BYTES = 1 << 22
_CHUNK_TEXTS = 10_000


class ArchiveWriter:
    """Collects arrays, then writes them after the manifest that names them."""

    def __init__(self) -> None:
        self._members: dict[int, tuple[str, NDArray[Any] | Written]] = {}

    def add(self, array: NDArray[Any] | Written) -> str:
        suffixes = {"O": _TEXTS, "f": "f64", "i": "i64"}
        suffix = _WRITTEN if isinstance(array, Written) else suffixes.get(array.dtype.kind, "u8")
        name = f"arrays/{len(self._members)}.{suffix}"
        return self._members.setdefault(id(array), (name, array))[0]

    def write(self, file: IO[bytes], manifest: bytes) -> None:
        # Nothing is compressed or dated: saving is quick, and a project always has the same bytes.
        with ZipFile(file, "w") as archive:
            archive.writestr(_entry(MANIFEST), manifest)
            for index, (name, array) in enumerate(self._members.values()):
                report("Saving", index / len(self._members))
                if isinstance(array, Written):
                    archive.writestr(_entry(name), array.packed())
                    continue
                with archive.open(_entry(name), "w", force_zip64=len(array) > 10_000) as member:
                    _write_array(member, array, name.rpartition(".")[2])


def _entry(name: str) -> ZipInfo:
    entry = ZipInfo(name)
    entry.create_system, entry.external_attr = 3, 0o100644 << 16
    return entry


def _write_array(member: IO[bytes], array: NDArray[Any], suffix: str) -> None:
    if suffix in _NUMBERS:
        member.write(np.ascontiguousarray(array, _NUMBERS[suffix]).data.cast("B"))
        return
    for start in range(0, len(array), _CHUNK_TEXTS):
        cells = array[start : start + _CHUNK_TEXTS].tolist()
        member.write(json.dumps(cells, separators=(",", ":")).encode() + b"\n")


class ArchiveReader:
    """Raises ValueError, or an error of `zipfile`, if a member is missing or malformed."""

    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self._arrays: dict[str, NDArray[Any]] = {}
        self._written: dict[str, Written] = {}

    def manifest(self) -> Any:
        if self._info(MANIFEST).file_size > MAX_MANIFEST_BYTES:
            raise ValueError(f"{MANIFEST} is larger than {MAX_MANIFEST_BYTES:,} bytes")
        with self._archive.open(MANIFEST) as member:
            return json.loads(member.read(MAX_MANIFEST_BYTES))

    def array(self, name: object) -> NDArray[Any]:
        if not isinstance(name, str) or name.rpartition(".")[2] not in (*_NUMBERS, _TEXTS):
            raise ValueError("Expected the name of an array")
        if name not in self._arrays:
            report("Opening", len(self._arrays) / len(self._archive.filelist))
            info, dtype = self._info(name), _NUMBERS.get(name.rpartition(".")[2])
            with self._archive.open(info) as member:
                self._arrays[name] = (
                    _read_texts(member)
                    if dtype is None
                    else _read_numbers(member, info.file_size, dtype)
                )
        return self._arrays[name]

    def written(self, name: object) -> Written:
        if not isinstance(name, str) or not name.endswith(f".{_WRITTEN}"):
            raise ValueError("Expected the name of a column's cells")
        if name not in self._written:
            data = self._archive.read(self._info(name))
            check_packed(data)
            self._written[name] = Written.of(data)
        return self._written[name]

    def _info(self, name: str) -> ZipInfo:
        try:
            return self._archive.getinfo(name)
        except KeyError:
            raise ValueError(f"its part {name[:80]} is missing") from None


def _read_numbers(member: IO[bytes], size: int, dtype: np.dtype[Any]) -> NDArray[Any]:
    data, filled = np.empty(size, np.uint8), 0
    while piece := member.read(_CHUNK_BYTES):
        data[filled : filled + len(piece)] = np.frombuffer(piece, np.uint8)
        filled += len(piece)
    if filled != size or size % dtype.itemsize:
        raise ValueError("An array is cut short")
    return data.view(dtype)


def _read_texts(member: IO[bytes]) -> NDArray[Any]:
    def block(line: bytes) -> list[str | None]:
        cells = json.loads(line)
        if not isinstance(cells, list) or not {*map(type, cells)} <= {str, type(None)}:
            raise ValueError("Expected a list of texts")
        # Equal strings in a block share one object, to save memory.
        distinct: dict[str | None, str | None] = {}
        return list(map(distinct.setdefault, cells, cells))

    return np.fromiter(chain.from_iterable(map(block, filter(bytes.strip, member))), object)
