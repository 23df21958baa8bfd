"""Rows to predict or validate on, read with the same conventions as the model's table."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from core.data.cells.columns import options_like
from core.data.formulas.columns import without_formulas
from core.data.formulas.sources import needed_columns, source_columns
from core.data.notes import Note
from core.data.reading import Loaded, Reading, ReadOptions, read_table, read_text
from core.data.reading.scan import overrides_for
from core.data.reading.wording import sentences
from core.data.table import Column, Kind, Table
from core.errors import ReadError, SpringlineError
from core.model.design.matching import columns_read, matched_columns
from core.model.design.spec import HoldOut, Validation
from core.project.document import Document
from core.project.editing.questions import questions_about, require_answers
from core.wording import quoted

Reader = Callable[[ReadOptions], Loaded]
HEAD_ROWS = 200
# Numbers that can be read two ways may be handed back with another decimal mark.
_DECIMAL_CODES = ("read_as_decimal", "read_as_thousands")


@dataclass(frozen=True, eq=False)
class NewRows:
    table: Table
    reading: Reading
    # The separator and decimal mark for writing the rows back in their own style.
    separator: str
    decimal: str
    # The columns that the model's formulas read.
    sources: tuple[str, ...] = ()

    def notes(self, inputs: Sequence[str]) -> tuple[str, ...]:
        """What was assumed in reading the rows, but for columns that only pass through."""
        names = (*inputs, *self.sources)
        used = {None, *(column.name for name in names if (column := _find(self.table, name)))}
        return sentences(
            note
            for note in self.reading.messages
            if not note.is_question and (note.column in used or note.code in _DECIMAL_CODES)
        )


def rows_from_file(path: Path, document: Document, options: ReadOptions | None = None) -> NewRows:
    """Without a header, only a model's single input can be told from the file's single column."""
    sources = _sources(document)
    orders = [sources] if len(sources) == 1 else []
    read = partial(read_table, path)
    return _new_rows(_read(read, options or ReadOptions(), document, orders), document)


def rows_from_text(text: str, document: Document) -> NewRows:
    """Without a header, the columns are the inputs in order, or all the table's."""
    orders = [_sources(document), document.table.names, without_formulas(document.table).names]
    return _new_rows(_read(partial(read_text, text), ReadOptions(), document, orders), document)


def _sources(document: Document) -> tuple[str, ...]:
    return source_columns(document.table, document.spec.features)


def _new_rows(loaded: Loaded, document: Document) -> NewRows:
    table, reading = loaded.table.data_only(), loaded.reading
    # A prediction for a row that may be a total does no harm.
    about_columns = [note for note in reading.questions if note.column is not None]
    _require_answers(about_columns, table, _sources(document), "In the new rows: ")
    has_semicolons = reading.separator == ";"
    decimal = "," if has_semicolons and _are_whole(table) else reading.decimal
    separator = ";" if has_semicolons or decimal == "," else ","
    return NewRows(table, reading, separator, decimal, _sources(document))


def _require_answers(notes: Sequence[Note], table: Table, names: Iterable[str], where: str) -> None:
    used = [column.name for name in names if (column := _find(table, name))]
    require_answers(questions_about(notes, table, used), where)


def _are_whole(table: Table) -> bool:
    """Whether no number shows a decimal point."""
    return not any(
        (np.modf(column.values)[0] ** 2 > 0).any()
        or any("." in str(cell) for cell in column.take(slice(HEAD_ROWS)).cells())
        for column in table.columns
        if column.kind is Kind.NUMBER
    )


def validation_from_file(
    path: Path, document: Document, options: ReadOptions | None = None
) -> tuple[Validation, tuple[str, ...]]:
    """A second file to validate on, and what was assumed in reading it."""
    rows = _read(partial(read_table, path), options or ReadOptions(), document, [])
    used = columns_read(rows.table, document.table, document.spec.columns)[0]
    try:
        for name in used:
            rows.table.find(name)
    except SpringlineError as error:
        raise ReadError(f"{quoted(path.name)} cannot validate this model. {error}") from error
    where = "In the validation file: "
    _require_answers(rows.reading.questions, rows.table, used, where)
    table = Table(rows.table.data_only().columns)
    validation = replace(
        document.spec.validation, method=HoldOut.FILE, table=table, source=path.name
    )
    return validation, tuple(where + note for note in rows.reading.notes)


