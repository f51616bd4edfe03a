"""Networks that grow on a curve, round by round. Each stops at the width that has the highest evidence."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bpfit.core import prediction
from bpfit.core.arrays import Floats
from bpfit.core.best_fit.judge import Candidate
from bpfit.core.best_fit.task import Task
from bpfit.core.best_fit.unseen import Unseen, log_jacobian
from bpfit.core.fit import Fit
from bpfit.core.scores import pattern, rms
from bpfit.core.settings import GROW, Settings
from bpfit.core.training import swings
from bpfit.core.training.equations import completed
from bpfit.core.training.growth.grower import UNLIMITED, Grower
from bpfit.core.training.growth.polish import EXACT, Stage
from bpfit.core.training.means import Means, means_of
from bpfit.core.training.parallel import for_each
from bpfit.core.training.probes import probes
from bpfit.core.uncertainty.tangent import Tangent

_PATIENCE, _PATIENCE_WITH_A_PATTERN = 3, 14
"""Rounds without a gain in evidence before growth ends."""
_WIDEST = 200
VISIBLE = 100 * EXACT
"""Smaller errors are the network's own, on exact rows."""
_DRIFT_ODDS = 8.0
"""The log odds against autocorrelated errors, beforehand."""
_FEWEST_WITNESSES = 22
"""Errors that stay alike for longer than this part of the range are taken for the curve."""
_FLANK = 0.15
"""Of a peak's height. Where the set points beside it rise by less, it is a spike."""
_MOST_KURTOSIS = 15
_HOPELESS = 1.0
"""In log evidence for each set point."""
_WORTH_A_THREAD = 8000
"""Neurons times rows."""
_BUDGET_SECONDS = 1.6
"""Of one core, for the paths of one race."""


def rows_per_witness(autocorrelation: float) -> float:
    """How many rows with autocorrelated errors say as much as one with an independent error."""
    return (1 + autocorrelation) / (1 - autocorrelation)


@dataclass(frozen=True)
class Weighed:
    """A stage, with the evidence of the likelier model of its errors: independent, or autoregressive."""

    stage: Stage
    log_evidence: float
    autocorrelation: float
    """Of neighbouring errors, or 0 if they are taken as independent."""

    @classmethod
    def of(cls, stage: Stage, rows: Means) -> "Weighed":
        errors, count = stage.errors * np.sqrt(rows.weights), len(rows)
        shared = float(errors[1:] @ errors[:-1] / (errors @ errors + count * EXACT**2))
        phi = min(max(shared, 0), (count - _FEWEST_WITNESSES) / (count + _FEWEST_WITNESSES))
        # Under an AR(1) model the errors cost less, but they also pin the neurons down less.
        relief = -count / 2 * math.log(1 - 2 * phi * shared + phi**2) - math.log(count) / 2 - _DRIFT_ODDS
        loosening = min(len(stage.neurons.numbers) / 2 * math.log(rows_per_witness(phi)), -stage.log_occam / 2)
        if 2 / math.sqrt(count) < phi == shared and relief + loosening > 0:
            return cls(stage, stage.log_evidence + relief + loosening, phi)
        return cls(stage, stage.log_evidence, 0.0)


def _has_a_spike(fitted: Floats, noise: float) -> bool:
    """Whether the curve leaps out and back at one set point, which its neighbours show nothing of."""
    steps = np.diff(fitted)
    rise, fall = steps[1:-2], -steps[2:-1]
    heights = np.where(rise * fall > 0, np.minimum(np.abs(rise), np.abs(fall)), 0)
    flanks = np.sign(rise) * (steps[:-3] - steps[3:]) / 2
    return bool(((heights > max(2 * noise, VISIBLE)) & (flanks < _FLANK * heights)).any())


