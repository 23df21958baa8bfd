"""Springline without a window. `fit` is the way in from Python."""

from core.api import fit, predict
from core.errors import SpringlineError
from core.model.cross_validation import cross_validate
from core.model.result import Result

__all__ = ["Result", "SpringlineError", "cross_validate", "fit", "predict"]
