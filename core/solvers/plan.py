"""What a descent does when a setting is left alone: batch size, rate, decay and when to stop."""

import math
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.caching import cached_property
from core.errors import FitError
from core.model.problem import Problem
from core.solvers.convergence import Convergence
from core.solvers.decay import Forecast, decay_at_corner
from core.solvers.optimizers import Optimizer, proximal
from core.solvers.settings import Settings
from core.solvers.space import Space
from core.wording import listed

# A step that no run reaches, so that it stands for wherever a run ends.
THE_END = 2**62
# These read the rows at every step, where the others need only the QR factor.
ROW_SOLVERS = ("minibatch", "sgd")
# Without a number of epochs, a run takes up to about this many multiplications: a few seconds.
_WORK_CAP = 2_000_000_000
_MOST_DEFAULT_STEPS = 50_000_000
_FEWEST_DEFAULT_EPOCHS, _FEWEST_DEFAULT_STEPS = 20, 400
_LAST_CLOSED_FORM_STEP = 10**14
# The share of the remaining distance that a default step covers, so that it can be watched.
_STEP_SHARE = 0.15
# A rate whose decay is slowed must still fall this many times before the run's cap.
_LEAST_DECAY = 50
# Separated classes have no minimum. A default run shows the weights growing for this many steps,
# and an adaptive rate suits weights of this size.
_SEPARATED_STEPS, _SEPARATED_DISTANCE = 1000, 5.0


