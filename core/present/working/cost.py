"""Why descend at all: the multiplications that an exact solve and an epoch of descent need."""

from dataclasses import dataclass, replace

from core.model.estimate import Status
from core.present.tables.base import Heading, Line, ReportTable
from core.present.working.page import Page, Section, Text, aside, chain
from core.solvers.descent import TrainingState
from core.wording import count, number

_NAMES = {18: "quintillion", 15: "quadrillion", 12: "trillion", 9: "billion", 6: "million"}


@dataclass(frozen=True)
class Cost:
    rows: int
    inputs: int
    intercept: bool = True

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
        return self.products + self.elimination

    @property
    def epoch(self) -> int:
        """For each row: predict, multiply the error by the rate, and update each weight."""
        return self.rows * (2 * self.weights + 1)

    @property
    def break_even(self) -> float:
        """The number of epochs that cost as much as the exact solve."""
        return self.exact / self.epoch

    def verdict(self, epochs: int) -> str:
        even = f"An exact solve costs as much as {_epochs(self.break_even)}"
        ratio = epochs / self.break_even
        if ratio >= 1:
            outcome = f"costs {_rounded(ratio)} times as much, and only gets close"
        else:
            outcome = f"is {_rounded(1 / ratio)} times cheaper, if that gets it close enough"
        short = " With fewer rows than weights, neither answer is unique."
        verdict = f"{even}. Descent for {count(epochs, 'epoch')} {outcome}."
        return verdict + short * (self.rows < self.weights)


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
    exact = (
        Text("With m rows and p weights: form XᵀX and XᵀY, then eliminate."),
        chain(
            r"C_{\text{exact}}",
            r"\frac{mp(p + 3)}{2} + \frac{p^3}{6} + p^2",
            rf"\text{{{amount(cost.exact)}}}",
        ),
        Text("For one epoch, each row is predicted, and its error moves every weight."),
        chain(
            r"C_{\text{epoch}}",
            "m(2p + 1)",
            rf"{m}\,(2 \cdot {p} + 1)",
            rf"\text{{{amount(cost.epoch)}}}",
        ),
        aside("Each multiplication comes with about one addition. QR needs twice the first term."),
        aside("This is for squared loss. Any other loss repeats the exact solve many times."),
    )
    # Enough rows to fix the weights of the widest model.
    tall = replace(cost, rows=max(cost.rows, 10**6))
    by_inputs = _growth("Inputs", {n: replace(tall, inputs=n) for n in (1, 10, 100, 10**3, 10**5)})
    fewest = 10 ** max(2, len(str(cost.weights)))
    by_rows = _growth(
        "Rows", {m: replace(cost, rows=m) for m in (fewest * 100**k for k in range(4))}
    )
    lesson = (
        Text(
            "With more rows than inputs, the two break even at about p/4 epochs, however many "
            "rows there are. Descent often needs tens or hundreds of epochs, so with few inputs "
            "the exact solve wins."
        ),
        Text(
            "Descent pays with thousands of inputs, when XᵀX (p² numbers) no longer fits in "
            "memory, when rows are so many that one epoch or less is enough, and for models such "
            "as neural networks, which have no exact solve."
        ),
    )
    return (
        Section("Counting multiplications", exact),
        Section(f"As inputs grow, with {amount(tall.rows)} rows", (by_inputs,)),
        Section(f"As rows grow, with {count(cost.inputs, 'input')}", (by_rows,)),
        Section("So why descend?", lesson),
    )


def _growth(what: str, costs: dict[int, Cost]) -> ReportTable:
    headings = (what, "Exact solve", "One epoch", "Break-even")
    lines = (
        Line(amount(size), (amount(cost.exact), amount(cost.epoch), _epochs(cost.break_even)))
        for size, cost in costs.items()
    )
    return ReportTable("", tuple(map(Heading, headings)), tuple(lines))