class Path:
    def __init__(self, task: Task, axes: Settings) -> None:
        self.task, self.axes, self.problem = task, axes, task.problem(axes)
        self.rows = means_of(self.problem)
        self.grower = Grower(self.rows, str(axes.activation))
        self._widest = min(_WIDEST, (len(self.rows) - 3) // 3)
        self._stage: Stage | None = None
        self.best: Weighed | None = None
        self.candidate: GrownCandidate | None = None
        self.width, self.ended = 0, self._widest < 1 or not np.ptp(self.rows.y)
        self._record, self._stale = -math.inf, 0
        self._probes = probes(self.rows.x, 6 * len(self.rows)) if not self.ended else self.rows.x
        # Noise makes each step undo the last, which neither a smooth curve nor a jump does (Roll, 1984).
        steps = np.diff(self.rows.y[:, 0])
        self._least_noise = -float(steps[1:] @ (steps[:-1] * self.rows.weights[1:-1])) / len(self.rows)
        self._log_jacobian = log_jacobian(self.problem)

    @property
    def log_evidence(self) -> float:
        """Of y in its own units."""
        return self.best.log_evidence + self._log_jacobian if self.best else -math.inf

    def _penalty(self, stage: Stage) -> float:
        """In log evidence: for following the rows more closely than noise allows, and for swinging between them."""
        rows, neurons = self.rows, stage.neurons
        too_close = math.log(max(self._least_noise / float(np.mean(rows.weights * stage.errors**2) + EXACT**2), 1))
        curve = prediction.outputs(neurons.network, neurons.weights, self._probes)[:, 0]
        swings_too_far = swings.excess(self._probes[:, 0], curve, rows.x[:, 0], 2 * math.sqrt(stage.noise)).max() > 1
        return float(len(rows) * (too_close / 2 + _HOPELESS * swings_too_far))

    @np.errstate(all="ignore")
    def advance(self) -> None:
        stage = completed(self.grower.grown(self._stage, UNLIMITED), lambda: self.task.progress(1e-4))
        if not stage or stage.neurons.count > self._widest or not math.isfinite(stage.log_evidence):
            self.ended = True
            return
        self._stage, self.width, weighed = stage, stage.neurons.count, Weighed.of(stage, self.rows)
        to_beat = self.best.log_evidence if self.best and self.best.stage.neurons.count < self.width else -math.inf
        if weighed.log_evidence > to_beat:
            weighed = replace(weighed, log_evidence=weighed.log_evidence - self._penalty(stage))
        if weighed.log_evidence > to_beat and not _has_a_spike(self.rows.y[:, 0] - stage.errors, stage.noise**0.5):
            self.best, self.candidate = weighed, GrownCandidate(self, stage)
        # What is left of the curve looks like drift until it is fitted, so growth goes by independent errors.
        self._stale = 0 if stage.log_evidence > self._record + 1 else self._stale + 1
        self._record = max(self._record, stage.log_evidence)
        # A curve with many bends repays its first neurons poorly, so a pattern in the errors earns more patience.
        patience = _PATIENCE_WITH_A_PATTERN if pattern(stage.errors) > 0.5 * rms(stage.errors) else _PATIENCE
        self.ended = self._stale >= patience or float(np.mean(stage.errors**2)) < EXACT**2


def drift(paths: list[Path], leader: Unseen) -> float:
    """The autocorrelation of the errors, if they drift; or else 0.

    The likeliest network must say so, and drift must predict set points from their neighbours better than the leading
    candidate does. Otherwise the wiggles are smooth, and part of the curve.
    """
    path = max(paths, key=lambda path: path.log_evidence)
    if (
        not path.best
        or not path.candidate
        or not (phi := path.best.autocorrelation)
        or rms(path.best.stage.errors) < VISIBLE
    ):
        return 0.0
    errors = path.candidate.unseen.with_capped_ends().errors
    padded = np.pad(errors, [(1, 1), (0, 0)], "reflect")
    by_drift = Unseen(path.problem, errors - phi / (1 + phi**2) * (padded[:-2] + padded[2:]), np.zeros_like(errors))
    everywhere = np.ones(len(errors), bool)
    return (
        phi
        if by_drift.score(everywhere, [by_drift.sizes]) > leader.with_capped_ends().score(everywhere, [by_drift.sizes])
        else 0.0
    )


def race(paths: list[Path]) -> None:
    """Shares out the effort: the narrowest grows next, and one that is behind the leader, although wider, waits."""
    start = sum(path.grower.spent for path in paths)
    while sum(path.grower.spent for path in paths) - start < _BUDGET_SECONDS:
        leader = max(paths, key=lambda path: path.log_evidence)
        lead = leader.best.stage.neurons.count if leader.best and not leader.best.autocorrelation else leader.width
        running = [path for path in paths if not path.ended and (path is leader or path.width <= 1.3 * lead + 3)]
        if not running:
            return
        # While the leader still gains, it may be twice as wide as the rest.
        running.sort(key=lambda path: path.width / (2 if path is leader else 1))
        if running[0].width * len(running[0].rows) > _WORTH_A_THREAD:
            for_each(Path.advance, running[:2])
        else:
            running[0].advance()


class GrownCandidate:
    """The best stage of a path."""

    def __init__(self, path: Path, stage: Stage) -> None:
        self._path, self._stage = path, stage
        # As in BIC, for the choice of each bend. Where a few large errors rule, a lucky choice gains more.
        squares = path.rows.weights * stage.errors**2 + EXACT**2
        kurtosis = float(np.clip(np.mean(squares**2) / np.mean(squares) ** 2, 3, _MOST_KURTOSIS))
        self.margin = 1 + stage.neurons.count * math.log(len(path.rows)) / 2 * kurtosis / 3

    @cached_property
    def settings(self) -> Settings:
        return self._path.axes.changed(hidden=self._stage.neurons.count, init=GROW)

    @cached_property
    def unseen(self) -> Unseen:
        rows, neurons = self._path.rows, self._stage.neurons
        tangent = Tangent(neurons.network.layers(neurons.weights), 0, rows.x, rows.y[:, 0], rows.weights)
        unseen = Unseen.by_leverages(self._path.problem, self._stage.errors[:, None], tangent.leverages)
        # To a tangent, a step can move without bound. But it stays within its gap, anywhere in which it may lie.
        y, fitted = rows.y[:, 0], np.pad(rows.y[:, 0] - self._stage.errors, 1, "reflect")
        low, high = np.minimum(fitted[:-2], fitted[2:]), np.maximum(fitted[:-2], fitted[2:])
        most = np.abs(y - y.clip(low, high)) + (high - low) / math.sqrt(12)
        most = np.hypot(most, 3 * math.sqrt(self._stage.noise))[:, None]
        return replace(unseen, errors=unseen.errors.clip(-most, most))

    def trained(self) -> Fit:
        return self._path.task.train(self.settings)


def finalists(plain: Sequence[Candidate], paths: list[Path]) -> list[Candidate]:
    """Without candidates that miss the very rows by far more than a network does, such as sines that ring at a step.

    Where a sharp feature rests on a few set points, no candidate can predict those, and their errors would rule.
    """
    least = max(path.log_evidence for path in paths) - _HOPELESS * len(paths[0].rows)
    grown = [path.candidate for path in paths if path.candidate and path.log_evidence >= least]
    return [*(each for each in plain if not each.unseen.log_likelihood_of_the_fit() < least), *grown]
