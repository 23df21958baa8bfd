"""The words that people put around a table: units, credits and totals."""

import math
import re
from collections.abc import Sequence

import numpy as np

from core.data.cells import parse_column
from core.data.reading.profile import Profile
from core.data.reading.rows import (
    EMPTY,
    MARK,
    NUMBER,
    VALUES,
    WORD,
    Row,
    filled_count,
    is_blank,
    is_comment,
    outline,
    texts_of,
)

_UNIT = re.compile(
    r"""[(\[].*[)\]] | .*[%°µμ²³$€£¥‰].* | \w{1,5}(?:/|\^|\s?per\s)[\w^/-]{1,6} | in\s.+
    | [kcmnMG]?(?:m|g|s|l|L|W|Wh|J|V|A|N|Pa|Hz|mol|B)[23]? | K | C | F | h | t | deg\s?[CFK]?
    | min | sec | hrs? | yrs? | ft | in | lbs? | oz | mi | mph | mpg | hp | rpm | pp[mb] | m?bar
    | hPa | psi | k?cal | pcs | USD | EUR | GBP | CHF | units? | count | text | number | -+
    | (?:second|minute|hour|day|week|month|year|meter|metre|dollar|euro|thousand|million)s
    | percent | degrees | [yYmMdD]{2,4}[-/.][yYmMdD/.-]+ | hh:mm(?::ss)?""",
    re.VERBOSE,
)
_CREDIT = re.compile(
    r"(?:(?:data )?sources?|notes?|quelle|fuente|title|report|author|copyright|exported|generated"
    r"|created|printed|downloaded|last updated?|end of)\b|[©*†]+\s*\w|\(?\d+ (?:rows?|records?)\b",
    re.IGNORECASE,
)
_TOTAL = re.compile(
    r"(?:grand |sub-?)?(?:totals?|totale|sum|summe|somme|suma|gesamt|insgesamt|average|avg|mean"
    r"|mittelwert|moyenne)\s*(?:[:=]|\(.*\))?",
    re.IGNORECASE,
)
# These are also names and labels, so they need a second sign.
_STATISTIC = re.compile(
    r"(?:min|max|minimum|maximum|median|count|n|sd|std|st\.? ?dev|variance|all|overall|total .*)"
    r"\.?:?",
    re.IGNORECASE,
)
_WORDS_IN_A_SENTENCE = 6
LONGEST_FOOTER = 100


def are_units(texts: Sequence[str]) -> bool:
    filled = [text for text in texts if text]
    return 2 * sum(bool(_UNIT.fullmatch(text)) for text in filled) > len(filled)


def is_caption(text: str) -> bool:
    """Whether a row that starts with `text` speaks about the table."""
    is_sentence = len(text.split()) >= _WORDS_IN_A_SENTENCE
    return is_sentence or text.endswith(":") or bool(_CREDIT.match(text))


def footer_start(rows: Sequence[Row], profile: Profile) -> int:
    """Where the remarks and totals below the data begin."""
    start = len(rows)
    for index in range(len(rows) - 1, max(0, len(rows) - LONGEST_FOOTER), -1):
        if is_blank(rows[index]):
            continue
        is_apart = is_blank(rows[index - 1])
        if _is_footer(rows, index, profile, is_apart):
            start = index
        # A row that could be either goes with the footer only if a sure sign stands above it.
        elif not profile.valued or (
            profile.compare(outline(rows[index]))[0] and not _is_statistic(rows[index])
        ):
            break
    return start


def _label(row: Row) -> tuple[int, str]:
    return next(((place, text) for place, text in enumerate(texts_of(row)) if text), (0, ""))


def _is_statistic(row: Row) -> bool:
    return bool(_STATISTIC.fullmatch(_label(row)[1]))


def _holds_sums(row: Row, letters: str, above: Sequence[Row]) -> bool:
    """Whether each number of a row with no label is the sum of several above it."""
    for place in (place for place, letter in enumerate(letters) if letter == NUMBER):
        values = parse_column(
            "", [each[place] for each in (*above, row) if len(each) > place]
        ).values
        terms = values[:-1][np.isfinite(values[:-1]) & (values[:-1] != 0)]
        is_sum = math.isclose(sum(terms.tolist()), values[-1], rel_tol=1e-6)
        # One huge value is its own sum.
        is_repeat = any(math.isclose(term, values[-1], rel_tol=1e-5) for term in terms.tolist())
        if len(terms) < 3 or is_repeat or not is_sum:
            return False
    return True


def _is_footer(rows: Sequence[Row], index: int, profile: Profile, is_apart: bool) -> bool:
    row = rows[index]
    letters = outline(row)
    place, label = _label(row)
    if not profile.valued:
        return is_apart and filled_count(letters) == 1 < profile.width and is_caption(label)
    right, wrong = profile.compare(letters)
    is_misplaced = profile.letters[place : place + 1] in VALUES and letters[place] == WORD
    if _TOTAL.fullmatch(label):
        # "Total" may be a category like any other, as in Male, Female, Total.
        above = rows[max(0, index - 10 * LONGEST_FOOTER) : index]
        return is_misplaced or not any(row[place] in each[place : place + 1] for each in above)
    if place > 0 and set(letters) == {EMPTY, NUMBER} and _holds_sums(row, letters, rows[:index]):
        return True
    if _is_statistic(row) and (is_misplaced or is_apart):
        return True
    # "Report" or "Note 1" may be a label like any other in a full row.
    is_alone = filled_count(letters) == 1 and " " in label and place == 0
    stands_out = is_apart or is_misplaced or is_alone or ":" in label or len(row) < profile.width
    if stands_out and _CREDIT.match(label):
        return True
    if right:
        return profile.spaced and wrong > right and len(row) != profile.width
    if not letters.strip(MARK + EMPTY):
        return len(row) < profile.width
    if is_comment(row, profile.width):
        return True
    if len(row) != profile.width or is_apart:
        return is_apart or wrong > 0 or filled_count(letters) == 1
    return is_misplaced and (filled_count(letters) < profile.width or is_caption(label))
