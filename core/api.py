"""The Python interface."""

from dataclasses import replace
from typing import Any

import pandas as pd

from core.data.frames import duration_notes, table_from_frame
from core.model.prediction.forecast import forecast
from core.model.result import Result
from core.parallel import one_blas_thread
from core.project.analysis import fit_document
from core.project.arguments import choices_for
from core.project.document import Document


@one_blas_thread()
def fit(frame: pd.DataFrame, target: Any = None, features: Any = None, **options: Any) -> Result:
    """Fit a linear model to `frame`, as the window and the command line do.

    `options` are the fields of `core.project.choices.Choices`, such as `solver`, `learning_rate`
    and `epochs`. Bad input raises `SpringlineError`, a kind of ValueError.
    """
    table = table_from_frame(frame)
    choices = choices_for(frame, {"target": target, "features": features, **options})
    document = choices.applied_to(Document(table))
    notes = (*document.role_notes, *duration_notes(frame, document.spec.columns))
    return fit_document(replace(document, role_notes=notes))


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
