"""The words that people put around a table: units, credits and totals."""

import re
from collections.abc import Sequence
from itertools import dropwhile, islice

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
    is_repeat_of,
    outline,
    texts_of,
)
from core.data.reading.totals import (
    LONG_ODDS,
    TOTAL,
    is_beyond_chance,
    odds_against_chance,
    outweighed,
    speaks_of_sum,
    summed,
)

_UNIT = re.compile(
    r"""[(\[].*[)\]] | .*[%°µμ²³$€£¥‰].* | \w{1,5}(?:/|\^|\s?per\s)[\w^/-]{1,6} | in\s.+
    | [kcmnMG]?(?:m|g|s|l|L|W|Wh|J|V|A|N|Pa|Hz|mol|B)[23]? | K | C | F | h | t | deg\s?[CFK]?
    | min | sec | hrs? | yrs? | ft | in | lbs? | oz | mi | mph | mpg | hp | rpm | pp[mb] | m?bar
    | hPa | psi | k?cal | pcs | USD | EUR | GBP | CHF | units? | count | -+
    | text | number | numeric | string | int(?:eger|32|64)? | float(?:32|64)? | double
    | (?:second|minute|hour|day|week|month|year|meter|metre|dollar|euro|thousand|million)s
    | percent | degrees | [yYmMdD]{2,4}[-/.][yYmMdD/.-]+ | hh:mm(?::ss)?""",
    re.VERBOSE,
)
_CREDIT = re.compile(
    r"(?:(?:data )?sources?|notes?|quelle|fuente|title|report|author|copyright|exported|generated"
    r"|created|printed|downloaded|last updated?|end of)\b|[©*†]+\s*\w|\(?\d+ (?:rows?|records?)\b",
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


def footer_start(
    rows: Sequence[Row], profile: Profile, header: Sequence[str], *, is_whole: bool
) -> int:
    """Where the remarks and totals below the data begin. Unless `is_whole`, rows came before."""
    rows = rows[: _second_table(rows, profile, header)]
    start = len(rows)
    for index in range(len(rows) - 1, max(0, len(rows) - LONGEST_FOOTER), -1):
        if is_blank(rows[index]):
            continue
        is_apart = is_blank(rows[index - 1])
        if _is_footer(rows, index, profile, is_apart) or _adds_up(rows, index, profile, is_whole):
            start = index
        # A row that could be either goes with the footer only if a sure sign stands above it.
        elif not profile.valued or (
            profile.compare(outline(rows[index]))[0] and not _is_statistic(rows[index])
        ):
            break
    return start


def _second_table(rows: Sequence[Row], profile: Profile, header: Sequence[str]) -> int:
    """Where other names follow an empty row and perhaps a title: what is under them is no data."""
    for gap in range(max(3, len(rows) - LONGEST_FOOTER), len(rows) - 1) if header else ():
        if not _follows_gap(rows, gap):
            continue
        names = rows[gap + (filled_count(outline(rows[gap])) == 1)]
        right, wrong = profile.compare(outline(names))
        words = {text for text in texts_of(names) if text}
        are_names = len(words) == outline(names).count(WORD) and not are_units([*words])
        if wrong > 1 and not right and are_names and not is_repeat_of(header, names):
            return gap
    return len(rows)


def _follows_gap(rows: Sequence[Row], index: int) -> bool:
    """Some files have an empty row after every row. That sets nothing apart."""
    if is_blank(rows[index]) or not is_blank(rows[index - 1]):
        return False
    above = list(islice(dropwhile(is_blank, reversed(rows[:index])), 2))
    return len(above) == 2 and not is_blank(above[1])


def _label(row: Row) -> tuple[int, str]:
    return next(((place, text) for place, text in enumerate(texts_of(row)) if text), (0, ""))


def _is_statistic(row: Row) -> bool:
    return bool(_STATISTIC.fullmatch(_label(row)[1]))


def _adds_up(rows: Sequence[Row], index: int, profile: Profile, is_whole: bool) -> bool:
    """A row may hold the sums of those above by chance, so it takes a second sign."""
    row, letters = rows[index], outline(rows[index])
    texts = texts_of(row)
    is_named = _is_statistic(row) or any(map(speaks_of_sum, texts))
    is_bare = letters.startswith(EMPTY) and set(letters) == {EMPTY, NUMBER}
    stands_out = is_bare or profile.compare(letters)[1] > 0 or _follows_gap(rows, index)
    if is_whole:
        columns = summed(row, rows[:index], 3)
    elif is_named or stands_out or set(letters) == {NUMBER}:
        columns = outweighed(row, rows[:index])
    else:
        return False
    if not columns:
        return False
    if stands_out or any(_names_total(rows, index, place) for place in range(len(texts))):
        return True
    # "All" and "Total Recall" are labels of data too.
    return odds_against_chance(columns) >= LONG_ODDS if is_named else is_beyond_chance(columns)


def _names_total(rows: Sequence[Row], index: int, place: int) -> bool:
    """Not where "Total" is a category like any other, as in Male, Female, Total."""
    cell, above = rows[index][place], rows[max(0, index - 10 * LONGEST_FOOTER) : index]
    is_total = TOTAL.fullmatch(texts_of([cell])[0]) is not None
    return is_total and not any(cell in each[place : place + 1] for each in above)


def _is_footer(rows: Sequence[Row], index: int, profile: Profile, is_apart: bool) -> bool:
    row = rows[index]
    letters = outline(row)
    place, label = _label(row)
    if not profile.valued:
        return is_apart and filled_count(letters) == 1 < profile.width and is_caption(label)
    right, wrong = profile.compare(letters)
    is_misplaced = profile.letters[place : place + 1] in VALUES and letters[place] == WORD
    if TOTAL.fullmatch(label):
        return is_misplaced or _names_total(rows, index, place)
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
