"""The curve or surface that an export must match, in the units of the code's arguments and results."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bpfit.core.arrays import Floats
from bpfit.core.errors import InputError
from bpfit.core.fit import Fit
from bpfit.core.options import OptionError
from bpfit.core.scaling import are_whole
from bpfit.core.scores import predict_in_slices
from bpfit.files.code import probes
from bpfit.files.code.allowance import Allowance
from bpfit.files.code.options import Options
from bpfit.i18n import _

Pulse = Callable[[], None]
"""Called now and then, and may raise to abandon the work."""

LARGEST_WHOLE = 2_130_000_000
"""Enough below 2³¹ that neither rounding nor a stride of the self-test can pass it."""
_SCATTERED = 4001
_WHOLE_SAMPLE = 250_001
_MARGIN = 0.97
"""The share of the tolerance that is used where not every input is tried."""
_ENOUGH_STEPS, _USUAL_STEPS = 100, 1000
"""An input with the first number of whole values is taken as it is. Others are given at least the second."""
_ROUNDING_SHARE = 0.25
"""Of the tolerance: what rounding an input to its default step may cost."""
_ROUNDED_POINTS = 20_001
_FEWEST_COUNTS = 127
"""Half the range of an 8-bit converter."""
_LEAST_ROOM = 0.75
"""Of the resolution. Rounding takes a half, and with less than this the curve is left too little of the tolerance."""


class Unsuitable(InputError):
    """A form cannot hold this fit."""


def combinations(axes: list[Floats]) -> Floats:
    return np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, len(axes))


@dataclass(frozen=True, eq=False)
class Target:
    fit: Fit
    allowance: Allowance
    """In y's own units, unlike everything else here."""
    axes: list[Floats]
    """For one or two inputs, the sorted values whose combinations are `x`."""
    x: Floats
    y: Floats
    x_steps: Floats
    y_steps: Floats
    """What 1 stands for in each argument and result."""
    x_range: Floats
    complete: bool
    """Whether x holds every input that there is."""
    pulse: Pulse

    @property
    def margin(self) -> float:
        return 1.0 if self.complete else _MARGIN

    @property
    def direction(self) -> int:
        """1 or −1 if the fit is sure to rise or to fall, or else 0."""
        return {"increasing": 1, "decreasing": -1}.get(self.fit.settings.monotonic, 0) if len(self.axes) == 1 else 0

    def at(self, x: Floats) -> Floats:
        return predict_in_slices(self.fit, x * self.x_steps, self.pulse) / self.y_steps

    def allowed_at(self, y: Floats) -> Floats:
        """Never 0, since errors are divided by it."""
        return np.maximum(self.margin * self.allowance.at(y * self.y_steps) / self.y_steps, 1e-290)

    @cached_property
    def allowed(self) -> Floats:
        return self.allowed_at(self.y)

    def thinned(self, count: int) -> "Target":
        if len(self.x) <= count:
            return self
        kept = np.linspace(0, len(self.x) - 1, count).astype(int)
        return replace(self, axes=[], x=self.x[kept], y=self.y[kept], complete=False)


def in_real_numbers(fit: Fit, allowance: Allowance, pulse: Pulse) -> Target:
    inputs, *_hidden, outputs = fit.network.widths
    axes = probes.dense_axes(fit) if inputs <= 2 else []
    if inputs == 1:
        axes = [np.union1d(axes[0], probes.every_float(*fit.x_range[:, 0]))]
    x = combinations(axes) if axes else probes.scattered(fit, _SCATTERED)
    y = predict_in_slices(fit, x, pulse)
    return Target(fit, allowance, axes, x, y, np.ones(inputs), np.ones(outputs), fit.x_range, False, pulse)


def _power_of_ten(at_most: float) -> float:
    return float(f"1e{math.floor(math.log10(at_most) + 1e-9)}")


def _usual_x_step(values: Floats, low: float, high: float, log: bool) -> float:
    """1 for counts, such as an ADC's; otherwise a power of ten, which turns volts into millivolts."""
    reach = low if log else high - low  # on a log axis, the lowest decade needs its steps too
    is_counted = are_whole(values) or reach >= _ENOUGH_STEPS
    step = 1.0 if is_counted else _power_of_ten((reach or abs(low)) / (_ENOUGH_STEPS if log else _USUAL_STEPS))
    while max(-low, high) / step > LARGEST_WHOLE:
        step = _power_of_ten(10 * step)
    return step


def _whole_ends(x_range: Floats, steps: Floats | float) -> Floats:
    low, high = np.round(x_range / steps, 6)  # 0.3 / 0.1 is a little below 3
    return np.array([np.ceil(low), np.floor(high)])


