"""Decide which spellings are the same category, and whether NA is a category."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

from core.data.cells.conventions import Convention
from core.data.cells.decisions.findings import Findings
from core.data.cells.marks import MARKS_OR_LEVELS
from core.data.cells.tally import WORDS_KEPT
from core.data.table import folded

# Pairs of alleles: "Aa", "A/a", "AaBb", "XHXh".
_GENOTYPE = re.compile(r"(?:([^\W\d_][a-z]?)[/|]?\1[ ;]?)+")
_MILLI = re.compile(r"m[A-Z][a-z]?")
_VOWEL = re.compile(r"[aeiou]|(?<=\w\w)y|[^\x00-\x7f]")
_SHORT_WORDS = frozenset({"ja", "si", "sí", "ok", "on", "up", "mr", "ms", "mrs", "dr"})
# If a column has both answers of a pair, letter case is not significant.
_ANSWERS = ({"m", "f"}, {"m", "w"}, {"y", "n"}, {"t", "f"}, {"yes", "no"}, {"si", "no"}, {"l", "r"})
_CODE = re.compile(r"[A-Z&/ ]{2,}")


def decide_categories(found: Findings, convention: Convention) -> Convention:
    override = found.override
    na_is_level = _na_is_level(found) if override.na_is_level is None else override.na_is_level
    # A column explicitly set to text keeps its spellings.
    merges = override.merge_spellings if override.merge_spellings is not None else not override.kind
    return replace(
        convention, na_is_level=na_is_level, respellings=_respellings(found) if merges else ()
    )


def _na_is_level(found: Findings) -> bool:
    """Decide whether NA is a level, such as Namibia or North America. R quotes such a level."""
    tally, context = found.tally, found.context
    mark, words = max(MARKS_OR_LEVELS, key=tally.marks.__getitem__), tally.words
    repeats = tally.marks[mark]
    if not repeats or not words or context.quotes_text:
        return False
    are_codes = mark == "NA" and all(map(_CODE.fullmatch, words))
    if are_codes and len(words) > 1 and all(len(word) == 2 for word in words):
        found.note("na_is_level", "na-missing")
        return True
    if context.uses_na or len(words) >= WORDS_KEPT:
        return False
    if are_codes or repeats >= max(2, words.total() / len(words) / 2):
        settings = ["na-level", "na-missing"][:: 1 if are_codes else -1]
        found.ask("na", settings, [mark, *words])
        return are_codes
    found.note("na_is_missing", "na-level", cell=mark)
    return False


def alike_spellings(words: Counter[str]) -> dict[str, list[str]]:
    """Group words that differ only in case or a final full stop, most common first."""
    alike: dict[str, list[str]] = {}
    for word, _ in words.most_common() if len(words) < WORDS_KEPT else ():
        alike.setdefault(folded(word).removesuffix("."), []).append(word)
    return alike


def _respellings(found: Findings) -> tuple[tuple[str, str], ...]:
    words = found.tally.words + found.tally.levels
    alike = alike_spellings(words)
    merged, doubtful = list[tuple[str, str]](), list[str]()
    for key, spellings in alike.items():
        usual, *others = spellings
        if not others or _GENOTYPE.fullmatch(key) or any(map(_MILLI.fullmatch, spellings)):
            continue
        if found.override.merge_spellings or _is_one_word(key, spellings, alike):
            merged += [(other, usual) for other in others]
        # Real levels have similar frequencies, whereas a typo is rare.
        elif words[others[-1]] < max(2, words[usual] / 3) and not _is_formula(spellings):
            doubtful += [others[-1], usual]
    if doubtful:
        found.ask("spellings", ["text", "merge-spellings"], doubtful, usual=doubtful[1])
    if merged:
        (word, usual), more = min(merged), len(merged) - 1
        code = "spellings_merged" if more else "spelling_merged"
        alternatives = ["text"] * (not found.override.merge_spellings)
        found.note(code, *alternatives, cell=word, usual=usual, more=more)
    return tuple(sorted(merged))


def _is_formula(spellings: Sequence[str]) -> bool:
    """Return whether mixed case looks deliberate, as in XhY beside XHY, or aB beside AB."""
    return all(each != each.lower() for each in spellings) and any(
        re.search("[a-z][A-Z]", each) for each in spellings
    )


def _is_one_word(key: str, spellings: Sequence[str], keys: Collection[str]) -> bool:
    """Return whether the spellings must mean the same thing, unlike Co and CO."""
    if len({" ".join(each.split()).removesuffix(".") for each in spellings}) == 1:
        return True
    letters = [each for each in keys if len(each) == 1]
    if key in _SHORT_WORDS or any(key in pair and pair <= {*keys} for pair in _ANSWERS):
        return len(key) > 1 or len(letters) <= 3
    longest = max(re.findall(r"[^\W\d_]+", key), key=len, default="")
    if len(longest) < 3 or not _VOWEL.search(longest):
        return False
    is_ordinary_case = all(
        each in (each.lower(), each.upper(), each.title(), each.capitalize()) for each in spellings
    )
    return is_ordinary_case or len(longest) >= 5
