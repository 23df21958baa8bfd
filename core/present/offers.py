"""A change to the model that the window offers in one click, with its reason."""

from dataclasses import dataclass, replace

from core.data.table import Table
from core.model.design.profile import profile_of
from core.model.design.spec import ModelSpec
from core.model.design.uncertainties import uncertainty_behind, uncertainty_column
from core.model.result import Result
from core.present.coach import ridge_for_separation
from core.wording import quoted

# The first rows of a table that is being typed may hold only 0 and 1 by chance.
_FEWEST_ROWS = 4


@dataclass(frozen=True)
class Offer:
    reason: str
    # The text of its button.
    action: str
    spec: ModelSpec
    # If set, the rows are also to be weighted by this column of σ.
    uncertainty: str | None = None


def offer_for(spec: ModelSpec, result: Result | None, levels: tuple[str, ...]) -> Offer | None:
    """`levels` are the target's distinct values, if it has few."""
    if result is None:
        return None
    if separation := result.problem.separation:
        ridge = replace(spec, ridge=ridge_for_separation(result.problem))
        return Offer(separation.explanation, "Add a ridge penalty", ridge)
    is_yes_no = levels == ("0", "1") and result.problem.qr.rows >= _FEWEST_ROWS
    if spec.target and is_yes_no and not result.loss.is_binary:
        return Offer(
            f"{quoted(spec.target)} is always 0 or 1. A straight line can predict values outside "
            "0 to 1. Logistic regression predicts a probability.",
            "Use logistic regression",
            spec.with_loss("logistic"),
        )
    return None if result.loss.is_binary else _weights_offer(spec, result.problem.design.table)


def _weights_offer(spec: ModelSpec, table: Table) -> Offer | None:
    if spec.target is None or spec.target not in table:
        return None
    sigma = None if spec.weights else uncertainty_column(table, spec.target)
    # Equal weights would change nothing.
    if sigma and (spec.log_target or not profile_of(table).is_constant(sigma.name)):
        reason = (
            f"{quoted(sigma.name)} looks like the uncertainty of {quoted(spec.target)}. "
            "Weights let the more precise rows count more."
        )
        return Offer(reason, "Weight by 1/σ²", spec, sigma.name)
    behind = uncertainty_behind(table, spec.weights, spec.target)
    if behind and behind[1] != spec.log_target:
        fitted = f"ln({spec.target})" if spec.log_target else spec.target
        reason = (
            f"The target is now {quoted(fitted)}, but the row weights are for a different scale."
        )
        return Offer(reason, "Correct the weights", spec, behind[0])
    return None
