"""However a table is divided into chunks, the fit is that of the whole table."""

import pickle
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from core.data.table import Column, Table
from core.errors import FitError
from core.messages import Message
from core.model.design.holdout import held_out_rows
from core.model.design.notes import Code, RowError
from core.model.design.spec import HoldOut, Input, ModelSpec, Validation
from core.model.problem import Problem
from core.solvers.settings import Settings
from core.solvers.solve import solve

ROWS = 80
SPEC = ModelSpec("y", (Input("x"), Input("g"), Input("h")))


@dataclass
class Chunk:
    whole: Table
    first_row: int
    rows: int

    def table(self):
        return self.whole.take(slice(self.first_row, self.first_row + self.rows))


class Source:
    rows_excluded = 0

    def __init__(self, table, cuts, sampled):
        ends = pairwise([0, *sorted(cuts), table.row_count])
        self.chunks = [Chunk(table, start, stop - start) for start, stop in ends]
        self.sampled, self.passes = np.array(sampled, np.intp), {}

    def each(self, work, task, only=None):
        return (work(self.chunks[index]) for index in only or range(len(self.chunks)))

    def located(self, chunk, message):
        return replace(message, rows=tuple(self.chunks[chunk].first_row + r for r in message.rows))


def chunked(table, spec, cuts, sampled=()):
    source = Source(table, cuts, sampled)
    return Problem.of_chunks(source, table.take(source.sampled), spec)


def table_of(seed):
    """With missing values, weights of 0, and rare levels that may be only in validation rows."""
    random = np.random.default_rng(seed)
    x, w = np.sort(random.uniform(1, 9, ROWS)), random.uniform(1, 2, ROWS)
    g, h = (random.choice(["m", "n", "a", None], ROWS, p=[0.5, 0.45, 0.02, 0.03]) for _ in "gh")
    y = 5 + x + (g == "n") + random.normal(size=ROWS) * x / 9
    for values, value in ((x, np.nan), (y, np.nan), (w, np.nan), (w, 0)):
        values[random.random(ROWS) < 0.02] = value
    numbers = (Column.of_numbers(*each) for each in zip("xwy", (x, w, y), strict=True))
    return Table((*numbers, Column.of_texts("g", g), Column.of_texts("h", h)))


seeds, cuts = st.integers(0, 2**32), st.lists(st.integers(0, ROWS), max_size=12)
validations = st.builds(
    Validation,
    st.sampled_from(HoldOut),
    st.floats(0, 0.5),
    seeds,
    seeds.map(table_of),
)
specs = st.builds(
    ModelSpec,
    st.just("y"),
    st.tuples(
        st.builds(Input, st.just("x"), st.integers(1, 2), st.booleans()),
        st.just(Input("g")),
        st.just(Input("h")),
    ),
    intercept=st.booleans(),
    weights=st.sampled_from([None, "w"]),
    ridge=st.sampled_from([0.0, 0.0, 0.1]),
    robust_errors=st.booleans(),
    validation=validations,
)


@settings(max_examples=150)
@given(seeds, specs, cuts)
def test_any_chunking_gives_the_same_fit_and_notes(seed, spec, cuts):
    table = table_of(seed)
    whole, parts = Problem.of(table, spec), chunked(table, spec, cuts)
    assert parts.design.messages == whole.design.messages
    found, wanted = (solve(problem, Settings("qr")).to_dict() for problem in (parts, whole))
    for key in ("terms", "rows_used", "rows_skipped"):
        assert found[key] == wanted[key]
    for key in ("coefficients", "std_errors", "mse"):
        assert_allclose(np.array(found[key], float), np.array(wanted[key], float), 1e-8, 1e-10)
    assert solve(parts, Settings("qr")).uncertainty.notes == (
        solve(whole, Settings("qr")).uncertainty.notes
    )
    for key in ("rows", "mse") if whole.validation else ():
        assert found["validation"][key] == pytest.approx(wanted["validation"][key], rel=1e-8)


@given(seeds, validations, cuts, st.sets(st.integers(0, ROWS - 1)).map(sorted))
def test_a_sampled_row_has_the_state_that_it_has_among_all(seed, validation, cuts, sampled):
    table, spec = table_of(seed), replace(SPEC, validation=validation)
    wanted = Problem.of(table, spec).design.states[sampled]
    assert_array_equal(chunked(table, spec, cuts, sampled).design.states, wanted)


@given(seeds, cuts)
def test_steps_on_rows_in_order_are_the_same(seed, cuts):
    table, spec = table_of(seed), replace(SPEC, validation=Validation(HoldOut.RANDOM))
    descent = Settings("minibatch", epochs=2, batch_size=7, shuffle=False)
    found, wanted = (
        solve(p, descent) for p in (chunked(table, spec, cuts), Problem.of(table, spec))
    )
    assert_allclose(found.coefficients, wanted.coefficients, 1e-8, 1e-10)


@given(seeds, cuts)
def test_recorded_rows_apply_to_any_chunking(seed, cuts):
    table, spec = table_of(seed), replace(SPEC, validation=Validation(HoldOut.RANDOM, seed=1))
    rows = replace(held_out_rows(table, spec), seed=2)
    recorded = replace(spec, validation=Validation(HoldOut.RANDOM, seed=2, rows=rows))
    found = chunked(table, recorded, cuts, range(ROWS))
    assert_array_equal(found.design.states, Problem.of(table, spec).design.states)


@given(cuts)
def test_the_first_invalid_value_is_refused_with_its_row(cuts):
    x, y = np.arange(1.0, ROWS + 1), np.ones(ROWS)
    x[60], y[41] = 0, -2
    table = Table((Column.of_numbers("x", x), Column.of_numbers("y", y)))
    spec = ModelSpec("y", (Input("x", log=True),), log_target=True)
    for build in (Problem.of, lambda *model: chunked(*model, cuts)):
        with pytest.raises(RowError) as caught:
            build(table, spec)
        error = pickle.loads(pickle.dumps(caught.value))
        assert error.message == Message(Code.NO_LOGARITHM, {"value": "−2"}, "y", (41,))


def test_huber_loss_needs_the_validation_rows_in_memory_too():
    table = table_of(0)
    spec = replace(SPEC, loss="huber", validation=Validation(HoldOut.LAST))
    whole, held = Problem.of(table, spec), chunked(table, spec, [30], range(ROWS))
    assert_allclose(held.minimum.coef, whole.minimum.coef, 1e-8)
    with pytest.raises(FitError, match="Huber loss"):
        solve(chunked(table, spec, [30], range(ROWS - 5)), Settings("qr"))
