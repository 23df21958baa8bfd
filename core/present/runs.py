"""Short texts about runs: their names, where they stand, and who won a race."""

from collections.abc import Sequence

from core.model.estimate import Status
from core.solvers.descent import TrainingState
from core.solvers.plan import Plan
from core.solvers.settings import SOLVERS
from core.wording import number, percent

# A run has arrived once its loss is within one of these shares of the minimum: the first that
# does not show in the picture.
_SHARES = (0.05, 0.02, 0.01)
# As shares of the loss of a level line: an excess loss that begins to show, and one nobody sees.
_VISIBLE, _INVISIBLE = 1e-2, 1e-4
# A run that may never arrive gets twice the epochs of the last that did, and at least these.
_LEAST_WAIT = 10


def limit_text(plan: Plan) -> str:
    if not plan.is_smooth:
        return (
            "A constant rate may never settle"
            if plan.has_chosen_rate
            else "The rate decays during the run"
        )
    if plan.stable_limit is None:
        return f"{plan.optimizer.label} has no fixed stable limit"
    limit = number(plan.stable_limit, 3)
    if plan.is_noisy:
        return f"Estimate: stable below {limit}"
    return (
        f"Stable below {limit} on this data" if plan.is_linear else f"Always stable below {limit}"
    )


def position_text(training_state: TrainingState) -> str:
    epoch = -(-training_state.step // training_state.plan.steps_per_epoch)
    return f"Step {training_state.step:,}" + f" · epoch {epoch:,}" * training_state.plan.is_noisy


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


def race_report(runs: Sequence[TrainingState]) -> str | None:
    """How many epochs each run took to arrive, the winner first; None while the race is open.

    The first run sets the pace: the others stand at its epoch.
    """
    if runs[0].plan.problem.separation:
        return None
    allowed, goal = _finish_line(runs[0].plan)
    arrivals = [_arrival(run, allowed) for run in runs]
    names = short_labels([run.plan for run in runs])
    ranking = sorted((at, name) for at, name in zip(arrivals, names, strict=True) if at is not None)
    late = [(run, name) for run, name, at in zip(runs, names, arrivals, strict=True) if at is None]
    if not ranking:
        return None
    epochs = runs[0].step / runs[0].plan.steps_per_epoch
    has_waited = epochs >= max(_LEAST_WAIT, 2 * ranking[-1][0])
    if not all(run.is_last or (has_waited and run.plan.may_never_settle) for run, _ in late):
        return None
    times = ", ".join(f"{name} {number(taken, 2)}" for taken, name in ranking)
    by_cause: dict[str, list[str]] = {}
    for run, name in late:
        by_cause.setdefault(_why_late(run), []).append(name)
    reasons = (f"{cause}: {', '.join(names)}." for cause, names in by_cause.items())
    return " ".join([f"Epochs needed to {goal}: {times}.", *reasons])


def _finish_line(plan: Plan) -> tuple[float, str]:
    """The excess loss at which a fit looks right, and the same in words."""
    best, variance = plan.convergence.least, plan.convergence.baseline_loss
    share = next((each for each in _SHARES if each * best <= _VISIBLE * variance), _SHARES[-1])
    if share * best < _INVISIBLE * variance:
        return _INVISIBLE * variance, "almost reach the minimum"
    return share * best, f"come within {percent(share)} of the minimum"


def _arrival(run: TrainingState, allowed: float) -> float | None:
    plan, history = run.plan, run.history
    excess = history.penalised_loss(plan.space) - plan.convergence.least
    steps = history.steps[excess <= allowed]
    return float(steps[0] / plan.steps_per_epoch) if len(steps) else None


def _why_late(run: TrainingState) -> str:
    if run.result.status is Status.DIVERGED:
        return "Diverged"
    told = f"Not reached by epoch {number(run.step / run.plan.steps_per_epoch, 2)}"
    return told + " (and may never be, at a constant rate)" * run.plan.may_never_settle


def _traits(plan: Plan) -> list[str]:
    settings = plan.settings
    rates = [plan.first_rate, *(rate for _, rate in settings.rate_changes[-1:])]
    return [
        SOLVERS[settings.solver].label.split()[0]
        + (f" of {plan.batch_size:,}" if settings.solver == "minibatch" else ""),
        "" if plan.optimizer.is_plain else plan.optimizer.name,
        "rate " + " → ".join(number(rate, 3) for rate in rates),
        "" if settings.scale else "unscaled",
    ]
