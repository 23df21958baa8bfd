"""What the solvers, the plots and the exported scripts ask of a loss."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Self

from core.arrays import Floats
from core.model.design.spec import ModelSpec


@dataclass(frozen=True)
class Loss(ABC):
    """A convex function of one row's residual r = ŷ − y. The training loss is its mean.

    A weighted row's residual is first multiplied by the root of its weight over the mean weight.
    ψ(r) is half the loss's derivative. Its own slope must not exceed 1, that of squared loss.
    """

    # The value of `--loss`, and of "loss" in a project file.
    key: ClassVar[str]
    # In a list of losses.
    label: ClassVar[str]
    # The name of its mean, as it stands inside a sentence, and of its sum, as a title.
    mean_name: ClassVar[str]
    sum_name: ClassVar[str]
    # One sentence that explains its mean.
    explanation: ClassVar[str]
    # The loss and ψ in LaTeX, in terms of r and `parameter_symbol`.
    formula: ClassVar[str]
    psi_formula: ClassVar[str]
    # The loss and ψ as NumPy expressions of `r` and `parameter_name`, for exported scripts.
    code: ClassVar[str]
    psi_code: ClassVar[str]
    # The parameter's name in the options, the JSON and scripts; empty if there is none. It starts
    # with the loss's key, so that it cannot clash with another name.
    parameter_name: ClassVar[str] = ""
    parameter_symbol: ClassVar[str] = ""
    # Whether the QR factor of the rows gives the loss, its gradient and its minimum.
    is_quadratic: ClassVar[bool] = False

    parameter: float = 0.0

    @classmethod
    def of(cls, spec: ModelSpec) -> Self:
        return cls()

    def tuned(self, residuals: Floats) -> Self:
        """This loss with any parameter that the user left open chosen from `residuals`."""
        return self

    @abstractmethod
    def values(self, residuals: Floats) -> Floats:
        """The loss of each row."""

    @abstractmethod
    def weights(self, residuals: Floats) -> Floats:
        """ψ(r) / r for each row: its weight in reweighted least squares."""

    @staticmethod
    @abstractmethod
    def psi(residual: float, parameter: float) -> float:
        """ψ for one row. The training loop compiles it with Numba: use only `math` and floats."""

    @classmethod
    def title(cls) -> str:
        """`mean_name` as a label."""
        return cls.mean_name[0].upper() + cls.mean_name[1:]

    @property
    def description(self) -> str:
        """The loss and its parameter, as they stand inside a sentence."""
        return self.mean_name
