"""Springline without a window. `fit` is the way in from Python."""

from core.api import fit, predict
from core.errors import SpringlineError
from core.model.result import Result
from core.model.selection.cross_validation import cross_validate

__all__ = ["Result", "SpringlineError", "cross_validate", "fit", "predict"]
