import json
import math
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import roc_auc_score

import core
import main
from core.model.diagnostics import Diagnostics
from core.model.selection.comparison import Comparison
from core.model.statistics.binned import BinnedResiduals
from core.model.statistics.meanings import meanings
from core.present.plots.checks import check_plots
from core.present.tables.base import Heading, Line, ReportTable, for_reading
from core.present.tables.comparison import comparison_tables
from core.present.tables.digits import decimals_for, with_decimals
from core.present.tables.results import ResultTables
from core.present.tables.terminal import text_report
from core.project.analysis import Analysis
from core.project.choices import Choices
from core.project.common_rows import on_common_rows
from core.project.sources.opening import open_document
from tests.core.present.test_result_reports import report_on
from tests.editing import set_values

FILE = Path(__file__).with_name("r_reference") / "rows.csv"
ROWS = pd.read_csv(FILE)
R = json.loads(FILE.with_name("values.json").read_text())
PHONES = pd.read_csv(Path(__file__).parents[1] / "model" / "outlier_data" / "phones.csv")
LOGISTIC = {"plain": {}, "weighted": {"weights": "w"}}


def by_label(table):
    return {line.label: line.cells for line in table.lines}


def text_of(result):
    return " ".join(text_report(result).split())


@pytest.mark.parametrize("name", LOGISTIC)
def test_logistic_tables_match_glm(name):
    tables = ResultTables.of(core.fit(ROWS, "won", ["x", "z", "g"], **LOGISTIC[name]))
    assert [heading.text for heading in tables.coefficients.headings[3:5]] == ["z", "p"]
    shown = [line.cells[:4] for line in tables.coefficients.lines]
    assert_allclose(shown, R[name]["coefficients"], rtol=1e-6)
    odds = [line.cells for line in tables.odds_ratios.lines]
    assert_allclose(odds, R[name]["odds_ratios"][1:], rtol=1e-6)
    fit = by_label(tables.fit)
    found = [fit[label][0] for label in ("Deviance", "Null deviance", "AIC")]
    assert_allclose(found, [R[name][key] for key in ("deviance", "null_deviance", "aic")])
    assert not {"R²", "MSE", "F", "r"} & fit.keys()


@pytest.mark.parametrize("name", LOGISTIC)
def test_logistic_checks_match_glm(name):
    result = core.fit(ROWS, "won", ["x", "z", "g"], robust_errors=True, **LOGISTIC[name])
    checks = Diagnostics.of(result)
    for key in ("fitted", "deviance_residuals", "leverage", "standardised", "cooks_distance"):
        assert_allclose(getattr(checks, key), R[name][key], rtol=1e-6, err_msg=key)
    assert_allclose(result.std_errors, R[name]["hc3"], rtol=1e-6)


def test_binned_residuals_are_group_means():
    x = np.repeat([1.0, 2.0, 5.0], [10, 30, 10])
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"x": x, "p": random.random(50), "r": random.normal(size=50)})
    bins = BinnedResiduals.of(x, frame.p.to_numpy(), frame.r.to_numpy(), None)
    assert_allclose([bins.centres, bins.means], [[1, 2, 5], frame.groupby("x").r.mean()])
    variances = (frame.p * (1 - frame.p)).groupby(x).sum() / np.square([10, 30, 10])
    assert_allclose(bins.margins, 1.96 * np.sqrt(variances))


def test_binned_residuals_point_to_the_input_with_a_missed_curve():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(3000, 3)), columns=["a", "b", "c"])
    frame["y"] = (random.logistic(size=3000) < frame.a + frame.b**2 - 1).astype(float)
    straight, curved = (
        check_plots(Diagnostics.of(core.fit(frame, "y", loss="logistic", degree=degree)))[1]
        for degree in (1, 2)
    )
    assert straight.x_title == "b"
    assert straight.bins.outside > 25 > 8 > curved.bins.outside


def odds(result, **row):
    """From the probability that the model predicts, not from its coefficients."""
    terms, values = result.problem.terms, []
    for variable in terms.variables:
        value = row[variable.column]
        is_level = variable.level is not None
        values.append(float(value == variable.level) if is_level else variable.transform(value))
    return math.exp(terms.evaluate(result.solution.shifted, terms.basis(values))[0])


def factor_in(sentence):
    return float(re.search(r"multiplied by ([\d.]+\d)", sentence)[1])


def test_the_sentences_on_odds_are_true_of_the_predictions():
    result = core.fit(ROWS, "won", ["x", "z", "g"], log=["z"], interactions=[("x", "g")])
    said = dict(zip(result.terms, meanings(result), strict=True))

    def ratio(base, **changes):
        return odds(result, **base | changes) / odds(result, **base)

    row = {"x": 0.0, "z": 4000.0, "g": "a"}
    expected = {
        "x": ratio(row, x=1.0),
        "ln(z)": ratio(row, z=8000.0),
        "g[b]": ratio(row, g="b"),
        "x:g[c]": ratio(row | {"g": "c"}, x=1.0) / ratio(row, x=1.0),
    }
    assert {term: factor_in(said[term]) for term in expected} == pytest.approx(expected, rel=1e-3)
    assert "the odds that “won” is “yes”" in said["x"] and "if “g” is “a”" in said["x"]
    assert "twice as large" in said["ln(z)"] and "95% interval" in said["ln(z)"]


