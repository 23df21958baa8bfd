"""Springline without a window. Start with `fit`."""

from core.api import cross_validate, describe, fit, predict
from core.errors import SpringlineError
from core.model.result import Result

__all__ = ["Result", "SpringlineError", "cross_validate", "describe", "fit", "predict"]
