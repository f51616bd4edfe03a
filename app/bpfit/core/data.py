"""The points to fit, and what each is for."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from bpfit.core.arrays import Floats, Indices
from bpfit.core.caching import cached_while_alive
from bpfit.core.errors import InputError
from bpfit.core.options import OptionError, as_text
from bpfit.core.rows import Role, Rows, Split, read_share
from bpfit.core.scaling import Logs
from bpfit.i18n import N_, _

if TYPE_CHECKING:
    from bpfit.core.recipe import Recipe

MAX_ROWS, MAX_COLUMNS, MAX_MAGNITUDE = 10_000_000, 1024, 1e100
_WIDEST_SIGMA_RATIO = 1e12
_EXAMPLE_SOURCES = N_("generated data"), N_("two spirals"), N_("worked example")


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
    recipe: "Recipe | None"
    source: str
    """The name of the file that the points came from, if they are all in it."""
    notes: tuple[str, ...]
    """What the user should know about how the points were read or made."""
    sigma: Floats | None = None
    """Each row's standard uncertainty in y. It is NaN for test rows from elsewhere."""
    left_out: Indices = field(default_factory=lambda: np.empty(0, np.intp))
    """The rows that the user has crossed out, in order."""
    test_rows: int = 0
    """How many rows at the end are a test set from elsewhere."""
    test_source: str = ""
    """The name of their file."""
    test_share: float = 0.0
    """Or else the share of the rows that is set aside as the test set."""
    saved_split: Split | None = None
    given_rows: Rows | None = None
    """Roles that take the place of all those, for Best fit's trials."""

    @classmethod
    def of(
        cls,
        x: ArrayLike,
        y: ArrayLike,
        *,
        x_names: tuple[str, ...] = (),
        y_names: tuple[str, ...] = (),
        recipe: "Recipe | None" = None,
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
        if self.given_rows:
            return self.given_rows.setting_aside(holdout, Role.HELD_OUT, self.inputs, self.outputs)
        weights = None if self.sigma is None else (np.nanmin(self.sigma) / self.sigma) ** 2
        split = self.split(holdout)
        rows = replace(self._own_and_test_rows(), weights=weights).marked(split.test, Role.TEST)
        # Left-out rows come last, so that crossing a row out moves no other.
        return rows.marked(split.held_out, Role.HELD_OUT).marked(self.left_out, Role.LEFT_OUT)

    def _own_and_test_rows(self) -> Rows:
        return Rows.all_training(len(self)).marked(np.arange(self.own_rows, len(self)), Role.TEST)

    def split(self, holdout: float, whole_set_points: bool = True) -> Split:
        """The rows of the test share, and the held-out ones."""
        if (saved := self.saved_split) and saved.holdout == holdout:
            return saved
        rows, x, y = self._own_and_test_rows(), self.inputs, self.outputs
        if saved:
            rows = rows.marked(saved.test, Role.TEST)
        else:
            rows = rows.setting_aside(self.test_share, Role.TEST, x, y, None, whole_set_points)
        rows = rows.setting_aside(holdout, Role.HELD_OUT, x, y, self.own_rows, whole_set_points)
        return Split(rows.test[rows.test < self.own_rows], holdout, rows.held_out)

    @cached_while_alive(most=4)
    def rows_without(self, holdout: float, outliers: tuple[int, ...]) -> Rows:
        """The same object each time, so that what is worked out from it can be cached."""
        return self.rows(holdout).marked(np.array(outliers, np.intp), Role.LEFT_OUT)

    @property
    def own_rows(self) -> int:
        """How many come before a test set from elsewhere."""
        return len(self) - self.test_rows

    def taken(self, rows: Indices) -> "Data":
        """Those rows with their uncertainties, all of them for training."""
        data = Data.of(self.x[rows], self.y[rows], x_names=self.x_names, y_names=self.y_names)
        return replace(data, sigma=None if self.sigma is None else self.sigma[rows])

    def with_sigma(self, sigma: ArrayLike | None) -> "Data":
        """One for all the rows, or one for each."""
        if sigma is None:
            return self
        values = as_table(sigma, "sigma")
        if values.shape not in ((), (len(self),), (len(self), 1)):
            problem = _("sigma must be one number, or one for each of the {rows:,} rows, not of shape {shape}")
            raise InputError(problem.format(rows=len(self), shape=values.shape))
        values = np.broadcast_to(values.ravel(), len(self))
        if len(unusable := np.flatnonzero(values <= values.max(initial=0) / _WIDEST_SIGMA_RATIO)):
            problem = _("sigma must be above 0, and over 1e-12 of its largest, but row {row:,} has {value:g}")
            raise InputError(problem.format(row=unusable[0] + 1, value=values[unusable[0]]))
        return replace(self, sigma=values.copy())

    def check_columns(self, x: Floats, y: Floats) -> None:
        """Of other rows."""
        for name, values, names in (("x", x, self.x_names), ("y", y, self.y_names)):
            if (count := as_columns(values).shape[1]) != len(names):
                problem = _("The test set's {name} has {count} column(s), but the data's has {wanted}")
                raise InputError(problem.format(name=name, count=count, wanted=len(names)))

    def with_test_set(self, x: Floats, y: Floats, source: str = "") -> "Data":
        """With those rows added at the end, as its only test set."""
        self.check_columns(x, y)
        own = self.own_rows
        whole = Data.of(
            np.concatenate([self.x[:own], x.reshape(-1, *self.x.shape[1:])]),
            np.concatenate([self.y[:own], y.reshape(-1, *self.y.shape[1:])]),
        )
        sigma = None if self.sigma is None else np.append(self.sigma[:own], np.full(len(x), np.nan))
        marks = {
            "left_out": self.left_out[self.left_out < own],
            "test_rows": len(x),
            "test_share": 0.0,
            "saved_split": None,
        }
        notes = tuple(note for note in self.notes if not (self.test_rows and note.startswith(f"{self.test_source}: ")))
        return replace(self, x=whole.x, y=whole.y, sigma=sigma, test_source=source, notes=notes, **marks)  # type: ignore[arg-type]

    @cached_property
    def tests_on_copies(self) -> bool:
        """Whether most rows of a test set from elsewhere are copies of its own."""
        if (own := self.own_rows) == len(self):
            return False
        # Rows that differ hardly ever have the same mixture, and numbers compare far sooner than rows.
        mixed = sum(column * math.log(at + 2) for at, column in enumerate([*self.inputs.T, *self.outputs.T]))
        return bool(np.isin(np.asarray(mixed)[own:], np.asarray(mixed)[:own]).mean() > 0.5)

    def with_test_share(self, share: object) -> "Data":
        """With that share of its own rows as its only test set."""
        try:
            wanted = read_share(share)
        except InputError as error:
            raise OptionError("test", str(error)) from None
        data = replace(self.with_test_set(self.x[:0], self.y[:0]), test_share=wanted)
        if wanted and not data.rows(0).count(Role.TEST):
            raise OptionError(
                "test", _("There are too few rows or set points to set that share aside: each side needs 3 rows")
            )
        return data

    def leaving_out(self, rows: ArrayLike) -> "Data":
        """With those rows crossed out, and no others. They count from 0."""
        numbers = as_table(rows, "leave_out").ravel()
        if np.asarray(rows).dtype == bool and len(numbers) == self.own_rows:
            numbers = np.flatnonzero(numbers).astype(float)
        if len(wrong := numbers[(numbers < 0) | (numbers >= len(self)) | (numbers != numbers.round())]):
            problem = _("There is no row {row:g} to leave out; the {count:,} rows count from 0")
            raise InputError(problem.format(row=wrong[0], count=len(self)))
        return replace(self, left_out=np.unique(numbers).astype(np.intp))

    def also_leaving_out(self, rows: Indices) -> "Data":
        return replace(self, left_out=np.union1d(self.left_out, rows)) if len(rows) else self

    def edited(self, x: Floats, y: Floats, sources: Indices) -> "Data":
        """With other points, which no file holds. `sources` has the row that each was, or −1 for a new one."""
        is_test = sources >= self.own_rows
        order = np.argsort(is_test, kind="stable")
        sources = sources[order]
        sigma = self.sigma
        if sigma is not None:  # a new point is as sure as most
            sigma = np.append(sigma, np.nanmedian(sigma))[sources] if not is_test.all() else None
        return replace(
            Data.of(x[order], y[order], x_names=self.x_names, y_names=self.y_names),
            sigma=sigma,
            left_out=np.flatnonzero(np.isin(sources, self.left_out)),
            test_rows=int(is_test.sum()),
            test_source=self.test_source if is_test.any() else "",
            test_share=self.test_share,
        )

    def _range(self, values: Floats) -> Floats:
        """Of the rows that a fit learns from or watches."""
        rows = self.rows(0)
        usable = rows.roles <= Role.HELD_OUT
        if usable.any() and not usable.all():
            values = values[usable]
        return np.array([values.min(axis=0), values.max(axis=0)])

    @property
    def is_curve(self) -> bool:
        """Whether there is one input and one output."""
        return len(self.x_names) == len(self.y_names) == 1

    @property
    def source_name(self) -> str:
        """An example's source is a description, to translate. Any other is the name of a file."""
        return _(self.source) if self.source in _EXAMPLE_SOURCES else self.source

    @property
    def title(self) -> str:
        if self.recipe:
            return self.recipe.formula
        return self.source_name or _("{count:,} points").format(count=self.own_rows)

    @cached_property
    def x_range(self) -> Floats:
        """The lowest values and the highest, a column for each input. Test rows and left-out ones do not count."""
        return self._range(self.inputs)

    @cached_property
    def y_range(self) -> Floats:
        return self._range(self.outputs)

    @cached_property
    def yes_or_no(self) -> tuple[bool, ...]:
        """For each output, whether it is only ever 0 or 1. Left-out rows do not count."""
        y = np.delete(self.outputs, self.left_out, axis=0)
        return tuple(((y == 0) | (y == 1)).all(axis=0).tolist())

    @property
    def constant_inputs(self) -> dict[str, float]:
        return {name: low for name, (low, high) in zip(self.x_names, self.x_range.T, strict=True) if low == high}

    def check_trainable(self) -> None:
        if len(self.rows(0).training) < 2:
            raise InputError(_("A fit needs at least 2 points"))
        if not np.ptp(self.x_range, axis=0).any():
            problem = _("{name} is constant (always {value:g}), so there is no curve to fit")
            raise InputError(problem.format(name=self.x_names[0], value=self.x_range[0, 0]))

    def across(self, count: int, log: Logs) -> Floats:
        """Rows of x from the lowest to the highest, evenly spaced on a linear or a log axis."""
        return np.asarray((np.geomspace if log else np.linspace)(self.x_range[0], self.x_range[1], count))
