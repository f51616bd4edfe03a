"""The rows that a fit left out, in words."""

from bpfit.core.fit import Fit
from bpfit.i18n import _

_MOST_NAMED = 6


def name_outliers(fit: Fit, most: int = _MOST_NAMED) -> str:
    """Nothing if there are none. Rows count from 1, and the values tell them apart where a file has other lines."""
    if not (count := len(fit.outliers)):
        return ""
    named = []
    for row in fit.outliers[:most]:
        values = [*fit.data.inputs[row, :3], *fit.data.outputs[row, :1]]
        texts = [f"{value:.7g}" for value in values]
        if len(fit.data.x_names) > 3:
            texts.insert(3, "…")
        named.append(_("row {number:,} ({values})").format(number=row + 1, values=", ".join(texts)))
    if count > most:
        named.append("…")
    text = _("Left out 1 outlier: {rows}.") if count == 1 else _("Left out {count:,} outliers: {rows}.")
    return text.format(count=count, rows="; ".join(named))
