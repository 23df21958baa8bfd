"""The data behind the Explore tab: distributions, correlations and a sample for scatter plots."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Indices
from core.data.table import Column, Kind, RowUse, Table
from core.model.design.profile import ProfiledTable
from core.model.design.purposes import Purpose, Purposes
from core.model.design.spec import ModelSpec
from core.model.design.terms import Variable
from core.model.statistics.correlation import correlation_ratio, correlations
from core.model.statistics.description import ColumnSummary, Description, describe_table
from core.progress import report
from core.wording import count, excerpt

# With more numeric columns, the correlation map is shown first.
MOST_PLOTTED = 6
_PLOTTED_OF_MANY, _MOST_MAPPED = 4, 24
# Painting more markers, in all plots together, would take longer than a few frames.
_MOST_POINTS, _MOST_MARKERS, _MOST_SELECTED_POINTS = 2000, 20_000, 400
_MOST_COLOURS, _MOST_BARS, _BINS = 8, 12, 14
_FEWEST_BINS, _MOST_WHOLE_BINS = 5, 25
_COLUMNS_PER_PASS = 64
# With fewer rows to a level, a category's means follow any target by chance.
_ROWS_PER_LEVEL = 5


@dataclass(frozen=True, eq=False)
class Distribution:
    """Sorts a column's rows into the bins of a histogram, or the bars of its commonest levels."""

    column: Column
    size: int
    low: float = 0.0
    high: float = 0.0
    # For text, the bar of each level's code, and −1 for those without one.
    bars: Indices | None = None

    @classmethod
    def of(cls, column: Column, rows: Indices | slice) -> "Distribution":
        if column.kind is Kind.TEXT:
            codes, levels = column.categories
            sizes = np.bincount(codes[rows] + 1, minlength=len(levels) + 1)[1:]
            shown = np.argsort(-sizes, kind="stable")[: min(_MOST_BARS, np.count_nonzero(sizes))]
            bars = np.full(len(levels) + 1, -1, np.intp)
            bars[shown] = np.arange(len(shown))
            return cls(column, len(shown), bars=bars)
        values = column.values[rows]
        values = values if column.is_finite else values[np.isfinite(values)]
        if not len(values):
            return cls(column, 0)
        low, high = float(values.min()), float(values.max())
        # Equal bins would hold unequal numbers of whole values, and show teeth that are not there.
        is_whole = high - low < _MOST_WHOLE_BINS and (values == np.rint(values)).all()
        # So would many bins for few rows.
        bins = min(max(math.ceil(math.sqrt(len(values))), _FEWEST_BINS), _BINS)
        return cls(column, int(high - low) + 1 if is_whole or low == high else bins, low, high)

    def positions(self, rows: Indices | slice) -> Floats:
        """From 0 at the least value to 1 at the greatest. NaN where there is no finite value."""
        values = self.column.values[rows]
        # Halved, since the range of the largest numbers overflows.
        half_range = self.high / 2 - self.low / 2
        found = (values / 2 - self.low / 2) / half_range if half_range else values - self.low + 0.5
        found[np.isinf(values)] = np.nan
        return found

    def bins(self, rows: Indices | slice) -> Indices:
        """Each row's bin, or −1."""
        if self.bars is not None:
            return self.bars[self.column.categories[0][rows]]
        scaled = np.minimum(self.positions(rows) * self.size, self.size - 1)
        return np.fmax(scaled, -1).astype(np.intp)

    def counts(self, rows: Indices | slice) -> Indices:
        report("Describing")
        return np.bincount(self.bins(rows) + 1, minlength=self.size + 1)[1:]


@dataclass(frozen=True, eq=False)
class Columns:
    """All that depends on the table alone."""

    description: Description
    distributions: dict[str, Distribution]
    counts: dict[str, Indices]
    purposes: dict[str, Purpose]

    @classmethod
    def of(cls, table: Table) -> "Columns":
        description, purposes = describe_table(table), Purposes(table)
        rows = description.rows
        distributions = {column.name: Distribution.of(column, rows) for column in table.columns}
        return cls(
            description,
            distributions,
            {name: each.counts(rows) for name, each in distributions.items()},
            {column.name: purposes.of(column) for column in purposes.numeric},
        )

    def bar_names(self, name: str) -> list[str]:
        """A text's commonest levels, in the order of their bars."""
        if (bars := self.distributions[name].bars) is None:
            return []
        levels = self.description.table[name].categories[1]
        shown = sorted(np.flatnonzero(bars >= 0).tolist(), key=bars.__getitem__)
        return [levels[code] for code in shown]

    def commonest(self, name: str) -> list[str]:
        pairs = zip(self.bar_names(name), self.counts[name], strict=False)
        return [f"{excerpt(level)}: {rows:,}" for level, rows in pairs]

    @property
    def categories(self) -> list[str]:
        """The text columns that have few enough levels to colour the points."""
        return [c.name for c in self.description.columns if 1 < c.levels <= _MOST_COLOURS]


