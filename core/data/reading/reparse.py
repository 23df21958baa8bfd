"""Re-parse a loaded table with new options from its stored cell text, keeping edits."""

import io
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from core.data.cells.batch import Batch
from core.data.cells.columns import with_originals_of
from core.data.cells.decisions import decide, with_examples
from core.data.notes import Note
from core.data.reading.blocks import valueless_rows
from core.data.reading.describe import (
    EXCLUSION_CODES,
    STRAY_CODES,
    code_notes,
    exclusion_notes,
    extremes_of,
    invalid_cells,
    stray_notes,
)
from core.data.reading.encodings import recoded
from core.data.reading.load import read_text
from core.data.reading.options import ReadOptions
from core.data.reading.result import Loaded, Reading
from core.data.reading.rows import unwrapped
from core.data.reading.scan import missing_marks, overrides_for, summed_positions
from core.data.reading.segments import segments_of
from core.data.reading.summaries import find_summaries
from core.data.table import Column, Kind, Reason, RowUse, Table, is_doubtful, is_not_data
from core.data.writing import write_text
from core.data.written import Written, pack
from core.progress import report

# Notes that are recomputed from the current table after each change.
_CURRENT_CODES = (*STRAY_CODES, *EXCLUSION_CODES, "doubtful_summary", "doubtful_table")
_CODE_NOTES = ("declared_missing", "possible_code")


def read_again(loaded: Loaded, options: ReadOptions) -> Loaded:
    """Re-parse `loaded` with `options`. A layout change splits the table's text again."""
    table, reading = loaded.table, loaded.reading
    if not options.has_layout_of(replace(reading.options, skip_footer=options.skip_footer)):
        return _reparse_layout(loaded, options)
    old = reading.options
    pairs = zip(overrides_for(table.names, old), overrides_for(table.names, options), strict=True)
    overrides = [new for was, new in pairs if was != new or options.missing != old.missing]
    changed = {override.name for override in overrides}
    messages = [
        n for n in reading.messages if n.column not in changed and n.code not in _CODE_NOTES
    ]
    columns = dict(zip(table.names, table.columns, strict=True))
    for index, override in enumerate(overrides):
        report("Reading", index / len(overrides))
        columns[override.name], notes = reread_column(
            table, replace(reading, options=options), override.name
        )
        messages += notes
    table = _with_summaries_redetected(
        replace(table, columns=tuple(columns.values())), old, options
    )
    messages += code_notes(options, reading.declared_missing, extremes_of(table))
    reading = replace(reading, options=options, messages=tuple(messages))
    return Loaded(table, replace(reading, messages=current_messages(reading, table)))


def reread_column(table: Table, reading: Reading, name: str) -> tuple[Column, list[Note]]:
    """Re-parse one column with `reading.options`, ignoring excluded rows as evidence."""
    column, cells, options = table[name], table[name].cells(), reading.options
    [override] = overrides_for([name], options)
    missing = missing_marks(reading.options, reading.declared_missing)
    batch = Batch(cells, missing)
    ignored = None if table.marks is None else table.marks == int(RowUse.EXCLUDED)
    others = [c.values for c in table.columns if c.kind is not Kind.TEXT and c is not column]
    tally = batch.tally(ignored, valueless_rows([batch, *others]))
    if any(note.code in ("packed_dates", "side_notes") for note in _about(reading, column.name)):
        override = replace(override, kind=override.kind or column.kind)
    decision = decide(tally, override, reading.context)
    convention = decision.convention
    notes = [with_examples(note, tally, override, reading.context) for note in decision.notes]
    fresh = convention.column(column.name, *batch.convert(convention))
    fresh = replace(fresh, written=Written.of(pack(cells.tolist())))
    return with_originals_of(column, fresh, convention, missing), notes


def current_messages(reading: Reading, table: Table) -> tuple[Note, ...]:
    """Return the messages, with those on exclusions and invalid cells updated for `table`."""
    kept = (note for note in reading.messages if note.code not in _CURRENT_CODES)
    return (
        *_current_exclusions(reading, table),
        *stray_notes(table, invalid_cells(table)),
        *(note for note in kept if note.column is None or note.column in table),
    )


def _current_exclusions(reading: Reading, table: Table) -> Iterator[Note]:
    if table.reasons is None:
        return
    is_excluded = False if table.marks is None else table.marks == int(RowUse.EXCLUDED)
    # A question applies while its row is included, and an exclusion note while it is excluded.
    in_force = table.reasons * (is_doubtful(table.reasons) != is_excluded)
    settings = (choice.setting for note in reading.messages for choice in note.choices)
    start = next((int(each[6:]) for each in settings if each.startswith("start:")), None)
    yield from exclusion_notes(in_force, table, start)


def _about(reading: Reading, column: str) -> Iterator[Note]:
    return (note for note in reading.messages if note.column == column)


def _with_summaries_redetected(table: Table, old: ReadOptions, new: ReadOptions) -> Table:
    """Detect summary rows again after values changed. Rows marked by the user keep their marks."""
    length = table.row_count
    before = np.zeros(length, np.uint8) if table.reasons is None else table.reasons
    marks = np.zeros(length, np.uint8) if table.marks is None else table.marks.copy()
    reasons = before.copy()
    if new.skip_footer != old.skip_footer:
        reasons[(reasons <= Reason.STATISTIC) | (reasons >= Reason.REQUESTED)] = Reason.NONE
        reasons[reasons == Reason.OTHER_TABLE] *= new.skip_footer is None
        reasons[max(0, length - (new.skip_footer or 0)) :] = Reason.REQUESTED
    has_numbers = [c.kind is Kind.NUMBER and not c.missing.all() for c in table.columns]
    positions = (
        summed_positions(has_numbers, is_short=length < 5000) if new.skip_footer != 0 else ()
    )
    ignored = (reasons > Reason.STATISTIC) & (reasons != Reason.POSSIBLE_SUMMARY)
    if (segments := segments_of(table.columns, positions, ignored, [], is_whole=True)) is not None:
        for row, reason in find_summaries(segments).reasons.items():
            if reasons[row] in (Reason.NONE, Reason.POSSIBLE_SUMMARY) and not marks[row]:
                reasons[row] = reason
    if new.exclude_doubtful is not None:
        reasons[reasons == Reason.POSSIBLE_TABLE] = Reason.OTHER_TABLE * new.exclude_doubtful
        reasons[reasons == Reason.POSSIBLE_SUMMARY] = Reason.REQUESTED * new.exclude_doubtful
    changed = is_not_data(reasons) != is_not_data(before)
    marks[changed] = is_not_data(reasons)[changed] * np.uint8(RowUse.EXCLUDED)
    return replace(
        table, marks=marks if marks.any() else None, reasons=reasons if reasons.any() else None
    )


def _reparse_layout(loaded: Loaded, options: ReadOptions) -> Loaded:
    """Write the table to text and parse that. Lines skipped above the header are not restored."""
    reading, text = loaded.reading, io.StringIO()
    write_text(loaded.table, text, (reading.separator or "").strip() or "\t")
    lines = text.getvalue()
    if len(loaded.table.columns) == 1:
        lines = unwrapped(lines)
    lines = "\n" * reading.skip_rows + (lines if reading.header else lines.partition("\n")[2])
    encoding = options.encoding or reading.encoding
    if reading.encoding and encoding and encoding != reading.encoding:
        lines = recoded(lines, reading.encoding, encoding)
    fresh = read_text(lines, options)
    return Loaded(fresh.table, replace(fresh.reading, encoding=encoding))