def test_the_fit_command_classifies_the_rows(capsys):
    words = ["fit", str(FILE), "--target", "won", "--features", "x", "z", "g"]
    expected = roc_auc_score(ROWS.won, R["plain"]["fitted"])
    main.main(words)
    assert f"AUC {expected:.3g}" in capsys.readouterr().out
    main.main([*words, "--json"])
    assert json.loads(capsys.readouterr().out)["classification"]["auc"] == pytest.approx(expected)


def test_a_power_has_no_odds_ratio():
    result = core.fit(ROWS, "won", ["x", "g"], degree=2)
    table = ResultTables.of(result).odds_ratios
    assert list(by_label(table)) == ["g[b]", "g[c]"]
    assert "no single odds ratio" in " ".join(table.notes)
    assert all("log odds" in sentence for sentence in meanings(result)[1:3])


def test_separated_classes_get_an_explanation_and_no_odds():
    result = core.fit(pd.DataFrame({"x": range(8), "y": ["no"] * 4 + ["yes"] * 4}), "y")
    text = text_of(result)
    assert text.count("completely separated") == 1
    assert "multiplied by" not in text and "Odds ratios" not in text
    assert "separated" in check_plots(Diagnostics.of(result))[-1].why_empty


def test_huber_lists_the_rows_beyond_delta():
    result = core.fit(PHONES, "calls", loss="huber", huber_delta=20)
    misses = (PHONES.calls - np.polyval(result.coefficients[::-1], PHONES.year)).abs()
    expected = (20 / misses[misses > 20]).sort_values()
    listed = by_label(ResultTables.of(result).down_weighted)
    assert list(listed) == [str(row + 1) for row in expected.index]
    assert_allclose([cells[-1] for cells in listed.values()], expected)
    assert "by Huber loss, δ = 20" in text_of(result)


def test_a_lasso_is_named_and_shows_what_it_drops():
    result = core.fit(ROWS, "y", ["x", "z"], lasso=0.8)
    x, z = ResultTables.of(result).coefficients.lines[1:]
    assert (for_reading(z.cells[0]), z.cells[0]) == ("0 (dropped)", 0)
    assert z.tip.startswith("Dropped") and x.tip.startswith("When")
    assert "with a lasso penalty, λ = 0.8" in text_of(result)
    assert "chosen by 10-fold cross-validation" in text_of(core.fit(ROWS, "y", ["x"], ridge="cv"))


def test_standardised_coefficients_and_their_intervals_match_r():
    lines = ResultTables.of(core.fit(ROWS, "y", ["x", "z"])).coefficients.lines[1:]
    assert_allclose([line.cells[-1] for line in lines], R["standardised"])
    ends = [(line.interval.low, line.interval.high) for line in lines]
    assert_allclose(ends, R["standardised_intervals"])


@pytest.mark.parametrize("options", [{}, {"intercept": False}, {"ridge": 1.0}, {"weights": "w"}])
def test_r_is_pearsons_for_one_input(options):
    frame = ROWS.assign(x=1e6 - ROWS.x)
    cov = np.cov(frame.x, frame.y, aweights=frame.w if "weights" in options else None)
    (r,) = by_label(ResultTables.of(core.fit(frame, "y", ["x"], **options)).fit)["r"]
    assert r == pytest.approx(cov[0, 1] / math.sqrt(cov[0, 0] * cov[1, 1]))
    assert "r" not in by_label(ResultTables.of(core.fit(frame, "y", ["x", "z"])).fit)


def test_collinearity_appears_only_between_different_inputs():
    frame = ROWS.assign(near=ROWS.x + ROWS.z / 4000, g=["a"] + ["b", "c"] * 29 + ["b"])
    for options in ({}, {"degree": 3}, {"interactions": [("x", "z")]}):
        assert not ResultTables.of(core.fit(frame, "y", ["x", "z", "g"], **options)).collinearity
    table = ResultTables.of(core.fit(frame, "y", ["x", "near", "gappy"])).collinearity
    assert {name for name in by_label(table) if "VIF" in name} == {"VIF of x", "VIF of near"}


@pytest.mark.parametrize("seed", range(20))
def test_rounding_is_small_beside_the_standard_error(seed):
    random = np.random.default_rng(seed)
    errors = 10 ** random.normal(random.uniform(-12, 12), random.uniform(0, 3), 6)
    estimates = errors * random.normal(size=6) * 10 ** random.uniform(-2, 2, 6)
    decimals = decimals_for(estimates, errors)
    read = [float(cell.text.replace("−", "-")) for cell in with_decimals(estimates, decimals)]
    # Half a unit in the second digit of the standard error.
    assert (np.abs(read - estimates) <= 0.05 * errors + 5e-4 * np.abs(estimates)).all()


