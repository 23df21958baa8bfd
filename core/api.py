"""The Python interface."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any

import pandas as pd

from core.data.frames import order_notes, read_frame
from core.data.notes import Note, QuestionError
from core.data.reading.wording import sentence, sentences
from core.data.table import Kind, NameIndex
from core.errors import SpringlineError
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
    table, assumed = read_frame(frame)
    choices = choices_for(frame, table, {"target": target, "features": features, **options})
    document = choices.applied_to(Document(table))
    notes = list(sentences(_settled(assumed, document.spec.columns)))
    for item in document.spec.inputs:
        if item.baseline is None and table[item.name].kind is Kind.TEXT:
            notes += order_notes(frame, table[item.name])
    if notes:
        document = replace(document, role_notes=(*document.role_notes, *notes))
    return fit_document(document)


@one_blas_thread()
def predict(result: Result, frame: pd.DataFrame, level: float = 0.95) -> pd.DataFrame:
    """The prediction, its intervals at `level` and a note for each row of `frame`.

    Columns are matched by name. The answer has the index of `frame`; a row that cannot be
    predicted holds NaN, and its note says why. `attrs["notes"]` concern all rows.
    """
    if not isinstance(result, Result):
        raise SpringlineError("Give the result of core.fit first, and then the new rows.")
    table, assumed = read_frame(frame, result.problem.design.table)
    index = NameIndex(table.names)
    _settled(
        assumed, [table.names[p] for n in result.problem.spec.features for p in index.places(n)]
    )
    found = forecast(result, table, level)
    answer = pd.DataFrame({**found.numbers, "note": found.row_notes}, index=frame.index)
    answer.attrs["notes"] = list(found.notes)
    return answer


def _settled(notes: Iterable[Note], columns: Collection[str]) -> list[Note]:
    """The notes on `columns`. A data frame has no reading options, so a question is an error."""
    own = [note for note in notes if note.column in columns]
    if question := next((note for note in own if note.is_question), None):
        raise QuestionError(
            f"{sentence(question)} Give that column its type first, with pandas.to_numeric, "
            'pandas.to_datetime or astype("category").'
        )
    return own
