"""The numbers are read back from the page, and each line is recomputed as it is written."""

import math
import re
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from core.model.design.spec import Input
from core.present.tables.base import ReportTable
from core.present.working.latex import as_latex
from core.present.working.page import Formula, Variation
from core.present.working.school import school_page, why_no_school_working
from core.present.working.typeset import HtmlWriter
from core.present.working.variation import percentages
from tests.core.present.test_working import APARTMENTS, problem_of


def blocks(page, kind):
    return [block for section in page for block in section.blocks if isinstance(block, kind)]


def as_python(part):
    text = re.sub(r"^\{\}(=|\\approx) ", "", part)
    text = re.sub(r"\{\\times\}10\^\{(-?\d+)\}", r"e\1", text)
    text = text.replace("}{", "}/{").replace(r"\frac", "").replace(r"\sqrt", "sqrt")
    return text.translate(str.maketrans("{}", "()")).replace(r"\times", "*").replace("^", "**")


def value(part):
    return eval(as_python(part), {"sqrt": math.sqrt})


def answers(page):
    found = {}
    for formula in blocks(page, Formula):
        name = formula.parts[0].split(" = ")[0]
        if name != r"\hat{y}":
            found.setdefault(name, []).append(value(formula.parts[-1]))
    return found


def cells(table):
    rows = [line.cells for line in table.lines if line.label != "⋮"]
    return np.array([[float(cell.replace("−", "-")) for cell in row] for row in rows])


def test_five_apartments():
    page = school_page(problem_of(APARTMENTS))
    found = answers(page)
    assert found["S_{xx}"] == [10] and found["S_{xy}"] == [3.2] and found["S_{yy}"] == [1.03]
    assert found["b"] == [0.32, 0.32] and found["a"] == [0.41]
    sums, residuals = blocks(page, ReportTable)
    assert sums.lines[0].cells == ("0", "0.40", "−2", "−0.65", "4", "1.30", "0.4225")
    assert list(cells(residuals)[:, 3]) == [-0.01, -0.03, 0.05, 0.03, -0.04, 0]
    assert percentages(*blocks(page, Variation)) == ("99.4%", "0.6%")
    assert as_latex(page, derivations=True).isascii()
    assert "explains 99.4%" in HtmlWriter(width=500).page(page, derivations=True)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.integers(0, 999),
    st.sampled_from([3, 5, 12, 13, 500]),
    st.sampled_from([0, -40, 2000, 1e6]),
    st.sampled_from([1e-7, 1, 1e11]),
    st.sampled_from([-3, 0, 0.5]),
)
def test_every_line_is_true_as_written(seed, rows, origin, unit, slope):
    chance = np.random.default_rng(seed)
    x = chance.normal(size=rows).round(3)
    y = (slope * x + chance.normal(size=rows) + 7) * unit
    x += origin
    page = school_page(problem_of({"x": x, "y": y}))
    worked = [formula for formula in blocks(page, Formula) if len(formula.parts) == 3]
    assert len(worked) == 10
    for _, numbers, result in (formula.parts for formula in worked):
        last_digit = 10.0 ** Decimal(as_python(result).strip("()")).as_tuple().exponent
        assert abs(value(numbers) - value(result)) <= 0.5001 * last_digit
    found, line = answers(page), stats.linregress(x, y)
    expected = {"b": line.slope, "a": line.intercept, "r": line.rvalue, "R^2": line.rvalue**2}
    expected |= {"s_x": x.std(ddof=1), "S_{xy}": np.cov(x, y)[0, 1] * (rows - 1)}
    for name, number in expected.items():
        assert found[name] == pytest.approx([number] * len(found[name]), rel=6e-6, abs=0)
    table = blocks(page, ReportTable)[1]
    shown = [int(each.label) - 1 for each in table.lines if each.label.isdigit()]
    residuals = (y - y.mean() - line.slope * (x - x.mean()))[shown]
    assert cells(table)[:-1, 3] == pytest.approx(residuals, abs=6e-5 * np.abs(residuals).max())
    _, shown_y, fitted, left, _ = cells(table)[:-1].T
    assert shown_y - fitted == pytest.approx(left, abs=2e-4 * unit)
    total, *parts = (Decimal(x.replace("−", "-")) for x in blocks(page, Variation)[0].amounts)
    # In powers of ten, each has its own last digit.
    assert total == sum(parts) or unit != 1
    assert float(parts[0]) == pytest.approx(line.rvalue**2 * float(total), abs=1e-4 * float(total))
    assert len(table.lines) <= 13 and len(blocks(page, Variation)[0].x) <= 40


@pytest.mark.parametrize(
    ("spec", "reason"),
    [
        ({"weights": "w"}, "weights its rows by “w”"),
        ({"intercept": False}, "has none"),
        ({"loss": "huber"}, "Huber"),
        ({"ridge": 0.1}, "ridge"),
        ({"inputs": (Input("Floor", degree=2),)}, "a curve"),
        ({"inputs": (Input("Floor"), Input("w"))}, "has 2"),
        ({"inputs": (Input("same"),)}, "Sxx is 0"),
    ],
)
def test_says_why_it_does_not_apply(spec, reason):
    columns = {"w": [1, 2, 1, 3, 1], "same": [2] * 5, **APARTMENTS}
    problem = problem_of(columns, **{"inputs": (Input("Floor"),), **spec})
    (section,) = school_page(problem)
    assert reason in section.blocks[0].text == why_no_school_working(problem)


@pytest.mark.parametrize(
    ("y", "a", "r2"),
    [([0.1, 0.1, 0.1], 0.1, None), ([1 / 3, 2 / 3, 1], 0, 1), ([1, 4, 1], 2, 0)],
    ids=["constant", "perfect", "unrelated"],
)
def test_round_off_is_not_shown(y, a, r2):
    page = school_page(problem_of({"x": [1, 2, 3], "y": y}))
    assert answers(page)["a"] == [a] and answers(page).get("R^2", [None])[0] == r2
    assert "10^" not in as_latex(page)


def test_a_hidden_answer_leaves_the_line_to_find():
    latex = as_latex(school_page(problem_of(APARTMENTS), hidden=True))
    assert "3.2" in latex and not re.search(r"0\.32\b|0\.41|0\.997", latex)


def test_a_date_counts_as_in_the_equation():
    days = pd.to_datetime(["2024-03-01", "2024-03-02", "2024-03-04"])
    page = school_page(problem_of({"Day": days, "y": [5, 7, 11]}))
    assert answers(page)["a"] == [5] and answers(page)["b"] == [2, 2]
    assert "days since 1 March 2024" in as_latex(page)
