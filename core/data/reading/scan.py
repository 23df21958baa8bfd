"""One pass over the blocks of a source, shared by in-memory reading and streaming."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from core.data import limits
from core.data.cells.batch import Batch
from core.data.cells.codes import declared_codes
from core.data.cells.conventions import ColumnOptions, Context, Convention
from core.data.cells.dates import DateStyle
from core.data.cells.decisions import Decision, context_of, decide
from core.data.cells.forms import CellFormat
from core.data.cells.tally import Tally
from core.data.reading.blocks import (
    Block,
    Evidence,
    Parsed,
    Plan,
    parse_block,
    parsed,
    split_by_cell,
    tallies_of,
)
from core.data.reading.encodings import encoding_named
from core.data.reading.options import ReadOptions
from core.data.reading.segments import Segments
from core.data.reading.sources import TASK, Source
from core.data.reading.summaries import find_summaries
from core.data.table import Column, Kind, Reason, Table
from core.errors import ReadError
from core.parallel import map_ordered
from core.progress import report

DATE_NAME = re.compile(r"(?<!candi)(?<!man)date(?![a-z])|datum|fecha|^day$|yyyymmdd", re.IGNORECASE)
# How many numeric columns are used to detect summary rows, half from each end.
_SUMMED_IN_SHORT, _SUMMED_IN_LONG = 40, 6


@dataclass
class RowFindings:
    """What a pass found about rows, by zero-based table row."""

    reasons: dict[int, Reason] = field(default_factory=dict)
    overflow: dict[int, str] = field(default_factory=dict)
    short: list[int] = field(default_factory=list)
    joined: list[int] = field(default_factory=list)
    label_only: list[int] = field(default_factory=list)
    # Where a second table starts: block number, row within the block, and certainty.
    other_table: tuple[int, int, Reason] | None = None


class Scan:
    """Infers conventions from the first block, and checks them in a pass over all blocks:

    scan = Scan(source, options)
    while True:
        pieces = list(scan.tables())
        if scan.settle():
            break

    Summary rows are known only after `settle`, which adds them to `rows.reasons` and to the plan.
    """

    def __init__(self, source: Source, options: ReadOptions) -> None:
        layout = source.layout
        if source.format_name:
            # Statistical formats store only observations, never totals or footnotes.
            options = replace(options, skip_footer=options.skip_footer or 0)
        with encoding_named(source.encoding_is_assumed):
            self.source, self.options = source, with_exact_names(options, layout.names)
        # Missing-value codes declared above the table. An empty marker in the options disables
        # them.
        self.declared = declared_codes(layout.titles)
        missing = missing_marks(options, self.declared)
        self.plan = Plan(layout, (), missing, options.skip_footer, options.exclude_doubtful)
        self._first, _ = next(source.blocks())
        self._head = split_by_cell(self._first, self.plan)
        self._head_tallies = tallies = tallies_of(self._head, self.plan, is_careful=True)
        self.overrides = [
            replace(override, kind=override.kind or Kind.TEXT)
            if override.name in source.text_columns
            else override
            for override in overrides_for(layout.names, self.options)
        ]
        # Columns of numbers such as 20240131 whose name and digits show that they are dates.
        self.packed_dates = [
            override.name
            for override, cells, tally in zip(
                self.overrides, self._head.cells, tallies, strict=True
            )
            if override.kind is None and DATE_NAME.search(override.name)
            if isinstance(cells, Batch) and _are_packed_dates(cells, tally)
        ]
        self.overrides = [
            replace(override, kind=Kind.DATE) if override.name in self.packed_dates else override
            for override in self.overrides
        ]
        self.context = Context(layout.separator, quotes_text=layout.quotes_text)
        self.decisions: list[Decision] = []
        self._decided: list[Tally] | None = None
        self.restart()
        self.tallies = tallies
        positions = range(len(tallies))
        self.plan = replace(
            self._planned(),
            careful=frozenset(p for p in positions if tallies[p].counts[CellFormat.FORMATTED]),
            whole=frozenset(
                p for p in positions if tallies[p].numbers == tallies[p].counts[CellFormat.NUMBER]
            ),
        )

    def blocks(self) -> Iterator[tuple[Block, float]]:
        for number, (block, fraction) in enumerate(self.source.blocks()):
            yield replace(block, number=number), fraction

    def tables(self) -> Iterator[Table]:
        """Yield each block as a table, in file order."""
        return (table for _, table, _ in self.pieces())

    def pieces(self) -> Iterator[tuple[Block, Table, float]]:
        """Yield (block, table, fraction read), in file order."""
        self.restart()
        for block, found, fraction in map_ordered(self._parse, self.blocks()):
            self.count(found.evidence)
            report(TASK, fraction)
            yield block, found.table, fraction
            if self.options.max_rows is not None and self.row_count >= self.options.max_rows:
                return

    def head(self) -> Parsed:
        """Return the first block, parsed with the current conventions."""
        return parsed(self._first, self.plan, self._head, self._head_tallies)

    def restart(self) -> None:
        self.tallies = [Tally()] * len(self.overrides)
        self.rows = RowFindings()
        self.row_count = 0
        self._starts: list[int] = []
        self._segments: list[Segments] = []

    def count(self, evidence: Evidence) -> None:
        """Add the next block's evidence. The block may have been parsed in another process."""
        self.tallies = [a + b for a, b in zip(self.tallies, evidence.tallies, strict=True)]
        rows, aligned, start = self.rows, evidence.aligned, self.row_count
        rows.reasons |= {start + row: reason for row, reason in aligned.reasons.items()}
        rows.overflow |= {start + row: text for row, text in aligned.overflow.items()}
        rows.short += [start + row for row in aligned.short if row not in aligned.reasons]
        rows.joined += [start + row for row in aligned.joined if row not in aligned.reasons]
        if evidence.other_table and not rows.other_table:
            rows.other_table = (evidence.number, *evidence.other_table)
        if evidence.segments is not None:
            self._segments.append(evidence.segments.below(start))
            if sum(map(len, self._segments)) > 2 * limits.MAX_SUMMARY_ROWS:
                raise ReadError(
                    f"Over {limits.MAX_SUMMARY_ROWS:,} rows look like totals, which is too many "
                    "to check. Remove them from the file."
                ).with_option_hint("To fit every row, add: --skip-footer 0")
        self._starts.append(start)
        self.row_count += evidence.length

    def settle(self) -> bool:
        """Finish a pass. Return False if later blocks changed the plan and it must be repeated."""
        used, wanted = self.plan, self._planned()
        pairs = enumerate(zip(used.conventions, wanted.conventions, strict=True))
        wrong = {
            position
            for position, (one, other) in pairs
            if _value_settings(one) != _value_settings(other)
        }
        self.plan = replace(wanted, careful=used.careful | wrong)
        if (
            (other := self.rows.other_table)
            and not used.other_table
            and len(self._starts) > other[0] + 1
        ):
            self.plan = replace(self.plan, other_table=(other[0], other[2]))
            return False
        if not wrong:
            self._find_summaries()
        return not wrong

    def side_notes(self) -> list[int]:
        """Return the sparse, unnamed numeric columns to the right, such as side calculations."""
        tallies, named = self.tallies, self.source.layout.is_named
        rows = max(tally.filled for tally in tallies)
        last = max(
            (position for position, is_named in enumerate(named) if is_named), default=len(named)
        )
        return [
            position
            for position in range(last + 1, len(named))
            if tallies[position].numbers and 2 * tallies[position].filled < rows
            if self.overrides[position].kind is None
        ]

    def _planned(self) -> Plan:
        overrides = list(self.overrides)
        for position in self.side_notes():
            overrides[position] = replace(overrides[position], kind=Kind.TEXT)
        # Skip if the evidence is unchanged, as in a single-block file.
        if self._decided != [*self.tallies, *overrides]:
            self._decided = [*self.tallies, *overrides]  # type: ignore[list-item]
            base = Context(self.context.separator, quotes_text=self.context.quotes_text)
            self.context = context_of(self.tallies, overrides, base)
            self.decisions = [
                decide(tally, override, self.context)
                for tally, override in zip(self.tallies, overrides, strict=True)
            ]
        conventions = tuple(decision.convention for decision in self.decisions)
        has_numbers = [
            convention.kind is Kind.NUMBER and tally.filled > 0 and self.options.skip_footer != 0
            for convention, tally in zip(conventions, self.tallies, strict=True)
        ]
        summed = summed_positions(has_numbers, is_short=self._first.is_last)
        return replace(self.plan, conventions=conventions, summed=summed)

    def _find_summaries(self) -> None:
        if not self._segments:
            return
        found = find_summaries(Segments.joined(self._segments))
        self._segments, self.rows.label_only = [], found.label_only
        by_block: dict[int, dict[int, Reason]] = {}
        for row, doubted in found.reasons.items():
            if reason := self.plan.answered(doubted):
                block = bisect_right(self._starts, row) - 1
                self.rows.reasons[row] = reason
                by_block.setdefault(block, {})[row - self._starts[block]] = reason
        self.plan = replace(self.plan, summaries=by_block)

    def _parse(self, item: tuple[Block, float]) -> tuple[Block, Parsed, float]:
        block, fraction = item
        return block, self.head() if block.is_first else parse_block(block, self.plan), fraction


