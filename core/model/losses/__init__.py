"""The losses. Each is one module, listed here."""

from core.errors import FitError
from core.model.design.spec import ModelSpec
from core.model.losses.absolute import AbsoluteLoss
from core.model.losses.base import Loss
from core.model.losses.huber import HuberLoss
from core.model.losses.logistic import LogisticLoss
from core.model.losses.squared import SquaredLoss
from core.wording import listed, quoted

LOSSES: dict[str, type[Loss]] = {
    loss.key: loss for loss in (SquaredLoss, HuberLoss, AbsoluteLoss, LogisticLoss)
}


def loss_of(spec: ModelSpec) -> Loss:
    if spec.loss not in LOSSES:
        raise FitError(f"There is no loss {quoted(spec.loss)}. Use {listed(LOSSES)}.")
    return LOSSES[spec.loss].of(spec)


def exact_method(spec: ModelSpec) -> str | None:
    """How the model's minimum is found, unless one least-squares solution gives it."""
    loss = LOSSES.get(spec.loss)
    if loss is None or loss.is_quadratic:
        return "an active-set method" if spec.lasso else None
    return "quadratic programming" if spec.ridge and not loss.is_smooth else loss.exact_method
