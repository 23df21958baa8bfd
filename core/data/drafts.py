"""Temporary files and folders that are cleaned up even if their process is killed.

Each has a lock file that its process holds. The operating system releases the lock when the process
ends, so an unlocked lock file marks an abandoned path.
"""

import secrets
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

# Only lock files with this content are ever removed.
_MARKER = b"Springline is writing, or was stopped while writing, the .tmp file of this name.\n"
_LOCK_FILES = ".*." + "[0-9a-f]" * 8 + ".lock"


@contextmanager
def draft_path(folder: Path, name: str) -> Iterator[Path]:
    """Yield an unused path in `folder`, and remove whatever is there afterwards."""
    _remove_abandoned(folder)
    draft = folder / f".{name[:40]}.{secrets.token_hex(4)}.tmp"
    lock_file = draft.with_suffix(".lock")
    file = lock_file.open("xb", buffering=0)
    try:
        # If the drive cannot lock, no marker is written, so the path is never treated as abandoned.
        with suppress(OSError):
            _lock(file)
            file.write(_MARKER)
        yield draft
    finally:
        _remove(draft)
        with suppress(OSError):
            file.close()
            lock_file.unlink()


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Yield a private folder in the system's temporary directory."""
    with draft_path(Path(tempfile.gettempdir()), "springline") as folder:
        folder.mkdir(0o700)
        yield folder


def _remove_abandoned(folder: Path) -> None:
    with suppress(OSError):
        for lock_file in folder.glob(_LOCK_FILES):
            with suppress(OSError):
                if lock_file.stat().st_size != len(_MARKER) or lock_file.read_bytes() != _MARKER:
                    continue
                with lock_file.open("r+b") as file:
                    _lock(file)
                lock_file.unlink()
                _remove(lock_file.with_suffix(".tmp"))


def _lock(file: BinaryIO) -> None:
    """Lock `file` or raise OSError. Windows needs no lock: it cannot delete an open file."""
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


def _remove(draft: Path) -> None:
    with suppress(OSError):
        if draft.is_dir():
            shutil.rmtree(draft, ignore_errors=True)
        else:
            draft.unlink()
