"""The penalty that is added to the loss: ridge, lasso, or both (the elastic net)."""

from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats
from core.caching import cached_property
from core.model.algebra.lasso import LassoSolver
from core.model.algebra.triangles import solve, triangular
from core.model.design.terms import Terms
from core.wording import number


def soft_threshold(values: Floats, thresholds: Floats | float) -> Floats:
    """Move each value towards zero by its threshold, and stop at exactly zero."""
    return np.asarray(values - np.clip(values, -thresholds, thresholds))


@dataclass(frozen=True, eq=False)
class Penalty:
    """ridge·‖w‖² + lasso·‖w‖₁, on the coefficients of standardised terms. False if both are 0.

    A step of descent is w ← soft_threshold(w − η·(mean(ψ·x) + curvatures·w), η·thresholds).
    """

    ridge: float
    # What standardises each coefficient; 0 for the intercept, which is free.
    scales: Floats
    lasso: float = 0.0
    # ψ over the derivative of the loss: ½ for squared loss, 1 for log loss. A step takes the same
    # share of the penalty's derivative.
    gradient_share: float = 0.5

    def __bool__(self) -> bool:
        return bool(self.ridge or self.lasso)

    @property
    def is_smooth(self) -> bool:
        """Whether it has a gradient everywhere, so that `rows` stands for all of it."""
        return not self.lasso

    @property
    def strengths(self) -> dict[str, float]:
        """Each λ that is not 0, by the name of its option."""
        both = {"ridge": self.ridge, "lasso": self.lasso}
        return {name: strength for name, strength in both.items() if strength}

    @property
    def kind(self) -> str:
        """One of "ridge", "lasso" and "elastic net", or empty."""
        return "elastic net" if self.ridge and self.lasso else "".join(self.strengths)

    @property
    def name(self) -> str:
        """As it stands after "a" or "the" in a sentence."""
        return f"{' and '.join(self.strengths)} penalty".strip()

    @property
    def description(self) -> str:
        """As in "lasso penalty with λ = 0.1"."""
        return f"{self.name} with {self.strength_text}" if self else ""

    @property
    def label(self) -> str:
        """As in "lasso, λ = 0.1", for a legend or a heading."""
        return f"{self.kind}, {self.strength_text}" if self else ""

    @property
    def strength_text(self) -> str:
        return "λ = " + " and ".join(number(value, 4) for value in self.strengths.values())

    @property
    def symbols(self) -> dict[str, str]:
        """The LaTeX symbol of each of `strengths`."""
        if self.ridge and self.lasso:
            return {"ridge": r"\lambda_2", "lasso": r"\lambda_1"}
        return dict.fromkeys(self.strengths, r"\lambda")

    @property
    def formula(self) -> str:
        """In LaTeX, in terms of the standardised weights w."""
        sums = {"ridge": r"\sum_j w_j^2", "lasso": r"\sum_j |w_j|"}
        return " + ".join(f"{symbol} {sums[name]}" for name, symbol in self.symbols.items())

    def code(self, weights: str) -> str:
        """A NumPy expression of the standardised `weights` and the names of `strengths`."""
        sums = {"ridge": f"np.sum(np.square({weights}))", "lasso": f"np.sum(np.abs({weights}))"}
        return " + ".join(f"{name} * {sums[name]}" for name in self.strengths)

    def with_strength(self, name: str, strength: float) -> "Penalty":
        """Set the λ of "ridge" or "lasso"."""
        return replace(self, lasso=strength) if name == "lasso" else replace(self, ridge=strength)

    def value(self, coef: Floats) -> Floats:
        """For one vector of coefficients, or for each in a stack."""
        value = np.zeros(coef.shape[:-1])
        if self.ridge:
            value += self.ridge * np.square(self.scales * coef).sum(axis=-1)
        if self.lasso:
            value += self.lasso * np.abs(self.scales * coef).sum(axis=-1)
        return value

    def curvatures(self, *, standardised: bool) -> Floats:
        """Ridge adds these times the weights to mean(ψ·x)."""
        if not self.ridge:
            return np.zeros_like(self.scales)
        sizes = np.sign(self.scales) if standardised else self.scales**2
        return 2 * self.gradient_share * self.ridge * sizes

    def thresholds(self, *, standardised: bool) -> Floats:
        """After a step, the lasso moves the weights towards zero by these times the rate."""
        sizes = np.sign(self.scales) if standardised else self.scales
        return self.gradient_share * self.lasso * sizes

    def proximal(self, weights: Floats, rates: Floats | float, *, standardised: bool) -> Floats:
        """The lasso's part of a step, with one rate or one for each weight."""
        return soft_threshold(weights, rates * self.thresholds(standardised=standardised))

    def rows(self, to_coef: Floats, total_weight: float) -> Floats:
        """Rows [X y] that add the ridge part to a least-squares problem of `total_weight`."""
        roots = np.sqrt(2 * self.gradient_share * self.ridge * total_weight) * self.scales
        return np.pad(roots[:, None] * to_coef, ((0, 0), (0, 1)))

    def minimum(
        self, factor: Floats, terms: Terms, total_weight: float, origin: Floats | None = None
    ) -> Floats:
        """The shifted coefficients b that minimise a quadratic plus the penalty.

        `factor` is the triangular factor [A y] of rows that are weighted so that mean(ψ·x) is
        Aᵀ(A·(b − origin) − y) / `total_weight`. It has every term and no rows for the penalty.
        """
        origin = np.zeros(len(terms)) if origin is None else origin
        if self.is_smooth:
            # Solving for the change keeps the rounding errors of repeated steps from adding up.
            rows = self.rows(terms.to_coef, total_weight)
            rows[:, -1] = -rows[:, :-1] @ origin
            both = triangular(np.vstack([factor, rows]))
            return origin + solve(both[:-1, :-1], both[:-1, -1])
        factor = np.column_stack([factor[:, :-1], factor[:, -1] + factor[:, :-1] @ origin])
        quadratic = StandardisedQuadratic(factor, terms, total_weight, self)
        start = self.weights(origin, terms)
        return quadratic.shifted(quadratic.path("lasso", np.array([self.lasso]), start)[0])

    def weights(self, shifted: Floats, terms: Terms) -> Floats:
        """The standardised coefficients without the intercept, for one vector or a stack."""
        return (self.coef(shifted, terms) * self.scales)[..., int(terms.intercept) :]

    def coef(self, shifted: Floats, terms: Terms) -> Floats:
        """`terms.coef`, keeping the lasso's zeros exact, which a change of basis rounds."""
        coef = terms.coef(shifted)
        if self.lasso and any(terms.factors):
            sizes = np.abs(coef) @ np.abs(terms.from_coef).T @ np.abs(terms.to_coef).T
            coef[(np.abs(coef) <= 4 * np.finfo(float).eps * sizes) & (self.scales > 0)] = 0.0
        return coef


