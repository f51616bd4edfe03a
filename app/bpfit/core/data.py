"""The points to fit, given as arrays or made from a formula."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import model_validator

from bpfit.core.arrays import Floats
from bpfit.core.caching import cached_while_alive
from bpfit.core.errors import InputError
from bpfit.core.formula import kinds
from bpfit.core.formula.calculus import evaluate
from bpfit.core.options import Option, OptionError, Options, as_text, real, whole
from bpfit.core.rows import Rows
from bpfit.core.scaling import Logs
from bpfit.i18n import N_, _

MAX_ROWS, MAX_COLUMNS, MAX_MAGNITUDE = 10_000_000, 1024, 1e100


def _read_curve(value: Any) -> str:
    kinds.curve(text := str(value).strip())
    return text


def _read_end(value: Any) -> str:
    if abs(kinds.number(text := as_text(value).strip())) > MAX_MAGNITUDE:
        raise InputError(_("A number in “{text}” is too large or undefined").format(text=text))
    return text


class Recipe(Options):
    """Data made from a formula. The defaults are the original's sine."""

    formula: Annotated[
        str, Option(N_("Formula"), N_("The curve to learn, as a formula in x, such as exp(-x^2)*cos(3x)."), _read_curve)
    ] = "sin(x)"
    start: Annotated[str, Option(N_("From"), N_("The first x. It can be a formula, such as -2pi."), _read_end)] = "-2pi"
    stop: Annotated[str, Option(N_("To"), N_("The end of the range, which is itself left out."), _read_end)] = "2pi"
    samples: Annotated[
        int, Option(N_("Points"), N_("How many evenly spaced training points to make."), whole(2, MAX_ROWS))
    ] = 900
    noise: Annotated[
        float,
        Option(
            N_("Noise"),
            N_("The standard deviation of the random error added to each y."),
            real(N_("a number from 0 up"), lambda deviation: 0 <= deviation < MAX_MAGNITUDE),
        ),
    ] = 0.0
    predictions: Annotated[
        int, Option(N_("Predictions"), N_("How many red prediction points to show."), whole(2, 10_000))
    ] = 300

    @model_validator(mode="after")
    def _ascend(self) -> Self:
        if kinds.number(self.start) >= kinds.number(self.stop):
            raise OptionError("stop", _("The range must end above its start"))
        return self

    def grid(self, count: int) -> Floats:
        start, stop = kinds.number(self.start), kinds.number(self.stop)
        return start + np.arange(count) * (stop - start) / count

    def exact(self, count: int) -> tuple[Floats, Floats]:
        """Noise-free points, without those where the formula is undefined."""
        x = self.grid(count)
        y = evaluate(kinds.curve(self.formula), x=x)
        defined = np.abs(y) <= MAX_MAGNITUDE
        return x[defined], y[defined]

    def prediction_points(self) -> tuple[Floats, Floats]:
        return self.exact(self.predictions)

    def data(self) -> "Data":
        x, y = self.exact(self.samples)
        if len(x) < 2:
            raise OptionError("formula", _("The formula is undefined on this range"))
        if self.noise:
            y += np.random.default_rng(0).normal(0, self.noise, len(y))
        note = _("{count:,} points were left out, where the formula is undefined.")
        left_out = self.samples - len(x)
        return Data.of(x, y, recipe=self, notes=(note.format(count=left_out),) if left_out else ())


def as_table(values: ArrayLike, name: str) -> Floats:
    """A checked copy of an array of finite numbers, of shape (n,) or (n, columns)."""
    try:
        if np.asarray(values).dtype.kind in "cmM" or np.ma.is_masked(values):
            raise TypeError(_("it holds complex numbers, dates or masked values"))
        array = np.array(values, dtype=float, order="C")
    except (ValueError, TypeError, OverflowError) as error:
        raise InputError(_("{name} must be an array of numbers: {error}").format(name=name, error=error)) from None
    if array.ndim > 2 or (array.ndim == 2 and not 0 < array.shape[1] <= MAX_COLUMNS):
        problem = _("{name} must have shape (n,) or (n, columns), with up to {limit:,} columns, not {shape}")
        raise InputError(problem.format(name=name, limit=MAX_COLUMNS, shape=array.shape))
    if not (sound := np.abs(array) <= MAX_MAGNITUDE).all():
        place = tuple(np.argwhere(np.atleast_1d(~sound))[0].tolist())
        value = np.atleast_1d(array)[place]
        problem = _("{name}[{place}] is {value}, but values must be finite and within ±1e100")
        raise InputError(problem.format(name=name, place=as_text(place), value="NaN" if np.isnan(value) else value))
    return array


