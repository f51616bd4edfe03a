"""What generated code says about itself, and the points that it is checked on."""

import numpy as np

from bpfit.core.arrays import Floats
from bpfit.core.errors import InputError
from bpfit.core.fit import Fit
from bpfit.core.options import as_text
from bpfit.core.scores import FORMULA, predict_in_slices, scores
from bpfit.i18n import _


def one_line(text: str) -> str:
    """Users' text for a comment, with nothing that could end the line."""
    return "".join(character if character.isprintable() and character != "\\" else " " for character in text)


def description(fit: Fit) -> list[str]:
    data = fit.data
    activation = f" {as_text(fit.settings.activation)}" if fit.settings.hidden else ""
    lines = [f"A {fit.network}{activation} network, fitted by BPFit.", ""]
    for name, (low, high) in zip(data.x_names, data.x_range.T, strict=True):
        lines.append(f"Input {name}: valid from {low:.15g} to {high:.15g}; beyond that, the output is a guess.")
    lines += [
        f"Output {score.output}: RMSE {score.rmse:.3g}, largest error {score.largest:.3g}, "
        f"on {score.count} {score.rows} points."
        for score in scores(fit)
        if score.rows != FORMULA
    ]
    if fit.y_scale.log:
        kept = np.delete(np.arange(len(data)), fit.outliers)
        share = np.abs(predict_in_slices(fit, data.inputs[kept]) / data.outputs[kept] - 1).max()
        lines.append(f"Largest error as a share of the output: {100 * share:.3g}%.")
    if len(fit.outliers):
        lines.append(f"Points left out as outliers: {len(fit.outliers)}.")
    return list(map(one_line, lines))


def probes(fit: Fit, count: int) -> Floats:
    """Rows of x all over the valid range: a grid for one input, or else points between rows of the data."""
    if len(fit.data.x_names) == 1:
        return fit.data.across(count, fit.x_scale.log)
    random = np.random.default_rng(0)
    first, second = fit.data.inputs[random.integers(len(fit.data), size=(2, count))]
    return np.asarray(first + random.random((count, 1)) * (second - first))


def check_finite(fit: Fit) -> None:
    if not (np.abs(fit.respond(probes(fit, 17))) < 1e300).all():
        raise InputError(_("This fit's predictions are not finite, so it cannot become code"))
