"""Cut a formula into numbers, names, texts and symbols."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from core.errors import SpringlineError
from core.wording import capitalised, excerpt, quoted

MAX_TOKENS = 2000
_BARE_NAME = re.compile(r"[^\W\d][\w.]*")
_TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+−]?[0-9]+)?)"
    rf"|(?P<word>{_BARE_NAME.pattern})"
    r"""|(?P<text>"(?:[^"]|"")*+"|'[^']*'|“[^”]*”)"""
    r"|(?P<symbol><=|>=|<>|!=|==|\*\*|[-+*/^<>=(),−×·÷≤≥≠])"
)
_SPACE = re.compile(r"\s*")
_IN_BRACKETS = re.compile(r"\\[\[\]\\]|[\[\]]")
_SPELLINGS = {"−": "-", "×": "*", "·": "*", "÷": "/", "≤": "<=", "≥": ">="}
_SPELLINGS |= {"≠": "!=", "<>": "!=", "=": "=="}


class FormulaError(SpringlineError):
    """A formula is invalid. `span` holds the characters at fault, where that is known."""

    def __init__(self, reason: str, span: tuple[int, int] | None = None, column: str = "") -> None:
        super().__init__(reason, span, column)
        self.reason, self.span, self.column = reason, span, column

    def __str__(self) -> str:
        places = [f"in the formula for {quoted(self.column)}"] if self.column else []
        places += [f"at character {self.span[0] + 1}"] if self.span else []
        where = ", ".join(places)
        return f"{capitalised(where)}: {self.reason}" if where else self.reason

    def within(self, column: str) -> "FormulaError":
        return type(self)(self.reason, self.span, self.column or column)


@dataclass(frozen=True)
class Token:
    # A "word" is a bare name, which may also be a function's. A "name" was in brackets.
    type: Literal["number", "word", "name", "text", "symbol", "end"]
    value: str
    span: tuple[int, int]

    def is_symbol(self, *symbols: str) -> bool:
        return self.type == "symbol" and self.value in symbols


def tokens(text: str) -> Iterator[Token]:
    at = 0
    for _ in range(MAX_TOKENS + 1):
        at = _SPACE.match(text, at).end()  # type: ignore[union-attr]
        if at == len(text):
            yield Token("end", "", (at, at))
            return
        token = bracketed_name(text, at) if text[at] == "[" else _plain_token(text, at)
        yield token
        at = token.span[1]
    raise FormulaError(
        f"The formula is too long: it has more than {MAX_TOKENS:,} parts. "
        "Split it over several columns."
    )


def _plain_token(text: str, at: int) -> Token:
    match = _TOKEN.match(text, at)
    if match is None:
        if text[at] in "\"'“":
            raise FormulaError("This text has no closing quotation mark.", (at, len(text)))
        hint = "Put a column's name in square brackets if it has such characters."
        hint = "Separate a function's values with commas." if text[at] == ";" else hint
        raise FormulaError(f"{excerpt(text[at])} has no meaning here. {hint}", (at, at + 1))
    found, span = match[0], match.span()
    if match["number"]:
        return Token("number", found.replace("−", "-"), span)
    if match["word"]:
        return Token("word", found, span)
    if match["text"]:
        return Token("text", found[1:-1].replace('""', '"'), span)
    return Token("symbol", _SPELLINGS.get(found, found), span)


def bracketed_name(text: str, start: int) -> Token:
    """Brackets inside a name come in pairs, as in [Mass [kg]], or follow a backslash."""
    depth = 0
    for match in _IN_BRACKETS.finditer(text, start):
        depth += {"[": 1, "]": -1}.get(match[0], 0)
        if not depth:
            name = re.sub(r"\\([\[\]\\])", r"\1", text[start + 1 : match.start()])
            return Token("name", name, (start, match.end()))
    raise FormulaError("This name has no closing “]”.", (start, len(text)))


def reference(name: str) -> str:
    """How a formula names the column `name`."""
    if _BARE_NAME.fullmatch(name):
        return name
    if "\\" in name or re.search(r"[\[\]]", re.sub(r"\[[^\[\]]*\]", "", name)):
        name = re.sub(r"([\[\]\\])", r"\\\1", name)
    return f"[{name}]"


def with_names(text: str, new_name: Callable[[Token], str]) -> str:
    """`text` with each column's name replaced, and all else as it was written."""
    found, parts, at = list(tokens(text)), [], 0
    for token, following in pairwise(found):
        is_column = token.type == "name" or (token.type == "word" and not following.is_symbol("("))
        if is_column and (name := new_name(token)) != token.value:
            parts += [text[at : token.span[0]], reference(name)]
            at = token.span[1]
    return "".join(parts) + text[at:]


def renamed(text: str, old: str, new: str) -> str:
    return with_names(text, lambda token: new if token.value == old else token.value)


def split_definition(text: str) -> tuple[str, str]:
    """The name and the formula in "NAME = FORMULA". The name may be in brackets."""
    name, sign, formula = (text := text.strip()).partition("=")
    if text.startswith("["):
        token = bracketed_name(text, 0)
        if (rest := text[token.span[1] :].lstrip()).startswith("="):
            name, formula = token.value, rest[1:]
    if not (sign and name.strip()):
        raise FormulaError(
            f"{excerpt(text)} needs the form NAME = FORMULA, such as “Ratio = Price / Area”."
        )
    return name.strip(), formula.strip()
