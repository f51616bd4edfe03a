"""A fit's tables, as CSV files that Excel opens rightly."""

import codecs
import csv
import io
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from bpfit.core.explain.outliers import name_outliers
from bpfit.core.fit import Fit
from bpfit.core.options import as_text
from bpfit.core.rows import Role
from bpfit.core.scores import predict_in_slices, scores
from bpfit.files import disk, numbers
from bpfit.i18n import _


def _cell(value: object) -> object:
    """Spreadsheets run text that starts like a formula, unless an apostrophe comes first."""
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")) else value


def csv_text(rows: Iterable[Sequence[object]], end: str = "\r\n") -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator=end).writerows([_cell(value) for value in row] for row in rows)
    return text.getvalue()


def csv_file(rows: Iterable[Sequence[object]]) -> bytes:
    return codecs.BOM_UTF8 + csv_text(rows).encode()  # without the mark, Excel assumes the system's code page


def _predictions(fit: Fit) -> Iterator[bytes]:
    data, roles = fit.data, fit.rows.roles
    flags = {_("held-out"): roles == Role.HELD_OUT, _("outlier"): roles == Role.LEFT_OUT}
    flags = {name: flag * 1.0 for name, flag in flags.items() if flag.any()}
    predicted = predict_in_slices(fit, data.inputs)
    derived = [
        text.format(name=name) for text in (_("{name} predicted"), _("{name} residual")) for name in data.y_names
    ]
    yield csv_file([[*data.x_names, *data.y_names, *derived, *flags]])
    columns = data.inputs, data.outputs, predicted, data.outputs - predicted, *flags.values()
    yield from numbers.lines(*columns, between=b",", end=b"\r\n")


def _losses(fit: Fit) -> Iterator[bytes]:
    count = 1 if np.isnan(fit.losses[0, 1]) else 2
    yield csv_file([[_("epoch"), *[_("training loss"), _("held-out loss")][:count]]])
    yield from numbers.lines(np.arange(len(fit.losses), dtype=float), fit.losses[:, :count], between=b",", end=b"\r\n")


def _summary(fit: Fit) -> bytes:
    settings, recipe = fit.settings, fit.data.recipe
    values = dict(settings) | {"learning_rate": fit.learning_rate}
    rows: list[Sequence[object]] = [[_("Setting"), _("Value")], [_("Data"), fit.data.title]]
    rows += (
        [[_(option.label), getattr(recipe, name)] for name, option in list(recipe.options().items())[1:]]
        if recipe
        else []
    )
    for name, option in settings.options().items():
        value = values[name]
        # As a list with commas, widths would be taken for one number.
        shown = f"[{' '.join(map(as_text, value))}]" if isinstance(value, tuple) else value
        rows += [] if settings.why_unused(name) else [[_(option.label), shown]]
    rows += [[_("Result"), fit.ending.describe(fit.epoch)]]
    if outliers := name_outliers(fit, most=100):
        rows += [[_("Outliers"), outliers]]
    rows += [[]]
    rows += [[_("Points"), _("Output"), _("RMSE"), _("Largest"), "R²"]]
    rows += [[score.describe_rows(), score.output, score.rmse, score.largest, score.r2] for score in scores(fit)]
    return csv_file(rows)


def tables(fit: Fit) -> dict[str, disk.Content]:
    return {
        "predictions.csv": lambda: _predictions(fit),
        "loss.csv": lambda: _losses(fit),
        "summary.csv": _summary(fit),
    }
