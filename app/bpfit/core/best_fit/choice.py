"""What Best fit chose, and what it claims for that."""

from dataclasses import dataclass

from bpfit.core.explain.diagnosis import Advice
from bpfit.core.explain.outliers import name_doubtful
from bpfit.core.fit import Fit
from bpfit.core.options import as_text
from bpfit.core.tolerance import Tolerance
from bpfit.i18n import _

_MOST_NAMED = 4


@dataclass(frozen=True)
class Choice:
    fit: Fit
    tolerance: Tolerance | None
    on_rows: float
    between_rows: float
    """The largest error on the rows, and a bound on it between them. Shares of y, if the tolerance is."""
    rows_needed_near: tuple[float, ...] = ()
    """An x where the rows leave the curve in doubt: beyond the tolerance or, without one, far beyond the noise."""
    errors_are_alike: bool = False
    explains_nothing: bool = False
    doubtful_rows: tuple[int, ...] = ()
    """Those, from 0, that were kept although they stand alone, far off the others."""
    branches_differ: bool = False
    """Whether x turns back, and the fit lies between two branches."""

    @property
    def unseen_rmse(self) -> tuple[float, ...]:
        """The estimated RMSE on unseen points, for each output."""
        return self.fit.unseen_rmse

    @property
    def met(self) -> bool:
        return not self.fit.verdict or self.fit.verdict.met

    def _network(self) -> str:
        fit = self.fit
        parts = [str(fit.network)]
        if fit.settings.committee > 1:
            parts.append(_("a committee of {count}").format(count=fit.settings.committee))
        if isinstance(logs := fit.x_scale.log, tuple):
            names = (name for name, log in zip(fit.data.x_names, logs, strict=True) if log)
            parts += [_("log {name}").format(name=name) for name in names]
        elif logs:
            parts.append(_("log x"))
        if fit.y_scale.log:
            parts.append(_("log y"))
        return ", ".join(parts)

    def claim(self) -> str:
        if not (count := len(self.fit.used.left_out)):
            return self._result()
        text = _("This leaves out {count:,} of the {total:,} points.")
        return f"{self._result()} {text.format(count=count, total=len(self.fit.data))}"

    def _result(self) -> str:
        if not (verdict := self.fit.verdict):
            rmse = as_text(tuple(f"{value:.3g}" for value in self.unseen_rmse))
            text = _("Best fit chose {network}. Estimated RMSE on unseen points: {rmse}.")
            return text.format(network=self._network(), rmse=rmse)
        if self.met:
            text = _("The smallest network found within {limit} is {network}.")
        else:
            text = _("No network was found within {limit}; the closest is {network}.")
        limit = verdict.tolerance.format(verdict.tolerance.limit)
        return f"{text.format(limit=limit, network=self._network())} {verdict.describe_errors()}"

    def caveats(self, how_to_fit_a_branch: str = "") -> list[str]:
        """What the data cannot show."""
        notes = []
        if self.branches_differ:
            text = _("{name} turns back, and the way up differs from the way down, so no one curve fits both.")
            notes.append(f"{text.format(name=self.fit.data.x_names[0])} {how_to_fit_a_branch}".strip())
        if self.rows_needed_near:
            pairs = zip(self.fit.data.x_names, self.rows_needed_near, self.fit.x_range.T, strict=True)
            values = [f"{name} = {_placed(value, high - low)}" for name, value, (low, high) in pairs]
            place = ", ".join(values if len(values) <= _MOST_NAMED else [*values[:_MOST_NAMED], "…"])
            notes.append(_("The rows leave the curve in doubt near {place}: measure more there.").format(place=place))
        if self.doubtful_rows:
            notes.append(name_doubtful(self.fit.data, self.doubtful_rows))
        if self.errors_are_alike:
            text = _("Neighbouring errors are alike, as in drift, so the rows say less than their number suggests.")
            notes.append(text)
        return notes

    def describe(self, how_to_fit_a_branch: str = "") -> str:
        return " ".join([self.claim(), *self.caveats(how_to_fit_a_branch)])

    def finding(self, advice: Advice | None) -> Advice | None:
        """A diagnosis of the chosen fit. Best fit has tried the remedies, and can tell drift from a missed curve."""
        if not advice and self.explains_nothing:
            return Advice("unexplained", _("On unseen points the fit is likely to do no better than y's mean."), "")
        if not advice or ((self.errors_are_alike or self.branches_differ) and advice.is_about_a_pattern):
            return None
        return advice.without_remedy()


def _placed(value: float, span: float) -> str:
    """With the digits that place it to a hundredth of the span."""
    digits = next(count for count in range(3, 18) if abs(float(f"{value:.{count}g}") - value) <= span / 100)
    return as_text(float(f"{value:.{digits}g}"))
