"""Gradient descent with momentum: Polyak's heavy ball."""

from core.arrays import Floats
from core.solvers.optimizers.base import Conditions, Optimizer, running_sum

BETA = 0.9


class Momentum(Optimizer):
    """v ← β·v + g, then w ← w − η·v."""

    key = "momentum"
    label = "Momentum"
    description = "Adds up past gradients, so the descent speeds up along a valley."
    name = "momentum"
    state_size = 2
    inertia = 1 - BETA

    formulas = (running_sum("v", 1, BETA),)
    direction = ("v", "$new1")
    derivation = (
        "Written out, v is a sum of all past gradients. Older ones count less:",
        (r"v_t = g_t + \beta g_{t-1} + \beta^2 g_{t-2} + \cdots",),
    )

    numpy_setup = ("velocity = 0",)
    numpy_update = (f"velocity = {BETA} * velocity + gradient", "w -= rate * velocity")
    step_size_formula, numpy_step_size = rf"\frac{{\eta}}{{1 - {BETA}}}", f"rate / (1 - {BETA})"
    keras_code = f"keras.optimizers.SGD(rate, momentum={BETA})"
    # Keras multiplies each gradient by the rate before it enters the velocity.
    keras_can_decay = False

    @staticmethod
    def update(state: Floats, gradient: Floats, rate: float, step: int) -> None:
        for j in range(len(gradient)):
            state[1, j] = BETA * state[1, j] + gradient[j]
            state[0, j] -= rate * state[1, j]

    @staticmethod
    def step_size(state: Floats, j: int, rate: float, step: int) -> float:
        return rate / (1 - BETA)

    def stable_limit(self, run: Conditions) -> float:
        return run.plain_limit * min(1 + BETA, (1 - BETA) / max(run.noise_share, 1e-9))
