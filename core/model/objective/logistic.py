"""The minimum of the log loss, unless the classes are separated and it has none."""

import math
from functools import partial

import numpy as np

from core.arrays import Floats
from core.model.objective.minimum import Minimisation, Minimum, Separation
from core.model.objective.newton import newton
from core.model.objective.passes import RowBlock
from core.model.objective.separation import find_separation


def minimise_log_loss(task: Minimisation, start: Floats) -> Minimum:
    sample, root = task.on_sample(), None
    if sample and 0 < sample.rows.mean(_positive_rows) < 1:
        rough = newton(sample, start)
        start, root = rough.shifted, _borrowed_root(task, sample, rough)
    elif (only := _only_class(task)) is not None:
        # A fold of a cross-validation may lack a class. No penalty holds the intercept back.
        certain = np.where(np.arange(len(start)) == 0, math.copysign(30.0, only - 0.5), 0.0)
        return Minimum(certain, task.loss, separation=Separation(True, (), task.rows.count))
    return newton(task, start, None if task.penalty else partial(find_separation, task), root)


def _borrowed_root(task: Minimisation, sample: Minimisation, rough: Minimum) -> Floats | None:
    """The sample's Hessian, scaled to all the rows, if it will do for their first step."""
    if task.rows.chunks or rough.hessian_root is None or len(task.free) < len(task.terms):
        return None
    root = rough.hessian_root / math.sqrt(sample.rows.count)
    # Far less curvature than the terms allow means that the sample lacks a level, or separates.
    is_sound = (np.abs(root.diagonal()) > 0.01 * np.abs(task.metric.diagonal())).all()
    return root * math.sqrt(task.rows.count) if is_sound else None


def _only_class(task: Minimisation) -> float | None:
    """Set if the intercept alone separates. Files were checked for both classes when first read."""
    if task.rows.chunks or not task.terms.intercept:
        return None
    share = float(task.rows.mean(_positive_rows))
    return share if share in (0, 1) else None


def _positive_rows(block: RowBlock) -> Floats:
    return np.asarray(block.target.sum())
