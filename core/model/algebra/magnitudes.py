"""Numbers so large or so small that a fit in double precision would be wrong are refused."""

import math

from core.errors import FitError
from core.model.algebra.qr_factor import TOO_LARGE, QRFactor
from core.model.algebra.triangles import lengths
from core.model.design.terms import Terms
from core.wording import quoted

# Squared errors that round to zero would pass for a perfect fit.
_SMALLEST_TARGET, _LARGEST_TARGET = 1e-150, 1e150
# Terms are never squared. This leaves room to divide by a small diagonal entry of R.
_SMALLEST_TERM = 1e-290
_SMALL_ROOT = 1e-20


def check_magnitudes(terms: Terms, qr: QRFactor) -> None:
    # Each row is multiplied by the root of its weight, which may take a whole column to zero.
    root, found = math.sqrt(qr.weight), lengths(qr.factor).tolist()
    if qr.weight < _SMALLEST_TERM or (root < _SMALL_ROOT and not all(found)):
        raise FitError(
            "The row weights are too small to compute with. Multiply them all by a large number."
        )
    *sizes, spread = (length / root for length in found)
    shrinkage, weighted = min(root, 1.0), " times the row weights" * (root < _SMALL_ROOT)
    level = abs(terms.target.shift)
    if max(spread, level) > _LARGEST_TARGET:
        raise FitError(TOO_LARGE)
    if 0 < (spread or level) < _SMALLEST_TARGET / shrinkage:
        raise FitError(
            f"The numbers in {quoted(terms.target.name)}{weighted} are too small to square "
            "(below about 1e-150). Express them in smaller units."
        )
    least = _SMALLEST_TERM * max(1 / shrinkage, spread)
    for line, factors in enumerate(terms.factors[1:], 1):
        # A product that has rounded to zero would pass for a constant, so check its factors.
        parts = [sizes[each] for each in factors or (line,)]
        if all(parts) and math.prod(parts) < least:
            name = quoted(terms.names[line - terms.active.start])
            raise FitError(
                f"The numbers in {name}{weighted} are too small to compute a coefficient for. "
                f"Express the inputs in smaller units{', or lower the degree' * bool(factors)}."
            )
