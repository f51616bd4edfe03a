"""A numpy array file as the source of a sheet. Only its header is parsed: nothing in it is unpickled."""

import io
import math
import warnings
from collections.abc import Iterator
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.lib import format as npy_format
from numpy.typing import NDArray

from bpfit.core.errors import InputError
from bpfit.files.tables import limits, plain
from bpfit.files.tables.sheet import Band, Source
from bpfit.i18n import _

_CELLS_AT_ONCE = 2**17
_NUMERIC = "biuf"


def is_array(content: bytes) -> bool:
    return content.startswith(npy_format.MAGIC_PREFIX)


def _view(content: bytes) -> NDArray[Any]:
    """Unlike np.load, this allocates nothing on the word of the header."""
    file = io.BytesIO(content)
    try:
        first_version = npy_format.read_magic(file) == (1, 0)
        read_header = npy_format.read_array_header_1_0 if first_version else npy_format.read_array_header_2_0
        with warnings.catch_warnings(action="ignore"):  # about files from Python 2
            shape, by_column, dtype = read_header(file)
        parts = [dtype[name] for name in dtype.names] if dtype.names else [dtype]
        if all(part.kind in _NUMERIC for part in parts):
            return np.frombuffer(content, dtype, math.prod(shape), file.tell()).reshape(shape, order="CF"[by_column])  # type: ignore[call-overload,no-any-return]
    except (ValueError, TypeError, OverflowError, SyntaxError, TokenError, IndexError) as error:
        raise InputError(_("it is not an array that can be read ({cause})").format(cause=str(error)[:100])) from None
    raise InputError(_("its array holds {kind}, not real numbers").format(kind=dtype))


class Array(Source):
    def __init__(self, content: bytes) -> None:
        array = _view(content)
        if not array.size:
            raise InputError(_("it is empty"))
        if array.dtype.names:
            self.titles = array.dtype.names
            array = np.column_stack([array[name].ravel() for name in array.dtype.names])
        if array.ndim > 2:
            raise InputError(_("its array has shape {shape}, but a table has two dimensions").format(shape=array.shape))
        self._array = array if array.ndim == 2 else array.reshape(-1, 1)
        limits.check_size(*self._array.shape)

    def bands(self) -> Iterator[Band]:
        step = _CELLS_AT_ONCE // self._array.shape[1] + 1
        for top in range(0, len(self._array), step):
            with np.errstate(all="ignore"):
                values = self._array[top : top + step].astype(float)
            yield Band(*plain.stored(values))

    def row(self, index: int) -> list[float]:
        return [float(value) for value in self._array[index].tolist()]
