"""The optimizers. Each is one module, listed here."""

from core.solvers.optimizers.adam import Adam
from core.solvers.optimizers.base import Optimizer
from core.solvers.optimizers.gradient_descent import GradientDescent
from core.solvers.optimizers.momentum import Momentum
from core.solvers.optimizers.rmsprop import RMSprop

__all__ = ["OPTIMIZERS", "Optimizer"]

OPTIMIZERS: dict[str, Optimizer] = {
    optimizer.key: optimizer for optimizer in (GradientDescent(), Momentum(), Adam(), RMSprop())
}
