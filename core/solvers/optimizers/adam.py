"""Adam: Kingma and Ba (2015), algorithm 1."""

import math

from core.arrays import Floats
from core.solvers.optimizers.base import AdaptiveOptimizer, running_sum

BETA_1, BETA_2, EPSILON = 0.9, 0.999, 1e-8


class Adam(AdaptiveOptimizer):
    """w ← w − η·m̂ / (√v̂ + ε), where m̂ and v̂ are unbiased running means of g and g²."""

    key = "adam"
    label = name = "Adam"
    description = "For each weight, divides the average of past gradients by their typical size."
    state_size = 3

    formulas = (
        running_sum("m", 1, BETA_1, 1 - BETA_1),
        running_sum("v", 2, BETA_2, 1 - BETA_2, power=2),
        (
            rf"d = \frac{{m / (1 - {BETA_1}^{{$t}})}}"
            rf"{{\sqrt{{v / (1 - {BETA_2}^{{$t}})}} + 10^{{{math.log10(EPSILON):g}}}}}",
            "{}= $d",
        ),
    )
    derivation = (
        "m and v start at zero, so at step t they are too small by a known factor:",
        (r"\hat{m} = \frac{m}{1 - \beta_1^t} \quad", r"\hat{v} = \frac{v}{1 - \beta_2^t}"),
        "Dividing by the square root of v makes each step about η long, however steep the slope.",
    )

    numpy_setup = ("mean_gradient = mean_square = 0",)
    numpy_update = (
        f"mean_gradient = {BETA_1} * mean_gradient + (1 - {BETA_1}) * gradient",
        f"mean_square = {BETA_2} * mean_square + (1 - {BETA_2}) * gradient**2",
        f"spread = np.sqrt(mean_square / (1 - {BETA_2} ** (step + 1))) + {EPSILON}",
        f"w -= rate * mean_gradient / (1 - {BETA_1} ** (step + 1)) / spread",
    )
    step_size_formula = rf"\frac{{\eta}}{{\sqrt{{\hat{{v}}}} + 10^{{{math.log10(EPSILON):g}}}}}"
    numpy_step_size = "rate / spread"
    keras_code = f"keras.optimizers.Adam(rate, epsilon={EPSILON})"

    @staticmethod
    def update(state: Floats, gradient: Floats, rate: float, step: int) -> None:
        mean_correction = 1 - math.pow(BETA_1, float(step))
        square_correction = 1 - math.pow(BETA_2, float(step))
        for j in range(len(gradient)):
            slope = gradient[j]
            state[1, j] = BETA_1 * state[1, j] + (1 - BETA_1) * slope
            state[2, j] = BETA_2 * state[2, j] + (1 - BETA_2) * slope * slope
            spread = math.sqrt(state[2, j] / square_correction) + EPSILON
            state[0, j] -= rate * (state[1, j] / mean_correction) / spread

    @staticmethod
    def step_size(state: Floats, j: int, rate: float, step: int) -> float:
        return rate / (math.sqrt(state[2, j] / (1 - math.pow(BETA_2, float(step)))) + EPSILON)
