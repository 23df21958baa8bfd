"""Which method finds the minimum of a loss and a penalty."""

from enum import Enum, auto

from core.model.losses.base import Loss
from core.model.penalty import Penalty


class Method(Enum):
    NORMAL_EQUATIONS = auto()
    ACTIVE_SET = auto()
    NEWTON = auto()
    REWEIGHTING = auto()
    PROGRAMME = auto()


def method_of(loss: Loss, penalty: Penalty) -> Method:
    if loss.is_quadratic:
        return Method.NORMAL_EQUATIONS if penalty.is_smooth else Method.ACTIVE_SET
    if not loss.is_smooth:
        return Method.PROGRAMME
    return Method.REWEIGHTING if loss.is_robust else Method.NEWTON
