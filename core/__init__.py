"""Springline without a window. `fit` is the way in from Python."""

from core.api import fit
from core.errors import SpringlineError
from core.model.result import Result

__all__ = ["Result", "SpringlineError", "fit"]
