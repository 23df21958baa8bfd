"""Choose each column's convention from the options, its cells, other columns and defaults.

If two interpretations remain plausible, the decision includes a question for the user.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from core.data.cells.batch import Batch
from core.data.cells.conventions import ColumnOptions, Context, Convention
from core.data.cells.dates import DateStyle, Order
from core.data.cells.decisions.categories import decide_categories
from core.data.cells.decisions.dates import decide_dates
from core.data.cells.decisions.decimals import decide_decimal
from core.data.cells.decisions.findings import Findings
from core.data.cells.decisions.kinds import are_months, decide_kind
from core.data.cells.decisions.scales import decide_scale
from core.data.cells.forms import CellFormat
from core.data.cells.marks import MARKS_OR_LEVELS
from core.data.cells.settings import column_setting
from core.data.cells.tally import Tally
from core.data.notes import Choice, Note
from core.data.table import Kind, spell


@dataclass(frozen=True)
class Decision:
    convention: Convention
    notes: tuple[Note, ...]


_PLAIN_NUMBERS = Decision(Convention(Kind.NUMBER), ())


def _is_plain(tally: Tally) -> bool:
    """Return whether the column is plain numbers. This fast path matters for wide tables."""
    counts = tally.counts
    is_proven = CellFormat.POINT in counts or CellFormat.POINT_OR_GROUP not in counts
    others = counts.keys() - {CellFormat.NUMBER, CellFormat.POINT, CellFormat.POINT_OR_GROUP}
    return is_proven and not others and not tally.marks and not are_months(tally)


def decide(tally: Tally, override: ColumnOptions, context: Context) -> Decision:
    if _is_plain(tally) and override == ColumnOptions(override.name) and context.decimal != ",":
        return _PLAIN_NUMBERS
    found = Findings(tally, override, context)
    kind = override.kind or decide_kind(found)
    day_first = context.day_first if override.day_first is None else override.day_first
    if day_first is None:
        day_first = context.is_continental
    convention = Convention(
        kind,
        override.decimal or tally.decimal or context.decimal or ".",
        dates=DateStyle(Order.DAY_FIRST if day_first else Order.MONTH_FIRST),
    )
    if kind is Kind.NUMBER:
        convention = decide_scale(found, replace(convention, decimal=decide_decimal(found)))
    elif kind is Kind.DATE:
        convention = replace(convention, dates=decide_dates(found, convention.dates))
    else:
        convention = decide_categories(found, convention)
    if override.kind is Kind.TEXT:
        convention = replace(convention, keeps_dittos=True)
    elif tally.counts[CellFormat.DITTO]:
        found.note("ditto_marks", *["text"] * (kind is Kind.TEXT))
    return Decision(convention, tuple(found.notes))


def context_of(
    tallies: Sequence[Tally], overrides: Sequence[ColumnOptions], base: Context
) -> Context:
    """Return `base` with the evidence from all columns added."""
    pairs = zip(tallies, overrides, strict=True)
    kinds = [
        override.kind
        or (Kind.NUMBER if _is_plain(tally) else decide_kind(Findings(tally, override, base)))
        for tally, override in pairs
    ]
    numeric, dated = (
        [tally for tally, kind in zip(tallies, kinds, strict=True) if kind is wanted]
        for wanted in (Kind.NUMBER, Kind.DATE)
    )
    decimals = {tally.decimal for tally in numeric} - {None}
    orders = {tally.day_first for tally in dated} - {None}
    return replace(
        base,
        decimal="." if "." in decimals else "," if decimals else base.decimal,
        day_first=orders.pop() if len(orders) == 1 else base.day_first,
        uses_na=any(tally.marks[mark] for tally in numeric for mark in MARKS_OR_LEVELS),
        has_accounting_zeros=any(tally.counts[CellFormat.ACCOUNTING_ZERO] for tally in numeric),
    )


def with_examples(note: Note, tally: Tally, override: ColumnOptions, context: Context) -> Note:
    """Fill in how each choice of a question would parse its example cells."""

    def shown(choice: Choice) -> Choice:
        convention = decide(
            tally, replace(override, **column_setting(choice.setting)), context
        ).convention
        values, texts = Batch(note.cells).convert(convention)
        if convention.kind is Kind.TEXT and texts is not None:
            return replace(choice, examples=tuple(text or "" for text in texts))
        rounded = (
            value if convention.kind is Kind.DATE else float(f"{value:.10g}") for value in values
        )
        return replace(
            choice, examples=tuple(spell(float(value), convention.kind) for value in rounded)
        )

    return replace(note, choices=tuple(map(shown, note.choices))) if note.is_question else note
