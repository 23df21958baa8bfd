"""One pass over all blocks of a source. Reading into memory and streaming share it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from core.data.cells.conventions import ColumnOptions, Convention, Seen, Tally, choose_conventions
from core.data.reading.blocks import Block, Parsed, Plan, convert, cut_carefully, parse_block
from core.data.reading.options import ReadOptions
from core.data.reading.sources import TASK, Source
from core.data.reading.tidy import Oddities
from core.data.table import Column, Kind, Table
from core.parallel import in_order
from core.progress import report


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
        self.wishes = _wishes(source.layout.names, options)
        head, _ = next(source.blocks())
        self._head, self._head_oddities = cut_carefully(head, source.layout, options.missing)
        self._head_tallies = [batch.tally() for batch in self._head]
        adorned = (p for p, tally in enumerate(self._head_tallies) if tally.counts[Seen.ADORNED])
        conventions = self._choose(self._head_tallies)
        self.plan = Plan(source.layout, conventions, options.missing, frozenset(adorned))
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

    def _choose(self, tallies: Sequence[Tally]) -> tuple[Convention, ...]:
        continental = self.source.layout.separator == ";"
        return tuple(choose_conventions(tallies, self.wishes, continental=continental))

    def _parse(self, item: tuple[Block, float]) -> tuple[Parsed, float]:
        block, fraction = item
        return self.head() if block.is_first else parse_block(block, self.plan), fraction


def _essence(convention: Convention) -> object:
    """The part of a convention that bears on the values."""
    kind = convention.kind
    detail = {Kind.NUMBER: convention.decimal, Kind.DATE: convention.day_first}
    return kind, detail.get(kind, convention.na_is_code)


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
