"""What a descent says about where it stands, and why."""

from enum import StrEnum

from core.solvers.plan import Plan
from core.wording import count, number, percent

_LARGE_RATIO = 4


class Hindrance(StrEnum):
    UNSCALED = "unscaled inputs make the valley long and nearly flat"
    SMALL_RATE = "the learning rate is too small"
    CORRELATED = "correlated inputs make the valley long and nearly flat"


_REMEDIES = {
    Hindrance.UNSCALED: "Scale the inputs, or use an exact solver.",
    Hindrance.SMALL_RATE: "Leave the rate to be chosen from the data.",
    Hindrance.CORRELATED: "Use an exact solver, fewer terms or a ridge penalty.",
}


def hindrance(plan: Plan, step: int) -> Hindrance | None:
    """What is to blame if the run is slow after `step`."""
    if plan.space.is_narrow and not plan.settings.scale:
        return Hindrance.UNSCALED
    if plan.has_chosen_rate and plan.rate_after(step) < plan.suggested_rate / 2:
        return Hindrance.SMALL_RATE
    return Hindrance.CORRELATED if plan.space.is_narrow else None


def how_far(plan: Plan, excess: float) -> str:
    """ "with the MSE 12% above the minimum of 29.83", or "76 times" it."""
    problem = plan.problem
    best = problem.minimum.mse
    if problem.spec.ridge:
        return f"with the penalised loss {number(excess, 3)} above its minimum"
    if problem.fits_perfectly or not best:
        return f"with the MSE {number(excess, 3)} above the minimum of 0"
    ratio = 1 + excess / best
    gap = f"{percent(excess / best)} above" if ratio < _LARGE_RATIO else f"{number(ratio, 2)} times"
    return f"with the MSE {gap} the minimum of {number(best)}"


def stopped(plan: Plan, step: int, excess: float) -> str:
    return f"Stopped after {count(step, 'step')}, {how_far(plan, excess)}."


def why_unfinished(plan: Plan) -> str:
    """For a run that was to go on until it converged, and met the cap first."""
    lead = "The run reached its limit of steps"
    if cause := hindrance(plan, plan.last_step):
        return f"{lead}, because {cause}. {_REMEDIES[cause]}"
    if plan.is_noisy and plan.has_chosen_rate:
        return f"{lead}. At a constant rate it may never settle; the automatic rate decays."
    return f"{lead}. Give it more epochs, or use an exact solver."


def leapt(plan: Plan) -> str:
    return (
        f"The steps after the first {plan.last_walked:,} were worked out together, from the "
        "closed form of the update."
    )


def why_diverged(plan: Plan, step: int) -> str:
    rate = number(plan.rate_after(max(step - 1, 0)), 3)
    text = f"Diverged: at a learning rate of {rate}, steps overshoot and the loss grows."
    if plan.stable_limit is None:
        return f"{text} Try {number(plan.suggested_rate)}."
    about = "about " if plan.is_noisy else ""
    return f"{text} This data needs a rate below {about}{number(plan.stable_limit, 3)}."
