"""RMSprop: Tieleman and Hinton (2012), in the form that Keras uses."""

import math

from core.arrays import Floats
from core.solvers.optimizers.base import AdaptiveOptimizer, Conditions, running_sum

# With the customary ρ = 0.9, a row's own gradient damps its step so much that stochastic descent
# settles visibly off the minimum when the errors are skewed.
RHO, EPSILON = 0.99, 1e-16


class RMSprop(AdaptiveOptimizer):
    """v ← ρ·v + (1 − ρ)·g², then w ← w − η·g / √(v + ε)."""

    key = "rmsprop"
    label = name = "RMSprop"
    description = "For each weight, divides the gradient by its typical recent size."
    state_size = 2
    usual_decay_steps = 200.0

    formulas = (
        running_sum("v", 1, RHO, 1 - RHO, power=2),
        (rf"d = \frac{{g}}{{\sqrt{{v + 10^{{{math.log10(EPSILON):g}}}}}}}", "{}= $d"),
    )
    derivation = (
        "Written out, v is a mean of the past squared gradients. Older ones count less:",
        (r"v_t = (1 - \rho)(g_t^2 + \rho g_{t-1}^2 + \rho^2 g_{t-2}^2 + \cdots)",),
        "Dividing by the square root of v makes each step about η long, however steep the slope.",
    )

    numpy_setup = ("mean_square = 0",)
    numpy_update = (
        f"mean_square = {RHO} * mean_square + (1 - {RHO}) * gradient**2",
        f"w -= rate * gradient / np.sqrt(mean_square + {EPSILON})",
    )
    step_size_formula = rf"\frac{{\eta}}{{\sqrt{{v + 10^{{{math.log10(EPSILON):g}}}}}}}"
    numpy_step_size = f"rate / np.sqrt(mean_square + {EPSILON})"
    keras_code = f"keras.optimizers.RMSprop(rate, rho={RHO}, epsilon={EPSILON})"

    @staticmethod
    def update(state: Floats, gradient: Floats, rate: float, step: int) -> None:
        for j in range(len(gradient)):
            slope = gradient[j]
            state[1, j] = RHO * state[1, j] + (1 - RHO) * slope * slope
            state[0, j] -= rate * slope / math.sqrt(state[1, j] + EPSILON)

    @staticmethod
    def step_size(state: Floats, j: int, rate: float, step: int) -> float:
        return rate / math.sqrt(state[1, j] + EPSILON)

    def default_rate(self, run: Conditions) -> float:
        # v starts at zero, which makes the first steps up to 10 times as long as the rate.
        return super().default_rate(run) / 4

    def decay_steps(self, run: Conditions) -> float:
        # Even on all rows, its steps at a constant rate stay about η long and never settle.
        return super().decay_steps(run) if run.is_noisy else self.usual_decay_steps
