"""The fitted equation as pieces of plain text, for whoever has to show it."""

from dataclasses import dataclass

import numpy as np

from core.model.result import Result
from core.wording import MINUS, number

_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Piece:
    text: str
    is_coefficient: bool = False


def term_labels(result: Result) -> list[str]:
    """The terms' names with powers raised and products dotted: "x²", "a · b"."""
    terms = result.problem.terms
    return [
        " · ".join(
            terms.variables[index].name + (str(power).translate(_SUPERSCRIPTS) * (power > 1))
            for index, power in monomial
        )
        for monomial in terms.monomials[terms.active]
    ]


def equation(result: Result, digits: int = 4, most_terms: int | None = None) -> list[Piece]:
    """ "Price ≈ 0.41 + 0.32 · Floor". Terms that were left out do not appear."""
    problem = result.problem
    # A coefficient whose whole effect is rounding error reads better as zero.
    noise = 1e-14 * np.sqrt(problem.target_mean_square)
    with np.errstate(all="ignore"):
        negligible = np.abs(result.coefficients) * problem.term_sizes < noise
    values = np.where(negligible, 0.0, result.coefficients)
    pairs = [pair for pair in zip(values, term_labels(result), strict=True) if np.isfinite(pair[0])]
    pieces = [Piece(f"{problem.terms.target.name} ≈ ")]
    for index, (value, label) in enumerate(pairs[:most_terms]):
        if index:
            pieces.append(Piece(f" {MINUS if value < 0 else '+'} "))
        # During a descent, trailing zeros keep the line from jumping about.
        text = number(abs(value) if index else value, digits, steady=bool(result.steps))
        pieces += [Piece(text, is_coefficient=True), Piece(label and f" · {label}")]
    if most_terms is not None and len(pairs) > most_terms:
        pieces.append(Piece(f" + {len(pairs) - most_terms:,} more"))
    return pieces if pairs else [*pieces, Piece("0", is_coefficient=True)]


def equation_text(result: Result, digits: int = 4, most_terms: int | None = None) -> str:
    return "".join(piece.text for piece in equation(result, digits, most_terms))
