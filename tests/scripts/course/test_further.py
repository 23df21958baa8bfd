"""Every number and answer of the track "Going further"."""

from dataclasses import replace

import numpy as np
from pytest import approx

from core.model.selection.classification import classification
from tests.scripts.course.claims import columns, fit, lesson, residuals, snapshot
from tests.scripts.course.test_school import drawn


def at_degree(document, degree):
    return replace(document, spec=document.spec.with_degree(degree))


def test_over_and_underfitting():
    with lesson("overfitting") as (bend, held_out, choose, variance):
        line, wild = bend.before, bend.after
        bend.says(line.mse, wild.mse, bend.outcome.spec.inputs[0].degree)
        bend.chooses("much lower", wild.mse < line.mse / 10)
        held_out.says(line.validation_mse, wild.validation_mse)
        held_out.chooses("worse", wild.validation_mse > line.validation_mse)
        degrees = {degree: at_degree(choose.setup, degree) for degree in range(1, 12)}
        assert (np.diff([fit(each).mse for each in degrees.values()]) < 0).all()
        (best,) = (degree for degree, each in degrees.items() if choose.is_met_by(each))
        choose.goal_limits()
        choose.says(best, len(choose.setup.truth.inputs[0].coefficients))
        x = np.linspace(-5.5, 5.5, 50)
        stiff, supple = (
            np.polynomial.polynomial.polyval(x, drawn(each).coefficients.T)
            for each in (variance.setup, variance.outcome)
        )
        true = variance.setup.truth.at({"x": x})
        bias = [np.mean((curves.mean(0) - true) ** 2) for curves in (stiff, supple)]
        variance.says(len(stiff), variance.outcome.spec.inputs[0].degree)
        variance.chooses(
            "vary", bias[1] < bias[0] / 10 and supple.var(0).mean() > stiff.var(0).mean()
        )
        assert supple.var(0).argmax() in (0, len(x) - 1)


def test_dependent_columns():
    with lesson("dependent-columns") as (add, many, determinant):
        celsius, fahrenheit, _ = columns(add.outcome)
        add.says(*np.polyfit(celsius, fahrenheit, 1))
        add.chooses("the same", add.after.mse == approx(add.before.mse))
        assert add.after.to_dict()["coefficients"][2] is None
        assert abs(many.after.coefficients[1] - many.before.coefficients[1]) > 0.5
        many.chooses("many", many.after.mse == approx(many.before.mse))
        design = np.column_stack([np.ones_like(celsius), celsius, fahrenheit])
        determinant.answer(np.linalg.det(design.T @ design).round(4))
        assert "Fahrenheit" in str(snapshot(determinant.outcome).error)


def test_ridge():
    with lesson("ridge") as (little, much, tune):
        wild, calm = little.before, little.after
        little.says(little.setup.spec.inputs[0].degree, wild.mse, calm.mse)
        little.says(wild.validation_mse, calm.validation_mse)
        little.chooses("rise", calm.mse > wild.mse)
        much.says(much.setup.spec.ridge, much.outcome.spec.ridge)
        _, y = columns(much.outcome)
        much.chooses("flat", np.ptp(y - residuals(much.outcome)) < np.ptp(y) / 20)
        tune.goal_limits()
        tune.says(tune.outcome.spec.inputs[0].degree)


def test_the_lasso():
    with lesson("lasso") as (perfect, zeros, four, judge):
        genes = perfect.setup.truth.inputs
        real = [place for place, gene in enumerate(genes, 1) if any(gene.coefficients)]
        plain, sparse = perfect.after, zeros.after
        perfect.says(len(genes), plain.to_dict()["rows_used"], len(real))
        perfect.chooses("Perfectly", plain.r2 == approx(1))
        zeros.says(np.count_nonzero(zeros.before.coefficients[1:]))
        zeros.chooses("zero", np.count_nonzero(sparse.coefficients[1:]) < len(genes) / 2)
        assert sparse.validation_mse < min(plain.validation_mse, zeros.before.validation_mse) / 3
        four.says(len(real), *real)
        fits = {λ: fit(four.setup, lasso=λ) for λ in np.geomspace(0.05, 8, 40)}
        kept = [list(np.flatnonzero(each.coefficients[1:]) + 1) for each in fits.values()]
        assert kept.count(real) >= 4 and all(each == real for each in kept if len(each) == 4)
        judge.chooses("cross-validated", (np.diff([x.mse for x in fits.values()]) >= 0).all())


def test_robust_losses():
    with lesson("robust") as (squares, absolute, worse, huber):
        _, y = columns(squares.setup)
        is_late = y > 80
        squares.says(is_late.sum(), 50, 5, 50**2, 5**2)
        squares.answer(50**2 / 5**2)
        absolute.says(10, absolute.before.coefficients[1], absolute.after.coefficients[1])
        absolute.chooses("ordinary", abs(residuals(absolute.outcome)[~is_late]).max() < 5)
        worse.says(columns(worse.outcome)[1][y.argmax()])
        worse.chooses("Stay", worse.after.coefficients == approx(worse.before.coefficients))
        assert fit(worse.outcome, loss="squared").coefficients[1] > squares.before.coefficients[1]
        huber.goal_limits()


def test_yes_or_no():
    with lesson("classification") as (line, half, surprise, descend):
        chances = columns(line.setup)[1] - residuals(line.outcome)
        line.says(0, 1)
        line.chooses("impossible", chances[0] < 0 and chances[-1] > 1)
        b, w = half.before.coefficients
        half.says(0, 1)
        half.answer(-b / w)
        assert half.outcome.prediction_inputs["Hours"] == approx(-b / w, abs=0.01)
        losses = -np.log(1 - np.array([0.1, 0.6, 0.99]))
        surprise.says(*losses, len(losses), 99)
        surprise.chooses("99%", losses.argmax() == 2)
        assert not descend.before.coefficients.any()
        descend.goal_limits()


def test_two_kinds_of_mistake():
    with lesson("threshold") as (boundary, count, strict, roc, _):
        boundary.chooses("straight", len(boundary.after.coefficients) == 3)
        found, threshold = classification(count.before), strict.outcome.view["validate.threshold"]
        usual, careful = found.confusion(), found.confusion(threshold)
        count.says(usual.false_positives, usual.false_negatives, count.setup.table.row_count)
        count.answer(usual.false_positives + usual.false_negatives)
        strict.says(100 * threshold, usual.false_positives, careful.false_positives)
        strict.says(usual.false_negatives, careful.false_negatives)
        assert careful.false_positives < usual.false_positives
        strict.chooses("more misses", careful.false_negatives > usual.false_negatives)
        lenient = found.confusion(roc.outcome.view["validate.threshold"])
        roc.says(100 * lenient.threshold)
        assert lenient.sensitivity > 0.95 > careful.sensitivity
        roc.chooses("up and to the right", lenient.specificity < careful.specificity)
