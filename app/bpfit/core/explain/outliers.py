"""The rows that a fit left out, in words."""

from collections.abc import Sequence

import numpy as np

from bpfit.core.arrays import Indices
from bpfit.core.data import Data
from bpfit.core.fit import Fit
from bpfit.i18n import _

_MOST_NAMED = 6


def name_row(data: Data, row: int) -> str:
    """Rows count from 1, and those of a test file count afresh."""
    if row < data.own_rows:
        return _("row {number:,}").format(number=row + 1)
    return _("test row {number:,}").format(number=row + 1 - data.own_rows)


def _named(data: Data, rows: Indices, most: int) -> str:
    """The values tell rows apart where a file has other lines."""
    named = []
    for row in rows[:most]:
        texts = [f"{value:.7g}" for value in (*data.inputs[row, :3], *data.outputs[row, :1])]
        if len(data.x_names) > 3:
            texts.insert(3, "…")
        named.append(f"{name_row(data, row)} ({', '.join(texts)})")
    return "; ".join(named + ["…"] * (len(rows) > most))


def name_outliers(fit: Fit, most: int = _MOST_NAMED) -> str:
    """Nothing if there are none."""
    if not (count := len(fit.outliers)):
        return ""
    text = _("Left out 1 outlier: {rows}.") if count == 1 else _("Left out {count:,} outliers: {rows}.")
    return text.format(count=count, rows=_named(fit.data, fit.outliers, most))


def name_doubtful(data: Data, rows: Sequence[int]) -> str:
    text = _("Kept, although far off the others: {rows}. Check, or measure beside it.")
    if len(rows) > 1:
        text = _("Kept, although far off the others: {rows}. Check, or measure beside them.")
    return text.format(rows=_named(data, np.array(rows), 3)).replace("….", "…")


def name_left_out(data: Data, most: int = _MOST_NAMED) -> str:
    return _("Left out by hand: {rows}.").format(rows=_named(data, data.left_out, most)).replace("….", "…")
