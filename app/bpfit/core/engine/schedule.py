"""How the learning rate falls. It needs no numba, so that the kernels and One step can share it."""


def scheduled(epoch: int, decay_epochs: int) -> float:
    """The share of the learning rate in force: all of it for half the epochs, then linearly less."""
    if not decay_epochs:
        return 1.0
    return min(1.0, 2 * (decay_epochs - epoch + 1) / decay_epochs)