def _read(
    read: Reader, options: ReadOptions, document: Document, orders: Sequence[Sequence[str]]
) -> Loaded:
    if document.reading and not options.missing:
        options = replace(options, missing=document.reading.options.missing)
    like, used = document.table, needed_columns(document.table, document.spec.columns)
    loaded, names = read(options), None
    features = columns_read(loaded.table, like, document.spec.features)[0]
    if orders and not options.header and any(_find(loaded.table, n) is None for n in features):
        bare = read(replace(options, header=False)) if loaded.reading.header else loaded
        names = next((each for each in orders if len(each) == len(bare.table.columns)), None)
        if names and (bare is loaded or _starts_with_data(_named(bare.table, names), document)):
            loaded = bare
        else:
            names = None
    spelled = dict(zip(loaded.table.names, names or loaded.table.names, strict=True))
    options, notes = loaded.reading.options, list[Note]()
    for name, meant in spelled.items():
        own, codes = (
            _find(like, meant),
            {n.code for n in loaded.reading.messages if n.column == name},
        )
        if own is not None and own.name in used:
            [specified] = map(vars, overrides_for([name], options))
            inherited = _inherited_options(own, loaded.table[name], codes)
            if inherited := {
                key: value for key, value in inherited.items() if specified[key] is None
            }:
                options = options.with_column(name, **inherited)
                notes += [Note("as_in_table", column=name)] * ("kind" not in inherited)
    if options != loaded.reading.options:
        loaded = read(options)
    reading = replace(loaded.reading, messages=(*loaded.reading.messages, *notes))
    if not names:
        return Loaded(loaded.table, reading)
    messages = [replace(n, column=n.column and spelled[n.column]) for n in reading.messages]
    messages.append(Note("columns_in_order", {"names": tuple(names)}))
    return Loaded(_named(loaded.table, names), replace(reading, messages=tuple(messages)))


def _inherited_options(own: Column, new: Column, codes: set[str]) -> dict[str, object]:
    """Where cells can be read in two ways, they most likely follow the model's own column."""
    like, inherited = options_like(own), dict[str, object]()
    if own.kind is Kind.TEXT:
        # The model may tell apart two spellings, or know a level NA, that these rows alone do not.
        if new.kind is not Kind.TEXT or codes or new.missing.any():
            inherited = {"kind": Kind.TEXT, "na_is_level": "NA" in own.categories[1]}
    elif own.kind is Kind.DATE:
        # Dates that were all written year first say nothing about the order of others.
        if codes & {"date_order", "read_day_first", "read_month_first"} and own.texts is not None:
            inherited["day_first"] = own.day_first
        if codes & {"short_years", "century"}:
            inherited["first_year"] = like.first_year
    elif new.kind is Kind.TEXT:
        inherited = {"kind": Kind.NUMBER, "unit": like.unit}
    else:
        if "decimal_mark" in codes or (codes & {*_DECIMAL_CODES} and own.decimal == ","):
            inherited["decimal"] = own.decimal
        if "level_or_missing" in codes:
            inherited["kind"] = Kind.NUMBER
        if own.unit and (new.unit not in ("", own.unit) or "mixed_scales" in codes):
            inherited["unit"] = own.unit
        if own.is_time and (own.day_start != new.day_start or "midnight" in codes):
            inherited |= {"day_start": own.day_start, "day_length": own.day_length}
        if own.is_time and own.unit != new.unit:
            inherited["minutes_first"] = like.minutes_first
    return {key: value for key, value in inherited.items() if value is not None}


def _find(table: Table, name: str) -> Column | None:
    with suppress(SpringlineError):
        return table.find(name)
    return None


def _named(table: Table, names: Iterable[str]) -> Table:
    columns = (replace(c, name=name) for c, name in zip(table.columns, names, strict=True))
    return replace(table, columns=tuple(columns))


def _starts_with_data(table: Table, document: Document) -> bool:
    """Whether the first row holds values of the inputs, though it looked like a header."""
    like = document.table
    return all(
        column.text_at(0) in like[column.name].categories[1]
        if column.kind is Kind.TEXT
        else not column.is_stray(0)
        for column in matched_columns(table, like, _sources(document)).columns
    )
