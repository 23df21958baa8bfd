"""The marks that stand for "no value", and the guard that keeps text from being a formula."""

import re

_SPREADSHEET_ERRORS = (
    r"#(?:N/[ABD]|NV|NA|[¡¿]?(?:DIV/[09]|VALUE|VALEUR|VALOR|WERT|REF|BEZUG|NAME|NOM|NOMBRE|NUM"
    r"|ZAHL|NULL|SPILL|CALC)[!?])|Err:\d{3}"
)
# An error in any language, or a cell too narrow for its number. Among words, a hashtag.
_LIKE_AN_ERROR = r"#(?:[¡¿]?[A-ZÀ-ÝА-Я/]{3,}[09]?[!?]|#{2,})"
_AMONG_NUMBERS = re.compile(
    r"[-–—−_.…*?/]*|:(?: [a-z]+)?|\$\s*-|-\s*€|-?nan|nat|n[./ ]?[ad]\.?|\(na\)|<na>|\\n|k\.a\."
    rf"|null|none|nil|missing|unknown|no data|not available|{_SPREADSHEET_ERRORS}|{_LIKE_AN_ERROR}",
    re.IGNORECASE,
)
# Fewer, and in their exact case: "None" is a kind of garage, "Na" an element and "-" a sign.
_AMONG_WORDS = re.compile(rf"|NA|N/A|n/a|NaN|nan|NULL|null|<NA>|\\N|\?|{_SPREADSHEET_ERRORS}")

# White space, and the invisible signs that come with text from web pages and exports.
BLANKS = "".join(filter(str.isspace, map(chr, range(0x3001)))) + (
    "\0\u200b\u200e\u200f\u202a\u202c\u2060\ufeff"
)

COMMENT_SIGNS = ("#", "//", "%")
GUARD = "'"
_NEEDS_GUARD = re.compile(r"'*\s*[=+\-@]")


def trimmed(text: str) -> str:
    return text.strip(BLANKS)


def is_missing_number(text: str) -> bool:
    return _AMONG_NUMBERS.fullmatch(text) is not None


def is_missing_word(text: str) -> bool:
    return _AMONG_WORDS.fullmatch(text) is not None


def guarded(text: str) -> str:
    """`text` behind an apostrophe, if a spreadsheet would take it for a formula."""
    return GUARD + text if _NEEDS_GUARD.match(text) else text


def unguarded(text: str) -> str:
    return text[1:] if text[:1] == GUARD and _NEEDS_GUARD.match(text) else text
