"""Every number and answer of the track "School statistics"."""

from dataclasses import replace

import numpy as np
from pytest import approx

from scripts.course.writing import viewed

from core.present.plots.sampling.choices import SamplingChoices
from core.present.plots.sampling.study import Study
from core.sampling.experiment import Experiment
from core.sampling.sources import FromTruth
from tests.scripts.course.claims import columns, correlation, fit, lesson, residuals


def test_what_is_a_residual():
    with lesson("residuals") as (trend, predict, above, below, total):
        x, y = columns(trend.setup)
        (a, b), misses = predict.before.coefficients, residuals(predict.setup)
        trend.chooses("usually", b > 0 and (np.diff(y) < 0).any())
        trend.says(len(x))
        predict.says(a, b, x[2])
        predict.answer(a + b * x[2])
        above.says(a + b * x[2], x[2], y[2])
        above.answer(misses[2])
        below.says(x[5], y[5], a + b * x[5])
        below.answer(misses[5])
        total.says(len(x))
        total.chooses("zero", misses.sum() == approx(0, abs=1e-9))


def test_the_best_line():
    with lesson("least-squares") as (squares, by_eye, meaning, beyond):
        squares.chooses("four times", 2**2 == 4)
        squares.says(2**2)
        best, (x, y) = meaning.before, columns(meaning.setup)
        a, b = best.coefficients
        by_eye.goal_limits()
        by_eye.says(best.mse)
        meaning.says(a, b)
        meaning.chooses("on average", best.mse > 0)
        hours = beyond.outcome.prediction_inputs["Hours"]
        beyond.says(hours, x.max(), 100)
        beyond.answer(a + b * hours)
        assert y.max() <= 100 < a + b * hours


def test_pen_and_paper():
    with lesson("pen-and-paper") as (means, products, slope, intercept):
        x, y = columns(means.setup)
        dx, dy = x - x.mean(), y - y.mean()
        a, b = intercept.after.coefficients
        means.says(len(x), x.mean(), y.sum(), *x, *y)
        means.answer(y.mean())
        assert a + b * x.mean() == approx(y.mean())
        products.says(x[0], x.mean(), y[0], y.mean(), *dx * dy, *x, *y)
        products.answer(dx @ dy)
        slope.says(dx @ dy, dx @ dx)
        slope.answer(b)
        intercept.says(b, x.mean(), y.mean())
        intercept.answer(a)


def test_correlation():
    with lesson("correlation") as (cars, units, by_hand, share, ball, cause):
        r = correlation(cars.setup)
        cars.says(r, 1, -1, 0)
        cars.chooses("−0.9", r == approx(-0.9, abs=0.05))
        units.chooses("the same", correlation(units.outcome) == approx(r))
        units.says(units.before.coefficients[1] / units.after.coefficients[1])
        (sxx, sxy), (_, syy) = np.cov(columns(by_hand.setup)) * (by_hand.setup.table.row_count - 1)
        by_hand.says(sxx, sxy, syy, sxx * syy, np.sqrt(sxx * syy))
        by_hand.answer(np.sqrt(by_hand.after.r2))
        share.says(correlation(share.setup), share.after.r2, 100 * (1 - share.after.r2))
        share.answer(100 * share.after.r2)
        ball.chooses("0", ball.after.coefficients[1] == approx(0, abs=1e-9))
        ball.says(correlation(ball.setup))
        assert fit(replace(ball.setup, spec=ball.setup.spec.with_degree(2))).r2 == approx(1)
        cause.says(correlation(cause.setup))


def test_an_outliers_pull():
    with lesson("outlier") as (left_out, middle, overrule, _):
        with_it, without = left_out.before.coefficients, left_out.after.coefficients
        left_out.says(
            left_out.setup.table.row_count, with_it[1], without[1], without[1] / with_it[1]
        )
        left_out.chooses("five times", round(without[1] / with_it[1]) == 5)
        a, b = middle.after.coefficients
        middle.says(columns(middle.outcome)[0][-1], b)
        middle.chooses("not tilt", b == approx(without[1]) and a < without[0])
        assert overrule.before.r2 > 0.99
        assert (np.array(columns(overrule.setup)) != columns(overrule.outcome)).sum() == 1
        overrule.says(10, overrule.setup.table.row_count - 1)


def test_anscombes_quartet():
    with lesson("anscombe") as (first, second, third, fourth):
        for step in (first, second, third, fourth):
            first.says(*step.before.coefficients.round(2), step.before.r2)
        first.says(1973, 4)
        curve = fit(replace(first.outcome, spec=first.outcome.spec.with_degree(2)))
        first.chooses("No", curve.r2 > 0.9999)
        signs = np.sign(residuals(second.setup)[np.argsort(columns(second.setup)[0])])
        second.chooses("arch", signs[0] == -1 and np.count_nonzero(np.diff(signs)) == 2)
        third.says(third.before.r2, third.after.to_dict()["rows_used"])
        third.answer(third.after.r2)
        (common,) = set(np.sort(columns(fourth.setup)[0])[:-1])
        fourth.says(common)


def test_straightening():
    with lesson("straightening") as (line, logged, factor, power):
        line.chooses("Fewer than zero", line.after.coefficients[0] < 0)
        logged.says(10, 100, 1000)
        logged.chooses("straight", logged.after.r2 > 0.995)
        slope = factor.before.coefficients[1]
        factor.says(slope, 100 * (np.exp(slope).round(1) - 1))
        factor.answer(np.exp(slope))
        power.goal_limits()
        power.says(power.after.coefficients[1])
        assert not power.is_met_by(replace(power.setup, spec=power.setup.spec.with_degree(5)))


def drawn(document):
    """The samples that the Sampling tab shows for this state."""
    view, problem = document.view, fit(document).problem
    source = FromTruth(document.truth, rows=view["sampling.rows"], seed=0)
    return Experiment(problem, source).draw(view["sampling.count"])


def picture(document, **choices):
    study = Study(fit(document).problem, document.truth, SamplingChoices(**choices))
    return study.picture(document.view["sampling.count"])


def test_how_sure_a_slope_is():
    with lesson("slope") as (vary, spread, interval, shuffle):
        truth = vary.setup.truth
        (true_slope,) = truth.inputs[0].coefficients
        slopes = drawn(vary.outcome).coefficients[:, 1]
        vary.says(truth.intercept, true_slope, vary.setup.view["sampling.rows"], len(slopes))
        vary.chooses("near 2", slopes.std() > 0 and slopes.mean() == approx(2, abs=0.05))
        few, many = (drawn(x).coefficients[:, 1].std() for x in (spread.setup, spread.outcome))
        rows = [x.view["sampling.rows"] for x in (spread.setup, spread.outcome)]
        spread.says(*rows, few, many, rows[1] / rows[0])
        spread.chooses("half", many / few == approx(0.5, abs=0.07))
        caught = picture(interval.outcome, show="intervals", rows=20).figures
        interval.says(caught["of"], 100 * 0.95)
        interval.answer(caught["of"] - caught["caught"])
        long_run = viewed(interval.outcome, {"sampling.count": 10_000})
        assert picture(long_run, show="intervals", rows=20).figures["caught"] == approx(
            9500, abs=50
        )
        shuffled = picture(shuffle.outcome, show="shuffle")
        shuffle.says(shuffled.count)
        shuffle.chooses("None", shuffled.figures["extreme"] == 0)