def as_columns(array: Floats) -> Floats:
    return array if array.ndim == 2 else array.reshape(-1, 1)


def _names(given: tuple[str, ...], axis: str, array: Floats) -> tuple[str, ...]:
    count = as_columns(array).shape[1]
    if given and len(given) != count:
        raise InputError(
            _("{name} has {count} column(s) but {names} name(s)").format(name=axis, count=count, names=len(given))
        )
    return given or ((axis,) if count == 1 else tuple(f"{axis}{number + 1}" for number in range(count)))


@dataclass(frozen=True, eq=False)
class Data:
    """Build one with `of`, which checks it. The arrays never change."""

    x: Floats
    y: Floats
    x_names: tuple[str, ...]
    y_names: tuple[str, ...]
    recipe: Recipe | None
    source: str
    """The name of the file that the points came from, if they are all in it."""
    notes: tuple[str, ...]
    """What the user should know about how the points were read or made."""
    given_rows: Rows | None = None
    """Roles and weights that come with the data. Without them, every row trains and counts alike."""

    @classmethod
    def of(
        cls,
        x: ArrayLike,
        y: ArrayLike,
        *,
        x_names: tuple[str, ...] = (),
        y_names: tuple[str, ...] = (),
        recipe: Recipe | None = None,
        source: str = "",
        notes: tuple[str, ...] = (),
    ) -> "Data":
        x, y = np.atleast_1d(as_table(x, "x"), as_table(y, "y"))
        if len(x) != len(y):
            raise InputError(_("x has {x:,} rows but y has {y:,}; their lengths must match").format(x=len(x), y=len(y)))
        if len(x) > MAX_ROWS:
            raise InputError(_("There are more than {limit:,} rows, which is the limit").format(limit=MAX_ROWS))
        x.flags.writeable = y.flags.writeable = False
        return cls(x, y, _names(x_names, "x", x), _names(y_names, "y", y), recipe, source, notes)

    def __len__(self) -> int:
        return len(self.x)

    @property
    def inputs(self) -> Floats:
        return as_columns(self.x)

    @property
    def outputs(self) -> Floats:
        return as_columns(self.y)

    @cached_while_alive(most=4)
    def rows(self, holdout: float) -> Rows:
        """Each row's role and weight. Training, scores, the canvas and reports all ask here."""
        rows = self.given_rows or Rows.all_training(len(self))
        return rows.holding_out(holdout, self.inputs[:, 0])

    @property
    def is_curve(self) -> bool:
        """Whether there is one input and one output."""
        return len(self.x_names) == len(self.y_names) == 1

    @property
    def title(self) -> str:
        return self.recipe.formula if self.recipe else self.source or _("{count:,} points").format(count=len(self))

    @cached_property
    def x_range(self) -> Floats:
        """The lowest values and the highest, a column for each input."""
        return np.array([self.inputs.min(axis=0), self.inputs.max(axis=0)])

    @cached_property
    def y_range(self) -> Floats:
        return np.array([self.outputs.min(axis=0), self.outputs.max(axis=0)])

    @property
    def constant_inputs(self) -> dict[str, float]:
        return {name: low for name, (low, high) in zip(self.x_names, self.x_range.T, strict=True) if low == high}

    def check_trainable(self) -> None:
        if len(self) < 2:
            raise InputError(_("A fit needs at least 2 points"))
        if not np.ptp(self.x_range, axis=0).any():
            problem = _("{name} is constant (always {value:g}), so there is no curve to fit")
            raise InputError(problem.format(name=self.x_names[0], value=self.x_range[0, 0]))

    def across(self, count: int, log: Logs) -> Floats:
        """Rows of x from the lowest to the highest, evenly spaced on a linear or a log axis."""
        return np.asarray((np.geomspace if log else np.linspace)(self.x_range[0], self.x_range[1], count))
