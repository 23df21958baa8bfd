"""Choices that a view remembers and that other views and the report follow too."""

from core.model.selection.cross_validation import DEFAULT_FOLDS, LEAVE_ONE_OUT, FoldCount
from core.model.statistics.uncertainty import CONFIDENCE
from core.project.document import Document

_FOLDS: tuple[FoldCount, ...] = (2, 3, 5, 10, 20, LEAVE_ONE_OUT)


def interval_level(document: Document) -> float:
    level = document.view.get("predict.level")
    return level if isinstance(level, float) and 0 < level < 1 else CONFIDENCE


def possible_folds(rows: int) -> list[FoldCount]:
    return [each for each in _FOLDS if each == LEAVE_ONE_OUT or int(each) <= rows]


def fold_count(document: Document, rows: int) -> FoldCount:
    wanted = document.view.get("validate.folds")
    folds = next((each for each in _FOLDS if str(each) == wanted), DEFAULT_FOLDS)
    return folds if folds in possible_folds(rows) else LEAVE_ONE_OUT
