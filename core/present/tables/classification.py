"""The judgement of a yes/no model, in words and as a table."""

import math

from core.model.selection.classification import THRESHOLD, Classification, Confusion
from core.present.tables.base import Heading, Line, ReportTable
from core.wording import NO_VALUE, number, percent, quoted

AUC_TIP = (
    "The area under the ROC curve: the chance that a positive row gets a higher probability than "
    "a negative one. 0.5 is no better than guessing."
)
RATE_TIPS = {
    "Sensitivity": "The share of the positive rows that are predicted positive (recall).",
    "Specificity": "The share of the negative rows that are predicted negative.",
    "Precision": "The share of the rows predicted positive that are positive.",
    "Accuracy": "The share of all rows that are predicted correctly.",
}


def amount_text(amount: float) -> str:
    """A count of rows, or a sum of their weights."""
    return f"{amount:,.0f}" if amount.is_integer() and amount < 1e15 else number(amount)


def rates(confusion: Confusion) -> dict[str, str]:
    shares = {name: getattr(confusion, name.lower()) for name in RATE_TIPS}
    return {name: NO_VALUE if math.isnan(x) else percent(x) for name, x in shares.items()}


def remarks(found: Classification) -> list[str]:
    is_positive = found.positives.sum() > found.negatives.sum()
    commoner = quoted(found.positive if is_positive else found.negative)
    if math.isnan(found.auc):
        notes = [f"All these rows are {commoner}, so they have no ROC curve."]
    else:
        notes = [
            f"Always predicting {commoner} has an accuracy of {percent(found.baseline_accuracy)}."
        ]
    return notes + ["The counts are sums of row weights."] * found.is_weighted


def classification_table(
    found: Classification, rows: str, threshold: float = THRESHOLD
) -> ReportTable:
    """`rows` says which rows were judged, such as "held-out rows"."""
    confusion = found.confusion(threshold)
    counts = (
        (found.positive, confusion.true_positives, confusion.false_negatives),
        (found.negative, confusion.false_positives, confusion.true_negatives),
    )
    headings = ("", f"Predicted {found.positive}", f"Predicted {found.negative}")
    lines = (
        Line(f"Actually {label}", tuple(int(x) if x.is_integer() else x for x in amounts))
        for label, *amounts in counts
    )
    measures = {"AUC": number(found.auc, 3), **rates(confusion)}
    summary = ", ".join(f"{name} {text}" for name, text in measures.items())
    return ReportTable(
        f"Classes of the {rows}, at a threshold of {threshold:g}",
        tuple(map(Heading, headings)),
        tuple(lines),
        (f"{summary}.", *remarks(found)),
    )
