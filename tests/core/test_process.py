import numpy as np
import pytest

from bpfit.core.engine import process_kernels as kernels
from bpfit.core.training.means import Means
from bpfit.core.training.process import Guesses, Layout, Process

TEXTBOOK = {
    kernels.ROUGH: (-3, lambda r: (1 + 3**0.5 * r) * np.exp(-(3**0.5) * r)),
    kernels.SMOOTH: (-1, lambda r: (1 + 5**0.5 * r + 5 * r * r / 3) * np.exp(-(5**0.5) * r)),
    kernels.SMOOTHEST: (0, lambda r: np.exp(-r * r / 2)),
}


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
    guesses = Guesses(np.array([[number, 1.8, -0.5, 0.2]]), Layout(x))
    process = Process(Means(x, y[:, None], weights, np.zeros(1), 0), y, guesses)

    def covariance(a, b):
        distances = np.linalg.norm(guesses.stretched(a)[0][:, None] - guesses.stretched(b)[0], axis=2)
        return kernels.LEVEL + shape(distances)

    own, cross = covariance(x, x) + np.diag(guesses.noise / weights), covariance(probes, x)
    mean, amplitude = cross @ np.linalg.solve(own, y), y @ np.linalg.solve(own, y) / (rows - 1)
    variance = amplitude * (kernels.LEVEL + 1 - np.diag(cross @ np.linalg.solve(own, cross.T)))
    assert process.predict(probes) == pytest.approx(mean, rel=1e-8)
    assert process.doubt(probes, mean) == pytest.approx(np.sqrt(variance), rel=1e-6)
    first_from_the_rest = own[0, 1:] @ np.linalg.solve(own[1:, 1:], y[1:])
    assert process.errors()[1][0] == pytest.approx(y[0] - first_from_the_rest, rel=1e-8)
