"""Why descend at all: the multiplications that an exact solve and an epoch of descent need."""

from dataclasses import dataclass, replace
from fractions import Fraction

from core.model.estimate import Status
from core.model.losses import loss_of
from core.model.problem import Problem
from core.present.tables.base import Heading, Line, ReportTable
from core.present.working.method import Method, method_of
from core.present.working.page import Block, Page, Section, Text, aside, chain
from core.solvers.descent import TrainingState
from core.wording import count, number

_NAMES = {18: "quintillion", 15: "quadrillion", 12: "trillion", 9: "billion", 6: "million"}
# About how many weighted least squares fits each method needs on ordinary tables.
_ROUNDS = {Method.NEWTON: 6, Method.REWEIGHTING: 10, Method.PROGRAMME: 15}
_ROUND_NAMES = {
    Method.NEWTON: "Newton's method",
    Method.REWEIGHTING: "Reweighting",
    Method.PROGRAMME: "The interior-point method",
}
# The active-set method takes about p steps of this many times p² multiplications.
_ACTIVE_SET_STEP = 4


@dataclass(frozen=True)
class Cost:
    rows: int
    inputs: int
    intercept: bool = True
    method: Method = Method.NORMAL_EQUATIONS
    # The names of the penalties in use: "ridge", "lasso" or both.
    penalties: tuple[str, ...] = ()

    @classmethod
    def of(cls, rows: int, inputs: int, problem: Problem | None) -> "Cost":
        """For a table of this size, with the problem's intercept, loss and penalty."""
        if problem is None:
            return cls(rows, inputs)
        method = method_of(loss_of(problem.spec), problem.penalty)
        return cls(rows, inputs, problem.terms.intercept, method, tuple(problem.penalty.strengths))

    @property
    def rounds(self) -> int:
        return _ROUNDS.get(self.method, 1)

    @property
    def searches_active_set(self) -> bool:
        return "lasso" in self.penalties and self.method is not Method.PROGRAMME

    @property
    def weights(self) -> int:
        return self.inputs + self.intercept

    @property
    def products(self) -> int:
        """Forming one triangle of XᵀX, and XᵀY."""
        return self.rows * self.weights * (self.weights + 3) // 2

    @property
    def elimination(self) -> int:
        """Cholesky's factorisation and two triangular solves, to leading order."""
        return round(self.weights**3 / 6) + self.weights**2

    @property
    def exact(self) -> int:
        """Each of several rounds also predicts every row and weights its inputs."""
        solve = _ACTIVE_SET_STEP * self.weights**3 if self.searches_active_set else self.elimination
        reweighting = 2 * self.rows * self.weights * (self.rounds > 1)
        return self.rounds * (self.products + reweighting + solve)

    @property
    def epoch(self) -> int:
        """For each row: predict, multiply the error by the rate, and update each weight.

        Each penalty takes one more multiplication for each weight.
        """
        return self.rows * ((2 + len(self.penalties)) * self.weights + 1)

    @property
    def break_even(self) -> float:
        """The number of epochs that cost as much as the exact solve."""
        return self.exact / self.epoch

    def verdict(self, epochs: int) -> str:
        is_estimate = self.method is not Method.NORMAL_EQUATIONS
        even = f"An exact solve costs as much as {'about ' * is_estimate}{_epochs(self.break_even)}"
        ratio = epochs / self.break_even
        if ratio >= 1:
            outcome = f"costs {_rounded(ratio)} times as much, and is only approximate"
        else:
            outcome = f"is {_rounded(1 / ratio)} times cheaper, but may not get close enough"
        short = " With fewer rows than weights, neither answer is unique."
        verdict = f"{even}. Descent for {count(epochs, 'epoch')} {outcome}."
        return verdict + short * (self.rows < self.weights and not self.penalties)


def amount(operations: int) -> str:
    """ "12,300", "4.5 million"."""
    for power, name in _NAMES.items():
        if operations >= 0.9995 * 10**power:
            return f"{number(operations / 10**power, 3)} {name}"
    return f"{operations:,}"


def _rounded(value: float) -> str:
    return amount(round(value)) if value >= 100 else number(value, 3)


def _epochs(value: float) -> str:
    return f"{_rounded(value)} epoch{'s' * (_rounded(value) != '1')}"


