"""The layout of the original C++ program's files: weights.txt, bias.txt and dataset.txt."""

from collections.abc import Iterator

import numpy as np

from bpfit.core.arrays import Floats
from bpfit.core.data import Data
from bpfit.core.model import Fit
from bpfit.files import numbers

WEIGHTS, BIAS, DATASET = "weights.txt", "bias.txt", "dataset.txt"


def _block(rows: Floats) -> bytes:
    return b"".join(numbers.lines(rows, between=b"\t", end=b"\t\n"))


def weights_text(fit: Fit) -> bytes:
    return b"".join(_block(matrix[:-1]) + b"\n" for matrix in fit.unscaled_matrices())


def bias_text(fit: Fit) -> bytes:
    input_layer = np.zeros((1, fit.network.widths[0]))
    return b"".join(map(_block, [input_layer, *(matrix[-1:] for matrix in fit.unscaled_matrices())]))


def dataset_text(data: Data) -> Iterator[bytes]:
    plain = Data.of(data.x[:1], data.y[:1])  # the layout has no place for the columns' own names
    yield "\t\t\t".join(plain.x_names + plain.y_names).encode() + b"\n"
    yield from numbers.lines(data.inputs, data.outputs, between=b"    ", end=b"\n")
