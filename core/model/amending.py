"""Update the QR factor after an edit to a few cells of a large table, without a full pass."""

import numpy as np

from core.arrays import Indices
from core.data.table import Kind, Table
from core.model.algebra.qr_factor import QRFactor, factorise
from core.model.design.matrix import build_design
from core.model.design.rows import RowSet, RowState
from core.model.problem import Problem

# Below this many numbers, a fresh pass takes a few milliseconds.
_LARGE = 1_000_000
_MOST_ROWS = 1000
# Downdating rows of higher leverage would lose precision.
_MOST_LEVERAGE = 0.01


def amended(problem: Problem, table: Table) -> Problem | None:
    """The same model on an edited table, or None if that takes a fresh pass."""
    old, qr = problem.design, problem.qr
    if problem.chunks or qr.rows * len(old.terms) < _LARGE:
        return None
    rows = _changed_rows(old.table, table, old.spec.columns)
    if rows is None or (old.states[rows] != RowState.TRAINING).any():
        return None
    design = build_design(table, old.spec)
    same_terms = (design.terms.variables, design.terms.target) == (
        old.terms.variables,
        old.terms.target,
    )
    if not (same_terms and np.array_equal(design.states, old.states)):
        return None
    if len(rows):
        rest = _without(qr, factorise(old, RowSet(old.table, picked=rows)))
        if rest is None:
            return None
        qr = rest.merged(factorise(design, RowSet(table, picked=rows)))
    return Problem(design, qr, problem.validation, problem.rows_skipped)


def _changed_rows(before: Table, after: Table, names: tuple[str, ...]) -> Indices | None:
    if before.row_count != after.row_count or not all(name in after for name in names):
        return None
    changed = [(before[name], after[name]) for name in names if before[name] is not after[name]]
    if len(changed) > 3 or any(Kind.TEXT in (old.kind, new.kind) for old, new in changed):
        return None
    differs = np.zeros(after.row_count, bool)
    for old, new in changed:
        # By their bits, so that a missing value equals itself.
        differs |= old.values.view(np.int64) != new.values.view(np.int64)
    return np.flatnonzero(differs) if np.count_nonzero(differs) <= _MOST_ROWS else None


def _without(whole: QRFactor, part: QRFactor) -> QRFactor | None:
    """With H = P·R⁻¹, RᵀR − PᵀP = Rᵀ(I − HᵀH)R, which is accurate while H is small."""
    if not whole.factor.diagonal().all():
        return None
    with np.errstate(all="ignore"):
        shares = np.linalg.solve(whole.factor.T, part.factor.T)
        if not np.square(shares).sum() < _MOST_LEVERAGE:
            return None
    kept = np.linalg.cholesky(np.eye(len(shares)) - shares @ shares.T, upper=True)
    return QRFactor(np.asarray(kept @ whole.factor), whole.rows - part.rows)
