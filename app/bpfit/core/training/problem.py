"""The data as an optimiser needs it: checked against the settings, split and scaled."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bpfit.core import given_weights, noise
from bpfit.core.arrays import Floats, Indices
from bpfit.core.caching import cached_while_alive
from bpfit.core.data import Data
from bpfit.core.formula import kinds
from bpfit.core.formula.functions import CROSS_ENTROPY
from bpfit.core.network import Network
from bpfit.core.options import OptionError
from bpfit.core.rows import Role, Rows
from bpfit.core.scaling import Logs, Scale, logged
from bpfit.core.set_points import SetPoints
from bpfit.core.settings import GROW, Settings
from bpfit.i18n import _

MOST_TEACHER_ROWS, MOST_TEACHER_INPUTS = 150, 12
"""Of several inputs. The teacher's work grows with the cube of the rows, and it must guess a length for each input."""
_MARGIN = 0.1
"""Of a bounded output's range, at each end of scaled y. Only an infinite sum would reach the bound itself."""


def is_one_row(data: Data) -> bool:
    """As in an update that is worked by hand."""
    return len(data) - data.test_rows == 1 and not len(data.left_out)


def check_data(data: Data) -> None:
    """Raise InputError unless some settings could train on it. Unlike Best fit, they can on a single row."""
    if not is_one_row(data):
        data.check_trainable()


def remarks(data: Data, settings: Settings) -> list[str]:
    """What the user should know about this data under these settings."""
    notes = list(data.notes)
    if data.tests_on_copies:
        notes.append(_("Most test rows are copies of training rows, so their scores say little about new points."))
    if settings.holdout and not len(data.rows(settings.holdout).held_out):
        notes.append(_("Validation is off: there are too few rows or set points to hold some out."))
    if settings.log_x and len(tested := data.rows(0).test):
        logs = settings.logged_inputs(data.x_names)
        if count := np.count_nonzero((data.inputs[tested] <= 0).any(axis=1, where=logs)):
            notes.append(_("{count:,} test row(s) are not scored: a log axis needs x above 0.").format(count=count))
    if is_one_row(data) and settings.scaling != "none":
        notes.append(_("A single row has no spread, so it is not scaled."))
    if not is_one_row(data) and len(data) and len(data.x_names) > 1:
        text = _("{name} is always {value:g}, so the fit cannot show what it does, and ignores it.")
        notes += [text.format(name=name, value=value) for name, value in data.constant_inputs.items()]
    return notes


def _check_logs(data: Data, settings: Settings) -> None:
    lowest_x = data.x_range[0][np.array(settings.logged_inputs(data.x_names))].min(initial=1)
    for name, axis, lowest in (("log_x", "x", lowest_x), ("log_y", "y", data.y_range[0].min())):
        if getattr(settings, name) and lowest <= 0 and settings.outliers == "drop":
            from bpfit.core.outliers.screening import screened  # it loads numba

            return _check_logs(data.also_leaving_out(screened(data, settings)[1]), settings.changed(outliers="keep"))
        if getattr(settings, name) and lowest <= 0:
            problem = _("A log axis needs values above 0, but {axis} goes down to {lowest:g}")
            raise OptionError(name, problem.format(axis=axis, lowest=lowest))


def _needing_rows(settings: Settings) -> list[str]:
    names = [name for name in ("teacher", "monotonic", "outliers") if settings.uses(name)]
    return [*names, "init"] if settings.init == GROW else names


def _check_methods(data: Data, settings: Settings) -> None:
    if settings.init == GROW and not data.is_curve:
        raise OptionError("init", _("grow works with one input and one output"))
    if is_one_row(data) and (needy := _needing_rows(settings)):
        raise OptionError(needy[0], _("This needs more than one point"))
    if settings.start:
        inputs, *_hidden, outputs = given_weights.widths(settings.start)
        if (inputs, outputs) != (len(data.x_names), len(data.y_names)):
            problem = _(
                "These weights have {inputs} input(s) and {outputs} output(s), but the data needs a {network} network"
            )
            network = settings.network(len(data.x_names), len(data.y_names))
            raise OptionError("start", problem.format(inputs=inputs, outputs=outputs, network=network))
    if settings.loss == CROSS_ENTROPY and (settings.scaling == "none" or is_one_row(data)):
        low, high = logged(data.y_range, settings.log_y)
        if low.min() < 0 or high.max() > 1:
            raise OptionError("loss", _("Without scaling, cross_entropy needs y from 0 to 1"))
    if settings.uses("monotonic") and len(data.x_names) > 1:
        raise OptionError("monotonic", _("A monotonic fit needs one input"))
    if settings.uses("noise_follows") and not data.is_curve:
        raise OptionError("noise_follows", _("Noise can follow y with one input and one output only"))
    if settings.uses("teacher") and (inputs := len(data.x_names)) > 1:
        places = len(np.unique(data.inputs[data.rows(settings.holdout).training], axis=0))
        if inputs > MOST_TEACHER_INPUTS or places > 2 * MOST_TEACHER_ROWS:
            problem = _("With several inputs, a teacher takes up to {inputs} of them and {rows} different points")
            raise OptionError("teacher", problem.format(inputs=MOST_TEACHER_INPUTS, rows=2 * MOST_TEACHER_ROWS))


