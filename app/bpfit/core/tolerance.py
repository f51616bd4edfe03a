"""The largest error that a user will accept, and how a fit measures up to it."""

import unicodedata
from dataclasses import dataclass

import numpy as np

from bpfit.core.arrays import Floats
from bpfit.core.data import Data
from bpfit.core.errors import InputError
from bpfit.core.options import OptionError, as_text, real
from bpfit.i18n import N_, _

_read = real(N_("a number above 0, or a percentage such as 0.5%"), lambda limit: limit > 0)


@dataclass(frozen=True)
class Tolerance:
    limit: float
    relative: bool
    """Whether the limit is a share of each y, rather than in y's units."""

    @classmethod
    def of(cls, value: float | str) -> "Tolerance":
        text = (
            unicodedata.normalize("NFKC", as_text(value) if isinstance(value, str) else str(value)).strip().lstrip("±")
        )
        try:
            limit = float(_read(text.removesuffix("%")))
        except InputError as error:
            raise OptionError("tolerance", str(error)) from None
        return cls(limit / 100, True) if text.endswith("%") else cls(limit, False)

    def check(self, data: Data) -> None:
        if self.relative and (np.sign(data.y_range).prod(axis=0) <= 0).any():
            raise OptionError("tolerance", _("y reaches 0, where a percentage means nothing; give it in y's units"))

    def sizes(self, errors: Floats, y: Floats) -> Floats:
        return np.abs(errors / y if self.relative else errors)

    def largest(self, errors: Floats, y: Floats) -> float:
        return float(self.sizes(errors, y).max(initial=0))

    def format(self, error: float) -> str:
        return f"{100 * error:.3g}%" if self.relative else f"{error:.3g}"


@dataclass(frozen=True)
class Verdict:
    """Errors are shares of y if the tolerance is."""

    tolerance: Tolerance
    on_rows: float
    between_rows: float
    """The largest error on the rows, and a bound on it between them."""

    @property
    def largest(self) -> float:
        """Infinite if either is not a number, so that such a claim is never met."""
        return float(np.nan_to_num(np.max([self.on_rows, self.between_rows]), nan=np.inf, posinf=np.inf))

    @property
    def met(self) -> bool:
        return self.largest <= self.tolerance.limit

    def describe_errors(self) -> str:
        rows, between = map(self.tolerance.format, (self.on_rows, self.between_rows))
        text = _("Largest error: {rows} on the rows, and up to {between} between them.")
        return text.format(rows=rows, between=between)

    def describe(self) -> str:
        text = _("Within {limit}.") if self.met else _("Not within {limit}.")
        return f"{text.format(limit=self.tolerance.format(self.tolerance.limit))} {self.describe_errors()}"
