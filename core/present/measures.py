"""The ways in which books write the same loss."""

from dataclasses import dataclass

from core.model.algebra.qr_factor import QRFactor
from core.model.losses.base import Loss
from core.model.losses.squared import SquaredLoss


@dataclass(frozen=True)
class Measure:
    key: str
    label: str
    description: str

    def label_for(self, loss: type[Loss] | Loss, *, penalised: bool = False) -> str:
        """`label` is this for squared loss. With `penalised`, the number includes a penalty."""
        labels = {"mse": loss.title(), "half": f"½·{loss.mean_name}", "sum": loss.sum_name}
        return labels[self.key] + " + penalty" * penalised

    def factor(self, qr: QRFactor) -> float:
        """What the mean loss of these rows is multiplied by."""
        return {"mse": 1.0, "half": 0.5, "sum": qr.weight}[self.key]


MEASURES = {
    measure.key: measure
    for measure in (
        Measure("mse", "MSE", SquaredLoss.explanation),
        Measure("half", "½·MSE", "Half the MSE: the loss whose gradient the descent follows."),
        Measure("sum", "Sum of squares", "The sum of the squared residuals of all rows."),
    )
}


def without_jargon(label: str) -> str:
    """For the first screen, whose reader may not know the abbreviation yet."""
    return "Average squared miss" if label == MEASURES["mse"].label else label


def measure_named(key: str) -> Measure:
    return MEASURES.get(key, MEASURES["mse"])
