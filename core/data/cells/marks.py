"""Missing-value markers, ditto marks, and escaping of spreadsheet formulas."""

import re

from core.data.written import QUOTED_NA

_SPREADSHEET_ERRORS = (
    r"#(?:N/[ABD]|NV|NA|[¡¿]?(?:DIV/[09]|VALUE|VALEUR|VALOR|WERT|REF|BEZUG|NAME|NOM|NOMBRE|NUM"
    r"|ZAHL|NULL|SPILL|CALC)[!?])|Err:\d{3}"
)
# A spreadsheet error in any language, or ### from a narrow column. In a text column this could be a
# hashtag.
_LIKE_AN_ERROR = r"#(?:[¡¿]?[A-ZÀ-ÝА-Я/]{3,}[09]?[!?]|#{2,})"
_NUMERIC_NA = re.compile(
    r"[-–—−_.…*?/]*|:(?: [a-z]+)?|-?nan|nat|n[./ ]?[ad]\.?|\(na\)|<na>|\\n|k\.a\.|null|none|nil"
    rf"|missing|unknown|no data|not available|{QUOTED_NA}|{_SPREADSHEET_ERRORS}|{_LIKE_AN_ERROR}",
    re.IGNORECASE,
)
# Text columns use fewer markers, case-sensitively: "None", "Na" and "-" can be categories.
_TEXT_NA = re.compile(rf"|NA|N/A|n/a|NaN|nan|NULL|null|<NA>|\\N|\?|{_SPREADSHEET_ERRORS}")
# Words that explain a missing value. In a numeric column they are invalid cells, never levels.
_ABSENCE = re.compile(
    r"""abs(?:ent|ence|\.)? | ill | sick | away | excused | exempt | withdr[ae]wn?
    | dropped(?:\ out)? | refused | declined | skipped | pending | tb[acd] | lost | broken
    | spoil(?:ed|t) | fail(?:ed)?
    | err(?:or)? | invalid | void | off(?:line)? | closed | cancell?ed | suppressed | withheld
    | confidential | missed | dn[fsq] | dsq? | dk | unk | unsure | n[./]?[mrst]\.? | xx+ | blank
    | b[dq]l | [<>]\s?(?:l?lo[dqr]|m?dl) | trace | tr | overflow | (?:below|above|under|over)\ \D+
    | (?:not|no|did\ ?n[o'’]t|do\ ?n[o'’]t|can[no'’]*t|prefer\ not)[ -]\D+
    | krank | fehlt | gefehlt | abwesend | entschuldigt | defekt | malade | manquant | ausente
    | enferm[oa] | assente | ziek | afwezig""",
    re.IGNORECASE | re.VERBOSE,
)
# An open-ended range such as "5+" or "<0.5": either a level or a censored measurement.
_BOUND = re.compile(
    r"""(?:[<>≤≥]=?|(?:less|more|fewer)\ than|under|over|up\ to|at\ least)\s*\D?\d[\d.,]*\D{0,12}
    | \D?\d[\d.,]*\s*(?:\+|plus|(?:or|and|&)\ (?:more|less|fewer|over|under|above|below|up|older)
                       |(?:oder|und)\ mehr)\D{0,12}""",
    re.IGNORECASE | re.VERBOSE,
)
# Markers that can also be categories: North America, or a null allele.
MARKS_OR_LEVELS = ("NA", "null")
DITTO_MARKS = frozenset({'"', "''", "〃", "”", "“", "„", "″", '-"-', "ditto", "Ditto", "dito"})

# Whitespace, and the invisible characters found in web pages and exports.
BLANKS = "".join(filter(str.isspace, map(chr, range(0x3001)))) + (
    "\0\u200b\u200e\u200f\u202a\u202c\u2060\ufeff"
)

COMMENT_SIGNS = ("#", "//", "%")
GUARD = "'"
needs_guard = re.compile(r"'*\s*[=+\-@]").match


def trimmed(text: str) -> str:
    return text.strip(BLANKS)


def is_missing_number(text: str) -> bool:
    return _NUMERIC_NA.fullmatch(text) is not None


def is_missing_word(text: str) -> bool:
    return _TEXT_NA.fullmatch(text) is not None


def is_absence(text: str) -> bool:
    return _ABSENCE.fullmatch(text) is not None


def is_bound(text: str) -> bool:
    return _BOUND.fullmatch(text) is not None


def guarded(text: str) -> str:
    """Prefix an apostrophe if a spreadsheet would treat `text` as a formula."""
    return GUARD + text if needs_guard(text) else text


def unguarded(text: str) -> str:
    return text[1:] if text[:1] == GUARD and needs_guard(text) else text
