"""Opens a fit, whether it is a .bpfit file or the original's weights."""

from os import PathLike
from pathlib import Path
from typing import Any

from bpfit.core import given_weights
from bpfit.core.data import Data
from bpfit.core.errors import InputError
from bpfit.core.fit import Fit
from bpfit.core.network import IDENTITY
from bpfit.core.recipe import Recipe
from bpfit.core.scaling import Scale
from bpfit.core.settings import Settings, split_list
from bpfit.core.training.problem import Problem, check
from bpfit.files import disk, export, original, saved
from bpfit.i18n import _

SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".xlsx", ".xls", ".ods", ".npy", saved.SUFFIX)
"""Those that file dialogs and "Open with" offer. Any other can be opened too."""


def is_original(path: Path) -> bool:
    return path.name.lower() in (original.WEIGHTS, original.BIAS)


def holds_a_fit(path: Path) -> bool:
    return path.suffix.lower() == saved.SUFFIX or is_original(path)


def open_fit(path: Path, activation: str | None = None, data: Data | None = None) -> Fit:
    """`activation` and `data` are for the original's files. `data` serves only if there is none beside them."""
    if not is_original(path):
        if activation:
            raise InputError(_("A .bpfit file has its own activation; only weights.txt takes one"))
        return saved.load(path)
    matrices = original.read_matrices(path.parent)
    # One of our own exports says what its weights.txt cannot.
    beside = saved.load(path.with_name(export.FIT)) if path.with_name(export.FIT).exists() else None
    if beside and [m.shape for m in beside.unscaled_matrices()] == [m.shape for m in matrices]:
        known = what_gives_its_curve(beside)
        y_scale = None
        if len(matrices) > len(beside.layers):  # the last only scales the output activation's range to y's
            scaling = matrices.pop()
            y_scale = Scale(-scaling[-1], scaling.diagonal(), beside.settings.log_y)
        return original.as_fit(matrices, beside.data, y_scale, **known | _activations(activation, len(matrices)))
    if (dataset := path.with_name(original.DATASET)).exists():
        from bpfit.files.tables import reader, selection  # slow to import, and seldom needed

        data = selection.to_data(reader.read_file(dataset, reader.Hints()))
    return original.as_fit(matrices, data or Recipe().data(), **_activations(activation, len(matrices)))


def _activations(given: str | None, layers: int) -> dict[str, Any]:
    """The settings for the activations given: the hidden layers', and the output's too if there is one more."""
    if not given:
        return {}
    *hidden, output = split_list(given)
    if hidden and len(hidden) == layers - 1:
        return {"activation": hidden, "output_activation": output}
    return {"activation": given}


def starting_from(fit: Fit, data: Data, settings: Settings) -> Settings:
    """With that fit's weights as the start, converted to this data's scaling so that they give the same curve."""
    from bpfit.core.outliers.screening import screened  # it loads numba

    matrices = fit.network.matrices(fit.weights.copy())
    settings = settings.changed(start=given_weights.of(matrices))
    check(data, settings)
    problem = Problem.of(data, settings, screened(data, settings)[0])
    first, last, old, new = matrices[0], matrices[-1], fit.x_scale, problem.x_scale
    first[-1] -= (new.centre - old.centre) / old.divisor @ first[:-1]
    first[:-1] *= (new.divisor / old.divisor)[:, None]
    if settings.output_activation == fit.network.output_activation == IDENTITY:
        old, new = fit.y_scale, problem.y_scale
        last *= old.spread / new.divisor
        last[-1] += (new.centre - old.centre) / new.divisor
    return settings.changed(start=given_weights.of(matrices))


def what_gives_its_curve(fit: Fit) -> dict[str, Any]:
    """The settings without which its weights would mean something else."""
    return {name: getattr(fit.settings, name) for name in ("activation", "output_activation", "log_x", "log_y")}


def settings_for(data: Data, **values: Any) -> Settings:
    """As `Settings.of`, but `start` may name a file with a fit, which then gives the defaults for the network too."""
    start = values.get("start")
    if not isinstance(start, str | PathLike) or not holds_a_fit(path := disk.user_path(start)):
        return Settings.of(**values)
    fit = open_fit(path, data=data)
    known = what_gives_its_curve(fit)
    if Settings.of(loss=values.get("loss", "squared")).output_activation != IDENTITY:
        del known["output_activation"]
    settings = Settings.of(**known | values | {"start": fit.layers})
    return starting_from(fit, data, settings)
