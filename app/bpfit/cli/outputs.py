"""What the commands print."""

import shlex
import sys
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pydantic_core import to_json
from tqdm import tqdm

from bpfit.cli.parser import LOG_INPUTS, flag
from bpfit.core.best_fit.choice import Choice
from bpfit.core.data import Data
from bpfit.core.errors import InputError
from bpfit.core.explain.diagnosis import diagnose
from bpfit.core.explain.outliers import name_left_out, name_outliers
from bpfit.core.fit import Fit
from bpfit.core.options import as_text
from bpfit.core.scores import Score, about_sigma, best_epoch, measure, scores
from bpfit.core.training.problem import remarks

_CHOICE_FIGURES = (
    "unseen_rmse",
    "tolerance",
    "met",
    "on_rows",
    "between_rows",
    "rows_needed_near",
    "errors_are_alike",
    "doubtful_rows",
    "branches_differ",
)
BRANCHES = "--branch rising or --branch falling fits one."


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    """Yields a function of the share done. The bar shows on a terminal only, and only for long work."""
    style = "{desc} {percentage:3.0f}% |{bar}| {elapsed}<{remaining}"
    with tqdm(desc=title, total=1.0, disable=None, delay=0.5, leave=False, bar_format=style) as bar:

        def show(share: float) -> None:
            bar.update(min(share, 1.0) - bar.n)

        yield show


def _flags(values: Mapping[str, Any]) -> str:
    """Settings as they are typed on the command line."""
    words = []
    for name, value in values.items():
        words.append(LOG_INPUTS if name == "log_x" and isinstance(value, tuple) else flag(name))
        if value is not True:
            words.append(as_text(value) or "none")
    return shlex.join(words)


def _notes(fit: Fit) -> list[str]:
    settings = fit.settings
    ignored = [f"{flag(name)}: {why}." for name in settings.unusual() if (why := settings.why_unused(name))]
    outliers = [f"{name_outliers(fit)} --outliers keep takes them back."] if len(fit.outliers) else []
    crossed = [name_left_out(fit.data)] if len(fit.data.left_out) else []
    return remarks(fit.data, settings) + crossed + outliers + ignored


def as_json(value: object) -> str:
    return to_json(value, indent=2, inf_nan_mode="null").decode()


def aligned(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """A table for a terminal, without its empty columns."""

    def width(text: str) -> int:
        return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in text)

    lines = [""] * (len(rows) + 1)
    for heading, *values in zip(headings, *rows, strict=True):
        if any(value is not None for value in values):
            cells = [heading, *("" if v is None else f"{v:.3g}" if isinstance(v, float) else str(v) for v in values)]
            widest = max(map(width, cells))
            lines = [line + cell + " " * (widest + 2 - width(cell)) for line, cell in zip(lines, cells, strict=True)]
    return "\n".join(line.rstrip() for line in lines)


def score_line(score: Score, data: Data) -> str:
    rmse, largest, r2 = score.figures()
    output = f"{score.output}, " if len(data.y_names) > 1 else ""
    accuracy = "" if score.accuracy is None else f", accuracy {score.accuracy:.1%}"
    figures = f"RMSE {rmse}, largest error {largest}, R² {r2}, MSE {score.mse:.3g}{accuracy}"
    return f"  {output}{score.describe_rows()}: {figures}"


class Result:
    """All that is said of a fit."""

    def __init__(self, fit: Fit, choice: Choice | None, folder: Path | None, with_baselines: bool) -> None:
        self._fit, self._choice, self._folder = fit, choice, folder
        measured = measure(fit)
        self.scores, self.notes, self.advice = scores(fit, measured), _notes(fit), diagnose(fit, measured)
        if choice:
            self.advice = choice.finding(self.advice)
        self._comparison = None
        if with_baselines:
            from bpfit.core.baselines import compare

            try:
                self._comparison = compare(fit)
            except InputError as error:
                self.notes.append(f"--baselines: {error}")

    def details(self) -> dict[str, Any]:
        fit, choice = self._fit, self._choice
        return {
            "network": str(fit.network),
            "settings": fit.settings,
            "learning_rate": fit.learning_rate,
            "epoch": fit.epoch,
            "ending": fit.ending,
            "loss": fit.losses[-1, 0],
            "best_epoch": best_epoch(fit.losses),
            "scores": [asdict(score) | {"mse": score.mse} for score in self.scores],
            "best_fit": choice and {name: getattr(choice, name) for name in _CHOICE_FIGURES},
            "baselines": self._comparison,
            "advice": self.advice,
            "notes": self.notes,
            "outliers": fit.outliers.tolist(),
            "left_out": fit.data.left_out.tolist(),
            "out": self._folder,
        }

    def comparison_lines(self) -> list[str]:
        if not (comparison := self._comparison):
            return []
        lines = [f"  {each.title}: {', '.join(f'{rmse:.3g}' for rmse in each.rmse)}" for each in comparison.results]
        names = self._fit.data.y_names
        conclusions = [f"{name}: " * (len(names) > 1) + comparison.conclusion(at) for at, name in enumerate(names)]
        return [f"{comparison.describe_rows()}:", *lines, *conclusions]

    def lines(self) -> Iterator[str]:
        fit, advice = self._fit, self.advice
        if self._choice:
            yield self._choice.describe(BRANCHES)
            yield f"To repeat it with bpfit train: {_flags(fit.settings.unusual())}"
        rate = f" at learning rate {fit.learning_rate:g}" if fit.learning_rate else ""
        activation = f" {as_text(fit.settings.activation)}" if fit.settings.hidden else ""
        yield f"{fit.network}{activation}, {fit.settings.optimizer}{rate}. {fit.ending.describe(fit.epoch)}"
        yield from (score_line(score, fit.data) for score in self.scores)
        if (best := best_epoch(fit.losses)) is not None:
            yield f"  The held-out loss was lowest at epoch {best:,}."
        if agreement := about_sigma(fit):
            yield f"  {agreement}"
        yield from self.comparison_lines()
        if advice:
            yield f"{advice.text} Try {_flags(advice.changes) or 'bpfit fit'}." if advice.remedy else advice.text
        if self._folder:
            yield f"Exported to {self._folder}"

    def show(self, in_json: bool) -> None:
        for note in self.notes:
            print(note, file=sys.stderr)
        print(as_json(self.details()) if in_json else "\n".join(self.lines()))
