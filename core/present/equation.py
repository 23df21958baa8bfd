"""The fitted equation as pieces of plain text, for the window, the terminal and reports."""

from dataclasses import dataclass

import numpy as np

from core.model.design.terms import Terms
from core.model.result import Result
from core.present.round_off import display_coef
from core.wording import MINUS, number, subscript

_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Piece:
    text: str
    is_coefficient: bool = False


def term_labels(terms: Terms) -> list[str]:
    """The terms' names with powers raised and products dotted: "x²", "a · b"."""
    return [
        " · ".join(
            terms.variables[index].name + (str(power).translate(_SUPERSCRIPTS) * (power > 1))
            for index, power in monomial
        )
        for monomial in terms.monomials[terms.active]
    ]


def weight_symbols(terms: Terms) -> list[str]:
    """ "b", "w₁", "w₂" …"""
    return ["b", *(f"w{subscript(j)}" for j in range(1, len(terms.monomials)))][terms.active]


def equation(result: Result, digits: int = 4, most_terms: int | None = None) -> list[Piece]:
    """ "Price ≈ 0.41 + 0.32 · Floor". Terms that were left out do not appear."""
    problem = result.problem
    values, labels = display_coef(result.coefficients, problem), term_labels(problem.terms)
    pairs = [pair for pair in zip(values, labels, strict=True) if np.isfinite(pair[0])]
    pieces = [Piece(f"{problem.terms.target.name} ≈ ")]
    for index, (value, label) in enumerate(pairs[:most_terms]):
        if index:
            pieces.append(Piece(f" {MINUS if value < 0 else '+'} "))
        # During a descent, trailing zeros keep the width of the line steady.
        text = number(abs(value) if index else value, digits, steady=bool(result.steps))
        pieces += [Piece(text, is_coefficient=True), Piece(label and f" · {label}")]
    if most_terms is not None and len(pairs) > most_terms:
        pieces.append(Piece(f" + {len(pairs) - most_terms:,} more"))
    return pieces if pairs else [*pieces, Piece("0", is_coefficient=True)]


def equation_text(result: Result, digits: int = 4, most_terms: int | None = None) -> str:
    return "".join(piece.text for piece in equation(result, digits, most_terms))
