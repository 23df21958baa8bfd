"""Every number and answer of the track "How a model learns", and its NumPy."""

from dataclasses import replace

import numpy as np
from pytest import approx

from core.model.estimate import Status
from core.present.working.cost import Cost
from tests.scripts.course.claims import CODE, columns, correlation, fit, lesson, run, snapshot


def state(document):
    return snapshot(document).training_state


def test_the_unknown_function():
    with lesson("unknown-function") as (examples, candidate, search, best, more):
        truth, rows = examples.setup.truth, examples.setup.table.row_count
        true = np.array([truth.intercept, *truth.inputs[0].coefficients])
        examples.says(rows)
        b, w = candidate.setup.guess
        candidate.says(b, w, 8)
        candidate.answer(b + w * 8)
        x, y = columns(candidate.setup)
        assert (y > b + w * x)[x > 7].all() and (x > 7).any()
        search.goal_limits()
        gap = abs(best.after.coefficients / true - 1).max()
        best.says(*true)
        best.chooses("Closely", 0.05 < gap < 0.3)
        more.says(rows, more.outcome.table.row_count, more.after.mse, truth.noise**2)
        more.chooses("closer", abs(more.after.coefficients / true - 1).max() < gap / 3)


def test_train_validate_predict():
    with lesson("train-validate") as (split, train, validate, predict):
        scores = split.after.to_dict()
        split.says(split.setup.table.row_count, scores["validation"]["rows"])
        assert 3 * scores["validation"]["rows"] == split.setup.table.row_count
        split.answer(scores["rows_used"])
        assert train.after.validation_mse > 2 * train.before.validation_mse
        train.chooses("Not move", train.after.coefficients == approx(train.before.coefficients))
        validate.says(validate.after.mse, validate.after.validation_mse)
        validate.chooses("larger", validate.after.validation_mse > validate.after.mse)
        area = predict.outcome.prediction_inputs["Area"]
        predict.says(area)
        predict.answer(round(predict.after.coefficients @ [1, area], -2))
        assert predict.after.coefficients @ [1, area] == approx(800, abs=15)


def test_the_normal_equations():
    with lesson("normal-equations") as (size, products, determinant, weights, level, slip):
        x, y = columns(size.setup)
        design = np.column_stack([np.ones_like(x), x])
        gram, moments = design.T @ design, design.T @ y
        size.says(*design.shape, 1)
        size.chooses("5 rows and 2", design.shape == (5, 2))
        products.says(*x * y)
        products.answer(moments[1])
        determinant.says(*gram.flat)
        determinant.answer(np.linalg.det(gram))
        weights.says(*moments, *np.linalg.inv(gram)[1], weights.after.coefficients[0])
        weights.answer(weights.after.coefficients[1])
        best = weights.after.coefficients
        level.chooses("flat", design.T @ (design @ best - y) == approx([0, 0], abs=1e-9))
        new_x, new_y = columns(slip.outcome)
        slip.says(y[-1], new_y[-1])
        slip.chooses("Only", (new_x == x).all() and (design.T @ new_y != moments).all())


def test_walking_downhill():
    with lesson("descent") as (landscape, gradient, stride, repeat):
        best = landscape.after.problem.minimum
        assert not landscape.before.coefficients.any()
        landscape.chooses("bottom", landscape.after.status is Status.CONVERGED and best)
        mean, rate = columns(gradient.setup)[1].mean(), stride.setup.settings.learning_rate
        gradient.says(0, mean, *columns(gradient.setup)[1])
        gradient.answer(-mean)
        stride.says(0, -mean, rate)
        stride.answer(stride.after.coefficients[0])
        repeat.goal_limits()
        repeat.says(repeat.after.to_dict()["best_mse"])
        path = [fit(replace(repeat.setup, step=step)).coefficients for step in range(12)]
        assert (np.diff(np.linalg.norm(np.diff(path, axis=0), axis=1)) < 0).all()


def test_the_learning_rate():
    with lesson("learning-rate") as (small, bold, large, own):
        for step in (small, bold, large):
            step.says(step.setup.settings.learning_rate)
        small.says(state(small.outcome).step)
        small.chooses("near the start", small.after.mse > 0.9 * small.before.mse)
        assert 2000 < run(small.setup, epochs=None).step < 10_000
        at_once = run(bold.setup, learning_rate=1.0, epochs=1).result
        assert at_once.mse == approx(at_once.to_dict()["best_mse"])
        bold.says(1)
        slopes = np.array([fit(replace(bold.setup, step=n)).coefficients[1] for n in range(9)])
        sides = np.sign(slopes - at_once.coefficients[1])
        bold.chooses("side to side", np.diff(sides).all() and bold.after.mse < 1.05 * at_once.mse)
        diverged = state(large.outcome)
        large.says(diverged.plan.stable_limit)
        large.chooses("Grow", (np.diff(diverged.history.loss) > 0).all())
        own.goal_limits()
        own.says(own.setup.settings.epochs, 0.6, 1.4)
        for rate in (own.setup.settings.learning_rate, *np.linspace(0.6, 1.4, 5)):
            settings = replace(own.setup.settings, learning_rate=rate)
            assert own.is_met_by(replace(own.outcome, settings=settings)) == (rate >= 0.6)


