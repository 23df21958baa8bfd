from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.data.table import Column, Reason, RowUse, Table
from core.model.design.holdout import held_out_rows
from core.model.design.matrix import build_design
from core.model.design.rows import RowState
from core.model.design.spec import HeldOutRows, HoldOut, Input, ModelSpec, Validation


def table_of(rows=30, missing=()):
    x = np.arange(rows, dtype=float)
    x[list(missing)] = np.nan
    return Table((Column.of_numbers("x", x), Column.of_numbers("y", np.arange(rows) % 7)))


def spec_of(method=HoldOut.RANDOM, **validation):
    return ModelSpec("y", (Input("x"),), validation=Validation(method, **validation))


def held_out(table, spec):
    return np.flatnonzero(build_design(table, spec).states == RowState.VALIDATION).tolist()


def first_six():
    """A record that differs from what the seed draws."""
    return replace(held_out_rows(table_of(), spec_of(seed=7)), bits=b"\xfc\0\0\0")


@given(st.lists(st.booleans(), max_size=60), st.floats(0.01, 0.99), st.integers(0, 2**40))
def test_the_usable_rows_with_the_largest_keys_are_held_out(is_missing, fraction, seed):
    table = table_of(len(is_missing) + 2, np.flatnonzero(is_missing))
    usable = np.flatnonzero(~table["x"].missing)
    amount = min(max(1, round(fraction * len(usable))), len(usable) - 1)
    keys = np.random.default_rng(seed).random(table.row_count)[usable]
    wanted = sorted(usable[keys.argsort()[-amount:]])
    spec = spec_of(fraction=fraction, seed=seed)
    assert held_out(table, spec) == wanted
    recorded = spec_of(fraction=fraction, seed=seed, rows=held_out_rows(table, spec))
    assert held_out(table, recorded) == wanted
    assert held_out(table, spec_of(HoldOut.LAST, fraction=fraction)) == list(usable[-amount:])


def test_the_record_is_a_stable_value():
    digest = "d1fd4dd68813d2c506fe99d606f4d81db4deeacc4044e96e60d40e16bce87e65"
    wanted = HeldOutRows(0.2, 7, digest, b"\x45\x00\x90\x10")
    assert {held_out_rows(table_of(missing=[2, 4]), spec_of(seed=7))} == {wanted}


def test_recorded_rows_replace_the_random_draw():
    spec = spec_of(seed=7, rows=first_six())
    assert held_out(table_of(), spec) == [0, 1, 2, 3, 4, 5]
    assert held_out_rows(table_of(), spec) == first_six()


def test_rows_that_are_not_data_are_not_counted():
    is_total = np.arange(31) == 2
    marks, reasons = (np.uint8(code) * is_total for code in (RowUse.EXCLUDED, Reason.SUM))
    table = Table(table_of(31).columns, marks, reasons)
    assert held_out(table, spec_of(seed=7, rows=first_six())) == [0, 1, 3, 4, 5, 6]
    assert held_out(table, spec_of(seed=7)) == [1, 6, 8, 17, 20, 28]


@pytest.mark.parametrize(
    ("table", "changes"),
    [
        (table_of(), {"seed": 8}),
        (table_of(), {"fraction": 0.21}),
        (table_of(), {"method": HoldOut.LAST}),
        (table_of(31), {}),
        (table_of(missing=[20]), {}),
        (table_of(), {"rows": replace(first_six(), bits=b"\xfc")}),
        (table_of(), {"rows": replace(first_six(), bits=b"\xff" * 4)}),
    ],
)
def test_a_record_that_does_not_apply_is_ignored(table, changes):
    options = {"seed": 7, "rows": first_six(), **changes}
    assert held_out(table, spec_of(**options)) == held_out(
        table, spec_of(**options | {"rows": None})
    )


@pytest.mark.parametrize(
    "spec",
    [
        spec_of(HoldOut.LAST),
        spec_of(fraction=0),
        spec_of(fraction=2),
        replace(spec_of(), target="gone"),
        replace(spec_of(), log_target=True),
    ],
)
def test_there_is_no_record_without_a_random_draw(spec):
    assert held_out_rows(table_of(), spec) is None
