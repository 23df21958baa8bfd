"""Parse a formula into a tree.

From the loosest to the tightest: a comparison, + and -, * and /, a sign, and ^. So -2^2 is -4.
Powers group from the right, so 2^3^2 is 512.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from core.data.formulas.functions import FUNCTIONS, MAX_LAG, STATISTICS
from core.data.formulas.tokens import FormulaError, Token, tokens
from core.wording import excerpt

MAX_NESTING = 40
COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
LOG_ADVICE = "“log” could mean two things. Use ln for the natural logarithm, or log10 for base 10."
Span = tuple[int, int]


@dataclass(frozen=True)
class Literal:
    span: Span
    value: float | str


@dataclass(frozen=True)
class Name:
    span: Span
    name: str


@dataclass(frozen=True)
class Chain:
    """Operands with an operator between each two, applied from left to right."""

    span: Span
    operands: "tuple[Node, ...]"
    operators: tuple[str, ...]


@dataclass(frozen=True)
class Call:
    """A function of each row's values. A minus sign is the function "-"."""

    span: Span
    function: str
    operands: "tuple[Node, ...]"


@dataclass(frozen=True)
class Lag:
    span: Span
    operand: "Node"
    rows: int


@dataclass(frozen=True)
class Statistic:
    """One number for all rows. `index` counts the statistics of a formula, inner ones first."""

    span: Span
    function: str
    operand: "Node"
    index: int


Node = Literal | Name | Chain | Call | Lag | Statistic


@lru_cache(maxsize=1024)
def parse(text: str) -> Node:
    return _Parser(text).formula()


def walk(node: Node, skipping: tuple[type, ...] = ()) -> Iterator[Node]:
    """`node` and all below it, but for the operands of nodes of the `skipping` types."""
    yield node
    if not isinstance(node, skipping):
        for operand in operands(node):
            yield from walk(operand, skipping)


def operands(node: Node) -> tuple[Node, ...]:
    if isinstance(node, Lag | Statistic):
        return (node.operand,)
    return node.operands if isinstance(node, Chain | Call) else ()


@lru_cache(maxsize=1024)
def names_in(text: str, skipping: tuple[type, ...] = ()) -> tuple[str, ...]:
    found = (node.name for node in walk(parse(text), skipping) if isinstance(node, Name))
    return tuple(dict.fromkeys(found))


def contains(text: str, kind: type, skipping: tuple[type, ...] = ()) -> bool:
    return any(isinstance(node, kind) for node in walk(parse(text), skipping))


