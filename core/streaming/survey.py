"""The first pass: it checks the reading, draws a sample, and summarises the likely model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from core.arrays import Indices
from core.data.notes import Note
from core.data.reading import Reading
from core.data.reading.blocks import Evidence
from core.data.reading.describe import Strays, describe, row_text, strays_in
from core.data.reading.load import without_padding
from core.data.reading.scan import Scan
from core.data.table import Kind, Reason, Table
from core.errors import FitError
from core.model.design.holdout import wants_split
from core.model.design.spec import ModelSpec
from core.streaming.files import Files, Piece, arranged
from core.streaming.outline import Outline
from core.streaming.sample import Drawn
from core.streaming.totals import Recipe, Totals

_PASSES_KEPT = 4


@dataclass(frozen=True, eq=False)
class Survey:
    files: Files
    # A few made-up rows from which default roles come out as they would from all the rows.
    outline: Table
    reading: Reading
    # The number of each of the sample's rows among all rows.
    sampled: Indices
    _passes: dict[Recipe, Totals]

    @property
    def row_count(self) -> int:
        """Without the rows that the reader excluded."""
        return sum(piece.rows for piece in self.files.pieces)

    @property
    def rows_excluded(self) -> int:
        return sum(scan.row_count for scan in self.files.scans) - self.row_count

    def row_in_file(self, piece: Piece, row: int) -> int:
        above = sum(p.rows for p in self.files.pieces[: piece.number] if p.file == piece.file)
        reasons = self.files.scans[piece.file].rows.reasons
        excluded = sorted(row for row, why in reasons.items() if why < Reason.POSSIBLE_SUMMARY)
        return row_among_all(above + row, np.array(excluded, np.intp))

    def totals(self, recipe: Recipe) -> Totals:
        """Takes a pass, unless a recent one followed the same recipe."""
        if (totals := self._passes.pop(recipe, None)) is None:
            files, totals = self.files, Totals()
            for piece, found in zip(files.pieces, files.each(recipe.read, "Fitting"), strict=True):
                totals.add(found, files.prefix(piece.file), partial(self.row_in_file, piece))
                if totals.refusal:
                    break
        self._passes[recipe] = totals
        for old in list(self._passes)[:-_PASSES_KEPT]:
            self._passes.pop(old, None)
        if totals.refusal:
            raise FitError(totals.refusal)
        return totals


@dataclass(frozen=True, eq=False)
class SampledTable(Table):
    """Some rows of files, which knows where the others are."""

    survey: Survey = field(kw_only=True)


def survey(files: Files, choose: Callable[[Table], ModelSpec], sample_rows: float) -> SampledTable:
    """`choose` gives the model that is wanted of a table. The sample has about `sample_rows`."""
    while True:
        recipe = _likely_recipe(files, choose)
        seen = [_Seen(scan) for scan in files.scans]
        totals, drawn, pieces, first_row = Totals(), [], [], 0
        look = partial(_look, recipe, _sample_share(files, sample_rows))
        for piece, found in files.first_pass(look):
            numbering = seen[piece.file].add(found)
            if found.totals:
                totals.add(found.totals, files.prefix(piece.file), numbering)
            drawn.append(found.drawn.below(first_row))
            pieces.append(replace(piece, first_row=first_row, rows=found.rows))
            first_row += found.rows
        if files.settle():
            break
    files.pieces = pieces
    outline, sample = _outline(files, seen), Drawn.joined(drawn)
    passes = {recipe: totals} if recipe else {}
    whole = Survey(files, outline, _reading(files, seen), sample.rows, passes)
    # A settled pass may still have changed details that do not bear on the values.
    columns = (
        replace(column, values=sample.table[name].values, texts=sample.table[name].texts)
        for name, column in zip(outline.names, outline.columns, strict=True)
    )
    return SampledTable(tuple(columns), survey=whole)


@dataclass(frozen=True, eq=False)
class _Found:
    """What one piece showed, by the columns of its own file."""

    rows: int
    evidence: Evidence
    # The first rows that are no data for each reason, and all those that are excluded.
    texts: dict[int, str]
    excluded: Indices
    outlines: list[Outline]
    strays: dict[str, Strays]
    drawn: Drawn
    totals: Totals | None


def _look(recipe: Recipe | None, sample_share: float, piece: Piece) -> _Found:
    parsed = piece.parse()
    whole, columns = parsed.table, parsed.table.data_only().columns
    table = arranged(columns, piece.places)
    reasons = np.zeros(0, np.uint8) if whole.reasons is None else whole.reasons
    firsts = (np.flatnonzero(reasons == each)[:4] for each in np.unique(reasons[reasons > 0]))
    return _Found(
        table.row_count,
        parsed.evidence,
        {row: row_text(whole, row) for rows in firsts for row in rows.tolist()},
        whole.not_data,
        list(map(Outline.of, columns)),
        strays_in(whole),
        Drawn.of(table, sample_share, piece.number),
        recipe.totals(table, 0) if recipe else None,
    )


class _Seen:
    """What the pieces of one file have shown so far."""

    def __init__(self, scan: Scan) -> None:
        scan.restart()
        self.scan = scan
        self.outlines = [Outline()] * len(scan.wishes)
        self.strays: dict[str, Strays] = {}
        self.texts: dict[int, str] = {}

    def add(self, found: _Found) -> Callable[[int], int]:
        """Returns what gives each of the piece's rows of data its number in the file."""
        start = self.scan.row_count
        self.outlines = list(map(Outline.then, self.outlines, found.outlines))
        for name, strays in found.strays.items():
            first = self.strays.get(name) or replace(
                strays, count=0, first_row=start + strays.first_row
            )
            self.strays[name] = replace(first, count=first.count + strays.count)
        self.texts |= {start + row: text for row, text in found.texts.items()}
        self.scan.count(found.evidence)
        return lambda row: start + row_among_all(row, found.excluded)

    def reading(self) -> Reading:
        scan = self.scan
        table = _table(scan, self.outlines, scan.row_count)
        named = zip(scan.source.layout.names, self.outlines, scan.plan.conventions, strict=True)
        extremes = {name: each.extremes for name, each, how in named if how.kind is Kind.NUMBER}
        return describe(scan, table, self.strays, extremes, self.texts)


