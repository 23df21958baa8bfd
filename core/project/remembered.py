"""The number of cross-validation folds, which the window and the report share."""

from core.model.selection.cross_validation import LEAVE_ONE_OUT, FoldCount
from core.project.document import Document

FOLD_CHOICES: tuple[FoldCount, ...] = (2, 3, 5, 10, 20, LEAVE_ONE_OUT)


def possible_folds(rows: int) -> list[FoldCount]:
    return [each for each in FOLD_CHOICES if each == LEAVE_ONE_OUT or int(each) <= rows]


def fold_count(document: Document, rows: int) -> FoldCount:
    """The chosen number of folds, or leave-one-out if there are too few rows for it."""
    return document.folds if document.folds in possible_folds(rows) else LEAVE_ONE_OUT
