"""The kinds of interval, and their level. They stand apart from `band.py`, whose import loads numba."""

import re
from collections.abc import Callable
from typing import Any

from bpfit.core.arrays import Floats
from bpfit.core.errors import InputError
from bpfit.core.options import OptionError, real
from bpfit.i18n import N_

PREDICTION, CONFIDENCE = "prediction", "confidence"
"""For a new reading, and for the true curve."""
LEVEL = 0.95

Limits = Callable[..., tuple[Floats, Floats]]
"""As `Band.limits`: from rows of x to the low limits and the high ones."""

_read = real(N_("a share from 0.01 to 0.9999, such as 0.95"), lambda level: 0.01 <= level <= 0.9999)


def read_level(value: Any) -> float:
    try:
        return float(_read(re.sub("[%％]$", "/100", value) if isinstance(value, str) else value))
    except InputError as error:
        raise OptionError("level", str(error)) from None
