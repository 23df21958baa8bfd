"""Detect a text file's encoding, and decode it without replacement characters."""

import codecs
import locale
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import TextIO

from core.data import limits
from core.errors import NoSuchColumnError, ReadError
from core.progress import report
from core.wording import quoted

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16")
_PLAIN_ASCII = bytes(range(32, 127)) + b"\t\r\n"
_WESTERN = "cp1252"
# The Windows (and so Excel) code page for each language. The first match wins.
_CODE_PAGES = {
    "cp1250": "bs|cs|hr|hu|pl|ro|sk|sl|sq|sr.*lat.*",
    "cp1251": "be|bg|kk|ky|mk|mn|ru|sr|tg|tt|uk",
    "cp1253": "el",
    "cp1254": "az|tr|uz",
    "cp1255": "he",
    "cp1256": "ar|fa|ur",
    "cp1257": "et|lt|lv",
    "cp1258": "vi",
    "cp874": "th",
    "cp932": "ja",
    "cp949": "ko",
    "cp950": "zh.(hant|tw|hk|mo)",
    "gbk": "zh",
}
_AS_WINDOWS = "springline-as-windows"
ENCODING_HINT = "To choose the encoding, add: --encoding NAME"
_CHUNK_BYTES = 1 << 16
_MAX_SAMPLE_BYTES = 1 << 22
_TOP_LINES = 100


def choose_encoding(path: Path, named: str | None) -> tuple[str, bool]:
    """Return the codec name, and whether it is an assumed legacy code page."""
    if named:
        return codec_name(named), False
    if (encoding := detect(_evidence(path))) is None:
        raise ReadError(
            f"{quoted(path.name)} holds bytes that are not text, such as NUL, and it is not a "
            "workbook. Open a CSV, text, xlsx, xls, ods, Stata, SPSS or ARFF file, or choose "
            "the encoding."
        )
    return encoding, is_legacy(encoding)


def codec_name(encoding: str) -> str:
    try:
        "".encode(encoding)
    except (LookupError, ValueError) as error:
        raise ReadError(f"There is no encoding {quoted(encoding)}.") from error
    return codecs.lookup(encoding).name


def is_legacy(encoding: str) -> bool:
    return encoding not in _UNICODE


def detect(data: bytes) -> str | None:
    """Return ASCII, UTF-8, UTF-16 or the local code page, or None for binary data."""
    # Most files are plain ASCII, and need not wait for chardet to load.
    if data and not data.translate(None, _PLAIN_ASCII):
        return "ascii"
    import chardet

    page = legacy_code_page()
    # Given several code pages, chardet misreads short Western files.
    found = chardet.detect(
        data,
        max_bytes=len(data) + 1,
        include_encodings=(*_UNICODE, page),
        no_match_encoding=page,
        compat_names=False,
    )["encoding"]
    # chardet reports some code pages under the name of a related one.
    return page if found and is_legacy(found) else found


def legacy_code_page() -> str:
    """Return the system's code page, or else the Windows one for the user's language."""
    with suppress(LookupError):
        own = codecs.lookup(locale.getencoding()).name
        # Prefer Windows-1252 to Latin-1: it has the same letters plus the euro sign.
        if own not in (*_UNICODE, "iso8859-1"):
            return own
    language = _language().lower()
    pages = (
        page for page, names in _CODE_PAGES.items() if re.match(f"({names})(?![a-z])", language)
    )
    return next(pages, _WESTERN)


def _language() -> str:
    """Return the user's locale name, such as "ru_RU.UTF-8"."""
    for variable in ("LC_ALL", "LANG"):
        if name := os.environ.get(variable):
            return name
    # macOS sets neither variable for a program started from the Finder.
    with suppress(OSError, ValueError, RuntimeError):
        if sys.platform == "darwin":
            import plistlib

            settings = Path.home() / "Library/Preferences/.GlobalPreferences.plist"
            return str(plistlib.loads(settings.read_bytes()).get("AppleLocale", ""))
    return ""


def _evidence(path: Path) -> bytes:
    """Return a sample for detection: the start of the file and later non-ASCII chunks."""
    with path.open("rb") as file:
        evidence = file.read(_CHUNK_BYTES) + file.readline(_CHUNK_BYTES)
        while len(evidence) < _MAX_SAMPLE_BYTES and (more := file.read(4 * _CHUNK_BYTES)):
            report("Reading")
            more += file.readline(_CHUNK_BYTES)
            if not more.isascii():
                evidence += more
    return evidence


