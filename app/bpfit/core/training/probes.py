"""Points between the rows, where a fit is used although no row holds it in place."""

import numpy as np

from bpfit.core.arrays import Floats


def _within_gaps(x: Floats, count: int) -> Floats:
    """Half are shared out equally among the gaps, and half by the gaps' widths."""
    gaps = np.diff(x)
    parts = np.ceil(count / 2 * (1 / len(gaps) + gaps / gaps.sum())).astype(int).clip(2)
    gap = np.repeat(np.arange(len(gaps)), parts)
    place = np.arange(len(gap)) - np.repeat(np.cumsum(parts) - parts, parts)
    return np.unique(np.append(x[gap] + gaps[gap] * place / parts[gap], x[-1]))


def _among_rows(x: Floats, count: int, seed: int) -> Floats:
    """Each lies in the box that two rows span. That fills a grid, yet stays near inputs that vary together."""
    random = np.random.default_rng(seed)
    own, first, second = x[random.integers(len(x), size=(3, count))]
    first_is_nearer = np.square(first - own).sum(axis=1) < np.square(second - own).sum(axis=1)
    other = np.where(first_is_nearer[:, None], first, second)
    # Shares near 0 and 1 are favoured, or the edges of the data would get few probes.
    shares = np.sin(np.pi / 2 * random.random(own.shape)) ** 2
    return np.concatenate([x[:: len(x) // count + 1], own + shares * (other - own)])


def probes(x: Floats, count: int, seed: int = 0) -> Floats:
    """About `count` points, or more, that include rows. x has no repeats and, with one input, is in order."""
    return _within_gaps(x[:, 0], count)[:, None] if x.shape[1] == 1 else _among_rows(x, count, seed)
