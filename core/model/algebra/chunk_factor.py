"""The QR factor of one chunk of rows, and how such factors merge.

A chunk does not know the other chunks' categories or typical values. So it gives each of its own
levels a term, with no baseline, and uses its own shifts. A linear map then converts its factor to
any other terms of the same model.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats
from core.data.table import Column, Kind, Table, level_order
from core.errors import FitError
from core.model.algebra.qr_factor import QRFactor, factorise
from core.model.algebra.triangles import triangular
from core.model.design.encoding import encode
from core.model.design.matrix import Design
from core.model.design.rows import RowSet
from core.model.design.spec import ModelSpec
from core.model.design.target import merged_target
from core.model.design.terms import Monomial, Terms, Variable
from core.wording import listed

Levels = Mapping[str, tuple[str, ...]]
# No cell has this level, so as the baseline it takes no real level's term away.
_NO_LEVEL = ""


@dataclass(frozen=True, eq=False)
class ChunkFactor:
    # Without baselines.
    spec: ModelSpec
    terms: Terms
    factor: QRFactor

    @classmethod
    def of(cls, rows: RowSet, spec: ModelSpec) -> "ChunkFactor":
        levels = {}
        for name in spec.features:
            if rows.table[name].kind is Kind.TEXT:
                codes, known = rows.table[name].categories
                present = np.flatnonzero(np.bincount(codes[rows.part()]))
                levels[name] = (_NO_LEVEL, *(known[code] for code in present))
        terms = encode(spec, rows, levels)
        design = Design(rows.table, spec, terms, np.zeros(0, np.uint8), rows)
        return cls(spec, terms, factorise(design, rows))

    @property
    def levels(self) -> Levels:
        return {name: levels[1:] for name, levels in self.terms.levels.items()}

    def merged(self, other: "ChunkFactor") -> "ChunkFactor":
        if differ := self.levels.keys() ^ other.levels.keys():
            raise FitError(f"{listed(sorted(differ))} holds text in only some of the files.")
        levels = {
            name: (_NO_LEVEL, *sorted({*own, *other.levels[name]}, key=level_order))
            for name, own in self.levels.items()
        }
        # A running mean keeps the shifts central, even in a sorted file.
        share = other.factor.rows / (self.factor.rows + other.factor.rows)
        theirs = _shifts(other.terms)
        shifts = {n: own + share * (theirs[n] - own) for n, own in _shifts(self.terms).items()}
        target = merged_target(self.spec, self.terms.target, other.terms.target)
        is_known = levels == self.terms.levels and target == self.terms.target
        terms = _shifted(self.terms if is_known else _encoded(self.spec, levels, target), shifts)
        mine, others = (QRFactor(p._converted(terms), p.factor.rows) for p in (self, other))
        return ChunkFactor(self.spec, terms, mine.merged(others))

    def model_terms(self, spec: ModelSpec) -> Terms:
        """The model's own terms, if these are all its training rows."""
        return _shifted(_encoded(spec, self.levels, self.terms.target), _shifts(self.terms))

    def factor_in(self, terms: Terms) -> QRFactor:
        return QRFactor(triangular(self._converted(terms)), self.factor.rows)

    def _converted(self, terms: Terms) -> Floats:
        """The factor's columns, combined into those of `terms`. What is absent is all zeros."""
        lines = {_label(self.terms, each): line for line, each in enumerate(self.terms.monomials)}
        sources = [lines.get(_label(terms, each)) for each in terms.monomials]
        shifts, factor = _shifts(self.terms), self.factor.factor
        offsets = [shifts[v.column] - v.shift if v.level is None else 0.0 for v in terms.variables]
        columns = np.zeros((len(terms.monomials) + 1, len(factor)))
        for lower, line, amount in terms.expansion(offsets):
            if (source := sources[lower]) is not None:
                columns[line] += amount * factor[:, source]
        if (own := self.terms.target).level == terms.target.level:
            columns[-1] = factor[:, -1] + (own.shift - terms.target.shift) * factor[:, 0]
        return columns.T


def combined(one: ChunkFactor | None, other: ChunkFactor | None) -> ChunkFactor | None:
    return one.merged(other) if one and other else one or other


def _label(terms: Terms, monomial: Monomial) -> tuple[object, ...]:
    variables = terms.variables
    return tuple((variables[i].column, variables[i].level, power) for i, power in monomial)


def _shifts(terms: Terms) -> dict[str, float]:
    return {v.column: v.shift for v in (*terms.variables, terms.target) if v.level is None}


def _shifted(terms: Terms, shifts: Mapping[str, float]) -> Terms:
    *variables, target = (
        replace(variable, shift=shifts.get(variable.column, 0.0))
        for variable in (*terms.variables, terms.target)
    )
    return replace(terms, variables=tuple(variables), target=target)


def _encoded(spec: ModelSpec, levels: Levels, target: Variable) -> Terms:
    # The levels are given and the shifts come later, so only the kinds of the columns matter.
    kinds = Table(
        tuple(
            Column.of_texts(name, [_NO_LEVEL]) if name in levels else Column.of_numbers(name, [1.0])
            for name in spec.columns
        )
    )
    return replace(encode(spec, RowSet(kinds), levels, Variable(target.column)), target=target)
