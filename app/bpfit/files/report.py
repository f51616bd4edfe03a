"""A fit's tables, as CSV files that Excel opens rightly."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from bpfit.core.arrays import Floats
from bpfit.core.errors import InputError
from bpfit.core.fit import Fit
from bpfit.core.rows import Role
from bpfit.core.scores import about_sigma, predict_in_slices, scores
from bpfit.core.uncertainty.kinds import CONFIDENCE, LEVEL, Limits
from bpfit.files import disk, numbers
from bpfit.i18n import _

Row = Sequence[object]
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_CURVE_POINTS = 201


def _cell(value: object) -> object:
    """Spreadsheets run text that starts like a formula, unless an apostrophe comes first. A number is none."""
    is_risky = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_risky and not _NUMBER.fullmatch(str(value)) else value


def csv_text(rows: Iterable[Row], end: str = "\r\n") -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator=end).writerows([_cell(value) for value in row] for row in rows)
    return text.getvalue()


def csv_file(rows: Iterable[Row]) -> bytes:
    return codecs.BOM_UTF8 + csv_text(rows).encode()  # without the mark, Excel assumes the system's code page


def _numbers(names: list[str], *columns: Floats) -> Iterator[bytes]:
    yield csv_file([names])
    yield from numbers.lines(*columns, between=b",", end=b"\r\n")


def _each_output(fit: Fit, *texts: str) -> list[str]:
    return [text.format(name=name) for text in texts for name in fit.data.y_names]


def limits_of(fit: Fit) -> tuple[Limits | None, str]:
    """The band's limits, or else why there are none."""
    from bpfit.core.uncertainty.band import Band, NoBandError

    try:
        return Band(fit).limits, ""
    except NoBandError as error:
        return None, str(error)


def _predictions(fit: Fit) -> Iterator[bytes]:
    data, roles, places = fit.data, fit.rows.roles, np.arange(len(fit.data))
    flags = {_("held-out"): roles == Role.HELD_OUT, _("outlier"): np.isin(places, fit.outliers)}
    flags |= {_("test"): roles == Role.TEST, _("left out"): np.isin(places, data.left_out)}
    more = {name: flag * 1.0 for name, flag in flags.items() if flag.any()}
    more |= {} if data.sigma is None else {"sigma": data.sigma}
    predicted = predict_in_slices(fit, data.inputs)
    names = [*data.x_names, *data.y_names, *_each_output(fit, _("{name} predicted"), _("{name} residual")), *more]
    return _numbers(names, data.inputs, data.outputs, predicted, data.outputs - predicted, *more.values())


def _intervals(fit: Fit, limits: Limits) -> Iterator[bytes]:
    """Evenly along one input, or else at rows of the data."""
    data = fit.data
    x = (
        fit.used.across(_CURVE_POINTS, fit.x_scale.log)
        if len(data.x_names) == 1
        else data.inputs[:: len(data) // 5000 + 1]
    )
    texts = _("{name} low"), _("{name} high"), _("{name} curve low"), _("{name} curve high")
    names = [*data.x_names, *_each_output(fit, _("{name} predicted"), *texts)]
    return _numbers(names, x, fit.respond(x), *limits(x), *limits(x, kind=CONFIDENCE))


def _losses(fit: Fit) -> Iterator[bytes]:
    names = _("training loss"), _("held-out loss"), _("test loss")
    kept = [at for at, column in enumerate(fit.losses.T) if not at or not np.isnan(column).all()]
    epochs = np.arange(len(fit.losses), dtype=float)
    return _numbers([_("epoch"), *(names[at] for at in kept)], epochs, fit.losses[:, kept])


def _about_the_data(fit: Fit) -> Iterator[Row]:
    data = fit.data
    yield _("Data"), data.title
    if data.recipe:
        yield from ((_(option.label), data.recipe.shown(name)) for name, option in [*data.recipe.options().items()][1:])
    elif data.test_source or data.test_share:
        yield _("Test set"), data.test_source or data.test_share
    if agreement := about_sigma(fit):
        yield "sigma", agreement


def _settings(fit: Fit) -> Iterator[Row]:
    settings = fit.settings
    for name, value in (dict(settings) | {"learning_rate": fit.learning_rate}).items():
        if not settings.why_unused(name):
            text = settings.shown(name)
            # As a list with commas, widths would be taken for one number.
            shown = (
                f"[{text.replace(',', ' ')}]" if name == "hidden" else value if type(value) in (int, float) else text
            )
            yield _(settings.options()[name].label), shown


def _scores(fit: Fit) -> Iterator[Row]:
    has_accuracy = any(fit.used.yes_or_no)
    yield _("Points"), _("Output"), _("RMSE"), _("Largest"), "R²", _("MSE"), *[_("Accuracy")] * has_accuracy
    for score in scores(fit):
        figures = score.rmse, score.largest, score.r2, score.mse, *[score.accuracy] * has_accuracy
        yield score.describe_rows(), score.output, *figures


def _baselines(fit: Fit) -> list[Row]:
    from bpfit.core.baselines import compare

    try:
        comparison = compare(fit)
    except InputError as error:
        return [[_("Is a network needed?"), str(error)]]
    conclusions = map(comparison.conclusion, range(len(fit.data.y_names)))
    results = [[each.title, *each.rmse] for each in comparison.results]
    return [[comparison.describe_rows(), *fit.data.y_names], *results, [_("Is a network needed?"), *conclusions]]


def _left_out(fit: Fit) -> Iterator[Row]:
    data, rows = fit.data, fit.rows.having(Role.LEFT_OUT)
    if len(rows):
        yield ()
        yield _("Left out"), _("Data"), _("Row"), *data.x_names, *data.y_names
    for row, by_hand in zip(rows.tolist(), np.isin(rows, data.left_out), strict=True):
        place = (
            (data.title, row + 1)
            if row < data.own_rows
            else (data.test_source or _("Test set"), row + 1 - data.own_rows)
        )
        yield (
            _("by hand") if by_hand else _("as an outlier"),
            *place,
            *data.inputs[row].tolist(),
            *data.outputs[row].tolist(),
        )


def _summary(fit: Fit, no_band: str) -> bytes:
    rows: list[Row] = [[_("Setting"), _("Value")], *_about_the_data(fit), *_settings(fit)]
    rows += [[_("Result"), fit.ending.describe(fit.epoch)]]
    rows += [[_("Tolerance"), fit.verdict.describe()]] if fit.verdict else []
    rows += [[_("Estimated RMSE on unseen points"), *fit.unseen_rmse]] if fit.unseen_rmse else []
    about_band = _("intervals.csv has the {level:.0%} limits for a new reading, and then for the true curve.")
    rows += [[_("Band"), no_band or about_band.format(level=LEVEL)]]
    return csv_file([*rows, (), *_scores(fit), (), *_baselines(fit), *_left_out(fit)])


def tables(fit: Fit) -> dict[str, disk.Content]:
    limits, no_band = limits_of(fit)
    files: dict[str, disk.Content] = {
        "predictions.csv": lambda: _predictions(fit),
        "loss.csv": lambda: _losses(fit),
        "summary.csv": _summary(fit, no_band),
    }
    return files | ({"intervals.csv": lambda: _intervals(fit, limits)} if limits else {})