def _as_windows(error: UnicodeError) -> tuple[str | bytes, int]:
    """Codec error handler that maps unassigned bytes to C1 controls, as Windows does."""
    if isinstance(error, UnicodeDecodeError) and error.encoding == "charmap":
        byte = error.object[error.start]
        if 0x80 <= byte <= 0x9F:
            return chr(byte), error.start + 1
    if isinstance(error, UnicodeEncodeError) and 0x80 <= ord(error.object[error.start]) <= 0x9F:
        return error.object[error.start].encode("latin-1"), error.start + 1
    raise error


codecs.register_error(_AS_WINDOWS, _as_windows)


def error_handler(*, is_assumed: bool) -> str:
    """Be lenient for an assumed code page, so the file opens and the user can pick another."""
    return _AS_WINDOWS if is_assumed else "strict"


@contextmanager
def open_text(path: Path, encoding: str, *, is_assumed: bool) -> Iterator[TextIO]:
    """Open a text file. An undecodable byte raises a ReadError with its position."""
    errors = error_handler(is_assumed=is_assumed)
    try:
        with path.open(encoding=encoding, errors=errors) as file:
            yield file
    except UnicodeError as error:
        raise wrong_encoding(path, encoding, _first_bad_byte(path, encoding, errors)) from error


def wrong_encoding(path: Path, encoding: str, evidence: str) -> ReadError:
    return ReadError(
        f"{quoted(path.name)} is not in the encoding {encoding}: {evidence}. Choose another "
        "encoding, or save the file as UTF-8."
    ).with_option_hint(ENCODING_HINT)


def _first_bad_byte(path: Path, encoding: str, errors: str) -> str:
    """Describe the first undecodable byte.

    UnicodeDecodeError offsets are relative to the decoder's buffer, so the file is decoded again.
    """
    decoder = codecs.getincrementaldecoder(encoding)(errors)
    line, ended_in_return = 1, False
    with path.open("rb") as file:
        size = _CHUNK_BYTES
        while True:
            state, data = decoder.getstate(), file.read(size)
            try:
                text = decoder.decode(data, final=not data)
            except UnicodeDecodeError as error:
                if len(data) > 1:
                    # Retry byte by byte to count the lines before the bad one.
                    decoder.setstate(state)
                    file.seek(-len(data), os.SEEK_CUR)
                    size = 1
                    continue
                position = file.tell() - len(error.object) + error.start
                return (
                    f"byte {position + 1:,} (0x{error.object[error.start]:02X}), on line "
                    f"{line:,}, is not a valid character"
                )
            except UnicodeError:
                return "it does not start with a byte-order mark"
            if not data:
                return "it changed while it was read"
            if text:
                line += len(re.findall("\r\n?|\n", text)) - (ended_in_return and text[0] == "\n")
                ended_in_return = text[-1] == "\r"
                report("Reading")


@contextmanager
def encoding_named(is_assumed: bool) -> Iterator[None]:
    """Add an encoding hint to a NoSuchColumnError if the encoding was assumed."""
    try:
        yield
    except NoSuchColumnError as error:
        if not is_assumed:
            raise
        raise NoSuchColumnError(
            f"{error} If their letters look wrong, choose another encoding, such as cp1250, "
            "cp1251 or cp932."
        ).with_option_hint(ENCODING_HINT) from error


def recoded(text: str, read_as: str, encoding: str) -> str:
    """Undo decoding as `read_as`, and decode the bytes as `encoding`."""
    try:
        return text.encode(read_as, _AS_WINDOWS).decode(encoding)
    except (UnicodeError, LookupError) as error:
        raise ReadError(f"The table's text is not in the encoding {encoding}.") from error


def header_in(path: Path, encoding: str, line: int) -> str | None:
    """Return a line that previews `encoding`, or None if it does not decode.

    This is line number `line` (zero-based) or, if that is ASCII, the first non-ASCII line near the
    top.
    """
    try:
        # With surrogateescape, a bad byte further down does not prevent the preview.
        with path.open(encoding=encoding, errors="surrogateescape") as file:
            lines = iter(lambda: file.readline(limits.MAX_LINE_LENGTH), "")
            shown = other = None
            for number, each in enumerate(islice(lines, line + _TOP_LINES)):
                text = each.removeprefix("\ufeff").removesuffix("\n")
                if number == line:
                    shown = text
                if not text.isascii() and (other is None or number == line):
                    other = text
                if other and number >= line:
                    break
    except (OSError, LookupError, ValueError):
        return None
    shown = other or shown
    return None if shown is None or re.search("[\0\udc80-\udcff]", shown) else shown