def rounding_errors(real: Target, allowance: Allowance, column: int, step: float) -> Floats:
    """The most that each output moves, in the terms of the tolerance, when that input is rounded and clamped."""
    points = real.thinned(_ROUNDED_POINTS)
    first, last = _whole_ends(real.x_range[:, column], step) * step
    values, errors = points.x[:, column], []
    # The points may all lie on steps, so each also stands for the worst case: half a step from one.
    for rounded in ((values / step).round() * step, values - step / 2, values + step / 2):
        moved = points.x.copy()
        moved[:, column] = rounded.clip(first, last)
        errors.append(allowance.largest(points.at(moved) - points.y, points.y))
    return np.asarray(np.max(errors, axis=0))


def _are_counts(values: Floats, step: float) -> bool:
    """A few round values in a short range are rather the set points of something that is read more finely."""
    counts = np.unique(np.round(values / step, 6))
    span = float(np.ptp(counts))
    return are_whole(counts) and (2 * len(counts) > span or (step == 1 and span >= _FEWEST_COUNTS))


def _default_x_step(real: Target, allowance: Allowance, column: int) -> float:
    """The usual step, made finer until the data is counted in it or rounding to it costs little."""
    fit, (low, high) = real.fit, real.x_range[:, column]
    values = fit.data.inputs[fit.rows.training, column]
    step = _usual_x_step(values, low, high, probes.logs(fit)[column])
    while not _are_counts(values, step) and max(-low, high) / (step / 10) <= LARGEST_WHOLE:
        if (rounding_errors(real, allowance, column, step) <= _ROUNDING_SHARE * allowance.limits).all():
            break
        step = _power_of_ten(step / 10)
    return step


def _one_each(option: str, steps: tuple[float, ...], count: int) -> Floats:
    if len(steps) not in (1, count):
        raise OptionError(option, _("Give one value, or one for each of the {count} columns").format(count=count))
    return np.resize(np.array(steps), count)


def _x_steps(real: Target, allowance: Allowance, given: tuple[float, ...]) -> Floats:
    inputs = real.x.shape[1]
    if given:
        return _one_each("x_resolution", given, inputs)
    return np.array([_default_x_step(real, allowance, column) for column in range(inputs)])


def _whole_range(fit: Fit, steps: Floats) -> Floats:
    low, high = np.round(fit.x_range / steps, 6)
    ends = _whole_ends(fit.x_range, steps)
    for name, (first, last), step, varies in zip(fit.data.x_names, ends.T, steps, high > low, strict=True):
        if max(-first, last) > LARGEST_WHOLE:
            raise Unsuitable(_("In steps of {step:g}, {name} does not fit in 32 bits").format(name=name, step=step))
        if last - first < varies:
            problem = _("In steps of {step:g}, the range of {name} holds fewer than two values")
            raise Unsuitable(problem.format(name=name, step=step))
    return ends


def _y_steps(real: Target, options: Options) -> tuple[Floats, Allowance]:
    """And the allowance, whose default gives way to a coarse resolution."""
    allowance, tightest = real.allowance, real.allowed.min(axis=0) / real.margin
    if not options.resolution:
        return np.array([_power_of_ten(limit) for limit in tightest]), allowance
    steps = _one_each("resolution", options.resolution, len(tightest))
    if options.tolerance and (tightest < steps / 2).any():
        problem = _("Rounding to a resolution of {step:g} would alone pass the tolerance of {tolerance}")
        raise Unsuitable(problem.format(step=steps[np.argmax(steps / tightest)], tolerance=allowance))
    too_coarse = tightest < _LEAST_ROOM * steps
    if options.tolerance or not too_coarse.any():
        return steps, allowance
    return steps, Allowance(np.where(too_coarse, steps, tightest), relative=False)


def in_whole_numbers(real: Target, options: Options) -> Target:
    """For one or two inputs."""
    fit, (y_steps, allowance) = real.fit, _y_steps(real, options)
    for name, size, step in zip(fit.data.y_names, np.abs(real.y).max(axis=0), y_steps, strict=True):
        if size > LARGEST_WHOLE * step:
            raise Unsuitable(_("In steps of {step:g}, {name} does not fit in 32 bits").format(name=name, step=step))
    x_steps = _x_steps(real, allowance, options.x_resolution)
    x_range = _whole_range(fit, x_steps)
    complete = bool((np.ptp(x_range, axis=0) + 1).prod() <= probes.EVERY_INPUT)
    axes = []
    for dense, step, (low, high) in zip(real.axes, x_steps, x_range.T, strict=True):
        even = np.linspace(low, high, _WHOLE_SAMPLE if len(x_steps) == 1 else 2)
        axes.append(
            np.arange(low, high + 1) if complete else np.unique(np.r_[dense / step, even].round().clip(low, high))
        )
    x = combinations(axes)
    y = predict_in_slices(fit, x * x_steps, real.pulse) / y_steps
    return Target(fit, allowance, axes, x, y, x_steps, y_steps, x_range, complete, real.pulse)