def check(data: Data, settings: Settings) -> Network:
    """Raise InputError unless these settings can train on this data."""
    check_data(data)
    _check_logs(data, settings)
    _check_methods(data, settings)
    return settings.network(len(data.x_names), len(data.y_names))


def suited(settings: Settings, data: Data) -> Settings:
    """The settings, without the log axes and methods that this data cannot have."""
    while len(data):
        try:
            _check_logs(data, settings)
            _check_methods(data, settings)
        except OptionError as error:
            settings = settings.changed(**{error.name: Settings.model_fields[error.name].default})
        else:
            break
    return settings


class Part(NamedTuple):
    """Some rows, scaled."""

    x: Floats
    y: Floats
    weights: Floats | None = None

    @property
    def each_weight(self) -> Floats:
        return np.ones(len(self.x)) if self.weights is None else self.weights

    @property
    def is_truth_table(self) -> bool:
        """Whether every column has two values, and no inputs come twice. Such rows are exact, and none lie between."""
        columns = (*self.y.T, *self.x.T)
        two_valued = all(((each == each.min()) != (each == each.max())).all() for each in columns)
        return two_valued and len(np.unique(self.x, axis=0)) == len(self.x)

    def take(self, rows: slice | Indices) -> "Part":
        return Part(self.x[rows], self.y[rows], None if self.weights is None else self.weights[rows])


@dataclass(frozen=True, eq=False)
class Problem:
    x: Floats
    y: Floats
    training_rows: int
    """The rows after these are held out."""
    x_scale: Scale
    y_scale: Scale
    set_points: SetPoints
    """Of the training rows."""
    row_weights: Floats | None = None
    """With a mean of 1 over the training rows; None if all rows count alike."""
    test: Part | None = None
    """Only ever scored. On a log axis, its values may be NaN."""

    @property
    def watched(self) -> list[Part]:
        """The rows whose losses are recorded after those of the training rows."""
        return [self.held_out, self.test] if self.test else [self.held_out]

    @property
    def training(self) -> Part:
        return Part(self.x, self.y, self.row_weights).take(slice(self.training_rows))

    @property
    def held_out(self) -> Part:
        return Part(self.x, self.y, self.row_weights).take(slice(self.training_rows, None))

    @staticmethod
    def of(data: Data, settings: Settings, rows: Rows | None = None) -> "Problem":
        """`rows` are the run's, if it treats some as outliers."""
        rows, log_x = rows or data.rows(settings.holdout), settings.logged_inputs(data.x_names)
        scaled = settings.scaling == "standard" and not is_one_row(data)
        # Far from a yes or a no, the cross-entropy is as steep as ever, so it needs no margin.
        room = *kinds.bounds(settings.output_activation), 0 if settings.loss == CROSS_ENTROPY else _MARGIN
        return _prepare(data, rows, scaled, log_x, settings.log_y, room, (settings.noise_ratio, settings.noise_follows))


@cached_while_alive(most=4)
def _set_points(data: Data, rows: Rows) -> SetPoints:
    """In the data's own units, so that they are the same on any axes."""
    return SetPoints(data.inputs, data.outputs, rows.training)


@cached_while_alive(most=8)
def _prepare(
    data: Data,
    rows: Rows,
    scaled: bool,
    log_x: Logs,
    log_y: bool,
    room: tuple[float, float, float],
    uneven: tuple[float, str],
) -> Problem:
    count = rows.count(Role.TRAINING)
    order = slice(None) if count == len(data) else np.concatenate([rows.training, rows.held_out])
    x, y = data.inputs[order], data.outputs[order]
    x_scale = Scale.standard(x[:count], log_x) if scaled else Scale.none(x.shape[1], log_x)
    y_scale = Scale.within(y[:count], log_y, *room) if scaled else Scale.none(y.shape[1], log_y)
    x, y = x_scale.apply(x), y_scale.apply(y)
    test = Part(x_scale.apply(data.inputs[rows.test]), y_scale.apply(data.outputs[rows.test]))

    noise_model = None if uneven[0] == 1 else noise.with_ratio(*uneven, x[:count, 0], y[:count, 0])

    def weights_of(chosen: Indices | slice, part: Part) -> Floats | None:
        weights = None if rows.weights is None else rows.weights[chosen]
        if log_y and weights is not None and data.sigma is not None:  # on a log axis, σ counts as a share of y
            weights = weights * 10 ** (2 * (part.y * y_scale.spread).mean(axis=1))
        if noise_model:
            weights = (1 if weights is None else weights) / noise_model.at(part.x) ** 2
        return weights

    weights, test_weights = weights_of(order, Part(x, y)), weights_of(rows.test, test)
    if weights is not None and test_weights is not None:
        # So that the losses compare. A test row of unknown σ is taken to be as noisy as the others are on average.
        usual, mean = 1 / np.mean(1 / weights[:count]), weights[:count].mean()
        weights, test = weights / mean, test._replace(weights=np.nan_to_num(test_weights, nan=usual) / mean)
    return Problem(x, y, count, x_scale, y_scale, _set_points(data, rows), weights, test if len(test.x) else None)
