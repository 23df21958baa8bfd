"""Recognise row labels that name a statistic, such as "Total" or "Std Dev"."""

import re
from functools import lru_cache
from typing import NamedTuple

from core.data.table import Reason

# For each statistic: unambiguous words, and words that can also be names or codes.
_WORDS = {
    Reason.SUM: (
        r"(?:grand |sub[- ]?|sous-|zwischen|gesamt)?(?:totals?|totale|totaal|totalt|sum|summe|somme"
        r"|suma|soma|summa|ergebnis|gesamt|insgesamt|razem|celkem|toplam|yhteensä|итого|всего|合计"
        r"|合計|总计|小计|小計|합계|Σ|∑)(?: g[eé]n[eé]ral)?",
        r"all|overall|combined|world|worldwide|global|national|alle|ensemble",
    ),
    Reason.MEAN: (
        r"averages?|avg|means?|mittelwert|durchschnitt|moyenne|promedio|gemiddelde?|średnia|průměr"
        r"|среднее|平均",
        r"m[eé]dia|mittel|schnitt|ave|x̄|ø",
    ),
    Reason.MEDIAN: (r"m[eé]dian[ae]?|медиана|中央値", r"med|mdn"),
    Reason.DEVIATION: (
        r"(?:standard|std?|stand)[. _]*(?:deviation|dev|error|err)|stdev[a.ps]*|std|variance"
        r"|varianz|standardabweichung|stabw|[eé]cart[- ]type|desviaci[oó]n(?: \w+)?",
        r"s\.?d|s\.?e\.?m?|var|σ",
    ),
    Reason.MINIMUM: (r"minimum|m[ií]nimo", r"min|lowest|smallest"),
    Reason.MAXIMUM: (r"maximum|m[aá]ximo", r"max|highest|largest"),
    Reason.RANGE: (r"spannweite|étendue", r"range|spread"),
    Reason.COUNT: (r"anzahl|sample size", r"count|n"),
    # Statistics that the reader recognises but does not compute.
    Reason.STATISTIC: (
        r"slope|intercept|correlation|r[- ]?squared|r²|iqr|quartile|percentile|skew(?:ness)?"
        r"|kurtosis|coefficient of variation|9[059] ?% ci"
        r"|points possible|out of|full marks|max(?:imum|\.)? (?:points|score|marks)",
        r"mode|%? ?(?:c\.?v\.?|rsd) ?%?|r2|q[13]|(?:25|50|75)%",
    ),
}
# Few files have such a label, so these are compiled only once `_ANY` has matched.
_WHOLE = [
    (statistic, is_clear, rf"(?:{words})\.?\s*(?:[:=]|\(.*\):?)?")
    for statistic, pair in _WORDS.items()
    for is_clear, words in zip((True, False), pair, strict=True)
]
_WITHIN = [
    (statistic, rf"(?<![^\W_])(?:{words})(?![^\W_])")
    for statistic, words in (
        *((statistic, clear) for statistic, (clear, _) in _WORDS.items()),
        (Reason.SUM, "^all"),
        (Reason.DEVIATION, "sd|sem"),
    )
]
_ANY = re.compile(
    "|".join([*(f"^{each}$" for *_, each in _WHOLE), *(each for _, each in _WITHIN)]),
    re.IGNORECASE,
)
# A substring prefilter, faster than the patterns when a column has many labels.
COMMON_STEMS = ("total", "mean", "average", "sum")
_LONGEST = 60


class StatisticName(NamedTuple):
    statistic: Reason
    # False for an ambiguous word such as "Max" or "All".
    is_clear: bool
    # The rest of the label: "North" in "North Total".
    rest: str = ""


@lru_cache(maxsize=4096)
def statistic_named(label: str) -> StatisticName | None:
    if len(label) > _LONGEST or not _ANY.search(label):
        return None
    for statistic, is_clear, pattern in _WHOLE:
        if re.fullmatch(pattern, label, re.IGNORECASE):
            return StatisticName(statistic, is_clear)
    for statistic, pattern in _WITHIN:
        if re.search(pattern, label, re.IGNORECASE):
            rest = re.sub(pattern, "", label, flags=re.IGNORECASE)
            return StatisticName(statistic, True, rest.strip(" -–:,()_"))
    return None
