"""The landscape's heights, contours and constraint, against the losses written out here."""

import numpy as np
import pandas as pd
import pytest

import core
from core.model.objective import RowObjective
from core.present.plots.landscape import Landscape, default_axes
from core.solvers.space import Space

LOSSES = {
    "squared": lambda z, y: (z - y) ** 2,
    "huber": lambda z, y: np.where(abs(z - y) <= 1, (z - y) ** 2, 2 * abs(z - y) - 1),
    "absolute": lambda z, y: abs(z - y),
    "logistic": lambda z, y: np.logaddexp(0, z) - y * z,
}
every_loss = pytest.mark.parametrize("loss", LOSSES)


def rows(loss, count=80):
    a, b, noise = np.random.default_rng(1).normal(size=(3, count))
    y = 1 + 2 * a + 0.8 * b + 2 * noise
    return pd.DataFrame(
        {"a": 3 * a + 4, "b": a + 2 * b, "y": 1.0 * (y > 0) if loss == "logistic" else y}
    )


def landscape_of(data, loss, scaled=True, **options):
    options |= {"huber_delta": 1} if loss == "huber" else {}
    space = Space(core.fit(data, "y", loss=loss, **options).problem, scaled)
    return Landscape(space, default_axes(space))


def coefficients(landscape, points):
    return np.array([landscape.coefficients_at(point) for point in points])


def loss_at(data, loss, coef):
    z = coef[:, :1] + coef[:, 1:] @ data[["a", "b"]].to_numpy().T
    return LOSSES[loss](z, data["y"].to_numpy()).mean(axis=1)


def corners_of(landscape):
    centre, half = landscape.square_around(landscape.landmarks)
    return centre + half * np.array([[-1, -1], [1, 1], [-1, 1], [1, -1]])


@every_loss
@pytest.mark.parametrize("scaled", [True, False])
def test_contours_are_lines_of_equal_loss(loss, scaled):
    landscape = landscape_of(data := rows(loss), loss, scaled)
    curves, touching = landscape.contours(corners := corners_of(landscape))
    assert touching is None
    assert len(curves) >= 7
    for curve in curves:
        heights = loss_at(data, loss, coefficients(landscape, curve))
        assert landscape.floor + landscape.excess(curve) == pytest.approx(heights)
        # Far outside the view, a long valley is cut off.
        is_near = np.hypot(*(curve - landscape.minimum).T) < 5 * np.ptp(corners[:, 0])
        excess = heights[is_near] - landscape.floor
        assert excess == pytest.approx(np.median(excess), rel=0.03)


@every_loss
@pytest.mark.parametrize("scaled", [True, False])
@pytest.mark.parametrize(("ridge", "lasso"), [(0.2, 0), (0, 0.1), (0.1, 0.05)])
def test_the_constraint_touches_a_contour_of_the_loss_alone_at_the_minimum(
    loss, scaled, ridge, lasso
):
    landscape = landscape_of(data := rows(loss), loss, scaled, ridge=ridge, lasso=lasso)
    best = landscape.space.problem.minimum.coef[None]
    least, corners = loss_at(data, loss, best)[0], corners_of(landscape)

    def penalty(coef):
        weights = coef[:, 1:] * data[["a", "b"]].std(ddof=0).to_numpy()
        return (ridge * weights**2 + lasso * abs(weights)).sum(axis=1)

    edge = landscape.constraint(corners)
    on_edge = coefficients(landscape, edge)
    assert penalty(on_edge) == pytest.approx(penalty(best)[0])
    assert loss_at(data, loss, on_edge).min() >= least - 1e-9
    heights = loss_at(data, loss, on_edge) + penalty(on_edge)
    assert landscape.floor + landscape.excess(edge) == pytest.approx(heights)

    touching = landscape.contours(corners)[1]
    depth = least - landscape.loss(landscape.unpenalised)
    on_contour = loss_at(data, loss, coefficients(landscape, touching))
    assert on_contour == pytest.approx(least, abs=0.05 * depth)
    assert touching[0] == pytest.approx(landscape.minimum, abs=0.004 * np.ptp(corners[:, 0]))


@pytest.mark.parametrize("loss", ["huber", "logistic"])
@pytest.mark.parametrize("lasso", [0, 0.1])
def test_a_large_table_is_drawn_without_a_pass_over_its_rows(loss, lasso, monkeypatch):
    landscape = landscape_of(data := rows(loss, 30_000), loss, lasso=lasso)
    space, away = landscape.space, np.array([0.1, 0.1, -0.1])
    space.prepare()
    weights = space.weights(away)
    downhill = -space.loss_gradient(weights) - np.sign(weights) * space.thresholds
    monkeypatch.delitem(vars(space), "rows")
    for name in ("gradient", "training_loss"):
        monkeypatch.setattr(RowObjective, name, None)
    angle = np.arctan2(*downhill[list(landscape.axes)])
    assert np.arctan2(*landscape.downhill(away)) == pytest.approx(angle, abs=np.radians(10))
    curve = landscape.contours(corners_of(landscape))[0][2][::10]
    heights = loss_at(data, loss, coefficients(landscape, curve))
    # Three standard errors of a mean square of 1,000 rows.
    assert landscape.loss(curve) == pytest.approx(heights, rel=3 * np.sqrt(2 / 1000))
    assert space.is_sampled
    assert "rows" not in vars(space)


def test_axes_of_centred_powers_are_not_passed_off_as_the_equations():
    data = rows("squared")
    result = core.fit(data, "y", features=["a"], degree=2)
    landscape = Landscape(Space(result.problem, True), (1, 2))
    assert landscape.titles == ["w₁ (centred, scaled)", "w₂"]
    expected = np.polyfit(data["a"], data["y"], 2)
    assert (landscape.minimum * landscape.units)[1] == pytest.approx(expected[0])
    shown = [float(line.split()[-1].replace("−", "-")) for line in landscape.reading()]
    assert shown == pytest.approx(expected[1::-1], rel=1e-3)


def test_with_a_date_the_reading_is_the_equations_or_says_that_it_is_not():
    days = pd.date_range("2024-01-01", periods=5)
    data = pd.DataFrame({"a": days, "y": [3, 5, 7, 9, 11]})
    assert landscape_of(data, "squared").reading() == ["b = 3", "w₁ = 2"]
    unscaled = landscape_of(data, "squared", scaled=False)
    assert unscaled.reading()[0] == "b = −39443"
    assert "days since 1970" in unscaled.explanation