def row_among_all(row: int, excluded: Indices) -> int:
    """The number that a row of data has once the `excluded` rows are counted too."""
    return row + int(np.searchsorted(excluded - np.arange(len(excluded)), row, side="right"))


def _likely_recipe(files: Files, choose: Callable[[Table], ModelSpec]) -> Recipe | None:
    """The model that the first rows suggest. If the rest disagree, it takes another pass."""
    try:
        spec = choose(files.scans[0].head().table)
    except FitError:
        return None
    wants_split(spec.validation)
    return Recipe.of(spec)


def _sample_share(files: Files, rows: float) -> float:
    head, _ = next(files.scans[0].source.blocks())
    rows_per_byte = max(1, files.scans[0].head().table.row_count) / max(1, len(head.content))
    return rows / (files.size * rows_per_byte)


def _table(scan: Scan, outlines: Sequence[Outline], rows: int) -> Table:
    layout = scan.source.layout
    described = zip(outlines, layout.names, scan.plan.conventions, strict=True)
    columns = [outline.column(name, how, rows) for outline, name, how in described]
    return Table(without_padding(columns, layout.is_named, [bool(t.marks) for t in scan.tallies]))


def _outline(files: Files, seen: Sequence[_Seen]) -> Table:
    outlines = list(seen[0].outlines)
    for file, places in zip(seen[1:], files.places[1:], strict=True):
        for column, (_, place) in enumerate(places):
            if place is not None:
                outlines[column] = outlines[column].then(file.outlines[place], new_file=True)
    return _table(files.scans[0], outlines, sum(scan.row_count for scan in files.scans))


def _reading(files: Files, seen: Sequence[_Seen]) -> Reading:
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
