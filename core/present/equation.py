"""The symbols of a model's weights."""

from core.model.design.terms import Terms
from core.wording import subscript


def weight_symbols(terms: Terms) -> list[str]:
    """ "b", "w₁", "w₂" …"""
    return ["b", *(f"w{subscript(j)}" for j in range(1, len(terms.monomials)))][terms.active]
