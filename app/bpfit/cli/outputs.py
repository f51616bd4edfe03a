"""What the commands print."""

import shlex
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic_core import to_json
from tqdm import tqdm

from bpfit.cli.parser import LOG_INPUTS, flag
from bpfit.core.best_fit.choice import Choice
from bpfit.core.explain.diagnosis import diagnose
from bpfit.core.explain.outliers import name_outliers
from bpfit.core.fit import Fit
from bpfit.core.options import as_text
from bpfit.core.scores import best_epoch, measure, scores
from bpfit.core.training.problem import remarks

_CHOICE_FIGURES = ("unseen_rmse", "tolerance", "met", "on_rows", "between_rows", "rows_needed_near", "errors_are_alike")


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
    return remarks(fit.data, settings) + outliers + ignored


def print_result(fit: Fit, choice: Choice | None, folder: Path | None, as_json: bool) -> None:
    measured = measure(fit)
    results, advice, notes = scores(fit, measured), diagnose(fit, measured), _notes(fit)
    if choice:
        advice = choice.finding(advice)
    for note in notes:
        print(note, file=sys.stderr)
    if as_json:
        result = {
            "network": str(fit.network),
            "settings": fit.settings,
            "learning_rate": fit.learning_rate,
            "epoch": fit.epoch,
            "ending": fit.ending,
            "loss": fit.losses[-1, 0],
            "best_epoch": best_epoch(fit.losses),
            "scores": results,
            "best_fit": choice and {name: getattr(choice, name) for name in _CHOICE_FIGURES},
            "advice": advice,
            "notes": notes,
            "outliers": fit.outliers.tolist(),
            "out": folder,
        }
        print(to_json(result, indent=2, inf_nan_mode="null").decode())
        return
    if choice:
        print(f"{choice.describe()}\nTo repeat it with bpfit train: {_flags(fit.settings.unusual())}")
    rate = f" at learning rate {fit.learning_rate:g}" if fit.learning_rate else ""
    activation = f" {as_text(fit.settings.activation)}" if fit.settings.hidden else ""
    print(f"{fit.network}{activation}, {fit.settings.optimizer}{rate}. {fit.ending.describe(fit.epoch)}")
    for score in results:
        rmse, largest, r2 = score.figures()
        output = f"{score.output}, " if len(fit.data.y_names) > 1 else ""
        print(f"  {output}{score.describe_rows()}: RMSE {rmse}, largest error {largest}, R² {r2}")
    if (best := best_epoch(fit.losses)) is not None:
        print(f"  The held-out loss was lowest at epoch {best:,}.")
    if advice:
        print(f"{advice.text} Try {_flags(advice.changes) or 'bpfit fit'}." if advice.remedy else advice.text)
    if folder:
        print(f"Exported to {folder}")
