"""The Python interface."""

from typing import Any

import pandas as pd

from core.data.frames import table_from_frame
from core.model.forecast import forecast
from core.model.result import Result
from core.parallel import one_blas_thread
from core.project.analysis import fit_document
from core.project.choices import Choices
from core.project.document import Document


@one_blas_thread()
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


@one_blas_thread()
def predict(result: Result, frame: pd.DataFrame, level: float = 0.95) -> pd.DataFrame:
    """The prediction, its intervals at `level` and a note for each row of `frame`.

    Columns are matched by name. The answer has the index of `frame`; a row that cannot be
    predicted holds NaN, and its note says why. `attrs["notes"]` concern all rows.
    """
    found = forecast(result, table_from_frame(frame), level)
    answer = pd.DataFrame({**found.numbers, "note": found.row_notes}, index=frame.index)
    answer.attrs["notes"] = list(found.notes)
    return answer
