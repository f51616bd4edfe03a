"""What the commands print."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from pydantic_core import to_json
from tqdm import tqdm

from bpfit.core.model import Fit
from bpfit.core.options import as_text
from bpfit.core.scores import scores


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    """Yields a function of the share done. The bar shows on a terminal only, and only for long work."""
    style = "{desc} {percentage:3.0f}% |{bar}| {elapsed}<{remaining}"
    with tqdm(desc=title, total=1.0, disable=None, delay=0.5, leave=False, bar_format=style) as bar:

        def show(share: float) -> None:
            bar.update(min(share, 1.0) - bar.n)

        yield show


def print_result(fit: Fit, folder: Path | None, as_json: bool) -> None:
    measured = scores(fit)
    notes = list(fit.data.notes)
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
            "scores": [asdict(score) for score in measured],
            "notes": notes,
            "out": folder,
        }
        print(to_json(result, indent=2, inf_nan_mode="null").decode())
        return
    rate = f" at learning rate {fit.learning_rate:g}" if fit.learning_rate else ""
    activation = f" {as_text(fit.settings.activation)}" if fit.settings.hidden else ""
    print(f"{fit.network}{activation}, {fit.settings.optimizer}{rate}. {fit.ending.describe(fit.epoch)}")
    for score in measured:
        rmse, largest, r2 = score.figures()
        output = f"{score.output}, " if len(fit.data.y_names) > 1 else ""
        print(f"  {output}{score.describe_rows()}: RMSE {rmse}, largest error {largest}, R² {r2}")
    if folder:
        print(f"Exported to {folder}")