@dataclass(frozen=True, eq=False)
class Groups:
    """The colour of each row. Code −1 is for rows without a level."""

    name: str
    labels: tuple[str, ...]
    codes: Indices


@dataclass(frozen=True, eq=False)
class Selected:
    """The selected rows' share of each histogram, and the positions of some of them."""

    counts: dict[str, Indices]
    points: Floats


@dataclass(frozen=True, eq=False)
class Overview:
    columns: Columns
    target: str | None
    # The target, then the other columns by the strength of their correlation with it.
    # Counters, constants and texts such as names come last.
    ranked: tuple[ColumnSummary, ...]
    # Pearson's r for numbers and dates, and the correlation ratio for categories.
    with_target: dict[str, float]
    # The columns of the correlation map, and how many there would be with room for all.
    mapped: tuple[str, ...]
    mappable: int
    correlations: Floats
    # The columns of the scatter matrix, which are among those of the map.
    plotted: tuple[str, ...]
    has_more_to_plot: bool
    groups: Groups | None
    # For each plotted column: the positions of a sample of rows, and a histogram for each group.
    points: Floats
    point_groups: Indices
    histograms: tuple[Indices, ...]

    @classmethod
    def of(cls, columns: Columns, spec: ModelSpec, colour: str | None = None) -> "Overview":
        """`colour` names a category, or is "" for none. By default, one is chosen here."""
        description, target = columns.description, spec.target
        outcome = _outcome(description.table, spec)
        with_target = {} if outcome is None else _correlated(description, outcome)

        useless = (Purpose.EMPTY, Purpose.CONSTANT, Purpose.COUNTER, Purpose.IDENTIFIER)

        def rank(summary: ColumnSummary) -> tuple[bool, bool, bool, float]:
            r = with_target.get(summary.name, math.nan)
            return (
                summary.name != target,
                summary.kind is Kind.TEXT and math.isnan(r),
                columns.purposes.get(summary.name) in useless,
                1 if math.isnan(r) else -abs(r),
            )

        ranked = tuple(sorted(description.columns, key=rank))
        varying = [each.name for each in ranked if _varies(each)]
        names = [n for n in varying if n == target or columns.purposes.get(n) not in useless]
        names = names if len(names) > 1 else varying
        mapped = names[:_MOST_MAPPED]
        measured = [
            n for n in mapped if n == target or columns.purposes.get(n) is Purpose.MEASUREMENT
        ]
        plotted = measured if len(measured) >= _PLOTTED_OF_MANY else mapped
        has_more = len(names) > MOST_PLOTTED
        plotted = plotted[: _PLOTTED_OF_MANY if has_more else None]

        most = min(_MOST_POINTS, _MOST_MARKERS // max(1, len(plotted) * (len(plotted) - 1)))
        sample = _sample(np.arange(description.table.row_count)[description.rows], most)
        points = _points(columns, plotted, sample)
        if colour is None or (colour and colour not in columns.categories):
            colour = (
                target if target in columns.categories else _best_colour(columns, points, sample)
            )
        groups = _groups(description.table, colour) if colour else None
        codes = groups.codes if groups else np.zeros(description.table.row_count, np.intp)
        return cls(
            columns,
            target,
            ranked,
            with_target,
            tuple(mapped),
            len(names),
            correlations([description.values(name) for name in mapped]),
            tuple(plotted),
            has_more,
            groups,
            points,
            codes[sample],
            tuple(_histograms(columns, name, codes) for name in plotted),
        )

    def correlation(self, first: str, second: str) -> float:
        return float(self.correlations[self.mapped.index(first), self.mapped.index(second)])

    def rows_within(self, spans: dict[str, tuple[float, float]]) -> Indices:
        """The rows of the table whose positions lie within each column's span."""
        description = self.columns.description
        rows = np.arange(description.table.row_count)[description.rows]
        for name, (low, high) in spans.items():
            positions = self.columns.distributions[name].positions(rows)
            rows = rows[(low <= positions) & (positions <= high)]
        return rows

    def selected(self, rows: Indices) -> Selected:
        if not isinstance(described := self.columns.description.rows, slice):
            rows = rows[np.isin(rows, described, assume_unique=True)]
        counts = {name: each.counts(rows) for name, each in self.columns.distributions.items()}
        sample = _sample(rows, _MOST_SELECTED_POINTS)
        return Selected(counts, _points(self.columns, self.plotted, sample))


def sampling_note(overview: Overview, *, is_map: bool) -> str:
    """Says which rows and columns are shown, if not all."""
    description, sentences = overview.columns.description, []
    table, rows = description.table, description.row_count
    if isinstance(table, ProfiledTable):
        sentences.append(f"This describes a sample of {rows:,} of the {table.profile.rows:,} rows.")
    if excluded := table.row_count - rows:
        sentences.append(f"{count(excluded, 'excluded row is', 'excluded rows are')} left out.")
    shown = len(overview.mapped if is_map else overview.plotted)
    if overview.has_more_to_plot and shown < overview.mappable:
        which = "most correlated with the target" if overview.with_target else "that come first"
        subject = "map shows" if is_map else "plots show"
        sentences.append(f"The {subject} the {shown} of {overview.mappable:,} columns {which}.")
    if overview.plotted and not is_map and overview.points.shape[1] < rows:
        sentences.append(f"The points are {overview.points.shape[1]:,} rows drawn at random.")
    return " ".join(sentences)


def _outcome(table: Table, spec: ModelSpec) -> Floats | None:
    """The target as numbers: 1 for the positive class and 0 for others, if it has one."""
    if spec.target is None or spec.target not in table:
        return None
    column = table[spec.target]
    if column.kind is not Kind.TEXT:
        return column.values
    levels = table.levels(column.name)
    positive = spec.positive or (levels[1] if len(levels) == 2 else None)
    if positive not in levels:
        return None
    ones = Variable(column.name, level=positive).read(table, slice(None))
    return np.where(column.missing, np.nan, ones)


def _varies(summary: ColumnSummary) -> bool:
    return summary.statistics is not None and summary.statistics.min < summary.statistics.max


def _correlated(description: Description, outcome: Floats) -> dict[str, float]:
    found: dict[str, float] = {}
    for each in description.columns:
        if 1 < each.levels <= each.count / _ROWS_PER_LEVEL:
            report("Correlating")
            codes = description.table[each.name].categories[0][description.rows]
            found[each.name] = correlation_ratio(outcome[description.rows], codes)
    names = [each.name for each in description.columns if each.kind is not Kind.TEXT]
    # A few columns at a time, so that a wide table's whole matrix is never needed.
    for start in range(0, len(names), _COLUMNS_PER_PASS):
        part = names[start : start + _COLUMNS_PER_PASS]
        matrix = correlations([outcome[description.rows], *map(description.values, part)])
        found |= zip(part, matrix[0, 1:].tolist(), strict=True)
    return found


def _sample(rows: Indices, most: int) -> Indices:
    """Random, since a fixed stride would alias with periodic data."""
    if len(rows) <= most:
        return rows
    return np.sort(np.random.default_rng(0).choice(rows, most, replace=False))


def _points(columns: Columns, names: Sequence[str], rows: Indices) -> Floats:
    lines = [columns.distributions[name].positions(rows) for name in names]
    return np.array(lines).reshape(len(names), len(rows))


def _best_colour(columns: Columns, points: Floats, sample: Indices) -> str:
    """The category that explains most of the plotted columns' variance."""

    def explained(name: str) -> float:
        codes = columns.description.table[name].categories[0][sample] + 1
        return float(np.nansum([correlation_ratio(line, codes) ** 2 for line in points]))

    return max(columns.categories, key=explained, default="")


def _groups(table: Table, name: str) -> Groups:
    codes, levels = table[name].categories
    included = codes if table.marks is None else codes[table.marks != RowUse.EXCLUDED]
    present = np.flatnonzero(np.bincount(included + 1, minlength=len(levels) + 1)[1:])
    ranks = np.full(len(levels) + 1, -1, np.intp)
    ranks[present] = np.arange(len(present))
    return Groups(name, tuple(levels[code] for code in present), ranks[codes])


def _histograms(columns: Columns, name: str, codes: Indices) -> Indices:
    """The first line is for rows without a group."""
    distribution, rows = columns.distributions[name], columns.description.rows
    width, lines = distribution.size + 1, int(codes.max(initial=0)) + 2
    cells = (codes[rows] + 1) * width + distribution.bins(rows) + 1
    return np.bincount(cells, minlength=lines * width).reshape(lines, width)[:, 1:]
