"""Rows of the design matrix with its longest category as codes, in place of lines of zeros."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats, Indices
from core.caching import cached_property
from core.data.table import Table
from core.model.design.matrix import Design
from core.model.design.rows import RowSet
from core.model.design.terms import Rows, Terms

_MANY_LEVELS = 10
# A product with a line for every term has up to this many numbers, so that it stays in the cache.
_PRODUCT_CELLS = 1 << 18


@dataclass(frozen=True, eq=False)
class CodedRows:
    # The other monomials, one in each line. The first holds the roots of the row weights.
    dense: Floats
    # For each row, the place of its level in `CodedTerms.levels`, or one more for the baseline.
    places: Indices | None

    def scaled(self, factors: Floats) -> "CodedRows":
        return CodedRows(self.dense * factors, self.places)


@dataclass(frozen=True, eq=False)
class CodedTerms:
    terms: Terms
    # The longest category, if it has many levels and is in no interaction, and its monomials.
    name: str
    levels: Indices

    @classmethod
    def of(cls, terms: Terms) -> "CodedTerms":
        name = max(terms.levels, key=lambda name: len(terms.levels[name]), default="")
        if name and len(terms.levels[name]) >= _MANY_LEVELS:
            own = {index for index, each in enumerate(terms.variables) if each.column == name}
            lines = [at for at, each in enumerate(terms.monomials) if own.intersection(dict(each))]
            if len(lines) == len(own):
                return cls(terms, name, np.array(lines))
        return cls(terms, "", np.arange(0))

    @cached_property
    def others(self) -> Indices:
        return np.delete(np.arange(len(self.terms.monomials)), self.levels)

    @cached_property
    def dense_terms(self) -> Terms:
        return self.terms.only(self.others) if self.name else self.terms

    def places(self, table: Table, rows: Rows) -> Indices | None:
        if not self.name:
            return None
        column, terms = table[self.name], self.terms
        known, places = column.level_codes, np.full(len(column.level_codes) + 1, len(self.levels))
        for place, line in enumerate(self.levels):
            if (level := terms.variables[terms.monomials[line][0][0]].level) in known:
                places[known[level]] = place
        return np.asarray(places[column.categories[0][rows]])

    def read(self, table: Table, rows: Rows, amount: int) -> CodedRows:
        """These `amount` rows, unweighted."""
        dense = np.empty((len(self.others), amount))
        with np.errstate(all="ignore"):
            self.dense_terms.fill_rows(table, rows, dense)
        return CodedRows(dense, self.places(table, rows))

    def blocks(
        self, design: Design, rows: RowSet, *, weighted: bool = True
    ) -> Iterator[tuple[slice, CodedRows, Floats]]:
        """As `Design.blocks`, with the target apart."""
        dense = replace(design, terms=self.dense_terms)
        step = _PRODUCT_CELLS // len(self.terms)
        for positions, block in dense.blocks(rows, weighted=weighted):
            places = self.places(rows.table, rows.part(positions.start, positions.stop))
            if places is None:
                yield positions, CodedRows(block[:-1], None), block[-1]
                continue
            for start in range(0, len(places), step):
                part = slice(start, min(start + step, len(places)))
                own = slice(positions.start + part.start, positions.start + part.stop)
                yield own, CodedRows(block[:-1, part], places[part]), block[-1, part]


class LinearMap:
    """A matrix with a column for each coefficient, to multiply `CodedRows` by."""

    def __init__(self, coded: CodedTerms, matrix: Floats) -> None:
        self._first = first = coded.terms.active.start
        self._dense = matrix[:, coded.others[first:] - first] if coded.name else matrix
        self._by_level = np.vstack([matrix.T[coded.levels - first], np.zeros(len(matrix))])

    @np.errstate(all="ignore")
    def __call__(self, rows: CodedRows) -> Floats:
        """The product, with a column for each row."""
        if rows.places is None:
            return self._dense @ rows.dense[self._first :]
        product = self._by_level[rows.places]
        product *= rows.dense[0, :, None]
        product += rows.dense[self._first :].T @ self._dense.T
        return product.T

    @np.errstate(all="ignore")
    def squared_lengths(self, rows: CodedRows) -> Floats:
        """Of the product's columns, at a cost that does not grow with the levels."""
        if rows.places is None:
            return np.asarray(np.einsum("ij,ij->j", product := self(rows), product))
        (factor, within, outside), roots = self._reduced, rows.dense[0]
        inside = factor @ rows.dense[self._first :] + within[:, rows.places] * roots
        return np.asarray(np.square(inside).sum(axis=0) + outside[rows.places] * roots**2)

    @cached_property
    def _reduced(self) -> tuple[Floats, Floats, Floats]:
        """In a basis of the dense columns: those, each level's, and the square of its remainder."""
        basis, factor = np.linalg.qr(self._dense)
        within = self._by_level @ basis
        return factor, within.T, np.square(self._by_level - within @ basis.T).sum(axis=1)
