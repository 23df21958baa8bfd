"""Decide whether the mark in 1.250 or 1,250 is a decimal or thousands separator."""

from core.data.cells.decisions.findings import Findings, gap
from core.data.cells.forms import CellFormat
from core.data.cells.numbers import EITHER_DECIMAL

_AMBIGUOUS = {",": CellFormat.COMMA_OR_GROUP, ".": CellFormat.POINT_OR_GROUP}
_SETTINGS = {".": "decimal-point", ",": "decimal-comma", EITHER_DECIMAL: "decimal-either"}
_OTHER = {".": ",", ",": "."}
_CLEAR = (CellFormat.NUMBER, CellFormat.POINT, CellFormat.COMMA)


def decide_decimal(found: Findings) -> str:
    tally, context = found.tally, found.context
    if found.override.decimal:
        return found.override.decimal
    marks = [mark for mark, seen in _AMBIGUOUS.items() if tally.counts[seen]]
    clear = [tally.examples[seen] for seen in reversed(_CLEAR) if seen in tally.examples]
    if tally.counts[CellFormat.POINT] and tally.counts[CellFormat.COMMA]:
        if marks:
            cells = [*(tally.examples[_AMBIGUOUS[mark]] for mark in marks), *clear]
            found.ask("decimal_mark", [_SETTINGS[m] for m in (EITHER_DECIMAL, ".", ",")], cells)
        else:
            found.note("mixed_decimal_marks")
        return EITHER_DECIMAL
    # Cells that use the column's known decimal mark are not ambiguous.
    marks = [mark for mark in marks if mark != tally.decimal]
    if not marks:
        return tally.decimal or context.decimal or "."
    mark = marks[0]
    cell = tally.examples[_AMBIGUOUS[mark]]
    is_decimal, is_sure = _is_decimal(found, mark)
    taken, other = (mark, _OTHER[mark]) if is_decimal else (_OTHER[mark], mark)
    has_both = len(marks) > 1 or tally.decimal is not None
    if has_both and is_decimal:
        taken, other = EITHER_DECIMAL, other
    if not is_sure or len(marks) > 1:
        alternative = EITHER_DECIMAL if has_both and not is_decimal else other
        cells = [cell, *(tally.examples[_AMBIGUOUS[each]] for each in marks), *clear]
        found.ask("decimal_mark", [_SETTINGS[taken], _SETTINGS[alternative]], cells)
    elif not tally.decimal and not (mark == "." and is_decimal):
        code = "read_as_decimal" if is_decimal else "read_as_thousands"
        found.note(code, _SETTINGS[other], cell=cell)
    return taken


def _is_decimal(found: Findings, mark: str) -> tuple[bool, bool]:
    """Return whether `mark` is the decimal mark in ambiguous cells, and whether that is certain.

    Magnitudes in a column are assumed continuous: 1.050 is 1050 beside 890, and 1.05 beside 2.
    """
    tally, context = found.tally, found.context
    clear = {digits for seen, digits in tally.digits if seen in _CLEAR}
    leading = {digits for seen, digits in tally.digits if seen is _AMBIGUOUS[mark]}
    as_decimal, as_grouped = gap(clear, leading), gap(clear, {digits + 3 for digits in leading})
    large = sum(n for (seen, digits), n in tally.digits.items() if seen in _CLEAR and digits >= 3)
    looks_grouped = as_grouped < as_decimal or (large > 1 and as_grouped <= 1)
    looks_decimal = not looks_grouped and as_grouped >= 2
    # In a comma-separated file, a comma inside a number groups thousands.
    if (
        mark == "," == context.separator
        and context.decimal != ","
        and not (tally.decimal and as_grouped > 2)
    ):
        return False, True
    if tally.decimal:
        return looks_decimal, not looks_decimal
    if context.decimal:
        is_decimal = context.decimal == mark
        conflicts = looks_grouped if is_decimal else looks_decimal
        return is_decimal != conflicts, not conflicts
    by_convention = mark == "." or context.separator == ";"
    if looks_grouped:
        return False, not by_convention or (large > 1 and context.separator != ",")
    if looks_decimal:
        return True, by_convention
    return by_convention, not (mark == "." and context.separator == ";")
