"""Detect a file's format from its content, and turn system errors into ReadError."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from core.data import limits
from core.data.reading.arff import arff_source, is_arff
from core.data.reading.options import ReadOptions
from core.data.reading.sources import Source, file_source
from core.errors import ReadError
from core.wording import quoted

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# Before Stata 13, a file starts with its version, its byte order and the number 1.
_STATA = re.compile(rb"<stata_dta>|[\x66-\x73][\x00-\x02]\x01")
_SPSS = re.compile(rb"\$FL[23]@\(#\)|\$FL[23].{60}(?:[\2\3]\0\0\0|\0\0\0[\2\3])", re.DOTALL)
_ENCRYPTED_SPSS = b"\x1c" + bytes(7) + b"ENCRYPTED"
_OTHER_FORMATS = {
    (b"%PDF",): "a PDF document",
    (b"<?xml", b"<!doctype", b"<html", b"<table"): "a web page or XML",
    (b'{"', b"[{", b"{\n", b"{\r", b"[\n", b"[\r"): "JSON",
    (b"\x1f\x8b",): "a compressed file",
}


def open_source(path: Path, options: ReadOptions) -> Source:
    r"""Open a file of any size and detect its layout, without parsing all its rows.

    Parameters
    ----------
    path : pathlib.Path
        A file of any format that `read_table` accepts.
    options : ReadOptions
        Settings that override what is detected.

    Returns
    -------
    Source
        The file's `layout` and `blocks`, to pass to `Scan`.

    Examples
    --------
    >>> import tempfile
    >>> from core.data.reading.scan import Scan
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = Path(folder, "points.csv")
    ...     _ = path.write_text("x,y\n1,2\n3,5\n")
    ...     scan = Scan(open_source(path, ReadOptions()), ReadOptions())
    ...     rows = sum(table.row_count for table in scan.tables())
    >>> rows, scan.settle()
    (2, True)
    """
    with reading_errors(path):
        return _reader_of(path)(path, options)


@contextmanager
def reading_errors(path: Path) -> Iterator[None]:
    """Convert OS, decoding and memory errors to ReadError."""
    try:
        yield
    except FileNotFoundError as error:
        raise ReadError(f"There is no file {quoted(str(path))}.") from error
    except OSError as error:
        cause = (error.strerror or str(error)).lower()
        raise ReadError(f"{quoted(path.name)} cannot be read: {cause}.") from error
    except UnicodeError as error:
        raise ReadError(f"{quoted(path.name)} is not in that encoding.") from error
    except MemoryError as error:
        raise limits.TooLargeError(f"{quoted(path.name)} does not fit in memory.") from error


def is_workbook(path: Path) -> bool:
    """Return whether the file is not plain text. Other formats have their own size limits."""
    return _reader_of(path) is not file_source


def _reader_of(path: Path) -> Callable[[Path, ReadOptions], Source]:
    """Return the reader for the file's format. Raises ReadError for an unsupported one."""
    name = quoted(path.name or str(path))
    if path.exists() and not path.is_file():
        raise ReadError(f"{name} is a {'folder' if path.is_dir() else 'device'}, not a file.")
    with path.open("rb") as file:
        start = file.read(128)
    if not start:
        raise ReadError(f"{name} is empty.")
    for signatures, what in _OTHER_FORMATS.items():
        if start.lstrip().lower().startswith(tuple(each.lower() for each in signatures)):
            raise ReadError(f"{name} is {what}. Save the table as CSV or xlsx.")
    if start.startswith(_WORKBOOKS):
        from core.data.reading.workbooks import workbook_source

        return workbook_source
    if _STATA.match(start):
        from core.data.reading.stata import stata_source

        return stata_source
    if _SPSS.match(start):
        from core.data.reading.spss import spss_source

        return spss_source
    if start.startswith(_ENCRYPTED_SPSS):
        raise ReadError(f"{name} is an SPSS file with a password. Save a copy without it.")
    return arff_source if is_arff(path) else file_source
