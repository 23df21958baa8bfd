"""Springline without a window. Start with `fit`."""

from core.api import cross_validate, fit, predict
from core.errors import SpringlineError
from core.model.result import Result

__all__ = ["Result", "SpringlineError", "cross_validate", "fit", "predict"]
