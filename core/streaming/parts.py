"""Summaries of pieces that know nothing of each other, and how they merge.

A piece cannot know which categories the others hold, or where the middle of a column lies. So it
gives each of its own levels a term, with no baseline, and takes its own shifts. A linear map then
restates its summary in any other terms of the same model.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats
from core.data.table import Column, Kind, Table, level_order
from core.errors import FitError
from core.model.algebra.qr_factor import QRFactor, summarise, triangular
from core.model.design.encoding import encode
from core.model.design.matrix import Design
from core.model.design.rows import RowSet
from core.model.design.spec import ModelSpec
from core.model.design.terms import Monomial, Terms
from core.wording import listed

Levels = Mapping[str, tuple[str, ...]]
# No cell has this level, so as the baseline it takes no real level's term away.
_NOBODY = ""


@dataclass(frozen=True, eq=False)
class Part:
    # Without baselines.
    spec: ModelSpec
    terms: Terms
    summary: QRFactor

    @classmethod
    def of(cls, rows: RowSet, spec: ModelSpec) -> "Part | None":
        if not len(rows):
            return None
        levels = {}
        for name in spec.features:
            if rows.table[name].kind is Kind.TEXT:
                codes, known = rows.table[name].categories
                present = np.flatnonzero(np.bincount(codes[rows.part()]))
                levels[name] = (_NOBODY, *(known[code] for code in present))
        terms = encode(spec, rows, levels)
        design = Design(rows.table, spec, terms, np.zeros(0, np.uint8), rows, None, ())
        return cls(spec, terms, summarise(design, rows))

    @property
    def levels(self) -> Levels:
        return {name: levels[1:] for name, levels in self.terms.levels.items()}

    def merged(self, other: "Part") -> "Part":
        if differ := self.levels.keys() ^ other.levels.keys():
            raise FitError(f"{listed(sorted(differ))} holds text in only some of the files.")
        levels = {
            name: (_NOBODY, *sorted({*own, *other.levels[name]}, key=level_order))
            for name, own in self.levels.items()
        }
        # The shifts follow the middle of all the rows so far, even in a sorted file.
        share = other.summary.rows / (self.summary.rows + other.summary.rows)
        theirs = _shifts(other.terms)
        shifts = {n: own + share * (theirs[n] - own) for n, own in _shifts(self.terms).items()}
        is_known = levels == self.terms.levels
        terms = _shifted(self.terms if is_known else _encoded(self.spec, levels), shifts)
        mine, others = (QRFactor(p._restated(terms), p.summary.rows) for p in (self, other))
        return Part(self.spec, terms, mine.merged(others))

    def terms_of(self, spec: ModelSpec) -> Terms:
        """The model's own terms, if these are all its training rows."""
        return _shifted(_encoded(spec, self.levels), _shifts(self.terms))

    def summary_in(self, terms: Terms) -> QRFactor:
        return QRFactor(triangular(self._restated(terms)), self.summary.rows)

    def _restated(self, terms: Terms) -> Floats:
        """The factor's columns, combined into those of `terms`. An absent level is all zeros."""
        lines = {_label(self.terms, each): line for line, each in enumerate(self.terms.monomials)}
        sources = [lines.get(_label(terms, each)) for each in terms.monomials]
        shifts, factor = _shifts(self.terms), self.summary.factor
        offsets = [shifts[v.column] - v.shift if v.level is None else 0.0 for v in terms.variables]
        columns = np.zeros((len(terms.monomials) + 1, len(factor)))
        for lower, line, amount in terms.expansion(offsets):
            if (source := sources[lower]) is not None:
                columns[line] += amount * factor[:, source]
        columns[-1] = factor[:, -1] + (self.terms.target.shift - terms.target.shift) * factor[:, 0]
        return columns.T


def joined(one: Part | None, other: Part | None) -> Part | None:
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


def _encoded(spec: ModelSpec, levels: Levels) -> Terms:
    # The levels are given and the shifts come later, so only the kinds of the columns matter.
    kinds = Table(
        tuple(
            Column.of_texts(name, [_NOBODY]) if name in levels else Column.of_numbers(name, [1.0])
            for name in spec.columns
        )
    )
    return encode(spec, RowSet(kinds), levels)
