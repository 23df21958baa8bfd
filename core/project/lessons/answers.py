"""Compares a typed or chosen answer with a question's key."""

import re
from decimal import Decimal

from core.project.lessons.model import Question, QuestionKind

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d{1,3})?", re.IGNORECASE | re.ASCII)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
_LONGEST = 40


def readings(text: str) -> list[Decimal]:
    """The numbers that `text` can mean: 1,250 has two, and what is not a number has none."""
    text = "".join(text.replace("\N{MINUS SIGN}", "-").split()).removesuffix("%")
    forms = [text.replace(",", "")] if _GROUPED.fullmatch(text) else []
    forms.append(text.replace(",", "."))
    return [Decimal(form) for form in forms if len(form) <= _LONGEST and _NUMBER.fullmatch(form)]


def is_right(question: Question, text: str) -> bool | None:
    """None if the question has no key."""
    if (key := question.key) is None:
        return None
    if question.kind is QuestionKind.CHOICE:
        return text == question.choices[int(key.value)]
    # In decimals, so that 2.1 is within 0.1 of 2.
    value, tolerance = Decimal(str(key.value)), Decimal(str(key.tolerance))
    return any(abs(typed - value) <= tolerance for typed in readings(text))


def key_text(question: Question, *, with_tolerance: bool = False) -> str:
    """The right answer, in the format of a lesson's text."""
    if (key := question.key) is None:
        return ""
    if question.kind is QuestionKind.CHOICE:
        return question.choices[int(key.value)]
    tolerance = f" ± {key.tolerance:.12g}" if with_tolerance and key.tolerance else ""
    return f"{key.value:.12g}{tolerance}".replace("-", "\N{MINUS SIGN}")