def epochs_taken(training_state: TrainingState | None) -> int | None:
    """How many epochs a finished run needed, if it converged."""
    if (
        training_state
        and training_state.is_last
        and training_state.result.status is Status.CONVERGED
    ):
        return max(1, -(-training_state.step // training_state.plan.steps_per_epoch))
    return None


def cost_page(cost: Cost) -> Page:
    m, p = (f"{value:,}".replace(",", "{,}") for value in (cost.rows, cost.weights))
    each = 2 + len(cost.penalties)
    pulls = f" The {' and the '.join(cost.penalties)} penalty also changes every weight." * bool(
        cost.penalties
    )
    exact = (
        *_exact_count(cost),
        Text(f"In one epoch, each row is predicted, and its error updates every weight.{pulls}"),
        chain(
            r"C_{\text{epoch}}",
            f"m({each}p + 1)",
            rf"{m}\,({each} \cdot {p} + 1)",
            rf"\text{{{amount(cost.epoch)}}}",
        ),
        aside("Each multiplication comes with about one addition. For QR, the first term doubles."),
        *[aside("Both methods also compute one exponential per row in each pass, for σ.")]
        * (cost.method is Method.NEWTON),
    )
    # Enough rows to fix the weights of the widest model.
    tall = replace(cost, rows=max(cost.rows, 10**6))
    by_inputs = _growth("Inputs", {n: replace(tall, inputs=n) for n in (1, 10, 100, 10**3, 10**5)})
    fewest = 10 ** max(2, len(str(cost.weights)))
    by_rows = _growth(
        "Rows", {m: replace(cost, rows=m) for m in (fewest * 100**k for k in range(4))}
    )
    share = Fraction(cost.rounds, 2 * each)
    even = f"{share.numerator if share.numerator > 1 else ''}p/{share.denominator}".removesuffix(
        "/1"
    )
    lesson = (
        Text(
            f"With many more rows than inputs, the two methods cost the same at about {even} "
            "epochs, however many rows there are. Descent often needs tens or hundreds of "
            "epochs, so with few inputs the exact solve is faster."
        ),
        Text(
            "Descent is the better choice with thousands of inputs, when XᵀX (p² numbers) does "
            "not fit in memory, or when there are so many rows that one epoch is enough. Models "
            "such as neural networks have no exact solution, so they need it too."
        ),
    )
    return (
        Section("Counting multiplications", exact),
        Section(f"As inputs grow, with {amount(tall.rows)} rows", (by_inputs,)),
        Section(f"As rows grow, with {count(cost.inputs, 'input')}", (by_rows,)),
        Section("So why use gradient descent?", lesson),
    )


def _exact_count(cost: Cost) -> tuple[Block, ...]:
    then, solve = "eliminate", r"\frac{p^3}{6} + p^2"
    if cost.searches_active_set:
        then, solve = "find the lasso's weights in about p steps", f"{_ACTIVE_SET_STEP}p^3"
    steps = f"form XᵀX and XᵀY, then {then}."
    text = f"With m rows and p weights: {steps}"
    formula = rf"\frac{{mp(p + 3)}}{{2}} + {solve}"
    if cost.rounds > 1:
        text = (
            f"{_ROUND_NAMES[cost.method]} typically takes about {cost.rounds} rounds. With m rows "
            f"and p weights, in each round: predict and weight the rows, {steps}"
        )
        formula = rf"{cost.rounds} \left(\frac{{mp(p + 7)}}{{2}} + {solve}\right)"
    blocks = Text(text), chain(r"C_{\text{exact}}", formula, rf"\text{{{amount(cost.exact)}}}")
    shortcut = aside(
        "With many rows, the solver starts from a fit to a sample and needs fewer rounds."
    )
    return (*blocks, shortcut) if cost.rounds > 1 else blocks


def _growth(what: str, costs: dict[int, Cost]) -> ReportTable:
    headings = (what, "Exact solve", "One epoch", "Break-even")
    lines = (
        Line(amount(size), (amount(cost.exact), amount(cost.epoch), _epochs(cost.break_even)))
        for size, cost in costs.items()
    )
    return ReportTable("", tuple(map(Heading, headings)), tuple(lines))
