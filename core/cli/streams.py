"""The standard streams: their encoding, and a reader that has gone."""

import codecs
import errno
import io
import os
import stat
import sys
import unicodedata
from contextlib import suppress
from typing import TextIO

_UTF8_CODE_PAGE = 65001
# Plain forms of the signs that Springline prints, for code pages that lack them.
_PLAIN_SIGNS = {
    **dict.fromkeys("−–—─", "-"),
    **dict.fromkeys("“”", '"'),
    **dict.fromkeys("‘’", "'"),
    **dict.fromkeys("×·", "*"),
    **{"≤": "<=", "≥": ">=", "≈": "~", "±": "+/-", "→": "->", "…": "...", "²": "^2", "³": "^3"},
}


def set_output_encoding() -> None:
    """Write UTF-8, except into a pipe of a Windows console, whose readers use its code page."""
    codecs.register_error("springline.plain", _plain_form)
    code_page = _console_code_page()
    for stream in (sys.stdout, sys.stderr):
        if not isinstance(stream, io.TextIOWrapper):
            continue
        if code_page and _is_pipe(stream):
            with suppress(LookupError):
                stream.reconfigure(encoding=f"cp{code_page}", errors="springline.plain")
                continue
        # Bytes of an argument that the locale could not decode go back out as they came.
        stream.reconfigure(encoding="utf-8", errors="surrogateescape")


def is_closed_pipe(error: OSError) -> bool:
    """Whether a reader such as `head` has closed the pipe. Windows reports that as EINVAL."""
    if sys.platform == "win32" and error.errno == errno.EINVAL and error.filename is None:
        return _is_pipe(sys.stdout)
    return isinstance(error, BrokenPipeError)


def _console_code_page() -> int | None:
    """None if there is no Windows console, or if UTF-8 is asked for."""
    code_page = 0
    if sys.platform == "win32" and os.environ.get("PYTHONUTF8") != "1":
        import ctypes

        code_page = ctypes.windll.kernel32.GetConsoleOutputCP()
    return None if code_page in (0, _UTF8_CODE_PAGE) else code_page


def _is_pipe(stream: TextIO) -> bool:
    try:
        return stat.S_ISFIFO(os.fstat(stream.fileno()).st_mode)
    except (OSError, ValueError):
        return False


def _plain_form(error: UnicodeError) -> tuple[str, int]:
    """Spell a sign in ASCII. Any other character becomes an escape, so that names stay distinct."""
    if not isinstance(error, UnicodeEncodeError):
        raise error
    character = error.object[error.start]
    if unicodedata.category(character) == "Zs":
        return " ", error.start + 1
    escape = character.encode("ascii", "backslashreplace").decode()
    return _PLAIN_SIGNS.get(character, escape), error.start + 1
