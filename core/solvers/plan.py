"""What a descent does when a setting is left alone: batch size, rate, decay and when to stop."""

import math
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.caching import cached_property
from core.errors import FitError
from core.model.problem import Problem
from core.solvers.kernel import MOMENTUM_DECAY
from core.solvers.settings import Rule, Settings
from core.solvers.space import Space
from core.wording import listed

# A step that no run reaches, so that it stands for wherever a run ends.
THE_END = 2**62
# These go back to the rows at every step, where the others need only the summary.
ROW_SOLVERS = ("minibatch", "sgd")
# Converged: the loss exceeds its minimum by less than this share of the minimum,
TOLERANCE = 1e-3
# plus this share of the target's variance, so that noise-free data converges too.
_VARIANCE_FLOOR = 1e-10
# With a ridge penalty, the MSE must also lie within this share of the exact fit's.
_RIDGE_STRAY = 0.008
# Without a number of epochs, a run walks for about this many multiplications: a few seconds.
_WORK_CAP = 2_000_000_000
_MOST_DEFAULT_STEPS = 50_000_000
_FEWEST_DEFAULT_EPOCHS = 20
_FURTHEST_LEAP = 10**14
# The share of the remaining distance that a default step covers, so that it can be watched.
_STRIDE = 0.15


@dataclass(frozen=True, eq=False)
class Plan:
    space: Space
    settings: Settings

    @property
    def problem(self) -> Problem:
        return self.space.problem

    @cached_property
    def batch_size(self) -> int:
        rows = self.problem.summary.rows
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
        return self.batch_size < self.problem.summary.rows

    @property
    def steps_per_epoch(self) -> int:
        return -(-self.problem.summary.rows // self.batch_size)

    @property
    def step_cost(self) -> int:
        """Roughly the multiplications in one step."""
        size = len(self.problem.terms) + 1
        return size * (1 + (self.batch_size if self.is_noisy else size))

    @cached_property
    def last_walked(self) -> int:
        """The last step that is taken by itself. Any later ones are leapt over."""
        epochs = self.settings.epochs
        if epochs is None:
            steps = min(_MOST_DEFAULT_STEPS, _WORK_CAP // self.step_cost)
            epochs = max(_FEWEST_DEFAULT_EPOCHS, steps // self.steps_per_epoch)
        return min(int(epochs) * self.steps_per_epoch, THE_END)

    @cached_property
    def last_step(self) -> int:
        """Plain steps on all rows have a closed form, so a default run need not stop at the cap."""
        settings = self.settings
        is_default = settings.epochs is None and settings.learning_rate is None and settings.scale
        leaps = is_default and settings.rule == Rule.PLAIN and not self.is_noisy
        return _FURTHEST_LEAP if leaps else self.last_walked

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
    def rounding_floor(self) -> float:
        """An excess loss that rounding alone explains."""
        return 1e-26 * self.problem.target_mean_square

    @cached_property
    def tolerance(self) -> float:
        problem = self.problem
        variance = 0.0 if problem.target_is_constant else problem.target_variance
        floor = _VARIANCE_FLOOR * (variance or problem.target_mean_square or 1.0)
        best = problem.minimum
        allowed = TOLERANCE * best.mse
        ridge = problem.spec.ridge
        if penalty := ridge and ridge * np.square(problem.penalised_scales * best.coef).sum():
            # The MSE alone is not at its lowest here: it strays by up to 2·√(penalty · excess).
            allowed *= min(1.0, float(_RIDGE_STRAY**2 / TOLERANCE * best.mse / (4 * penalty)))
        return allowed + floor + self.rounding_floor

    @cached_property
    def noise_share(self) -> float:
        """A step's gradient variance as a share of one row's, a short last batch included."""
        rows, steps = self.problem.summary.rows, self.steps_per_epoch
        last = rows - (steps - 1) * self.batch_size
        mean_inverse = ((steps - 1) / self.batch_size + 1 / last) / steps
        return (rows * mean_inverse - 1) / max(rows - 1, 1)

    def _steepest(self, *, worst_row: bool) -> float:
        """The curvature that a step must cope with: between that of all rows and that of one."""
        steepest = float(self.space.curvatures[0][0])
        if not self.is_noisy:
            return steepest
        typical, worst = self.space.row_curvatures
        return steepest + self.noise_share * ((worst if worst_row else typical) - steepest)

    @cached_property
    def stable_limit(self) -> float | None:
        """Rates below this are stable: exact on all rows, else an estimate. Adam has none."""
        if self.settings.rule == Rule.ADAM:
            return None
        limit = 2 / self._steepest(worst_row=False)
        if self.settings.rule == Rule.MOMENTUM:
            noisy = min(1 + MOMENTUM_DECAY, (1 - MOMENTUM_DECAY) / max(self.noise_share, 1e-9))
            return limit * noisy
        return limit

    @cached_property
    def suggested_rate(self) -> float:
        if self.settings.rule == Rule.ADAM:
            # Adam moves each weight by about the rate, however steep the slope.
            return _rounded(float(np.abs(self.space.minimum - self.start).max()) / 20 or 0.1)
        stride = _STRIDE / 3 if self.is_noisy else _STRIDE
        rate = min(stride / float(self.space.curvatures[0][-1]), 1 / self._steepest(worst_row=True))
        return _rounded(rate * self.inertia)

    @property
    def inertia(self) -> float:
        """Once momentum has built up, a rate acts like itself divided by this."""
        return 1 - MOMENTUM_DECAY if self.settings.rule == Rule.MOMENTUM else 1.0

    @property
    def first_rate(self) -> float:
        return float(self.settings.learning_rate or self.suggested_rate)

    @cached_property
    def decay_steps(self) -> float:
        """The rate of step t + 1 is first_rate / (1 + t / decay_steps); infinite for no decay."""
        if self.settings.learning_rate is not None or not self.is_noisy:
            return math.inf
        if self.settings.rule == Rule.ADAM:
            return 50.0
        return self._best_decay()

    def _best_decay(self) -> float:
        """Slow enough to arrive, fast enough to settle.

        In each direction the expected excess is what is left of the start, which shrinks with the
        sum of the rates so far, plus noise in proportion to the current rate.
        """
        curvatures, directions = self.space.curvatures
        rate, last = self.first_rate / self.inertia, max(self.last_step, 2)
        steps = np.geomspace(1, last, 48)
        decays = np.geomspace(4, 4 * last, 32)[:, None]
        travelled = rate * decays * np.log1p(steps / decays)
        with np.errstate(all="ignore"):
            spill = rate * self.noise_share * curvatures / 2
            noise = spill * self.problem.minimum.mse
            initial = curvatures * (directions @ (self.start - self.space.minimum)) ** 2
            # The large errors of the first steps shake every direction, the slow ones too.
            initial += noise + spill * initial.sum()
            # The exponent is 2 in theory; 1.5 leaves a margin for unlucky orders.
            expected = np.exp(-1.5 * travelled[..., None] * curvatures) @ initial
            expected += noise.sum() / (1 + steps / decays)
        arrived = (expected < self.tolerance).any(axis=0) & (self.settings.epochs is None)
        moment = int(arrived.argmax()) if arrived.any() else -1
        return _rounded(float(decays[expected[:, moment].argmin(), 0]))

    def segment(self, step: int) -> tuple[float, float, int]:
        """The first rate and decay that hold after `step`, and the step up to which they do."""
        changes = self.settings.rate_changes
        until = next((at for at, _ in changes if at > step), self.last_step)
        rates = [rate for at, rate in changes if at <= step]
        return (rates[-1], math.inf, until) if rates else (self.first_rate, self.decay_steps, until)

    @property
    def has_chosen_rate(self) -> bool:
        return self.settings.learning_rate is not None or bool(self.settings.rate_changes)

    def rate_after(self, step: int) -> float:
        """The rate of the update that leads from `step` to the next."""
        rate, decay, _ = self.segment(step)
        return rate / (1 + step / decay)


def _rounded(value: float) -> float:
    """Two digits, so that a student can follow the arithmetic."""
    return float(f"{value:.2g}")
