"""Atomic saves: the old file is replaced only when the new one is complete."""

import errno
import os
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from core.data.drafts import draft_path
from core.errors import WriteError
from core.wording import quoted

_CAUSES = {
    errno.ENOSPC: "the disk is full",
    errno.EDQUOT: "your disk quota is used up",
    errno.EROFS: "the disk is read-only",
    errno.EACCES: "it or its folder is read-only, or another program has it open",
    errno.EPERM: "it or its folder is read-only",
    errno.ENOENT: "its folder does not exist",
    errno.ENOTDIR: "its folder does not exist",
}
# Windows' errors for a file that another program has open: access denied, sharing and locking.
_HELD_OPEN = (5, 32, 33)
_RETRY_SECONDS = (0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 0.8)


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """Yield a binary file that replaces `path` if the `with` block succeeds."""
    target = Path(os.path.realpath(path))
    try:
        replaces = target.exists()
        if replaces and not target.is_file():
            raise OSError(errno.EISDIR, "A folder or a device has that name")
        # A rename would bypass the old file's write protection.
        if replaces and not os.access(target, os.W_OK):
            raise OSError(errno.EACCES, "")
        with draft_path(target.parent, target.name) as draft:
            with draft.open("xb") as file:
                if replaces:
                    # Copy permissions before writing, so that private data is never exposed. Some
                    # USB and network drives do not support them.
                    with suppress(OSError):
                        shutil.copymode(target, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            _replace(draft, target)
    except OSError as error:
        cause = _CAUSES.get(error.errno or 0) or (error.strerror or str(error)).lower()
        raise WriteError(f"{quoted(path.name)} could not be saved: {cause}.") from error


def _replace(draft: Path, target: Path) -> None:
    """Rename, waiting briefly if a virus scanner or a sync client has either file open."""
    for pause in _RETRY_SECONDS:
        try:
            draft.replace(target)
            return
        except OSError as error:
            if getattr(error, "winerror", None) not in _HELD_OPEN:
                raise
        time.sleep(pause)
    draft.replace(target)


def refuse_overwriting(destination: Path, sources: Iterable[Path | None]) -> None:
    for source in filter(None, sources):
        with suppress(OSError):
            if destination.samefile(source):
                raise WriteError(
                    f"The output would replace {quoted(source.name)}, which it is made from. "
                    "Choose another name."
                )