def test_why_scale():
    with lesson("scaling") as (flat, faster, scaled):
        stuck, best = state(flat.setup), flat.before.to_dict()["best_mse"]
        flat.says(stuck.step, flat.before.mse, best)
        flat.chooses("No", np.ptp(stuck.history.loss[-20:]) < 0.01 * flat.before.mse)
        rates = [each.settings.learning_rate for each in (faster.setup, faster.outcome)]
        faster.says(rates[1] / rates[0])
        faster.chooses("No", (np.diff(state(faster.outcome).history.loss) > 0).all())
        scaled.goal_limits()
        scaled.says(0, 1, scaled.outcome.settings.learning_rate, scaled.setup.settings.epochs)
        assert state(scaled.outcome).plan.space.curvature.bounds[0] == approx([1, 1])
        assert not scaled.is_met_by(replace(scaled.outcome, settings=scaled.setup.settings))


def test_batch_against_stochastic():
    with lesson("batch-and-stochastic") as (count, lead, jumps, calm):
        per_epoch = state(count.setup).plan.steps_per_epoch
        count.says(count.setup.table.row_count, 2)
        count.answer(2 * per_epoch)
        (batch,) = snapshot(lead.outcome).comparison_runs
        assert batch.step == 1 and lead.outcome.step == per_epoch
        lead.chooses("Stochastic", batch.result.mse > 10 * lead.after.mse)
        jumping = state(jumps.outcome)
        jumps.says(jumping.step / per_epoch)
        assert (np.diff(snapshot(jumps.outcome).comparison_runs[0].history.loss) < 0).all()
        jumps.chooses("jumping", np.ptp(jumping.history.loss[-100:]) > 5)
        ranges = [np.ptp(state(x).history.loss[-100:]) for x in (calm.setup, calm.outcome)]
        calm.chooses("Shrink", ranges[1] < ranges[0] / 10)


def test_why_descend_at_all():
    def epochs_for_an_exact_solve(document):
        rows = document.view.get("cost.rows", document.table.row_count)
        return Cost(rows, document.view.get("cost.inputs", 1)).break_even

    with lesson("why-descend") as (rows, inputs, _):
        epochs = rows.setup.view["cost.epochs"]
        assert round(epochs_for_an_exact_solve(rows.setup)) == 1
        assert rows.outcome.view["cost.rows"] == 10**6
        rows.says(epochs)
        rows.chooses("exact", round(epochs_for_an_exact_solve(rows.outcome)) == 1)
        wide = epochs_for_an_exact_solve(inputs.outcome)
        inputs.says(inputs.outcome.view["cost.inputs"], round(wide, -1), epochs)
        inputs.chooses("Descent", wide > epochs)


def test_from_line_to_plane():
    with lesson("line-to-plane") as (line, plane, weights, why):
        line.says(line.setup.table.row_count, -line.after.coefficients[1])
        line.chooses("Down", line.after.coefficients[1] < 0)
        plane.goal_limits()
        plane.says(plane.before.r2, plane.after.r2)
        weights.says(*weights.before.coefficients, 4)
        weights.answer(4 * weights.before.coefficients[1])
        why.chooses("fewer", correlation(why.outcome) < -0.8)


def test_one_neuron():
    with lesson("neuron") as (output, bias, learn, activation):
        weights = output.before.coefficients
        flat = [column[0] for column in columns(output.outcome)[:2]]
        output.says(*weights, *flat)
        output.answer(output.after.coefficients @ [1, *flat])
        bias.says(1, weights[0])
        bias.chooses("intercept", bias.before.to_dict()["terms"][0] == "Intercept")
        learn.says(state(learn.outcome).step)
        assert not learn.before.coefficients.any() and learn.after.mse < learn.before.mse / 100
        learn.chooses("weights", learn.after.coefficients.all())
        activation.says(0, 1)
        activation.chooses("between 0 and 1", activation.outcome.spec.loss == "logistic")


def test_the_numpy_runs_and_gives_what_is_claimed():
    names = {}

    def execute(step):
        (code,) = CODE.findall(step.step.text)
        exec(code, names)

    with lesson("numpy") as (matrix, predict, loss, solve, descend):
        execute(matrix)
        assert np.array_equal([names["x"], names["y"]], columns(matrix.setup))
        matrix.says(*names["X"].shape)
        matrix.chooses(str(names["X"].shape), (names["X"][:, 0] == 1).all())
        execute(predict)
        assert tuple(names["w"]) == predict.outcome.guess
        predict.says(*names["X"][-1], *names["w"])
        predict.answer(names["y_hat"][-1])
        execute(loss)
        loss.says(*names["errors"], *names["errors"] ** 2, len(names["y"]), loss.before.mse)
        loss.answer(names["mse"])
        execute(solve)
        solve.says(*names["w"])
        solve.chooses("best intercept", names["w"] == approx(solve.after.coefficients))
        execute(descend)
        descend.answer(names["w"][1])
        assert names["w"] == approx(descend.after.coefficients, abs=0.01)
