import numpy as np
import pytest

from bpfit.core.engine import covariance_kernels, prior_kernels
from bpfit.core.teachers.gaussian_process import GaussianProcess
from bpfit.core.teachers.hyperparameters import HyperparameterSamples, Layout

TEXTBOOK = {
    prior_kernels.MATERN_3: (-3, lambda r: (1 + 3**0.5 * r) * np.exp(-(3**0.5) * r)),
    prior_kernels.MATERN_5: (-1, lambda r: (1 + 5**0.5 * r + 5 * r * r / 3) * np.exp(-(5**0.5) * r)),
    prior_kernels.SQUARED_EXPONENTIAL: (0, lambda r: np.exp(-r * r / 2)),
}


def layout_of(x, y):
    return Layout(x, y, np.array([x.min(axis=0), x.max(axis=0)]))


@pytest.mark.parametrize("kind", TEXTBOOK)
@pytest.mark.parametrize("rows", [5, 37])
def test_a_process_predicts_as_in_the_textbook(kind, rows):
    random, (number, shape) = np.random.default_rng(rows), TEXTBOOK[kind]
    x, probes, y, weights = (
        random.random((rows, 2)),
        random.random((9, 2)),
        random.random(rows),
        1 + random.random(rows),
    )
    samples = HyperparameterSamples(np.array([[number, 1.8, -0.5, 0.2]]), layout_of(x, y))
    process, level = GaussianProcess(x, y, weights, samples), y.mean()

    def covariance(a, b):
        distances = np.linalg.norm(samples.warped(a)[0][:, None] - samples.warped(b)[0], axis=2)
        return covariance_kernels.LEVEL + shape(distances)

    own, cross, y = covariance(x, x) + np.diag(samples.noise / weights), covariance(probes, x), y - level
    mean, amplitude = level + cross @ np.linalg.solve(own, y), y @ np.linalg.solve(own, y) / (rows - 1)
    variance = amplitude * (covariance_kernels.LEVEL + 1 - np.diag(cross @ np.linalg.solve(own, cross.T)))
    assert process.predict(probes) == pytest.approx(mean, rel=1e-8)
    assert process.squared_errors(probes, mean)[0] == pytest.approx(variance, rel=1e-6)
    assert process.leverages == pytest.approx(np.diag(covariance(x, x) @ np.linalg.inv(own)), abs=1e-8)
    errors = y[:2] - own[:2, 2:] @ np.linalg.solve(own[2:, 2:], y[2:])
    first_pair = process.leaving_out(np.append(0, np.arange(rows - 1)))[0][0]
    assert first_pair == pytest.approx(np.average(errors, weights=weights[:2]), rel=1e-7)


def test_every_warp_keeps_x_in_order_and_turns_no_faster_than_the_gaps():
    x = np.linspace(0, 1, 15)[:, None]
    samples = HyperparameterSamples(np.random.default_rng(0).normal(0, 1.5, (500, 8)), layout_of(x, x[:, 0] ** 2))
    steps = np.diff(samples.warped(x)[..., 0])
    assert steps.min() > 0 and steps.max() < 2.6
