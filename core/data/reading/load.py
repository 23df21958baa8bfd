"""Read a file or clipboard text into a table in memory."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from core.arrays import Floats, Texts
from core.data import limits
from core.data.reading.blocks import Block, reason_array, with_reasons
from core.data.reading.describe import describe, extremes_of, invalid_cells
from core.data.reading.formats import is_workbook, open_source, reading_errors
from core.data.reading.options import ReadOptions
from core.data.reading.originals import Originals
from core.data.reading.result import Loaded
from core.data.reading.scan import Scan
from core.data.reading.sources import Source, text_source
from core.data.table import Column, distinct_names
from core.wording import quoted

_DEFAULTS = ReadOptions()


def read_table(path: Path, options: ReadOptions = _DEFAULTS, *, keeps_text: bool = True) -> Loaded:
    r"""Read a file into a table.

    The format, encoding, separator, header and column types are detected from the content.
    Rows that are not data, such as totals, stay in the table and are marked as excluded.

    Parameters
    ----------
    path : pathlib.Path
        A delimited text file, an xlsx, xls or ods workbook, or a Stata, SPSS or ARFF file.
    options : ReadOptions, optional
        Settings that override what is detected.
    keeps_text : bool, optional
        False saves as much memory as the file's size. The file must then stay unchanged, since it
        is read again if the cells are needed as they were written.

    Returns
    -------
    Loaded
        The `table`, and a `reading` with the detected settings, notes and questions.

    Raises
    ------
    core.SpringlineError
        If the file is missing, damaged, of an unsupported format or too large.

    Examples
    --------
    >>> import tempfile
    >>> from pathlib import Path
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = Path(folder, "air.csv")
    ...     _ = path.write_text("hour;ozone\n1;2,5\n2;-200\n3;3,1\n")
    ...     loaded = read_table(path, ReadOptions(missing=("-200",)))
    >>> loaded.table["ozone"].values.tolist()
    [2.5, nan, 3.1]
    >>> loaded.reading.separator, loaded.reading.decimal
    (';', ',')
    """
    with reading_errors(path):
        size = path.stat().st_size
        if size > limits.MAX_FILE_BYTES and options.max_rows is None and not is_workbook(path):
            raise limits.TooLargeError(
                f"{quoted(path.name)} is {size / 1e9:,.1f} GB, and at most "
                f"{limits.MAX_FILE_BYTES / 1e9:,.0f} GB can be opened for editing."
            )
        return _load(open_source(path, options), options, keeps_text)


def read_text(text: str, options: ReadOptions = _DEFAULTS) -> Loaded:
    r"""Read delimited text, such as the clipboard's, by the same rules as `read_table`.

    Parameters
    ----------
    text : str
        The table, with one row per line.
    options : ReadOptions, optional
        Settings that override what is detected.

    Returns
    -------
    Loaded
        The `table`, and a `reading` with the detected settings, notes and questions.

    Examples
    --------
    >>> table = read_text("shop,sales\nA,120\nB,233\nC,417\nTotal,770").table
    >>> table.row_count, table.data_only().row_count
    (4, 3)
    """
    return _load(text_source(text, options), options)


def _load(source: Source, options: ReadOptions, keeps_text: bool = True) -> Loaded:
    scan, layout = Scan(source, options), source.layout
    while True:
        buffers, blocks = [_ColumnBuffer() for _ in layout.names], list[Block]()
        for block, piece, fraction in scan.pieces():
            if scan.row_count * len(buffers) > limits.MAX_CELLS:
                raise limits.TooLargeError(
                    f"The table has more than {limits.MAX_CELLS:,} cells, the most that can be "
                    "opened for editing."
                )
            for buffer, column in zip(buffers, piece.columns, strict=True):
                buffer.add(column, fraction)
            blocks += [block] * (keeps_text and isinstance(block.content, str))
        if scan.settle():
            break
    # Keep the text blocks, since the file may change. A sheet is already in memory, in a more
    # compact form.
    originals = Originals(layout, lambda: blocks or (block for block, _ in source.blocks()))
    columns = [
        replace(
            convention.column(name, *buffers[position].finish()), written=originals.column(position)
        )
        for position, (name, convention) in enumerate(
            zip(layout.names, scan.plan.conventions, strict=True)
        )
    ]
    # An unnamed column of markers such as NA is not empty.
    has_marks = [bool(tally.marks) for tally in scan.tallies]
    columns = [*without_padding(columns, layout.is_named, has_marks), *_overflow_column(scan)]
    table = with_reasons(columns, reason_array(scan.rows.reasons, scan.row_count))
    if options.max_rows is not None:
        table = table.take(slice(options.max_rows))
    return Loaded(table, describe(scan, table, invalid_cells(table), extremes_of(table), table))


def _overflow_column(scan: Scan) -> list[Column]:
    if not scan.rows.overflow:
        return []
    texts = np.full(scan.row_count, None)
    texts[list(scan.rows.overflow)] = list(scan.rows.overflow.values())
    return [Column.of_texts(distinct_names([*scan.source.layout.names, ""])[-1], texts)]


def without_padding(
    columns: list[Column], is_named: Sequence[bool], has_marks: Sequence[bool]
) -> tuple[Column, ...]:
    """Drop empty unnamed columns. Without a header, drop only leading and trailing ones."""
    kept = [
        position
        for position, column in enumerate(columns)
        if is_named[position]
        or has_marks[position]
        or column.texts is not None
        or not np.isnan(column.values).all()
    ] or list(range(len(columns)))
    return tuple(columns[p] for p in (kept if any(is_named) else range(kept[0], kept[-1] + 1)))


class _ColumnBuffer:
    """A growing column. Concatenating the blocks at the end would double the peak memory."""

    def __init__(self) -> None:
        self._values = np.empty(0)
        self._length = 0
        self._texts: list[tuple[int, Texts]] = []

    def add(self, piece: Column, fraction: float) -> None:
        """Append a block. `fraction` is the part of the file read so far."""
        start, self._length = self._length, self._length + len(piece)
        if self._length > len(self._values):
            # Over-allocate: pages that are never written use no memory.
            likely = min(1.5 * self._length / max(fraction, 1e-3), 100 * self._length)
            larger = np.empty(int(max(likely, 2 * self._length)) if start else self._length)
            larger[:start] = self._values[:start]
            self._values = larger
        self._values[start : self._length] = piece.values
        if piece.texts is not None:
            self._texts.append((start, piece.texts))

    def finish(self) -> tuple[Floats, Texts | None]:
        self._values.resize(self._length, refcheck=False)
        if not self._texts:
            return self._values, None
        texts = np.full(self._length, None)
        while self._texts:
            start, piece = self._texts.pop()
            texts[start : start + len(piece)] = piece
        return self._values, texts
