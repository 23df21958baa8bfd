"""Springline without a window. Start with `fit`."""

from core.api import calibrate, cross_validate, describe, fit, forecast, predict
from core.errors import SpringlineError
from core.model.result import Result
from core.model.selection.classification import classification

__all__ = [
    "Result",
    "SpringlineError",
    "calibrate",
    "classification",
    "cross_validate",
    "describe",
    "fit",
    "forecast",
    "predict",
]
