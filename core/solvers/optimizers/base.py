"""What the training loop, the coach, the working and the exported scripts ask of an optimizer."""

import math
from abc import ABC, abstractmethod
from typing import ClassVar, Protocol

from core.arrays import Floats

# LaTeX, in parts between which a line may break.
Latex = tuple[str, ...]


class Conditions(Protocol):
    """What is known of a run before it starts. Each value is computed only if it is asked for."""

    @property
    def is_noisy(self) -> bool:
        """Whether steps see only some of the rows."""

    @property
    def is_quadratic(self) -> bool:
        """Whether the loss is squared error."""

    @property
    def is_smooth(self) -> bool:
        """Whether the loss has no corner, so that its gradient shrinks near the minimum."""

    @property
    def noise_share(self) -> float:
        """A step's gradient variance as a share of one row's."""

    @property
    def distance(self) -> float:
        """The furthest that any weight starts from the minimum."""

    @property
    def plain_rate(self) -> float:
        """A good rate for plain gradient descent."""

    @property
    def plain_limit(self) -> float:
        """The rate below which plain gradient descent is stable."""

    @property
    def plain_decay_steps(self) -> float:
        """A good decay for steps that are proportional to the gradient."""

    @property
    def first_rate(self) -> float:
        """The rate of the first step."""

    @property
    def gradient_noise(self) -> float:
        """The typical size of a step's gradient at the minimum."""

    def slow_enough(self, decay_steps: float, rate: float) -> float:
        """`decay_steps`, or more if a plain `rate` would die away before the run converges."""


class Optimizer(ABC):
    """A rule that turns a gradient into a step.

    The defaults suit a rule whose steps are proportional to the gradient.
    """

    # The value of `--rule`, and of "rule" in a project file.
    key: ClassVar[str]
    # In a list of optimizers, with its tooltip.
    label: ClassVar[str]
    description: ClassVar[str]
    # As it stands inside a sentence or a legend.
    name: ClassVar[str]

    # The rows of the state: the weights, then whatever else `update` keeps. Those start at zero.
    state_size: ClassVar[int] = 1
    # Under a steady gradient, a rate acts like a plain rate of itself divided by this.
    inertia: ClassVar[float] = 1.0
    # Whether the update is w ← w − η·g, which has a closed form and which scikit-learn offers.
    is_plain: ClassVar[bool] = False
    # Whether each weight moves by about the rate, whatever the size of the gradient.
    is_adaptive: ClassVar[bool] = False

    # The worked step: `formulas` lead to `direction`, the symbol and value of d in w ← w − η·d.
    # These placeholders are filled in: $g and $g2 (the gradient and its square), $old1 and $new1
    # (row 1 of the state before and after, and so on), $d, and $t (the step's number).
    formulas: ClassVar[tuple[Latex, ...]] = ()
    direction: ClassVar[tuple[str, str]] = ("d", "$d")
    # Why the rule works, in sentences and formulas.
    derivation: ClassVar[tuple[str | Latex, ...]]

    # Lines of NumPy before the loop, and inside it. Those see w, gradient, rate and step (from 0).
    numpy_setup: ClassVar[tuple[str, ...]] = ()
    numpy_update: ClassVar[tuple[str, ...]]
    # `step_size` in LaTeX, and in NumPy after `numpy_update`.
    step_size_formula: ClassVar[str] = r"\eta"
    numpy_step_size: ClassVar[str] = "rate"
    # The same optimizer in Keras, as an expression of `rate`. Empty if Keras has none.
    keras_code: ClassVar[str] = ""
    # Whether that still takes the same steps when the rate decays.
    keras_can_decay: ClassVar[bool] = True

    @staticmethod
    @abstractmethod
    def update(state: Floats, gradient: Floats, rate: float, step: int) -> None:
        """Take step number `step` (from 1) in place.

        Numba compiles this: use only loops, `math` and module-level numbers, and make no arrays.
        """

    @staticmethod
    def step_size(state: Floats, j: int, rate: float, step: int) -> float:
        """How far a steady gradient of 1 moves weight j in a step, given the state after `update`.

        The lasso's threshold is in proportion to this, so that the run has the right minimum.
        Numba compiles it too.
        """
        return rate

    def default_rate(self, run: Conditions) -> float:
        return run.plain_rate * self.inertia

    def decay_steps(self, run: Conditions) -> float:
        """The default rate of step t + 1 is divided by 1 + t / this; infinite for no decay."""
        return run.plain_decay_steps if run.is_noisy or not run.is_smooth else math.inf

    def stable_limit(self, run: Conditions) -> float | None:
        """Rates below this are stable. None if there is no such limit."""
        return run.plain_limit


class AdaptiveOptimizer(Optimizer):
    """A rule that divides the gradient by its recent size."""

    is_adaptive = True
    usual_decay_steps: ClassVar[float] = 50.0

    def default_rate(self, run: Conditions) -> float:
        return run.distance / 20 or 0.1

    def decay_steps(self, run: Conditions) -> float:
        # A capped gradient does not shrink on the way to the minimum, so the rate has to.
        if not run.is_noisy:
            return math.inf if run.is_quadratic else self.usual_decay_steps
        # Near the minimum, the gradient's recent size is that of its noise.
        return run.slow_enough(self.usual_decay_steps, run.first_rate / (run.gradient_noise or 1.0))

    def stable_limit(self, run: Conditions) -> float | None:
        return None


def running_sum(symbol: str, row: int, keep: float, add: float = 1, power: int = 1) -> Latex:
    """The formula for symbol ← keep·symbol + add·g^power, where `row` of the state holds it."""
    share = "" if add == 1 else f"{add:.6g}"
    term, value = {1: ("g", "$g"), 2: ("g^2", "$g2")}[power]
    return (
        rf"{symbol} \leftarrow {keep}\, {symbol} + {share}\, {term}",
        rf"{{}}= {keep} $old{row} \allowbreak + {share} {value}",
        f"{{}}= $new{row}",
    )
