"""Short texts about runs: their names, where they stand, and who won a race."""

from collections.abc import Sequence

from core.solvers.descent import Moment
from core.solvers.plan import Plan
from core.solvers.settings import SOLVERS, Rule
from core.wording import number, percent

# A racer has arrived once it has shed this share of the loss that can be shed.
_FINISH_LINE = 0.99


def limit_text(plan: Plan) -> str:
    if plan.stable_limit is None:
        return "Adam has no fixed stable limit"
    limit = number(plan.stable_limit, 3)
    return (
        f"Estimate: stable below {limit}" if plan.is_noisy else f"Stable below {limit} on this data"
    )


def position_text(moment: Moment) -> str:
    epoch = -(-moment.step // moment.plan.steps_per_epoch)
    return f"Step {moment.step:,}" + f" · epoch {epoch:,}" * moment.plan.is_noisy


def run_label(plan: Plan) -> str:
    """Enough to tell runs apart in a legend: "Batch, rate 0.15, unscaled"."""
    return ", ".join(filter(None, _traits(plan)))


def short_labels(plans: Sequence[Plan]) -> list[str]:
    """For a narrow legend: the solvers' names if they all differ, or else what does differ."""
    names = [SOLVERS[plan.settings.solver].label.split()[0] for plan in plans]
    if len(set(names)) == len(names):
        return names
    columns = [column for column in zip(*map(_traits, plans), strict=True) if len(set(column)) > 1]
    return [
        ", ".join(filter(None, (column[place] for column in columns))) or name
        for place, name in enumerate(names)
    ]


def race_report(runs: Sequence[Moment]) -> str | None:
    """How many epochs each run took to arrive, the winner first; None until all have arrived."""
    epochs = []
    for run in runs:
        excess = run.history.mse - run.plan.problem.minimum.mse
        arrivals = run.history.steps[excess < (1 - _FINISH_LINE) * excess[0]]
        if not len(arrivals):
            return None
        epochs.append(arrivals[0] / run.plan.steps_per_epoch)
    ranking = sorted(zip(epochs, short_labels([run.plan for run in runs]), strict=True))
    times = ", ".join(f"{name} {number(taken, 2)}" for taken, name in ranking)
    return f"Epochs to go {percent(_FINISH_LINE)} of the way: {times}."


def _traits(plan: Plan) -> list[str]:
    settings = plan.settings
    rates = [plan.first_rate, *(rate for _, rate in settings.rate_changes[-1:])]
    return [
        SOLVERS[settings.solver].label.split()[0]
        + (f" of {plan.batch_size:,}" if settings.solver == "minibatch" else ""),
        {Rule.PLAIN: "", Rule.MOMENTUM: "momentum", Rule.ADAM: "Adam"}[settings.rule],
        "rate " + " → ".join(number(rate, 3) for rate in rates),
        "" if settings.scale else "unscaled",
    ]
