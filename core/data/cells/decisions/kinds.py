"""Decide whether a column holds numbers, dates or categories."""

import re
from collections import Counter

from core.data.cells.decisions.findings import Findings
from core.data.cells.forms import ANNOTATED, SCALE_WORDS, CellFormat
from core.data.cells.marks import is_absence, is_bound
from core.data.cells.statistic_names import statistic_named
from core.data.cells.tally import LEVELS_KEPT, WORDS_KEPT, Tally
from core.data.table import Kind

_FEW_LEVELS = 10
_FEW_WORDS = 3
_FEW_FLAGS = 8
_RATIO = re.compile(r"\d+[:/]\d+")
_MONTH = re.compile(r"(?:0?[1-9]|1[0-2])\.(?:19|20)\d\d")


def decide_kind(found: Findings) -> Kind:
    tally = found.tally
    numbers, dates = tally.numbers + tally.counts[CellFormat.TIME], tally.counts[CellFormat.DATE]
    if not numbers and not dates:
        return Kind.TEXT if tally.filled else Kind.NUMBER
    # If one score or ratio is not a valid date or time, the others are not either.
    has_ratios = (tally.times or tally.dates) and any(map(_RATIO.fullmatch, tally.words))
    if _are_seasons(tally) or (
        has_ratios and all(map(_RATIO.match, tally.times[:1] + tally.dates[:1]))
    ):
        return Kind.TEXT
    if are_months(tally):
        found.note("month_and_year", "number", cell=next(iter(tally.levels)))
        return Kind.DATE
    kind = Kind.DATE if dates > numbers else Kind.NUMBER
    words = Counter({word: n for word, n in tally.words.items() if not _is_no_level(word)})
    if _is_mostly_text(found, kind, max(numbers, dates), words):
        return Kind.TEXT
    if kind is Kind.DATE or tally.counts[CellFormat.TIME] > tally.numbers:
        distinct = len(tally.dates) + len(tally.times)
        word, repeats = next(iter(words.most_common(1)), ("", 0))
        if 0 < distinct <= _FEW_LEVELS and repeats >= max(3, (numbers + dates) / distinct / 2):
            found.note("word_is_level", kind.value, cell=word)
            return Kind.TEXT
        return kind
    is_text = _annotations_make_levels(found) or _has_grades(found) or _has_word_level(found, words)
    return Kind.TEXT if is_text else kind


def _is_no_level(word: str) -> bool:
    name = statistic_named(word)
    return is_absence(word) or (name is not None and name.is_clear)


def are_months(tally: Tally) -> bool:
    """Return whether every number is a month and year, such as 10.2021."""
    return len(tally.levels) > 2 and all(map(_MONTH.fullmatch, tally.levels))


def _are_seasons(tally: Tally) -> bool:
    """Return whether cells such as 2008-09 are seasons. A single one could be September."""
    seasons = tally.counts[CellFormat.SEASON]
    return (
        seasons >= max(2, tally.counts[CellFormat.DATE]) and len(tally.dates) + len(tally.words) > 1
    )


def recurs_like_levels(tally: Tally) -> bool:
    """Return whether the column has a few distinct numbers that repeat."""
    return 0 < len(tally.levels) <= min(_FEW_LEVELS, tally.levels.total() / 2)


def _is_mostly_text(found: Findings, kind: Kind, values: int, words: Counter[str]) -> bool:
    """Return whether a mixed column is text.

    In a numeric column, typos are few and remarks such as "<0.5" repeat. Names and codes are many
    and varied.
    """
    tally = found.tally
    others = Counter({word: n for word, n in words.items() if not is_bound(word)})
    unlisted = tally.counts[CellFormat.WORD] - tally.words.total()
    distinct = len(others) + unlisted * (len(tally.words) >= WORDS_KEPT)
    # In a tie, cells such as "1=w" are weaker evidence than plain words are.
    wins_ties = kind is Kind.NUMBER and tally.total(*ANNOTATED) == values
    if others.total() + unlisted + wins_ties > values:
        distinct_values = len(tally.levels) + len(tally.dates) + len(tally.times)
        is_text = distinct > _FEW_WORDS or distinct_values <= max(_FEW_WORDS, distinct)
        if (
            not is_text
            or values <= _FEW_WORDS
            or recurs_like_levels(tally)
            or 3 * values < distinct
        ):
            return is_text
    elif distinct <= max(_FEW_WORDS, values / 4):
        return False
    cells = [*list(others)[:2], *(tally.dates or tally.levels or tally.times)]
    found.ask("words_and_values", ["text", kind.value], cells, kind=kind.value)
    return True


