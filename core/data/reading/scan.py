"""One pass over all blocks of a source. Reading into memory and streaming share it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from core.data.cells.batch import Batch
from core.data.cells.codes import declared_codes
from core.data.cells.conventions import ColumnOptions, Convention, Seen, Tally, choose_conventions
from core.data.reading.blocks import Block, Parsed, Plan, convert, cut_carefully, parse_block
from core.data.reading.options import ReadOptions
from core.data.reading.sources import TASK, Source
from core.data.reading.tidy import Oddities
from core.data.table import Column, Kind, Table
from core.parallel import in_order
from core.progress import report

DATE_NAME = re.compile(r"(?<!candi)(?<!man)date(?![a-z])|datum|fecha|^day$|yyyymmdd", re.IGNORECASE)


class Scan:
    """Conventions are guessed from the first block and checked against the whole pass:

    scan = Scan(source, options)
    while True:
        pieces = list(scan.tables())
        if scan.settle():
            break
    """

    def __init__(self, source: Source, options: ReadOptions) -> None:
        self.source = source
        self.options = options
        # The codes that the file itself names, unless an empty mark turns them down.
        declared = () if "" in options.missing else declared_codes(source.layout.titles)
        self.declared = tuple(code for code in declared if code not in options.missing)
        missing = options.missing + self.declared
        head, _ = next(source.blocks())
        self._head, self._head_oddities = cut_carefully(head, source.layout, missing)
        self._head_tallies = [batch.tally() for batch in self._head]
        self.wishes = _wishes(source.layout.names, options)
        # The columns whose numbers, such as 20240131, are dates by their name and their digits.
        self.packed_dates = [
            wish.name
            for wish, batch, tally in zip(self.wishes, self._head, self._head_tallies, strict=True)
            if wish.kind is None and DATE_NAME.search(wish.name) and _are_packed_dates(batch, tally)
        ]
        self.wishes = [
            replace(wish, kind=Kind.DATE) if wish.name in self.packed_dates else wish
            for wish in self.wishes
        ]
        adorned = (p for p, tally in enumerate(self._head_tallies) if tally.counts[Seen.ADORNED])
        conventions = self._choose(self._head_tallies)
        self.plan = Plan(source.layout, conventions, missing, frozenset(adorned))
        # What the latest pass met.
        self.tallies: list[Tally] = self._head_tallies
        self.oddities = Oddities()
        self.row_count = 0

    def tables(self) -> Iterator[Table]:
        """Each block as a table, in order."""
        self.restart()
        for parsed, fraction in in_order(self._parse, self.source.blocks()):
            self.count(parsed.tallies, parsed.oddities, len(parsed.columns[0]))
            report(TASK, fraction)
            yield Table(tuple(parsed.columns))
            if self.options.max_rows is not None and self.row_count >= self.options.max_rows:
                return

    def head(self) -> Parsed:
        """The first block, under the conventions as they now stand."""
        return Parsed(convert(self._head, self.plan), self._head_tallies, self._head_oddities)

    def restart(self) -> None:
        self.tallies = [Tally()] * len(self.wishes)
        self.oddities = Oddities()
        self.row_count = 0

    def count(self, tallies: Sequence[Tally], oddities: Oddities, rows: int) -> None:
        """Add what the next block showed, wherever it was parsed."""
        self.tallies = [a + b for a, b in zip(self.tallies, tallies, strict=True)]
        self.oddities.extend(oddities, self.row_count)
        self.row_count += rows

    def settle(self) -> bool:
        """Whether the pass stands. If a later block overturned a convention, pass again."""
        used, wanted = self.plan.conventions, self._choose(self.tallies)
        pairs = enumerate(zip(used, wanted, strict=True))
        wrong = {place for place, (one, other) in pairs if _essence(one) != _essence(other)}
        self.plan = replace(self.plan, conventions=wanted, careful=self.plan.careful | wrong)
        return not wrong

    def side_notes(self, tallies: Sequence[Tally]) -> list[int]:
        """The nameless columns right of the table that hold a few numbers, as working does."""
        named, rows = self.source.layout.is_named, max(tally.filled for tally in tallies)
        last = max((place for place, is_named in enumerate(named) if is_named), default=len(named))
        return [
            place
            for place in range(last + 1, len(named))
            if tallies[place].numbers and 2 * tallies[place].filled < rows
            if self.wishes[place].kind is None
        ]

    def _choose(self, tallies: Sequence[Tally]) -> tuple[Convention, ...]:
        continental = self.source.layout.separator == ";"
        wishes = list(self.wishes)
        for place in self.side_notes(tallies):
            wishes[place] = replace(wishes[place], kind=Kind.TEXT)
        return tuple(choose_conventions(tallies, wishes, continental=continental))

    def _parse(self, item: tuple[Block, float]) -> tuple[Parsed, float]:
        block, fraction = item
        return self.head() if block.is_first else parse_block(block, self.plan), fraction


def _are_packed_dates(batch: Batch, tally: Tally) -> bool:
    if not 0 < tally.numbers == tally.filled:
        return False
    numbers, days = (batch.convert(Convention(kind))[0] for kind in (Kind.NUMBER, Kind.DATE))
    are_dates = (numbers > 18e6) & (numbers < 22e6) & ~np.isnan(days)
    return int(are_dates.sum()) == tally.filled


def _essence(convention: Convention) -> object:
    """The part of a convention that bears on the values."""
    return convention.kind, {
        Kind.NUMBER: (convention.decimal, convention.unit),
        Kind.DATE: convention.day_first,
        Kind.TEXT: (convention.na_is_code, convention.respellings),
    }[convention.kind]


def _wishes(names: Sequence[str], options: ReadOptions) -> list[ColumnOptions]:
    wishes = {name: ColumnOptions(name, None, options.decimal, options.day_first) for name in names}
    if options.columns:
        table = Table(tuple(Column.of_numbers(name, []) for name in names))
        for given in options.columns:
            name = table.find(given.name).name
            day_first = options.day_first if given.day_first is None else given.day_first
            wishes[name] = ColumnOptions(
                name, given.kind, given.decimal or options.decimal, day_first
            )
    return list(wishes.values())
