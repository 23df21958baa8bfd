"""Springline without a window. Start with `fit`."""

from typing import TYPE_CHECKING

from core.errors import SpringlineError

if TYPE_CHECKING:
    from core.api import calibrate, cross_validate, describe, fit, forecast, predict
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

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Load the Python interface on first use. The commands and the window do not need it."""
        if not name.startswith("_"):
            from importlib import import_module

            api = import_module("core.api")
            globals().update({each: getattr(api, each) for each in __all__})
        if name not in globals():
            raise AttributeError(f"module 'core' has no attribute {name!r}")
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
