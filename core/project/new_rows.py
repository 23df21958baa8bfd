"""Rows to predict or validate on, read in the manner of the model's own table."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from core.data.reading import Loaded, Reading, ReadOptions, read_table, read_text
from core.data.reading.formats import open_source, reading_errors
from core.data.reading.sources import Source, text_source
from core.data.table import Column, Kind, Table
from core.errors import ReadError, SpringlineError
from core.model.design.matching import matched_columns
from core.model.design.spec import HoldOut, Validation
from core.project.document import Document
from core.project.written_rows import WrittenRows
from core.wording import listed, quoted

Reader = Callable[[ReadOptions], Loaded]


@dataclass(frozen=True, eq=False)
class NewRows:
    table: Table
    reading: Reading
    written: WrittenRows
    # The marks of a CSV file that looks like the rows' own.
    separator: str
    decimal: str

    def notes(self, inputs: Sequence[str]) -> tuple[str, ...]:
        """What was assumed in reading the rows, but for columns that only pass through."""
        used = {column.name for name in inputs if (column := _find(self.table, name))}
        # Numbers that can be read two ways may be written with another mark.
        numbers = {column.name for column in self.table.columns if column.kind is Kind.NUMBER}
        doubts = {doubt.sentence for doubt in self.reading.assumptions if doubt.column in numbers}

        def matters(note: str) -> bool:
            about_columns = re.match("(In )?“", note) and " more, " not in note
            return not about_columns or note in doubts or any(quoted(n) in note for n in used)

        return tuple(filter(matters, self.reading.notes))


def rows_from_file(path: Path, document: Document, options: ReadOptions | None = None) -> NewRows:
    """Without a header, only a model's single input can be told from the file's single column."""
    features = document.spec.features
    orders = [features] if len(features) == 1 else []
    with reading_errors(path):
        changed = path.stat().st_mtime_ns
        loaded = _read(partial(read_table, path), options or ReadOptions(), document, orders)
        rows = _with_cells(loaded, open_source(path, loaded.reading.options))
        # Or the cells would stand beside the predictions for other rows.
        if path.stat().st_mtime_ns != changed:
            raise ReadError(f"{quoted(path.name)} changed while it was read. Try again.")
    return rows


def rows_from_text(text: str, document: Document) -> NewRows:
    """Without a header, the columns are the inputs in order, or all the table's."""
    orders = [document.spec.features, document.table.names]
    loaded = _read(partial(read_text, text), ReadOptions(), document, orders)
    return _with_cells(loaded, text_source(text, loaded.reading.options))


def _with_cells(loaded: Loaded, source: Source) -> NewRows:
    table, reading = loaded.table, loaded.reading
    written = WrittenRows.of(source, [column.name for column in reading.columns])
    has_semicolons = reading.separator == ";"
    decimal = "," if has_semicolons and _are_whole(table, written) else reading.decimal
    separator = ";" if has_semicolons or decimal == "," else ","
    return NewRows(table, reading, written, separator, decimal)


def _are_whole(table: Table, written: WrittenRows) -> bool:
    """Whether no number shows a decimal point."""
    return not any(
        (np.modf(column.values)[0] ** 2 > 0).any() or any("." in str(r[p]) for r in written.head)
        for p, column in enumerate(table.columns)
        if column.kind is Kind.NUMBER
    )


def validation_from_file(
    path: Path, document: Document, options: ReadOptions | None = None
) -> tuple[Validation, tuple[str, ...]]:
    """A second file to validate on, and what was assumed in reading it."""
    rows = _read(partial(read_table, path), options or ReadOptions(), document, [])
    try:
        for name in document.spec.columns:
            rows.table.find(name)
    except SpringlineError as error:
        raise ReadError(f"{quoted(path.name)} cannot validate this model. {error}") from error
    old = document.spec.validation
    notes = tuple(f"In the validation file: {note}" for note in rows.reading.notes)
    return replace(old, method=HoldOut.FILE, table=rows.table, source=path.name), notes


def _read(
    read: Reader, options: ReadOptions, document: Document, orders: Sequence[Sequence[str]]
) -> Loaded:
    if document.reading and not options.missing:
        options = replace(options, missing=document.reading.options.missing)
    like, features = document.table, document.spec.features
    loaded, names = read(options), None
    if orders and not options.header and any(_find(loaded.table, n) is None for n in features):
        bare = read(replace(options, header=False)) if loaded.reading.header else loaded
        names = next((each for each in orders if len(each) == len(bare.table.columns)), None)
        if names and (bare is loaded or _starts_with_data(_named(bare.table, names), document)):
            loaded = bare
        else:
            names = None
    spelled = dict(zip(loaded.table.names, names or loaded.table.names, strict=True))
    options, notes = loaded.reading.options, []
    for doubt in loaded.reading.assumptions:
        # Where a cell can be read two ways, it most likely follows the model's own table.
        if doubt.column and (own := _find(like, spelled[doubt.column])):
            new = loaded.table[doubt.column]
            if own.kind is new.kind is Kind.DATE and own.day_first and not new.day_first:
                options = options.with_column(new.name, day_first=True)
                notes.append(f"Read {quoted(own.name)} with the day first, as in the table.")
            elif own.kind is new.kind is Kind.NUMBER and own.decimal == "," != new.decimal:
                options = options.with_column(new.name, decimal=",")
                notes.append(f"Read {quoted(own.name)} with a decimal comma, as in the table.")
            elif own.kind is new.kind is Kind.TEXT:
                # The model may tell apart two spellings that these rows alone would merge.
                options = options.with_column(new.name, kind=Kind.TEXT)
    if options != loaded.reading.options:
        loaded = read(options)
    if names:
        notes.append(f"With no header, the columns were taken as {listed(names)}.")
    table = _named(loaded.table, names) if names else loaded.table
    return Loaded(table, replace(loaded.reading, notes=(*loaded.reading.notes, *notes)))


def _find(table: Table, name: str) -> Column | None:
    with suppress(SpringlineError):
        return table.find(name)
    return None


def _named(table: Table, names: Iterable[str]) -> Table:
    return Table(tuple(replace(c, name=name) for c, name in zip(table.columns, names, strict=True)))


def _starts_with_data(table: Table, document: Document) -> bool:
    """Whether the first row holds values of the inputs, though it looked like a header."""
    like = document.table
    return all(
        column.text_at(0) in like[column.name].categories[1]
        if column.kind is Kind.TEXT
        else not column.is_stray(0)
        for column in matched_columns(table, like, document.spec.features).columns
    )