class StandardisedQuadratic:
    """The quadratic of `Penalty.minimum` in the standardised weights, less the intercept."""

    def __init__(self, factor: Floats, terms: Terms, total_weight: float, penalty: Penalty) -> None:
        first = int(terms.intercept)
        self._first_line = factor[0] if first else None
        self._penalty, self._scales = penalty, penalty.scales[first:]
        # Without powers and products, only the intercept differs between the two bases.
        self._from_coef = terms.from_coef[first:, first:] if any(terms.factors) else None
        # Below its first line, the factor is that of the centred terms.
        centred = factor[first:, first:] / np.sqrt(total_weight)
        # Few rows leave lines of zeros, which only cost time.
        centred = centred[centred[:, :-1].any(axis=1)]
        columns = centred[:, :-1] if self._from_coef is None else centred[:, :-1] @ self._from_coef
        self._columns, self._target = columns / self._scales, centred[:, -1]

    @property
    def largest_curvature(self) -> float:
        """Along a single weight."""
        return float(np.square(self._columns).sum(axis=0).max(initial=0))

    @property
    def largest_lasso(self) -> float:
        """The least λ at which the lasso sets every weight to zero."""
        largest = np.abs(self._target @ self._columns).max(initial=0)
        return float(largest / self._penalty.gradient_share)

    def path(self, name: str, strengths: Floats, start: Floats | None = None) -> Floats:
        """The weights at each λ of "ridge" or "lasso", with the other λ as it is.

        Weights near the first answer, as `start`, save time.
        """
        share = self._penalty.gradient_share
        if name == "lasso":
            return self._solver(self._penalty.ridge, start).path(share * strengths)
        if lasso := self._penalty.lasso:
            lines = [start]
            for ridge in strengths:
                lines.append(self._solver(ridge, lines[-1]).solve(share * lasso))
            return np.array(lines[1:])
        left, values, right = self._decomposition
        shrunk = values / (values**2 + 2 * share * strengths[:, None])
        return np.asarray(shrunk * (self._target @ left) @ right)

    def shifted(self, weights: Floats) -> Floats:
        """The shifted coefficients for one vector of standardised weights, or for a stack."""
        slopes, line = weights / self._scales, self._first_line
        if self._from_coef is not None:
            slopes = slopes @ self._from_coef.T
        if line is None:
            return np.asarray(slopes)
        intercept = (line[-1] - slopes @ line[1:-1]) / line[0]
        return np.concatenate([np.asarray(intercept)[..., None], slopes], axis=-1)

    @cached_property
    def _decomposition(self) -> tuple[Floats, Floats, Floats]:
        return np.linalg.svd(self._columns, full_matrices=False)

    def _solver(self, ridge: float, start: Floats | None) -> LassoSolver:
        if not ridge:
            return LassoSolver(self._columns, self._target, start)
        size = self._columns.shape[1]
        rows = np.sqrt(2 * self._penalty.gradient_share * ridge) * np.eye(size)
        target = np.pad(self._target, (0, size))
        return LassoSolver(np.vstack([self._columns, rows]), target, start)
