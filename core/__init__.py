"""Springline without a window. Start with `fit`."""

from core.api import cross_validate, describe, fit, predict
from core.errors import SpringlineError
from core.model.result import Result
from core.model.selection.classification import classification

__all__ = [
    "Result",
    "SpringlineError",
    "classification",
    "cross_validate",
    "describe",
    "fit",
    "predict",
]
