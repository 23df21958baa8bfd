"""An SPSS data file (.sav or .zsav), read by pyreadstat."""

import re
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from core.data import limits
from core.data.isolated import CrashError, call_isolated
from core.data.reading.encodings import ENCODING_HINT, codec_name
from core.data.reading.options import ReadOptions
from core.data.reading.row_blocks import check_shape
from core.data.reading.sources import TASK, Source
from core.data.reading.variables import Variable, variables_source
from core.errors import ReadError
from core.wording import quoted

# Dates and durations are stored as seconds, and only their display format marks them.
_DATE_FORMAT = re.compile(r"[AEJS]?DATE|YMDHMS|MOYR|QYR|WKYR")
_DURATION_FORMAT = re.compile(r"[DM]?TIME")
_ORIGIN = np.datetime64("1582-10-14", "ms")
_SECONDS_TO_YEAR_9999 = 2.656e11


def spss_source(path: Path, options: ReadOptions) -> Source:
    limits.check_dataset_bytes(path.stat().st_size)
    encoding = options.encoding and codec_name(options.encoding)
    try:
        # Some damaged files crash the library.
        variables = call_isolated(partial(read_variables, path, encoding), TASK)
    except CrashError as error:
        raise _damaged(path) from error
    return variables_source("SPSS", variables, options)


def _damaged(path: Path) -> ReadError:
    return ReadError(
        f"{quoted(path.name)} is a damaged SPSS file. Save it again from SPSS, or export it as CSV."
    )


def read_variables(path: Path, encoding: str | None) -> list[Variable]:
    try:
        return _read(path, encoding)
    except (ReadError, MemoryError, ImportError, PermissionError):
        raise
    except Exception as error:
        if isinstance(error, UnicodeError) or re.search("encoding|character set", str(error)):
            raise ReadError(
                f"The text in {quoted(path.name)} is not in the encoding "
                f"{encoding or 'that the file names'}. Choose another encoding, or save the file "
                "again from SPSS."
            ).with_option_hint(ENCODING_HINT) from error
        raise _damaged(path) from error


def _read(path: Path, encoding: str | None) -> list[Variable]:
    from pyreadstat import read_sav

    def read(**part: Any) -> Any:
        # Pass a file object, because the library cannot open every non-ASCII path.
        with path.open("rb") as file:
            return read_sav(file, encoding=encoding, disable_datetime_conversion=True, **part)

    _, about = read(metadataonly=True)
    names, declared_rows = about.column_names, about.number_rows or 0
    strings = [name for name in names if about.readstat_variable_types[name] == "string"]
    row_bytes = sum(about.variable_storage_width.values())
    _check_size(declared_rows, len(names), row_bytes)
    # Strings are stored padded, so read in chunks and check their real length.
    step = max(1, min(limits.MAX_TEXT_BYTES // row_bytes, limits.MAX_DATASET_CELLS // len(names)))
    parts, rows, text = [], 0, 0
    while not declared_rows or rows < declared_rows:
        part, _ = read(row_offset=rows, row_limit=step)
        parts.append(part)
        rows += len(part)
        _check_size(rows, len(names), row_bytes)
        limits.check_text(text := text + sum(int(part[name].str.len().sum()) for name in strings))
        if len(part) < step:
            break
    if rows < declared_rows:
        raise EOFError
    return [
        Variable(
            name or "",
            _values(
                pd.concat([part[name] for part in parts]),
                about.original_variable_types[name] or "",
                is_string=name in strings,
            ),
            about.variable_value_labels.get(name, {}),
        )
        for name in names
    ]


def _check_size(rows: int, columns: int, row_bytes: int) -> None:
    check_shape(rows, columns)
    if rows * row_bytes > limits.MAX_PADDED_BYTES:
        raise ReadError(
            f"The file unpacks to {rows * row_bytes / 1e6:,.0f} MB, and the limit is "
            f"{limits.MAX_PADDED_BYTES / 1e6:,.0f} MB. Save it without its widest string variables."
        )


def _values(series: "pd.Series[Any]", form: str, *, is_string: bool) -> Any:
    if is_string:
        return series.to_numpy(object, na_value="")
    values = series.to_numpy(np.float64)
    is_date = _DATE_FORMAT.match(form)
    if not (is_date or _DURATION_FORMAT.match(form)):
        return values
    if ((values < 0) | (values > _SECONDS_TO_YEAR_9999)).any():
        return values
    spans = np.round(values * 1000).astype("timedelta64[ms]")
    return _ORIGIN + spans if is_date else spans
