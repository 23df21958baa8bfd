"""From the user's units to the scaled inputs that descent sees, and back."""

import numpy as np

from core.arrays import Floats
from core.present.round_off import zero_round_off
from core.present.working.page import (
    TIMES,
    Block,
    Formula,
    Section,
    Text,
    aside,
    chain,
    matrix,
    tex,
    vector,
)
from core.present.working.sheet import Sheet
from core.solvers.space import Space


def _conversion(sheet: Sheet, space: Space) -> Floats:
    """The written-out entries of T, where z = Tᵀx and w = Tu."""
    picked = sheet.columns.indices
    left, right = sheet.problem.terms.to_coef[picked], space.columns[:, picked]
    return zero_round_off(left @ right, np.abs(left) @ np.abs(right))


def way_in(sheet: Sheet, space: Space) -> list[Block]:
    z = sheet.scaled_input
    opening = f"Descent runs on the standardised inputs {z}, with weights u."
    if space.mixes_terms:
        how = (
            "Each x is centred first; its powers and products are then given mean 0 and standard "
            "deviation 1."
        )
        return [Text(f"{opening} {how}")]
    conversion, centred = _conversion(sheet, space), sheet.problem.terms.intercept
    parts = []
    for place, j in enumerate(sheet.numbers):
        if j:
            deviation = 1 / conversion[place, place]
            mean = -conversion[0, place] * deviation if centred else 0.0
            top = f"x_{{{j}}}" + f" {'-' if mean > 0 else '+'} {tex(abs(mean))}" * bool(mean)
            parts.append(rf"{z}_{{{j}}} = \frac{{{top}}}{{{tex(deviation)}}} \quad")
    how = "subtract the mean of x and divide by its" if centred else "divide x by its"
    return [
        Text(f"{opening} To get {z}, {how} standard deviation."),
        Formula(tuple(parts)),
    ]


def way_back(sheet: Sheet, space: Space, weights: Floats) -> Section:
    conversion = matrix(_conversion(sheet, space), sheet.columns, sheet.columns)
    parts = (
        f"w = {sheet.weight_names} = Tu",
        f"{{}}= {conversion}{TIMES}{vector(zero_round_off(weights, np.abs(weights).max()))}",
        f"{{}}= {sheet.coefficients(space.coef(weights))}",
    )
    blocks = (
        Formula(parts, is_answer=True),
        aside("The matrix T undoes the scaling: it turns the weights u into your units."),
    )
    scaled = sheet.scaled_input.upper()
    derivation: list[Text | Formula] = [
        Text(f"Scaling is linear, {scaled} = XT, and the predictions must agree:"),
        chain("Xw", f"{scaled}u", "XTu"),
    ]
    if sheet.problem.terms.intercept and not space.mixes_terms:
        derivation += [
            Text("With means μ and standard deviations sd, that is"),
            Formula((r"w_j = \frac{u_j}{\text{sd}_j} \quad", r"b = u_0 - \sum_j \mu_j w_j")),
        ]
    return Section("Back to your units", blocks, tuple(derivation))
