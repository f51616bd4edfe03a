"""Best fit against known truth, beside its peers: python best_fit.py practice|unseen [PICTURE.png]

The picture shows the curves on which it does worst.
"""

import sys
from dataclasses import dataclass
from functools import partial
from time import perf_counter

import numpy as np
from crossed import crossed
from problems import Problem, problems
from timing import row, seconds, table

from bpfit.core.best_fit.search import best_fit
from bpfit.core.data import Data

TIE = 3e-4
"""Errors under this share of y's range count as equal."""


def rms(values):
    return float(np.sqrt(np.nanmean(np.square(values))))


def geometric_mean(values):
    return float(np.exp(np.mean(np.log(values))))


def error(problem, predicted, truth):
    return max(rms(predicted - truth) / np.ptp(problem.truth), TIE)


def peer_predictions(problem):
    from peers import suited_to

    fitted = {name: peer(problem.x, problem.y) for name, peer in suited_to(problem).items()}
    return {name: (predict(problem.probes), predict(problem.x)) for name, predict in fitted.items()}


@dataclass
class Result:
    problem: Problem
    choice: object
    seconds: float
    predicted: np.ndarray
    ratios: dict
    """Of its RMSE between the rows to each rival's."""

    @classmethod
    def of(cls, problem, peers=peer_predictions):
        start = perf_counter()
        choice = best_fit(Data.of(problem.x, problem.y), problem.tolerance)
        taken, predicted = perf_counter() - start, choice.fit.predict(problem.probes)
        rivals = {}
        if sound := problem.unspoilt:
            at = best_fit(Data.of(sound.x, sound.y)).fit.predict
            rivals = {"unspoilt": (at(problem.probes), at(problem.x))}
        elif not problem.tolerance:
            rivals = peers(problem)
        own = error(problem, predicted, problem.truth)
        ratios = {name: own / error(problem, between, problem.truth) for name, (between, _rows) in rivals.items()}
        if "spline" in ratios:
            ratios["better"] = max(ratios["GP"], ratios["spline"])
            best = min(error(problem, rivals[name][1], problem.truth_on_rows) for name in ("GP", "spline"))
            ratios["on rows"] = error(problem, choice.fit.predict(problem.x), problem.truth_on_rows) / best
        return cls(problem, choice, taken, predicted, ratios)

    @property
    def claim(self):
        """The estimated RMSE on new readings, over the true one."""
        least = TIE * np.ptp(self.problem.truth)
        true = np.hypot(rms(self.predicted - self.problem.truth), self.problem.noise)
        return max(self.choice.unseen_rmse[0], least) / max(true, least)

    @property
    def excess(self):
        return np.abs(self.predicted - self.problem.truth).max() / self.problem.tolerance


def by_kind(results):
    kinds = {}
    for result in results:
        kinds.setdefault(result.problem.kind, []).append(result)
    return kinds.items()


def report_accuracy(results):
    rivals = "GP", "spline", "better", "on rows", "linear", "CatBoost", "unspoilt"
    table("RMSE ratio: geometric mean (worst)", "Problems", *rivals, "Seconds: median (worst)")
    for kind, some in by_kind(results):
        ratios = [[result.ratios[rival] for result in some if rival in result.ratios] for rival in rivals]
        cells = [f"{geometric_mean(each):.2f} ({max(each):.1f})" if each else "" for each in ratios]
        times = [result.seconds for result in some]
        row(kind, len(some), *cells, f"{np.median(times):.2f} ({max(times):.1f})")


def report_claims(results):
    table("Noisy problems", "Estimated RMSE within 2× of the true one", "Lowest ratio", "Highest", "Rows flagged")
    for kind, some in by_kind(result for result in results if result.problem.noise):
        claims, flagged = np.array([result.claim for result in some]), sum(len(r.choice.fit.outliers) for r in some)
        right, rows = np.sum((claims > 0.5) & (claims < 2)), sum(len(result.problem.x) for result in some)
        row(kind, f"{right} of {len(some)}", claims.min(), claims.max(), f"{flagged} of {rows}")


def report_tolerances(results):
    table("Kind", "Problems", "Said to be met", "Exceeded by a tenth", "Worst", "Refused, though within half")
    for kind, some in by_kind(results):
        excess = np.array([result.excess for result in some if result.choice.met])
        needless = sum(not result.choice.met and result.excess < 0.5 for result in some)
        row(kind, len(some), len(excess), np.sum(excess > 1.1), excess.max(initial=0), needless)


def report_crossed(results):
    ratios = np.array([result.ratios["GP"] for result in results])
    claims, dropped = np.array([(result.claim, len(result.choice.fit.outliers)) for result in results]).T
    table("Crossed problems", "Result")
    row("RMSE over the Gaussian process's: geometric mean; worst", f"{geometric_mean(ratios):.2f}; {ratios.max():.1f}")
    row("Problems; those over 3 times its RMSE", f"{len(ratios)}; {np.sum(ratios > 3)}")
    row("Estimates over twice too low; over twice too high", f"{np.sum(claims < 0.5)}; {np.sum(claims > 2)}")
    row("Problems that lose a row; more than one", f"{np.sum(dropped > 0)}; {np.sum(dropped > 1)}")


def only_the_process(problem):
    from peers import gaussian_process

    return {"GP": (gaussian_process(problem.x, problem.y)(problem.probes), None)}


def badness(result):
    if result.problem.tolerance:
        return result.excess * result.choice.met
    return result.ratios.get("GP") or result.ratios["unspoilt"]


def plot_the_worst(results, path):
    from matplotlib import pyplot

    worst = sorted((result for result in results if result.problem.x.ndim == 1), key=badness, reverse=True)
    figure, charts = pyplot.subplots(4, 4, figsize=(20, 13), layout="tight")
    for chart, result in zip(charts.flat, worst, strict=False):
        problem, margin = result.problem, 0.3 * np.ptp(result.problem.truth)
        chart.plot(problem.x, problem.y, ".", problem.probes, problem.truth, problem.probes, result.predicted, lw=1)
        chart.set_ylim(problem.truth.min() - margin, problem.truth.max() + margin)
        chart.set_title(f"{problem.name}\n{badness(result):.2f}× {result.choice.fit.settings.unusual()}", fontsize=7)
    figure.savefig(path, dpi=80)


def report_speed():
    table("Noisy rows", "Typical curve, s", "Steps and a chirp, s", "8 inputs, s")
    for rows in (1000, 100_000):
        random = np.random.default_rng(rows)
        x, noise = random.random((rows, 8)), random.normal(0, 0.03, rows)
        t = x[:, 0]
        typical, hard = np.exp(-2 * t) * np.sin(9 * t), np.sin(90 * t * t) + np.floor(4.5 * t)
        cases = (t, typical), (t, hard), (x, np.sin(3 * t * x[:, 1]) + x[:, 2] ** 2 + x[:, 3] * x[:, 4])
        row(f"{rows:,}", *(seconds(partial(best_fit, Data.of(inputs, y + noise))) for inputs, y in cases))


def report(results):
    plain = [result for result in results if not result.problem.tolerance]
    report_accuracy(plain)
    report_claims(plain)
    report_tolerances([result for result in results if result.problem.tolerance])


if __name__ == "__main__":
    everything = [Result.of(problem) for problem in problems(sys.argv[1])]
    report(everything)
    mixed = [Result.of(problem, only_the_process) for problem in crossed(sys.argv[1])]
    report_crossed(mixed)
    report_speed()
    if len(sys.argv) > 2:
        plot_the_worst(everything + mixed, sys.argv[2])
