"""The learning-rate coach: what a run is doing, why, and the one change that would help."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

import numpy as np

from core.model.estimate import Status
from core.model.problem import Problem
from core.solvers.convergence import TOLERANCE
from core.solvers.descent import TrainingState
from core.solvers.plan import Plan
from core.solvers.remarks import CAUSES, Hindrance, hindrance, how_far, minimised_name, stopped
from core.wording import count, number, percent

# A run crawls when it needs this many more steps, and as many epochs as well if it is noisy.
_CRAWL_STEPS, _CRAWL_EPOCHS = 1000, 100
# A verdict of oscillating or crawling waits for this many steps, so that people see it first.
_FIRST_VERDICT = 3
_SOLVE_EXACTLY = ("Solve exactly", {"solver": "qr"})


class Verdict(StrEnum):
    READY = "ready"
    UNDER_WAY = "under way"
    CONVERGED = "converged"
    STOPPED = "stopped"
    UNSTABLE = "unstable"
    DIVERGED = "diverged"
    OSCILLATES = "oscillates"
    CRAWLS = "crawls"
    SEPARATED = "separated"


@dataclass(frozen=True)
class Advice:
    verdict: Verdict
    sentence: str
    # A button's label, and the settings that it changes.
    fix: str = ""
    changes: Mapping[str, Any] = field(default_factory=dict)
    # Set if the fix is this ridge penalty, which changes the model and not the settings.
    ridge: float | None = None


def advise(training_state: TrainingState) -> Advice:
    plan, result = training_state.plan, training_state.result
    if result.status is Status.DIVERGED:
        return Advice(Verdict.DIVERGED, result.remarks[0], *_safe_rate(plan))
    if result.status is Status.CONVERGED:
        return Advice(Verdict.CONVERGED, _converged(training_state))
    if plan.problem.separation:
        return _separated(plan)
    limit = plan.settling_limit
    if limit is not None and plan.rate_after(training_state.step) > limit:
        outcome = "diverge" if plan.is_quadratic else "keep overshooting the minimum"
        outcome = f"will probably {outcome}" if plan.is_noisy else f"will {outcome}"
        which = "the stable limit of " if limit == plan.stable_limit else ""
        sentence = f"This rate is above {which}{number(limit, 3)}: the run {outcome}."
        return Advice(Verdict.UNSTABLE, sentence, *_safe_rate(plan))
    if not training_state.step and not training_state.is_last:
        return Advice(Verdict.READY, "Waiting at step 0. Press Run, or Step for one update.")
    if training_state.step >= _FIRST_VERDICT and (
        trouble := _oscillation(training_state) or _crawl(training_state)
    ):
        return trouble
    weights, excess = training_state.weights, training_state.excess
    if not training_state.is_last:
        return Advice(Verdict.UNDER_WAY, f"Not converged yet, {how_far(plan, weights, excess)}.")
    sentence = stopped(plan, training_state.step, weights, excess)
    if plan.settings.epochs is None:
        return Advice(Verdict.STOPPED, sentence, *_SOLVE_EXACTLY)
    return Advice(Verdict.STOPPED, sentence, "Run until converged", {"epochs": None})


def _converged(training_state: TrainingState) -> str:
    problem = training_state.plan.problem
    name = minimised_name(problem.objective)
    within = f"{name} is within {percent(TOLERANCE)} of its minimum"
    if training_state.is_last:
        others = " Other coefficients fit equally well." * problem.has_flat_minimum
        return f"Converged after {count(training_state.step, 'step')}: the {within}.{others}"
    epochs = training_state.plan.settings.epochs
    until = "until the coefficients settle" if epochs is None else f"to epoch {epochs:,}"
    return f"The {within}. The run continues {until}."


def _separated(plan: Plan) -> Advice:
    sentence = (
        "The classes are separated, so this run cannot converge: larger weights always lower "
        f"the {plan.space.loss.mean_name}."
    )
    ridge = ridge_for_separation(plan.problem)
    return Advice(Verdict.SEPARATED, sentence, "Add a ridge penalty", ridge=ridge)


def ridge_for_separation(problem: Problem) -> float:
    """A mild λ: that of a standard normal prior on each standardised weight, to one digit."""
    return float(f"{0.5 / problem.qr.rows:.1g}")


def _safe_rate(plan: Plan) -> tuple[str, dict[str, Any]]:
    if plan.space.curvature.is_narrow and not plan.settings.scale:
        return "Scale the inputs", {"scale": True, "learning_rate": None}
    if plan.is_noisy or plan.may_never_settle:
        return "Use the automatic rate", {"learning_rate": None}
    return f"Use a rate of {number(plan.suggested_rate)}", {"learning_rate": None}


def _oscillation(training_state: TrainingState) -> Advice | None:
    plan = training_state.plan
    if not plan.has_chosen_rate:
        return None
    if plan.optimizer.is_plain and plan.is_linear:
        if plan.rate_after(training_state.step) * plan.space.curvature.bounds[0][0] <= 1.5:
            return None
        sentence = (
            "Oscillating: each step overshoots the bottom of the valley, so the path zigzags."
        )
        return Advice(Verdict.OSCILLATES, sentence, *_safe_rate(plan))
    # Over the later half of the run, the loss often rose and hardly fell on the whole.
    history = training_state.history
    losses = history.penalised_loss(plan.space)
    recent = losses[history.steps >= training_state.step // 2] - plan.convergence.least
    if (
        len(recent) < 12
        or np.mean(np.diff(recent) > 0) < 0.3
        or _steps_left(training_state) > _CRAWL_STEPS
    ):
        return None
    if recent[len(recent) // 2 :].mean() < 0.7 * recent[: len(recent) // 2].mean():
        return None
    cause = "the steps are too large" if plan.is_smooth else "this loss’s gradient never shrinks"
    cause = "each batch gives a different gradient" if plan.is_noisy else cause
    sentence = f"Oscillating: {cause}, so at this constant rate the run jumps around the minimum."
    return Advice(Verdict.OSCILLATES, sentence, *_safe_rate(plan))


def _steps_left(training_state: TrainingState) -> float:
    """How long the slowest direction still needs at the current rate, noise aside."""
    plan = training_state.plan
    if plan.optimizer.is_adaptive:
        distance = np.abs(training_state.weights - plan.space.minimum).max()
        return float(distance / plan.rate_after(training_state.step))
    curvatures, directions = plan.space.curvature.at_minimum
    with np.errstate(all="ignore"):
        excess = curvatures * (directions @ (training_state.weights - plan.space.minimum)) ** 2
        rate = plan.rate_after(training_state.step) / plan.optimizer.inertia
        folds = np.log(np.maximum(excess / plan.convergence.tolerance, 1))
        # Where the gradient is capped, the first part of the way is covered at a constant speed.
        approach = (training_state.slowdown - 1) / plan.space.curvature.bounds[0][-1]
        return float((np.nanmax(folds / (2 * curvatures), initial=0) + approach) / rate)


def _crawl(training_state: TrainingState) -> Advice | None:
    plan, left = training_state.plan, _steps_left(training_state)
    if left < max(_CRAWL_STEPS, _CRAWL_EPOCHS * plan.steps_per_epoch):
        return None
    outlook = f"about {float(f'{left:.2g}'):,.0f} steps" if left < 1e9 else "billions of steps"
    lead = "Stopped early" if training_state.is_last else "Slow progress"
    if (cause := hindrance(plan, training_state.step, training_state.slowdown)) is None:
        return None
    is_setting = cause in (Hindrance.UNSCALED, Hindrance.SMALL_RATE)
    fix = _safe_rate(plan) if is_setting else _SOLVE_EXACTLY
    sentence = f"{lead}: {CAUSES[cause]}, so the minimum is still {outlook} away."
    return Advice(Verdict.CRAWLS, sentence, fix[0], {**fix[1], "epochs": None})