def _annotations_make_levels(found: Findings) -> bool:
    """Return whether cells such as "5 mg", "2a" or "1 - North" are categories, not amounts."""
    tally, counts = found.tally, found.tally.counts
    commonest = max(ANNOTATED, key=counts.__getitem__)
    if not counts[commonest]:
        return False
    if counts[CellFormat.SUFFIXED] and recurs_like_levels(tally):
        commonest = CellFormat.FLAGGED
    cell, labels = tally.examples[commonest], {label for label, _ in tally.labels if label}
    cells, is_few = [cell, *tally.levels], recurs_like_levels(tally)
    if commonest is CellFormat.MEASURE:
        if is_few and counts[CellFormat.MEASURE] > tally.bare_numbers:
            found.note("read_as_categories", "number", cell=cell)
        return is_few and counts[CellFormat.MEASURE] > tally.bare_numbers
    is_scale = any(map(SCALE_WORDS.search, labels)) and (
        commonest is CellFormat.LABELLED or tally.bare_numbers
    )
    if is_scale and len(labels) <= _FEW_LEVELS + 1:
        return False
    has_fractions = tally.numbers > counts[CellFormat.NUMBER]
    is_suffixed = 2 * counts[CellFormat.SUFFIXED] > counts[commonest]
    if len(labels) > _FEW_FLAGS and counts[commonest] > tally.bare_numbers:
        return not has_fractions or is_suffixed
    if tally.bare_numbers:
        # If both 2 and 2a repeat, they are two levels.
        numbers = [re.findall(r"[\d.,]+", level)[:1] for level in tally.levels]
        has_twins = len({tuple(number) for number in numbers}) < len(numbers)
        if commonest is CellFormat.LABELLED or not (is_few and has_twins):
            return False
    elif not is_few and (
        has_fractions or (len({each.removesuffix("s") for each in labels}) == 1 and not is_suffixed)
    ):
        return False
    if not is_suffixed:
        found.ask("labels_or_numbers", ["text", "number"], cells)
    return True


def _has_grades(found: Findings) -> bool:
    """Return whether "2-" is a grade. In accounts it means -2."""
    tally = found.tally
    if not tally.counts[CellFormat.MINUS_LAST] or any(digits > 1 for _, digits in tally.digits):
        return False
    if tally.numbers > tally.counts[CellFormat.NUMBER]:
        return False
    cell = tally.examples[CellFormat.MINUS_LAST]
    if recurs_like_levels(tally) or any(map(is_bound, tally.words)):
        found.note("read_as_categories", "number", cell=cell)
    else:
        found.ask("grades_or_negatives", ["text", "number"], [cell, *tally.levels])
    return True


def _has_word_level(found: Findings, words: Counter[str]) -> bool:
    """Return whether a repeated word among repeated numbers is a level, not a missing value."""
    tally = found.tally
    levels = tally.levels
    recur = levels.total() >= 1.5 * len(levels)
    if len(levels) >= LEVELS_KEPT or not (recur or any("+" in word for word in words)):
        return False
    nones = Counter({mark: n for mark, n in tally.marks.items() if mark.lower() in ("none", "nil")})
    recurring = [word for word, n in (words + nones).most_common() if n > 1 or "+" in word]
    if not recurring:
        return False
    word, usual = recurring[0], levels.total() / len(levels)
    is_as_frequent = words[word] >= max(3, usual / 2) and usual >= 3
    is_top_level = is_bound(word) and tally.numbers == tally.counts[CellFormat.NUMBER]
    if recurs_like_levels(tally) and (is_as_frequent or is_top_level):
        found.note("word_is_level", "number", cell=word)
        return True
    if not is_bound(word) or is_top_level:
        repeats = words[word] + nones[word]
        found.ask("level_or_missing", ["number", "text"], [word, *levels], repeats=repeats)
    return False
