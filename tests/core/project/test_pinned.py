from dataclasses import replace

import numpy as np
import pytest

from core.data.cells import retype
from core.data.table import Column, Kind, Table
from core.model.design.spec import Input, ModelSpec
from core.project.pinned import fit_pinned, keeping_kinds

CODES = np.array([4.0, 6, 8, 5] * 5)
Y = np.random.default_rng(0).normal(size=20) + CODES
NUMBERS = Table((Column.of_numbers("code", CODES), Column.of_numbers("y", Y)))


def retyped(table, spec, name, kind):
    columns = tuple(retype(c, kind) if c.name == name else c for c in table.columns)
    return replace(table, columns=columns), keeping_kinds(spec, table, {name: kind})


@pytest.mark.parametrize("name", ["code", "y"])
def test_a_pinned_curve_stays_a_curve_when_a_column_becomes_a_category(name):
    spec = ModelSpec("y", (Input("code", degree=2, log=True),))
    table, kept = retyped(NUMBERS, spec, name, Kind.TEXT)
    expected = np.polyfit(np.log(CODES), Y, 2)[::-1]
    assert fit_pinned(table, kept).coefficients == pytest.approx(expected)
    assert retyped(table, kept, name, Kind.NUMBER)[1] == spec


def test_a_pinned_category_keeps_its_levels_and_baseline_when_it_becomes_a_number():
    categories, _ = retyped(NUMBERS, ModelSpec(), "code", Kind.TEXT)
    spec = ModelSpec("y", (Input("code", baseline="8"),))
    result = fit_pinned(*retyped(categories, spec, "code", Kind.NUMBER))
    base, *others = (Y[code == CODES].mean() for code in (8, 4, 5, 6))
    assert result.coefficients == pytest.approx([base, *(mean - base for mean in others)])
