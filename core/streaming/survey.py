"""The first pass: it checks the reading, draws a sample, and summarises the likely model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from core.arrays import Indices
from core.data.cells.conventions import Tally
from core.data.reading import Reading
from core.data.reading.load import without_padding
from core.data.reading.notes import Strays, describe, strays_in
from core.data.reading.scan import Scan
from core.data.reading.tidy import Oddities
from core.data.table import Table
from core.errors import FitError
from core.model.design.spec import ModelSpec
from core.streaming.files import Files, Piece, arranged
from core.streaming.outline import Outline
from core.streaming.sample import Drawn
from core.streaming.split import splits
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
        return sum(scan.row_count for scan in self.files.scans)

    def rows_above(self, piece: Piece) -> int:
        """In its own file."""
        return piece.first_row - sum(scan.row_count for scan in self.files.scans[: piece.file])

    def totals(self, recipe: Recipe) -> Totals:
        """Takes a pass, unless a recent one followed the same recipe."""
        if (totals := self._passes.pop(recipe, None)) is None:
            files, totals = self.files, Totals()
            for piece, found in zip(files.pieces, files.each(recipe.read, "Fitting"), strict=True):
                totals.add(found, files.prefix(piece.file), self.rows_above(piece))
                if totals.refusal:
                    break
        self._passes[recipe] = totals
        for old in list(self._passes)[:-_PASSES_KEPT]:
            self._passes.pop(old, None)
        if totals.refusal:
            raise FitError(totals.refusal)
        return totals


@dataclass(frozen=True, eq=False)
class Sample(Table):
    """Some rows of files, which knows where the others are."""

    survey: Survey = field(kw_only=True)


def survey(files: Files, choose: Callable[[Table], ModelSpec], sample_rows: float) -> Sample:
    """`choose` gives the model that is wanted of a table. The sample has about `sample_rows`."""
    while True:
        recipe = _likely_recipe(files, choose)
        seen = [_Seen(scan) for scan in files.scans]
        totals, drawn, pieces, first_row = Totals(), [], [], 0
        look = partial(_look, recipe, _sample_share(files, sample_rows))
        for piece, found in files.first_pass(look):
            if found.totals:
                totals.add(found.totals, files.prefix(piece.file), seen[piece.file].scan.row_count)
            seen[piece.file].add(found)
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
    return Sample(tuple(columns), survey=whole)


@dataclass(frozen=True, eq=False)
class _Found:
    """What one piece showed, by the columns of its own file."""

    rows: int
    tallies: list[Tally]
    oddities: Oddities
    outlines: list[Outline]
    strays: dict[str, Strays]
    drawn: Drawn
    totals: Totals | None


def _look(recipe: Recipe | None, sample_share: float, piece: Piece) -> _Found:
    parsed = piece.parse()
    table = arranged(parsed.columns, piece.places)
    return _Found(
        table.row_count,
        parsed.tallies,
        parsed.oddities,
        list(map(Outline.of, parsed.columns, piece.plan.conventions)),
        strays_in(Table(tuple(parsed.columns))),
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

    def add(self, found: _Found) -> None:
        self.outlines = list(map(Outline.then, self.outlines, found.outlines))
        for name, strays in found.strays.items():
            if name in self.strays:
                self.strays[name].rows.extend(strays.rows, 0)
            else:
                strays.rows.first += self.scan.row_count
                self.strays[name] = strays
        self.scan.count(found.tallies, found.oddities, found.rows)

    def reading(self) -> Reading:
        scan = self.scan
        named = zip(scan.source.layout.names, self.outlines, strict=True)
        extremes = {name: outline.extremes for name, outline in named}
        return describe(scan, _table(scan, self.outlines, scan.row_count), self.strays, extremes)


def _likely_recipe(files: Files, choose: Callable[[Table], ModelSpec]) -> Recipe | None:
    """The model that the first rows suggest. If the rest disagree, it takes another pass."""
    try:
        spec = choose(Table(tuple(files.scans[0].head().columns)))
    except FitError:
        return None
    splits(spec.validation)
    return Recipe.of(spec)


def _sample_share(files: Files, rows: float) -> float:
    head, _ = next(files.scans[0].source.blocks())
    rows_per_byte = max(1, len(files.scans[0].head().columns[0])) / max(1, len(head.content))
    return rows / (files.size * rows_per_byte)


def _table(scan: Scan, outlines: Sequence[Outline], rows: int) -> Table:
    layout = scan.source.layout
    described = zip(outlines, layout.names, scan.plan.conventions, strict=True)
    columns = [outline.column(name, how, rows) for outline, name, how in described]
    return Table(without_padding(columns, layout.is_named))


def _outline(files: Files, seen: Sequence[_Seen]) -> Table:
    outlines = list(seen[0].outlines)
    for file, places in zip(seen[1:], files.places[1:], strict=True):
        for column, (_, place) in enumerate(places):
            if place is not None:
                outlines[column] = outlines[column].then(file.outlines[place], new_file=True)
    return _table(files.scans[0], outlines, sum(scan.row_count for scan in files.scans))


def _reading(files: Files, seen: Sequence[_Seen]) -> Reading:
    readings = [file.reading() for file in seen]
    notes = (files.prefix(i) + note for i, each in enumerate(readings) for note in each.notes)
    return replace(readings[0], notes=tuple(notes))
