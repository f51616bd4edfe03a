import numpy as np
import pytest

import reference
from bpfit.core import backprop
from bpfit.core.network import Network, flattened


def test_the_example_gives_the_numbers_that_it_works_by_hand():
    update = backprop.example()
    assert (update.loss, [delta.item() for delta in update.deltas]) == (0.5, [2, 1])
    assert flattened(update.new_layers) == pytest.approx([1.8, 2.2, 7.95, 3.1], abs=1e-15)


@pytest.mark.parametrize("loss", reference.LOSSES)
@pytest.mark.parametrize("activation", reference.ACTIVATIONS)
@pytest.mark.parametrize("output_activation", ["identity", "sigmoid"])
def test_gradients_agree_with_finite_differences(activation, loss, output_activation):
    network, random = Network((2, 4, 3, 2), (activation, "tanh"), output_activation), np.random.default_rng(0)
    weights, (x, y) = random.normal(0, 0.7, network.size), random.normal(size=(2, 5, 2))
    update = backprop.update(network.layers(weights), x, y, 0.3, loss)

    def mean_loss(nudge):
        return reference.mean_loss(network, weights + nudge, x, y, loss)

    differences = np.array([(mean_loss(nudge) - mean_loss(-nudge)) / 2e-6 for nudge in 1e-6 * np.eye(network.size)])
    assert flattened(update.gradients) == pytest.approx(differences, abs=1e-7)
    assert flattened(update.new_layers) == pytest.approx(weights - 0.3 * differences, abs=1e-7)
    assert update.loss == pytest.approx(mean_loss(0), rel=1e-12)


def test_a_cusp_has_slope_zero_as_in_the_kernels():
    layer = backprop.Layer(np.ones((1, 1)), np.zeros(1), "sqrt(relu(z))")
    assert backprop.forward([layer], np.array([[-1.0], [0], [4]]))[0].slopes.ravel().tolist() == [0, 0, 0.25]