def test_sorting_counts_numbers_in_names_and_puts_gaps_last():
    cells = {"x10": 2.0, "Intercept": math.nan, "x2": -1.0, "X3": None}
    lines = tuple(Line(name, (cell,)) for name, cell in cells.items())
    table = ReportTable("", (Heading("Term"), Heading("Value")), lines)
    assert list(by_label(table.sorted_by(0, descending=False))) == ["Intercept", "x2", "X3", "x10"]
    assert list(by_label(table.sorted_by(1, descending=True))) == ["x10", "x2", "Intercept", "X3"]


@pytest.mark.parametrize(("target", "key"), [("y", "f_test"), ("won", "lr_test")])
def test_nested_models_on_their_common_rows_match_anova(target, key, capsys):
    pair = core.fit(ROWS, target, ["x"]), core.fit(ROWS, target, ["g", "gappy", "x"])
    assert "AIC" not in by_label(comparison_tables(Comparison(*pair))[0])
    for models in (pair, pair[::-1]):
        test = on_common_rows(Comparison(*models)).nested_test
        found = test.degrees, test.f_statistic or test.lr_statistic, test.p_value
        assert_allclose(found, R[key], rtol=1e-8)
    words = ["compare", str(FILE), "--target", target, "--features", "x", "--with"]
    words += ["--features", "x", "gappy", "g"]
    main.main(words)
    assert "add: --common-rows" in capsys.readouterr().out
    main.main([*words, "--common-rows"])
    text = " ".join(capsys.readouterr().out.split())
    assert f"= {R[key][1]:.4g} for 3 extra terms" in text and "without the 5 rows" in text


def test_a_comparison_names_losses_and_keeps_to_what_both_have():
    plain = core.fit(ROWS, "y", ["x"])
    robust = core.fit(ROWS, "y", ["x", "z"], loss="huber", huber_delta=2, ridge=0.5)
    fits = comparison_tables(Comparison(plain, robust))[0]
    lines = by_label(fits)
    assert lines["Loss"] == ("Squared error", "Huber, δ = 2")
    assert lines["Penalty"] == ("None", "Ridge, λ = 0.5")
    assert "MSE" in lines and not {"AIC", "F", "p of the extra terms"} & lines.keys()
    assert "is not valid with a ridge penalty" in " ".join(fits.notes)


def test_a_logistic_and_a_linear_model_are_not_compared():
    frame = ROWS.assign(won=(ROWS.won == "yes").astype(float))
    pair = (core.fit(frame, "won", ["x"], loss=loss) for loss in ("squared", "logistic"))
    comparison = Comparison(*pair)
    (table,) = comparison_tables(comparison)
    assert list(by_label(table)) == ["Loss", "Penalty", "Rows used"]
    assert comparison.warnings[0].startswith("One model is logistic")


@pytest.mark.parametrize(
    ("target", "options", "parts"),
    [
        ("won", {}, ["Logistic regression of whether", "Odds ratios", "Deviance residual", "AUC"]),
        ("y", {"loss": "huber"}, ["Huber loss, δ =", "Down-weighted rows"]),
        ("y", {"loss": "absolute"}, ["by absolute loss", "errors is unknown"]),
        ("y", {"lasso": 0.8}, ["lasso penalty, λ = 0.8", "0 (dropped)"]),
    ],
)
def test_the_report_of_each_loss(target, options, parts):
    page = report_on(Choices(target, ["x", "z"], **options).applied_to(open_document(FILE)))
    assert [part for part in [*parts, "Standardised coefficients"] if part not in page] == []


def test_the_report_lists_changed_cells():
    document = Choices("y", ["x"]).applied_to(open_document(FILE))
    table = set_values(document.table, 4, {"y": 123.25}).apply(document.table)[0]
    page = report_on(replace(document, table=table, edited=True))
    listed = re.findall(r"<td[^>]*>([^<]*)", page.partition("Changed cells")[2])[:4]
    assert listed == ["5", "y", str(ROWS.y[4]), "123.25"]
    assert "1 cell changed" in page


def test_p_values_after_selection_are_called_optimistic():
    document = Choices("y", ["x", "z"]).applied_to(open_document(FILE))
    assert "optimistic" not in report_on(document)
    chosen = replace(document, spec=replace(document.spec, selected=("x", "z")))
    assert "optimistic" in report_on(chosen)
    assert "optimistic" in text_of(Analysis().snapshot(chosen).result)


def test_a_streamed_robust_fit_does_not_claim_full_weights(capsys):
    words = ["fit", str(FILE), "--target", "y", "--features", "x", "--loss", "huber"]
    main.main([*words, "--huber-delta", "1", "--stream"])
    assert "needs the rows in memory" in capsys.readouterr().out


def test_a_very_precise_estimate_differs_from_the_ends_of_its_interval():
    values, errors = np.array([100.000192, 100.000175]), np.full(2, 8.37e-6)
    cells = with_decimals(values, decimals_for(values, errors))
    assert [cell.text for cell in cells] == ["100.0001920", "100.0001750"]


def test_the_heading_names_the_row_weights():
    frame = pd.DataFrame({"x": [1, 2, 3, 4], "n": [2, 1, 1, 3], "y": [1, 3, 2, 5]})
    assert "by least squares, weighted by “n”" in text_of(core.fit(frame, "y", ["x"], weights="n"))