def missing_marks(options: ReadOptions, declared: Sequence[str]) -> tuple[str, ...]:
    return options.missing if "" in options.missing else (*options.missing, *declared)


def summed_positions(has_numbers: Sequence[bool], *, is_short: bool) -> tuple[int, ...]:
    positions = [position for position, has in enumerate(has_numbers) if has]
    half = (_SUMMED_IN_SHORT if is_short else _SUMMED_IN_LONG) // 2
    return tuple(dict.fromkeys(positions[:half] + positions[-half:]))


def _are_packed_dates(batch: Batch, tally: Tally) -> bool:
    if not 0 < tally.numbers == tally.counts[CellFormat.NUMBER] > tally.counts[CellFormat.WORD]:
        return False
    numbers, days = (batch.convert(Convention(kind))[0] for kind in (Kind.NUMBER, Kind.DATE))
    are_dates = (numbers > 18e6) & (numbers < 22e6) & ~np.isnan(days)
    return int(are_dates.sum()) >= tally.numbers


def _value_settings(convention: Convention) -> object:
    """Return the fields of a convention that affect the parsed values."""
    return convention.kind, {
        Kind.NUMBER: replace(convention, dates=DateStyle()),
        Kind.DATE: convention.dates,
        Kind.TEXT: (convention.na_is_level, convention.respellings),
    }[convention.kind]


def with_exact_names(options: ReadOptions, names: Sequence[str]) -> ReadOptions:
    """Return `options` with each column name resolved to the table's spelling."""
    if not options.columns:
        return options
    table, exact = Table(tuple(Column.of_numbers(name, []) for name in names)), options
    for given in options.columns:
        said = {key: value for key, value in vars(given).items() if value is not None}
        others = tuple(each for each in exact.columns if each is not given)
        said["name"] = table.find(given.name).name
        exact = replace(exact, columns=others).with_column(**said)
    return exact


def overrides_for(names: Sequence[str], options: ReadOptions) -> list[ColumnOptions]:
    """Return each column's options, with the file-wide options as defaults."""
    given = {each.name: each for each in options.columns}
    overrides = (given.get(name) or ColumnOptions(name) for name in names)
    if options.decimal is None and options.day_first is None:
        return list(overrides)
    return [
        replace(
            override,
            decimal=override.decimal or options.decimal,
            day_first=options.day_first if override.day_first is None else override.day_first,
        )
        for override in overrides
    ]