class _Parser:
    def __init__(self, text: str) -> None:
        self._text, self._tokens = text, tokens(text)
        self._next = next(self._tokens)
        self._end = self._depth = self._statistics = 0

    def formula(self) -> Node:
        if not self._text.strip():
            raise FormulaError("The formula is empty.")
        node = self._comparison()
        if self._next.type != "end":
            raise self._unexpected()
        return node

    def _take(self) -> Token:
        token, self._end = self._next, self._next.span[1]
        self._next = next(self._tokens, token)
        return token

    def _chain(self, operand: Callable[[], Node], *symbols: str) -> Node:
        start, found, operators = self._next.span[0], [operand()], list[str]()
        while self._next.is_symbol(*symbols):
            if operators and symbols == COMPARISONS:
                raise FormulaError(
                    "Compare two values at a time. For “both”, multiply: (a < x) * (x < b).",
                    self._next.span,
                )
            operators.append(self._take().value)
            found.append(operand())
        return Chain((start, self._end), tuple(found), tuple(operators)) if operators else found[0]

    def _comparison(self) -> Node:
        return self._chain(self._sum, *COMPARISONS)

    def _sum(self) -> Node:
        return self._chain(self._product, "+", "-")

    def _product(self) -> Node:
        return self._chain(self._signed, "*", "/")

    def _signed(self) -> Node:
        # Every recursion passes through here.
        if self._depth > MAX_NESTING:
            raise FormulaError(
                f"The formula is nested more than {MAX_NESTING} levels deep. Split it over "
                "several columns.",
                self._next.span,
            )
        self._depth += 1
        start = self._next.span[0]
        if self._next.is_symbol("+", "-"):
            sign, node = self._take().value, self._signed()
            node = Call((start, self._end), "-", (node,)) if sign == "-" else node
        else:
            node = self._value()
            if self._next.is_symbol("^"):
                self._take()
                exponent = self._signed()
                node = Chain((start, self._end), (node, exponent), ("^",))
        self._depth -= 1
        return node

    def _value(self) -> Node:
        token = self._take()
        if token.type == "number":
            if math.isinf(value := float(token.value)):
                raise FormulaError("This number is too large.", token.span)
            return Literal(token.span, value)
        if token.type == "text":
            return Literal(token.span, token.value)
        if token.type == "word" and self._next.is_symbol("("):
            return self._call(token)
        if token.type in ("word", "name"):
            return Name(token.span, token.value)
        if token.is_symbol("("):
            node = self._comparison()
            self._close(token)
            return node
        where = "at the end" if token.type == "end" else f"before {self._written(token)}"
        raise FormulaError(f"A number or a column is missing {where}.", token.span)

    def _call(self, word: Token) -> Node:
        name = word.value.lower()
        if name not in FUNCTIONS:
            raise FormulaError(_no_function(word.value), word.span)
        opening, function = self._take(), FUNCTIONS[name]
        given = [] if self._next.is_symbol(")") else [self._comparison()]
        while self._next.is_symbol(","):
            self._take()
            given.append(self._comparison())
        self._close(opening)
        span = word.span[0], self._end
        if not function.fewest_arguments <= len(given) <= function.most_arguments:
            fault = "few" if len(given) < function.fewest_arguments else "many"
            raise FormulaError(f"{name} has too {fault} values. Write {function.example}.", span)
        if name in STATISTICS and len(given) == 1:
            self._statistics += 1
            return Statistic(span, name, given[0], self._statistics - 1)
        if name == "lag":
            rows = _whole_number(given[1], 1, MAX_LAG, "rows") if given[1:] else 1
            return Lag(span, given[0], rows)
        if name == "round":
            decimals = _whole_number(given[1], -15, 15, "decimals") if given[1:] else 0
            given[1:] = [Literal(span, float(decimals))]
        return Call(span, name, tuple(given))

    def _close(self, opening: Token) -> None:
        if self._next.type == "end":
            raise FormulaError("This “(” has no closing “)”.", opening.span)
        if not self._next.is_symbol(")"):
            raise self._unexpected()
        self._take()

    def _unexpected(self) -> FormulaError:
        token = self._next
        reason = {
            ")": "This “)” has no opening “(”.",
            ",": "A comma only separates a function's values. Write decimals with a point: 2.5.",
            "**": "Write a power with ^, as in x^2.",
        }.get(token.value if token.type == "symbol" else "")
        missing = (
            f"An operator is missing before {self._written(token)}. Multiply with *, and put a "
            "name with spaces in square brackets."
        )
        return FormulaError(reason or missing, token.span)

    def _written(self, token: Token) -> str:
        return excerpt(self._text[slice(*token.span)])


def _whole_number(node: Node, low: int, high: int, what: str) -> int:
    match node:
        case Literal(value=float(value)):
            pass
        case Call(function="-", operands=(Literal(value=float(size)),)):
            value = -size
        case _:
            value = math.nan
    if not (value.is_integer() and low <= value <= high):
        raise FormulaError(f"Give the {what} as a whole number from {low} to {high}.", node.span)
    return int(value)


def _no_function(name: str) -> str:
    from difflib import get_close_matches

    if name.lower() == "log":
        return LOG_ADVICE
    known = {"average": "mean", "avg": "mean", "std": "sd", "stdev": "sd", "factor": "category"}
    close = [known[name.lower()]] if name.lower() in known else []
    if close := close or get_close_matches(name.lower()[:40], FUNCTIONS, n=1, cutoff=0.7):
        return f"There is no function {excerpt(name)}. Did you mean {close[0]}?"
    return f"There is no function {excerpt(name)}. The functions are {', '.join(FUNCTIONS)}."
