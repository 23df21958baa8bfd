"""The first pass: it checks the reading, draws a sample, and factorises the likely model."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from core.arrays import Indices
from core.data.formulas.evaluation import KindError
from core.data.notes import Note
from core.data.reading import Reading
from core.data.reading.blocks import Evidence
from core.data.reading.describe import InvalidCells, describe, invalid_cells, row_text
from core.data.reading.load import without_padding
from core.data.reading.scan import Scan
from core.data.table import Kind, Reason, Table
from core.errors import FitError
from core.messages import Message
from core.model.algebra.totals import Totals
from core.model.design.chunks import RowSelection
from core.model.design.holdout import wants_split
from core.model.design.profile import MergedProfile, ProfiledTable, TableProfile
from core.model.design.spec import ModelSpec
from core.streaming.files import Answer, FileChunk, Files, arranged
from core.streaming.outline import Outline
from core.streaming.sample import RowSample


@dataclass(frozen=True, eq=False)
class Survey:
    """Files after their first pass, as a source of rows for `Problem.of_chunks`."""

    files: Files
    # A few synthetic rows that give the same default roles as all the rows would.
    outline: ProfiledTable
    reading: Reading
    # The number of each of the sample's rows among all rows.
    sampled: Indices
    passes: dict[RowSelection, Totals]
    chunks: list[FileChunk]

    @property
    def rows_excluded(self) -> int:
        return sum(scan.row_count for scan in self.files.scans) - sum(c.rows for c in self.chunks)

    def each(
        self, work: Callable[[FileChunk], Answer], task: str, only: Sequence[int] | None = None
    ) -> Iterator[Answer]:
        if only is None:
            return self.files.each(work, self.chunks, task)
        return self.files.each(work, [self.chunks[index] for index in only], None)

    def located(self, chunk: int, message: Message) -> Message:
        file = self.chunks[chunk].file
        above = sum(earlier.rows for earlier in self.chunks[:chunk] if earlier.file == file)
        reasons = self.files.scans[file].rows.reasons
        rows = sorted(row for row, why in reasons.items() if why < Reason.POSSIBLE_SUMMARY)
        excluded = np.array(rows, np.intp)
        return self.files.located(file, lambda row: _row_among_all(above + row, excluded), message)


@dataclass(frozen=True, eq=False)
class SampledTable(ProfiledTable):
    """A sample of the rows of files, with the means to read all of them."""

    survey: Survey = field(kw_only=True)


def survey(files: Files, choose: Callable[[Table], ModelSpec], sample_rows: float) -> SampledTable:
    """`choose` gives the model that is wanted of a table. The sample has about `sample_rows`."""
    while True:
        selection = _likely_selection(files, choose)
        seen = [_FileFindings(scan) for scan in files.scans]
        totals, samples, chunks, first_row = Totals(), [], [], 0
        inspect = partial(_inspect, selection, _sample_share(files, sample_rows))
        for chunk, found in files.first_pass(inspect):
            numbering = seen[chunk.file].add(found)
            if found.totals:
                totals.add(found.totals, partial(files.located, chunk.file, numbering))
            samples.append(found.sample.offset(first_row))
            chunks.append(replace(chunk, first_row=first_row, rows=found.rows))
            first_row += found.rows
        if files.settle():
            break
    outline, sample = _outline(files, seen), RowSample.joined(samples)
    passes = {selection: totals} if selection else {}
    whole = Survey(files, outline, _reading(files, seen), sample.rows, passes, chunks)
    # The outline has the final column metadata, which may have changed during the pass.
    columns = (
        replace(column, values=sample.table[name].values, texts=sample.table[name].texts)
        for name, column in zip(outline.names, outline.columns, strict=True)
    )
    return SampledTable(tuple(columns), profile=outline.profile, survey=whole)


@dataclass(frozen=True, eq=False)
class _ChunkFindings:
    """What one chunk showed, by the columns of its own file."""

    rows: int
    evidence: Evidence
    # The first rows that are no data for each reason, and all those that are excluded.
    texts: dict[int, str]
    excluded: Indices
    outlines: list[Outline]
    # By the table's names, which are those of the first file.
    profile: MergedProfile
    strays: dict[str, InvalidCells]
    sample: RowSample
    totals: Totals | None


def _inspect(
    selection: RowSelection | None, sample_share: float, chunk: FileChunk
) -> _ChunkFindings:
    parsed = chunk.parse()
    whole, columns = parsed.table, parsed.table.data_only().columns
    table = arranged(columns, chunk.places)
    reasons = np.zeros(0, np.uint8) if whole.reasons is None else whole.reasons
    firsts = (np.flatnonzero(reasons == each)[:4] for each in np.unique(reasons[reasons > 0]))
    return _ChunkFindings(
        table.row_count,
        parsed.evidence,
        {row: row_text(whole, row) for rows in firsts for row in rows.tolist()},
        whole.not_data,
        list(map(Outline.of, columns)),
        TableProfile(table).completed(),
        invalid_cells(whole),
        RowSample.of(table, sample_share, chunk.number),
        Totals.of(selection, table) if selection else None,
    )


class _FileFindings:
    """What the chunks of one file have shown so far."""

    def __init__(self, scan: Scan) -> None:
        scan.restart()
        self.scan = scan
        self.outlines = [Outline()] * len(scan.overrides)
        self.profile = MergedProfile()
        self.strays: dict[str, InvalidCells] = {}
        self.texts: dict[int, str] = {}

    def add(self, found: _ChunkFindings) -> Callable[[int], int]:
        """Returns a function from a row of data in the chunk to its row number in the file."""
        start = self.scan.row_count
        self.outlines = list(map(Outline.then, self.outlines, found.outlines))
        self.profile = self.profile.then(found.profile)
        for name, strays in found.strays.items():
            first = self.strays.get(name) or replace(
                strays, count=0, first_row=start + strays.first_row
            )
            self.strays[name] = replace(first, count=first.count + strays.count)
        self.texts |= {start + row: text for row, text in found.texts.items()}
        self.scan.count(found.evidence)
        return lambda row: start + _row_among_all(row, found.excluded)

    def reading(self) -> Reading:
        scan = self.scan
        table = _table(scan, self.outlines, scan.row_count, MergedProfile())
        named = zip(scan.source.layout.names, self.outlines, scan.plan.conventions, strict=True)
        extremes = {name: each.extremes for name, each, how in named if how.kind is Kind.NUMBER}
        return describe(scan, table, self.strays, extremes, self.texts)


def _row_among_all(row: int, excluded: Indices) -> int:
    """The number that a row of data has once the `excluded` rows are counted too."""
    return row + int(np.searchsorted(excluded - np.arange(len(excluded)), row, side="right"))


def _likely_selection(files: Files, choose: Callable[[Table], ModelSpec]) -> RowSelection | None:
    """The model that the first rows suggest. If the rest disagree, it takes another pass."""
    try:
        spec = choose(head := files.scans[0].head().table)
    except (FitError, KindError):
        return None
    wants_split(spec.validation)
    # Formula columns are added after this pass.
    return RowSelection.of(spec) if all(name in head for name in spec.columns) else None


def _sample_share(files: Files, rows: float) -> float:
    head, _ = next(files.scans[0].source.blocks())
    rows_per_byte = max(1, files.scans[0].head().table.row_count) / max(1, len(head.content))
    return rows / (files.size * rows_per_byte)


def _table(scan: Scan, outlines: Sequence[Outline], rows: int, profile: MergedProfile) -> Table:
    layout = scan.source.layout
    described = zip(outlines, layout.names, scan.plan.conventions, strict=True)
    columns = [
        each.column(name, how, rows, profile.distinct(name)) for each, name, how in described
    ]
    return Table(without_padding(columns, layout.is_named, [bool(t.marks) for t in scan.tallies]))


def _outline(files: Files, seen: Sequence[_FileFindings]) -> ProfiledTable:
    outlines, profile = list(seen[0].outlines), seen[0].profile
    for file, places in zip(seen[1:], files.places[1:], strict=True):
        profile = profile.then(file.profile, new_file=True)
        for column, (_, place) in enumerate(places):
            if place is not None:
                outlines[column] = outlines[column].then(file.outlines[place])
    table = _table(files.scans[0], outlines, sum(scan.row_count for scan in files.scans), profile)
    return ProfiledTable(table.columns, profile=profile)


def _reading(files: Files, seen: Sequence[_FileFindings]) -> Reading:
    readings = [file.reading() for file in seen]
    if len(readings) == 1:
        return readings[0]
    notes: list[Note] = []
    for file, (reading, places) in enumerate(zip(readings, files.places, strict=True)):
        own_names = files.scans[file].source.layout.names
        names = {own_names[place]: name for name, place in places if place is not None}
        for note in reading.messages:
            column = note.column and names.get(note.column, note.column)
            # The files decide on a column together, so they have the same notes on it.
            is_shared = note.column is not None and not note.rows
            values = {**note.values, **({} if is_shared else {"file": files.name(file)})}
            if not (is_shared and any((n.code, n.column) == (note.code, column) for n in notes)):
                notes.append(replace(note, values=values, column=column))
    return replace(readings[0], messages=tuple(notes))
