"""What Best fit chose, and what it claims for that."""

from dataclasses import dataclass

from bpfit.core.best_fit.tolerance import Tolerance
from bpfit.core.fit import Fit
from bpfit.core.options import as_text
from bpfit.i18n import _


@dataclass(frozen=True)
class Choice:
    fit: Fit
    unseen_rmse: tuple[float, ...]
    """The estimated RMSE on unseen points, for each output."""
    tolerance: Tolerance | None
    on_rows: float
    between_rows: float
    """The largest error on the rows, and as estimated between them. Shares of y, if the tolerance is."""

    @property
    def met(self) -> bool:
        return not self.tolerance or max(self.on_rows, self.between_rows) <= self.tolerance.limit

    def describe(self) -> str:
        logs = [_("log x")] * self.fit.settings.log_x + [_("log y")] * self.fit.settings.log_y
        network = ", ".join([str(self.fit.network), *logs])
        if not (tolerance := self.tolerance):
            rmse = as_text(tuple(f"{value:.3g}" for value in self.unseen_rmse))
            return _("Best fit chose {network}. Estimated RMSE on unseen points: {rmse}.").format(
                network=network, rmse=rmse
            )
        if self.met:
            text = _("The smallest network found within {limit} is {network}.")
        else:
            text = _("No network was found within {limit}; the closest is {network}.")
        errors = _("Largest error: {rows} on the rows, and an estimated {between} between them.")
        limit, rows, between = map(tolerance.format, (tolerance.limit, self.on_rows, self.between_rows))
        return f"{text.format(limit=limit, network=network)} {errors.format(rows=rows, between=between)}"
