"""The test of a whole category, against statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import core
from core.model.statistics.category_tests import category_tests
from core.present.tables.terminal import text_report

random = np.random.default_rng(0)
ROWS = pd.DataFrame(
    {
        "x": random.normal(1000, 3, 200),
        "plan": random.choice(list("abcd"), 200),
        "zone": random.choice(list("pqr"), 200),
        "flag": random.choice(list("uv"), 200),
        "w": random.uniform(1, 3, 200),
    }
)
ROWS["y"] = 0.2 * ROWS.x + (ROWS.plan == "b") + random.normal(size=200)
ROWS["won"] = 1 * (ROWS.y > 200.3)
INPUTS = ["plan", "x", "zone", "flag"]


def found(target="y", **options):
    tests = category_tests(core.fit(ROWS, target, INPUTS, **options))
    return {each.source: (each.statistic, each.p_value, each.degrees) for each in tests}


@pytest.mark.parametrize("baseline", ["a", "c"])
def test_it_is_the_f_test_of_leaving_the_category_out(baseline):
    def fit(names):
        return smf.wls("y ~ " + " + ".join(names), ROWS, weights=ROWS.w).fit()

    tests = found(weights="w", baselines={"plan": baseline})
    assert list(tests) == ["plan", "zone"]
    for name, test in tests.items():
        assert test == pytest.approx(fit(INPUTS).compare_f_test(fit(set(INPUTS) - {name})))


def test_an_interaction_is_tested_in_place_of_its_category():
    small, large = (smf.ols(f"y ~ zone + flag + plan {sign} x", ROWS).fit() for sign in "+*")
    tests = found(interactions=[("x", "plan")])
    assert list(tests) == ["zone", "plan:x"]
    assert tests["plan:x"] == pytest.approx(large.compare_f_test(small))


def test_a_logistic_model_has_the_wald_test():
    fit = smf.logit("won ~ plan + x + zone + flag", ROWS).fit(disp=False)
    wanted = fit.wald_test_terms(scalar=True).table
    tests = found("won", loss="logistic")
    for name in ("plan", "zone"):
        assert tests[name] == pytest.approx(wanted.loc[name].tolist())
    assert "Wald χ²" in text_report(core.fit(ROWS, "won", INPUTS, loss="logistic"))


@pytest.mark.parametrize(
    "options",
    [{"lasso": 0.1}, {"robust_errors": True}, {"intercept": False}, {"loss": "absolute"}],
)
def test_it_is_withheld_where_it_does_not_hold(options):
    assert not found(**options)
