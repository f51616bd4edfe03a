"""A trained network, with everything that made it."""

import enum
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from bpfit.core import prediction
from bpfit.core.arrays import Floats, Indices
from bpfit.core.backprop import Layer
from bpfit.core.data import Data, as_columns, as_table
from bpfit.core.errors import InputError
from bpfit.core.network import IDENTITY, Network
from bpfit.core.rows import Rows
from bpfit.core.scaling import Scale
from bpfit.core.settings import Settings
from bpfit.core.tolerance import Verdict
from bpfit.i18n import _


class Ending(enum.StrEnum):
    """Why training went no further than a fit's epoch."""

    DONE = "epochs done"
    CONVERGED = "converged"
    GOAL = "goal reached"
    STOPPED = "stopped"
    DIVERGED = "diverged"

    def describe(self, epoch: int) -> str:
        return {
            Ending.DONE: _("All {epoch:,} epochs done."),
            Ending.CONVERGED: _("Converged at epoch {epoch:,}."),
            Ending.GOAL: _("Goal reached at epoch {epoch:,}."),
            Ending.STOPPED: _("Stopped at epoch {epoch:,}."),
            Ending.DIVERGED: _("Diverged after epoch {epoch:,}."),
        }[self].format(epoch=epoch)


@dataclass(frozen=True, eq=False)
class Fit:
    settings: Settings
    data: Data = field(repr=False)
    x_scale: Scale = field(repr=False)
    y_scale: Scale = field(repr=False)
    weights: Floats = field(repr=False)
    """For scaled data, in the order that `Network` describes."""
    epoch: int
    ending: Ending
    losses: Floats = field(repr=False)
    """A row for each epoch from 0: the training loss, the held-out loss or NaN, and any test loss."""
    learning_rate: float | None
    """The rate that was used, also where the setting is auto."""
    outliers: Indices = field(default_factory=lambda: np.empty(0, np.intp), repr=False, kw_only=True)
    """The rows that were treated as outliers, from 0."""
    verdict: Verdict | None = field(default=None, repr=False, kw_only=True)
    """If Best fit chose it for a tolerance."""
    unseen_rmse: tuple[float, ...] = field(default=(), repr=False, kw_only=True)
    """If Best fit chose it: the estimated RMSE on unseen points, for each output."""

    @cached_property
    def network(self) -> Network:
        return self.settings.network(len(self.data.x_names), len(self.data.y_names))

    @property
    def layers(self) -> list[Layer]:
        """What the explanations and every form of export work from. They act on scaled data."""
        return self.network.layers(self.weights)

    @cached_property
    def rows(self) -> Rows:
        return self.data.rows_without(self.settings.holdout, tuple(self.outliers.tolist()))

    @cached_property
    def test_rows(self) -> Indices:
        """Those that can be predicted: a log axis has no place for 0 or less."""
        rows = self.rows.test
        return rows[(self.data.inputs[rows] > 0).all(axis=1, where=self.x_scale.log)]

    @cached_property
    def used(self) -> Data:
        """The data with the outliers left out too, so that they have no say in its ranges or its kind."""
        return self.data.also_leaving_out(self.outliers)

    @property
    def x_range(self) -> Floats:
        return self.used.x_range

    @property
    def y_range(self) -> Floats:
        return self.used.y_range

    def rows_of(self, x: ArrayLike) -> tuple[Floats, tuple[int, ...]]:
        """Checked rows of x, and the shape that their predictions take: that of the y that was fitted."""
        values, inputs = as_table(x, "x"), self.network.widths[0]
        one_row = values.ndim == 0 or (values.ndim == 1 and inputs > 1)
        rows = values.reshape(1, -1) if one_row else as_columns(values)
        if rows.shape[1] != inputs:
            problem = _("This fit takes {inputs} input(s) per row, but x has {columns}")
            raise InputError(problem.format(inputs=inputs, columns=rows.shape[1]))
        if self.x_scale.log and (lowest := rows.min(where=self.x_scale.log, initial=1)) <= 0:
            raise InputError(_("This fit uses log x, so x must be above 0, not {value:g}").format(value=lowest))
        return rows, self.data.y.shape[1:] if one_row else (len(rows), *self.data.y.shape[1:])

    def predict(self, x: ArrayLike) -> Floats:
        """Predictions in the data's own units."""
        rows, shape = self.rows_of(x)
        return self.respond(rows).reshape(shape)[()]

    def respond(self, rows: Floats) -> Floats:
        """`predict` without its checks, from and to two-dimensional arrays."""
        return self.y_scale.undo(prediction.outputs(self.network, self.weights, self.x_scale.apply(rows)))

    def unscaled_matrices(self) -> list[Floats]:
        """Each layer's weights and thresholds, with the scaling folded into the first layer and the last.

        y's scaling cannot be folded in through an output activation, so it then follows as one more, linear layer.
        """
        matrices = self.network.matrices(self.weights.copy())
        first, last = matrices[0], matrices[-1]
        first[:-1] /= self.x_scale.divisor[:, None]
        first[-1] += self.x_scale.centre @ first[:-1]
        if self.network.output_activation == IDENTITY:
            last *= self.y_scale.spread
            last[-1] -= self.y_scale.centre
        elif self.y_scale.moves:
            matrices.append(np.vstack([np.diag(self.y_scale.spread), 0 - self.y_scale.centre]))
        return matrices
