"""What generated code says about the fit."""

import numpy as np

from bpfit.core.errors import InputError
from bpfit.core.fit import Fit
from bpfit.core.network import IDENTITY
from bpfit.core.options import as_text
from bpfit.core.scores import FORMULA, HELD_OUT, TEST, Measured, scores
from bpfit.files.code import probes
from bpfit.files.code.forms.part import Phrase
from bpfit.i18n import N_, _


def one_line(text: str) -> str:
    """Users' text for a comment, with nothing that could end the line."""
    return "".join(character if character.isprintable() and character != "\\" else " " for character in text)


def missed_tolerance(fit: Fit) -> list[Phrase]:
    """A warning, if one is due."""
    if not (verdict := fit.verdict) or verdict.met:
        return []
    errors = {"limit": verdict.tolerance.limit, "error": verdict.largest}
    text = N_("This fit missed its tolerance of {limit}: its error may reach {error}.")
    return [Phrase(text, {name: verdict.tolerance.format(error) for name, error in errors.items()})]


def description(fit: Fit, measured: list[Measured]) -> list[str]:
    data, verdict, last = fit.data, fit.verdict, fit.layers[-1].activation
    activation = f" {as_text(fit.settings.activation)}" if fit.settings.hidden else ""
    output = "" if last == IDENTITY else f" with a {last} output"
    lines = [f"A {fit.network}{activation} network{output}, fitted by BPFit.", ""]
    lines += [f"WARNING: {warning.english}" for warning in missed_tolerance(fit)]
    for name, (low, high) in zip(data.x_names, fit.x_range.T, strict=True):
        lines.append(f"Input {name}: valid from {low:.15g} to {high:.15g}.")
    lines += [
        f"Output {score.output}: RMSE {score.rmse:.3g}, largest error {score.largest:.3g}, "
        f"on {score.count} {score.rows} points."
        for score in scores(fit, measured)
        if score.rows != FORMULA
    ]
    if fit.y_scale.log:
        share = max(np.abs(part.predicted / part.y - 1).max() for part in measured if part.rows not in (TEST, FORMULA))
        lines.append(f"Largest error as a share of the output: {100 * share:.3g}%.")
    if verdict and verdict.met:
        limit, error = map(verdict.tolerance.format, (verdict.tolerance.limit, verdict.largest))
        lines.append(f"The fit meets its tolerance of {limit}: its error is up to {error}, between the points too.")
    if fit.unseen_rmse:
        pairs = zip(data.y_names, fit.unseen_rmse, strict=True)
        lines += [f"Output {name}: estimated RMSE {rmse:.3g} on unseen points." for name, rmse in pairs]
    elif not any(part.rows in (HELD_OUT, TEST) for part in measured):
        lines.append("The error on unseen points is not known: none were set aside.")
    left_out = f"Points left out: {len(fit.used.left_out)} of {len(data)}"
    lines.append(f"{left_out} ({len(fit.outliers)} as outliers)." if len(fit.outliers) else f"{left_out}.")
    return list(map(one_line, lines))


def check_finite(fit: Fit) -> None:
    if not (np.abs(fit.respond(probes.scattered(fit, 17))) < 1e300).all():
        raise InputError(_("This fit's predictions are not finite, so it cannot become code"))
