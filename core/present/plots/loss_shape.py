"""A robust loss as a function of the residual, beside the square that it replaces."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.model.losses.base import Loss
from core.present.plots.scatter import Scatter
from core.wording import capitalised

_POINTS = 81
# How many typical residuals the curve reaches to either side.
_REACH = 4.0


@dataclass(frozen=True, eq=False)
class LossShape:
    """Scaled so that the residuals run from −1 to 1, and the loss from 0 to 1."""

    title: str
    residuals: Floats
    loss: Floats
    # The parabola that meets the loss at a typical residual.
    squared: Floats
    # Where the loss changes its form, if it does.
    bend: float | None


def loss_shape(scatter: Scatter) -> LossShape | None:
    loss: Loss | None = scatter.problem.objective.loss if scatter.problem else None
    if not (loss and loss.is_robust):
        return None
    shares, typical = np.linspace(-1, 1, _POINTS), loss.parameter or 1.0
    values = loss.value(typical * np.append(_REACH * shares, 1), np.zeros(_POINTS + 1))
    if not 0 < values[0] < np.inf:
        return None
    values = values / values[0]
    squared = values[-1] * (_REACH * shares) ** 2
    bend = 1 / _REACH if loss.parameter else None
    return LossShape(capitalised(loss.name), shares, values[:-1], squared, bend)
