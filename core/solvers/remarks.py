"""What a descent says about where it stands, and why."""

import math
from enum import Enum, auto

from core.arrays import Floats
from core.model.objective import Objective
from core.solvers.convergence import STD_ERRORS_ALLOWED
from core.solvers.plan import Plan
from core.wording import count, number, percent, quoted

_LARGE_RATIO = 4
# A gradient this many times weaker than that of squared loss is what holds a run back.
_LARGE_SLOWDOWN = 10


class Hindrance(Enum):
    UNSCALED = auto()
    SMALL_RATE = auto()
    CAPPED_GRADIENT = auto()
    CORRELATED = auto()


CAUSES = {
    Hindrance.UNSCALED: "unscaled inputs make the valley long and nearly flat",
    Hindrance.SMALL_RATE: "the learning rate is too small",
    Hindrance.CAPPED_GRADIENT: "most errors are large, and this loss limits their gradient",
    Hindrance.CORRELATED: "correlated inputs make the valley long and nearly flat",
}
_REMEDIES = {
    Hindrance.UNSCALED: "Scale the inputs, or use an exact solver.",
    Hindrance.SMALL_RATE: "Use the automatic learning rate.",
    Hindrance.CAPPED_GRADIENT: "Start nearer to the minimum, or use an exact solver.",
    Hindrance.CORRELATED: "Use an exact solver, fewer terms or a ridge penalty.",
}


def minimised_name(objective: Objective, *, brief: bool = False) -> str:
    """What a descent lowers: "MSE", or "MSE + ridge penalty (λ = 0.5)". `brief` suits an axis."""
    loss, penalty = objective.loss, objective.penalty
    if brief:
        return loss.title() + " + penalty" * bool(penalty)
    return loss.mean_name + f" + {penalty.name} ({penalty.strength_text})" * bool(penalty)


def hindrance(plan: Plan, step: int, slowdown: float) -> Hindrance | None:
    """What is to blame if the run is slow after `step`, given `Curvature.slowdown` there."""
    space = plan.space
    if space.curvature.is_narrow and not plan.settings.scale:
        return Hindrance.UNSCALED
    if plan.has_chosen_rate and plan.rate_after(step) < plan.suggested_rate / 2:
        return Hindrance.SMALL_RATE
    if plan.is_smooth and not plan.optimizer.is_adaptive and slowdown > _LARGE_SLOWDOWN:
        return Hindrance.CAPPED_GRADIENT
    return Hindrance.CORRELATED if space.curvature.is_narrow else None


def how_far(plan: Plan, weights: Floats, excess: float) -> str:
    """Why a run has not converged, as in "with the MSE 12% above the minimum of 29.83"."""
    problem = plan.problem
    best, name = plan.convergence.least, minimised_name(problem.objective)
    if excess <= plan.convergence.tolerance:
        if (missing := plan.convergence.missing_zeros(weights)).any():
            term = quoted(problem.terms.names[missing.argmax()])
            return f"with the coefficient of {term} not yet at its lasso value of 0"
        if plan.convergence.is_off_balance(weights):
            loss = problem.objective.loss.mean_name
            return (
                f"with the {name} near its minimum, but the {loss} alone still about 1% or more "
                "from its final value"
            )
        if plan.convergence.is_far_at_corner(weights):
            return (
                f"with the {name} near its minimum, "
                "but the coefficients not yet near their best values"
            )
        away = plan.convergence.std_errors_away(weights)
        return (
            f"with the coefficient of {quoted(problem.terms.names[away.argmax()])} "
            f"{number(float(away.max()), 3)} standard errors from its best value "
            f"(convergence needs {number(STD_ERRORS_ALLOWED)})"
        )
    if (problem.fits_perfectly and not problem.penalty) or not best:
        return f"with the {name} {number(excess, 3)} above the minimum of 0"
    ratio = 1 + excess / best
    gap = f"{percent(excess / best)} above" if ratio < _LARGE_RATIO else f"{number(ratio, 2)} times"
    return f"with the {name} {gap} the minimum of {number(best)}"


def stopped(plan: Plan, step: int, weights: Floats, excess: float) -> str:
    return f"Stopped after {count(step, 'step')}, {how_far(plan, weights, excess)}."


def why_unfinished(plan: Plan, slowdown: float) -> str:
    """For a run that was to go on until it converged, and met the cap first."""
    lead = "The run reached its limit of steps"
    if cause := hindrance(plan, plan.last_step, slowdown):
        return f"{lead}, because {CAUSES[cause]}. {_REMEDIES[cause]}"
    limit = plan.stable_limit or math.inf
    if not plan.is_noisy and plan.rate_after(plan.last_step) > limit:
        return f"{lead}. At this rate, steps can overshoot. Try {number(plan.suggested_rate)}."
    if plan.may_never_settle:
        return (
            f"{lead}. At a constant rate it may never converge. Use the automatic rate, which "
            "decreases over time."
        )
    if not plan.is_smooth and not plan.has_chosen_rate:
        return f"{lead}. This loss can be almost flat near its minimum. Use an exact solver."
    if plan.is_noisy and plan.optimizer.is_adaptive:
        return (
            f"{lead}. {plan.optimizer.label} divides by the size of noisy gradients, which can "
            "slow the descent or keep it from the minimum. Use larger batches, plain descent or "
            "an exact solver."
        )
    return f"{lead}. Give it more epochs, or use an exact solver."


def closed_form_used(plan: Plan) -> str:
    return (
        f"The steps after the first {plan.last_iterated:,} were computed all at once, with a "
        "closed-form formula."
    )


def why_diverged(plan: Plan, step: int) -> str:
    rate = number(plan.rate_after(max(step - 1, 0)), 3)
    text = f"Diverged: at a learning rate of {rate}, steps overshoot and the loss grows."
    if plan.stable_limit is None:
        return f"{text} Try {number(plan.suggested_rate)}."
    if not (plan.is_noisy or plan.is_linear):
        return f"{text} Any rate below {number(plan.stable_limit, 3)} is stable."
    about = "about " if plan.is_noisy else ""
    return f"{text} This data needs a rate below {about}{number(plan.stable_limit, 3)}."
