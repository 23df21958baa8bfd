"""What the solvers, the plots and the exported scripts ask of a loss."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from core.arrays import Floats
from core.model.design.spec import ModelSpec
from core.wording import capitalised

# Each row's weight over the mean weight.
Weights = Floats | float


@dataclass(frozen=True)
class Loss(ABC):
    """A convex function of one row's z = x·w and its target y. The training loss is its mean.

    The prediction is ŷ = σ(z), and the residual r = ŷ − y. A step of descent follows the mean of
    ψ·x, where ψ is `gradient_share` times the derivative of the loss with respect to z.
    """

    # The value of `--loss`, and of "loss" in a project file.
    key: ClassVar[str]
    # In a list of losses.
    label: ClassVar[str]
    # As it stands inside a sentence.
    name: ClassVar[str]
    # The name of its mean, as it stands inside a sentence, and of its sum, as a title.
    mean_name: ClassVar[str]
    sum_name: ClassVar[str]
    # One sentence that explains its mean.
    explanation: ClassVar[str]
    # What finds the minimum, as it stands after "by" in a sentence.
    exact_method: ClassVar[str]
    # The loss and ψ in LaTeX, in terms of r, y, ŷ and `parameter_symbol`.
    formula: ClassVar[str]
    psi_formula: ClassVar[str]
    # The loss and ψ as NumPy expressions of `r`, `z`, `y` and `parameter_name`, for scripts.
    code: ClassVar[str]
    psi_code: ClassVar[str]
    # σ: its name, and its value in LaTeX and in NumPy, in terms of z.
    activation_name: ClassVar[str] = "identity"
    activation_formula: ClassVar[str] = "z"
    activation_code: ClassVar[str] = "z"
    # The parameter's name in the options, the JSON and scripts; empty if there is none. It starts
    # with the loss's key, so that it cannot clash with another name.
    parameter_name: ClassVar[str] = ""
    parameter_symbol: ClassVar[str] = ""
    gradient_share: ClassVar[float] = 0.5
    # The largest slope of ψ with respect to z.
    curvature_bound: ClassVar[float] = 1.0
    # Whether the root of a row's weight multiplies its residual. Otherwise the weight multiplies
    # its loss.
    weights_scale_residual: ClassVar[bool] = True
    # Whether the QR factor of the rows gives the loss, its gradient and its minimum.
    is_quadratic: ClassVar[bool] = False
    # Whether the target is 0 or 1, and ŷ a probability.
    is_binary: ClassVar[bool] = False
    # Whether it limits the pull of rows with large residuals.
    is_robust: ClassVar[bool] = False
    # Whether ψ is continuous.
    is_smooth: ClassVar[bool] = True

    parameter: float = 0.0

    @classmethod
    def of(cls, spec: ModelSpec) -> Self:
        return cls()

    def activation(self, z: Floats) -> Floats:
        """ŷ = σ(z)."""
        return z

    @abstractmethod
    def value(self, z: Floats, y: Floats | float, weights: Weights = 1.0) -> Floats:
        """The loss of each row."""

    @abstractmethod
    def gradient(self, z: Floats, y: Floats | float, weights: Weights = 1.0) -> Floats:
        """ψ for each row."""

    @abstractmethod
    def curvature(self, z: Floats, y: Floats | float, weights: Weights = 1.0) -> Floats:
        """The slope of ψ with respect to z, for each row."""

    @staticmethod
    @abstractmethod
    def scalar_gradient(z: float, y: float, weight: float, parameter: float) -> float:
        """ψ for one row. The training loop compiles it with Numba: use only `math` and floats."""

    def derivatives(
        self, z: Floats, y: Floats, weights: Weights = 1.0
    ) -> tuple[Floats, Floats, Floats]:
        """`value`, `gradient` and `curvature`. A loss may override this to share their work."""
        parts = z, y, weights
        return self.value(*parts), self.gradient(*parts), self.curvature(*parts)

    def row_weights(self, z: Floats, y: Floats | float, weights: Weights = 1.0) -> Floats:
        """Each row's pull as a share of its pull under squared loss, from 0 to 1."""
        return np.ones_like(z - y)

    @property
    def unit(self) -> float:
        """A change in z that matters, against which Newton's method judges its steps."""
        return 1.0

    @property
    def why_not_streamed(self) -> str | None:
        """Why its minimum needs all the rows in memory, if it does."""
        return None

    @classmethod
    def title(cls) -> str:
        """`mean_name` as a label."""
        return capitalised(cls.mean_name)

    @property
    def description(self) -> str:
        """The loss and its parameter, as they stand inside a sentence."""
        return self.mean_name


def weighted(values: Floats, weights: Weights) -> Floats:
    """The product, without a pass over the values when the rows have no weights."""
    return values if isinstance(weights, float) and weights == 1 else values * weights
