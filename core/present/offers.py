"""A change to the model that the window offers in one click, with its reason."""

from dataclasses import dataclass, replace

from core.model.design.spec import ModelSpec
from core.model.losses import LOSSES
from core.model.result import Result
from core.wording import quoted

# Enough to keep the coefficients finite, and little enough to leave a sharp boundary.
_RIDGE_FOR_SEPARATION = 0.01


@dataclass(frozen=True)
class Offer:
    reason: str
    # The text of its button.
    action: str
    spec: ModelSpec


def offer_for(spec: ModelSpec, result: Result | None, levels: tuple[str, ...]) -> Offer | None:
    """`levels` are the target's distinct values, if it has few."""
    if result and (separation := result.problem.separation):
        ridge = replace(spec, ridge=_RIDGE_FOR_SEPARATION)
        return Offer(separation.explanation, "Add a ridge penalty", ridge)
    if spec.target and levels == ("0", "1") and not LOSSES[spec.loss].is_binary:
        return Offer(
            f"{quoted(spec.target)} is always 0 or 1. Logistic regression predicts its "
            "probability, which a straight line can put outside 0 to 1.",
            "Use logistic regression",
            spec.with_loss("logistic"),
        )
    return None
