import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import core
from core.present.working.cost import Cost, amount
from core.present.working.neuron import neuron_of


def test_a_row_flows_through_the_neuron():
    data = pd.DataFrame({"Floor": [0, 1, 2, 3, 4], "Price": [0.4, 0.7, 1.1, 1.4, 1.65]})
    neuron = neuron_of(core.fit(data), 2)
    assert [(wire.name, wire.symbol, wire.value) for wire in neuron.wires] == [
        ("bias", "b", 1),
        ("Floor", "w₁", 2),
    ]
    assert neuron.arithmetic == "ŷ = 0.41 + 0.32 × 2 = 1.05"
    assert neuron.error == pytest.approx(-0.05)
    assert [wire.strength for wire in neuron.wires] == pytest.approx([1, 0.32 / 0.41])


def test_rounding_error_reads_as_zero():
    x = np.array([0.1, 0.7, 1.3, 2.9])
    neuron = neuron_of(core.fit(pd.DataFrame({"x": x, "y": -0.3 * x}), solver="normal"), 1)
    assert (neuron.arithmetic, neuron.error) == ("ŷ = 0 − 0.3 × 0.7 = −0.21", 0)


@given(st.integers(1, 30), st.integers(3, 9), st.integers(0, 59))
def test_elided_inputs_still_add_up(inputs, most, row):
    values = np.random.default_rng(inputs).normal(size=(60, inputs + 1))
    neuron = neuron_of(core.fit(pd.DataFrame(values).add_prefix("c")), row, most)
    x = np.column_stack([np.ones(60), values[:, :-1]])
    expected = x[row] @ np.linalg.lstsq(x, values[:, -1])[0]
    assert len(neuron.wires) == min(most, inputs + 1)
    assert neuron.total == pytest.approx(expected)
    added = sum(wire.value * (1 if wire.is_rest else wire.weight) for wire in neuron.wires)
    assert added == pytest.approx(expected)


@pytest.mark.parametrize(("row", "predicts"), [(5, False), (6, False), (7, True), (8, False)])
def test_a_row_needs_its_inputs_but_no_target(row, predicts):
    data = {
        "x": [1, 2, 3, 4, 5, None, 1, 1, 1],
        "g": ["a", "b", "a", "b", "a", "a", None, "a", "new"],
        "y": [1, 3, 2, 5, 4, 1, 1, None, None],
    }
    neuron = neuron_of(core.fit(pd.DataFrame(data), target="y", features=["x", "g"]), row)
    assert math.isfinite(neuron.total) == predicts
    assert neuron.title.endswith("(skipped)")


@given(st.integers(1, 12), st.integers(1, 40))
def test_the_counts_match_the_loops_that_they_describe(rows, inputs):
    cost, p = Cost(rows, inputs), inputs + 1
    triangle = sum(rows for i in range(p) for _ in range(i + 1))
    assert cost.products == triangle + rows * p
    cholesky = sum(j + 1 for j in range(p) for _ in range(j + 1, p)) + sum(range(p))
    substitutions = 2 * sum(i + 1 for i in range(p))
    assert abs(cost.elimination - cholesky - substitutions) <= p**2
    assert cost.epoch == sum(p + 1 + p for _ in range(rows))


def test_the_verdict_turns_at_the_break_even():
    cost = Cost(10**6, 1000)
    assert cost.break_even == pytest.approx(1001 / 4, rel=0.01)
    assert "cheaper" in cost.verdict(250)
    assert "times as much" in cost.verdict(252)
    assert [amount(n) for n in (12_300, 999_999, 4_500_000_000)] == [
        "12,300",
        "1 million",
        "4.5 billion",
    ]
