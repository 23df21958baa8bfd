"""Categories that were typed in several ways, as west, WEST and West."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from core.data.table import folded

# A column with this many distinct words holds no categories.
WORDS_KEPT = 150
_GENOTYPE = re.compile(r"(?:(.)[/|]?\1[ ;]?)+")
_THREE_LETTERS = re.compile(r"[^\W\d_]{3}")
_MILLI = re.compile(r"m[A-Z][a-z]")
_SHORT_WORDS = frozenset({"no", "ja", "si", "sí", "ok", "on", "up", "mr", "ms", "dr"})
_ANSWERS = ({"m", "f"}, {"y", "n"})


def other_spellings(words: Counter[str]) -> tuple[tuple[str, str], ...]:
    """Each with the usual one. Only for a column of categories, all of whose words are known."""
    alike: dict[str, list[str]] = {}
    for word, _ in words.most_common() if len(words) < WORDS_KEPT else ():
        alike.setdefault(folded(word).removesuffix("."), []).append(word)
    letters = {key for key in alike if len(key) == 1}
    pairs = (
        (word, spellings[0])
        for key, spellings in alike.items()
        if not _case_matters(key, spellings, letters)
        for word in spellings[1:]
    )
    return tuple(sorted(pairs))


def _case_matters(key: str, spellings: Sequence[str], letters: Collection[str]) -> bool:
    """As it does in genotypes, and in symbols such as Co and CO, or mW and MW."""
    if len(key) <= 1:
        # There may be a third answer, such as U for unknown.
        return len(letters) > 3 or not any(key in two and two <= {*letters} for two in _ANSWERS)
    if _GENOTYPE.fullmatch(key) or any(map(_MILLI.fullmatch, spellings)):
        return True
    is_symbol = key not in _SHORT_WORDS and not _THREE_LETTERS.search(key)
    return is_symbol and any(word not in (word.lower(), word.upper()) for word in spellings)
