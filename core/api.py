"""The Python interface."""

from typing import Any

import pandas as pd

from core.data.frames import table_from_frame
from core.model.result import Result
from core.project.analysis import fit_document
from core.project.choices import Choices
from core.project.document import Document


def fit(
    frame: pd.DataFrame, target: str | None = None, features: Any = None, **options: Any
) -> Result:
    """Fit a linear model to `frame`, as the window and the command line do.

    `options` are the fields of `core.project.choices.Choices`, such as `solver`, `learning_rate`
    and `epochs`. Bad input raises `SpringlineError`, a kind of ValueError.
    """
    if features is not None:
        features = [features] if isinstance(features, str) else [str(name) for name in features]
    if isinstance(held_out := options.get("validation_table"), pd.DataFrame):
        options["validation_table"] = table_from_frame(held_out)
    choices = Choices(None if target is None else str(target), features, **options)
    return fit_document(choices.applied_to(Document(table_from_frame(frame))))