@dataclass(frozen=True, eq=False)
class Plan:
    space: Space
    settings: Settings

    @property
    def problem(self) -> Problem:
        return self.space.problem

    @property
    def optimizer(self) -> Optimizer:
        return self.settings.optimizer

    @cached_property
    def convergence(self) -> Convergence:
        return Convergence(self.space)

    @cached_property
    def batch_size(self) -> int:
        rows = self.problem.qr.rows
        suited = min(32, max(2, rows // 5))
        if not self.settings.shuffle:
            # The same rows would fill a short last batch in every epoch, and count for more.
            sizes = range(max(2, suited // 2), 2 * suited + 1)
            suited = min(sizes, key=lambda size: (-rows % size / size, abs(size - suited)))
        size = {"batch": rows, "sgd": 1}.get(self.settings.solver, self.settings.batch_size)
        return min(rows, int(size or suited))

    @property
    def is_noisy(self) -> bool:
        """Whether steps see only some of the rows."""
        return self.batch_size < self.problem.qr.rows

    @property
    def is_quadratic(self) -> bool:
        return self.problem.objective.is_quadratic

    @property
    def is_smooth(self) -> bool:
        return self.space.loss.is_smooth

    @cached_property
    def has_lasso(self) -> bool:
        return bool(self.space.thresholds.any())

    @property
    def state_size(self) -> int:
        return self.optimizer.state_size + proximal.STATE_SIZE * self.has_lasso

    @property
    def is_linear(self) -> bool:
        """Whether a step is linear in the state. Every rate above `stable_limit` then diverges."""
        return not (self.reads_rows or self.has_lasso or self.optimizer.is_adaptive)

    @property
    def reads_rows(self) -> bool:
        """Whether steps need the rows themselves, and not only their QR factor."""
        return self.is_noisy or not self.is_quadratic

    @property
    def steps_per_epoch(self) -> int:
        return -(-self.problem.qr.rows // self.batch_size)

    @property
    def step_cost(self) -> int:
        """Roughly the multiplications in one step."""
        size = len(self.problem.terms) + 1
        return size * (1 + (self.batch_size if self.reads_rows else size))

    @property
    def scoring_cost(self) -> int:
        """Roughly the multiplications over the rows that the loss of one step takes."""
        problem = self.problem
        rows = problem.qr.rows + (problem.validation.rows if problem.validation else 0)
        return 0 if self.is_quadratic else rows * (len(problem.terms) + 1)

    @cached_property
    def last_iterated(self) -> int:
        """The last step that the loop takes. Any later ones come from the closed form."""
        epochs = self.settings.epochs
        if epochs is None:
            steps = min(
                _MOST_DEFAULT_STEPS, max(_FEWEST_DEFAULT_STEPS, _WORK_CAP // self.step_cost)
            )
            if self.problem.separation:
                steps = min(steps, _SEPARATED_STEPS)
            epochs = max(_FEWEST_DEFAULT_EPOCHS, steps // self.steps_per_epoch)
        return min(int(epochs) * self.steps_per_epoch, THE_END)

    @cached_property
    def last_step(self) -> int:
        """Plain steps on all rows have a closed form, so a default run need not stop at the cap."""
        settings = self.settings
        is_default = settings.epochs is None and settings.learning_rate is None and settings.scale
        has_closed_form = is_default and self.optimizer.is_plain and self.is_linear
        return _LAST_CLOSED_FORM_STEP if has_closed_form else self.last_iterated

    @cached_property
    def start(self) -> Floats:
        names, start = self.problem.terms.names, self.settings.start
        if start is None:
            return np.zeros(len(names))
        if len(start) != len(names):
            raise FitError(
                f"The model needs {len(names)} starting weights ({listed(names)}), "
                f"but {len(start)} were given."
            )
        with np.errstate(over="ignore", invalid="ignore"):
            return self.space.weights(np.array(start, dtype=np.float64))

    @cached_property
    def noise_share(self) -> float:
        """A step's gradient variance as a share of one row's, a short last batch included."""
        rows, steps = self.problem.qr.rows, self.steps_per_epoch
        last = rows - (steps - 1) * self.batch_size
        mean_inverse = ((steps - 1) / self.batch_size + 1 / last) / steps
        return (rows * mean_inverse - 1) / max(rows - 1, 1)

    def _steepest(self, *, worst_row: bool) -> float:
        """The curvature that a step must cope with: between that of all rows and that of one."""
        steepest = float(self.space.curvature.bounds[0][0])
        if not self.is_noisy:
            return steepest
        typical, worst = self.space.curvature.of_one_row
        return steepest + self.noise_share * ((worst if worst_row else typical) - steepest)

    @property
    def distance(self) -> float:
        """The furthest that any weight starts from the minimum."""
        if self.problem.separation:
            return _SEPARATED_DISTANCE / float(np.linalg.norm(self.space.root_gram, 2))
        return float(np.abs(self.space.minimum - self.start).max())

    @cached_property
    def slowdown(self) -> float:
        """How many times weaker the first gradient is than one near the minimum would be."""
        return self.space.curvature.slowdown(self.start)

    @property
    def plain_limit(self) -> float:
        return 2 / self._steepest(worst_row=False)

    @property
    def plain_rate(self) -> float:
        share = _STEP_SHARE / 3 if self.is_noisy else _STEP_SHARE
        curvature = self.space.curvature
        flattest = float(curvature.bounds[0][-1]) / self.slowdown
        if self.space.loss.is_binary:
            # Log loss is steepest where the probabilities are ½, and flatter at its minimum.
            flattest = float(curvature.at_minimum[0][-1])
        steepest = self._steepest(worst_row=True)
        if not self.is_smooth:
            # At a corner no rate settles, so the first steps may as well suit the distance.
            steepest = max(steepest / self.slowdown, float(self.space.penalty.max()))
        return min(share / flattest, 1 / steepest)

    @property
    def plain_decay_steps(self) -> float:
        rate = self.first_rate / self.optimizer.inertia
        if self.problem.separation:
            return math.inf
        if not self.is_smooth:
            return _rounded(decay_at_corner(self.space, self.start, rate, self.optimizer.inertia))
        forecast = Forecast(self.convergence, self.start, rate, self.noise_share, self.last_step)
        decay = forecast.best_decay_steps(until_converged=self.settings.epochs is None)
        return self.slow_enough(_rounded(decay), rate)

    @property
    def gradient_noise(self) -> float:
        """The typical size of a step's gradient at the minimum, for a standardised input."""
        return math.sqrt(self.noise_share * self.space.curvature.mean_square_psi)

    def slow_enough(self, decay_steps: float, rate: float) -> float:
        """`decay_steps`, or more if a plain `rate` would die away before the run converges.

        With c = rate · decay_steps · curvature, a coefficient's variance falls like 1/t if c > ½,
        and only like t^(−2c) otherwise. The loss hardly shows that; standard errors do.
        """
        if self.settings.epochs is not None or not self.convergence.is_bound_by_std_errors:
            return decay_steps
        pace = rate * float(self.space.curvature.at_minimum[0][-1])
        if pace * decay_steps > 0.5:
            return decay_steps
        return max(decay_steps, _rounded(min(1 / pace, self.last_step / _LEAST_DECAY)))

    @cached_property
    def stable_limit(self) -> float | None:
        """Rates below this are stable: surely on all rows, and by an estimate on fewer.

        None if the optimizer has no such limit, or if the loss has a corner.
        """
        return self.optimizer.stable_limit(self) if self.is_smooth else None

    @cached_property
    def settling_limit(self) -> float | None:
        """Above this rate, steps overshoot even at the minimum, where the loss may be flatter."""
        if self.stable_limit is None or self.problem.separation:
            return None
        curvature = self.space.curvature
        return self.stable_limit * float(curvature.bounds[0][0] / curvature.at_minimum[0][0])

    @cached_property
    def suggested_rate(self) -> float:
        return _rounded(self.optimizer.default_rate(self))

    @property
    def first_rate(self) -> float:
        return float(self.settings.learning_rate or self.suggested_rate)

    @cached_property
    def decay_steps(self) -> float:
        """The rate of step t + 1 is first_rate / (1 + t / decay_steps); infinite for no decay."""
        if self.settings.learning_rate is not None:
            return math.inf
        return self.optimizer.decay_steps(self)

    def segment(self, step: int) -> tuple[float, float, int]:
        """The first rate and decay that hold after `step`, and the step up to which they do."""
        changes = self.settings.rate_changes
        until = next((at for at, _ in changes if at > step), self.last_step)
        rates = [rate for at, rate in changes if at <= step]
        return (rates[-1], math.inf, until) if rates else (self.first_rate, self.decay_steps, until)

    @property
    def has_chosen_rate(self) -> bool:
        return self.settings.learning_rate is not None or bool(self.settings.rate_changes)

    @property
    def may_never_settle(self) -> bool:
        """Whether the rate is constant, though this kind of run needs one that decays."""
        if not self.has_chosen_rate:
            return False
        return self.is_noisy or math.isfinite(self.optimizer.decay_steps(self))

    def rate_after(self, step: int) -> float:
        """The rate of the update that leads from `step` to the next."""
        rate, decay, _ = self.segment(step)
        return rate / (1 + step / decay)


def _rounded(value: float) -> float:
    """Two digits, so that a student can follow the arithmetic."""
    return float(f"{value:.2g}")
