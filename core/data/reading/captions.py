"""Recognise text around a table: units, source lines and footnotes."""

import re
from collections.abc import Sequence

from core.data.cells.statistic_names import statistic_named
from core.data.reading.profile import Profile
from core.data.reading.rows import VALUES, WORD, Row, cell_types, filled_count, texts_of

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
_WORDS_IN_A_SENTENCE = 6


def are_units(texts: Sequence[str]) -> bool:
    filled = [text for text in texts if text]
    return 2 * sum(bool(_UNIT.fullmatch(text)) for text in filled) > len(filled)


def is_caption(text: str) -> bool:
    """Return whether a row that starts with `text` is a title, source line or note."""
    is_sentence = len(text.split()) >= _WORDS_IN_A_SENTENCE
    return is_sentence or text.endswith(":") or bool(_CREDIT.match(text))


def numbers_columns(row: Row, profile: Profile) -> bool:
    """Return whether a row numbers the columns: "(1) (2) (3)", or "1 2 3" above text."""
    texts = texts_of(row)
    counts_up = [text.strip("()[]") for text in texts] == [str(n + 1) for n in range(len(texts))]
    is_bracketed = not any(map(str.isdigit, texts))
    return (
        counts_up
        and len(texts) > 1
        and (is_bracketed or (WORD in profile.types and len(texts) > 2))
    )


def is_footnote(row: Row, profile: Profile, *, is_apart: bool) -> bool | None:
    """Return whether a row at the end is a footnote, or None if its text cannot decide."""
    types = cell_types(row)
    position, label = next((position, text) for position, text in enumerate(texts_of(row)) if text)
    is_alone = filled_count(types) == 1
    if not profile.value_columns:
        return is_apart and is_alone and profile.width > 1 and is_caption(label)
    right, wrong = profile.compare(profile.lenient_types(row) or types)
    is_misplaced = wrong > 0 and profile.types[position : position + 1] in VALUES
    # In a full row, "Report" or "Note 1" may be an ordinary label.
    stands_out = is_apart or is_misplaced or ":" in label or len(row) < profile.width
    if (stands_out or (is_alone and " " in label)) and _CREDIT.match(label):
        return filled_count(types) < profile.width or is_misplaced or ":" in label or None
    if right:
        if profile.spaced and wrong > right and len(row) != profile.width:
            return True
        is_odd = wrong or filled_count(types) < profile.width or statistic_named(label)
        return None if is_odd else False
    if WORD not in types or profile.lenient_types(row):
        return None
    if is_apart and (wrong > 0 or is_alone):
        return True
    is_sparse = filled_count(types) < profile.width
    return (is_misplaced and (is_sparse or is_caption(label))) or None
