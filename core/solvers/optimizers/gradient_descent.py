"""Plain gradient descent."""

from core.arrays import Floats
from core.solvers.optimizers.base import Optimizer


class GradientDescent(Optimizer):
    """w ← w − η·g."""

    key = "plain"
    label = "Plain"
    description = "Each step subtracts the learning rate times the gradient."
    name = "plain descent"
    is_plain = True

    direction = ("g", "$g")
    derivation = (
        "A small move d changes the loss by about gᵀd, so the loss falls fastest in the "
        "direction of −g:",
        (r"d = {-\eta g}",),
        (r"\Delta L \approx {-\eta} g^{\top} g \le 0",),
    )

    numpy_update = ("w -= rate * gradient",)
    keras_code = "keras.optimizers.SGD(rate)"

    @staticmethod
    def update(state: Floats, gradient: Floats, rate: float, step: int) -> None:
        for j in range(len(gradient)):
            state[0, j] -= rate * gradient[j]
