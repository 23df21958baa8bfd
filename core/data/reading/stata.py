"""A Stata data file (.dta), read by pandas."""

import os
import re
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from core.data import limits
from core.data.reading import encodings
from core.data.reading.options import ReadOptions
from core.data.reading.row_blocks import check_shape
from core.data.reading.sources import Source
from core.data.reading.variables import Variable, variables_source
from core.errors import ReadError
from core.wording import quoted

_START, _END = b"<stata_dta>", b"</stata_dta>"
_FIRST_UNICODE_VERSION = 118


def stata_source(path: Path, options: ReadOptions) -> Source:
    limits.check_dataset_bytes(path.stat().st_size)
    with path.open("rb") as file:
        try:
            variables, version = _read(file)
        except ReadError:
            raise
        # pandas does not validate the file, so damage can raise any exception.
        except Exception as error:
            raise ReadError(
                f"{quoted(path.name)} is a damaged Stata file, has an unknown version, or does "
                "not fit in memory. Save it again from Stata, or export it as CSV."
            ) from error
    if version >= _FIRST_UNICODE_VERSION:
        return variables_source("Stata", variables, options)
    # Older files do not declare an encoding. pandas decodes them as Latin-1, which is lossless.
    named = options.encoding and encodings.codec_name(options.encoding)
    encoding = named or encodings.detect(_evidence(variables)) or encodings.legacy_code_page()
    is_assumed = not named and encodings.is_legacy(encoding)
    errors = encodings.error_handler(is_assumed=is_assumed)
    decode = cache(lambda text: text.encode("latin-1").decode(encoding, errors))
    for position, variable in enumerate(variables):
        try:
            variables[position] = _recoded(variable, decode)
        except UnicodeError as error:
            where = f"the variable {quoted(variable.name)} has a byte that is not a valid character"
            raise encodings.wrong_encoding(path, encoding, where) from error
    source = variables_source("Stata", variables, options)
    return replace(source, cell_encoding=encoding, encoding_is_assumed=is_assumed)


def _read(file: BinaryIO) -> tuple[list[Variable], int]:
    """Return the variables and the file format version."""
    if file.read(len(_START)) == _START:
        # Value labels come last, and pandas silently ignores truncated ones.
        file.seek(-min(1024, os.fstat(file.fileno()).st_size), os.SEEK_END)
        if _END not in file.read():
            raise EOFError
    file.seek(0)
    # The row count, the formats and each variable's set of labels have no public accessor.
    reader: Any = pd.read_stata(file, iterator=True, convert_categoricals=False)
    with reader, warnings.catch_warnings(action="ignore"):
        columns = len(reader.variable_labels())
        check_shape(reader._nobs, columns)
        frame, label_sets = reader.read(), reader.value_labels()
    variables = [
        Variable(str(name), _values(series, form), label_sets.get(label_set, {}))
        for (name, series), form, label_set in zip(
            frame.items(), reader._fmtlist, reader._lbllist, strict=True
        )
    ]
    return variables, reader._format_version


def _values(series: "pd.Series[Any]", form: str) -> Any:
    if series.dtype.kind == "M":
        if not form.startswith("%ty"):
            return series.to_numpy("datetime64[ms]")
        series = series.dt.year
    if series.dtype.kind in "iuf":
        # A 4-byte float keeps its exact value, as in R and Stata: 0.1 is 0.10000000149011612.
        return series.to_numpy(np.float64)
    return series.to_numpy(object, na_value="")


def _evidence(variables: list[Variable]) -> bytes:
    """Return non-ASCII text for encoding detection, without control characters."""
    texts: dict[str, None] = {}
    for each in variables:
        strings = pd.unique(each.values) if each.values.dtype == object else ()
        every = (each.name, *each.labels.values(), *strings)
        texts |= dict.fromkeys(text for text in every if not text.isascii())
    joined = "\n".join(text[:10_000] for text in list(texts)[:1000])
    return re.sub(r"[\x00-\x1f]", " ", joined).encode("latin-1", "ignore") or b" "


def _recoded(variable: Variable, decode: Callable[[str], str]) -> Variable:
    values = variable.values
    if values.dtype == object:
        values = np.array([text if text.isascii() else decode(text) for text in values], object)
    labels = {value: decode(label) for value, label in variable.labels.items()}
    return Variable(decode(variable.name), values, labels)
